"""One pass over everyone: how far each is from a player, and how many there are of each sort."""

import attrs
import numpy as np

from vw_runtime.core.draws import key_of
from vw_runtime.core.jit import Ints, Row, Table, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.entities.people import Worth
from vw_runtime.motion.bodies import AMBIENT, EVENT, FAR, FREE, PED

CORE, OUTER = 0, 1
LET_GO = -1  # In `kept_until`: a script has said that it may be deleted.
POLICE = key_of("police")
_DELETABLE = int(Worth.DELETABLE)


@attrs.frozen
class Survey:
    heads: list[list[int]]  # Ambient people by control point, in its CORE and OUTER rings.
    ambient: int
    budgeted: int  # Those that the tiers' budgets cover,
    far: int  # and the far among them.
    police: int
    doubtful: Ints  # Ambient rows that may be beyond a cull range, or are deletable.


def take_survey(rows: Table, keyholes: Table, settings: Row) -> Survey:
    """Also writes each row's distance and control point."""
    heads, doubtful = np.zeros((len(keyholes), 2), np.int64), np.empty(len(rows), np.int64)
    *counts, doubted = _survey(rows, keyholes, settings, heads, doubtful)
    ambient, budgeted, far, police = (int(count) for count in counts)
    return Survey(heads.tolist(), ambient, budgeted, far, police, doubtful[:doubted])


@lean_kernel
def _survey(
    rows: Table, keyholes: Table, settings: Row, heads: Ints, doubtful: Ints
) -> tuple[int, int, int, int, int]:
    ambients = budgeted = far = police = doubted = 0
    nearest_cull_m = min(settings["cull_out_of_view_m"], settings["cull_in_view_m"])
    for row in range(len(rows)):
        body = rows[row]
        if body["kind"] == FREE:
            continue
        walks = body["kind"] == PED and not body["riding"]
        ambient = walks and body["owner"] == AMBIENT
        nearest, nearest_m, wanted = 0, np.inf, False
        for index in range(len(keyholes)):
            keyhole = keyholes[index]
            distance_m = length(body["x"] - keyhole["x"], body["y"] - keyhole["y"])
            if distance_m < nearest_m:
                nearest, nearest_m = index, distance_m
            if ambient and distance_m <= settings["cull_in_view_m"] * keyhole["cull_range_scale"]:
                heads[index, CORE if distance_m <= settings["core_radius_m"] else OUTER] += 1
            wanted = wanted or distance_m <= nearest_cull_m * keyhole["cull_range_scale"]
        body["control_point"], body["distance_m"] = nearest, nearest_m
        if walks and body["owner"] != EVENT and not body["tier_forced"]:
            budgeted += 1
            far += body["tier"] == FAR
        if ambient:
            ambients += 1
            police += body["archetype"] == POLICE
            if not wanted or body["worth"] == _DELETABLE or body["kept_until"] == LET_GO:
                doubtful[doubted] = row
                doubted += 1
    return ambients, budgeted, far, police, doubted
