"""What walkers need to know of the vehicles, and what the vehicles are then told."""

from typing import NamedTuple

from vw_runtime.core.jit import Floats, Ints, Row, Table, inlined, lean_kernel
from vw_runtime.motion.driving.crossings_map import (
    SIGHT_M,
    CrossingMap,
    gap_to_span,
    in_frame_of,
    square_at,
)
from vw_runtime.motion.driving.crossings_state import STANDING_MPS
from vw_runtime.motion.driving.fleet import LANE, WHEEL

_HELD_UP_WITHIN_M = 6.0
_HOLD_UP_FORGOTTEN_S = 3.0
_PULLING_OFF_LOOKS = 40  # A vehicle that stood on a span is not stopped again before it is off.
_SHORT_M = 0.6  # One that is gathering speed needs this much more.
_LANE_MIDDLE_M = 1.0  # A body counts as on a box if it comes this near to the lane's middle.
_BRUSH_M = 0.15  # One that reaches no farther in does not.


class Sharing(NamedTuple):
    use: Table  # By span.
    in_use: Ints  # By box: `Conditions.crossing_in_use`.
    too_late: Ints  # By box: the last look in which a vehicle could not have stopped before it.


@inlined
def stopping_m(speed: float, settings: Row) -> float:
    return float(speed * (settings["reaction_s"] + speed / (2.0 * settings["comfortable_braking"])))


@inlined
def _overlaps(box: Row, vehicle: Row, x: float, y: float, half_length_m: float) -> bool:
    along, left = in_frame_of(box, x - box["x"], y - box["y"])
    cos, sin = in_frame_of(box, vehicle["facing_x"], vehicle["facing_y"])
    half_width_m, box_m = vehicle["width_m"] / 2.0, box["half_length_m"] - _BRUSH_M
    c, s = abs(cos), abs(sin)
    return bool(
        abs(along) < box_m + c * half_length_m + s * half_width_m
        and abs(left) < _LANE_MIDDLE_M + s * half_length_m + c * half_width_m
        and abs(along * cos + left * sin) < half_length_m + c * box_m + s * _LANE_MIDDLE_M
        and abs(left * cos - along * sin) < half_width_m + s * box_m + c * _LANE_MIDDLE_M
    )


@inlined
def _mark_under(vehicle: Row, ahead_m: float, ground: CrossingMap, use: Table, now: int) -> None:
    """The spans under a vehicle, and under the ground up to `ahead_m` before it."""
    whole_m = vehicle["length_m"] + ahead_m
    pieces = int(whole_m / SIGHT_M) + 1
    half_m = whole_m / pieces / 2.0
    for piece in range(pieces):
        forward_m = (2 * piece + 1) * half_m - vehicle["length_m"] / 2.0
        x = vehicle["x"] + vehicle["facing_x"] * forward_m
        y = vehicle["y"] + vehicle["facing_y"] * forward_m
        square = square_at(x, y)
        for entry in range(ground.starts[square], ground.starts[square + 1]):
            span = ground.spans[ground.listed[entry]]
            if gap_to_span(span, x, y) > half_m + vehicle["width_m"] / 2.0:
                continue
            for member in range(span["first"], span["end"]):
                box = ground.boxes[ground.members[member]]
                if box["level"] == vehicle["level"] and _overlaps(box, vehicle, x, y, half_m):
                    if abs(vehicle["speed"]) < STANDING_MPS:
                        use[box["span"]]["blocked"] = now
                    else:
                        use[box["span"]]["threatened"] = now
                    break


@inlined
def _note_hold_up(use: Row, settings: Row, now: int, dt: float) -> None:
    if not use["holding_up"] or (now - use["holding_up"]) * dt > _HOLD_UP_FORGOTTEN_S:
        use["holding_up_since"] = now
    use["holding_up"] = now
    if (now - use["holding_up_since"]) * dt >= settings["vehicle_patience_s"]:
        use["vehicles_turn_until"] = now + int(settings["vehicles_turn_s"] / dt)


@lean_kernel
def watch_traffic(
    vehicles: Table,
    lanes: Table,
    crossings: Table,
    ground: CrossingMap,
    sharing: Sharing,
    settings: Row,
    ways: Floats,
    now: int,
    dt: float,
) -> None:
    """A walker cannot tell which way a vehicle will turn, so every way counts. `ways` is scratch:
    lanes yet to be looked along, each with the distance to its start."""
    for row in range(len(vehicles)):
        vehicle = vehicles[row]
        speed = vehicle["speed"]
        stop_m, standing = stopping_m(max(speed, 0.0), settings), abs(speed) < STANDING_MPS
        on_lane = vehicle["guide"] == LANE and vehicle["lane"] >= 0
        if on_lane or (vehicle["guide"] == WHEEL and not standing):
            _mark_under(vehicle, 0.0 if on_lane else stop_m, ground, sharing.use, now)
        if not on_lane:
            continue
        stop_m += _SHORT_M if speed > 0.0 and vehicle["acceleration"] > 0.0 else 0.0
        look_m = _HELD_UP_WITHIN_M if standing else stop_m
        ways[0, 0], ways[0, 1], count = vehicle["lane"], -vehicle["at_m"], 1
        while count:
            count -= 1
            lane, start_m = lanes[int(ways[count, 0])], ways[count, 1]
            for box in range(
                lane["first_crossing"], lane["first_crossing"] + lane["crossing_count"]
            ):
                gap_m = start_m + crossings[box]["from_m"]
                if 0.0 <= gap_m < look_m:
                    use = sharing.use[ground.boxes[box]["span"]]
                    if gap_m < stop_m:
                        use["threatened"] = sharing.too_late[box] = now
                    elif sharing.in_use[box] and not vehicle["held"]:
                        _note_hold_up(use, settings, now, dt)
            if start_m + lane["length_m"] < look_m:
                for turn in range(min(lane["next_count"], len(ways) - count)):
                    ways[count, 0] = lane["first_next"] + turn
                    ways[count, 1] = start_m + lane["length_m"]
                    count += 1


@inlined
def tell_vehicles(ground: CrossingMap, sharing: Sharing, taken: Ints, count: int, now: int) -> int:
    """Write `in_use` for the spans in `taken`, and keep there those still taken. Someone who
    wants to cross is given each lane as soon as its vehicles can stop, so a stream yields too."""
    kept = 0
    for index in range(count):
        span, use = ground.spans[taken[index]], sharing.use[taken[index]]
        occupied, wanted = use["occupied"] == now, use["wanted"] == now
        pulling_off = use["threatened"] == now and now - use["blocked"] < _PULLING_OFF_LOOKS
        claims = wanted and use["blocked"] != now and not (use["blocked"] and pulling_off)
        for member in range(span["first"], span["end"]):
            box = ground.members[member]
            can_stop = sharing.in_use[box] != 0 or sharing.too_late[box] != now
            sharing.in_use[box] = occupied or (claims and can_stop)
        if occupied or wanted:
            taken[kept] = taken[index]
            kept += 1
    return kept
