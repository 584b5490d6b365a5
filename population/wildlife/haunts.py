"""Where animals live. It is worked out from the baked city, so it is the same all through a run."""

import math

import numpy as np

from vw_runtime.city.model import City, Floats, Shapes, Surface
from vw_runtime.city.tiles.format import PERSON, ranges
from vw_runtime.navigation.mesh import WALL, Mesh
from vw_runtime.navigation.mesh_queries import snap
from vw_runtime.navigation.overlay import Mesher, Overlay

COW_ROAM_M, PIGEON_ROAM_M = 2.0, 2.5
_COW_HALF_LENGTH_M = 1.2
_REACH_M = 120.0  # Of a pasture or a flock's ground, from its middle.
_NEST_SPACING_M = 1.5
_WATER_CELL_M = 25.0
_TALL_STOREYS = 4


def pasture(city: City) -> Floats:
    """A patch for each cow, on the largest grass, the middlemost first. No two overlap."""
    areas = city.areas
    grass = np.flatnonzero(areas.rows["surface"] == Surface.GRASS).tolist()
    lawns = [areas.rings(index)[0] for index in grass]
    if not lawns:
        return np.empty((0, 2))
    ring = max(lawns, key=_twice_area)
    x, y = ((ring.min(axis=0) + ring.max(axis=0)) / 2.0).tolist()
    room_m = COW_ROAM_M + _COW_HALF_LENGTH_M
    return _huddled(_open_spots(city, Surface.GRASS, x, y, room_m, 2.0 * room_m))


def paving(city: City) -> Floats:
    """Patches for pigeons, in the square nearest to the start, or else round the start."""
    squares = np.array([(p.x, p.y) for p in city.places if p.kind == "square"] or [city.start])
    x, y = _nearest_first(squares, city.start)[0].tolist()
    return _huddled(_open_spots(city, Surface.FOOTWAY, x, y, PIGEON_ROAM_M, PIGEON_ROAM_M))


def ledges(city: City) -> Floats:
    """Nest sites on quays, bridges and tall buildings by water, the nearest to the start first."""
    lines, buildings = city.lines, city.buildings
    storeys = [tags.get("building:levels", "") for tags in buildings.tags]
    tall = [each.isdecimal() and int(each[:3]) >= _TALL_STOREYS for each in storeys]
    raised = (lines.rows["level"] > 0) | (lines.rows["surface"] == Surface.QUAY_EDGE)
    sites = np.concatenate([_along(lines, raised.tolist()), _along(buildings, tall)])
    shore = _along(city.areas, (city.areas.rows["surface"] == Surface.WATER).tolist())
    beside = [(east, north) for east in (-1, 0, 1) for north in (-1, 0, 1)]
    wet = np.concatenate([_cell_keys(shore + np.multiply(step, _WATER_CELL_M)) for step in beside])
    return _nearest_first(sites[np.isin(_cell_keys(sites), wet)], city.start)


def _cell_keys(points: Floats) -> Floats:
    cells = np.floor(points / _WATER_CELL_M)
    keys: Floats = cells[:, 0] * 1e6 + cells[:, 1]
    return keys


def _along(shapes: Shapes, wanted: list[bool]) -> Floats:
    points = [np.empty((0, 2))]
    for index in np.flatnonzero(wanted).tolist():
        for ring in shapes.rings(index):
            steps = np.diff(ring, axis=0)
            counts = np.ceil(np.sqrt(_squared(steps)) / _NEST_SPACING_M).astype(np.int64)
            side = np.repeat(np.arange(len(steps)), counts)
            shares = ranges(np.zeros_like(counts), counts) / counts[side]
            points.append(ring[side] + steps[side] * shares[:, None])
    return np.concatenate(points)


def _open_spots(
    city: City, surface: Surface, x: float, y: float, room_m: float, spacing_m: float
) -> Floats:
    """Points of a lattice that have nothing but one surface within `room_m`, the nearest first."""
    mesh = Mesher(city, PERSON, {}).mesh(Overlay())
    starts, along = _rim(mesh, surface)
    squared = np.maximum(_squared(along), 1e-12)
    steps = np.arange(-20, 21) * spacing_m
    lattice = np.array([(x + east, y + north) for east in steps for north in steps])
    near = np.abs(starts - (x, y)).max(axis=1) <= steps[-1] + _REACH_M
    starts, along, squared, spots = starts[near], along[near], squared[near], []
    for spot in _nearest_first(lattice, (x, y)).tolist():
        cell = snap(mesh, spot[0], spot[1], 0, 1e-6)[0]
        if cell >= 0 and mesh.cells["surface"][cell] == surface:
            to = spot - starts
            share = np.clip((to[:, 0] * along[:, 0] + to[:, 1] * along[:, 1]) / squared, 0.0, 1.0)
            if _squared(to - along * share[:, None]).min(initial=np.inf) >= room_m * room_m:
                spots.append(spot)
    return np.reshape(spots, (-1, 2))


def _rim(mesh: Mesh, surface: Surface) -> tuple[Floats, Floats]:
    """The start and the run of each edge at which a surface ends."""
    is_it = (mesh.cells["surface"] == surface) & (mesh.cells["level"] == 0)
    edges = mesh.edges[ranges(mesh.cells["first_edge"][is_it], mesh.cells["edge_count"][is_it])]
    edges = edges[(edges["neighbour"] == WALL) | ~is_it[edges["neighbour"]]]
    starts = np.column_stack([edges["x0"], edges["y0"]])
    return starts, np.column_stack([edges["x1"], edges["y1"]]) - starts


def _huddled(spots: Floats) -> Floats:
    """Round the first, and not in a ring round whatever is in the middle."""
    return _nearest_first(spots, (spots[0, 0], spots[0, 1])) if len(spots) else spots


def _nearest_first(points: Floats, to: tuple[float, float]) -> Floats:
    return points[np.argsort(_squared(points - to), kind="stable")]


def _squared(vectors: Floats) -> Floats:
    squared: Floats = vectors[:, 0] * vectors[:, 0] + vectors[:, 1] * vectors[:, 1]
    return squared


def _twice_area(ring: Floats) -> float:
    return abs(math.fsum((ring[:-1, 0] * ring[1:, 1] - ring[1:, 0] * ring[:-1, 1]).tolist()))
