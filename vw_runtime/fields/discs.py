"""Where a field that is usually nothing, such as heat or water, reaches a value."""

from typing import NamedTuple

from vw_runtime.core.world import World
from vw_runtime.fields.system import Circle, Fields


class Disc(NamedTuple):
    circle: Circle
    peak: float
    cause: int | None


def discs_from(world: World, name: str, least: float) -> list[Disc]:
    """Where the field is at least so much, patch by patch."""
    patches = world.get(Fields).field(world, name).patches
    return [
        Disc((x, y, radius_m * (1.0 - least / peak) if fades else radius_m), peak, cause or None)
        for x, y, radius_m, peak, _, cause, fades, _ in patches.tolist()
        if peak >= least and peak > 0.0
    ]


def discs_above(world: World, name: str, limit: float) -> list[Disc]:
    return [each for each in discs_from(world, name, limit) if each.peak > limit]
