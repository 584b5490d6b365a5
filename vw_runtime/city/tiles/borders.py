"""How tiles meet: edges on a shared border join wherever they overlap on one level."""

from typing import NamedTuple

import numpy as np

from vw_runtime.city.graph import lowest_connected
from vw_runtime.city.model import Floats, Ints, Tiles
from vw_runtime.city.tiles.format import TILE_M, outlines, ranges, starts


class Stretches(NamedTuple):
    """Border edges, cut wherever the edge opposite changes. Sorted by edge, and then along it."""

    edge: Ints
    opposite: Ints  # An edge, or -1.
    upright: Ints  # Whether `start_m` and `end_m` are values of y, not of x.
    start_m: Floats
    end_m: Floats


def border_stretches(x0: Floats, y0: Floats, x1: Floats, y1: Floats, level: Ints) -> Stretches:
    """Of the given edges, those that lie on a border between tiles."""
    line = np.where(x0 == x1, x0, y0) / TILE_M
    edge = np.flatnonzero(((x0 == x1) != (y0 == y1)) & (line == np.floor(line)))
    upright = x0[edge] == x1[edge]
    ends_m = np.where(upright, [y0[edge], y1[edge]], [x0[edge], x1[edge]]).ravel()
    track = np.tile((line[edge].astype(np.int64) * 256 + level[edge]) * 2 + upright, 2)
    order = np.lexsort((ends_m, track))
    is_new = np.ones(len(order), np.bool_)
    is_new[1:] = (np.diff(ends_m[order]) != 0) | (np.diff(track[order]) != 0)
    marks_m, mark = ends_m[order][is_new], np.empty(len(order), np.int64)
    mark[order] = np.cumsum(is_new) - 1
    start, end = mark.reshape(2, -1)
    counts = np.abs(end - start)
    own = np.repeat(np.arange(len(edge)), counts)
    step = np.sign(end - start)[own]
    first = start[own] + step * ranges(np.zeros_like(counts), counts)
    gap, side = np.minimum(first, first + step), (step > 0).astype(np.int64)
    holder = np.full((2, len(marks_m)), -1)
    holder[side, gap] = edge[own]
    return Stretches(
        edge[own], holder[1 - side, gap], upright[own], marks_m[first], marks_m[first + step]
    )


def piece_areas_m2(tiles: Tiles) -> Floats:
    """The area of each connected piece, largest first."""
    x, y, following, across = outlines(tiles)
    counts = tiles.cells["corner_count"].astype(np.int64)
    cell = np.repeat(np.arange(len(counts)), counts)
    walls = np.flatnonzero(across < 0)
    after, level = following[walls], tiles.cells["level"][cell[walls]]
    found = border_stretches(x[walls], y[walls], x[after], y[after], level)
    met, inner = found.opposite >= 0, across > cell
    within = np.column_stack([cell[inner], across[inner]])
    between = cell[walls[np.column_stack([found.edge[met], found.opposite[met]])]]
    piece = lowest_connected(len(counts), np.concatenate([within, between]))
    doubled = np.add.reduceat((x - x[following]) * (y + y[following]), starts(counts))
    areas_m2 = np.bincount(piece, doubled / 2)
    return np.asarray(np.sort(areas_m2[areas_m2 > 0])[::-1], np.float64)
