"""Keeps walkers out of vehicles: those who are steered, and anyone at a crossing.

It corrects the step that was just taken. A walker goes round a standing vehicle, and keeps out of
the ground that a moving one is about to cover.
"""

from vw_runtime.core.jit import Ints, Row, Table, inlined, lean_kernel
from vw_runtime.core.maths import clamp, length
from vw_runtime.motion.avoidance import take_step
from vw_runtime.motion.bodies import PED, STILL
from vw_runtime.motion.driving.crossings_state import JUMP_M, STANDING_MPS
from vw_runtime.motion.driving.crossings_traffic import stopping_m
from vw_runtime.motion.driving.fleet import FREE, LANE
from vw_runtime.motion.route_steps import ends_at_target, has_next_point
from vw_runtime.motion.watchdog import reset_watch
from vw_runtime.navigation.mesh import Mesh

_LONGEST_UNWATCHED_S = 0.5
_CLOSING_MPS = 3.0  # Allowed for besides their speeds, when judging how soon to look again.
_NOTICED_M = 5.0  # Beyond what a vehicle covers in `_NOTICED_S`.
_NOTICED_S = 3.0
_PATH_SHARE = 0.7  # Of a vehicle's stopping distance: one that is giving way alarms nobody.
_TOUCH_M = 0.2
_DETOUR_OVER_S = 1.0
_WEDGED_SHARE = 0.3  # Of a step. With less, a wall shuts this way round.


@inlined
def _seen_from(vehicle: Row, x: float, y: float) -> tuple[float, float]:
    """A place, as ahead of a vehicle's middle and to its left."""
    east, north, way_x, way_y = (
        x - vehicle["x"],
        y - vehicle["y"],
        vehicle["facing_x"],
        vehicle["facing_y"],
    )
    return east * way_x + north * way_y, north * way_x - east * way_y


@inlined
def _way_out(
    ahead: float, left: float, back_m: float, front_m: float, side_m: float
) -> tuple[float, float, float]:
    """The distance from a rectangle, negative within it, and the direction that leads away."""
    out_ahead, out_left = (
        ahead - clamp(ahead, -back_m, front_m),
        left - clamp(left, -side_m, side_m),
    )
    gap_m = length(out_ahead, out_left)
    if gap_m > 0.0:
        return gap_m, out_ahead / gap_m, out_left / gap_m
    return abs(left) - side_m, 0.0, 1.0 if left >= 0.0 else -1.0


@inlined
def _goes_round(body: Row, me: Row, vehicle: Row, settings: Row, now: int, dt: float) -> bool:
    """Chooses the way round a standing vehicle; but not if it is the goal, or there is no way."""
    ahead, left = _seen_from(vehicle, body["x"], body["y"])
    to_ahead, to_left = _seen_from(vehicle, body["target_x"], body["target_y"])
    half_m, side_m = vehicle["length_m"] / 2.0, vehicle["width_m"] / 2.0
    beside_m = _way_out(to_ahead, to_left, half_m, half_m, side_m)[0]
    if beside_m < settings["berth_m"] and ends_at_target(body) and not has_next_point(body):
        return False
    if not me["round_last"] or (now - me["round_last"]) * dt > _DETOUR_OVER_S:
        me["round"] = 1.0 if ahead * to_left - left * to_ahead >= 0.0 else -1.0
        me["round_since"] = now
    me["round_last"] = now
    return bool((now - me["round_since"]) * dt < settings["longest_detour_s"])


@inlined
def _shift(body: Row, walker: Row, mesh: Mesh, east: float, north: float, dt: float) -> None:
    if not body["steered"]:
        body["x"], body["y"] = body["x"] + east, body["y"] + north
        return
    vx, vy = walker["vx"], walker["vy"]
    walker["next_vx"], walker["next_vy"] = east / dt, north / dt
    take_step(walker, mesh, dt)
    walker["vx"], walker["vy"] = walker["vx"] + vx, walker["vy"] + vy
    body["x"], body["y"] = walker["x"], walker["y"]
    body["speed"] = min(length(walker["vx"], walker["vy"]), body["speed"])
    reset_watch(walker)


