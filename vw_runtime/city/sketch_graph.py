"""Covers open ground with a pavement graph, so that people can head in any direction.

A lattice cuts the standing room into faces, each wholly visible from one node: a whole cell in
the open, what is left of one beside a wall, or triangles where that has no such point. Faces that
share an edge are linked, so the graph is connected wherever the standing room is.
"""

import attrs
import numpy as np
import numpy.typing as npt
import shapely
from shapely.geometry.base import BaseGeometry

from vw_runtime.city.graph import distances, make_graph
from vw_runtime.city.model import Flags, Floats, Ints, PavementGraph, Surface

Geometries = npt.NDArray[np.object_]

SQUEEZED_RADIUS_M = 0.25  # Less than the mesh's `PERSON`, who squeezes through gaps.
_SQUEEZE_M = 0.005  # Leaves a sliver of room in a gate exactly as wide as a person.
_GRID_M = 1 / 1024  # Absorbs the last-bit differences between builds of GEOS.
_FINEST_SPACING_M = 4.0
_MOST_CELLS = 20_000
_MOST_ROOM_M = 2.0
_CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5)])
_VIEWPOINTS = np.array([(x, y) for x in range(1, 10, 2) for y in range(1, 10, 2)]) / 10


@attrs.frozen(eq=False)
class _Faces:
    """The whole cells come first."""

    centres: Floats
    areas: Floats
    whole_count: int
    sides: Floats  # (n, 4): x0, y0, x1, y1
    side_owners: Ints


def standing_room(ground: BaseGeometry) -> BaseGeometry:
    """Where the centre of a person fits, to within 3 cm."""
    eroded = ground.buffer(_SQUEEZE_M - SQUEEZED_RADIUS_M, quad_segs=3)
    return shapely.set_precision(eroded, _GRID_M)


def cover(ground: BaseGeometry, room: BaseGeometry) -> PavementGraph:
    """The graph of `ground`, whose `standing_room` is `room`."""
    shapely.prepare(room)
    spacing_m = _spacing_m(room)
    faces = _cut(room, spacing_m)
    pairs, doorways = _neighbours(faces)
    direct = _are_clear(room, faces, pairs)
    diagonals = _diagonals(faces, spacing_m)
    bends = len(faces.centres) + np.arange(np.count_nonzero(~direct))
    points = np.concatenate([faces.centres, doorways[~direct]])
    edges = np.concatenate(
        [
            pairs[direct],
            diagonals[_are_clear(room, faces, diagonals)],
            np.column_stack([pairs[~direct, 0], bends]),
            np.column_stack([pairs[~direct, 1], bends]),
        ]
    )
    points, edges = _in_order(points, edges)
    surfaces, levels = np.full(len(edges), Surface.FOOTWAY), np.zeros(len(edges))
    return make_graph(points, _room_m(ground, points, edges), edges, surfaces, levels)


def _spacing_m(room: BaseGeometry) -> float:
    west, south, east, north = room.bounds
    spacing_m = _FINEST_SPACING_M
    while ((east - west) / spacing_m + 1) * ((north - south) / spacing_m + 1) > _MOST_CELLS:
        spacing_m *= 2
    return spacing_m


def _cut(room: BaseGeometry, spacing_m: float) -> _Faces:
    west, south, east, north = np.rint(np.array(room.bounds) / spacing_m)
    centres = np.mgrid[west : east + 1, south : north + 1].reshape(2, -1).T * spacing_m
    rings = centres[:, None] + _CORNERS * spacing_m
    cells, outline = np.asarray(shapely.polygons(rings)), room.boundary
    shapely.prepare(outline)
    walled = shapely.intersects(outline, cells)
    whole = ~walled & shapely.contains_xy(room, centres[:, 0], centres[:, 1])
    count = int(np.count_nonzero(whole))
    pieces, viewpoints = _visible_pieces(_clip(room, rings[walled], centres[whole], spacing_m))
    sides, owners = _sides(pieces)
    return _Faces(
        centres=np.concatenate([centres[whole], viewpoints]),
        areas=np.concatenate([np.full(count, spacing_m * spacing_m), shapely.area(pieces)]),
        whole_count=count,
        sides=np.concatenate([_ring_sides(rings[whole]), sides]),
        side_owners=np.concatenate([np.repeat(np.arange(count), 4), owners + count]),
    )


def _clip(room: BaseGeometry, cell_rings: Floats, whole: Floats, spacing_m: float) -> Geometries:
    """The room inside some cells. Noding them together makes neighbours share exact corners."""
    sides = np.unique(_undirected(_ring_sides(cell_rings)), axis=0).reshape(-1, 2, 2)
    lines = shapely.union(shapely.multilinestrings(sides), room.boundary, grid_size=_GRID_M)
    pieces = shapely.get_parts(shapely.polygonize(np.array([lines])))
    inner = shapely.get_coordinates(shapely.point_on_surface(pieces))
    is_open = np.isin(_cell_keys(inner, spacing_m), _cell_keys(whole, spacing_m))
    return pieces[~is_open & shapely.contains_xy(room, inner[:, 0], inner[:, 1])]


