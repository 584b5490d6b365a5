"""Moving sideways: into the next lane by MOBIL, and round an obstacle by the oncoming lane."""

from vw_runtime.core.jit import Row, helper
from vw_runtime.motion.driving.following import (
    REACH_S,
    crowding,
    free_road,
    stopping_m,
    wanted_speed,
)
from vw_runtime.motion.driving.marks import add_mark, mark_beside, neighbours
from vw_runtime.motion.driving.paths import changes_needed
from vw_runtime.motion.driving.scene import BODY, FAR_M, FIXED, WALKER, WISH, Scene

_ROUTE_URGE = 2.0  # In m/s², like MOBIL's other terms.
_MIND_ROUTE_S = 15.0  # This long before a road's end, its lanes matter.
_MIND_ROUTE_M = 80.0
_MIND_OBSTACLE_M = 60.0
_ASKS_BELOW_MPS = 4.0
_PASS_WITHIN_M = 10.0
_PASS_CLEARANCE_M = 1.0
RETURN_M = 8.0


@helper
def lanes_off_route(scene: Scene, row: int, step: int, lane: int) -> int:
    """The changes that its route needs from a lane of the road at a step; negative to the kerb."""
    car, leg = scene.vehicles[row], scene.paths[row][step]["leg"]
    if leg < 0:
        return 0
    index = lane - scene.roads[scene.lanes[lane]["road"]]["first_lane"]
    return changes_needed(scene.legs[car["route_first"] + leg]["good"], index)


@helper
def consider_change(scene: Scene, row: int) -> None:
    car, settings, marks = scene.vehicles[row], scene.settings, scene.marks
    own, at_m, speed = car["lane"], car["at_m"], car["speed"]
    road = scene.roads[scene.lanes[own]["road"]]
    left_m = road["length_m"] - at_m
    if at_m < car["length_m"] or left_m < stopping_m(speed, settings["braking"]):
        return
    ahead, behind = neighbours(marks, scene.first_mark[own], row, at_m, False)
    is_blocked = _is_obstacle(marks[ahead], at_m)
    goal_m = left_m
    if car["goal_road"] == scene.lanes[own]["road"] and car["goal_m"] > at_m:
        goal_m = car["goal_m"] - at_m
    minds_route = goal_m < max(_MIND_ROUTE_M, speed * _MIND_ROUTE_S)
    astray = abs(lanes_off_route(scene, row, car["here"], own))
    staying = _loss(settings, car, at_m, marks[ahead])
    relief = 0.0
    if behind and marks[behind]["row"] >= 0:
        follower, front_m = scene.vehicles[marks[behind]["row"]], marks[behind]["front_m"]
        relief = crowding(settings, follower, at_m - car["length_m"] - front_m, speed)
        relief = min(relief - _loss(settings, follower, front_m, marks[ahead]), settings["braking"])
    best, most = -1, settings["change_threshold"]
    for lane in range(own - 1, own + 2, 2):
        if not 0 <= lane - road["first_lane"] < road["lane_count"]:
            continue
        ahead, behind = neighbours(marks, scene.first_mark[lane], row, at_m, False)
        urge = 0.0
        if is_blocked:
            urge = 0.0 if _is_obstacle(marks[ahead], at_m) else _ROUTE_URGE
        elif _is_obstacle(marks[ahead], at_m):
            continue
        elif minds_route:
            nearer = astray - abs(lanes_off_route(scene, row, car["here"], lane))
            if nearer < 0:
                continue
            urge = _ROUTE_URGE * nearer
        if urge == 0.0 and left_m < speed * settings["change_s"] + _MIND_OBSTACLE_M:
            continue
        if urge > 0.0 and speed < _ASKS_BELOW_MPS:
            car["wants_lane"] = lane
        going = _loss(settings, car, at_m, marks[ahead])
        imposed = _imposed(scene, car, marks[behind]) if behind else 0.0
        is_close = ahead > 0 and marks[ahead]["rear_m"] - at_m < speed * REACH_S
        if (
            is_close
            or max(going, imposed) > settings["safe_braking"]
            or _at_crossing(scene, car, lane)
        ):
            continue
        if urge > 0.0:
            gain = urge + settings["safe_braking"] - going
        else:
            gain = staying - going + settings["politeness"] * (relief - imposed)
            gain += settings["kerb_bias"] * (own - lane)
        if gain > most:
            best, most = lane, gain
    if best >= 0:
        car["beside"], car["aside"], car["shift"], car["wants_lane"] = own, 1.0, -1, -1
        car["lane"] = scene.paths[row][car["here"]]["lane"] = best
        car["planned"] = car["cleared"] = car["here"]
        add_mark(marks, scene.first_mark, best, BODY, row, at_m, at_m - car["length_m"], speed)


