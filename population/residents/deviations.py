"""The only thing stored about a dormant resident: how they have left their day."""

import enum

import attrs

from population.residents.trips import Trip


class Lapse(enum.Enum):
    LATE = "late"  # Still on `trip`, behind time.
    INDOORS = "indoors"  # At the end of `trip` already, or sheltering instead.
    EVACUATED = "evacuated"  # Turned out of the end of `trip`, until its `by_s`.
    REMOVED = "removed"  # For good.


@attrs.frozen
class Deviation:
    lapse: Lapse
    trip: Trip
    late_s: float = 0.0

    def holds_at(self, at_s: float) -> bool:
        return self.lapse is Lapse.REMOVED or at_s < self.trip.by_s + self.late_s
