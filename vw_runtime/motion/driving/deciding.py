"""A driver's decision: which lane, whether to enter the next junction, how hard to accelerate."""

from vw_runtime.core.jit import Ints, Row, Table, helper, inlined, lean_kernel
from vw_runtime.motion.bodies import FAR
from vw_runtime.motion.driving.braking import brake, follow, seek_another_way
from vw_runtime.motion.driving.changing import (
    consider_change,
    consider_passing,
    consider_returning,
)
from vw_runtime.motion.driving.entering import may_enter, mind_conflicts
from vw_runtime.motion.driving.fleet import LANE
from vw_runtime.motion.driving.following import (
    TIGHT_TURN_MPS,
    approach,
    free_road,
    liveliness,
    stopping_m,
    wanted_speed,
)
from vw_runtime.motion.driving.marks import neighbours, survey
from vw_runtime.motion.driving.minding import (
    mind_bends,
    mind_crossings,
    mind_goal,
    mind_portal,
    mind_sides,
)
from vw_runtime.motion.driving.paths import drop_passed, extend
from vw_runtime.motion.driving.scene import (
    ASKED,
    BEND,
    BODY,
    FAR_M,
    GOAL,
    HAS_ARRIVED,
    HELD,
    IS_DELAYED,
    JUNCTION_IN_USE,
    LONG_WAIT,
    NEEDS_ROUTE,
    NO_ROOM,
    OBSTACLE,
    ROUTE,
    SIGNAL,
    STAND,
    STANDING_MPS,
    Parts,
    Scene,
)

_ROW_BITS = 20
_CHANGE_EVERY = 6  # Decisions. Even, so that the far have their turn too.
_LOOK_M, _LOOK_S = 30.0, 5.0  # Ahead, beyond the distance needed to stop.


@lean_kernel
def decide(
    scene_parts: Parts,
    grid_parts: Parts,
    discs: Table,
    bodies: Table,
    turn: int,
    elapsed_s: float,
    news: Ints,
) -> int:
    """`turn` counts calls. Writes each row that has news, with its news, and says how many; or
    -1 if the marks need more room. It surveys first, since a scene is costly to hand over twice."""
    if not survey(scene_parts, grid_parts, discs, bodies):
        return -1
    scene = Scene(*scene_parts)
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
            seek_another_way(car, LONG_WAIT)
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


@inlined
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
        brake(car, -1.5 * braking, HELD if car["held"] else GOAL)
    if car["shift"] or scene.roads[scene.lanes[car["lane"]]["road"]]["lane_count"] > 1:
        mind_sides(scene, row, free)
    start_m = -car["at_m"]  # From the bumper to the start of the lane at `step`.
    is_barred = is_idle  # Something will keep it from the next line, so it should claim nothing.
    is_led, has_entered, queue_m = False, scene.lanes[car["lane"]]["source"] >= 0, FAR_M
    has_entered |= step > 0
    while start_m < look_m:
        index = path[step]["lane"]
        lane = scene.lanes[index]
        if step > car["here"]:
            if lane["source"] >= 0:
                if not may_enter(scene, row, step, start_m, is_barred, has_entered, ticket):
                    break
                has_entered = True
            wanted = wanted_speed(car, lane)
            if wanted < speed + 1.0:
                brake(car, max(approach(speed, wanted, start_m, braking), -2.0 * braking), BEND)
        if lane["source"] < 0:
            stretch = scene.stretches[index]
            has_entered &= stretch["fits_m"] < car["length_m"]
            if stretch["tightest_m"] * settings["cornering"] < (speed + 1.0) * (speed + 1.0):
                mind_bends(scene, car, lane, start_m)
        elif step <= car["cleared"]:
            is_barred |= mind_conflicts(scene, row, step, start_m, free)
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
                follow(settings, car, free, start_m + rear_m, mark)
                if mark["speed"] < 2.0:
                    queue_m = min(queue_m, start_m + mark["rear_m"] - settings["standing_gap_m"])
        if lane["crossing_count"]:
            is_barred |= mind_crossings(scene, car, lane, start_m, queue_m)
        if lane["source"] < 0 and path[step]["leg"] == car["route_end"] - car["route_first"] - 1:  # noqa: SIM102
            if car["intent"] == ROUTE and car["route_end"] and not car["wants_route"]:
                is_barred |= mind_goal(settings, car, lane, start_m, marks[ahead])
        start_m += lane["length_m"]
        if step == car["planned"] and not (start_m < look_m and extend(scene, row)):
            if lane["next_count"] == 0:
                mind_portal(settings, car, lane, start_m, step)
            break
        step += 1
    car["acceleration"] = max(car["acceleration"], -settings["hardest_braking"])