@helper
def _is_obstacle(mark: Row, at_m: float) -> bool:
    return bool(mark["kind"] == FIXED and mark["rear_m"] - at_m < _MIND_OBSTACLE_M)


@helper
def _loss(settings: Row, car: Row, front_m: float, leader: Row) -> float:
    """What following a mark costs in acceleration. Mark 0 has the kind WISH, and costs nothing."""
    if leader["kind"] == WISH:
        return 0.0
    return crowding(settings, car, leader["rear_m"] - front_m, leader["speed"])


@helper
def _imposed(scene: Scene, car: Row, behind: Row) -> float:
    """The braking that a vehicle would force on what is behind it in another lane."""
    gap_m = car["at_m"] - car["length_m"] - behind["front_m"]
    if behind["row"] < 0:
        return 0.0 if gap_m > 1.0 + 2.0 * behind["speed"] else FAR_M
    if gap_m < behind["speed"] * REACH_S:
        return FAR_M
    follower = scene.vehicles[behind["row"]]
    free = free_road(scene.settings, follower, wanted_speed(follower, scene.lanes[behind["lane"]]))
    return crowding(scene.settings, follower, gap_m, car["speed"]) - min(free, 0.0)


@helper
def _at_crossing(scene: Scene, car: Row, lane: int) -> bool:
    first = scene.lanes[lane]["first_crossing"]
    reach_m = car["at_m"] + stopping_m(car["speed"], scene.settings["braking"])
    for index in range(first, first + scene.lanes[lane]["crossing_count"]):
        crossing = scene.crossings[index]
        is_near = crossing["from_m"] < reach_m and crossing["to_m"] > car["at_m"] - car["length_m"]
        if is_near and scene.crossing_in_use[index]:
            return True
    return False


@helper
def consider_passing(scene: Scene, row: int) -> None:
    """Takes a stretch of the oncoming lane, if it is clear and there is room to come back. One
    that is passing takes a further stretch."""
    car, marks, own = scene.vehicles[row], scene.marks, scene.vehicles[row]["lane"]
    road = scene.roads[scene.lanes[own]["road"]]
    if road["back"] < 0 or own != road["first_lane"] + road["lane_count"] - 1:
        return
    start_m = car["at_m"] - (car["length_m"] + _PASS_CLEARANCE_M) * car["shift"]
    end_m, reach_m = start_m, car["at_m"] - start_m + _PASS_WITHIN_M
    while True:
        ahead = marks[neighbours(marks, scene.first_mark[own], row, end_m, False)[0]]
        if ahead["kind"] == WISH or ahead["rear_m"] > end_m + reach_m:
            break
        if ahead["kind"] != FIXED:
            return
        end_m, reach_m = ahead["front_m"], car["length_m"] + RETURN_M
    if end_m == start_m or end_m + reach_m > scene.stretches[own]["to_m"]:
        return
    if car["goal_road"] == scene.lanes[own]["road"] and 0.0 < car["goal_m"] < end_m + reach_m:
        return
    back = scene.roads[road["back"]]
    lane, scale = back["first_lane"] + back["lane_count"] - 1, back["length_m"] / road["length_m"]
    near_m = back["length_m"] - (car["at_m"] - car["length_m"]) * scale
    far_m = back["length_m"] - (end_m + reach_m) * scale
    index = scene.first_mark[lane]
    while index:
        mark = marks[index]
        warning_m = RETURN_M + 2.0 * stopping_m(mark["speed"], scene.settings["braking"])
        if mark["kind"] >= WALKER or (car["shift"] and mark["speed"] == 0.0):
            warning_m = 0.0
        if mark["row"] != row and mark["rear_m"] < near_m and mark["front_m"] + warning_m > far_m:
            return
        index = mark["next"]
    if near_m <= back["length_m"]:
        car["beside"], car["shift"], car["pass_to_m"] = lane, 1, end_m + reach_m
        mark_beside(scene, row)


@helper
def consider_returning(scene: Scene, row: int) -> None:
    car, marks = scene.vehicles[row], scene.marks
    rear_m = car["at_m"] - car["length_m"] - _PASS_CLEARANCE_M
    ahead = neighbours(marks, scene.first_mark[car["lane"]], row, rear_m, False)[0]
    clear_m = max(car["pass_to_m"] - RETURN_M / 2, car["at_m"] + _PASS_CLEARANCE_M)
    if not ahead or marks[ahead]["rear_m"] > clear_m:
        car["shift"] = -1
