"""Who is running in fright, and from what. Fleeing enters them here; others may see them."""

import attrs

from vw_runtime import System
from vw_runtime.navigation.answers import Position


@attrs.frozen
class Runner:
    row: int
    threat: Position
    origin: int  # The key of the event that began the panic.
    hand: int  # How many runners it passed through to reach them.


@attrs.define(eq=False)
class Runners(System):
    by_id: dict[int, Runner] = attrs.Factory(dict)

    def fingerprint(self) -> object:
        return len(self.by_id)
