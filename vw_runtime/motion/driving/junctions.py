"""Who may enter a junction.

A vehicle claims a *chain*: the next turn, and every lane after it up to one that it can stand on.
It gets the whole chain or none of it, so nobody waits for a claim while in another's way.
"""

import math

from vw_runtime.core.jit import Row, helper, inlined
from vw_runtime.motion.driving.conditions import AMBER, DARK, GREEN
from vw_runtime.motion.driving.fleet import LANE
from vw_runtime.motion.driving.following import SHORT_M, liveliness, stopping_m
from vw_runtime.motion.driving.marks import mark_path, neighbours
from vw_runtime.motion.driving.meetings import size_of
from vw_runtime.motion.driving.paths import extend
from vw_runtime.motion.driving.scene import (
    BODY,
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

_SPARE_S = 0.6  # Of amber, in hand as the line is passed.
_ON_THE_WAY, _ON_THE_RING, _AT_THE_END = 1, 2, 3  # Where a chain lacks room.
_SURE_GREEN_S = 4.0
_CRAWL_MPS, _QUEUE_MPS = 1.0, 3.5
_OVERLAP_S = 1.5
_PULLING_AWAY = 0.5  # In m/s².
_CONVOY_M = 20.0
_CONVOY_S = 90.0  # The wait that a place in a convoy counts as.
_STRANDED_S = 600.0  # Likewise, standing where a red light has left it in the way of others.


@inlined
def must_stop(scene: Scene, turn: Row, speed: float, distance_m: float) -> bool:
    """For the signal at the start of a turn."""
    light = scene.lights[turn["junction"]]
    if light["aspect"] == DARK:
        return False
    if not turn["green"] >> light["stage"] & 1:
        return True
    if light["aspect"] != AMBER:
        return bool(light["aspect"] != GREEN)
    braking = scene.settings["amber_braking"]
    mean_speed = (speed + min(speed, turn["limit_mps"])) / 2.0
    if distance_m > mean_speed * (light["left_s"] - _SPARE_S):
        braking = max(braking, 0.75 * scene.settings["hardest_braking"])
    can_stop = speed * speed <= 2.0 * braking * max(distance_m - SHORT_M / 2.0, 0.0)
    return bool(can_stop or distance_m > speed * light["left_s"])


@inlined
def is_sure_of_green(scene: Scene, turn: Row, distance_m: float) -> bool:
    """Even at the pace of a queue that is getting under way."""
    light = scene.lights[turn["junction"]]
    is_green = light["aspect"] == GREEN and turn["green"] >> light["stage"] & 1
    return bool(is_green and light["left_s"] * _QUEUE_MPS > distance_m)


@inlined
def chain_end(scene: Scene, row: int, first: int) -> int:
    """The last step of the chain that begins with the turn at step `first`."""
    car, path, last = scene.vehicles[row], scene.paths[row], first + 1
    if not _is_shared(scene.lanes[path[first]["lane"]]):
        return last
    while True:
        if scene.stretches[path[last]["lane"]]["fits_m"] >= car["length_m"]:
            return last
        if last == car["planned"] and not extend(scene, row):
            return last
        last += 2


@inlined
def hindrance(scene: Scene, row: int, first: int, last: int, line_m: float) -> int:
    """What bars a chain, other than those whose ways cross it."""
    car, path, lanes = scene.vehicles[row], scene.paths[row], scene.lanes
    is_signalled, car["lacks_room"] = False, _ON_THE_WAY
    for step in range(first, last, 2):
        turn = lanes[path[step]["lane"]]
        if scene.road_closed[turn["road"]]:
            return ROAD_CLOSED
        # Only its first signal counts here: a second may never be green at the same time.
        if not is_signalled and must_stop(scene, turn, car["speed"], line_m):
            if car["waited_s"] > scene.settings["patience_s"]:
                car["wished"] = last  # So that it is first when the light changes.
                if last == first + 1:  # Or else other stages would always fill the room beyond.
                    car["lacks_room"] = _AT_THE_END
            return SIGNAL
        is_signalled |= scene.lights[turn["junction"]]["aspect"] != DARK
        if scene.room[turn["road"]] < len(scene.vehicles) + 1 and _is_spoken_for(scene, car, turn):
            return NO_ROOM
    for step in range(first, last):
        index = scene.first_mark[path[step]["lane"]]
        while index:
            mark = scene.marks[index]
            if mark["kind"] == FIXED:
                return OBSTACLE
            if mark["kind"] != WISH and mark["row"] not in (-1, row) and not mark["leaving"]:
                return NO_ROOM  # A shorter vehicle is to stand there.
            index = mark["next"]
    lane, car["lacks_room"] = path[last]["lane"], 0
    if not _is_shared(lanes[path[first]["lane"]]):
        return NOTHING
    ring = scene.roads[lanes[lane]["road"]]["ring"]
    joins = ring >= 0 and ring != scene.roads[lanes[path[first - 1]["lane"]]["road"]]["ring"]
    if joins and would_fill_ring(scene, lane, car["length_m"], car["waited_s"]):
        car["lacks_room"] = _ON_THE_RING
    usable_m = scene.stretches[lane]["to_m"] - scene.stretches[lane]["from_m"]
    if room_m(scene, lane, row) < min(car["length_m"] + 0.5, usable_m):
        car["lacks_room"] = _AT_THE_END if ring < 0 else _ON_THE_WAY
    return NO_ROOM if car["lacks_room"] else NOTHING


@helper
def would_fill_ring(scene: Scene, lane: int, length_m: float, waited_s: float) -> bool:
    """With those who stand on the lane's roundabout, may yet have to, or have waited
    much longer to."""
    ring, queue_m = scene.roads[scene.lanes[lane]["road"]]["ring"], 0.0
    for row in range(len(scene.vehicles)):
        car = scene.vehicles[row]
        if car["guide"] == LANE:
            is_owed = car["waited_s"] > waited_s + scene.settings["patience_s"]
            is_owed &= car["wished"] > 0 and car["lacks_room"] != _ON_THE_WAY
            step = car["wished"] if is_owed else car["cleared"]
            road = scene.lanes[scene.paths[row, step]["lane"]]["road"]
            if scene.roads[road]["ring"] == ring:
                queue_m += car["length_m"] + scene.settings["standing_gap_m"]
    own_m = length_m + scene.settings["standing_gap_m"]
    return bool(queue_m > 0.0 and queue_m + own_m >= scene.stretches[lane]["ring_m"])


@helper
def room_m(scene: Scene, lane: int, row: int) -> float:
    """What will be left at the start of a lane when all who are on it, or bound for it, have
    closed up behind its line or behind whatever stands on it."""
    marks, gap_m = scene.marks, scene.settings["standing_gap_m"]
    end_m, patience_s = scene.stretches[lane]["to_m"], scene.settings["patience_s"]
    index = scene.first_mark[lane]
    while index:
        mark = marks[index]
        if mark["kind"] > CLAIM and mark["kind"] != WALKER and mark["speed"] < _CRAWL_MPS:
            end_m = min(end_m, mark["rear_m"] - gap_m)
        index = mark["next"]
    left_m = end_m - scene.stretches[lane]["from_m"]
    light = scene.lights[scene.roads[scene.lanes[lane]["road"]]["end"]]
    may_turn_red = light["aspect"] != DARK and (
        light["aspect"] != GREEN or light["left_s"] < _SURE_GREEN_S
    )
    index, kept_m = scene.first_mark[lane], 0.0
    while index:
        mark = marks[index]
        is_staying = mark["row"] != row and (may_turn_red or not mark["leaving"])
        if is_staying and mark["kind"] == WISH:  # Or else cars would take each gap from a bus.
            other = scene.vehicles[mark["row"]]
            is_staying = row >= 0 and other["lacks_room"] == _AT_THE_END
            is_staying = (
                is_staying and other["waited_s"] > scene.vehicles[row]["waited_s"] + patience_s
            )
        if is_staying and mark["rear_m"] < end_m:
            taken_m = mark["front_m"] - mark["rear_m"] + gap_m
            if mark["kind"] == WISH:  # One place is kept. More would leave a short road empty.
                kept_m = max(kept_m, taken_m)
            else:
                left_m -= taken_m
        index = mark["next"]
    return float(left_m - kept_m)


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
                size = size_of(scene.vehicles[row], scene.vehicles[mark["row"]])
                meeting = scene.meetings[each, size]
                if mark["rear_m"] >= meeting["other_to_m"]:
                    continue
                if mark["kind"] != WISH:
                    if _is_in_the_way(scene, row, mark, meeting, line_m):
                        return JUNCTION_IN_USE
                elif _defers(scene, row, mark, meeting, conflict["gives_way"] != 0, line_m):
                    found = GIVING_WAY
        line_m += turn["length_m"]
    return found


@helper
def _is_in_the_way(scene: Scene, row: int, claim: Row, meeting: Row, turn_m: float) -> bool:
    """One that will be gone at about the time that the vehicle gets there is not."""
    other = scene.vehicles[claim["row"]]
    left_m = min(meeting["other_to_m"], meeting["from_m"] + meeting["lead_m"]) - claim["rear_m"]
    arrival_s = _time_to(scene.settings, scene.vehicles[row], turn_m + meeting["from_m"])
    if other["acceleration"] > _PULLING_AWAY:
        return _time_to(scene.settings, other, left_m) > arrival_s + _OVERLAP_S
    return bool(left_m > claim["speed"] * (arrival_s + _OVERLAP_S))


@helper
def grant(scene: Scene, row: int, first: int, last: int, ticket: int) -> None:
    """One who has waited long hands its right of way to the next in its queue, since a junction
    that changes hands after each vehicle passes few."""
    car, path, marks = scene.vehicles[row], scene.paths[row], scene.marks
    convoy = car["convoy"] - 1
    if convoy < 0 and car["waited_s"] > scene.settings["patience_s"]:
        convoy = scene.settings["convoy"]
    if convoy > 0 and first == car["here"] + 1:
        behind = marks[neighbours(marks, scene.first_mark[car["lane"]], row, car["at_m"], False)[1]]
        if behind["kind"] == BODY and behind["front_m"] > car["at_m"] - car["length_m"] - _CONVOY_M:
            scene.vehicles[behind["row"]]["convoy"] = convoy
    for step in range(first, last + 1):
        path[step]["ticket"] = ticket
    car["cleared"], car["wished"], car["convoy"] = last, 0, 0
    if car["speed"] >= _CRAWL_MPS:  # One that stands may yet lose the claim to an amber.
        car["waited_s"] = 0.0
    mark_path(scene, row, first)


@helper
def _defers(
    scene: Scene, row: int, wish: Row, meeting: Row, gives_way: bool, turn_m: float
) -> bool:
    car, other, settings = scene.vehicles[row], scene.vehicles[wish["row"]], scene.settings
    if other["lacks_room"] and not _has_just_got_green(scene, wish):
        return False
    own_s, other_s = _seniority_s(scene, car), _seniority_s(scene, other)
    is_senior = other_s > own_s or (other_s == own_s and wish["row"] < row)
    if max(own_s, other_s) > settings["patience_s"]:
        return bool(is_senior)
    if not gives_way:
        return False
    if other["braking_for"] == GIVING_WAY and other["speed"] < _CRAWL_MPS:
        return bool(is_senior)  # Or else a circle of them would all wait for each other.
    clear_s = _time_to(settings, car, turn_m + meeting["to_m"] + car["length_m"])
    # The other needs the place to be free by the time that it would have to brake for it.
    free_m = meeting["other_from_m"] - wish["front_m"]
    free_m -= stopping_m(other["speed"], settings["braking"])
    return bool(_time_to(settings, other, free_m) < clear_s + settings["gap_margin_s"])


@helper
def _seniority_s(scene: Scene, car: Row) -> float:
    waited_s: float = car["waited_s"]
    is_stranded = scene.stretches[car["lane"]]["fits_m"] < car["length_m"]
    if is_stranded and waited_s > scene.settings["patience_s"]:
        return waited_s + _STRANDED_S
    return waited_s + (_CONVOY_S if car["convoy"] else 0.0)


@helper
def _has_just_got_green(scene: Scene, wish: Row) -> bool:
    """It stood at a red light when it last decided."""
    other, turn = scene.vehicles[wish["row"]], scene.lanes[wish["lane"]]
    if other["braking_for"] != SIGNAL or not is_sure_of_green(scene, turn, 0.0):
        return False
    first = scene.lanes[scene.paths[wish["row"], other["cleared"] + 1]["lane"]]
    return not must_stop(scene, first, 0.0, SHORT_M)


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
def _is_spoken_for(scene: Scene, car: Row, turn: Row) -> bool:
    """Whether those bound for the turn's road use up what its owner has said it can take.
    One who has waited long squeezes in, since the owner's vehicles would take every gap first."""
    road = scene.roads[turn["road"]]
    bound = -1 if car["waited_s"] > scene.settings["squeeze_after_s"] else 0
    for lane in range(road["first_lane"], road["first_lane"] + road["lane_count"]):
        index = scene.first_mark[lane]
        while index:
            bound += scene.marks[index]["kind"] == CLAIM
            index = scene.marks[index]["next"]
    return bool(bound >= scene.room[turn["road"]])
