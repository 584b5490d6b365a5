"""Tells the ends at which roads leave the map from those at which they merely end."""

import itertools
from collections import Counter, defaultdict

import numpy as np
import shapely

from vw_runtime.city.bake.lanes.curves import unit, xy_of
from vw_runtime.city.bake.lanes.rules import TERTIARY
from vw_runtime.city.bake.lanes.streets import Node, Street
from vw_runtime.city.bake.runs import Run, lines_of
from vw_runtime.city.mapdata import MapData
from vw_runtime.city.model import Surface

_RIM_M = 25.0


def find_portals(
    data: MapData, runs: list[Run], streets: list[Street], region: shapely.Polygon
) -> set[Node]:
    """A loose end is a portal if the file or the crop cuts it, or it is at the rim of the roads.

    So is a main or one-way road that leads to no other way: only an extract ends like that.
    """
    at = defaultdict(list)
    for street in streets:
        at[street.nodes[0]].append(street)
        at[street.nodes[1]].append(street.turned())
    loose = [(node, leaving[0].kind) for node, leaving in at.items() if _ends_here(leaving)]
    xy = shapely.get_coordinates(lines_of([run for run in runs if run.surface == Surface.ROAD]))
    routes = shapely.get_coordinates(lines_of([run for run in runs if "highway" in run.tags]))
    uses = Counter(routes.view(np.complex128).ravel().tolist())
    hull = shapely.convex_hull(shapely.multipoints(xy))
    rim = shapely.boundary(hull) if shapely.area(hull) else hull
    spots = shapely.points(xy_of(np.array([node[0] for node, _ in loose], np.complex128)))
    outermost = shapely.dwithin(rim, spots, _RIM_M) | shapely.dwithin(region.exterior, spots, 0.1)
    clipped = {
        complex(*data.points[here])
        for way in data.ways
        if "highway" in way.tags
        for nodes in (way.nodes, way.nodes[::-1])
        for here, beyond in itertools.pairwise(nodes)
        if here in data.points and beyond not in data.points
    }
    return {
        node
        for (node, kind), at_rim in zip(loose, np.asarray(outermost).tolist(), strict=True)
        if at_rim
        or node[0] in clipped
        or (
            uses[node[0]] == 1
            and not kind.buses_only
            and (kind.is_one_way or kind.rank >= TERTIARY)
        )
    }


def _ends_here(leaving: list[Street]) -> bool:
    """Whether the streets from one node leave no way through it, short of turning back."""
    if len(leaving) == 2:
        a, b = (unit(complex(street.points[1] - street.points[0])) for street in leaving)
        if (a * b.conjugate()).real > 0.7:
            return True
    both_ways = all(any(street.kind.lanes[end] for street in leaving) for end in (0, 1))
    return len(leaving) == 1 or not both_ways
