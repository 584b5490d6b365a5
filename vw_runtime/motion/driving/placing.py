"""Whether a new vehicle could be put on a lane, and how fast it might be going."""

import math

from vw_runtime.city.roads.model import PORTAL
from vw_runtime.core.jit import helper, lean_kernel
from vw_runtime.motion.driving.following import PORTAL_BRAKING, REACH_S, SHORT_M, stopping_m
from vw_runtime.motion.driving.junctions import room_m, would_fill_ring
from vw_runtime.motion.driving.marks import neighbours
from vw_runtime.motion.driving.scene import CLAIM, FAR_M, Parts, Scene

_LEAST_GAP_M = 1.0
_REACTION_S = 0.5
_NOBODY = -2


@helper
def safe_speed(scene: Scene, index: int, at_m: float, length_m: float) -> float:
    """Whoever is behind must be able to stop for it even if it stands."""
    lane, marks, braking = scene.lanes[index], scene.marks, scene.settings["braking"]
    if lane["source"] >= 0 or not 0.0 <= at_m <= lane["length_m"]:
        return -1.0
    road = scene.roads[lane["road"]]
    if at_m < length_m and scene.junctions[road["start"]]["control"] != PORTAL:
        return -1.0
    free_m, fastest = max(scene.stretches[index]["to_m"] - at_m - SHORT_M, 0.0), FAR_M
    if lane["next_count"] == 0:
        free_m *= PORTAL_BRAKING
    for each in range(lane["first_crossing"], lane["first_crossing"] + lane["crossing_count"]):
        crossing = scene.crossings[each]
        if scene.crossing_in_use[each] and crossing["to_m"] > at_m - length_m:
            free_m = min(free_m, crossing["from_m"] - at_m - SHORT_M)
    ahead, behind = neighbours(marks, scene.first_mark[index], _NOBODY, at_m, False)
    if ahead:
        gap_m = marks[ahead]["rear_m"] - at_m - _LEAST_GAP_M
        if gap_m < 0.0:
            return -1.0
        fastest = gap_m / REACH_S
        free_m = min(free_m, gap_m + stopping_m(marks[ahead]["speed"], braking))
    # A tail that has just left the lane is marked only on its turn, and swings back over the line.
    for turn in range(lane["first_next"], lane["first_next"] + lane["next_count"]):
        from_m = at_m - lane["length_m"]
        beyond = neighbours(marks, scene.first_mark[turn], _NOBODY, from_m, False)[0]
        if beyond and marks[beyond]["rear_m"] - from_m < _LEAST_GAP_M:
            return -1.0
    if behind:
        mark = marks[behind]
        needed_m = (
            stopping_m(mark["speed"], scene.settings["safe_braking"]) + REACH_S * mark["speed"]
        )
        if at_m - length_m - mark["front_m"] < _LEAST_GAP_M + needed_m:
            return -1.0
        if mark["kind"] == CLAIM and room_m(scene, index, _NOBODY) < length_m:
            return -1.0
    if road["ring"] >= 0 and would_fill_ring(scene, index, length_m, 0.0):
        return -1.0
    if free_m < 0.0:
        return -1.0
    lost = braking * _REACTION_S
    return float(min(math.sqrt(lost * lost + 2.0 * braking * free_m) - lost, fastest))


@lean_kernel
def find_safe_speed(scene_parts: Parts, lane: int, at_m: float, length_m: float) -> float:
    return safe_speed(Scene(*scene_parts), lane, at_m, length_m)
