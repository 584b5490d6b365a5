"""Simulated time. It comes from the frame count and from nothing else."""

import datetime
import math

import attrs

FOR_EVER = 1 << 62  # A frame that never comes. Adding a span to it still fits 64 bits.
_ROUNDING_SLACK = 1e-6  # So that 0.1 s is 3 frames at 30 Hz, not 4.


@attrs.define
class Clock:
    hz: int
    frame: int = 0  # The frame in progress, or else the last one finished.

    @property
    def time(self) -> float:
        return self.frame / self.hz

    def frames_in(self, seconds: float) -> int:
        """The fewest whole frames that cover `seconds`."""
        return math.ceil(seconds * self.hz - _ROUNDING_SLACK)


@attrs.frozen
class Calendar:
    """The city's local date and time at frame 0. It has no time zone."""

    start: datetime.datetime
