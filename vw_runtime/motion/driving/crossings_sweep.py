"""The ground that a vehicle covers, and is about to cover, as someone beside it must judge it."""

from vw_runtime.core.jit import Row, Table, helper, inlined
from vw_runtime.core.maths import clamp, length
from vw_runtime.motion.driving.crossings_traffic import stopping_m
from vw_runtime.motion.driving.fleet import LANE
from vw_runtime.motion.driving.moving import point_on
from vw_runtime.motion.driving.scene import STANDING_MPS

NOWHERE_M = 1e9
_PATH_SHARE = 0.7  # Of a vehicle's stopping distance: one that is giving way alarms nobody.
_WARNING_S, _WARNING_M = 1.0, 0.5  # A slow one is heeded this far ahead, if it means to go on.


@inlined
def seen_from(vehicle: Row, x: float, y: float) -> tuple[float, float]:
    """A place, as ahead of a vehicle's middle and to its left."""
    east, north, way_x, way_y = (
        x - vehicle["x"],
        y - vehicle["y"],
        vehicle["facing_x"],
        vehicle["facing_y"],
    )
    return east * way_x + north * way_y, north * way_x - east * way_y


@inlined
def way_out(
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
def follows_path(vehicle: Row) -> bool:
    """If not, it is taken to go straight on."""
    return bool(
        vehicle["guide"] == LANE and vehicle["speed"] >= STANDING_MPS and not vehicle["shift"]
    )


@inlined
def heeded_m(vehicle: Row, settings: Row) -> float:
    """From a vehicle's front to the end of the ground that it is about to cover."""
    speed = max(vehicle["speed"], 0.0)
    ahead_m = _PATH_SHARE * stopping_m(speed, settings)
    if vehicle["guide"] == LANE and speed >= STANDING_MPS:
        ahead_m = max(ahead_m, min(_WARNING_M + _WARNING_S * speed, vehicle["may_go_m"]))
    return float(ahead_m)


@inlined
def _point_along(
    vehicle: Row, path: Table, lanes: Table, points: Table, at_m: float
) -> tuple[float, float, int]:
    step = 0
    while step < vehicle["planned"] and at_m > lanes[path[step]["lane"]]["length_m"]:
        at_m -= lanes[path[step]["lane"]]["length_m"]
        step += 1
    return point_on(lanes, points, path[step]["lane"], at_m)


@helper
def way_off_path(
    vehicle: Row, path: Table, lanes: Table, points: Table, x: float, y: float, ahead_m: float
) -> tuple[float, float, float, int, int]:
    """The distance from what a vehicle sweeps, from its tail to `ahead_m` before it; the way out,
    east and north; and the levels that it has as it reaches that place and as it leaves it."""
    front_m, half_m = vehicle["at_m"], vehicle["length_m"] / 2.0
    for step in range(vehicle["here"]):
        front_m += lanes[path[step]["lane"]]["length_m"]
    from_m, to_m, start_m = front_m - vehicle["length_m"], front_m + ahead_m, 0.0
    least, at_m, near_x, near_y, way_x, way_y = NOWHERE_M, 0.0, 0.0, 0.0, 1.0, 0.0
    for step in range(vehicle["planned"] + 1):
        lane = lanes[path[step]["lane"]]
        for point in range(lane["first_point"], lane["first_point"] + lane["point_count"] - 1):
            a, b = points[point], points[point + 1]
            a_m, b_m = start_m + a["at_m"], start_m + b["at_m"]
            if a_m >= to_m:
                break
            if b_m <= from_m or b_m <= a_m:
                continue
            east, north = b["x"] - a["x"], b["y"] - a["y"]
            share = (x - a["x"]) * east + (y - a["y"]) * north
            share /= max(east * east + north * north, 1e-9)
            own_m = clamp(a_m + share * (b_m - a_m), max(a_m, from_m), min(b_m, to_m))
            share = (own_m - a_m) / (b_m - a_m)
            own_x, own_y = a["x"] + east * share, a["y"] + north * share
            square = (x - own_x) * (x - own_x) + (y - own_y) * (y - own_y)
            if square < least:
                least, at_m, near_x, near_y, way_x, way_y = square, own_m, own_x, own_y, east, north
        start_m += lane["length_m"]
        if start_m >= to_m:
            break
    span_m = max(length(way_x, way_y), 1e-9)
    way_x, way_y = way_x / span_m, way_y / span_m
    beyond = (x - near_x) * way_x + (y - near_y) * way_y
    left = (y - near_y) * way_x - (x - near_x) * way_y
    if from_m < at_m < min(to_m, start_m):  # Outside a corner of the line, it is still beside it.
        beyond, left = 0.0, length(beyond, left) * (1.0 if left >= 0.0 else -1.0)
    # Both bumpers keep to the path, so the body cuts the inside of a bend.
    x0, y0, level_before = _point_along(vehicle, path, lanes, points, at_m - half_m)
    x1, y1, level_after = _point_along(vehicle, path, lanes, points, at_m + half_m)
    cut_m = ((y0 + y1) / 2.0 - near_y) * way_x - ((x0 + x1) / 2.0 - near_x) * way_y
    side_m = (vehicle["width_m"] + abs(cut_m)) / 2.0
    gap_m, out_ahead, out_left = way_out(beyond, left - cut_m / 2.0, 0.0, 0.0, side_m)
    out_x, out_y = out_ahead * way_x - out_left * way_y, out_ahead * way_y + out_left * way_x
    return gap_m, out_x, out_y, level_before, level_after
