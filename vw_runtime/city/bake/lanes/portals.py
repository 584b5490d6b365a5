"""Tells the ends at which roads leave the map from those at which they merely end."""

from collections import Counter

import numpy as np
import shapely

from vw_runtime.city.bake.lanes.curves import xy_of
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

    So is a main or one-way road that leads to no road at all: only an extract ends like that.
    """
    arms = Counter(node for street in streets for node in street.nodes)
    loose = [(node, s.kind) for s in streets for node in s.nodes if arms[node] == 1]
    xy = shapely.get_coordinates(lines_of([run for run in runs if run.surface == Surface.ROAD]))
    uses = Counter(xy.view(np.complex128).ravel().tolist())
    hull = shapely.convex_hull(shapely.multipoints(xy))
    rim = shapely.boundary(hull) if shapely.area(hull) else hull
    spots = shapely.points(xy_of(np.array([node[0] for node, _ in loose], np.complex128)))
    outermost = shapely.dwithin(rim, spots, _RIM_M) | shapely.dwithin(region.exterior, spots, 0.1)
    clipped = {
        complex(*data.points[here])
        for way in data.ways
        if "highway" in way.tags
        for nodes in (way.nodes, way.nodes[::-1])
        for here, beyond in zip(nodes, nodes[1:], strict=False)
        if here in data.points and beyond not in data.points
    }
    return {
        node
        for (node, kind), at_rim in zip(loose, outermost.tolist(), strict=True)
        if at_rim
        or node[0] in clipped
        or (uses[node[0]] == 1 and (kind.is_one_way or kind.rank >= TERTIARY))
    }
