"""The journal's account of tiers: why someone's changed, or why it stays as it is."""

from typing import Any

import attrs
import numpy as np

from population.lod.ranking import Role
from population.lod.settings import LodSettings
from vw_runtime import StoryEvent, World
from vw_runtime.core.decisions import compared
from vw_runtime.core.jit import Ints
from vw_runtime.core.records import Link
from vw_runtime.entities.people import Worth
from vw_runtime.entities.views import TIERS
from vw_runtime.motion.bodies import PED, Bodies, Tier

Verdict = tuple[str, dict[str, Any]]  # A reason, and the fields that say what decided it.

_PROMOTIONS = ("came_near", "named_radius", "generic_radius", "mission_critical", "mid_interaction")
LOD_CHANGED = StoryEvent(
    "lod.changed",
    "Someone changed tier.",
    ("tier", "was", "distance_m"),
    reasons=(*_PROMOTIONS, "moved_away", "over_budget", "forced"),
    choices={"tier": TIERS, "was": TIERS},
    says="{entity} went from the {was} tier to the {tier} tier",
)
LOD_REFUSED = StoryEvent(
    "lod.refused",
    "Someone was ranked, and not moved to a tier.",
    ("tier",),
    reasons=(
        *("too_far", "too_near", "over_budget", "not_its_turn"),
        *("settling", "forced", "blocked", "needed", "already_there"),
    ),
    choices={"tier": TIERS},
    trace_only=True,
    says="{entity} was not moved to the {tier} tier",
    instead_of=(Link("lod.changed"),),
)
_NEAR_RADII = {
    Role.NAMED: ("named_radius", "named_radius_m"),
    Role.GENERIC: ("generic_radius", "generic_radius_m"),
}


@attrs.frozen
class Ranking:
    """One ranking's outcome."""

    wanted: Ints  # By row.
    rivals: Ints  # By control point and tier: those who won it, or lost it within its radius.


def why_changed(world: World, row: int, tier: Tier, ranking: Ranking) -> Verdict:
    cells = world.get(Bodies).cells
    if tier > cells.tier[row]:
        lost = Tier(tier - 1)
        beyond, numbers = _leaving(world, row, lost)
        return ("moved_away", numbers) if beyond else _over_budget(world, row, lost, ranking)
    if tier is Tier.NEAR and cells.role[row] == Role.CRITICAL:
        return "mission_critical", {}
    if tier is Tier.NEAR and cells.worth[row] == Worth.ENGAGED:
        return "mid_interaction", {}
    reason, _, numbers = _entering(world, row, tier)
    return reason, numbers


def trace_refusals(world: World, ranking: Ranking) -> None:
    """After a ranking: all who are within a tier's radius and left out, and whoever is watched."""
    bodies, settings = world.get(Bodies), world.get(LodSettings)
    rows, watched = bodies.rows, bodies.row_of.get(world.journal.watched or "")
    if world.journal.watched is None:
        asked = [
            (row, tier)
            for tier, radius_m in enumerate((settings.near_radius_m, settings.mid_radius_m))
            for row in np.flatnonzero(
                (rows["kind"] == PED)
                & (rows["riding"] == 0)
                & (rows["tier"] == tier + 1)
                & (rows["distance_m"] <= radius_m)
            ).tolist()
        ]
    else:
        asked = [] if watched is None else [(watched, tier) for tier in Tier]
    for row, tier in asked:
        if tier == bodies.cells.tier[row] and bodies.cells.tier_since[row]:
            continue  # The story says how they came to it.
        reason, numbers = _why_refused(world, row, Tier(tier), ranking)
        world.journal.trace("lod.refused", bodies.names[row], reason, tier=TIERS[tier], **numbers)


def _why_refused(world: World, row: int, tier: Tier, ranking: Ranking) -> Verdict:
    cells, settings = world.get(Bodies).cells, world.get(LodSettings)
    if tier == cells.tier[row]:
        return "already_there", {}
    if cells.tier_forced[row] or cells.tier_blocked[row]:
        return "forced" if cells.tier_forced[row] else "blocked", {}
    needed = cells.role[row] == Role.CRITICAL or cells.worth[row] == Worth.ENGAGED
    promotion = tier < cells.tier[row]
    if promotion:
        _, within, numbers = _entering(world, row, tier)
        if not within and not needed:
            return "too_far", numbers
    elif needed:
        return "needed", {}
    else:
        beyond, numbers = _leaving(world, row, Tier(tier - 1))
        if not beyond:
            return "too_near", numbers
    if promotion and ranking.wanted[row] <= tier:
        return "not_its_turn", {"key": "lod.promotions_per_ranking"}
    held_s = (world.frame - cells.tier_since[row]) * world.dt
    if cells.tier_since[row] > 0 and held_s < settings.settle_s:
        return "settling", compared(held_s, settings.settle_s, "lod.settle_s")
    return _over_budget(world, row, tier, ranking)


def _entering(world: World, row: int, tier: Tier) -> tuple[str, bool, dict[str, Any]]:
    cells = world.get(Bodies).cells
    reason, key = "came_near", f"{TIERS[tier]}_radius_m"
    if tier is Tier.NEAR:
        reason, key = _NEAR_RADII.get(cells.role[row], (reason, key))
    distance_m, radius_m = cells.distance_m[row], getattr(world.get(LodSettings), key)
    return reason, distance_m <= radius_m, compared(distance_m, radius_m, f"lod.{key}")


def _leaving(world: World, row: int, tier: Tier) -> tuple[bool, dict[str, Any]]:
    settings, key = world.get(LodSettings), f"{TIERS[tier]}_radius_m"
    distance_m = world.get(Bodies).cells.distance_m[row]
    limit_m = getattr(settings, key) + settings.hysteresis_m
    return distance_m > limit_m, compared(distance_m, limit_m, f"lod.{key} lod.hysteresis_m")


def _over_budget(world: World, row: int, tier: Tier, ranking: Ranking) -> Verdict:
    settings, name = world.get(LodSettings), TIERS[tier]
    key = f"lod.{name}_budget"
    if tier is Tier.FAR:  # Shared between players, and it has no radius.
        return "over_budget", {"key": key}
    cells, wanted = world.get(Bodies).cells, ranking.wanted[row]
    within = cells.distance_m[row] <= getattr(settings, f"{name}_radius_m")
    is_counted = wanted == tier or (wanted > tier and within)
    count = int(ranking.rivals[cells.control_point[row], tier]) + (not is_counted)
    return "over_budget", compared(count, getattr(settings, f"{name}_budget"), key, "people")
