"""A driver's decision: which lane, whether to enter the next junction, how hard to accelerate."""

import math

from vw_runtime.core.jit import Ints, Row, helper, lean_kernel
from vw_runtime.motion.bodies import FAR
from vw_runtime.motion.driving.changing import (
    RETURN_M,
    consider_change,
    consider_passing,
    consider_returning,
    lanes_off_route,
)
from vw_runtime.motion.driving.fleet import LANE
from vw_runtime.motion.driving.following import (
    PORTAL_BRAKING,
    SHORT_M,
    TIGHT_TURN_MPS,
    approach,
    crowding,
    free_road,
    liveliness,
    stopping_m,
    wanted_speed,
)
from vw_runtime.motion.driving.junctions import (
    chain_end,
    grant,
    hindrance,
    is_sure_of_green,
    must_stop,
    rival,
)
from vw_runtime.motion.driving.marks import neighbours
from vw_runtime.motion.driving.meetings import size_of
from vw_runtime.motion.driving.paths import drop_passed, extend
from vw_runtime.motion.driving.scene import (
    ARRIVED,
    ASKED,
    BEND,
    BODY,
    CLAIM,
    CROSSING,
    FAR_M,
    FIXED,
    FOUND_CLOSED,
    GOAL,
    HAS_ARRIVED,
    HELD,
    IS_DELAYED,
    JUNCTION_IN_USE,
    LANE_CHANGE,
    LEAVE,
    LONG_WAIT,
    MISSED_LANE,
    MOVING,
    NEEDS_ROUTE,
    NO_ROOM,
    NO_ROUTE_YET,
    NOTHING,
    OBSTACLE,
    PERSON,
    ROAD_CLOSED,
    ROAM,
    ROUTE,
    SIGNAL,
    STAND,
    STANDING_MPS,
    VEHICLE,
    WALKER,
    WISH,
    Scene,
)

_ROW_BITS = 20
_CHANGE_EVERY = 6  # Decisions. Even, so that the far have their turn too.
_LOOK_M, _LOOK_S = 30.0, 5.0  # Ahead, beyond the distance needed to stop.
_CLAIM_M, _CLAIM_S = 4.0, 0.7  # Likewise.
_GIVE_UP_LANE_M = 8.0
_SHORT_ROAD_M = 30.0
_STAND_OFF_M = 2.0  # More, behind an obstacle.
_TOUCH_M = 0.2
_THERE_M = 0.3


@lean_kernel
def decide(scene: Scene, turn: int, elapsed_s: float, news: Ints) -> int:
    """`turn` counts calls. Writes each row that has news, with its news, and says how many."""
    count, settings = 0, scene.settings
    # All waits grow at once. If each grew in its turn, two could each find the other's the longer.
    for row in range(len(scene.vehicles)):
        if scene.vehicles[row]["is_waiting"]:
            scene.vehicles[row]["waited_s"] += elapsed_s
    for row in range(len(scene.vehicles)):
        car = scene.vehicles[row]
        if car["guide"] != LANE or (car["tier"] == FAR and (turn + row) & 1):
            continue
        since_s = 2.0 * elapsed_s if car["tier"] == FAR else elapsed_s
        stood_s, intent = car["stood_s"], car["intent"]
        car["stood_s"] = stood_s + since_s if car["speed"] < STANDING_MPS else 0.0
        drop_passed(scene, row)
        is_idle = car["held"] != 0 or car["intent"] == STAND
        if car["shift"] > 0:
            consider_returning(scene, row)
        if (turn + row) % _CHANGE_EVERY == 0:
            car["wants_lane"], lane = -1, scene.lanes[car["lane"]]
            if not is_idle and lane["source"] < 0:
                if car["shift"] == 0 and scene.roads[lane["road"]]["lane_count"] > 1:
                    consider_change(scene, row)
                is_barred = car["braking_for"] == OBSTACLE and car["shift"] == 0
                if (is_barred or car["shift"] > 0) and stood_s > settings["pass_after_s"]:
                    consider_passing(scene, row)
        _look_ahead(scene, row, is_idle, (turn << _ROW_BITS) + row)
        period_s = settings["reroute_after_s"]
        is_due = not is_idle and int(car["stood_s"] / period_s) > int(stood_s / period_s)
        if is_due and _might_go_round(car, period_s):
            _seek_another_way(car, LONG_WAIT)
        is_long = not is_idle and stood_s < settings["long_wait_s"] <= car["stood_s"]
        told = IS_DELAYED * is_long + HAS_ARRIVED * (car["intent"] != intent)
        told += NEEDS_ROUTE * (car["wants_route"] > ASKED)
        if told:
            news[count, 0], news[count, 1] = row, told
            count += 1
    return count


