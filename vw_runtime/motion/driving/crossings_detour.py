"""Keeps walkers out of vehicles: those who are steered, and anyone at a crossing.

It corrects the step that was just taken. A walker goes round a standing vehicle, and keeps out of
the ground that a moving one is about to cover.
"""

import math

from vw_runtime.core.jit import Floats, Ints, Row, Table, inlined, lean_kernel
from vw_runtime.core.maths import clamp, length
from vw_runtime.motion.avoidance import take_step
from vw_runtime.motion.bodies import STILL
from vw_runtime.motion.driving.crossings_state import IN_LANE, STANDING_MPS, was_put_there
from vw_runtime.motion.driving.crossings_traffic import stopping_m
from vw_runtime.motion.driving.fleet import FREE, LANE
from vw_runtime.motion.route_steps import ends_at_target, has_next_point
from vw_runtime.motion.watchdog import reset_watch
from vw_runtime.navigation.mesh import Mesh

_LONGEST_UNWATCHED_S = 1.0  # Half of it for someone who is steered, and so may be in view.
_CLOSING_MPS = 3.0  # Allowed for besides their speeds, when judging how soon to look again.
_NOTICED_M = 5.0  # Beyond what a vehicle covers in `_NOTICED_S`, and the walker unwatched.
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
def _front_m(vehicle: Row, settings: Row) -> float:
    """From a vehicle's middle to the end of the ground that it is about to cover."""
    path_m = _PATH_SHARE * stopping_m(max(vehicle["speed"], 0.0), settings)
    return float(vehicle["length_m"] / 2.0 + path_m)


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
def _fastest_out(outward: float, across: float, settings: Row) -> float:
    """The most speed that a dodge may add to a step with these two parts."""
    spare = settings["fastest_escape"] * settings["fastest_escape"] - across * across
    return max(math.sqrt(max(spare, 0.0)) - outward, 0.0)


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
def list_meetings(
    rows: Table,
    wary: Ints,
    glances: Table,
    vehicles: Table,
    tuning: Table,
    reaches: Floats,
    meetings: Ints,
    now: int,
    frames: int,
    dt: float,
) -> int:
    """Counts each body and vehicle that could meet within `frames`, and lists as many as fit.
    `reaches` is scratch: the little of each vehicle that rules it out, side by side."""
    count, soon_s, settings = 0, frames * dt, tuning[0]
    for index in range(len(vehicles)):
        vehicle = vehicles[index]
        reaches[index, 0], reaches[index, 1] = vehicle["x"], vehicle["y"]
        reaches[index, 2] = vehicle["length_m"] / 2.0 + abs(vehicle["speed"]) * _NOTICED_S
    for row in wary:
        body, glance = rows[row], glances[row]
        if body["riding"] or not (glance["exposed"] or body["steered"]):
            continue
        x, y, own_mps = body["x"], body["y"], body["pace"] + _CLOSING_MPS
        safe_s = _LONGEST_UNWATCHED_S / (2.0 if body["steered"] else 1.0)
        noticed_m = _NOTICED_M + body["pace"] * safe_s
        for index in range(len(vehicles)):
            apart_m = max(abs(x - reaches[index, 0]), abs(y - reaches[index, 1]))
            if apart_m > reaches[index, 2] + noticed_m or vehicles[index]["guide"] == FREE:
                continue
            vehicle = vehicles[index]
            speed, half_m = abs(vehicle["speed"]), vehicle["length_m"] / 2.0
            ahead, left = _seen_from(vehicle, x, y)
            front_m, side_m = _front_m(vehicle, settings), vehicle["width_m"] / 2.0
            room_m = _way_out(ahead, left, half_m, front_m, side_m)[0] - settings["berth_m"]
            safe_s = min(safe_s, room_m / (speed + own_mps))
            run_m = speed * soon_s
            gap_m = _way_out(ahead, left, half_m + run_m, front_m + run_m, side_m)[0]
            if gap_m < settings["berth_m"] + own_mps * soon_s:
                safe_s = 0.0
                if count < len(meetings):
                    meetings[count, 0], meetings[count, 1] = row, index
                count += 1
        glance["safe_until"] = now + int(safe_s / dt)
    return count


