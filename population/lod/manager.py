"""The only writer of tiers. Near people have a brain, mid ones an entity, far ones just a row."""

import attrs
import numpy as np

from population.census import Census
from population.lod.settings import LodSettings
from population.manager import Population
from vw_runtime import Handle, StoryEvent, System, World
from vw_runtime.core.jit import Ints, Table
from vw_runtime.entities import people
from vw_runtime.entities.ped import NO_ROW, Ped
from vw_runtime.entities.views import TIERS
from vw_runtime.motion.bodies import PED, SCRIPT, Bodies, Tier

LOD_CHANGED = StoryEvent(
    "lod.changed",
    "Someone changed tier.",
    ("tier", "was", "distance_m"),
    reasons=("came_near", "moved_away", "over_budget", "forced"),
    choices={"tier": TIERS, "was": TIERS},
)


@attrs.define(eq=False)
class LodManager(System):
    next_frame: int = 0
    demoted: list[Handle] = attrs.Factory(list)

    def control(self, world: World) -> None:
        settings, points = world.get(LodSettings), world.get(Population).points
        # Distances are fresh only in a frame in which the population has had a cycle.
        if points and (world.frame >= self.next_frame or any(point.faded for point in points)):
            self.next_frame = world.frame + world.clock.frames_in(settings.rank_every_s)
            rows, census = world.get(Bodies).rows, world.get(Census)
            wanted = wanted_tiers(rows, len(points), settings)
            self._retier(world, rows, wanted)
            counts = np.bincount(wanted[rows["kind"] == PED], minlength=len(Tier))
            census.near, census.mid, census.far = counts.tolist()

    def post_pre_render(self, world: World) -> None:
        # Last in the frame, because a name cannot be used again until the safe point.
        for handle in self.demoted:
            ped = world.find(handle)
            if isinstance(ped, Ped) and ped.brain is None and ped.row != NO_ROW:
                people.take_entity(world, ped)
        self.demoted.clear()

    def force(self, world: World, row: int, tier: Tier, cause: int | None) -> None:
        """Hold someone in a tier, outside its budget."""
        world.get(Bodies).cells.tier_forced[row] = 1
        _set_tier(world, row, tier, "forced", cause)

    def _retier(self, world: World, rows: Table, wanted: Ints) -> None:
        settings, cells = world.get(LodSettings), world.get(Bodies).cells
        for row in np.flatnonzero(wanted != rows["tier"]).tolist():
            was, tier = cells.tier[row], Tier(wanted[row])
            radius_m = settings.near_radius_m if tier == Tier.MID else settings.mid_radius_m
            if tier < was:
                reason = "came_near"
            else:
                reason = "moved_away" if cells.distance_m[row] > radius_m else "over_budget"
            _set_tier(world, row, tier, reason, None)


def wanted_tiers(rows: Table, control_points: int, settings: LodSettings) -> Ints:
    """Each row's tier by rank. Budgets beat radii: the overflow drops a tier."""
    tiers, distances_m = rows["tier"].copy(), rows["distance_m"].copy()
    ranked = (rows["kind"] == PED) & (rows["tier_forced"] == 0)
    wanted = np.where(ranked, Tier.FAR, tiers)
    reach_m = max(settings.near_radius_m, settings.mid_radius_m) + settings.hysteresis_m
    candidates = np.flatnonzero(ranked & (distances_m <= reach_m))
    for index in range(control_points):
        unplaced = candidates[rows["control_point"][candidates] == index]
        for tier, radius_m, budget in (
            (Tier.NEAR, settings.near_radius_m, settings.near_budget),
            (Tier.MID, settings.mid_radius_m, settings.mid_budget),
        ):
            effective_m = distances_m[unplaced] - settings.hysteresis_m * (tiers[unplaced] <= tier)
            inside = np.flatnonzero(effective_m <= radius_m)
            scripted = rows["owner"][unplaced[inside]] == SCRIPT
            chosen = inside[
                np.argsort(effective_m[inside] - 2.0 * radius_m * scripted, kind="stable")
            ]
            wanted[unplaced[chosen[:budget]]] = tier
            unplaced = np.delete(unplaced, chosen[:budget])
    return wanted


def _set_tier(world: World, row: int, tier: Tier, reason: str, cause: int | None) -> None:
    bodies, settings = world.get(Bodies), world.get(LodSettings)
    cells = bodies.cells
    was, cells.tier[row] = Tier(cells.tier[row]), tier
    fields = {"tier": tier.name.lower(), "was": was.name.lower()}
    distance_m = round(cells.distance_m[row], 1)
    world.journal.story(
        "lod.changed", bodies.names[row], reason, cause, **fields, distance_m=distance_m
    )
    ped = people.give_entity(world, row)
    think_hz = settings.near_think_hz if tier is Tier.NEAR else settings.distant_think_hz
    ped.think_every = world.clock.frames_in(1.0 / think_hz)
    if tier is Tier.NEAR or cells.owner[row] == SCRIPT:
        people.give_brain(world, ped)
    else:
        people.take_brain(world, ped)
        if tier is Tier.FAR:
            world.get(LodManager).demoted.append(ped.handle)