@helper
def _might_go_round(car: Row, period_s: float) -> bool:
    if car["braking_for"] == SIGNAL:  # Only if it has had to let a green go by.
        return bool(car["wished"] > 0 and car["stood_s"] > 2.0 * period_s)
    return car["braking_for"] in (NO_ROOM, OBSTACLE, JUNCTION_IN_USE)


@helper
def _seek_another_way(car: Row, reason: int) -> None:
    if car["intent"] != ROUTE:
        car["planned"], car["wished"] = car["cleared"], 0
    elif not car["wants_route"]:
        car["wants_route"] = reason


@helper
def _brake(car: Row, acceleration: float, reason: int) -> None:
    if acceleration < car["acceleration"]:
        car["acceleration"] = acceleration
        if acceleration < -0.1 or (car["speed"] < STANDING_MPS and acceleration < 0.5):
            car["braking_for"] = reason


@helper
def _stop(settings: Row, car: Row, line_m: float, reason: int) -> None:
    car["may_go_m"] = min(car["may_go_m"], max(line_m - _TOUCH_M, 0.0))
    _brake(car, approach(car["speed"], 0.0, line_m - SHORT_M, settings["braking"]), reason)


@helper
def _follow(settings: Row, car: Row, free: float, gap_m: float, mark: Row) -> None:
    reason = VEHICLE if mark["kind"] <= BODY else PERSON if mark["kind"] == WALKER else OBSTACLE
    car["may_go_m"] = min(car["may_go_m"], max(gap_m - _TOUCH_M, 0.0))
    if mark["kind"] > BODY:
        gap_m -= min(_STAND_OFF_M, gap_m / 2.0)
    _brake(car, free - crowding(settings, car, gap_m, mark["speed"]), reason)


