"""Joins tiles into a `Mesh`, and swaps some of a mesh's tiles for others."""

import functools
from collections.abc import Mapping
from typing import NamedTuple

import attrs
import numpy as np

from vw_runtime.city.graph import lowest_connected
from vw_runtime.city.model import City, Tiles, read_only
from vw_runtime.city.tiles.borders import border_stretches
from vw_runtime.city.tiles.format import Key, extent, outlines, ranges, starts
from vw_runtime.core.jit import Ints, Table
from vw_runtime.navigation.mesh import CELL, EDGE, TILE_M, WALL, Mesh


class Patch(NamedTuple):
    """Cells that know only their neighbours in the same tile. Their edges are in cell order."""

    cells: Table
    edges: Table


@attrs.frozen(eq=False, slots=False)
class Stitched:
    """A bake's mesh, which every world on that city shares."""

    mesh: Mesh

    @functools.cached_property
    def parts(self) -> tuple[Ints, Ints]:
        """Each cell's connected part of its tile; and a pair of cells wherever parts meet."""
        cells, edges = self.mesh.cells, self.mesh.edges
        pairs = np.array([_owners(cells), edges["neighbour"]])
        pairs = pairs[:, pairs[1] > pairs[0]]
        inner = cells["tile"][pairs[0]] == cells["tile"][pairs[1]]
        _, part = np.unique(lowest_connected(len(cells), pairs[:, inner].T), return_inverse=True)
        one, other = part[pairs[:, ~inner]]
        _, first = np.unique(one * len(cells) + other, return_index=True)
        return part, pairs[:, ~inner][:, first]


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


def patches_of(tiles: Tiles) -> dict[Key, Patch]:
    """One for each tile, for far less than a `patch_of` each."""
    cells, edges = patch_of(tiles)
    rows = tiles.rows
    first_cell, first_edge = starts(rows["cell_count"]), starts(rows["corner_count"])
    cells["first_edge"] -= np.repeat(first_edge, rows["cell_count"])
    edges["neighbour"] -= np.repeat(first_cell, rows["corner_count"]) * (edges["neighbour"] != WALL)
    each = map(Patch, np.split(cells, first_cell[1:]), np.split(edges, first_edge[1:]))
    return dict(zip(rows[["row", "column"]].tolist(), each, strict=False))


def stitch(city: City, tiles: Tiles) -> Stitched:
    west, south, east, north = extent(city)
    columns, rows = east - west + 1, north - south + 1
    cells, edges = patch_of(tiles)
    index = (tiles.rows["row"] - south) * columns + tiles.rows["column"] - west
    cells["tile"] = np.repeat(index, tiles.rows["cell_count"])
    edges = _join(cells, edges, np.arange(len(cells)))
    counts = np.bincount(cells["tile"], minlength=columns * rows)
    tile_cells = np.column_stack([starts(counts), np.cumsum(counts)])
    owner = _owners(cells)
    onward = edges["neighbour"] > owner
    pairs = np.array([owner[onward], edges["neighbour"][onward]])
    cells["piece"] = lowest_connected(len(cells), pairs.T)
    tables = map(read_only, (tile_cells, cells, edges))
    return Stitched(Mesh(west * TILE_M, south * TILE_M, columns, rows, *tables))


def with_patches(baked: Stitched, patches: Mapping[Key, Patch]) -> Mesh:
    """A copy with those tiles replaced. Other cells keep their numbers; new ones come last."""
    mesh = baked.mesh
    by_tile = {_index(mesh, key): patches[key] for key in sorted(patches)}
    by_tile.pop(-1, None)
    if not by_tile:
        return mesh
    around = {
        _index(mesh, (row + north, column + east))
        for row, column in patches
        for north, east in ((0, 1), (1, 0), (0, -1), (-1, 0))
    }
    beside, dead = _cells_of(mesh, sorted(around - {-1, *by_tile})), _cells_of(mesh, [*by_tile])
    tile_cells, count = mesh.tile_cells.copy(), len(mesh.cells)
    parts = [_cut_loose(mesh, beside, dead)]
    for tile, patch in by_tile.items():
        parts.append(_renumbered(patch, tile, count))
        tile_cells[tile] = count, count + len(patch.cells)
        count += len(patch.cells)
    near = _joined([part.cells for part in parts])
    numbers = np.concatenate([beside, np.arange(len(mesh.cells), count)])
    edges = _join(near, _joined([part.edges for part in parts]), numbers)
    near["first_edge"] += len(mesh.edges)
    cells = _joined([mesh.cells, near[len(beside) :]])
    cells[beside] = near[: len(beside)]
    cells["piece"] = _pieces(baked, count, dead, numbers[_owners(near)], edges["neighbour"])
    edges = _joined([mesh.edges, edges])
    return mesh._replace(
        tile_cells=read_only(tile_cells), cells=read_only(cells), edges=read_only(edges)
    )


def _joined(tables: list[Table]) -> Table:
    """As bytes, since numpy would copy them a column at a time."""
    return np.concatenate([np.frombuffer(each, np.uint8) for each in tables]).view(tables[0].dtype)


def _index(mesh: Mesh, key: Key) -> int:
    row, column = key[0] - round(mesh.south / TILE_M), key[1] - round(mesh.west / TILE_M)
    return (
        row * mesh.columns + column if 0 <= row < mesh.rows and 0 <= column < mesh.columns else -1
    )


def _cells_of(mesh: Mesh, tiles: list[int]) -> Ints:
    first, end = mesh.tile_cells[tiles].T
    return ranges(first, end - first)


def _cut_loose(mesh: Mesh, numbers: Ints, dead: Ints) -> Patch:
    cells = mesh.cells[numbers]
    edges = mesh.edges[ranges(cells["first_edge"], cells["edge_count"])]
    edges["neighbour"][np.isin(edges["neighbour"], dead)] = WALL
    return Patch(cells, edges)


def _renumbered(patch: Patch, tile: int, first_cell: int) -> Patch:
    cells, edges = patch.cells.copy(), patch.edges.copy()
    cells["tile"] = tile
    edges["neighbour"][edges["neighbour"] != WALL] += first_cell
    return Patch(cells, edges)


def _pieces(baked: Stitched, count: int, dead: Ints, owners: Ints, neighbours: Ints) -> Ints:
    """From the parts of tiles, which are far fewer than cells. A dead cell's piece is -1."""
    part, pairs = baked.parts
    total = int(part.max(initial=-1)) + 1 + count - len(part)
    part = np.concatenate([part, np.arange(total - (count - len(part)), total)])
    pairs = np.hstack([pairs, np.array([owners, neighbours])[:, neighbours != WALL]])
    piece = lowest_connected(total, part[pairs[:, ~np.isin(pairs, dead).any(axis=0)]].T)[part]
    piece[dead] = -1
    return piece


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
