"""The rails on which a train may have a body: those that no road crosses or shares."""

import collections
import itertools

import numpy as np
import shapely

from vw_runtime.city.graph import distances
from vw_runtime.city.model import City, Floats, Surface
from vw_runtime.city.roads.model import POINT
from vw_runtime.city.transit.network import Network

_SPEED_MPS = 20.0
_REACH_M = 80.0  # Feeds often place a station at its entrance.
_LEAST_COSINE = 0.7  # Of the angle through which a train can pass from one way to the next.


def rail_network(city: City) -> Network:
    """Way 2n runs along a stretch of track, and way 2n + 1 back along it."""
    stretches = _clear_of_roads(city, _stretches(city))
    ways = [(line[::step], level) for line, level in stretches for step in (1, -1)]
    tables = [np.zeros(0, POINT)]
    leaving: dict[tuple[float, ...], list[int]] = {}
    for way, (line, level) in enumerate(ways):
        table = np.zeros(len(line), POINT)
        table["x"], table["y"], table["level"] = line[:, 0], line[:, 1], level
        table["at_m"][1:] = np.cumsum(distances(line[:-1], line[1:]))
        tables.append(table)
        leaving.setdefault(tuple(line[0].tolist()), []).append(way)
    turns = [
        (way, after)
        for way, (line, _) in enumerate(ways)
        for after in leaving[tuple(line[-1].tolist())]
        if _is_smooth(line[-2], line[-1], ways[after][0][1])
    ]
    counts = np.array([len(line) for line, _ in ways], np.int64)
    spans = np.column_stack([np.cumsum(counts) - counts, counts])
    speeds = np.full(len(ways), _SPEED_MPS)
    return Network(np.concatenate(tables), spans, speeds, turns, np.arange(len(ways)), _REACH_M, 0)


def _is_smooth(a: Floats, b: Floats, c: Floats) -> bool:
    (x0, y0), (x1, y1) = (b - a).tolist(), (c - b).tolist()
    return bool(x0 * x1 + y0 * y1 > _LEAST_COSINE * distances(a, b) * distances(b, c))


def _stretches(city: City) -> list[tuple[Floats, int]]:
    """The map's railways, cut wherever they meet."""
    rows = np.flatnonzero(city.lines.rows["surface"] == Surface.RAIL).tolist()
    rows = [row for row in rows if city.lines.tags[row].get("railway") != "tram"]
    lines = [city.lines.rings(row)[0] for row in rows]
    uses = collections.Counter(tuple(point) for line in lines for point in line.tolist())
    stretches = []
    for row, line in zip(rows, lines, strict=True):
        shared = [at for at, point in enumerate(line.tolist()) if uses[tuple(point)] > 1]
        for first, last in itertools.pairwise(sorted({0, *shared, len(line) - 1})):
            stretches.append((line[first : last + 1], int(city.lines.rows["level"][row])))
    return stretches


def _clear_of_roads(city: City, stretches: list[tuple[Floats, int]]) -> list[tuple[Floats, int]]:
    rows = np.flatnonzero(city.lines.rows["surface"] == Surface.ROAD)
    if not stretches or not len(rows):
        return stretches
    roads = shapely.STRtree([shapely.LineString(city.lines.rings(row)[0]) for row in rows.tolist()])
    levels = city.lines.rows["level"][rows]
    return [
        (line, level)
        for line, level in stretches
        if level not in levels[roads.query(shapely.LineString(line), "intersects")]
    ]
