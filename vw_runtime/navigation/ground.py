"""The city as it is now: the bake, plus this world's changes. Every query goes through it."""

import attrs

from vw_runtime.city.model import City
from vw_runtime.city.sight import SightGrid, sight_grid
from vw_runtime.core.codec import derived
from vw_runtime.core.entity import System
from vw_runtime.core.jit import Table
from vw_runtime.core.world import World
from vw_runtime.navigation.mesh import Mesh
from vw_runtime.navigation.stitching import stitch


def _baked_mesh(city: City) -> Mesh:
    assert city.tiles is not None
    return stitch(city, city.tiles)


@attrs.define(eq=False)
class Ground(System):
    version: int = 0  # Counts changes. Cell numbers and paths from an earlier version are void.

    mesh: Mesh = derived()
    sight: SightGrid = derived()
    links: Table = derived()  # The pavement graph's.

    def attach(self, world: World) -> None:
        self.mesh = world.get(City).derived(_baked_mesh)
        self.sight = world.get(City).derived(sight_grid)
        self.links = world.get(City).graph.links
