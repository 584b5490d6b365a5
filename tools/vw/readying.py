"""Does before the first frame what would otherwise stall a later one. It changes no state."""

import gc

from ai.barks.system import catalogue_of
from population.residents.manager import Residents
from vw_runtime import World
from vw_runtime.city.model import City
from vw_runtime.core.kernel_cache import load_cached_kernels
from vw_runtime.motion.driving.layout import bend_radii, lane_grid, stretches
from vw_runtime.motion.driving.meetings import find_meetings
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.spots import spot_grid


def get_ready(world: World) -> None:
    """For a command that has its process to itself, since it freezes the collector's objects."""
    load_cached_kernels()
    city = world.get(City)
    city.derived(spot_grid)
    if len(city.roads.roads):
        for build in (find_meetings, stretches, bend_radii, lane_grid):
            city.derived(build)
    world.get(Residents).directory(world)
    world.get(Ground).prepare_for_changes()
    catalogue_of(world)
    gc.freeze()  # A full collection would walk all of numba's objects.
