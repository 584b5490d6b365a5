"""Merges triangles into convex cells, and writes those as tiles in an order that is their own."""

import numpy as np

from vw_runtime.city.graph import lowest_connected
from vw_runtime.city.model import CORNER, TILE, TILE_CELL, Flags, Ints, Table, Tiles
from vw_runtime.city.tiles.format import TILE_UNITS, starts
from vw_runtime.city.tiles.triangles import Triangles


def tiles_of(triangles: Triangles) -> Tiles:
    corners, twin, kind = triangles
    following, kept = _merge(triangles)
    gone = np.flatnonzero(~kept)
    group = np.repeat(lowest_connected(len(kind), np.column_stack([gone, twin[gone]]) // 3), 3)
    sides = np.flatnonzero(kept)
    sides = sides[np.lexsort((corners[sides, 1], corners[sides, 0], group[sides]))]
    _, first, counts = np.unique(group[sides], return_index=True, return_counts=True)
    first = sides[first]
    keys = np.column_stack([kind[first // 3], corners[first], corners[following[first]]])
    order = np.lexsort(keys.T[::-1])
    first, counts, kind = first[order], counts[order], kind[first[order] // 3]
    sides = _rings(first, counts, following)

    rows, tile = _tile_rows(kind[:, :2], counts)
    cells = np.zeros(len(first), TILE_CELL)
    cells["corner_count"] = counts
    cells["level"], cells["surface"], cells["door"] = kind[:, 2:].T
    local = np.full(len(twin) + 1, -1)  # The spare entry serves the sides that have no twin.
    local[sides] = np.repeat(np.arange(len(first)) - starts(rows["cell_count"])[tile], counts)
    table = np.zeros(len(sides), CORNER)
    origins = np.repeat(kind[:, 1::-1], counts, axis=0) * TILE_UNITS
    table["x"], table["y"] = (corners[sides] - origins).T
    table["across"] = local[twin[sides]]
    return Tiles(rows, cells, table)


def open_tiles(keys: Ints, surface: int) -> Tiles:
    """Tiles that are one square of ground each."""
    rows, _ = _tile_rows(keys, np.full(len(keys), 4))
    cells = np.zeros(len(keys), TILE_CELL)
    cells["corner_count"], cells["surface"], cells["door"] = 4, surface, -1
    square = [(0, 0, -1), (TILE_UNITS, 0, -1), (TILE_UNITS, TILE_UNITS, -1), (0, TILE_UNITS, -1)]
    return Tiles(rows, cells, np.tile(np.array(square, CORNER), len(keys)))


def _merge(triangles: Triangles) -> tuple[Ints, Flags]:
    """Removes, longest first, each inner edge that leaves both of its corners convex."""
    corners, twin, kind = triangles
    every = np.arange(len(twin))
    following, previous = every - every % 3 + (every + 1) % 3, every - every % 3 + (every + 2) % 3
    along = corners[following] - corners
    one = np.flatnonzero((twin > every) & (kind[every // 3] == kind[twin // 3]).all(axis=1))
    squared = along[one, 0] * along[one, 0] + along[one, 1] * along[one, 1]
    middle = corners[one] + corners[twin[one]]
    one = one[np.lexsort((middle[:, 1], middle[:, 0], squared))]
    kept = np.ones(len(twin), np.bool_)
    while len(one):
        pair = np.array([one, twin[one]])
        before, after = along[previous[pair]], along[following[pair[::-1]]]
        turn = before[..., 0] * after[..., 1] - before[..., 1] * after[..., 0]
        onward = before[..., 0] * after[..., 0] + before[..., 1] * after[..., 1] > 0
        pair = pair[:, ((turn > 0) | ((turn == 0) & onward)).all(axis=0)]
        # Two edges that share a corner cannot go in the same round.
        rank = np.full(len(twin), -1)
        rank[pair] = np.arange(pair.shape[1])
        rival = np.maximum(rank[previous[pair]], rank[following[pair]]).max(axis=0)
        wins = rank[pair[0]] > rival
        one, pair = pair[0, ~wins], pair[:, wins]
        into, out_of = previous[pair], following[pair[::-1]]
        following[into], previous[out_of], kept[pair] = out_of, into, False
    return following, kept


def _rings(first: Ints, counts: Ints, following: Ints) -> Ints:
    sides = np.empty(int(counts.sum()), np.int64)  # portable: integers
    side, slot, left = first, starts(counts), counts
    while len(side):
        sides[slot] = side
        more = left > 1
        side, slot, left = following[side[more]], slot[more] + 1, left[more] - 1
    return sides


def _tile_rows(keys: Ints, corner_counts: Ints) -> tuple[Table, Ints]:
    """From each cell's tile, in order: the tiles, and which of them each cell is in."""
    is_first = np.ones(len(keys), np.bool_)
    is_first[1:] = (keys[1:] != keys[:-1]).any(axis=1)
    tile = np.cumsum(is_first) - 1
    rows = np.zeros(np.count_nonzero(is_first), TILE)
    rows["row"], rows["column"] = keys[is_first].T
    rows["cell_count"], rows["corner_count"] = np.bincount(tile), np.bincount(tile, corner_counts)
    return rows, tile
