"""How each thing that a driver meets lowers its acceleration, and how far it may go."""

from vw_runtime.core.jit import Row, helper
from vw_runtime.motion.driving.following import (
    SHORT_M,
    approach,
    crowding,
)
from vw_runtime.motion.driving.scene import (
    BODY,
    OBSTACLE,
    PERSON,
    ROUTE,
    STANDING_MPS,
    VEHICLE,
    WALKER,
)

CLAIM_M, CLAIM_S = 4.0, 0.7  # One acts on a line this much before it would have to brake.
TOUCH_M = 0.2
_STAND_OFF_M = 2.0  # More, behind an obstacle.


@helper
def brake(car: Row, acceleration: float, reason: int) -> None:
    if acceleration < car["acceleration"]:
        car["acceleration"] = acceleration
        if acceleration < -0.1 or (car["speed"] < STANDING_MPS and acceleration < 0.5):
            car["braking_for"] = reason


@helper
def stop_at(settings: Row, car: Row, line_m: float, reason: int) -> None:
    car["may_go_m"] = min(car["may_go_m"], max(line_m - TOUCH_M, 0.0))
    brake(car, approach(car["speed"], 0.0, line_m - SHORT_M, settings["braking"]), reason)


@helper
def follow(settings: Row, car: Row, free: float, gap_m: float, mark: Row) -> None:
    reason = VEHICLE if mark["kind"] <= BODY else PERSON if mark["kind"] == WALKER else OBSTACLE
    car["may_go_m"] = min(car["may_go_m"], max(gap_m - TOUCH_M, 0.0))
    if mark["kind"] > BODY:
        gap_m -= min(_STAND_OFF_M, gap_m / 2.0)
    brake(car, free - crowding(settings, car, gap_m, mark["speed"]), reason)


@helper
def seek_another_way(car: Row, reason: int) -> None:
    if car["intent"] != ROUTE:
        car["planned"], car["wished"] = car["cleared"], 0
    elif not car["wants_route"]:
        car["wants_route"] = reason
