"""Optimal reciprocal collision avoidance (van den Berg, Guy, Lin and Manocha, 2011).

Each neighbour rules out half of the plane of velocities, and a small linear program finds the
permitted velocity nearest to the wanted one. A half-plane is a row (nx, ny, c) with a unit normal:
the velocities v with n . v >= c are permitted.
"""

import math

from vw_runtime.core.jit import Floats, inlined
from vw_runtime.core.maths import clamp

_TINY = 1e-9


@inlined
def escape(
    to_x: float, to_y: float, closing_x: float, closing_y: float, apart_m: float, horizon_s: float
) -> tuple[float, float, float]:
    """The least change of relative velocity that keeps two people `apart_m` apart until the
    horizon: its direction, and its size (negative when there is slack).

    `to` is the other's position less one's own; `closing` is one's own velocity less the other's.
    """
    distance_squared = to_x * to_x + to_y * to_y
    from_tip_x, from_tip_y = closing_x - to_x / horizon_s, closing_y - to_y / horizon_s
    from_tip_squared = from_tip_x * from_tip_x + from_tip_y * from_tip_y
    inward = from_tip_x * to_x + from_tip_y * to_y
    leg_squared = distance_squared - apart_m * apart_m
    if leg_squared <= 0.0 or (
        inward < 0.0 and inward * inward > apart_m * apart_m * from_tip_squared
    ):
        from_tip = max(math.sqrt(from_tip_squared), _TINY)
        return from_tip_x / from_tip, from_tip_y / from_tip, apart_m / horizon_s - from_tip
    leg_m = math.sqrt(leg_squared)
    # Dead ahead, both pass on the right.
    if to_x * from_tip_y - to_y * from_tip_x <= 0.0:
        leg_m = -leg_m
    normal_x = -(to_x * apart_m + to_y * leg_m) / distance_squared
    normal_y = (to_x * leg_m - to_y * apart_m) / distance_squared
    return normal_x, normal_y, -(closing_x * normal_x + closing_y * normal_y)


@inlined
def _nearest_permitted(
    planes: Floats, count: int, most: float, wanted_x: float, wanted_y: float
) -> tuple[bool, float, float]:
    """Whether the planes leave any velocity up to `most`, and if so the nearest to the wanted."""
    x, y = wanted_x, wanted_y
    for index in range(count):
        normal_x, normal_y, offset = planes[index, 0], planes[index, 1], planes[index, 2]
        if normal_x * x + normal_y * y >= offset - _TINY:
            continue
        # The best velocity is now on this plane's border: at its foot, plus `along` its tangent.
        if offset > most:
            return False, 0.0, 0.0
        high = math.sqrt(max(most * most - offset * offset, 0.0))
        low = -high
        for earlier in range(index):
            slope = planes[earlier, 1] * normal_x - planes[earlier, 0] * normal_y
            facing = planes[earlier, 0] * normal_x + planes[earlier, 1] * normal_y
            shortfall = planes[earlier, 2] - facing * offset
            if slope > _TINY:
                low = max(low, shortfall / slope)
            elif slope < -_TINY:
                high = min(high, shortfall / slope)
            elif shortfall > _TINY:
                return False, 0.0, 0.0
        if low > high + _TINY:
            return False, 0.0, 0.0
        along = clamp(wanted_y * normal_x - wanted_x * normal_y, low, high)
        x, y = normal_x * offset - normal_y * along, normal_y * offset + normal_x * along
    return True, x, y


@inlined
def permitted_velocity(
    planes: Floats, count: int, most: float, wanted_x: float, wanted_y: float
) -> tuple[float, float]:
    """Where the planes leave nothing, each is eased until it allows standing still.

    The paper takes the velocity that breaks them least. That forgets where the walker is going,
    and in a queue it throws people into each other.
    """
    found, x, y = _nearest_permitted(planes, count, most, wanted_x, wanted_y)
    if not found:
        for index in range(count):
            planes[index, 2] = min(planes[index, 2], 0.0)
        found, x, y = _nearest_permitted(planes, count, most, wanted_x, wanted_y)
    return x, y
