"""The keyhole: where spawning is allowed around one camera.

A far arc inside the view cone joins a ring that comes much nearer outside it. A sidewall strip
along each edge of the cone counts as in view, so that a turning camera does not sweep onto a spawn.
"""

import enum
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from population.control_point import ControlPoint
from population.ranges import Ranges
from population.settings import PopulationSettings
from vw_runtime.city.sight import SightGrid, first_blocker
from vw_runtime.core.jit import Row, Table, helper
from vw_runtime.core.maths import direction, length


class Zone(enum.IntEnum):
    USABLE_IN_VIEW = 0
    USABLE_OUT_OF_VIEW = 1
    USABLE_IF_OCCLUDED = 2
    TOO_NEAR = 3
    TOO_FAR = 4


USABLE_IN_VIEW, USABLE_OUT_OF_VIEW, USABLE_IF_OCCLUDED, TOO_NEAR, TOO_FAR = (int(z) for z in Zone)


class Keyhole(NamedTuple):
    x: float
    y: float
    facing_x: float
    facing_y: float
    half_angle_cosine: float
    half_angle_sine: float
    in_view_inner_m: float
    in_view_outer_m: float
    out_of_view_inner_m: float
    out_of_view_outer_m: float
    sidewall_m: float
    margin_m: float  # How far the camera or a body may move before the frame is drawn.
    cull_range_scale: float
    sees: float  # 0 when the frustum test is off.

    @property
    def bounding_box(self) -> tuple[float, float, float, float]:
        reach_m = max(self.in_view_outer_m, self.out_of_view_outer_m)
        return self.x - reach_m, self.y - reach_m, self.x + reach_m, self.y + reach_m

    def classify(self, x: float, y: float) -> Zone:
        return Zone(zone_of(as_table([self])[0], x, y))


_KEYHOLE = np.dtype([(name, "f8") for name in Keyhole._fields])


def as_table(keyholes: Sequence[Keyhole]) -> Table:
    """A copy that kernels can take."""
    return np.array(keyholes, _KEYHOLE)


def keyhole_for(
    point: ControlPoint, ranges: Ranges, settings: PopulationSettings, dt: float
) -> Keyhole:
    margin_m = settings.view_margin_m + length(*point.velocity) * dt
    return Keyhole(
        *point.centre,
        *point.facing,
        *direction(point.fov / 2.0),
        in_view_inner_m=ranges.spawn_in_view_m + margin_m,
        in_view_outer_m=ranges.spawn_far_m + ranges.extra_frustum_m,
        out_of_view_inner_m=ranges.spawn_out_of_view_m,
        out_of_view_outer_m=ranges.spawn_far_m,
        sidewall_m=settings.sidewall_m + margin_m,
        margin_m=margin_m,
        cull_range_scale=ranges.cull_range_scale,
        sees=float(ranges.frustum_test),
    )


@helper
def in_cone(keyhole: Row, x: float, y: float) -> bool:
    """Inside the view cone or its sidewalls, at any distance."""
    if not keyhole["sees"]:
        return False
    to_x, to_y = x - keyhole["x"], y - keyhole["y"]
    ahead = to_x * keyhole["facing_x"] + to_y * keyhole["facing_y"]
    aside = abs(to_x * keyhole["facing_y"] - to_y * keyhole["facing_x"])
    along_edge = ahead * keyhole["half_angle_cosine"] + aside * keyhole["half_angle_sine"]
    outside_edge = aside * keyhole["half_angle_cosine"] - ahead * keyhole["half_angle_sine"]
    if along_edge < 0.0 and outside_edge > 0.0:
        return bool(length(to_x, to_y) <= keyhole["sidewall_m"])
    return bool(outside_edge <= keyhole["sidewall_m"])


@helper
def zone_of(keyhole: Row, x: float, y: float) -> int:
    distance_m = length(x - keyhole["x"], y - keyhole["y"])
    if distance_m < keyhole["out_of_view_inner_m"]:
        return TOO_NEAR
    if not in_cone(keyhole, x, y):
        return USABLE_OUT_OF_VIEW if distance_m <= keyhole["out_of_view_outer_m"] else TOO_FAR
    if distance_m > keyhole["in_view_outer_m"]:
        return TOO_FAR
    return USABLE_IN_VIEW if distance_m >= keyhole["in_view_inner_m"] else USABLE_IF_OCCLUDED


@helper
def would_show(keyhole: Row, sight: SightGrid, x: float, y: float) -> bool:
    """Whether this camera could see someone appear or vanish there."""
    to_x, to_y = x - keyhole["x"], y - keyhole["y"]
    distance_m = length(to_x, to_y)
    if distance_m >= keyhole["in_view_inner_m"] or not in_cone(keyhole, x, y):
        return False
    margin_m = keyhole["margin_m"]
    if distance_m <= 2.0 * margin_m:
        return True
    # One building must block a whole bundle of rays, or a small step could open a gap.
    along_x, along_y = to_x * margin_m / distance_m, to_y * margin_m / distance_m
    blocker = -1
    for side in range(-1, 2):
        from_x, from_y = keyhole["x"] + side * along_y, keyhole["y"] - side * along_x
        hit = first_blocker(sight, from_x, from_y, from_x + to_x, from_y + to_y)
        if hit < 0 or (blocker >= 0 and hit != blocker):
            return True
        blocker = hit
    return False