@helper
def _look_ahead(scene: Scene, row: int, is_idle: bool, ticket: int) -> None:
    """Goes along the path, lowering the acceleration for each thing that it meets."""
    car, path, settings, marks = scene.vehicles[row], scene.paths[row], scene.settings, scene.marks
    speed, braking, step = car["speed"], settings["braking"], car["here"]
    free = free_road(settings, car, wanted_speed(car, scene.lanes[car["lane"]]))
    look_m = stopping_m(speed, braking) + _LOOK_M + _LOOK_S * speed
    car["acceleration"], car["braking_for"], car["may_go_m"], car["wished"] = free, 0, look_m, 0
    car["is_waiting"] = 0
    if scene.lanes[car["lane"]]["source"] >= 0:
        car["waited_s"] = 0.0
        if scene.lanes[car["lane"]]["limit_mps"] < TIGHT_TURN_MPS:
            free = liveliness(settings, car)  # IDM's gaps would grow without end near the limit.
    if is_idle:
        _brake(car, -1.5 * braking, HELD if car["held"] else GOAL)
    if car["shift"] or scene.roads[scene.lanes[car["lane"]]["road"]]["lane_count"] > 1:
        _mind_sides(scene, row, free)
    start_m = -car["at_m"]  # From the bumper to the start of the lane at `step`.
    is_barred = is_idle  # Something will keep it from the next line, so it should claim nothing.
    is_led, has_entered, queue_m = False, scene.lanes[car["lane"]]["source"] >= 0, FAR_M
    has_entered |= step > 0
    while start_m < look_m:
        index = path[step]["lane"]
        lane = scene.lanes[index]
        if step > car["here"]:
            if lane["source"] >= 0:
                if not _may_enter(scene, row, step, start_m, is_barred, has_entered, ticket):
                    break
                has_entered = True
            wanted = wanted_speed(car, lane)
            if wanted < speed + 1.0:
                _brake(car, max(approach(speed, wanted, start_m, braking), -2.0 * braking), BEND)
        if lane["source"] < 0:
            stretch = scene.stretches[index]
            has_entered &= stretch["fits_m"] < car["length_m"]
            if stretch["tightest_m"] * settings["cornering"] < (speed + 1.0) * (speed + 1.0):
                _mind_bends(scene, car, lane, start_m)
        elif step <= car["cleared"]:
            is_barred |= _mind_conflicts(scene, row, step, start_m, free)
        is_out = car["aside"] >= 1.0 and car["shift"] > 0
        ahead = neighbours(marks, scene.first_mark[index], row, -start_m, is_out)[0]
        if ahead:
            mark = marks[ahead]
            if not mark["leaving"]:  # Nobody keeps a claim from behind one who has none.
                is_barred, has_entered = True, False
            if not is_led or mark["kind"] > BODY:
                is_led = True
                # A tail that is before this lane, and has not been met, is on another turn.
                rear_m = max(mark["rear_m"], 0.0) if step > car["here"] else mark["rear_m"]
                _follow(settings, car, free, start_m + rear_m, mark)
                if mark["speed"] < 2.0:
                    queue_m = min(queue_m, start_m + mark["rear_m"] - settings["standing_gap_m"])
        if lane["crossing_count"]:
            is_barred |= _mind_crossings(scene, car, lane, start_m, queue_m)
        if lane["source"] < 0 and path[step]["leg"] == car["route_end"] - car["route_first"] - 1:  # noqa: SIM102
            if car["intent"] == ROUTE and car["route_end"] and not car["wants_route"]:
                is_barred |= _mind_goal(settings, car, lane, start_m, marks[ahead])
        start_m += lane["length_m"]
        if step == car["planned"] and not (start_m < look_m and extend(scene, row)):
            if lane["next_count"] == 0:
                _mind_portal(settings, car, lane, start_m, step)
            break
        step += 1
    car["acceleration"] = max(car["acceleration"], -settings["hardest_braking"])


@helper
def _may_enter(
    scene: Scene,
    row: int,
    step: int,
    line_m: float,
    is_barred: bool,
    has_entered: bool,
    ticket: int,
) -> bool:
    """Claims, keeps or gives up the turn at a step. Says whether to look on beyond its line."""
    car, path, settings = scene.vehicles[row], scene.paths[row], scene.settings
    turn, speed = scene.lanes[path[step]["lane"]], car["speed"]
    source = turn["source"]
    wait_m = line_m - scene.lanes[source]["length_m"] + scene.stretches[source]["to_m"]
    needed_m = stopping_m(speed, settings["braking"])
    if wait_m < needed_m / 2.0:
        wait_m = line_m
    if step <= car["cleared"]:
        would_wait = is_barred or scene.road_closed[turn["road"]] != 0
        can_stop = needed_m < 2.0 * line_m or speed < 2.0
        gives_up = would_wait and can_stop and not has_entered
        if not (gives_up or must_stop(scene, turn, speed, line_m)):
            return True
        car["cleared"] = step - 1
    if step > car["cleared"] + 1:
        return True
    is_due = wait_m < needed_m + _CLAIM_M + _CLAIM_S * speed
    # Until it has the turn out of a short road, those behind it find no room there.
    is_early = scene.lanes[source]["length_m"] < _SHORT_ROAD_M and is_sure_of_green(
        scene, turn, line_m
    )
    reason, last = NOTHING, step + 1
    if is_barred:
        reason = VEHICLE
    elif car["wants_route"]:
        reason = NO_ROUTE_YET
    elif (is_due or is_early) and _is_sorting(scene, row, step, line_m, wait_m):
        reason = SIGNAL if must_stop(scene, turn, speed, line_m) else LANE_CHANGE
    elif is_due or is_early or turn["conflict_count"]:
        last = chain_end(scene, row, step)
        reason = hindrance(scene, row, step, last, line_m)
        if reason in (NOTHING, NO_ROOM):
            car["wished"] = last
            if (is_due or is_early) and reason == NOTHING:
                reason = rival(scene, row, step, last, line_m)
    if not is_due and not (is_early and reason == NOTHING):
        return True
    if reason == NOTHING:
        grant(scene, row, step, last, ticket)
        if car["intent"] == ROUTE and path[last]["leg"] < 0 and not _ends_within(car, path, last):
            _seek_another_way(car, MISSED_LANE)
        return True
    _stop(settings, car, wait_m, reason)
    car["is_waiting"] = speed < 2.0 and (car["wished"] > 0 or reason == LANE_CHANGE)
    if reason == ROAD_CLOSED and car["stood_s"] < 1.0:
        _seek_another_way(car, FOUND_CLOSED)
    return False


