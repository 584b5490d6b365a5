"""How far a walker may stray from each node, and stay on the way and clear of walls and water."""

import numpy as np
import shapely

from vw_runtime.city.bake.geometry import Geometries, points_of, straight_lines
from vw_runtime.city.bake.ground import BODY_RADIUS_M, Ground
from vw_runtime.city.bake.net import Net
from vw_runtime.city.model import GRID_M, Floats, Ints
from vw_runtime.core.maths import direction

_MOST_M = 4.0
_CORNERS = 12
_AROUND_A_CIRCLE = 1.04  # How much farther out a twelve-sided figure has its corners.


def room_m(net: Net, ground: Ground) -> Floats:
    room = np.full(len(net.points), _MOST_M)
    np.minimum.at(room, net.edges, net.facts["width_m"][:, None] / 2 - BODY_RADIUS_M)
    edges = net.edges[net.facts["level"] == 0]
    lines = straight_lines(net.points[edges[:, 0]], net.points[edges[:, 1]])
    tight = ground.walls.within(lines, room[edges].max(axis=1, initial=0.0) + BODY_RADIUS_M)
    edges, lines = edges[tight], lines[tight]

    nodes = np.unique(edges)
    at_nodes = _clearance_m(points_of(net.points[nodes]), ground) / _AROUND_A_CIRCLE - GRID_M
    room[nodes] = np.minimum(room[nodes], at_nodes)
    room = np.maximum(room, 0.0)
    # A link may pass nearer to a corner than either of its ends does.
    pinched = ground.walls.within(_swept(net.points, room, edges), BODY_RADIUS_M)
    np.minimum.at(room, edges[pinched], _clearance_m(lines[pinched], ground)[:, None])
    return np.asarray(np.floor(np.maximum(room, 0.0) / GRID_M) * GRID_M)


def _clearance_m(geometries: Geometries, ground: Ground) -> Floats:
    _, gaps_m = ground.walls.tree.query_nearest(geometries, return_distance=True, all_matches=False)
    return np.asarray(gaps_m - BODY_RADIUS_M)


def _swept(points: Floats, room: Floats, edges: Ints) -> Geometries:
    """For each edge, all the ground that a walker between its two ends might cross."""
    ring = np.array([direction(360.0 * i / _CORNERS) for i in range(_CORNERS)]) * _AROUND_A_CIRCLE
    corners = points[edges][:, :, None, :] + room[edges][:, :, None, None] * ring
    return np.asarray(
        shapely.convex_hull(shapely.linestrings(corners.reshape(-1, 2 * _CORNERS, 2)))
    )
