"""Walkers go round a parked vehicle: it stands on a row of obstacles."""

import math

import attrs

from vw_runtime.core.clock import FOR_EVER
from vw_runtime.core.entity import System
from vw_runtime.core.world import World
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.overlay import Obstacle


@attrs.define(eq=False)
class Parking(System):
    discs: dict[int, list[Obstacle]] = attrs.Factory(dict)  # By row of the fleet.

    def fingerprint(self) -> object:
        return len(self.discs)

    def set_down(self, world: World, rows: list[int]) -> None:
        self.discs |= {row: _discs_under(world, row) for row in rows}
        world.get(Ground).swap_obstacles((), [disc for row in rows for disc in self.discs[row]])

    def take_up(self, world: World, row: int) -> None:
        if row in self.discs:
            world.get(Ground).swap_obstacles(self.discs.pop(row), ())


def _discs_under(world: World, row: int) -> list[Obstacle]:
    cells = world.get(Fleet).cells
    x, y, east, north = cells.x[row], cells.y[row], cells.facing_x[row], cells.facing_y[row]
    length_m, width_m = cells.length_m[row], cells.width_m[row]
    gaps = max(math.ceil(length_m / width_m) - 1, 1)
    offsets = ((length_m - width_m) * (index / gaps - 0.5) for index in range(gaps + 1))
    return [
        Obstacle(x + east * on_m, y + north * on_m, cells.level[row], width_m / 2.0, FOR_EVER)
        for on_m in offsets
    ]
