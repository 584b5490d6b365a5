"""How long work reports on itself. The library draws nothing; the command line draws bars."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with the stage's name, the steps done and the steps in all."""


def silently(stage: str, done: int, total: int) -> None:
    """The default `Progress`."""
