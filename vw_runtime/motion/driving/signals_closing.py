"""Which roads a flood or a fire touches."""

from typing import NamedTuple

import numpy as np

from vw_runtime.city.model import City
from vw_runtime.city.roads.model import NONE
from vw_runtime.core.jit import Floats, Ints
from vw_runtime.fields.system import Circle
from vw_runtime.motion.driving.layout import segments


class _LowSegments(NamedTuple):
    """Of the lanes, but for bridges. Each column is contiguous."""

    x: Floats
    y: Floats
    east: Floats  # To its other end.
    north: Floats
    road: Ints


def roads_under(city: City, circle: Circle) -> dict[int, tuple[float, float]]:
    """The roads that a circle touches, each with a place in it. A bridge is spared; a turn closes
    the road that it leads to."""
    middle_x, middle_y, radius_m = circle
    from_x, from_y, east, north, road = city.derived(_low_segments)
    toward = (middle_x - from_x) * east + (middle_y - from_y) * north
    share = np.clip(toward / np.maximum(east * east + north * north, 1e-12), 0.0, 1.0)
    x, y = from_x + east * share, from_y + north * share
    off_x, off_y = x - middle_x, y - middle_y
    wet = off_x * off_x + off_y * off_y <= radius_m * radius_m
    places = zip(x[wet].round(2).tolist(), y[wet].round(2).tolist(), strict=True)
    return dict(zip(road[wet].tolist(), places, strict=True))


def _low_segments(city: City) -> _LowSegments:
    lanes, points = city.roads.lanes, city.roads.points
    lane, first = segments(city.roads)
    road, levels = lanes["road"][lane], points["level"]
    is_low = (np.minimum(levels[first], levels[first + 1]) <= 0) & (road != NONE)
    first = first[is_low]
    x, y = points["x"][first], points["y"][first]
    return _LowSegments(x, y, points["x"][first + 1] - x, points["y"][first + 1] - y, road[is_low])
