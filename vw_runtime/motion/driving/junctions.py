"""Who may enter a junction.

A vehicle claims a *chain*: the next turn, and every lane after it up to one that it can stand on.
It gets the whole chain or none of it, so nobody waits for a claim while in another's way.
"""

import math

from vw_runtime.core.jit import Row, helper
from vw_runtime.motion.driving.conditions import AMBER, DARK, GREEN
from vw_runtime.motion.driving.following import liveliness, stopping_m
from vw_runtime.motion.driving.paths import extend
from vw_runtime.motion.driving.scene import (
    CLAIM,
    FIXED,
    GIVING_WAY,
    JUNCTION_IN_USE,
    NO_ROOM,
    NOTHING,
    OBSTACLE,
    ROAD_CLOSED,
    SIGNAL,
    WALKER,
    WISH,
    Scene,
)

_SPARE_S = 0.4  # Of amber, in hand as the line is passed.
BUBBLE_M = 14.0  # Left free on a roundabout by one who enters it: enough for a bus to move up.
_CRAWL_MPS = 1.0


@helper
def must_stop(scene: Scene, turn: Row, speed: float, distance_m: float) -> bool:
    """For the signal at the start of a turn."""
    light = scene.lights[turn["junction"]]
    if light["aspect"] == DARK:
        return False
    if not turn["green"] >> light["stage"] & 1:
        return True
    if light["aspect"] != AMBER:
        return bool(light["aspect"] != GREEN)
    can_stop = speed * speed <= 2.0 * scene.settings["amber_braking"] * distance_m
    mean_speed = (speed + min(speed, turn["limit_mps"])) / 2.0
    return bool(can_stop or distance_m > mean_speed * (light["left_s"] - _SPARE_S))


@helper
def chain_end(scene: Scene, row: int, first: int) -> int:
    """The last step of the chain that begins with the turn at step `first`."""
    car, path, last = scene.vehicles[row], scene.paths[row], first + 1
    if not _is_shared(scene.lanes[path[first]["lane"]]):
        return last
    while True:
        lane = path[last]["lane"]
        needed_m = car["length_m"] + 1.0
        if scene.roads[scene.lanes[lane]["road"]]["ring"] >= 0:
            needed_m += BUBBLE_M
        if scene.stretches[lane]["to_m"] - scene.stretches[lane]["from_m"] >= needed_m:
            return last
        if last == car["planned"] and not extend(scene, row):
            return last
        last += 2


@helper
def hindrance(scene: Scene, row: int, first: int, last: int, line_m: float) -> int:
    """What bars a chain, other than those whose ways cross it."""
    car, path, lanes = scene.vehicles[row], scene.paths[row], scene.lanes
    is_signalled = False
    for step in range(first, last, 2):
        turn = lanes[path[step]["lane"]]
        if scene.road_closed[turn["road"]]:
            return ROAD_CLOSED
        # Only its first signal counts here: a second may never be green at the same time.
        if not is_signalled and must_stop(scene, turn, car["speed"], line_m):
            return SIGNAL
        is_signalled |= scene.lights[turn["junction"]]["aspect"] != DARK
        if scene.room[turn["road"]] < len(scene.vehicles) + 1 and _is_spoken_for(scene, turn):
            return NO_ROOM
    for step in range(first, last):
        index = scene.first_mark[path[step]["lane"]]
        while index:
            if scene.marks[index]["kind"] == FIXED:
                return OBSTACLE
            index = scene.marks[index]["next"]
    if not _is_shared(lanes[path[first]["lane"]]):
        return NOTHING
    lane, needed_m = path[last]["lane"] + 0, car["length_m"] + 0.5
    ring = scene.roads[lanes[lane]["road"]]["ring"]
    if ring >= 0 and ring != scene.roads[lanes[path[first - 1]["lane"]]["road"]]["ring"]:
        needed_m += BUBBLE_M
    usable_m = scene.stretches[lane]["to_m"] - scene.stretches[lane]["from_m"]
    return NO_ROOM if room_m(scene, lane, row) < min(needed_m, usable_m) else NOTHING


