"""Finds the built-up part of a map, and its heart, so that stray ways do not stretch the city."""

import numpy as np

from vw_runtime.city.graph import distances, lowest_connected
from vw_runtime.city.model import Floats, Ints
from vw_runtime.city.osm.elements import UNITS_PER_DEGREE, Elements
from vw_runtime.core.maths import direction

_METRES_PER_DEGREE = 111_200.0
_CELL_M = 250.0
_GAP_CELLS = 3  # Settled cells this far apart are one town.
_MARGIN_M = 300.0
_LEAST_DENSITY = 0.08  # Of the density round the town's typical node.
_ROW = 1 << 32


def settled_positions(elements: Elements) -> Floats:
    """Latitude and longitude of the nodes of streets, paths and buildings, in order of id."""
    ways = (
        way for way in elements.ways.values() if "highway" in way.tags or "building" in way.tags
    )
    nodes = sorted({node for way in ways for node in way.nodes if node in elements.positions})
    units = np.array([elements.positions[node] for node in nodes], np.float64)
    return units.reshape(-1, 2) / UNITS_PER_DEGREE


def heart_of(elements: Elements, settled: Floats) -> tuple[float, float]:
    """The middle of the busiest square kilometre or so. Shops and amenities count for most."""
    busy = [
        elements.positions[node]
        for node, tags in sorted(elements.node_tags.items())
        if "shop" in tags or "amenity" in tags
    ]
    shops = np.array(busy, np.float64).reshape(-1, 2) / UNITS_PER_DEGREE
    lat_lon = np.concatenate([settled, np.repeat(shops, 20, axis=0)])
    squeeze = direction(float(np.median(settled[:, 0])))[0]
    xy = lat_lon[:, ::-1] * (squeeze * _METRES_PER_DEGREE, _METRES_PER_DEGREE)
    cells, cell, counts = np.unique(_cells(xy), return_inverse=True, return_counts=True)
    ours, theirs = _neighbours(cells, 1).T
    busiest = np.argmax(np.bincount(ours, counts[theirs]))
    around = np.isin(cell, theirs[ours == busiest])
    nearest = np.argmin(distances(xy[: len(settled)], np.median(xy[around], axis=0)))
    lat, lon = settled[nearest].tolist()
    return lat, lon


def built_up_box(settled_xy: Floats, all_xy: Floats) -> tuple[float, float, float, float]:
    """West, south, east and north of the town round the origin, less the lanes that leave it."""
    cells, cell, counts = np.unique(_cells(settled_xy), return_inverse=True, return_counts=True)
    town = lowest_connected(len(cells), _neighbours(cells, _GAP_CELLS))[cell]
    ours, theirs = _neighbours(cells, 1).T
    density = np.bincount(ours, counts[theirs])[cell]
    nearest = np.argmin(distances(settled_xy, np.zeros(2)))
    built_up = town == town[nearest]
    built_up &= density >= _LEAST_DENSITY * np.median(density[built_up])
    built_up[nearest] = True
    low = settled_xy[built_up].min(axis=0) - _MARGIN_M
    high = settled_xy[built_up].max(axis=0) + _MARGIN_M
    west, south = np.maximum(low, all_xy.min(axis=0) - 10.0).tolist()
    east, north = np.minimum(high, all_xy.max(axis=0) + 10.0).tolist()
    return west, south, east, north


def _cells(xy: Floats) -> Ints:
    column, row = np.floor(xy / _CELL_M).astype(np.int64).T
    return np.asarray(row * _ROW + column)


def _neighbours(cells: Ints, reach: int) -> Ints:
    """The pairs among sorted cells that are within `reach` of each other on both axes."""
    steps = range(-reach, reach + 1)
    wanted = cells[:, None] + [row * _ROW + column for row in steps for column in steps]
    found = np.minimum(np.searchsorted(cells, wanted), len(cells) - 1)
    there = cells[found] == wanted
    return np.column_stack([np.nonzero(there)[0], found[there]])
