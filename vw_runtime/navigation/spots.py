"""Spots: evenly spaced standing places along the pavement graph, indexed by grid cell.

They answer "where could someone be?" and "where is the nearest pavement?" at a cost that does not
grow with the city. Pieces of the graph too small to walk about in have no spots.
"""

from typing import NamedTuple

import numpy as np

from vw_runtime.city.model import City, Surface
from vw_runtime.city.sight import SightGrid, first_blocker
from vw_runtime.city.tiles.format import ranges
from vw_runtime.core.jit import Ints, Table, helper, kernel
from vw_runtime.core.maths import length

SPACING_M = 3.0
_SMALLEST_CELL_M = 16.0
_MOST_CELLS = 1 << 20
_SMALLEST_PIECE_M = 500.0

SPOT = np.dtype([("x", "f8"), ("y", "f8"), ("link", "i8"), ("level", "i8"), ("resting", "i8")])


class SpotGrid(NamedTuple):
    """Get it by `city.derived(spot_grid)`. Cells are numbered row by row."""

    west: float
    south: float
    cell_m: float
    columns: int
    rows: int
    first_spot: Ints  # For each cell, with a last entry for the end.
    spots: Table  # `resting` is 0 where nobody should be put down, such as in the road.


def spot_grid(city: City) -> SpotGrid:
    return gridded(_spots_along_links(city))


def gridded(spots: Table) -> SpotGrid:
    """Any table with `x` and `y`, sorted into cells."""
    west, south = float(spots["x"].min(initial=0.0)), float(spots["y"].min(initial=0.0))
    width_m = float(spots["x"].max(initial=0.0)) - west
    height_m = float(spots["y"].max(initial=0.0)) - south
    cell_m = _SMALLEST_CELL_M
    while (width_m / cell_m + 1) * (height_m / cell_m + 1) > _MOST_CELLS:
        cell_m *= 2.0
    columns, rows = int(width_m / cell_m) + 1, int(height_m / cell_m) + 1
    cells = ((spots["y"] - south) / cell_m).astype(np.int64) * columns
    cells += ((spots["x"] - west) / cell_m).astype(np.int64)
    first_spot = np.zeros(columns * rows + 1, np.int64)
    first_spot[1:] = np.cumsum(np.bincount(cells, minlength=columns * rows))
    spots = spots[np.argsort(cells, kind="stable")]
    return SpotGrid(west, south, cell_m, columns, rows, first_spot, spots)


def _spots_along_links(city: City) -> Table:
    nodes, links = city.graph.nodes, city.graph.links
    piece = nodes["component"][links["start"]]
    piece_m = np.bincount(piece, links["length_m"])[piece] / 2.0
    usable = (links["start"] < links["end"]) & ((piece == 0) | (piece_m >= _SMALLEST_PIECE_M))
    chosen = np.flatnonzero(usable)
    counts = np.maximum((links["length_m"][chosen] / SPACING_M + 0.5).astype(np.int64), 1)
    link = np.repeat(chosen, counts)
    step = ranges(np.zeros_like(counts), counts)
    along = (step + 0.5) / np.repeat(counts, counts)
    spots = np.zeros(len(link), SPOT)
    for axis in ("x", "y"):
        start, end = nodes[axis][links["start"][link]], nodes[axis][links["end"][link]]
        spots[axis] = start + (end - start) * along
    spots["link"], spots["level"] = link, links["level"][link]
    unfit = (Surface.ROAD, Surface.CROSSING, Surface.INTERIOR)
    spots["resting"] = ~np.isin(links["surface"][link], unfit)
    return spots


@helper
def rows_near(grid: SpotGrid, y: float, radius_m: float) -> tuple[int, int]:
    """The range of grid rows that a circle touches."""
    first = max(int((y - radius_m - grid.south) // grid.cell_m), 0)
    return first, min(int((y + radius_m - grid.south) // grid.cell_m) + 1, grid.rows)


@helper
def spots_in_row(grid: SpotGrid, row: int, x: float, y: float, radius_m: float) -> tuple[int, int]:
    """The range of spots in those cells of one grid row that a circle touches."""
    gap = max(abs(grid.south + (row + 0.5) * grid.cell_m - y) - grid.cell_m / 2.0, 0.0)
    reach = np.sqrt(max(radius_m * radius_m - gap * gap, 0.0))
    first = max(int((x - reach - grid.west) // grid.cell_m), 0)
    last = min(int((x + reach - grid.west) // grid.cell_m) + 1, grid.columns)
    if first >= last:
        return 0, 0
    return grid.first_spot[row * grid.columns + first], grid.first_spot[row * grid.columns + last]


@kernel
def nearest_spot(
    grid: SpotGrid,
    sight: SightGrid,
    x: float,
    y: float,
    level: int,
    aim_x: float,
    aim_y: float,
    farthest_m: float,
) -> int:
    """The spot nearest to the aim, among those on this level in sight of (x, y); or -1."""
    radius_m = grid.cell_m / 2.0
    while True:
        radius_m = min(radius_m, farthest_m)
        best, best_m = -1, radius_m
        first_row, last_row = rows_near(grid, aim_y, radius_m)
        for row in range(first_row, last_row):
            first, last = spots_in_row(grid, row, aim_x, aim_y, radius_m)
            for index in range(first, last):
                spot = grid.spots[index]
                distance_m = length(spot["x"] - aim_x, spot["y"] - aim_y)
                if distance_m >= best_m or spot["level"] != level:
                    continue
                if level != 0 or first_blocker(sight, x, y, spot["x"], spot["y"]) < 0:
                    best, best_m = index, distance_m
        if best >= 0 or radius_m >= farthest_m:
            return best
        radius_m *= 3.0