@helper
def room_m(scene: Scene, lane: int, row: int) -> float:
    """What will be left at the start of a lane when all who are on it, or bound for it, have
    closed up behind its line or behind whatever stands on it."""
    marks, gap_m = scene.marks, scene.settings["standing_gap_m"]
    end_m = scene.stretches[lane]["to_m"]
    index = scene.first_mark[lane]
    while index:
        mark = marks[index]
        if mark["kind"] > CLAIM and mark["kind"] != WALKER and mark["speed"] < _CRAWL_MPS:
            end_m = min(end_m, mark["rear_m"] - gap_m)
        index = mark["next"]
    left_m = end_m - scene.stretches[lane]["from_m"]
    index = scene.first_mark[lane]
    while index:
        mark = marks[index]
        is_staying = mark["kind"] != WISH and mark["row"] != row and not mark["leaving"]
        if is_staying and mark["rear_m"] < end_m:
            left_m -= mark["front_m"] - mark["rear_m"] + gap_m
        index = mark["next"]
    return float(left_m)


@helper
def rival(scene: Scene, row: int, first: int, last: int, line_m: float) -> int:
    """Whether another has a turn that conflicts with the chain, or a better right to one."""
    path, lanes, found = scene.paths[row], scene.lanes, NOTHING
    for step in range(first, last):
        turn = lanes[path[step]["lane"]]
        for each in range(turn["first_conflict"], turn["first_conflict"] + turn["conflict_count"]):
            conflict = scene.conflicts[each]
            index = scene.first_mark[conflict["other"]]
            if index == 0 or lanes[conflict["other"]]["source"] == turn["source"]:
                continue
            while index:
                mark = scene.marks[index]
                index = mark["next"]
                if mark["row"] < 0 or mark["row"] == row:
                    continue
                if mark["kind"] != WISH:
                    if mark["rear_m"] < conflict["other_to_m"]:
                        return JUNCTION_IN_USE
                elif _defers(scene, row, mark, conflict, line_m):
                    found = GIVING_WAY
        line_m += turn["length_m"]
    return found


@helper
def _defers(scene: Scene, row: int, wish: Row, conflict: Row, turn_m: float) -> bool:
    car, other, settings = scene.vehicles[row], scene.vehicles[wish["row"]], scene.settings
    longer_s = other["waited_s"] - car["waited_s"]
    is_senior = longer_s > 0.0 or (longer_s == 0.0 and wish["row"] < row)
    if max(car["waited_s"], other["waited_s"]) > settings["patience_s"]:
        return bool(is_senior)
    if not conflict["gives_way"]:
        return False
    if other["braking_for"] == GIVING_WAY and other["speed"] < _CRAWL_MPS:
        return bool(is_senior)  # Or else a circle of them would all wait for each other.
    clear_s = _time_to(settings, car, turn_m + conflict["to_m"] + car["length_m"])
    # The other needs the turn to be free by the time that it would have to brake for it.
    free_m = -wish["front_m"] - stopping_m(other["speed"], settings["braking"])
    return bool(_time_to(settings, other, free_m) < clear_s + settings["gap_margin_s"])


@helper
def _time_to(settings: Row, car: Row, distance_m: float) -> float:
    """One that is slow gathers speed."""
    speed = car["speed"]
    final = math.sqrt(speed * speed + 2.0 * liveliness(settings, car) * max(distance_m, 0.0))
    return float(2.0 * distance_m / (speed + max(min(final, 8.0), speed, 0.1)))


@helper
def _is_shared(turn: Row) -> bool:
    return bool(turn["conflict_count"] + turn["crossing_count"] > 0)


@helper
def _is_spoken_for(scene: Scene, turn: Row) -> bool:
    """Whether those bound for the turn's road use up what its owner has said it can take."""
    road, bound = scene.roads[turn["road"]], 0
    for lane in range(road["first_lane"], road["first_lane"] + road["lane_count"]):
        index = scene.first_mark[lane]
        while index:
            bound += scene.marks[index]["kind"] == CLAIM
            index = scene.marks[index]["next"]
    return bool(bound >= scene.room[turn["road"]])
