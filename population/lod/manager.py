"""The only writer of tiers. Near people have a brain, mid ones an entity, far ones just a row.

Vehicles have the same tiers, as real, dummy and superdummy, with radii and budgets of their own.
"""

from typing import Any

import attrs
import numpy as np

from population.census import Census
from population.control_point import ControlPoint
from population.lod.ranking import rank
from population.lod.reasons import Ranking, trace_refusals, why_changed
from population.lod.settings import LodSettings
from population.lod.vehicles import VehicleRanking
from population.manager import Population
from vw_runtime import Handle, System, World
from vw_runtime.core.jit import Ints
from vw_runtime.entities import people
from vw_runtime.entities.ped import NO_ROW, Ped
from vw_runtime.entities.vehicles import fit_vehicle
from vw_runtime.entities.views import TIERS
from vw_runtime.motion.bodies import FAR, SCRIPT, Bodies, Tier
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.motion.named_rows import NamedRows


@attrs.define(eq=False)
class LodManager(System):
    next_frame: int = 0
    demoted: list[Handle] = attrs.Factory(list)

    def control(self, world: World) -> None:
        population = world.get(Population)
        points, is_due = population.points, world.frame >= self.next_frame or population.abrupt
        # Distances are fresh only in a frame in which the population has had a cycle, and the
        # tiers of a street that is still filling would all change again.
        if not points or not is_due or population.filling:
            return
        settings, faded = world.get(LodSettings), any(point.faded for point in points)
        self.next_frame = world.frame + world.clock.frames_in(settings.rank_every_s)
        rows, census = world.get(Bodies).rows, world.get(Census)
        settled_by = world.frame - (0 if faded else world.clock.frames_in(settings.settle_s))
        wanted, counts = np.full(len(rows), FAR, np.int64), np.zeros(len(Tier), np.int64)
        tuning = world.tuning.row(settings)
        ranking = Ranking(wanted, np.zeros((len(points), FAR), np.int64))
        changing = rank(rows, tuning, max(settled_by, 0), wanted, counts, ranking.rivals)
        batch = len(rows) if faded else settings.promotions_per_ranking
        self._retier(world, changing.tolist(), ranking, batch, counts)
        if world.journal.tracing:
            trace_refusals(world, ranking)
        census.near, census.mid, census.far = counts.tolist()
        self._rank_vehicles(world, points, max(settled_by, 0))
        census.worst_step_s = world.clock.frames_in(1.0 / settings.distant_think_hz) * world.dt

    def post_pre_render(self, world: World) -> None:
        # Last in the frame, because a name cannot be used again until the safe point.
        for handle in self.demoted:
            ped = world.find(handle)
            # Traits that were set live on the entity, and distance must not undo a disguise.
            if isinstance(ped, Ped) and ped.brain is None and ped.row != NO_ROW and not ped.traits:
                people.take_entity(world, ped)
        self.demoted.clear()

    def force(self, world: World, row: int, tier: Tier | None, cause: int | None) -> None:
        """Hold someone in a tier, outside its budget; with `None`, rank them again."""
        world.get(Bodies).cells.tier_forced[row] = int(tier is not None)
        if tier is not None:
            self._set_tier(world, row, tier, "forced", cause)

    def force_vehicle(self, world: World, row: int, tier: Tier | None, cause: int | None) -> None:
        """As `force`, for a row of the fleet."""
        world.get(Fleet).cells.tier_forced[row] = int(tier is not None)
        if tier is not None:
            _write_tier(world, world.get(Fleet), row, tier, "forced", cause)
            fit_vehicle(world, row, cause)

    def block(self, world: World, row: int, blocked: bool) -> None:
        """Keep someone in the tier that they have, within its budget."""
        world.get(Bodies).cells.tier_blocked[row] = int(blocked)

    def fit(self, world: World, row: int) -> None:
        """Give someone the entity, brain and timeslice of their tier."""
        cells, settings = world.get(Bodies).cells, world.get(LodSettings)
        ped, near = people.give_entity(world, row), cells.tier[row] == Tier.NEAR
        think_hz = settings.near_think_hz if near else settings.distant_think_hz
        ped.think_every = world.clock.frames_in(1.0 / think_hz)
        ped.upkeep_every_frame = settings.upkeep_every_frame
        if near or cells.owner[row] == SCRIPT:
            people.give_brain(world, ped)
        else:
            people.take_brain(world, ped)
            if cells.tier[row] == Tier.FAR:
                self.demoted.append(ped.handle)

    def _retier(
        self, world: World, changing: list[int], ranking: Ranking, batch: int, counts: Ints
    ) -> None:
        """Only promotions out of the far tier can wait for a later batch: they free no place."""
        cells, wanted = world.get(Bodies).cells, ranking.wanted
        batch += int(np.count_nonzero(wanted[changing] == FAR))
        for row in sorted(changing, key=cells.distance_m.__getitem__):
            was, tier = cells.tier[row], Tier(wanted[row])
            batch -= was == Tier.FAR
            if was != Tier.FAR or batch >= 0:
                reason, numbers = why_changed(world, row, tier, ranking)
                cause = world.get(Population).cause_for(world, row)
                self._set_tier(world, row, tier, reason, cause, **numbers)
                counts[was], counts[tier] = counts[was] - 1, counts[tier] + 1

    def _set_tier(
        self, world: World, row: int, tier: Tier, reason: str, cause: int | None, **numbers: Any
    ) -> None:
        _write_tier(world, world.get(Bodies), row, tier, reason, cause, **numbers)
        self.fit(world, row)

    def _rank_vehicles(self, world: World, points: list[ControlPoint], settled_by: int) -> None:
        fleet, census = world.get(Fleet), world.get(Census)
        counts = [0] * len(Tier)
        if fleet.row_of:
            ranking = VehicleRanking.of(world, points, settled_by)
            for row, tier in ranking.changes():
                reason, numbers = ranking.why_changed(row, tier)
                cause = world.get(Population).newest_command(world, ranking.player_of(row))
                changed = _write_tier(world, fleet, row, tier, reason, cause, **numbers)
                fit_vehicle(world, row, changed)
            if world.journal.tracing:
                ranking.trace_refusals(world)
            counts = ranking.counts.tolist()
        census.real_vehicles, census.dummy_vehicles, census.superdummy_vehicles = counts


def _write_tier(
    world: World,
    table: NamedRows,
    row: int,
    tier: Tier,
    reason: str,
    cause: int | None,
    **numbers: Any,
) -> int:
    cells = table.cells
    was, cells.tier[row], cells.tier_since[row] = cells.tier[row], tier, world.frame
    fields = {"tier": TIERS[tier], "was": TIERS[was], "distance_m": round(cells.distance_m[row], 1)}
    return world.journal.story("lod.changed", table.names[row], reason, cause, **fields, **numbers)
