"""Which vehicles should be real, dummies or superdummies, and why."""

from collections.abc import Sequence
from typing import Any, Self

import attrs
import numpy as np

from population.control_point import ControlPoint
from population.lod.reasons import Verdict
from population.lod.settings import LodSettings
from vw_runtime import World
from vw_runtime.core.decisions import compared
from vw_runtime.core.jit import Floats, Ints, Row, Table, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.entities.views import TIERS
from vw_runtime.motion.bodies import FAR, NEAR, Tier
from vw_runtime.motion.driving.fleet import Fleet

_SETTLING_M = 1e5  # A head start that outweighs any distance.
_NEAREST, _WANTED, _LIST = range(3)


@attrs.define(eq=False)
class VehicleRanking:
    rows: Table
    points: Sequence[ControlPoint]
    settings: LodSettings
    nearest: Ints  # By row: its control point.
    wanted: Ints
    rivals: Ints  # By control point and tier.
    counts: Ints  # By wanted tier.
    changing: Ints  # Rows.

    @classmethod
    def of(cls, world: World, points: Sequence[ControlPoint], settled_by: int) -> Self:
        """Writes each row's `distance_m`. Budgets beat radii: the overflow drops a tier. Those
        that changed tier after the frame `settled_by` are not moved back yet."""
        rows, settings = world.get(Fleet).rows, world.get(LodSettings)
        centres = np.array([point.centre for point in points], np.float64)
        by_row, rank_m = np.empty((3, len(rows)), np.int64), np.empty(len(rows))
        rivals, counts = np.zeros((len(points), FAR), np.int64), np.zeros(len(Tier), np.int64)
        tuning = world.tuning.row(settings)
        count = _rank(rows, centres, tuning, settled_by, by_row, rank_m, rivals, counts)
        nearest, wanted, changing = by_row
        return cls(rows, points, settings, nearest, wanted, rivals, counts, changing[:count])

    def changes(self) -> list[tuple[int, Tier]]:
        return [(row, Tier(self.wanted[row])) for row in self.changing.tolist()]

    def player_of(self, row: int) -> str:
        return self.points[int(self.nearest[row])].player

    def why_changed(self, row: int, tier: Tier) -> Verdict:
        if tier < self.rows["tier"][row]:
            return "came_near", self._against_radius(row, tier, leaving=False)
        numbers = self._against_radius(row, tier - 1, leaving=True)
        beyond = numbers["value"] >= numbers["limit"]
        return ("moved_away", numbers) if beyond else self._over_budget(row, tier - 1)

    def trace_refusals(self, world: World) -> None:
        """After the changes: why the watched vehicle is in neither of the other tiers."""
        name = world.journal.watched
        if (row := world.get(Fleet).row_of.get(name or "")) is not None:
            for tier in Tier:
                if tier != self.wanted[row]:
                    reason, numbers = self._why_refused(row, tier)
                    world.journal.trace("lod.refused", name, reason, tier=TIERS[tier], **numbers)

    def _why_refused(self, row: int, tier: int) -> Verdict:
        if self.rows["tier_forced"][row]:
            return "forced", {}
        if tier > self.wanted[row]:
            numbers = self._against_radius(row, tier - 1, leaving=True)
            if numbers["value"] <= numbers["limit"]:
                return "too_near", numbers
        else:
            numbers = self._against_radius(row, tier, leaving=False)
            if numbers["value"] > numbers["limit"]:
                return "too_far", numbers
            if self.rivals[int(self.nearest[row]), tier] > self._tuned(tier, "budget"):
                return self._over_budget(row, tier)
        return "settling", {"key": "lod.settle_s"}

    def _against_radius(self, row: int, tier: int, *, leaving: bool) -> dict[str, Any]:
        limit_m = self._tuned(tier, "radius_m") + leaving * self.settings.vehicle_hysteresis_m
        key = f"lod.vehicle_{TIERS[tier]}_radius_m" + leaving * " lod.vehicle_hysteresis_m"
        return compared(float(self.rows["distance_m"][row]), limit_m, key)

    def _over_budget(self, row: int, tier: int) -> Verdict:
        rivals, key = int(self.rivals[self.nearest[row], tier]), f"lod.vehicle_{TIERS[tier]}_budget"
        return "over_budget", compared(rivals, self._tuned(tier, "budget"), key, "vehicles")

    def _tuned(self, tier: int, what: str) -> Any:
        return getattr(self.settings, f"vehicle_{TIERS[tier]}_{what}")


@lean_kernel
def _rank(
    rows: Table,
    centres: Floats,
    settings: Row,
    settled_by: int,
    by_row: Ints,
    rank_m: Floats,
    rivals: Ints,
    counts: Ints,
) -> int:
    """Writes into `by_row` each one's control point and wanted tier, and then the rows that
    should change. Says how many those are."""
    for row in range(len(rows)):
        vehicle, least_m = rows[row], np.inf
        for player in range(len(centres)):
            away_m = length(vehicle["x"] - centres[player, 0], vehicle["y"] - centres[player, 1])
            if away_m < least_m:
                by_row[_NEAREST, row], least_m = player, away_m
        vehicle["distance_m"] = least_m if vehicle["id"] else 0.0
        is_ranked = vehicle["id"] != 0 and not vehicle["tier_forced"]
        by_row[_WANTED, row] = FAR if is_ranked else vehicle["tier"]
    for tier in range(FAR):
        is_near, size = tier == NEAR, 0
        radius_m = (
            settings["vehicle_near_radius_m"] if is_near else settings["vehicle_mid_radius_m"]
        )
        budget = settings["vehicle_near_budget"] if is_near else settings["vehicle_mid_budget"]
        for row in range(len(rows)):
            vehicle = rows[row]
            has_it = vehicle["tier"] <= tier
            own_m = vehicle["distance_m"] - has_it * settings["vehicle_hysteresis_m"]
            if vehicle["tier_since"] > settled_by:
                own_m += -_SETTLING_M if has_it else _SETTLING_M
            is_ranked = vehicle["id"] != 0 and not vehicle["tier_forced"]
            if is_ranked and by_row[_WANTED, row] == FAR and own_m <= radius_m:
                place, size = size, size + 1
                while place and rank_m[place - 1] > own_m:
                    rank_m[place], by_row[_LIST, place] = (
                        rank_m[place - 1],
                        by_row[_LIST, place - 1],
                    )
                    place -= 1
                rank_m[place], by_row[_LIST, place] = own_m, row
        for place in range(size):
            row = by_row[_LIST, place]
            rivals[by_row[_NEAREST, row], tier] += 1
            if rivals[by_row[_NEAREST, row], tier] <= budget:
                by_row[_WANTED, row] = tier
    count = 0
    for row in range(len(rows)):
        counts[by_row[_WANTED, row]] += rows[row]["id"] != 0
        if by_row[_WANTED, row] != rows[row]["tier"]:
            by_row[_LIST, count] = row
            count += 1
    return count
