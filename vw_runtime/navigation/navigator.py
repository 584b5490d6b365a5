"""The one door through which the simulation asks about ground and paths.

An answer depends on the world's state alone, never on what was asked before, and changes nothing.
"""

import attrs
import numpy as np

from vw_runtime.city.model import City, Surface
from vw_runtime.city.sight import building_at
from vw_runtime.city.tiles.format import COW, PERSON
from vw_runtime.core.codec import derived
from vw_runtime.core.entity import System
from vw_runtime.core.errors import InputError, unknown_name
from vw_runtime.core.jit import Floats, Ints, Table
from vw_runtime.core.maths import length
from vw_runtime.core.tuning import Settings, setting
from vw_runtime.core.world import World
from vw_runtime.navigation.answers import NoPathError, Position, Route
from vw_runtime.navigation.footing import find_footing
from vw_runtime.navigation.graph_guide import nearest_link, stops_along
from vw_runtime.navigation.graph_search import GraphSearch, landmark_distances
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.mesh import Mesh
from vw_runtime.navigation.mesh_search import Footing, MeshSearch
from vw_runtime.navigation.overlay import Mesher
from vw_runtime.navigation.portal_search import STOP
from vw_runtime.navigation.spots import nearest_spot, spot_grid

_PROFILES = {profile.name: profile for profile in (PERSON, COW)}
_SAME_PLACE_M = 1e-6
_MOST_WORK_UNGUIDED = 3000  # Beyond this the way is roundabout, and the graph finds it sooner.
_HASTE_OF_A_GUIDE = 1.1  # Of walks that cost nearly the same, any will do: the mesh refines it.
_ROUNDABOUT = 2.0  # A walk on the graph so many times the straight line may miss a way over.


@attrs.frozen
class NavigationSettings(Settings):
    registered_as = "navigation"

    road_cost: float = setting(4.0, "Cost of a metre in the road, off any crossing.", low=1)
    crossing_cost: float = setting(1.2, "Cost of a metre on a crossing.", low=1)
    steps_cost: float = setting(1.5, "Cost of a metre of steps.", low=1)
    grass_cost: float = setting(1.3, "Cost of a metre of grass.", low=1)
    join_within_m: float = setting(200.0, "How far someone looks for a pavement to join.", low=1)
    snap_within_m: float = setting(3.0, "How far off the mesh a path may start or end.", high=100)
    mesh_within_m: float = setting(250.0, "Farther goals are found by the pavement graph first.")


@attrs.define(eq=False)
class Pathfinder(System):
    """Has no state: only the table of costs, and the searches' working space."""

    rates: Floats = derived()  # The cost of a metre, by surface.
    _on_graph: GraphSearch | None = derived()
    _on_mesh: MeshSearch | None = derived()

    def attach(self, world: World) -> None:
        settings = world.get(NavigationSettings)
        self.rates = np.ones(len(Surface))
        self.rates[[Surface.ROAD, Surface.RAIL]] = settings.road_cost
        self.rates[Surface.CROSSING] = settings.crossing_cost
        self.rates[Surface.STEPS] = settings.steps_cost
        self.rates[Surface.GRASS] = settings.grass_cost
        self.rates[Surface.BARRIER] = np.inf

    def on_graph(self, city: City) -> GraphSearch:
        if self._on_graph is None:
            self._on_graph = GraphSearch(city, city.derived(landmark_distances))
        return self._on_graph

    def on_mesh(self, mesh: Mesh) -> MeshSearch:
        if self._on_mesh is None or not self._on_mesh.fits(mesh):
            self._on_mesh = MeshSearch(mesh)
        return self._on_mesh


def find_route(world: World, start: Position, goal: Position, profile: str = "person") -> Route:
    """The cheapest walk on the ground as it is now. Raises `NoPathError` with the reason.

    An end inside a building is walkable only after `Ground.open_interior`.
    """
    if profile not in _PROFILES:
        raise InputError(unknown_name("profile", profile, _PROFILES))
    ground = world.get(Ground)
    mesh = ground.mesh if profile == PERSON.name else ground.mesh_for(_PROFILES[profile])
    return _route_on(world, mesh, start, goal)


def preview_route(world: World, start: Position, goal: Position) -> Route:
    """The route that a person would take, with interiors opened for this question alone."""
    city, ground = world.get(City), world.get(Ground)
    entered = [
        each for each in _buildings_at(ground, start, goal) if each in city.doors["building"]
    ]
    interiors = tuple(sorted({*ground.overlay.interiors, *entered}))
    if interiors == ground.overlay.interiors:
        return find_route(world, start, goal)
    overlay = attrs.evolve(ground.overlay, interiors=interiors)
    return _route_on(world, Mesher(city, PERSON, dict(ground.built)).mesh(overlay), start, goal)


def opens_in_time(world: World, start: Position, goal: Position) -> bool:
    """Whether there are obstacles, and there will be a way when they have gone."""
    ground = world.get(Ground)
    if not ground.overlay.obstacles:
        return False
    mesh = ground.mesh_without_obstacles()
    try:
        first, last = _footing(world, mesh, start, "start"), _footing(world, mesh, goal, "goal")
    except NoPathError:
        return False
    return bool(mesh.cells["piece"][first[0]] == mesh.cells["piece"][last[0]])


