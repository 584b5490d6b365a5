"""Which point a steered walker heads for, when the crowd keeps pushing it off its line."""

from vw_runtime.city.model import Surface
from vw_runtime.core.jit import Floats, Row, helper, inlined
from vw_runtime.core.maths import clamp, length
from vw_runtime.motion.bodies import FLOW
from vw_runtime.motion.graph_walk import Graph, take_next_link
from vw_runtime.motion.route_steps import aim_at_route_point, ends_at_target, has_next_point
from vw_runtime.navigation.mesh import WALL, Mesh
from vw_runtime.navigation.mesh_queries import closest_on, raycast

_COSTLY_SURFACES = (1 << Surface.ROAD) | (1 << Surface.GRASS)
_AT_POINT_M = 0.03
_ONE_CORNER_M = 0.7  # A rounded corner is several points of a route, all within this.
_MOST_POINTS_BACK = 4
_FARTHEST_BACK_M = 1.5
_ROUTE_SIGHT_M = 1.0  # A route grazes corners, so a wall farther on is no sign of being lost.
_SWING_OUT_M = 1.0  # Just after one corner, swinging wide of the next would lead back behind it.
_BERTHS_TRIED = 3
_OFF_MESH_SLACK_M = 0.6  # The pavement graph's points may lie this close behind a wall.


@inlined
def gap_to_target(body: Row) -> float:
    return length(body["target_x"] - body["x"], body["target_y"] - body["y"])


@helper
def is_on_level(mesh: Mesh, cell: int, x: float, y: float, level: int, within_m: float) -> bool:
    """Where a bridge or a tunnel ends, a point is on the edge of both levels."""
    if mesh.cells[cell]["level"] == level:
        return True
    first = mesh.cells[cell]["first_edge"]
    for index in range(first, first + mesh.cells[cell]["edge_count"]):
        edge = mesh.edges[index]
        if edge["neighbour"] != WALL and mesh.cells[edge["neighbour"]]["level"] == level:
            near_x, near_y = closest_on(edge, x, y)
            if length(near_x - x, near_y - y) <= within_m:
                return True
    return False


@helper
def _sees_point(body: Row, me: Row, mesh: Mesh, routes: Floats, index: int, shun: int) -> bool:
    x, y, level = routes[index, 0], routes[index, 1], int(routes[index, 2])
    _, reached, wall, surfaces = raycast(mesh, me["cell"], body["x"], body["y"], x, y)
    if wall >= 0 or surfaces & shun:
        return False
    return is_on_level(mesh, reached, x, y, level, _AT_POINT_M)


@helper
def _after_corner(body: Row, routes: Floats) -> tuple[int, float, float]:
    """The first point beyond the corner at the target, and the way there from the target."""
    index = body["route_at"] + 1
    while True:
        x, y = routes[index, 0] - body["target_x"], routes[index, 1] - body["target_y"]
        if index + 1 >= body["route_end"] or length(x, y) > _ONE_CORNER_M:
            return index, x, y
        index += 1


@helper
def _outer_side(body: Row, routes: Floats) -> float:
    """1 if the outside of the next corner is on the right, -1 if on the left."""
    before = max(body["route_at"] - 1, body["route_first"])
    to_x, to_y = body["target_x"] - routes[before, 0], body["target_y"] - routes[before, 1]
    onward_x = routes[body["route_at"] + 1, 0] - body["target_x"]
    onward_y = routes[body["route_at"] + 1, 1] - body["target_y"]
    return -1.0 if to_x * onward_y - to_y * onward_x < 0.0 else 1.0


@helper
def choose_berth(body: Row, me: Row, mesh: Mesh, routes: Floats, settings: Row) -> None:
    """Everyone's shortest way touches the same corner, so a crowd would pass it in single file.
    Instead each keeps about its distance from the inner wall, as far as there is room."""
    crowded = me["density"] > settings["spread_from_density"] or me["berth_m"] > 0.0
    gap_m, me["berth_m"] = gap_to_target(body), 0.0
    if not (crowded and has_next_point(body)) or gap_m < _AT_POINT_M:
        return
    _, onward_x, onward_y = _after_corner(body, routes)
    x, y, corner_x, corner_y = body["x"], body["y"], body["target_x"], body["target_y"]
    side = _outer_side(body, routes)
    out_x, out_y = side * (corner_y - y) / gap_m, side * (x - corner_x) / gap_m
    berth_m = gap_m * raycast(mesh, me["cell"], x, y, x - out_x * gap_m, y - out_y * gap_m)[0]
    for _ in range(_BERTHS_TRIED):
        by_x, by_y = corner_x + out_x * berth_m, corner_y + out_y * berth_m
        _, by, wall, surfaces = raycast(mesh, me["cell"], x, y, by_x, by_y)
        if wall < 0 and not surfaces & _COSTLY_SURFACES:
            wall = raycast(mesh, by, by_x, by_y, corner_x + onward_x, corner_y + onward_y)[2]
            if wall < 0:
                me["berth_m"] = berth_m if berth_m > settings["apart_m"] else 0.0
                return
        berth_m /= 2.0


