"""Each frame's step along the path, and the pose that follows from it."""

from vw_runtime.core.jit import Ints, Row, Table, helper, inlined, lean_kernel
from vw_runtime.core.maths import clamp, length
from vw_runtime.motion.driving.fleet import LANE

_REAR_LAG = 0.15  # The share of a sideways shift by which the rear follows the front.


@lean_kernel
def move(
    vehicles: Table,
    paths: Table,
    guesses: Ints,
    lanes: Table,
    points: Table,
    dt: float,
    change_s: float,
) -> int:
    """Says how many vehicles are on lanes. `guesses` only saves time: by row, it has the segments
    that the two bumpers were last on."""
    count = 0
    for row in range(len(vehicles)):
        car = vehicles[row]
        if car["guide"] != LANE:
            continue
        count += 1
        speed = max(car["speed"] + car["acceleration"] * dt, 0.0)
        step_m = (car["speed"] + speed) * dt / 2.0
        if step_m > car["may_go_m"]:
            step_m = car["may_go_m"]
            speed = min(speed, step_m / dt)
        car["speed"], car["may_go_m"] = speed, car["may_go_m"] - step_m
        car["at_m"] += step_m
        while car["at_m"] > lanes[car["lane"]]["length_m"]:
            if car["here"] == car["cleared"]:
                car["at_m"], car["speed"] = lanes[car["lane"]]["length_m"], 0.0
            else:
                car["at_m"] -= lanes[car["lane"]]["length_m"]
                car["here"] += 1
                car["lane"], car["wants_lane"] = paths[row, car["here"]]["lane"], -1
                car["shift"], car["aside"], car["pass_to_m"] = 0, 0.0, 0.0
        if car["shift"]:
            car["aside"] = clamp(car["aside"] + car["shift"] * dt / change_s, 0.0, 1.0)
            if car["aside"] == 0.0 and car["shift"] < 0:
                car["shift"], car["pass_to_m"] = 0, 0.0

        step, rear_m = car["here"], car["at_m"] - car["length_m"]
        while rear_m < 0.0 and step > 0:
            step -= 1
            rear_m += lanes[paths[row, step]["lane"]]["length_m"]
        rear_lane = paths[row, step]["lane"] if step < car["here"] else car["lane"]
        front = _segment_at(lanes[car["lane"]], points, car["at_m"], guesses[row, 0])
        rear = _segment_at(lanes[rear_lane], points, rear_m, guesses[row, 1])
        guesses[row, 0], guesses[row, 1] = front, rear
        x, y, level = _point_in(points, front, car["at_m"])
        rear_x, rear_y, rear_level = _point_in(points, rear, rear_m)
        if level != rear_level:  # Its level is its middle's.
            middle_m = car["at_m"] - car["length_m"] / 2.0
            level = (
                point_on(lanes, points, car["lane"], middle_m)[2] if middle_m >= 0.0 else rear_level
            )
        if car["shift"]:
            own_m, other_m = lanes[car["lane"]]["length_m"], lanes[car["beside"]]["length_m"]
            zero_m, scale = (other_m, -other_m / own_m) if car["pass_to_m"] > 0.0 else (0.0, 1.0)
            front_lag = _REAR_LAG if car["shift"] < 0 else 0.0
            share = _eased(car["aside"], front_lag)
            to_x, to_y, _ = point_on(lanes, points, car["beside"], zero_m + scale * car["at_m"])
            x, y = x + (to_x - x) * share, y + (to_y - y) * share
            share = _eased(car["aside"], _REAR_LAG - front_lag)
            to_x, to_y, _ = point_on(lanes, points, car["beside"], zero_m + scale * rear_m)
            rear_x, rear_y = rear_x + (to_x - rear_x) * share, rear_y + (to_y - rear_y) * share
        chord_m = length(x - rear_x, y - rear_y)
        if chord_m > 1e-6:
            car["facing_x"], car["facing_y"] = (x - rear_x) / chord_m, (y - rear_y) / chord_m
        car["x"] = x - car["facing_x"] * car["length_m"] / 2.0
        car["y"] = y - car["facing_y"] * car["length_m"] / 2.0
        car["level"] = level
    return count


@helper
def _eased(aside: float, lag: float) -> float:
    share = clamp(aside * (1.0 + _REAR_LAG) - lag, 0.0, 1.0)
    return share * share * (3.0 - 2.0 * share)


@helper
def point_on(lanes: Table, points: Table, lane: int, at_m: float) -> tuple[float, float, int]:
    """Beyond a lane's ends, its line is carried straight on."""
    return _point_in(points, _segment_at(lanes[lane], points, at_m, -1), at_m)


@inlined
def _segment_at(lane: Row, points: Table, at_m: float, guess: int) -> int:
    """The point at which it starts."""
    low, high = lane["first_point"], lane["first_point"] + lane["point_count"] - 1
    if low <= guess < high and points[guess]["at_m"] <= at_m < points[guess + 1]["at_m"]:
        return guess
    while high - low > 1:
        middle = (low + high) >> 1
        if points[middle]["at_m"] <= at_m:
            low = middle
        else:
            high = middle
    return int(low)


@inlined
def _point_in(points: Table, segment: int, at_m: float) -> tuple[float, float, int]:
    a, b = points[segment], points[segment + 1]
    share = (at_m - a["at_m"]) / max(b["at_m"] - a["at_m"], 1e-9)
    return a["x"] + (b["x"] - a["x"]) * share, a["y"] + (b["y"] - a["y"]) * share, a["level"]
