"""Finds where levels meet: at the graph's nodes that have links on two, and at the ends of roads.

Nowhere else does a bridge or a tunnel join what it crosses.
"""

import itertools
from collections import defaultdict

import numpy as np
import shapely

from vw_runtime.city.graph import distances
from vw_runtime.city.model import City, Flags, Floats, Ints, Surface
from vw_runtime.city.tiles.layers import Geometries, Landing

OVERRUN_M = 1.0  # A road runs on this far past a change of level, so that the two floors overlap.
_LEAST_WIDTH_M = 2.5
_LARGEST_RADIUS_M = 5.0
_SPARE_M = 0.1
_VERGE_M = 1.5
_PATHS = (Surface.CROSSING, Surface.PAVEMENT, Surface.FOOTWAY, Surface.STEPS, Surface.PLATFORM)


def path_landings(city: City, lines: Geometries) -> list[Landing]:
    nodes, links, rows = city.graph.nodes, city.graph.links, city.lines.rows
    xy = np.column_stack([nodes["x"], nodes["y"]])
    first_level = links["level"][nodes["first_link"][links["start"]]]
    mixed = np.unique(links["start"][links["level"] != first_level])
    paths = np.flatnonzero(np.isin(rows["surface"], _PATHS))
    spots = np.asarray(shapely.points(xy[mixed]))
    spot, path = shapely.STRtree(lines[paths]).query(spots, "dwithin", _SPARE_M)
    widths_m = np.full(len(mixed), _LEAST_WIDTH_M)
    np.maximum.at(widths_m, spot, rows["width_m"][paths[path]])
    landings = []
    for node, centre, width_m in zip(mixed, spots, widths_m.tolist(), strict=True):
        own = links[nodes["first_link"][node] :][: nodes["link_count"][node]]
        ahead = _unit(xy[own["end"]] - xy[node])
        radius_m = min(_parting_m(ahead, own["level"], width_m) + _SPARE_M, _LARGEST_RADIUS_M)
        inner, *others = sorted(np.unique(own["level"]).tolist(), key=from_the_ground)
        landings += [Landing(centre.buffer(radius_m, quad_segs=2), inner, each) for each in others]
    return landings


def from_the_ground(level: int) -> tuple[int, int]:
    """Sorts levels, the nearest to the ground first."""
    return abs(level), level


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(distances(vectors, np.zeros(2)), 1e-9)[..., None])


def _parting_m(ahead: Floats, levels: Ints, width_m: float) -> float:
    """How far from a node its ways on different levels are half their width apart."""
    apart = distances(ahead[:, None], ahead[None])[levels[:, None] != levels[None]]
    return width_m / 2 / min(max(float(apart.min()), 0.01), 1.0)


def road_landings(city: City, roads: Ints) -> tuple[list[Landing], Flags]:
    """Also, for each of the city's lines, whether it is a road that ends at one."""
    rows, ends = city.lines.rows, defaultdict(list)
    for road in roads.tolist():
        (points,) = city.lines.rings(road)
        for tip, before in ((points[0], points[1]), (points[-1], points[-2])):
            ends[tuple(tip.tolist())].append((road, before))
    landings, abuts = [], np.zeros(len(rows), np.bool_)
    for spot, meeting in ends.items():
        for (near, _), (far, before) in itertools.permutations(meeting, 2):
            inner, outer = int(rows["level"][near]), int(rows["level"][far])
            if from_the_ground(inner) < from_the_ground(outer):
                abuts[[near, far]] = True
                reach = _unit(spot - before) * (OVERRUN_M + _SPARE_M)
                half_m = float(rows["width_m"][[near, far]].max()) / 2 + _VERGE_M
                across = shapely.LineString([spot - reach, spot + reach])
                landings.append(Landing(across.buffer(half_m, cap_style="flat"), inner, outer))
    return landings, abuts


def overrun(line: shapely.LineString) -> shapely.LineString:
    points = shapely.get_coordinates(line)
    points[[0, -1]] += _unit(points[[0, -1]] - points[[1, -2]]) * OVERRUN_M
    return shapely.LineString(points)
