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
from vw_runtime.core.jit import Ints, Table
from vw_runtime.entities.views import TIERS
from vw_runtime.motion.bodies import FAR, MID, NEAR, Tier
from vw_runtime.motion.driving.fleet import Fleet

_SETTLING_M = 1e5  # A head start that outweighs any distance.


@attrs.define(eq=False)
class VehicleRanking:
    rows: Table
    points: Sequence[ControlPoint]
    settings: LodSettings
    nearest: Ints  # By row: its control point.
    wanted: Ints
    rivals: dict[tuple[int, int], int] = attrs.Factory(dict)  # By control point and tier.

    @classmethod
    def of(
        cls, rows: Table, points: Sequence[ControlPoint], settings: LodSettings, settled_by: int
    ) -> Self:
        """Writes each row's `distance_m`. Budgets beat radii: the overflow drops a tier. Those
        that changed tier after the frame `settled_by` are not moved back yet."""
        centres = np.array([point.centre for point in points])
        east, north = rows["x"] - centres[:, :1], rows["y"] - centres[:, 1:]
        squares, alive = east * east + north * north, rows["id"] != 0
        rows["distance_m"] = np.sqrt(squares.min(axis=0)) * alive
        unplaced = alive & (rows["tier_forced"] == 0)
        wanted = np.where(unplaced, FAR, rows["tier"])
        ranking = cls(rows, points, settings, squares.argmin(axis=0), wanted)
        settling = rows["tier_since"] > settled_by
        for tier in (NEAR, MID):
            has_it = rows["tier"] <= tier
            rank_m = rows["distance_m"] - has_it * settings.vehicle_hysteresis_m
            rank_m += settling * np.where(has_it, -_SETTLING_M, _SETTLING_M)
            eligible = unplaced & (wanted == FAR) & (rank_m <= ranking._tuned(tier, "radius_m"))
            for player in range(len(points)):
                own = np.flatnonzero(eligible & (ranking.nearest == player))
                ranking.rivals[player, tier] = len(own)
                best = np.argsort(rank_m[own], kind="stable")[: ranking._tuned(tier, "budget")]
                wanted[own[best]] = tier
        return ranking

    def changes(self) -> list[tuple[int, Tier]]:
        changing = np.flatnonzero(self.wanted != self.rows["tier"]).tolist()
        return [(row, Tier(self.wanted[row])) for row in changing]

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
        rivals, key = self.rivals[int(self.nearest[row]), tier], f"lod.vehicle_{TIERS[tier]}_budget"
        return "over_budget", compared(rivals, self._tuned(tier, "budget"), key, "vehicles")

    def _tuned(self, tier: int, what: str) -> Any:
        return getattr(self.settings, f"vehicle_{TIERS[tier]}_{what}")
