"""What walkers need to know of the vehicles, and what the vehicles are then told."""

from typing import NamedTuple

from vw_runtime.core.jit import Floats, Ints, Row, Table, helper, inlined
from vw_runtime.motion.driving.crossings_map import CrossingMap, gap_to_span, in_frame_of
from vw_runtime.motion.driving.fleet import LANE, WHEEL
from vw_runtime.motion.driving.scene import STANDING_MPS

_HELD_UP_WITHIN_M = 6.0
_HOLD_UP_FORGOTTEN_S = 3.0
_BEND_SHARE = 1.3  # The outside of a bend is longer than its road.
_PULLING_OFF_LOOKS = 40  # A vehicle that stood on a span is not stopped again before it is off.
_SHORT_M = 0.6  # One that is gathering speed needs this much more.
_LANE_MIDDLE_M = 1.0  # A body counts as on a box if it comes this near to the lane's middle.
_BRUSH_M = 0.15  # One that reaches no farther in does not.


class Sharing(NamedTuple):
    """What stays the same from look to look."""

    ground: CrossingMap
    lanes: Table
    crossings: Table
    settings: Table  # Of one row.
    dt: float  # Between looks.
    use: Table  # By span.
    taken: Ints  # Spans that are used or wanted.
    in_use: Ints  # By box: `Conditions.crossing_in_use`.
    too_late: Ints  # By box: the last look in which a vehicle could not have stopped before it.
    ways: Floats  # Scratch: lanes yet to be looked along, each with the distance to its start.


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
def _is_under(vehicle: Row, ahead_m: float, ground: CrossingMap, span: Row) -> bool:
    """Whether a span is under a vehicle, or under the ground up to `ahead_m` before it."""
    x = vehicle["x"] + vehicle["facing_x"] * ahead_m / 2.0
    y = vehicle["y"] + vehicle["facing_y"] * ahead_m / 2.0
    half_m = (vehicle["length_m"] + ahead_m) / 2.0
    if gap_to_span(span, x, y) <= half_m + vehicle["width_m"] / 2.0:
        for member in range(span["first"], span["end"]):
            box = ground.boxes[ground.members[member]]
            is_level = vehicle["level"] in (box["level"], box["lane_level"])
            if is_level and _overlaps(box, vehicle, x, y, half_m):
                return True
    return False


@inlined
def _note_hold_up(use: Row, settings: Row, now: int, dt: float) -> None:
    if not use["holding_up"] or (now - use["holding_up"]) * dt > _HOLD_UP_FORGOTTEN_S:
        use["holding_up_since"] = now
    use["holding_up"] = now
    if (now - use["holding_up_since"]) * dt >= settings["vehicle_patience_s"]:
        use["vehicles_turn_until"] = now + int(settings["vehicles_turn_s"] / dt)


@inlined
def _look_ahead(vehicle: Row, stop_m: float, span: int, sharing: Sharing, now: int) -> None:
    """A walker cannot tell which way a vehicle will turn, so every way counts."""
    ways, use = sharing.ways, sharing.use[span]
    look_m = _HELD_UP_WITHIN_M if abs(vehicle["speed"]) < STANDING_MPS else stop_m
    ways[0, 0], ways[0, 1], count = vehicle["lane"], -vehicle["at_m"], 1
    while count:
        count -= 1
        lane, start_m = sharing.lanes[int(ways[count, 0])], ways[count, 1]
        for box in range(lane["first_crossing"], lane["first_crossing"] + lane["crossing_count"]):
            gap_m = start_m + sharing.crossings[box]["from_m"]
            if 0.0 <= gap_m < look_m and sharing.ground.boxes[box]["span"] == span:
                if gap_m < stop_m:
                    use["threatened"] = sharing.too_late[box] = now
                elif sharing.in_use[box] and not vehicle["held"]:
                    _note_hold_up(use, sharing.settings[0], now, sharing.dt)
        if start_m + lane["length_m"] < look_m:
            for turn in range(min(lane["next_count"], len(ways) - count)):
                ways[count, 0] = lane["first_next"] + turn
                ways[count, 1] = start_m + lane["length_m"]
                count += 1


@inlined
def note_reaches(vehicles: Table, settings: Row, reaches: Floats) -> None:
    """The little of each vehicle that rules it out for most spans, side by side."""
    for row in range(len(vehicles)):
        vehicle = vehicles[row]
        ahead_m = _BEND_SHARE * (stopping_m(vehicle["speed"], settings) + _HELD_UP_WITHIN_M)
        reaches[row, 0], reaches[row, 1] = vehicle["x"], vehicle["y"]
        reaches[row, 2] = vehicle["length_m"] + ahead_m


@helper
def watch_traffic(vehicles: Table, reaches: Floats, sharing: Sharing, index: int, now: int) -> None:
    """Notes what the vehicles mean for one span. Only those that matter now are watched."""
    span, use = sharing.ground.spans[index], sharing.use[index]
    if use["watched"] == now:
        return
    use["watched"] = now
    x, y, half_x_m, half_y_m = span["x"], span["y"], span["half_x_m"], span["half_y_m"]
    for row in range(len(vehicles)):
        gap_m = max(abs(reaches[row, 0] - x) - half_x_m, abs(reaches[row, 1] - y) - half_y_m)
        if gap_m > reaches[row, 2]:
            continue
        vehicle = vehicles[row]
        speed = vehicle["speed"]
        stop_m = stopping_m(speed, sharing.settings[0])
        on_lane = vehicle["guide"] == LANE and vehicle["lane"] >= 0
        standing = abs(speed) < STANDING_MPS
        counts = on_lane or (vehicle["guide"] == WHEEL and not standing)
        if counts and _is_under(vehicle, 0.0 if on_lane else stop_m, sharing.ground, span):
            if standing:
                use["blocked"] = now
            else:
                use["threatened"] = now
        if on_lane:
            stop_m += _SHORT_M if speed > 0.0 and vehicle["acceleration"] > 0.0 else 0.0
            _look_ahead(vehicle, stop_m, index, sharing, now)


@inlined
def tell_vehicles(sharing: Sharing, count: int, now: int) -> int:
    """Write `in_use` for the spans in `taken`, and keep there those still taken. Someone who
    wants to cross is given each lane as soon as its vehicles can stop, so a stream yields too."""
    kept, ground, taken = 0, sharing.ground, sharing.taken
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
