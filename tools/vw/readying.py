"""Does before the first frame what would otherwise stall a later one. It changes no state."""

import gc

from ai.barks.system import catalogue_of
from population.residents.manager import Residents
from population.scenario_points import benches_of
from population.settings import PopulationSettings
from population.traffic.layout import LayoutMaker
from population.traffic.settings import TrafficSettings
from vw_runtime import World
from vw_runtime.city.model import City
from vw_runtime.core.kernel_cache import load_cached_kernels
from vw_runtime.entities.cameras import Cameras
from vw_runtime.motion.driving.layout import bend_radii, lane_grid, stretches
from vw_runtime.motion.driving.meetings import find_meetings
from vw_runtime.motion.driving.routing import landmark_times
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.spots import spot_grid


def get_ready(world: World) -> None:
    """For a command that has its process to itself, since it freezes the collector's objects."""
    load_cached_kernels()
    world.get(Ground).prepare_for_changes()
    catalogue_of(world)
    if world.get(PopulationSettings).ambient:
        _ready_people(world)
        _ready_traffic(world)
    gc.freeze()  # A full collection would walk all of numba's objects.


def _ready_people(world: World) -> None:
    world.get(City).derived(spot_grid)
    benches_of(world)
    residents, core_m = world.get(Residents), world.get(PopulationSettings).core_radius_m
    if residents.directory(world).has_walks:
        for rig in world.get(Cameras).rigs:
            residents.lookout(world).window(rig.x, rig.y, core_m, residents.now_s(world))


def _ready_traffic(world: World) -> None:
    city, settings = world.get(City), world.get(TrafficSettings)
    if settings.ambient and len(city.roads.roads):
        city.derived(LayoutMaker(settings))
        for build in (find_meetings, stretches, bend_radii, lane_grid, landmark_times):
            city.derived(build)
