"""Sight lines: which wall a straight line meets first, and which building holds a point.

Only walls block, so a line that stays inside one building is clear. A line that ends exactly on
a wall (at a door, say) is clear too; one that passes exactly through a corner is blocked.
"""

import math
from typing import NamedTuple

import numpy as np

from vw_runtime.city.model import City
from vw_runtime.core.jit import Floats, Ints, helper, kernel

_SMALLEST_CELL_M = 12.0
_MARGIN_M = 1e-5  # Rounding cannot hide a wall that lies on the border of two cells.
_CELLS_PER_WALL = 8


class SightGrid(NamedTuple):
    """A city's walls in square cells, numbered row by row. Get it by `city.derived(sight_grid)`."""

    west: float
    south: float
    cell_m: float
    columns: int
    rows: int
    walls: Floats  # (n, 4): x0, y0, x1, y1, in order of building.
    first_wall: Ints  # For each building, with a last entry for the end.
    walls_by_cell: Ints  # See `_bucket`.
    buildings_by_cell: Ints
    owners: Ints  # The building of each wall.


def sight_grid(city: City) -> SightGrid:
    """Index every ring of every building."""
    walls, owners = _walls(city)
    first_wall = np.searchsorted(owners, np.arange(len(city.buildings) + 1)).astype(np.int64)
    if not len(walls):
        empty = np.array([2, 2], np.int64)
        return SightGrid(0.0, 0.0, _SMALLEST_CELL_M, 1, 1, walls, first_wall, empty, empty, owners)
    low = np.minimum(walls[:, :2], walls[:, 2:]) - _MARGIN_M
    high = np.maximum(walls[:, :2], walls[:, 2:]) + _MARGIN_M
    corner = np.array([low[:, 0].min(), low[:, 1].min()])
    low, high = low - corner, high - corner
    cell_m = _cell_size_m(low, high)
    first, last = (low / cell_m).astype(np.int64), (high / cell_m).astype(np.int64)
    columns, rows = int(last[:, 0].max()) + 1, int(last[:, 1].max()) + 1
    building_first = np.minimum.reduceat(first, first_wall[:-1])
    building_last = np.maximum.reduceat(last, first_wall[:-1])
    return SightGrid(
        west=float(corner[0]),
        south=float(corner[1]),
        cell_m=cell_m,
        columns=columns,
        rows=rows,
        walls=walls,
        first_wall=first_wall,
        walls_by_cell=_bucket(first, last, columns, rows),
        buildings_by_cell=_bucket(building_first, building_last, columns, rows),
        owners=owners,
    )


def _walls(city: City) -> tuple[Floats, Ints]:
    shapes = city.buildings
    ring_owners = np.repeat(np.arange(len(shapes), dtype=np.int64), shapes.rows["ring_count"])
    owners = np.repeat(ring_owners, np.diff(shapes.ring_starts) - 1)
    starts = np.delete(np.arange(len(shapes.points)), shapes.ring_starts[1:] - 1)
    return np.hstack([shapes.points[starts], shapes.points[starts + 1]]), owners


