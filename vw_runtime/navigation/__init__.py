"""Where one can stand, and how to get from here to there."""

from vw_runtime.navigation.answers import NoPathError

__all__ = ["NoPathError"]
