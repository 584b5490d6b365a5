"""Joins tiles into a `Mesh`, and swaps some of a mesh's tiles for others."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from vw_runtime.city.model import City, Tiles, read_only
from vw_runtime.city.tiles.borders import border_stretches, components
from vw_runtime.city.tiles.format import Key, outlines, ranges, starts
from vw_runtime.core.jit import Ints, Table
from vw_runtime.navigation.mesh import CELL, EDGE, TILE_M, WALL, Mesh

_MARGIN_M = 16.0  # Ways are wider than their middles, and a cleared plot than its building.


class Patch(NamedTuple):
    """Cells that know only their neighbours in the same tile. Their edges are in cell order."""

    cells: Table
    edges: Table


def patch_of(tiles: Tiles) -> Patch:
    x, y, following, across = outlines(tiles)
    cells, edges = np.zeros(len(tiles.cells), CELL), np.empty(len(x), EDGE)
    cells["edge_count"] = tiles.cells["corner_count"]
    cells["first_edge"] = starts(cells["edge_count"])
    for name in ("surface", "level", "door"):
        cells[name] = tiles.cells[name]
    edges["x0"], edges["y0"], edges["x1"], edges["y1"] = x, y, x[following], y[following]
    edges["neighbour"] = across
    return Patch(cells, edges)


def stitch(city: City, tiles: Tiles) -> Mesh:
    box = np.array(city.bounds) + np.array([-1, -1, 1, 1]) * _MARGIN_M
    west, south, east, north = np.floor(box / TILE_M).astype(np.int64).tolist()
    columns, rows = east - west + 1, north - south + 1
    cells, edges = patch_of(tiles)
    index = (tiles.rows["row"] - south) * columns + tiles.rows["column"] - west
    cells["tile"] = np.repeat(index, tiles.rows["cell_count"])
    edges = _join(cells, edges, np.arange(len(cells)))
    counts = np.bincount(cells["tile"], minlength=columns * rows)
    tile_cells = np.column_stack([starts(counts), np.cumsum(counts)])
    owner = _owners(cells)
    onward = edges["neighbour"] > owner
    cells["piece"] = components(len(cells), owner[onward], edges["neighbour"][onward])
    tables = map(read_only, (tile_cells, cells, edges))
    return Mesh(west * TILE_M, south * TILE_M, columns, rows, *tables)


def _owners(cells: Table) -> Ints:
    return np.repeat(np.arange(len(cells)), cells["edge_count"])


def _join(cells: Table, edges: Table, numbers: Ints) -> Table:
    """Splits and links the walls that face each other over a border, and re-indexes `cells`."""
    owner, walls = _owners(cells), np.flatnonzero(edges["neighbour"] == WALL)
    x0, y0, x1, y1 = (edges[name][walls] for name in ("x0", "y0", "x1", "y1"))
    found = border_stretches(x0, y0, x1, y1, cells["level"][owner[walls]])
    copies = np.bincount(walls[found.edge], minlength=len(edges))
    on_border = copies > 0
    copies = np.maximum(copies, 1)
    edges, slots = np.repeat(edges, copies), np.flatnonzero(np.repeat(on_border, copies))
    for axis, own in (("x", found.upright == 0), ("y", found.upright != 0)):
        edges[f"{axis}0"][slots[own]] = found.start_m[own]
        edges[f"{axis}1"][slots[own]] = found.end_m[own]
    facing = numbers[owner[walls[found.opposite]]]
    edges["neighbour"][slots] = np.where(found.opposite < 0, WALL, facing)
    cells["edge_count"] = np.bincount(owner, copies, len(cells))
    cells["first_edge"] = starts(cells["edge_count"])
    return edges