def _cell_size_m(low: Floats, high: Floats) -> float:
    """Small cells, unless a sparse map or very long walls would make the index huge."""
    allowance = _CELLS_PER_WALL * len(low) + 4096
    width_m, height_m = high[:, 0].max(), high[:, 1].max()
    cell_m = _SMALLEST_CELL_M
    while (width_m // cell_m + 1) * (height_m // cell_m + 1) > allowance:
        cell_m *= 2.0
    while True:
        spans = ((high - low) / cell_m).astype(np.int64) + 1
        if (spans[:, 0] * spans[:, 1]).sum() <= allowance:  # portable: integers
            return cell_m
        cell_m *= 2.0


def _bucket(first: Ints, last: Ints, columns: int, rows: int) -> Ints:
    """Which boxes touch each cell: those of cell `c` are `index[index[c]:index[c + 1]]`."""
    spans = last - first + 1
    counts = spans[:, 0] * spans[:, 1]
    boxes = np.repeat(np.arange(len(first)), counts)
    row, column = np.divmod(
        np.arange(len(boxes)) - (np.cumsum(counts) - counts)[boxes], spans[boxes, 0]
    )
    cells = (first[boxes, 1] + row) * columns + first[boxes, 0] + column
    ends = np.cumsum(np.bincount(cells, minlength=columns * rows))
    starts = np.concatenate([[0], ends]) + columns * rows + 1
    return np.concatenate([starts, boxes[np.argsort(cells, kind="stable")]]).astype(np.int64)


@helper
def _crossing(walls: Floats, wall: int, x0: float, y0: float, x1: float, y1: float) -> float:
    """How far along the line it crosses the wall, from 0 to 1; or 2 if it does not."""
    ax, ay, bx, by = walls[wall, 0], walls[wall, 1], walls[wall, 2], walls[wall, 3]
    side_a = (x1 - x0) * (ay - y0) - (y1 - y0) * (ax - x0)
    side_b = (x1 - x0) * (by - y0) - (y1 - y0) * (bx - x0)
    if min(side_a, side_b) > 0.0 or max(side_a, side_b) < 0.0:
        return 2.0
    before = (bx - ax) * (y0 - ay) - (by - ay) * (x0 - ax)
    after = (bx - ax) * (y1 - ay) - (by - ay) * (x1 - ax)
    if min(before, after) >= 0.0 or max(before, after) <= 0.0:
        return 2.0
    return float(before / (before - after))


@helper
def _cell(position: float, count: int) -> int:
    return int(min(max(position, 0.0), count - 1.0))


@helper
def first_blocker(grid: SightGrid, x0: float, y0: float, x1: float, y1: float) -> int:
    """The first building whose wall the line from (x0, y0) to (x1, y1) crosses, or -1."""
    # In cell units, with u along the line's longer axis: each strip of u has few cells to visit.
    u, v = (x0 - grid.west) / grid.cell_m, (y0 - grid.south) / grid.cell_m
    du, dv = (x1 - x0) / grid.cell_m, (y1 - y0) / grid.cell_m
    strips, lanes, strip_stride, lane_stride = grid.columns, grid.rows, 1, grid.columns
    if abs(dv) > abs(du):
        u, v, du, dv = v, u, dv, du
        strips, lanes, strip_stride, lane_stride = lanes, strips, lane_stride, strip_stride
    if du == 0.0 or not math.isfinite(u + v + du + dv):
        return -1
    index, walls = grid.walls_by_cell, grid.walls
    step = 1 if du > 0.0 else -1
    nearest, nearest_wall = 2.0, -1
    for strip in range(_cell(u, strips), _cell(u + du, strips) + step, step):
        near = min(max((strip - u) / du, 0.0), 1.0)
        far = min(max((strip + 1 - u) / du, 0.0), 1.0)
        v_near, v_far = v + dv * near, v + dv * far
        for lane in range(_cell(min(v_near, v_far), lanes), _cell(max(v_near, v_far), lanes) + 1):
            cell = strip * strip_stride + lane * lane_stride
            for entry in range(index[cell], index[cell + 1]):
                along = _crossing(walls, index[entry], x0, y0, x1, y1)
                if along < nearest:
                    nearest, nearest_wall = along, index[entry]
        if nearest <= max(near, far):
            break
    return int(grid.owners[nearest_wall]) if nearest_wall >= 0 else -1


@helper
def inside_building(grid: SightGrid, x: float, y: float) -> int:
    """The first building that holds the point, or -1. A courtyard is outside."""
    column, row = (x - grid.west) / grid.cell_m, (y - grid.south) / grid.cell_m
    if not (0.0 <= column < grid.columns and 0.0 <= row < grid.rows):
        return -1
    index, walls = grid.buildings_by_cell, grid.walls
    cell = int(row) * grid.columns + int(column)
    for entry in range(index[cell], index[cell + 1]):
        building = index[entry]
        inside = False
        for wall in range(grid.first_wall[building], grid.first_wall[building + 1]):
            ax, ay, bx, by = walls[wall, 0], walls[wall, 1], walls[wall, 2], walls[wall, 3]
            if (ay > y) != (by > y) and x < ax + (bx - ax) * (y - ay) / (by - ay):
                inside = not inside
        if inside:
            return int(building)
    return -1


@kernel
def is_clear(grid: SightGrid, x0: float, y0: float, x1: float, y1: float) -> bool:
    """Whether no wall stands between two points. Pass floats: integers compile it again."""
    return first_blocker(grid, x0, y0, x1, y1) < 0


@kernel
def building_at(grid: SightGrid, x: float, y: float) -> int:
    """`inside_building`, for Python to call."""
    return inside_building(grid, x, y)