@lean_kernel
def list_due(rows: Table, kerbs: Table, has_crossings: bool, by_frame: int, due: Ints) -> int:
    """Lists, and counts, the bodies that a vehicle could reach by a frame."""
    count = 0
    for row in range(len(rows)):
        body, me = rows[row], kerbs[row]
        moved_m = abs(body["x"] - me["x"]) + abs(body["y"] - me["y"])
        just_put_there = has_crossings and moved_m > max(me["clear_m"], 0.0) + JUMP_M
        if just_put_there and body["kind"] == PED:  # A player may be flying past.
            me["exposed"], me["safe_until"] = 1, 0
        if (me["exposed"] or body["steered"]) and me["safe_until"] < by_frame:
            due[count] = row
            count += 1
    return count


@lean_kernel
def keep_out_of_vehicles(
    rows: Table,
    due: Ints,
    kerbs: Table,
    walkers: Table,
    vehicles: Table,
    mesh: Mesh,
    settings: Row,
    leapt: Ints,
    now: int,
    dt: float,
) -> int:
    """Lists in `leapt`, and counts, each body and vehicle where only a leap avoided a hit."""
    count, berth_m = 0, settings["berth_m"]
    for row in due:
        body, me, walker = rows[row], kerbs[row], walkers[row]
        crossing = me["exposed"] != 0
        if now < me["safe_until"] or body["riding"] or not body["id"]:
            continue
        walks = body["mode"] != STILL and body["speed"] > 0.0
        safe_s, has_leapt = _LONGEST_UNWATCHED_S, False
        for index in range(len(vehicles)):
            vehicle = vehicles[index]
            speed, half_m = abs(vehicle["speed"]), vehicle["length_m"] / 2.0
            apart_m = max(abs(body["x"] - vehicle["x"]), abs(body["y"] - vehicle["y"]))
            if apart_m > half_m + _NOTICED_M + speed * _NOTICED_S or vehicle["guide"] == FREE:
                continue
            moving, side_m = speed >= STANDING_MPS, vehicle["width_m"] / 2.0
            path_m = _PATH_SHARE * stopping_m(max(vehicle["speed"], 0.0), settings)
            ahead, left = _seen_from(vehicle, body["x"], body["y"])
            gap_m, out_ahead, out_left = _way_out(ahead, left, half_m, half_m + path_m, side_m)
            safe_s = min(safe_s, (gap_m - berth_m) / (speed + body["pace"] + _CLOSING_MPS))
            if gap_m >= berth_m or vehicle["level"] != body["level"] or not (walks or crossing):
                continue
            out_x = out_ahead * vehicle["facing_x"] - out_left * vehicle["facing_y"]
            out_y = out_ahead * vehicle["facing_y"] + out_left * vehicle["facing_x"]
            out_m, aside_m = min(berth_m - gap_m, settings["dodge_speed"] * dt), 0.0
            touches = gap_m < _TOUCH_M and ahead < half_m + _TOUCH_M + speed * dt
            to_x, to_y = body["target_x"] - body["x"], body["target_y"] - body["y"]
            if moving and crossing and touches and vehicle["guide"] == LANE:
                out_m = berth_m - gap_m
                if not has_leapt:
                    leapt[count, 0], leapt[count, 1], has_leapt = row, index, True
                    count += 1
            elif not (moving or (walks and _goes_round(body, me, vehicle, settings, now, dt))):
                continue
            elif not moving and to_x * out_x + to_y * out_y < 0.0:
                step_x, step_y = body["facing_x"] * body["speed"], body["facing_y"] * body["speed"]
                if body["steered"]:
                    step_x, step_y = walker["vx"], walker["vy"]
                aside_m = (me["round"] * body["pace"] - (step_y * out_x - step_x * out_y)) * dt
            x, y = body["x"], body["y"]
            _shift(
                body,
                walker,
                mesh,
                out_x * out_m - out_y * aside_m,
                out_y * out_m + out_x * aside_m,
                dt,
            )
            if aside_m:
                body["facing_x"], body["facing_y"] = -out_y * me["round"], out_x * me["round"]
                made_m = (body["y"] - y) * out_x - (body["x"] - x) * out_y
                if made_m / aside_m < _WEDGED_SHARE:
                    me["round"] = -me["round"]
        me["safe_until"] = now + int(safe_s / dt)
    return count
