"""The errors that users meet, and the wording that they share."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input: the message names the place, the cause and the likely fix."""


class WorldError(RuntimeError):
    """The world was asked for something that its rules forbid."""


class StateError(TypeError):
    """A value cannot be stored in a snapshot, or restored from one."""


class HookError(RuntimeError):
    """An entity, a system or a command raised; its exception is the `__cause__`."""

    def __init__(self, frame: int, phase: str, entity: str, problem: str) -> None:
        super().__init__(frame, phase, entity, problem)
        self.frame = frame
        self.phase = phase
        self.entity = entity
        self.problem = problem

    def __str__(self) -> str:
        return f"frame {self.frame}, phase {self.phase}, {self.entity}: {self.problem}"


MISSHAPEN = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)
"""What code raises on meeting stored data that has another shape than it expects."""

_MOST_NAMES_LISTED = 12


def unknown_name(kind: str, name: str, known: Iterable[str]) -> str:
    """Say that `name` is no known `kind`, and offer the nearest valid one."""
    by_folded = {candidate.casefold(): candidate for candidate in sorted(known)}
    problem = f"unknown {kind} {name!r}"
    if not by_folded:
        return f"{problem}; there are none"
    close = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    if close:
        return f"{problem}; did you mean {by_folded[close[0]]!r}?"
    if len(by_folded) <= _MOST_NAMES_LISTED:
        return f"{problem}; choose from {', '.join(by_folded.values())}"
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.0)
    return f"{problem}; the nearest is {by_folded[nearest[0]]!r}"