def _visible_pieces(pieces: Geometries) -> tuple[Geometries, Floats]:
    """The pieces, as triangles where need be, and for each a point that sees all of it."""
    pieces = np.asarray(shapely.orient_polygons(pieces))
    bounds = shapely.bounds(pieces)[:, None]
    tried = np.concatenate(
        [
            shapely.get_coordinates(shapely.centroid(pieces))[:, None],
            bounds[..., :2] + _VIEWPOINTS * (bounds[..., 2:] - bounds[..., :2]),
        ],
        axis=1,
    )
    sides, owners = _sides(pieces)
    along, offset = (sides[:, 2:] - sides[:, :2])[:, None], tried[owners] - sides[:, None, :2]
    leftward = along[..., 0] * offset[..., 1] - along[..., 1] * offset[..., 0]
    leftward /= distances(sides[:, :2], sides[:, 2:])[:, None]
    margins = np.minimum.reduceat(leftward, np.searchsorted(owners, np.arange(len(pieces))))
    margins[:, 0] *= 1.5  # The centroid wins unless another point is much better.
    best = tried[np.arange(len(pieces)), np.round(margins, 6).argmax(axis=1)]
    seen = margins.max(axis=1) > 0.0
    triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(pieces[~seen]))
    return (
        np.concatenate([pieces[seen], triangles]),
        np.concatenate([best[seen], shapely.get_coordinates(shapely.centroid(triangles))]),
    )


def _sides(polygons: Geometries) -> tuple[Floats, Ints]:
    rings, ring_owners = shapely.get_rings(polygons, return_index=True)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    joined = (ring[:-1] == ring[1:]) & (points[:-1] != points[1:]).any(axis=1)
    return np.hstack([points[:-1], points[1:]])[joined], ring_owners[ring[:-1][joined]]


def _ring_sides(rings: Floats) -> Floats:
    return np.concatenate([rings[:, :-1], rings[:, 1:]], axis=2).reshape(-1, 4)


def _undirected(sides: Floats) -> Floats:
    x0, y0, x1, y1 = sides.T
    backwards = (x0 > x1) | ((x0 == x1) & (y0 > y1))
    return np.where(backwards[:, None], sides[:, [2, 3, 0, 1]], sides)


def _neighbours(faces: _Faces) -> tuple[Ints, Floats]:
    """The pairs of faces that share a side, and the middle of that side."""
    sides = _undirected(faces.sides)
    order = np.lexsort(sides.T)
    sides, owners = sides[order], faces.side_owners[order]
    shared = np.flatnonzero((sides[:-1] == sides[1:]).all(axis=1))
    pairs = np.column_stack([owners[shared], owners[shared + 1]])
    return pairs, (sides[shared, :2] + sides[shared, 2:]) / 2


def _cell_keys(points: Floats, spacing_m: float) -> Ints:
    cells = np.rint(points / spacing_m).astype(np.int64)
    return cells[:, 0] * (1 << 32) + cells[:, 1]


def _diagonals(faces: _Faces, spacing_m: float) -> Ints:
    """Pairs of the largest faces of cells that meet at a corner."""
    largest_first = np.lexsort((*faces.centres.T, -faces.areas))
    keys, firsts = np.unique(_cell_keys(faces.centres, spacing_m)[largest_first], return_index=True)
    pairs = []
    for north in (1, -1):
        _, here, there = np.intersect1d(keys + (1 << 32) + north, keys, True, return_indices=True)
        pairs.append(np.column_stack([here, there]))
    return largest_first[firsts][np.concatenate(pairs)]


def _are_clear(room: BaseGeometry, faces: _Faces, pairs: Ints) -> Flags:
    clear = np.asarray((pairs < faces.whole_count).all(axis=1))
    clear[~clear] = shapely.covers(room, shapely.linestrings(faces.centres[pairs[~clear]]))
    return clear


def _in_order(points: Floats, edges: Ints) -> tuple[Floats, Ints]:
    """Rounded, sorted and without doubles, so that nothing depends on GEOS's order of output."""
    rounded = np.rint(points / _GRID_M) * _GRID_M + 0.0
    unique, renumbered = np.unique(rounded[:, 0] + 1j * rounded[:, 1], return_inverse=True)
    low, high = np.sort(renumbered[edges], axis=1).T
    keys = np.unique((low * len(unique) + high)[low != high])
    return np.column_stack([unique.real, unique.imag]), np.column_stack(divmod(keys, len(unique)))


def _room_m(ground: BaseGeometry, points: Floats, edges: Ints) -> Floats:
    """For each node, the least spare width beside any of its links."""
    sides, _ = _sides(shapely.get_parts(ground))
    walls = shapely.STRtree(np.asarray(shapely.linestrings(sides.reshape(-1, 2, 2))))
    links = np.asarray(shapely.linestrings(points[edges]))
    reach_m = _MOST_ROOM_M + SQUEEZED_RADIUS_M
    near, wall = walls.query(links, "dwithin", reach_m)
    gaps_m = shapely.distance(links[near], walls.geometries[wall])
    room_m = np.full(len(points), _MOST_ROOM_M)
    np.minimum.at(room_m, edges[near], gaps_m[:, None] - SQUEEZED_RADIUS_M)
    room_m[np.bincount(edges.ravel(), minlength=len(points)) == 0] = 0.0
    return np.asarray(np.floor(np.maximum(room_m, 0.0) / _GRID_M + 1e-6) * _GRID_M)
