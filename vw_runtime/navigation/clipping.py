"""Takes obstacles and locked doorways out of a tile's cells, without building the tile again."""

import numpy as np

from vw_runtime.city.tiles.format import starts
from vw_runtime.core.maths import direction
from vw_runtime.navigation.mesh import EDGE, WALL
from vw_runtime.navigation.stitching import Patch

_SIDES = 8
_ON_LINE_M = 1e-6

Point = tuple[float, float]
Line = tuple[float, float, float]  # A unit normal, and how far along it the line is.
Ring = list[tuple[Point, int]]  # Corners, each with the original cell beyond the edge it starts.


def without_doorways(patch: Patch, doors: tuple[int, ...]) -> Patch:
    shut = np.isin(patch.cells["door"], doors).tolist()
    return _patch(patch, [[] if shut[i] else own for i, own in enumerate(_pieces(patch))])


def without_disc(patch: Patch, x: float, y: float, level: int, radius_m: float) -> Patch:
    """Cuts out the octagon that holds the disc."""
    normals = [direction(360.0 * (side + 0.5) / _SIDES) for side in range(_SIDES)]
    lines = [(east, north, east * x + north * y + radius_m) for east, north in normals]
    pieces = _pieces(patch)
    for cell in np.flatnonzero(patch.cells["level"] == level).tolist():
        (ring,) = pieces[cell]
        if all(min(_beyond(line, point) for point, _ in ring) < -_ON_LINE_M for line in lines):
            _carve(pieces, cell, lines)
    return _patch(patch, pieces)


def _beyond(line: Line, point: Point) -> float:
    return line[0] * point[0] + line[1] * point[1] - line[2]


def _carve(pieces: list[list[Ring]], cell: int, lines: list[Line]) -> None:
    """Slices off what lies beyond each line in turn. What is left is inside them all, and goes."""
    own = pieces[cell]
    for line in lines:
        gaps_m = [_beyond(line, point) for point, _ in own[-1]]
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
