"""How the fields show themselves: a circle for each patch."""

from collections.abc import Iterator

from vw_runtime.core.display import Overlay, Shape
from vw_runtime.core.world import World
from vw_runtime.fields.kinds import POWER, WATER_DEPTH
from vw_runtime.fields.system import Fields


def _power(world: World) -> Iterator[Shape]:
    for x, y, radius_m, *_ in world.get(Fields).field(world, POWER.name).patches.tolist():
        yield Shape("circle", "no power", [(x, y)], radius_m, label="no power")


def _water(world: World) -> Iterator[Shape]:
    patches = world.get(Fields).field(world, WATER_DEPTH.name).patches
    for x, y, radius_m, depth_m, *_ in patches.tolist():
        yield Shape("circle", "flood", [(x, y)], radius_m, label=f"{depth_m:g} m deep")


def _version(world: World) -> int:
    return world.get(Fields).version


DISPLAY = (
    Overlay("power", "Where the power is cut.", {"no power": "ink"}, _power, version=_version),
    Overlay("water", "Floods, and their depth.", {"flood": "blue"}, _water, version=_version),
)
