"""Builds tiles: all of a city's, a window at a time, or one again after a change."""

import math
import os
from concurrent.futures import ThreadPoolExecutor

import attrs
import numpy as np
import shapely

from vw_runtime.city.model import GRID_M, City, Ints, Surface, Tiles
from vw_runtime.city.tiles.borders import piece_areas_m2
from vw_runtime.city.tiles.changes import Changes
from vw_runtime.city.tiles.convex import open_tiles, tiles_of
from vw_runtime.city.tiles.format import PERSON, TILE_M, UNITS_PER_M, Key, Profile, extent, gather
from vw_runtime.city.tiles.interiors import with_interior
from vw_runtime.city.tiles.layers import Landing, Layer
from vw_runtime.city.tiles.mapped import mapped_layers, plan_of
from vw_runtime.city.tiles.sketched import sketched_layer
from vw_runtime.city.tiles.triangles import triangulate
from vw_runtime.core.progress import Progress, silently

_WINDOW_TILES = 6
_MOST_THREADS = 4
_STAGE = "Building the navmesh"


def with_tiles(city: City, progress: Progress = silently) -> City:
    """The city with a person's tiles, and their measure in its report."""
    tiles = build_tiles(city, PERSON, progress)
    areas_m2 = piece_areas_m2(tiles).tolist() or [0.0]
    total_m2 = math.fsum(areas_m2)
    greens = 0 if city.sketched else city.derived(plan_of).stranded_greens
    report = attrs.evolve(
        city.report,
        skipped=city.report.skipped
        | ({"green areas that no way reaches": greens} if greens else {}),
        walkable_m2=round(total_m2, 1),
        walkable_connected_share=round(areas_m2[0] / total_m2, 6) if total_m2 else 1.0,
    )
    return attrs.evolve(city, tiles=tiles, report=report)


def build_tiles(city: City, profile: Profile, progress: Progress = silently) -> Tiles:
    if city.sketched:
        return _sketched_tiles(sketched_layer(city, profile, Changes()), _every_key(city))
    plan = city.derived(plan_of)
    keys = _every_key(city)

    def build(window: Ints) -> Tiles:
        layers, landings = mapped_layers(plan, _box(window), profile, Changes())
        return _cut(layers, landings, window, GRID_M)

    windows, parts = _windows(keys), []
    # shapely lets other threads run while it works.
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
    try:
        for part in pool.map(build, windows):
            parts.append(part)
            progress(_STAGE, len(parts), len(windows))
    finally:
        pool.shutdown(cancel_futures=True)
    return gather(parts)


def rebuild_tile(city: City, profile: Profile, key: Key, changes: Changes) -> Tiles:
    """One tile, or none if there is nowhere to stand in it."""
    keys = np.array([key])
    if city.sketched:
        layers, landings = [sketched_layer(city, profile, changes)], list[Landing]()
    else:
        layers, landings = mapped_layers(city.derived(plan_of), _box(keys), profile, changes)
    for building in changes.interiors:
        layers[0] = with_interior(layers[0], city, building, profile.radius_m)
    return _cut(layers, landings, keys, 1 / UNITS_PER_M if city.sketched else GRID_M)


def _sketched_tiles(layer: Layer, keys: Ints) -> Tiles:
    if layer.room.is_empty:
        return gather([])
    south, west = keys.T * TILE_M
    shapely.prepare(layer.room)
    inside = shapely.intersects_xy(layer.room, west + TILE_M / 2, south + TILE_M / 2)
    # Between these points a wall cannot get past a tile's corner without being seen near it.
    points = shapely.get_coordinates(shapely.segmentize(layer.room.boundary, 1.0))
    walled = np.zeros(len(keys), np.bool_)
    for shift in ((-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)):
        touched = np.floor((points[:, ::-1] + shift) / TILE_M).astype(np.int64)
        row, column = (np.clip(touched, keys[0], keys[-1]) - keys[0]).T
        walled[row * (keys[-1, 1] - keys[0, 1] + 1) + column] = True
    parts = [_cut([layer], [], window, 1 / UNITS_PER_M) for window in _windows(keys[walled])]
    return gather([open_tiles(keys[inside & ~walled], Surface.FOOTWAY), *parts])


def _cut(layers: list[Layer], landings: list[Landing], keys: Ints, grid_m: float) -> Tiles:
    if all(layer.room.is_empty for layer in layers):
        return gather([])
    return tiles_of(triangulate(layers, landings, keys, grid_m))


def _every_key(city: City) -> Ints:
    west, south, east, north = extent(city)
    return np.asarray(np.mgrid[south : north + 1, west : east + 1].reshape(2, -1).T)


def _windows(keys: Ints) -> list[Ints]:
    window = keys // _WINDOW_TILES
    order = np.lexsort(window.T[::-1])
    return np.split(keys[order], np.flatnonzero(np.diff(window[order], axis=0).any(axis=1)) + 1)


def _box(keys: Ints) -> shapely.Polygon:
    (south, west), (north, east) = keys.min(axis=0) * TILE_M, (keys.max(axis=0) + 1) * TILE_M
    return shapely.box(float(west), float(south), float(east), float(north))
