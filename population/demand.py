"""Gathers from the live world the facts that a control point's budget is worked out from."""

from population.budget import Demand
from population.control_point import ControlPoint
from population.density import DensityProfile, hour_of
from population.ranges import Ranges
from population.settings import PopulationSettings
from population.spawn_places import count_spots
from population.turnout import turnout_in
from population.zones import Zones
from vw_runtime import World
from vw_runtime.city.model import City
from vw_runtime.core.clock import Calendar
from vw_runtime.core.maths import length
from vw_runtime.navigation.spots import SPACING_M, spot_grid


def demand_at(
    world: World, point: ControlPoint, ranges: Ranges, memory_scale: float, capacity: int
) -> Demand:
    settings, (x, y) = world.get(PopulationSettings), point.centre
    grid, far_m = world.get(City).derived(spot_grid), ranges.spawn_far_m
    core_m = count_spots(grid, x, y, min(settings.core_radius_m, far_m)) * SPACING_M
    profile, zone_scale = settings.profile, 1.0
    for zone in world.get(Zones).at(x, y):
        profile, zone_scale = zone.profile or profile, zone_scale * zone.density_scale
    return Demand(
        profile=world.tuning.all(DensityProfile)[profile],
        hour=hour_of(world.get(Calendar).start, world.time),
        zone_scale=zone_scale,
        memory_scale=memory_scale,
        speed=length(*point.velocity),
        core_pavement_m=core_m,
        outer_pavement_m=count_spots(grid, x, y, far_m) * SPACING_M - core_m,
        capacity=capacity,
        core_turnout=turnout_in(world, x, y, 0.0, settings.core_radius_m),
        outer_turnout=turnout_in(world, x, y, settings.core_radius_m, far_m),
    )
