"""Who should be in which tier: a pure function of the body table and the tuning."""

import enum

import numpy as np

from population.lod.settings import LodSettings
from vw_runtime.core.jit import Floats, Ints, Table
from vw_runtime.entities.people import Worth
from vw_runtime.motion.bodies import EVENT, FAR, MID, NEAR, PED, SCRIPT


class Role(enum.IntEnum):
    """Decides how near someone must come to be promoted."""

    AMBIENT = 0
    GENERIC = 1
    NAMED = 2
    CRITICAL = 3


# Head starts in the ranking, each outweighing any distance and the ones before it.
_SCRIPTED_M, _SETTLING_M, _ENGAGED_M, _CRITICAL_M, _BLOCKED_M = 1e4, 1e5, 1e6, 1e7, 1e8


def wanted_tiers(rows: Table, players: int, settings: LodSettings, settled_by: int) -> Ints:
    """Budgets beat radii: the overflow drops a tier. Whoever changed tier after the frame
    `settled_by` is not moved back yet."""
    wanted = rows["tier"].copy()
    reach_m = max(settings.near_radius_m, settings.mid_radius_m)
    close = (wanted != FAR) | (rows["distance_m"] <= reach_m) | (rows["role"] == Role.CRITICAL)
    close |= rows["worth"] == Worth.ENGAGED
    ranked = np.flatnonzero(close & (rows["kind"] == PED) & (rows["tier_forced"] == 0))
    wanted[ranked] = FAR
    for index in range(players):
        unplaced = ranked[rows["control_point"][ranked] == index]
        for tier, budget in ((NEAR, settings.near_budget), (MID, settings.mid_budget)):
            ranks = _ranks(rows, unplaced, tier, settings, settled_by)
            eligible = np.flatnonzero(np.isfinite(ranks))
            chosen = eligible[np.argsort(ranks[eligible], kind="stable")[:budget]]
            wanted[unplaced[chosen]] = tier
            unplaced = np.delete(unplaced, chosen)
    return _within_far_budget(rows, wanted, players, settings)


def _ranks(rows: Table, among: Ints, tier: int, settings: LodSettings, settled_by: int) -> Floats:
    """Effective distances: the least come first, and infinity is not eligible."""
    distance_m, role = rows["distance_m"][among], rows["role"][among]
    inside, blocked = rows["tier"][among] <= tier, rows["tier_blocked"][among] > 0
    settling = rows["tier_since"][among] > settled_by
    critical, engaged = role == Role.CRITICAL, rows["worth"][among] == Worth.ENGAGED
    radius_m = settings.near_radius_m if tier == NEAR else settings.mid_radius_m
    by_role = [radius_m, settings.generic_radius_m, settings.named_radius_m, radius_m]
    may_enter = (distance_m <= (np.array(by_role)[role] if tier == NEAR else radius_m)) & ~settling
    may_stay = (distance_m <= radius_m + settings.hysteresis_m) | settling | blocked
    eligible = np.where(inside, may_stay, may_enter & ~blocked) | ((critical | engaged) & ~blocked)
    head_start_m = inside * (settings.hysteresis_m + _SETTLING_M * settling + _BLOCKED_M * blocked)
    head_start_m += _SCRIPTED_M * (rows["owner"][among] == SCRIPT)
    head_start_m += _ENGAGED_M * engaged + _CRITICAL_M * critical
    return np.where(eligible, distance_m - head_start_m, np.inf)


def _within_far_budget(rows: Table, wanted: Ints, players: int, settings: LodSettings) -> Ints:
    """If the far tier is full, those who would drop into it stay mid, while there is room."""
    dropping = np.flatnonzero((wanted == FAR) & (rows["tier"] != FAR))
    if len(dropping):
        budgeted = (rows["kind"] == PED) & (rows["owner"] != EVENT) & (rows["tier_forced"] == 0)
        counts = np.bincount(wanted[budgeted], minlength=FAR + 1).tolist()
        excess = counts[FAR] - settings.far_budget * players
        wanted[dropping[: max(min(excess, settings.mid_budget * players - counts[MID]), 0)]] = MID
    return wanted
