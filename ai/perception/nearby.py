"""Who is near someone. A grid, made at most once a frame, keeps the cost to those who are."""

import math

import attrs
import numpy as np

from vw_runtime import System, World
from vw_runtime.core.codec import derived
from vw_runtime.core.jit import Ints, Table, helper, inlined, kernel
from vw_runtime.core.maths import length
from vw_runtime.motion.bodies import FREE, Bodies

_CELL_M = 8.0
_SIDE = 64  # In cells. The grid wraps round, so it serves a city of any size.
_HEADS = _SIDE * _SIDE


@inlined
def _cell(metres: float) -> int:
    return math.floor(metres / _CELL_M)


@helper
def new_grid(rows: Table) -> Ints:
    """Linked lists: the first row of each cell, then the next after each row; -1 ends them."""
    return np.full(_HEADS + len(rows), -1, np.int64)


@inlined
def enter(grid: Ints, rows: Table, row: int) -> None:
    head = _cell(rows[row]["y"]) % _SIDE * _SIDE + _cell(rows[row]["x"]) % _SIDE
    grid[_HEADS + row] = grid[head]
    grid[head] = row


@helper
def gather(grid: Ints, rows: Table, row: int, radius_m: float, found: Ints) -> int:
    """Put the grid's other rows within the radius into `found`, and return how many."""
    x, y, count = rows[row]["x"], rows[row]["y"], 0
    west, south = _cell(x - radius_m), _cell(y - radius_m)
    for north in range(south, min(_cell(y + radius_m) + 1, south + _SIDE)):
        for east in range(west, min(_cell(x + radius_m) + 1, west + _SIDE)):
            other = grid[north % _SIDE * _SIDE + east % _SIDE]
            while other >= 0:
                if other != row and length(rows[other]["x"] - x, rows[other]["y"] - y) <= radius_m:
                    found[count] = other
                    count += 1
                other = grid[_HEADS + other]
    return count


@kernel
def _everyone(rows: Table) -> Ints:
    grid = new_grid(rows)
    for row in range(len(rows)):
        if rows[row]["kind"] != FREE:
            enter(grid, rows, row)
    return grid


@kernel
def _on_the_level(grid: Ints, rows: Table, row: int, radius_m: float) -> Ints:
    found, kept = np.empty(len(rows), np.int64), 0
    for index in range(gather(grid, rows, row, radius_m, found)):
        other = rows[found[index]]
        if other["kind"] != FREE and other["level"] == rows[row]["level"]:
            found[kept] = found[index]
            kept += 1
    return found[:kept]


@attrs.define(eq=False)
class NearbyGrid(System):
    _grid: Ints | None = derived()
    _in_control: bool = derived(bool)  # Nobody walks meanwhile, so one grid serves.

    def fingerprint(self) -> object:
        return None

    def control(self, world: World) -> None:
        self._grid, self._in_control = None, True

    def pre_physics(self, world: World) -> None:
        self._in_control = False

    def grid(self, world: World) -> Ints:
        """Whoever spawns later in this control phase is found from the next."""
        if self._grid is None or not self._in_control:
            self._grid = _everyone(world.get(Bodies).rows)
        return self._grid


def gap_m(world: World, row: int, other: int) -> float:
    """Between two people, along the ground."""
    cells = world.get(Bodies).cells
    return length(cells.x[row] - cells.x[other], cells.y[row] - cells.y[other])


def near(world: World, row: int, radius_m: float) -> list[int]:
    """The other rows within the radius, on the same level, in order."""
    grid = world.get(NearbyGrid).grid(world)
    return sorted(_on_the_level(grid, world.get(Bodies).rows, row, float(radius_m)).tolist())
