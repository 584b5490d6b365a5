"""Who exists, as what, and at what cost. It runs nobody's AI."""

from population.census import Census

__all__ = ["Census"]
