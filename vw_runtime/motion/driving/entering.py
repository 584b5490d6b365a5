"""A driver at a junction: when it asks for a claim, and how it then shares the ground."""

from vw_runtime.core.jit import Row, helper, inlined
from vw_runtime.motion.driving.braking import (
    CLAIM_M,
    CLAIM_S,
    TOUCH_M,
    follow,
    seek_another_way,
    stop_at,
)
from vw_runtime.motion.driving.changing import (
    lanes_off_route,
)
from vw_runtime.motion.driving.following import (
    SHORT_M,
    stopping_m,
)
from vw_runtime.motion.driving.junctions import (
    chain_end,
    grant,
    hindrance,
    is_sure_of_green,
    must_stop,
    rival,
)
from vw_runtime.motion.driving.meetings import size_of
from vw_runtime.motion.driving.scene import (
    CLAIM,
    FAR_M,
    FOUND_CLOSED,
    JUNCTION_IN_USE,
    LANE_CHANGE,
    MISSED_LANE,
    NO_ROOM,
    NO_ROUTE_YET,
    NOTHING,
    ROAD_CLOSED,
    ROUTE,
    SIGNAL,
    VEHICLE,
    WISH,
    Scene,
)

_GIVE_UP_LANE_M = 8.0
_SHORT_ROAD_M = 30.0


@inlined
def may_enter(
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
    is_due = wait_m < needed_m + CLAIM_M + CLAIM_S * speed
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
            seek_another_way(car, MISSED_LANE)
        return True
    # One that gives up its turn just as it pulls away still needs room to brake.
    least_m = stopping_m(speed, settings["hardest_braking"]) + TOUCH_M
    stop_at(settings, car, max(wait_m, min(least_m, line_m)), reason)
    car["is_waiting"] = speed < 2.0 and (car["wished"] > 0 or reason == LANE_CHANGE)
    if reason == ROAD_CLOSED and car["stood_s"] < 1.0:
        seek_another_way(car, FOUND_CLOSED)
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


@inlined
def mind_conflicts(scene: Scene, row: int, step: int, start_m: float, free: float) -> bool:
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
                    follow(scene.settings, car, free, start_m + mark["rear_m"], mark)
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
        stop_at(settings, car, start_m + meeting["from_m"], JUNCTION_IN_USE)
        return True
    car["may_go_m"] = min(car["may_go_m"], max(start_m + clear_m, 0.0))
    follow(settings, car, free, start_m + clear_m + settings["standing_gap_m"] - SHORT_M, mark)
    return False
