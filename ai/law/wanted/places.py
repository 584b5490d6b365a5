"""Places that matter to someone wanted: regions that scale a bounty, and safehouses."""

import attrs

from ai.places import gap_between
from vw_runtime.navigation.answers import Position


@attrs.frozen
class Circle:
    at: Position
    radius_m: float

    def holds(self, at: Position) -> bool:
        return gap_between(at, self.at) <= self.radius_m


@attrs.frozen
class BountyRegion(Circle):
    registered_as = "priced_region"

    factor: float


@attrs.frozen
class Hideout(Circle):
    owner: str | None  # Anyone may use one that has none.

    def shelters(self, name: str, at: Position) -> bool:
        return self.owner in (None, name) and self.holds(at)
