"""How hard to accelerate: behind another, by IDM, and toward a place that needs a lower speed."""

import math

from vw_runtime.core.jit import Row, helper

REACH_S = 0.3  # To close on a braking curve. No decision is held for longer.
PORTAL_BRAKING = 2.0  # Times the comfortable, with which one stops at the map's edge.
TIGHT_TURN_MPS = 8.0
SHORT_M = 0.6  # How far short of a line a vehicle stops.


@helper
def liveliness(settings: Row, car: Row) -> float:
    able: float = car["max_acceleration"]
    wanted: float = settings["acceleration"]
    return min(able, wanted) if able > 0.0 else wanted


@helper
def wanted_speed(car: Row, lane: Row) -> float:
    """Nobody takes a tight turn faster than its limit."""
    speed: float = car["wanted_mps"] if car["wanted_mps"] > 0.0 else car["pace"] * lane["limit_mps"]
    if lane["source"] >= 0 and lane["limit_mps"] < TIGHT_TURN_MPS:
        speed = min(speed, lane["limit_mps"])
    return max(min(speed, car["top_speed"]) if car["top_speed"] > 0.0 else speed, 0.1)


@helper
def free_road(settings: Row, car: Row, wanted: float) -> float:
    """IDM's first term."""
    square = car["speed"] * car["speed"] / (wanted * wanted)
    return float(max(liveliness(settings, car) * (1.0 - square * square), -settings["braking"]))


@helper
def crowding(settings: Row, car: Row, gap_m: float, leader_speed: float) -> float:
    """IDM's second term, which is taken from the first."""
    speed, lively = car["speed"], liveliness(settings, car)
    closing = speed * (speed - leader_speed) / (2.0 * math.sqrt(lively * settings["braking"]))
    wanted_m = settings["standing_gap_m"] + max(speed * settings["headway_s"] + closing, 0.0)
    ratio = wanted_m / max(gap_m, 0.01)
    return float(lively * ratio * ratio)


@helper
def approach(speed: float, final: float, distance_m: float, braking: float) -> float:
    """The most that leaves a vehicle able to be at the `final` speed after a distance."""
    needed = (speed * speed - final * final) / (2.0 * max(distance_m, 0.01))
    if needed >= braking:
        return -needed
    allowed = math.sqrt(final * final + 2.0 * braking * max(distance_m - speed * REACH_S, 0.0))
    return max((allowed - speed) / REACH_S, -braking)


@helper
def stopping_m(speed: float, braking: float) -> float:
    return speed * speed / (2.0 * braking)