@helper
def _gives_berth(body: Row, me: Row, routes: Floats, index: int) -> bool:
    """Whether heading for a later point now would pass the corner widely enough."""
    next_x, next_y = routes[index, 0] - body["x"], routes[index, 1] - body["y"]
    to_x, to_y = body["target_x"] - body["x"], body["target_y"] - body["y"]
    outside = _outer_side(body, routes) * (next_x * to_y - next_y * to_x)
    passing = outside >= 0.5 * me["berth_m"] * length(next_x, next_y)
    return bool(not me["berth_m"] or passing or next_x * to_x + next_y * to_y < 0.0)


@helper
def move_target_on(
    body: Row, me: Row, mesh: Mesh, routes: Floats, graph: Graph, settings: Row
) -> None:
    """Take the next point as soon as there is a straight way to it that costs no more."""
    gap_m = gap_to_target(body)
    if has_next_point(body):
        following = _after_corner(body, routes)[0] if me["berth_m"] else body["route_at"] + 1
        shun = _COSTLY_SURFACES if gap_m > settings["node_reach_m"] else 0
        if gap_m < _AT_POINT_M or (
            gap_m < settings["sight_m"] + 2.0 * me["berth_m"]
            and _gives_berth(body, me, routes, following)
            and _sees_point(body, me, mesh, routes, following, shun)
        ):
            aim_at_route_point(body, routes, following)
            me["berth_m"] = 0.0
    elif not ends_at_target(body) and body["mode"] != FLOW and gap_m < settings["node_reach_m"]:
        take_next_link(body, graph)


@helper
def way_is_clear(body: Row, me: Row, mesh: Mesh, routes: Floats, settings: Row) -> bool:
    """If a wall hides the target, falls back to an earlier point of the route that is in sight."""
    gap_m = gap_to_target(body)
    slack_m = _AT_POINT_M if body["route_end"] else _OFF_MESH_SLACK_M
    sight_m = _ROUTE_SIGHT_M if body["route_end"] else settings["sight_m"]
    share = clamp(gap_m - slack_m, 0.0, sight_m) / max(gap_m, slack_m)
    x = body["x"] + (body["target_x"] - body["x"]) * share
    y = body["y"] + (body["target_y"] - body["y"]) * share
    _, reached, wall, _ = raycast(mesh, me["cell"], body["x"], body["y"], x, y)
    if wall < 0 or share == 0.0:
        if not body["route_end"] or gap_m > sight_m:
            return True
        return is_on_level(mesh, reached, x, y, int(routes[body["route_at"], 2]), sight_m)
    earliest = max(body["route_first"], body["route_at"] - 1 - _MOST_POINTS_BACK)
    for index in range(body["route_at"] - 1, earliest, -1):
        back_m = length(routes[index, 0] - body["x"], routes[index, 1] - body["y"])
        if back_m < _FARTHEST_BACK_M and _sees_point(body, me, mesh, routes, index, 0):
            aim_at_route_point(body, routes, index)
            return True
    return False


@inlined
def set_wish(body: Row, me: Row, routes: Floats, settings: Row) -> None:
    """Toward the target; or, if the route turns there, wide of it."""
    to_x, to_y = body["target_x"] - body["x"], body["target_y"] - body["y"]
    gap_m = length(to_x, to_y)
    if gap_m < 1e-9:
        to_x, to_y, gap_m = body["facing_x"], body["facing_y"], 1.0
    me["wish_x"] = me["onward_x"] = to_x / gap_m
    me["wish_y"] = me["onward_y"] = to_y / gap_m
    if not has_next_point(body):
        return
    wide = min(settings["corner_room_m"] / gap_m, 0.5) + min(me["berth_m"] / gap_m, 1.0)
    before = max(body["route_at"] - 1, body["route_first"])
    come_m = length(body["x"] - routes[before, 0], body["y"] - routes[before, 1])
    wide *= _outer_side(body, routes) * min(come_m / _SWING_OUT_M, 1.0)
    scale = 1.0 / (gap_m * length(1.0, wide))
    me["wish_x"], me["wish_y"] = (to_x + to_y * wide) * scale, (to_y - to_x * wide) * scale
    if gap_m < settings["anticipate_m"]:
        _, onward_x, onward_y = _after_corner(body, routes)
        onward_m = max(length(onward_x, onward_y), 1e-9)
        me["onward_x"], me["onward_y"] = onward_x / onward_m, onward_y / onward_m
