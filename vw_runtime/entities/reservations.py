"""Seats and other slots that one person at a time may hold."""

import attrs

from vw_runtime.core.entity import System


@attrs.define(eq=False)
class Reservations(System):
    holders: dict[str, str] = attrs.Factory(dict)  # Slot to name.

    def reserve(self, slot: str, name: str) -> bool:
        return self.holders.setdefault(slot, name) == name

    def release(self, slot: str, name: str) -> None:
        if self.holders.get(slot) == name:
            del self.holders[slot]

    def release_all(self, name: str) -> None:
        for slot in [slot for slot, holder in self.holders.items() if holder == name]:
            del self.holders[slot]


def seat_at(x: float, y: float) -> str:
    return f"seat at {x:.0f}, {y:.0f}"