@helper
def _ends_within(car: Row, path: Row, last: int) -> bool:
    for step in range(car["here"], last):
        if path[step]["leg"] == car["route_end"] - car["route_first"] - 1:
            return True
    return False


@helper
def _is_sorting(scene: Scene, row: int, step: int, line_m: float, wait_m: float) -> bool:
    """Whether it would reach the line between two lanes, or still hopes to change lane first."""
    car, settings = scene.vehicles[row], scene.settings
    if car["shift"]:
        left_s = car["aside"] * settings["change_s"]
        fastest = car["speed"] + settings["acceleration"] * left_s / 2.0
        return bool(car["shift"] > 0 or fastest * left_s > line_m - 1.0)
    path = scene.paths[row]
    if path[step]["leg"] >= 0 or not lanes_off_route(scene, row, step - 1, path[step - 1]["lane"]):
        return False
    return bool(wait_m > _GIVE_UP_LANE_M or car["waited_s"] < settings["patience_s"])


@helper
def _mind_sides(scene: Scene, row: int, free: float) -> None:
    """Minds the lane that it is leaving, and lets in one who asks."""
    car, settings, marks = scene.vehicles[row], scene.settings, scene.marks
    at_m = car["at_m"]
    if car["pass_to_m"] > 0.0:
        _stop(settings, car, car["pass_to_m"] - at_m, LANE_CHANGE)
    elif car["shift"]:
        ahead = neighbours(marks, scene.first_mark[car["beside"]], row, at_m, False)[0]
        if ahead:
            _follow(settings, car, free, marks[ahead]["rear_m"] - at_m, marks[ahead])
        _mind_crossings(scene, car, scene.lanes[car["beside"]], -at_m, FAR_M)
    index = scene.first_mark[car["lane"]]
    while index:
        mark = marks[index]
        if mark["kind"] == WISH and mark["rear_m"] > at_m + settings["standing_gap_m"] * 0.8:
            letting_in = free - crowding(settings, car, mark["rear_m"] - at_m, mark["speed"])
            if letting_in > -settings["braking"]:
                _brake(car, letting_in, LANE_CHANGE)
        index = mark["next"]


@helper
def _mind_conflicts(scene: Scene, row: int, step: int, start_m: float, free: float) -> bool:
    """Follows those who took another turn from the same lane until the two have parted, and keeps
    out of the way of earlier claims. Says whether it waits for one."""
    car, taken, waits = scene.vehicles[row], scene.paths[row][step], False
    turn = scene.lanes[taken["lane"]]
    end = turn["first_conflict"] + turn["conflict_count"]
    folds = scene.folds[taken["lane"], 0]["from_m"] < FAR_M  # Then its own turn comes last.
    for each in range(turn["first_conflict"], end + folds):
        other = scene.conflicts[each]["other"] if each < end else taken["lane"]
        index = scene.first_mark[other]
        while index:
            mark = scene.marks[index]
            index = mark["next"]
            if mark["kind"] == WISH or mark["row"] in (-1, row):
                continue
            size = size_of(car, scene.vehicles[mark["row"]])
            meeting = scene.meetings[each, size] if each < end else scene.folds[other, size]
            if mark["rear_m"] >= meeting["other_to_m"]:
                continue
            if scene.lanes[other]["source"] == turn["source"]:
                if mark["front_m"] <= -start_m:
                    continue
                if mark["kind"] > CLAIM and each < end:
                    _follow(scene.settings, car, free, start_m + mark["rear_m"], mark)
                if meeting["from_m"] < FAR_M:
                    waits |= _keep_behind(scene.settings, car, free, start_m, meeting, mark)
            elif mark["ticket"] < taken["ticket"]:
                waits |= _keep_behind(scene.settings, car, free, start_m, meeting, mark)
    return waits


