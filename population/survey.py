"""One pass over everyone: how far each is from a player, and who may be culled."""

import enum

import numpy as np

from population.keyhole import in_cone, would_show
from vw_runtime.city.sight import SightGrid
from vw_runtime.core.jit import Floats, Ints, Row, Table, helper, kernel
from vw_runtime.core.maths import length
from vw_runtime.motion.bodies import AMBIENT, FREE, PED

CORE, OUTER = 0, 1


class CullVerdict(enum.IntEnum):
    KEEP = 0
    TOO_FAR_OUT_OF_VIEW = 1
    TOO_FAR_IN_VIEW = 2
    SURPLUS = 3


_KEEP, _TOO_FAR_OUT_OF_VIEW, _TOO_FAR_IN_VIEW, _SURPLUS = (int(v) for v in CullVerdict)


@kernel
def survey(
    rows: Table, keyholes: Table, settings: Row, heads: Ints, counts: Ints, doubtful: Ints
) -> int:
    """Writes each row's distance and control point, and `heads[control point, CORE or OUTER]`.

    Adds each pedestrian to `counts[owner, tier]`.
    Lists in `doubtful`, and counts, the ambient people who may be beyond a cull range.
    """
    count = 0
    nearest_cull_m = min(settings["cull_out_of_view_m"], settings["cull_in_view_m"])
    for row in range(len(rows)):
        body = rows[row]
        if body["kind"] == FREE:
            continue
        counts[body["owner"], body["tier"]] += body["kind"] == PED
        ambient = body["kind"] == PED and body["owner"] == AMBIENT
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
        if ambient and not wanted:
            doubtful[count] = row
            count += 1
    return count


@helper
def _judge(body: Row, keyholes: Table, sight: SightGrid, settings: Row, surplus: bool) -> int:
    """Everyone's ranges and everyone's view count."""
    verdict = _SURPLUS if surplus else _TOO_FAR_OUT_OF_VIEW
    for index in range(len(keyholes)):
        keyhole = keyholes[index]
        if would_show(keyhole, sight, body["x"], body["y"]):
            return _KEEP
        if surplus:
            continue
        seen = in_cone(keyhole, body["x"], body["y"])
        limit_m = settings["cull_in_view_m"] if seen else settings["cull_out_of_view_m"]
        distance_m = length(body["x"] - keyhole["x"], body["y"] - keyhole["y"])
        if distance_m <= limit_m * keyhole["cull_range_scale"]:
            return _KEEP
        if seen and index == body["control_point"]:
            verdict = _TOO_FAR_IN_VIEW
    return verdict


@kernel
def judge_culls(
    rows: Table, candidates: Ints, keyholes: Table, sight: SightGrid, settings: Row, surplus: bool
) -> Ints:
    """A `CullVerdict` for each candidate row. As surplus, only being seen saves them."""
    verdicts = np.empty(len(candidates), np.int64)
    for index in range(len(candidates)):
        verdicts[index] = _judge(rows[candidates[index]], keyholes, sight, settings, surplus)
    return verdicts


def farthest_first(distances_m: Floats, candidates: Ints) -> Ints:
    return candidates[np.argsort(-distances_m[candidates], kind="stable")]