def graph_route(world: World, start_node: int, goal_node: int) -> tuple[Ints, int]:
    """The links of the cheapest walk between two nodes, and the nodes expanded to find it."""
    walk, work = _walk_on_graph(world, start_node, goal_node)
    if walk is None:
        raise NoPathError("unreachable", "no open pavement joins the start to the goal")
    return walk, work


def _route_on(world: World, mesh: Mesh, start: Position, goal: Position) -> Route:
    first, last = _footing(world, mesh, start, "start"), _footing(world, mesh, goal, "goal")
    pieces = mesh.cells["piece"]
    is_joined = pieces[first[0]] == pieces[last[0]]
    points, work = _search(world, mesh, first, last) if is_joined else (None, 0)
    if points is None:
        raise _why_apart(world, start, goal)
    if length(start.x - first[1], start.y - first[2]) > _SAME_PLACE_M:
        points = np.concatenate([points[:1], points])
    if length(goal.x - last[1], goal.y - last[2]) > _SAME_PLACE_M:
        points = np.concatenate([points, points[-1:]])
    points[0, 0], points[0, 1], points[-1, 0], points[-1, 1] = start.x, start.y, goal.x, goal.y
    return Route(points, work)


def _buildings_at(ground: Ground, *ends: Position) -> list[int]:
    found = (building_at(ground.sight, float(at.x), float(at.y)) for at in ends if at.level == 0)
    return [building for building in found if building >= 0]


def _why_apart(world: World, start: Position, goal: Position) -> NoPathError:
    ground, owners = world.get(Ground), world.get(City).doors["building"]
    inside = _buildings_at(ground, start, goal)
    for door in ground.overlay.locked:
        if owners[door] in inside:
            return NoPathError("door_locked", f"door {door} is locked, and there is no other way")
    return NoPathError("unreachable", "no walkable ground joins the start to the goal")


def _footing(world: World, mesh: Mesh, at: Position, role: str) -> Footing:
    within_m = world.get(NavigationSettings).snap_within_m
    footing = find_footing(world.get(City), world.get(Ground).sight, mesh, at, within_m)
    if footing is None:
        raise NoPathError(f"{role}_not_walkable", f"nobody can stand at ({at.x:g}, {at.y:g})")
    return footing


def _search(world: World, mesh: Mesh, first: Footing, last: Footing) -> tuple[Floats | None, int]:
    """Near goals by the mesh alone, far ones guided by the graph; each falls back on the other."""
    finder = world.get(Pathfinder)
    search, ends = finder.on_mesh(mesh), np.array([first, last], STOP)
    if world.get(City).sketched:  # Its graph is a lattice, which knows no more than the mesh.
        return search.path(mesh, finder.rates, ends)
    straight_m = length(last[1] - first[1], last[2] - first[2])
    is_near = straight_m <= world.get(NavigationSettings).mesh_within_m
    points, work = (
        search.path(mesh, finder.rates, ends, _MOST_WORK_UNGUIDED) if is_near else (None, 0)
    )
    if points is not None:
        return points, work
    stops, walk_m, graph_work = _guide(world, mesh, first, last)
    work += graph_work
    if not is_near and walk_m > straight_m * _ROUNDABOUT:
        points, tried = search.path(mesh, finder.rates, ends, _MOST_WORK_UNGUIDED)
        work += tried
    if points is not None:
        return points, work
    points, mesh_work = search.path(mesh, finder.rates, ends if stops is None else stops)
    return points, work + mesh_work


def _guide(
    world: World, mesh: Mesh, first: Footing, last: Footing
) -> tuple[Table | None, float, int]:
    """Stops along the graph's walk (none if it has none), that walk's length, and the work."""
    city, links = world.get(City), world.get(Ground).links
    grid, within_m = city.derived(spot_grid), world.get(NavigationSettings).join_within_m
    levels = mesh.cells["level"]
    joined = [nearest_link(grid, x, y, int(levels[cell]), within_m) for cell, x, y in (first, last)]
    if min(joined) < 0:
        return None, 0.0, 0
    start_node, goal_node = links["start"][joined].tolist()
    walk, work = _walk_on_graph(world, start_node, goal_node, _HASTE_OF_A_GUIDE)
    if walk is None or not len(walk):
        return None, 0.0, work
    stops, walk_m = stops_along(mesh, city.graph.nodes, links, walk, first, last)
    return stops, walk_m, work


def _walk_on_graph(
    world: World, start_node: int, goal_node: int, haste: float = 1.0
) -> tuple[Ints | None, int]:
    city, finder = world.get(City), world.get(Pathfinder)
    components = city.graph.nodes["component"]
    if components[start_node] != components[goal_node]:
        return None, 0
    links, nodes = world.get(Ground).links, city.graph.nodes
    for flood in world.get(Ground).overlay.floods:  # A search would try the whole city first.
        start_in, goal_in = (
            node["level"] == flood.level
            and length(node["x"] - flood.x, node["y"] - flood.y) < flood.radius_m
            for node in (nodes[start_node], nodes[goal_node])
        )
        if goal_in and not start_in:
            return None, 0
    return finder.on_graph(city).walk(links, finder.rates, start_node, goal_node, haste)


def spot_near(world: World, at: Position, aim_x: float, aim_y: float) -> int:
    """The spot nearest to the aim that can be walked to from `at`, or -1."""
    city, farthest_m = world.get(City), world.get(NavigationSettings).join_within_m
    grid, sight = city.derived(spot_grid), world.get(Ground).sight
    return nearest_spot(grid, sight, at.x, at.y, at.level, aim_x, aim_y, farthest_m)