@helper
def _keep_behind(
    settings: Row, car: Row, free: float, start_m: float, meeting: Row, mark: Row
) -> bool:
    """Keeps off the ground that another has yet to sweep. Says whether it has to wait for that."""
    clear_m = mark["rear_m"] - meeting["lead_m"]
    if clear_m <= meeting["from_m"]:
        _stop(settings, car, start_m + meeting["from_m"], JUNCTION_IN_USE)
        return True
    car["may_go_m"] = min(car["may_go_m"], max(start_m + clear_m, 0.0))
    _follow(settings, car, free, start_m + clear_m + settings["standing_gap_m"] - SHORT_M, mark)
    return False


@helper
def _mind_bends(scene: Scene, car: Row, lane: Row, start_m: float) -> None:
    speed, braking = car["speed"], scene.settings["braking"]
    reach_m = stopping_m(speed, braking) + _CLAIM_M
    for point in range(lane["first_point"], lane["first_point"] + lane["point_count"]):
        ahead_m = start_m + scene.points[point]["at_m"]
        if ahead_m > reach_m:
            break
        if ahead_m > -car["length_m"]:
            limit = math.sqrt(scene.radii_m[point] * scene.settings["cornering"])
            _brake(car, max(approach(speed, limit, ahead_m, braking), -braking), BEND)


@helper
def _mind_crossings(scene: Scene, car: Row, lane: Row, start_m: float, queue_m: float) -> bool:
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
            _stop(scene.settings, car, max(ahead_m, least_m + _TOUCH_M), reason)
            return True
    return False


@helper
def _mind_portal(settings: Row, car: Row, lane: Row, end_m: float, step: int) -> None:
    """It arrives as it has to brake, so that one who is then taken away holds nobody up."""
    speed, braking = car["speed"], PORTAL_BRAKING * settings["braking"]
    car["may_go_m"] = min(car["may_go_m"], end_m)
    _brake(car, approach(speed, 0.0, end_m - SHORT_M, braking), GOAL)
    if step == car["here"] and end_m < stopping_m(speed, braking) + _CLAIM_M + _CLAIM_S * speed:
        if car["intent"] == ROUTE and car["goal_road"] != lane["road"]:
            _seek_another_way(car, MISSED_LANE)
        elif car["intent"] == ROAM or (car["intent"] == ROUTE and car["goal_m"] < 0.0):
            car["intent"], car["wants_route"] = LEAVE, 0
            car["status"] = ARRIVED if car["status"] == MOVING else car["status"]


@helper
def _mind_goal(settings: Row, car: Row, lane: Row, start_m: float, ahead: Row) -> bool:
    """On the last road of its route. Says whether it will stop there."""
    if car["goal_m"] < 0.0:
        is_there = start_m + lane["length_m"] < _CLAIM_M + _CLAIM_S * car["speed"]
        if is_there and lane["next_count"]:
            car["intent"], car["status"] = ROAM, ARRIVED
        return False
    left_m = start_m + car["goal_m"]
    _brake(car, approach(car["speed"], 0.0, left_m, settings["braking"]), GOAL)
    if ahead["kind"] == FIXED and ahead["row"] < 0 and car["stood_s"] > settings["pass_after_s"]:
        # It can get no nearer to a place that is under an obstacle, or too close behind to pull in.
        is_covered = car["goal_m"] < ahead["front_m"] + car["length_m"] + RETURN_M
        if is_covered and start_m + ahead["rear_m"] < RETURN_M:
            left_m = 0.0
    if left_m < _THERE_M and car["speed"] < STANDING_MPS and car["shift"] == 0:
        car["intent"], car["status"], car["stood_s"] = STAND, ARRIVED, 0.0
    return True
