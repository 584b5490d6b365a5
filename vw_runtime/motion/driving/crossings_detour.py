"""Keeps walkers out of vehicles: those who are steered, and anyone at a crossing or in a lane.

It corrects the step that was just taken. A walker goes round a standing vehicle, and keeps out of
the ground that a moving one is about to cover.
"""

import math

from vw_runtime.core.jit import Floats, Ints, Row, Table, inlined, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.motion.avoidance import take_step
from vw_runtime.motion.bodies import STILL
from vw_runtime.motion.driving.crossings_state import IN_LANE, was_put_there
from vw_runtime.motion.driving.crossings_sweep import (
    NOWHERE_M,
    follows_path,
    heeded_m,
    seen_from,
    way_off_path,
    way_out,
)
from vw_runtime.motion.driving.fleet import FREE, LANE
from vw_runtime.motion.driving.scene import STANDING_MPS, Parts
from vw_runtime.motion.route_steps import ends_at_target, has_next_point
from vw_runtime.motion.watchdog import reset_watch
from vw_runtime.navigation.mesh import Mesh

_LONGEST_UNWATCHED_S = 1.0  # Half of it for someone who is steered, and so may be in view.
_CLOSING_MPS = 3.0  # Allowed for besides their speeds, when judging how soon to look again.
_NOTICED_M = 5.0  # Beyond what a vehicle covers in `_NOTICED_S`, and the walker unwatched.
_NOTICED_S = 3.0
_FORESEEN_S = 0.4  # For how long a path that is clear of someone is trusted to stay so.
_HURRY_S = 0.6  # With a vehicle nearer than this, a dodge is a sprint.
_TOUCH_M = 0.2
_DETOUR_OVER_S = 1.0
_WEDGED_SHARE = 0.3  # Of a step. With less, a wall shuts this way round.


@inlined
def _way_clear(
    body: Row,
    me: Row,
    vehicle: Row,
    index: int,
    ways: tuple[Table, Table, Table],
    settings: Row,
    trusts: bool,
) -> tuple[float, float, float]:
    """The distance from a vehicle and the ground before it, and the way out, east and north."""
    x, y, way_x, way_y = body["x"], body["y"], vehicle["facing_x"], vehicle["facing_y"]
    levels, follows = (body["level"], body["level"] + me["step_up"]), follows_path(vehicle)
    half_m, ahead_m = vehicle["length_m"] / 2.0, heeded_m(vehicle, settings)
    front_m = half_m if follows or trusts else half_m + ahead_m
    ahead, left = seen_from(vehicle, x, y)
    gap_m, out_ahead, out_left = way_out(ahead, left, half_m, front_m, vehicle["width_m"] / 2.0)
    gap_m = gap_m if vehicle["level"] in levels else NOWHERE_M
    if follows:
        paths, lanes, points = ways
        off_m, out_x, out_y, before, after = way_off_path(
            vehicle, paths[index], lanes, points, x, y, ahead_m
        )
        if off_m < gap_m and (before in levels or after in levels):
            if off_m < 0.0 and gap_m < settings["berth_m"] and out_ahead > 0.0:
                out_x, out_y = out_x + way_x, out_y + way_y  # At the bumper, it backs off as well.
            span = max(length(out_x, out_y), 1e-9)
            return off_m, out_x / span, out_y / span
    return gap_m, out_ahead * way_x - out_left * way_y, out_ahead * way_y + out_left * way_x


