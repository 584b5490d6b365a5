"""How someone gets out of a building, or from under an obstacle."""

import numpy as np

from vw_runtime.city.model import City, Surface
from vw_runtime.city.sight import building_at
from vw_runtime.core.maths import length
from vw_runtime.core.world import World
from vw_runtime.navigation.answers import Position, Route
from vw_runtime.navigation.footing import find_footing
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.mesh_queries import snap
from vw_runtime.navigation.navigator import find_route
from vw_runtime.navigation.overlay import cut_reach_m

_BESIDE_M = 0.1


def building_around(world: World, at: Position) -> int:
    """The building that someone is in, or -1. A public passage through one is outside."""
    ground = world.get(Ground)
    building = building_at(ground.sight, at.x, at.y) if at.level == 0 else -1
    if building < 0:
        return -1
    cell = snap(ground.mesh, at.x, at.y, 0, _BESIDE_M)[0]
    return building if cell < 0 or ground.mesh.cells["surface"][cell] == Surface.INTERIOR else -1


def open_way_out(world: World, at: Position) -> Position | None:
    """For someone in a building with a door: opens its interior, and gives the nearest doorstep."""
    building, ground, city = building_around(world, at), world.get(Ground), world.get(City)
    if building < 0 or not ground.open_interior(world, at.x, at.y):
        return None

    def effort(door: int) -> tuple[bool, float]:
        gap_m = length(city.doors["x"][door] - at.x, city.doors["y"][door] - at.y)
        return door in ground.overlay.locked, gap_m

    door = min(np.flatnonzero(city.doors["building"] == building).tolist(), key=effort)
    step = city.graph.nodes[city.doors["node"][door]]
    return Position(float(step["x"]), float(step["y"]), int(step["level"]))


def route_from(world: World, start: Position, goal: Position) -> Route:
    """`find_route`, except that someone under an obstacle first walks straight to its edge."""
    ground = world.get(Ground)
    radii_m = [
        each.radius_m
        for each in ground.overlay.cut_out()
        if each.level == start.level
        and length(each.x - start.x, each.y - start.y)
        < (cut_reach_m(each) if each in ground.overlay.floods else each.radius_m)
    ]
    if radii_m:
        edge = find_footing(world.get(City), ground.sight, ground.mesh, start, 2.0 * max(radii_m))
        if edge is not None:
            level = int(ground.mesh.cells["level"][edge[0]])
            route = find_route(world, Position(edge[1], edge[2], level), goal)
            return Route(np.vstack([(start.x, start.y, start.level), route.points]), route.work)
    return find_route(world, start, goal)
