"""What every kind of expectation is watched through."""

from typing import Any

import attrs

from vw.slices.model import Pattern
from vw_runtime import Record, World


@attrs.define
class Check:
    """The progress of one expectation. Its fields are JSON-like, so a snapshot can carry them."""

    time: float | None = None  # Of the record, or the look, on which the verdict rests.

    def see(self, wanted: Any, record: Record) -> None:
        """Take in a story record."""

    def after_frame(self, wanted: Any, world: World) -> None:
        """Look at the world between frames."""

    def verdict(self, wanted: Any, world: World) -> tuple[bool, str]:
        """Whether the expectation holds so far, and why."""
        raise NotImplementedError

    def awaited(self, wanted: Any) -> Pattern | None:
        """The record for want of which it fails, if that is how it fails."""
        return None
