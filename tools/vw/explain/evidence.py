"""What an explanation is made from: a story to search, and a way to recover the trace."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import attrs

from vw.explain.terms import Terms
from vw_runtime import InputError, Record
from vw_runtime.core.records import Query

_SLACK_S = 1e-9


class NoTraceError(Exception):
    """The run cannot be simulated again; the message says why."""


@attrs.frozen
class Evidence:
    terms: Terms
    tuning: Mapping[str, Any]
    seconds: float  # How long the run is.
    story: Callable[[Query], Iterable[Record]]
    trace: Callable[[str, float, float], list[Record]]  # About someone, between two times.
    dropped: int = 0  # How many of its oldest records the story has lost.

    def latest(self, query: Query, test: Callable[[Record], bool] = bool) -> Record | None:
        return next(iter(deque(filter(test, self.story(query)), maxlen=1)), None)

    def first(self, query: Query, test: Callable[[Record], bool] = bool) -> Record | None:
        return next(filter(test, self.story(query)), None)

    def cause_of(self, record: Record) -> Record | None:
        # Causes come first, so a damaged file cannot lead a walk in circles.
        if record.cause is None or (record.id is not None and record.cause >= record.id):
            return None
        return self.first(Query(id=record.cause))

    def until(self, at: float | None) -> float:
        """The last moment to look at."""
        if at is None:
            return self.seconds
        if isinstance(at, bool) or not isinstance(at, int | float) or not at >= 0:
            raise InputError(f"at: must be 0 or more seconds, not {at!r}")
        if round(at, 2) > round(self.seconds, 2):
            raise InputError(f"at: {at:g} s is after the end of the run, at {self.seconds:.2f} s")
        # Times are printed to a hundredth, and one that is typed back should find its record.
        return min(at + 0.005 + _SLACK_S, self.seconds)
