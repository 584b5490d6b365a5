"""Who should be in which tier: a pure function of the body table and the tuning."""

import enum

import numpy as np

from vw_runtime.core.jit import Ints, Row, Table, helper, kernel
from vw_runtime.entities.people import Worth
from vw_runtime.motion.bodies import EVENT, FAR, MID, NEAR, PED, SCRIPT
from vw_runtime.navigation.heap import drop_first, push


class Role(enum.IntEnum):
    """Decides how near someone must come to be promoted."""

    AMBIENT = 0
    GENERIC = 1
    NAMED = 2
    CRITICAL = 3


_, _GENERIC, _NAMED, _CRITICAL = (int(role) for role in Role)
_ENGAGED = int(Worth.ENGAGED)

# Head starts in the ranking, each outweighing any distance and the ones before it.
_SCRIPTED_M, _SETTLING_M, _ENGAGED_M, _CRITICAL_M, _BLOCKED_M = 1e4, 1e5, 1e6, 1e7, 1e8


@helper
def _effective_distance_m(body: Row, tier: int, settings: Row, settled_by: int) -> float:
    """The least come first, and infinity is not eligible."""
    radius_m = settings["near_radius_m"] if tier == NEAR else settings["mid_radius_m"]
    settling, blocked = body["tier_since"] > settled_by, body["tier_blocked"] > 0
    head_start_m = _ENGAGED_M * (body["worth"] == _ENGAGED)
    head_start_m += _CRITICAL_M * (body["role"] == _CRITICAL)
    if body["tier"] <= tier:
        eligible = settling or blocked or body["distance_m"] <= radius_m + settings["hysteresis_m"]
        eligible = eligible or head_start_m > 0.0
        head_start_m += settings["hysteresis_m"] + _SETTLING_M * settling + _BLOCKED_M * blocked
    else:
        if tier == NEAR and body["role"] == _NAMED:
            radius_m = settings["named_radius_m"]
        elif tier == NEAR and body["role"] == _GENERIC:
            radius_m = settings["generic_radius_m"]
        within = body["distance_m"] <= radius_m and not settling
        eligible = (within or head_start_m > 0.0) and not blocked
    head_start_m += _SCRIPTED_M * (body["owner"] == SCRIPT)
    return float(body["distance_m"] - head_start_m) if eligible else np.inf


@kernel
def rank(
    rows: Table, settings: Row, settled_by: int, wanted: Ints, counts: Ints, rivals: Ints
) -> Ints:
    """Writes each row's `wanted` tier, the pedestrians' present `counts` and each player's `rivals`
    for each tier, and gives the rows that should change. Budgets beat radii: the overflow drops a
    tier. Whoever changed tier after the frame `settled_by` is not moved back yet."""
    players, radii_m = len(rivals), (settings["near_radius_m"], settings["mid_radius_m"])
    ranked, close, far, mid = np.empty(len(rows), np.int64), 0, 0, 0
    for row in range(len(rows)):
        body = rows[row]
        on_foot = body["kind"] == PED and not body["riding"]
        counts[body["tier"]] += on_foot
        if on_foot and not body["tier_forced"]:
            far += body["owner"] != EVENT
            if (
                body["tier"] != FAR
                or body["distance_m"] <= max(radii_m[NEAR], radii_m[MID])
                or _effective_distance_m(body, MID, settings, settled_by) < np.inf
            ):
                ranked[close], wanted[row] = row, FAR
                close += 1
    keys, items = np.empty(close), np.empty(close, np.int64)
    for player in range(players):
        for tier in range(FAR):
            size = 0
            for row in ranked[:close]:
                if wanted[row] == FAR and rows[row]["control_point"] == player:
                    key = _effective_distance_m(rows[row], tier, settings, settled_by)
                    size = push(keys, items, size, key, row) if key < np.inf else size
            for _ in range(
                min(size, settings["near_budget"] if tier == NEAR else settings["mid_budget"])
            ):
                wanted[items[0]] = tier
                far, mid = far - (rows[items[0]]["owner"] != EVENT), mid + (tier == MID)
                size = drop_first(keys, items, size)
    changing = 0
    for row in ranked[:close]:
        # If the far tier is full, those who would drop into it stay mid, while there is room.
        dropping = wanted[row] == FAR and rows[row]["tier"] != FAR
        if (
            dropping
            and far > settings["far_budget"] * players
            and mid < settings["mid_budget"] * players
        ):
            wanted[row], far, mid = MID, far - 1, mid + 1
        for tier in range(FAR):
            is_rival = wanted[row] > tier and rows[row]["distance_m"] <= radii_m[tier]
            rivals[rows[row]["control_point"], tier] += is_rival or wanted[row] == tier
        if wanted[row] != rows[row]["tier"]:
            items[changing] = row
            changing += 1
    return items[:changing]
