"""What a driver minds along a lane: its sides, bends, crossings, a portal and its goal."""

import math

from vw_runtime.core.jit import Row, helper, inlined
from vw_runtime.motion.driving.braking import (
    CLAIM_M,
    CLAIM_S,
    TOUCH_M,
    brake,
    follow,
    seek_another_way,
    stop_at,
)
from vw_runtime.motion.driving.changing import (
    RETURN_M,
)
from vw_runtime.motion.driving.following import (
    PORTAL_BRAKING,
    SHORT_M,
    approach,
    crowding,
    stopping_m,
)
from vw_runtime.motion.driving.marks import neighbours
from vw_runtime.motion.driving.scene import (
    ARRIVED,
    BEND,
    CROSSING,
    FAR_M,
    FIXED,
    GOAL,
    LANE_CHANGE,
    LEAVE,
    MISSED_LANE,
    MOVING,
    ROAM,
    ROUTE,
    STAND,
    STANDING_MPS,
    VEHICLE,
    WISH,
    Scene,
)

_THERE_M = 0.3


@inlined
def mind_sides(scene: Scene, row: int, free: float) -> None:
    """Minds the lane that it is leaving, and lets in one who asks."""
    car, settings, marks = scene.vehicles[row], scene.settings, scene.marks
    at_m = car["at_m"]
    if car["pass_to_m"] > 0.0:
        stop_at(settings, car, car["pass_to_m"] - at_m, LANE_CHANGE)
    elif car["shift"]:
        ahead = neighbours(marks, scene.first_mark[car["beside"]], row, at_m, False)[0]
        if ahead:
            follow(settings, car, free, marks[ahead]["rear_m"] - at_m, marks[ahead])
        mind_crossings(scene, car, scene.lanes[car["beside"]], -at_m, FAR_M)
    index = scene.first_mark[car["lane"]]
    while index:
        mark = marks[index]
        if mark["kind"] == WISH and mark["rear_m"] > at_m + settings["standing_gap_m"] * 0.8:
            letting_in = free - crowding(settings, car, mark["rear_m"] - at_m, mark["speed"])
            if letting_in > -settings["braking"]:
                brake(car, letting_in, LANE_CHANGE)
        index = mark["next"]


@inlined
def mind_bends(scene: Scene, car: Row, lane: Row, start_m: float) -> None:
    speed, braking = car["speed"], scene.settings["braking"]
    reach_m = stopping_m(speed, braking) + CLAIM_M
    for point in range(lane["first_point"], lane["first_point"] + lane["point_count"]):
        ahead_m = start_m + scene.points[point]["at_m"]
        if ahead_m > reach_m:
            break
        if ahead_m > -car["length_m"]:
            limit = math.sqrt(scene.radii_m[point] * scene.settings["cornering"])
            brake(car, max(approach(speed, limit, ahead_m, braking), -braking), BEND)


@helper
def mind_crossings(scene: Scene, car: Row, lane: Row, start_m: float, queue_m: float) -> bool:
    """Stops for a crossing in use, or one that a queue would leave it on. Says if it does."""
    for index in range(lane["first_crossing"], lane["first_crossing"] + lane["crossing_count"]):
        crossing = scene.crossings[index]
        ahead_m = start_m + crossing["from_m"]
        if ahead_m < 0.0:
            continue
        would_block = (
            ahead_m < queue_m < start_m + crossing["to_m"] + car["length_m"]
            and lane["source"] < 0
            and crossing["from_m"] > car["length_m"] + SHORT_M
            and stopping_m(car["speed"], scene.settings["braking"]) < ahead_m
        )
        if scene.crossing_in_use[index] or would_block:
            reason = CROSSING if scene.crossing_in_use[index] else VEHICLE
            # Brakes can do only so much for someone who steps out right in front.
            least_m = stopping_m(car["speed"], scene.settings["hardest_braking"])
            stop_at(scene.settings, car, max(ahead_m, least_m + TOUCH_M), reason)
            return True
    return False


@helper
def mind_portal(settings: Row, car: Row, lane: Row, end_m: float, step: int) -> None:
    """It arrives as it has to brake, so that one who is then taken away holds nobody up."""
    speed, braking = car["speed"], PORTAL_BRAKING * settings["braking"]
    car["may_go_m"] = min(car["may_go_m"], end_m)
    brake(car, approach(speed, 0.0, end_m - SHORT_M, braking), GOAL)
    if step == car["here"] and end_m < stopping_m(speed, braking) + CLAIM_M + CLAIM_S * speed:
        if car["intent"] == ROUTE and car["goal_road"] != lane["road"]:
            seek_another_way(car, MISSED_LANE)
        elif car["intent"] == ROAM or (car["intent"] == ROUTE and car["goal_m"] < 0.0):
            car["intent"], car["wants_route"] = LEAVE, 0
            car["status"] = ARRIVED if car["status"] == MOVING else car["status"]


@helper
def mind_goal(settings: Row, car: Row, lane: Row, start_m: float, ahead: Row) -> bool:
    """On the last road of its route. Says whether it will stop there."""
    if car["goal_m"] < 0.0:
        is_there = start_m + lane["length_m"] < CLAIM_M + CLAIM_S * car["speed"]
        if is_there and lane["next_count"]:
            car["intent"], car["status"] = ROAM, ARRIVED
        return False
    left_m = start_m + car["goal_m"]
    brake(car, approach(car["speed"], 0.0, left_m, settings["braking"]), GOAL)
    if ahead["kind"] == FIXED and ahead["row"] < 0 and car["stood_s"] > settings["pass_after_s"]:
        # It can get no nearer to a place that is under an obstacle, or too close behind to pull in.
        is_covered = car["goal_m"] < ahead["front_m"] + car["length_m"] + RETURN_M
        if is_covered and start_m + ahead["rear_m"] < RETURN_M:
            left_m = 0.0
    if left_m < _THERE_M and car["speed"] < STANDING_MPS and car["shift"] == 0:
        car["intent"], car["status"], car["stood_s"] = STAND, ARRIVED, 0.0
    return True
