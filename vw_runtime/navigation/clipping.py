"""Takes obstacles and locked doorways out of a tile's cells, without building the tile again."""

import numpy as np

from vw_runtime.city.tiles.format import starts
from vw_runtime.core.jit import Floats, Ints, Table, lean_kernel
from vw_runtime.core.maths import direction
from vw_runtime.navigation.mesh import EDGE, WALL
from vw_runtime.navigation.stitching import Patch

_SIDES = 8
_NORMALS = [direction(360.0 * (side + 0.5) / _SIDES) for side in range(_SIDES)]
_ON_LINE_M = 1e-6
_CLEAR, _CUT, _SWALLOWED = range(3)  # What a disc does to a cell.

Point = tuple[float, float]
Line = tuple[float, float, float]  # A unit normal, and how far along it the line is.
Ring = list[tuple[Point, int]]  # Corners, each with the original cell beyond the edge it starts.


def without_doorways(patch: Patch, doors: tuple[int, ...]) -> Patch:
    shut = np.isin(patch.cells["door"], doors).tolist()
    return _patch(patch, [[] if shut[i] else own for i, own in enumerate(_pieces(patch))])


def without_disc(patch: Patch, x: float, y: float, level: int, radius_m: float) -> Patch:
    """Cuts out the octagon that holds the disc."""
    lines = [(east, north, east * x + north * y + radius_m) for east, north in _NORMALS]
    fates = np.empty(len(patch.cells), np.int64)
    _judge_cells(patch.cells, patch.edges, level, np.array(lines), fates)
    if not fates.any():
        return patch
    if fates.min() == _SWALLOWED:
        return Patch(patch.cells[:0], patch.edges[:0])
    pieces = _pieces(patch)
    for cell, fate in enumerate(fates.tolist()):
        if fate == _SWALLOWED:
            pieces[cell].clear()
        elif fate == _CUT:
            _carve(pieces, cell, lines)
    return _patch(patch, pieces)


@lean_kernel
def _judge_cells(cells: Table, edges: Table, level: int, lines: Floats, fates: Ints) -> None:
    for index in range(len(cells)):
        cell = cells[index]
        fate = _SWALLOWED if cell["level"] == level else _CLEAR
        for side in range(_SIDES):
            least_m, most_m = np.inf, -np.inf
            for edge in range(cell["first_edge"], cell["first_edge"] + cell["edge_count"]):
                x, y = edges[edge]["x0"], edges[edge]["y0"]
                gap_m = lines[side, 0] * x + lines[side, 1] * y - lines[side, 2]
                least_m, most_m = min(least_m, gap_m), max(most_m, gap_m)
            if least_m >= -_ON_LINE_M:
                fate = _CLEAR
            elif most_m > _ON_LINE_M:
                fate = min(fate, _CUT)
        fates[index] = fate


def _beyond(line: Line, point: Point) -> float:
    return line[0] * point[0] + line[1] * point[1] - line[2]


def _carve(pieces: list[list[Ring]], cell: int, lines: list[Line]) -> None:
    """Slices off what lies beyond each line in turn. What is left is inside them all, and goes."""
    own = pieces[cell]
    for line in lines:
        east, north, along_m = line
        gaps_m = [east * x + north * y - along_m for (x, y), _ in own[-1]]
        if min(gaps_m) >= -_ON_LINE_M:
            return
        if max(gaps_m) > _ON_LINE_M:
            _add_crossings(pieces, cell, line)
            ring = own.pop()
            own += [_half(ring, line, 1.0, cell), _half(ring, line, -1.0, cell)]
    own.pop()


def _add_crossings(pieces: list[list[Ring]], cell: int, line: Line) -> None:
    """Gives the cell's last piece a corner where each edge crosses the line; its neighbours too."""
    ring = pieces[cell][-1]
    for start, end, across in _edges(ring):
        before, after = _beyond(line, start), _beyond(line, end)
        if min(before, after) < -_ON_LINE_M and max(before, after) > _ON_LINE_M:
            share = before / (before - after)
            point = start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share
            ring.insert(ring.index((start, across)) + 1, (point, across))
            for other in pieces[across] if across != WALL else ():
                if (end, start, cell) in _edges(other):
                    other.insert(other.index((end, cell)) + 1, (point, cell))


def _half(ring: Ring, line: Line, side: float, cell: int) -> Ring:
    return [
        (start, across if side * _beyond(line, end) >= -_ON_LINE_M else cell)
        for start, end, across in _edges(ring)
        if side * _beyond(line, start) >= -_ON_LINE_M
    ]


def _edges(ring: Ring) -> list[tuple[Point, Point, int]]:
    following = ring[1:] + ring[:1]
    return [(a, b, across) for (a, across), (b, _) in zip(ring, following, strict=True)]


def _pieces(patch: Patch) -> list[list[Ring]]:
    corners = [((x, y), across) for x, y, _, _, across in patch.edges.tolist()]
    spans = patch.cells[["first_edge", "edge_count"]].tolist()
    return [[corners[first : first + count]] for first, count in spans]


def _patch(patch: Patch, pieces: list[list[Ring]]) -> Patch:
    rings = [(cell, ring) for cell, own in enumerate(pieces) for ring in own]
    holders = {
        (start, end, cell, across): index
        for index, (cell, ring) in enumerate(rings)
        for start, end, across in _edges(ring)
    }
    edges = [(*a, *b, holders.get((b, a, across, cell), WALL)) for a, b, cell, across in holders]
    cells = patch.cells[np.array([cell for cell, _ in rings], np.int64)]
    cells["edge_count"] = [len(ring) for _, ring in rings]
    cells["first_edge"] = starts(cells["edge_count"])
    return Patch(cells, np.array(edges, EDGE))