@inlined
def _goes_round(body: Row, me: Row, vehicle: Row, settings: Row, now: int, dt: float) -> bool:
    """Chooses the way round a standing vehicle; but not if it is the goal, or there is no way."""
    ahead, left = seen_from(vehicle, body["x"], body["y"])
    to_ahead, to_left = seen_from(vehicle, body["target_x"], body["target_y"])
    half_m, side_m = vehicle["length_m"] / 2.0, vehicle["width_m"] / 2.0
    beside_m = way_out(to_ahead, to_left, half_m, half_m, side_m)[0]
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
    paths: Table,
    lanes: Table,
    points: Table,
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
            ahead, left = seen_from(vehicle, x, y)
            ahead_m, side_m = heeded_m(vehicle, settings), vehicle["width_m"] / 2.0
            if follows_path(vehicle):
                ahead_m += speed * _FORESEEN_S
                gap_m = way_out(ahead, left, half_m, half_m, side_m)[0]
                if gap_m - ahead_m < settings["berth_m"] + own_mps * _FORESEEN_S:
                    off_m = way_off_path(vehicle, paths[index], lanes, points, x, y, ahead_m)[0]
                    gap_m = min(gap_m, off_m)
                else:
                    gap_m -= ahead_m
                room_m = gap_m - settings["berth_m"]
                closing_s = (room_m + speed * _FORESEEN_S) / (speed + own_mps)
                safe_s = min(safe_s, room_m / own_mps, closing_s)
            else:
                front_m, run_m = half_m + ahead_m, speed * soon_s
                room_m = way_out(ahead, left, half_m, front_m, side_m)[0] - settings["berth_m"]
                safe_s = min(safe_s, room_m / (speed + own_mps))
                gap_m = way_out(ahead, left, half_m + run_m, front_m + run_m, side_m)[0]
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
    paths: Table,
    lanes: Table,
    points: Table,
    mesh_parts: Parts,
    tuning: Table,
    leapt: Ints,
    now: int,
    dt: float,
) -> int:
    """Lists in `leapt`, and counts, each body and vehicle where only a leap avoided a hit."""
    mesh = Mesh(*mesh_parts)
    count, settings, berth_m = 0, tuning[0], tuning[0]["berth_m"]
    last, step_x, step_y = -1, 0.0, 0.0  # A body's meetings come together, and share one step.
    for meeting in range(len(meetings)):
        row, index = meetings[meeting, 0], meetings[meeting, 1]
        body, me, walker, vehicle = rows[row], kerbs[row], walkers[row], vehicles[index]
        if body["riding"] or not body["id"] or vehicle["guide"] == FREE:
            continue
        crossing = glances[row]["exposed"] != 0
        walks = body["mode"] != STILL and body["speed"] > 0.0
        if not (walks or crossing):
            continue
        # A kerb is off the lanes. Dodging where a swerving vehicle points would lead onto one.
        in_road = me["on"] or glances[row]["exposed"] & IN_LANE
        trusts = me["waits"] != 0 and not in_road and vehicle["guide"] == LANE
        gap_m, out_x, out_y = _way_clear(
            body, me, vehicle, index, (paths, lanes, points), settings, trusts
        )
        if gap_m >= berth_m:
            continue
        if body["steered"]:
            step_x, step_y = walker["vx"], walker["vy"]
        elif row != last:
            step_x, step_y = body["facing_x"] * body["speed"], body["facing_y"] * body["speed"]
        last, speed = row, abs(vehicle["speed"])
        outward, across = step_x * out_x + step_y * out_y, step_y * out_x - step_x * out_y
        ahead, left = seen_from(vehicle, body["x"], body["y"])
        before_m = ahead - vehicle["length_m"] / 2.0 - _TOUCH_M
        moving, dodge = speed >= STANDING_MPS, _fastest_out(outward, across, settings)
        is_urgent = moving and crossing and vehicle["guide"] == LANE and before_m < speed * _HURRY_S
        if not is_urgent:  # What of its step leads inward is not taken.
            dodge = min(dodge, settings["dodge_speed"] + max(-outward, 0.0))
        out_m, aside_m = min(berth_m - gap_m, dodge * dt), 0.0
        to_x, to_y = body["target_x"] - body["x"], body["target_y"] - body["y"]
        beside_m = max(gap_m, abs(left) - vehicle["width_m"] / 2.0)
        touches = is_urgent and before_m < speed * dt and beside_m + out_m < _TOUCH_M
        if touches and (in_road or was_put_there(body, glances[row])):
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
        step_x, step_y = step_x + east / dt, step_y + north / dt
        if aside_m:
            body["facing_x"], body["facing_y"] = -out_y * me["round"], out_x * me["round"]
            made_m = (body["y"] - y) * out_x - (body["x"] - x) * out_y
            if made_m / aside_m < _WEDGED_SHARE:
                me["round"] = -me["round"]
    return count
