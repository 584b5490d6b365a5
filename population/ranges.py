"""This frame's ranges: a pure function of the control point, the script's wishes and the tuning."""

import attrs

from population.control_point import ControlPoint, Depth
from population.settings import PopulationSettings
from vw_runtime.core.maths import length


@attrs.frozen
class Direction:
    """What scripts have asked for."""

    scene_scale: float = 1.0
    cutscene_cap_m: float | None = None
    conversion_centre: tuple[float, float] | None = None
    # These last one frame.
    spawn_range_scale: float = 1.0
    cull_range_scale: float = 1.0
    cull_rate_scale: float = 1.0

    def lasting(self) -> "Direction":
        """Without what lasts one frame."""
        if self.spawn_range_scale == self.cull_range_scale == self.cull_rate_scale == 1.0:
            return self
        return Direction(self.scene_scale, self.cutscene_cap_m, self.conversion_centre)


@attrs.frozen
class Ranges:
    spawn_in_view_m: float
    spawn_out_of_view_m: float
    spawn_far_m: float
    extra_frustum_m: float
    cull_range_scale: float
    cull_rate_scale: float
    spawn_rate_scale: float
    frustum_test: bool
    indoors: bool


def ranges_for(point: ControlPoint, direction: Direction, settings: PopulationSettings) -> Ranges:
    scale = _general_scale(point, settings) * direction.scene_scale
    spawn_scale = scale * direction.spawn_range_scale
    cull_scale = scale * direction.cull_range_scale
    if direction.cutscene_cap_m is not None:
        cap = direction.cutscene_cap_m / settings.cull_out_of_view_m
        spawn_scale, cull_scale = min(spawn_scale, cap), min(cull_scale, cap)
    nearest_m, rate_scale = settings.spawn_out_of_view_m * spawn_scale, 1.0
    if point.opening_for_s is not None:
        left = 1.0 - point.opening_for_s / settings.opening_s
        nearest_m += (min(settings.opening_out_of_view_m, nearest_m) - nearest_m) * left
        rate_scale += (settings.opening_rate_scale - 1.0) * left
    return Ranges(
        # It never shrinks: a camera sees as far from a car, a doorway or a tunnel's mouth.
        spawn_in_view_m=settings.spawn_in_view_m * max(spawn_scale, 1.0),
        spawn_out_of_view_m=nearest_m,
        # Spawning beyond the cull range would only feed the cull.
        spawn_far_m=settings.spawn_far_m * min(spawn_scale, cull_scale),
        extra_frustum_m=settings.extra_frustum_m * min(spawn_scale, cull_scale),
        cull_range_scale=cull_scale,
        cull_rate_scale=rate_scale * direction.cull_rate_scale,
        spawn_rate_scale=rate_scale,
        frustum_test=not point.faded,
        indoors=point.depth is not Depth.OUTDOORS,
    )


def _general_scale(point: ControlPoint, settings: PopulationSettings) -> float:
    hurry = 1.0 + length(*point.velocity) * settings.speed_scale_per_mps
    scale = settings.lod_scale * min(hurry, settings.most_speed_scale)
    if point.vehicle == "aircraft":
        scale *= settings.aircraft_scale
    if point.depth is Depth.SHALLOW:
        scale *= settings.shallow_interior_scale
    elif point.depth is Depth.DEEP:
        scale *= settings.deep_interior_scale
    return scale