@lean_kernel
def keep_out_of_vehicles(
    rows: Table,
    meetings: Ints,
    glances: Table,
    kerbs: Table,
    walkers: Table,
    vehicles: Table,
    mesh: Mesh,
    tuning: Table,
    leapt: Ints,
    now: int,
    dt: float,
) -> int:
    """Lists in `leapt`, and counts, each body and vehicle where only a leap avoided a hit."""
    count, settings, berth_m = 0, tuning[0], tuning[0]["berth_m"]
    for meeting in range(len(meetings)):
        row, index = meetings[meeting, 0], meetings[meeting, 1]
        body, me, walker, vehicle = rows[row], kerbs[row], walkers[row], vehicles[index]
        if body["riding"] or not body["id"] or vehicle["guide"] == FREE:
            continue
        crossing, walks = (
            glances[row]["exposed"] != 0,
            body["mode"] != STILL and body["speed"] > 0.0,
        )
        speed, half_m = abs(vehicle["speed"]), vehicle["length_m"] / 2.0
        moving, side_m = speed >= STANDING_MPS, vehicle["width_m"] / 2.0
        ahead, left = _seen_from(vehicle, body["x"], body["y"])
        # A kerb is off the lanes. Dodging where a turning vehicle points would lead onto one.
        in_road = me["on"] or glances[row]["exposed"] & IN_LANE
        at_kerb = me["waits"] and not in_road and vehicle["guide"] == LANE
        front_m = half_m if at_kerb else _front_m(vehicle, settings)
        gap_m, out_ahead, out_left = _way_out(ahead, left, half_m, front_m, side_m)
        if gap_m >= berth_m or vehicle["level"] != body["level"] or not (walks or crossing):
            continue
        out_x = out_ahead * vehicle["facing_x"] - out_left * vehicle["facing_y"]
        out_y = out_ahead * vehicle["facing_y"] + out_left * vehicle["facing_x"]
        step_x, step_y = body["facing_x"] * body["speed"], body["facing_y"] * body["speed"]
        if body["steered"]:
            step_x, step_y = walker["vx"], walker["vy"]
        outward, across = step_x * out_x + step_y * out_y, step_y * out_x - step_x * out_y
        touches = gap_m < _TOUCH_M and ahead < half_m + _TOUCH_M + speed * dt
        is_urgent = moving and crossing and touches and vehicle["guide"] == LANE
        dodge = _fastest_out(outward, across, settings)
        if not is_urgent:  # What of its step leads inward is not taken.
            dodge = min(dodge, settings["dodge_speed"] + max(-outward, 0.0))
        out_m, aside_m = min(berth_m - gap_m, dodge * dt), 0.0
        to_x, to_y = body["target_x"] - body["x"], body["target_y"] - body["y"]
        if is_urgent and (in_road or was_put_there(body, glances[row])):
            out_m = berth_m - gap_m
            if not count or leapt[count - 1, 0] != row:
                leapt[count, 0], leapt[count, 1] = row, index
                count += 1
        elif not (moving or (walks and _goes_round(body, me, vehicle, settings, now, dt))):
            continue
        elif not moving and to_x * out_x + to_y * out_y < 0.0:
            aside_m = (me["round"] * body["pace"] - across) * dt
        x, y = body["x"], body["y"]
        east, north = out_x * out_m - out_y * aside_m, out_y * out_m + out_x * aside_m
        _shift(body, walker, mesh, east, north, dt)
        if aside_m:
            body["facing_x"], body["facing_y"] = -out_y * me["round"], out_x * me["round"]
            made_m = (body["y"] - y) * out_x - (body["x"] - x) * out_y
            if made_m / aside_m < _WEDGED_SHARE:
                me["round"] = -me["round"]
    return count
