"""Cuts the layers of a window into triangles that fit together exactly, on every level.

All boundaries are noded at once on a grid, so where two levels meet they have the same corners.
"""

import copy
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from vw_runtime.city.model import Flags, Floats, Ints
from vw_runtime.city.tiles.format import TILE_M, TILE_UNITS, UNITS_PER_M
from vw_runtime.city.tiles.layers import Geometries, Landing, Layer, merged, solid

_ABSENT = -1


class Triangles(NamedTuple):
    """Side `3 * t + i` runs anticlockwise from corner `i` of triangle `t`."""

    corners: Ints  # (sides, 2), in units from the origin.
    twin: Ints  # The side that each is joined to, or -1. None is joined across a tile's border.
    kind: Ints  # (triangles, 5): the tile's row and column, level, surface and door.


def triangulate(
    layers: list[Layer], landings: list[Landing], keys: Ints, grid_m: float
) -> Triangles:
    """`layers` are in order from the ground. `keys` are the tiles wanted."""
    corners, face = _cut(_faces(layers, landings, keys, grid_m))
    sizes = _doubled_areas(corners)
    corners[sizes < 0] = corners[sizes < 0, ::-1]
    corners, face, sizes = corners[sizes != 0], face[sizes != 0], np.abs(sizes[sizes != 0])
    # A face is judged at the middle of its largest triangle, well clear of rounded edges.
    order = np.lexsort((-sizes, face))
    _, first, face = np.unique(face[order], return_index=True, return_inverse=True)
    corners = corners[order]
    middles = corners[first].sum(axis=1) / 3  # portable: integers
    tile = (middles[:, ::-1] // TILE_UNITS).astype(np.int64)
    wanted = (tile[:, None] == keys[None]).all(axis=2).any(axis=1)
    floor, kinds = _classify(layers, landings, middles / UNITS_PER_M, wanted)
    return _stack(corners, tile[face], floor[:, face], kinds[:, face])


def _faces(layers: list[Layer], landings: list[Landing], keys: Ints, grid_m: float) -> Geometries:
    south, west = keys.T * TILE_M
    boxes = shapely.box(west, south, west + TILE_M, south + TILE_M)
    window = shapely.box(*shapely.total_bounds(boxes)).buffer(1.0, join_style="mitre")
    rooms = [solid(layer.room.intersection(window)) for layer in layers]
    lines = [*shapely.boundary(boxes)]
    for layer, bare in zip(layers, rooms, strict=True):
        lines.append(bare.boundary)
        for paint in layer.paints:
            if paint.region.is_empty or bare.is_empty:
                continue
            lines.append(paint.region.boundary.intersection(bare))
            if paint is not layer.paints[-1]:
                bare = bare.difference(paint.region)
    for pair in sorted({(each.inner, each.outer) for each in landings}):
        lines.append(merged([e.region for e in landings if (e.inner, e.outer) == pair]).boundary)
    parts = shapely.get_parts(shapely.get_parts(lines))
    network = shapely.multilinestrings(parts[shapely.length(parts) > 0])
    noded = shapely.union_all(network, grid_size=grid_m)
    faces = shapely.get_parts(shapely.polygonize([noded]))
    spots, near = shapely.point_on_surface(faces), np.zeros(len(faces), np.bool_)
    for room in rooms:
        shapely.prepare(room)
        near |= shapely.dwithin(room, spots, 2 * grid_m)
    return np.asarray(faces[near])


def _cut(faces: Geometries) -> tuple[Ints, Ints]:
    meshes = shapely.constrained_delaunay_triangles(faces)
    points = shapely.get_coordinates(meshes).reshape(-1, 4, 2)[:, :3]
    face = np.repeat(np.arange(len(faces)), shapely.get_num_geometries(meshes))
    return np.rint(points * UNITS_PER_M).astype(np.int64), face


def _doubled_areas(corners: Ints) -> Ints:
    one, other = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    return np.asarray(one[:, 0] * other[:, 1] - one[:, 1] * other[:, 0])


def _holds(region: BaseGeometry, spots: Floats) -> Flags:
    shapely.prepare(region)
    return np.asarray(shapely.intersects_xy(region, spots[:, 0], spots[:, 1]))


def _classify(
    layers: list[Layer], landings: list[Landing], spots: Floats, wanted: Flags
) -> tuple[Ints, Ints]:
    """By layer and face: the layer whose floor it is there; and that floor's kind."""
    index_of = {layer.level: index for index, layer in enumerate(layers)}
    floor = np.repeat(np.arange(len(layers))[:, None], len(spots), axis=1)
    for landing in landings:
        if landing.inner in index_of and landing.outer in index_of:
            within = _holds(copy.copy(landing.region), spots)  # Other threads have it too.
            pair = floor[[index_of[landing.inner], index_of[landing.outer]]]
            floor = np.where(within & (floor == pair.max(axis=0)), pair.min(axis=0), floor)
    kinds = np.zeros((len(layers), len(spots), 3), np.int64)
    for index, layer in reversed(list(enumerate(layers))):
        kinds[index, :, 0] = layer.level
        present = wanted & _holds(layer.room, spots)
        floor[index, ~present] = _ABSENT
        own = np.flatnonzero(present)
        kinds[floor[index, own], own, 1:] = layer.bare, -1
        for paint in reversed(layer.paints):
            painted = own[_holds(paint.region, spots[own])]
            kinds[floor[index, painted], painted, 1:] = paint.surface, paint.door
    return floor, kinds


def _stack(corners: Ints, tile: Ints, floor: Ints, kinds: Ints) -> Triangles:
    """One copy of a triangle for each floor over it. At a landing's rim the outer level joins."""
    exists = np.zeros(floor.shape, np.bool_)
    exists[floor[floor != _ABSENT], np.nonzero(floor != _ABSENT)[1]] = True
    number = np.cumsum(exists).reshape(exists.shape) - 1
    layer, triangle = np.nonzero(exists)
    pairs = _facing_sides(corners)
    pairs = pairs[:, (tile[pairs[0] // 3] == tile[pairs[1] // 3]).all(axis=1)]
    twin = np.full(3 * len(triangle), -1)
    for own in floor[::-1]:
        both = pairs[:, (own[pairs // 3] != _ABSENT).all(axis=0)]
        sides = 3 * number[own[both // 3], both // 3] + both % 3
        one, other = sides[:, (twin[sides] < 0).all(axis=0)]
        twin[one], twin[other] = other, one
    kind = np.column_stack([tile[triangle], kinds[layer, triangle]])
    return Triangles(corners[triangle].reshape(-1, 2), twin, kind)


def _facing_sides(corners: Ints) -> Ints:
    _, point = np.unique(corners[..., 0] * (1 << 32) + corners[..., 1], return_inverse=True)
    start = point.reshape(-1, 3)
    end = np.roll(start, -1, axis=1)
    key = (np.minimum(start, end) * (1 << 32) + np.maximum(start, end)).ravel()
    order = np.argsort(key, kind="stable")
    same = np.flatnonzero(np.diff(key[order]) == 0)
    return np.array([order[same], order[same + 1]])
