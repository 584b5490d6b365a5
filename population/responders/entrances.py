"""Where people on foot can come into the world unseen, and still walk to a place.

The answer depends on the ground, the cameras and the place, and never on who is about.
"""

import itertools
from collections.abc import Iterator

import attrs
import numpy as np

from population.responders.journeys import Entrance
from population.responders.settings import ResponderSettings
from population.traffic.keyhole import Sight
from vw_runtime import World
from vw_runtime.city.model import City, Place, Surface
from vw_runtime.city.sight import is_clear
from vw_runtime.core.maths import direction, length
from vw_runtime.motion.ways_out import building_around
from vw_runtime.navigation.answers import NoPathError, Position
from vw_runtime.navigation.footing import find_footing
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.mesh_queries import ANY_LEVEL, snap
from vw_runtime.navigation.navigator import NavigationSettings, find_route

_BEARINGS = 16
_RINGS = (1.0, 1.4, 0.7, 2.0, 3.0, 0.45)  # Shares of the usual distance, the best first.
_RING_WIDTH = 0.2  # Of its radius, so that no street slips between two bearings.
_MOST_SEARCHES = 3
_MOST_DOORS = 8
_BY_A_DOOR_M = 1.0
_STEP_OUT_M = 5.0
_UNFIT = (Surface.ROAD, Surface.CROSSING, Surface.RAIL, Surface.INTERIOR)


@attrs.frozen
class Footing:
    at: Position
    piece: int  # Of the mesh: footings with the same one can be walked between.


def footing_near(world: World, x: float, y: float, level: int, within_m: float) -> Footing | None:
    mesh = world.get(Ground).mesh
    cell, on_x, on_y = snap(mesh, float(x), float(y), int(level), float(within_m))
    return None if cell < 0 else _footing(world, cell, on_x, on_y)


def _footing(world: World, cell: int, x: float, y: float) -> Footing:
    found = world.get(Ground).mesh.cells[cell]
    return Footing(Position(float(x), float(y), int(found["level"])), int(found["piece"]))


def ground_of(world: World, to: Position) -> Footing | None:
    """The outdoor ground from which a place is reached: for one indoors, the nearest doorstep."""
    city, ground = world.get(City), world.get(Ground)
    doors = city.doors[city.doors["building"] == building_around(world, to)]
    if len(doors):
        door = min(doors, key=lambda door: length(door["x"] - to.x, door["y"] - to.y))
        step = city.graph.nodes[door["node"]]
        to = Position(float(step["x"]), float(step["y"]), int(step["level"]))
    near_m = world.get(NavigationSettings).snap_within_m
    if found := find_footing(city, ground.sight, ground.mesh, to, near_m):
        return _footing(world, *found)
    west, south, east, north = city.bounds
    far_m = world.get(ResponderSettings).ground_within_m
    if west - far_m < to.x < east + far_m and south - far_m < to.y < north + far_m:
        return footing_near(world, to.x, to.y, ANY_LEVEL, far_m)
    return None


def station_near(world: World, at: Position, within_m: float) -> Place | None:
    stations = world.get(City).derived(_stations)
    gaps_m = [length(station.x - at.x, station.y - at.y) for station in stations]
    return stations[gaps_m.index(min(gaps_m))] if gaps_m and min(gaps_m) <= within_m else None


def _stations(city: City) -> list[Place]:
    return [place for place in city.places if place.kind == "police"]


def find_entrance(world: World, goal: Footing, bearing: float, *, is_law: bool) -> Entrance | None:
    """A station's door; else out of view; else any door; else over the edge of a sketch."""
    sight, within_m = Sight.now(world), world.get(ResponderSettings).foot_station_m
    station = station_near(world, goal.at, within_m) if is_law else None
    if station is not None and (at := _by_door(world, station.door, goal)) is not None:
        return Entrance(at, "station", station.door)
    if (at := _out_of_view(world, sight, goal, bearing)) is not None:
        return Entrance(at, "out_of_view")
    for door in _doors_about(world, goal.at):
        if (at := _by_door(world, door, goal)) is not None:
            return Entrance(at, "door", door)
    return _over_the_edge(world, sight, goal, bearing) if world.get(City).sketched else None


def _by_door(world: World, door: int, goal: Footing) -> Position | None:
    doors, overlay = world.get(City).doors, world.get(Ground).overlay
    if door < 0 or door in overlay.locked or doors["building"][door] in overlay.demolished:
        return None
    x, y, level = doors[["x", "y", "level"]][door].item()
    found = footing_near(world, x, y, level, _BY_A_DOOR_M)
    return found.at if found is not None and found.piece == goal.piece else None


def _doors_about(world: World, at: Position) -> list[int]:
    doors, from_m = world.get(City).doors, world.get(ResponderSettings).foot_from_m
    east, north = doors["x"] - at.x, doors["y"] - at.y
    off_m = np.abs(np.sqrt(east * east + north * north) - from_m)
    return list(np.argsort(off_m, kind="stable")[:_MOST_DOORS].tolist())


def _bearings(first: float) -> Iterator[tuple[float, float]]:
    return (direction(first + 360.0 * turn / _BEARINGS) for turn in range(_BEARINGS))


def _out_of_view(world: World, sight: Sight, goal: Footing, bearing: float) -> Position | None:
    """The first whose walk is not roundabout, or else the shortest of a few."""
    detour, walks = world.get(ResponderSettings).detour, []
    for at in _hidden_places(world, sight, goal, bearing):
        walks.append((_walk_m(world, at, goal.at), at))
        if walks[-1][0] <= detour * length(at.x - goal.at.x, at.y - goal.at.y):
            return at
        if len(walks) == _MOST_SEARCHES:
            break
    return min(walks, key=lambda walk: walk[0])[1] if walks else None


def _hidden_places(world: World, sight: Sight, goal: Footing, bearing: float) -> Iterator[Position]:
    mesh, level = world.get(Ground).mesh, goal.at.level
    for share in _RINGS:
        radius_m = share * world.get(ResponderSettings).foot_from_m
        for east, north in _bearings(bearing):
            x, y = goal.at.x + east * radius_m, goal.at.y + north * radius_m
            cell, x, y = snap(mesh, x, y, ANY_LEVEL if level else 0, radius_m * _RING_WIDTH)
            if cell < 0 or mesh.cells["piece"][cell] != goal.piece:
                continue
            if mesh.cells["surface"][cell] not in _UNFIT and not sight.would_notice(x, y):
                yield _footing(world, cell, x, y).at


def _walk_m(world: World, start: Position, goal: Position) -> float:
    try:
        points = find_route(world, start, goal).points.tolist()
    except NoPathError:
        return float("inf")
    walk_m = 0.0
    for (x, y, _), (to_x, to_y, _) in itertools.pairwise(points):
        walk_m += length(to_x - x, to_y - y)
    return walk_m


def _over_the_edge(world: World, sight: Sight, goal: Footing, bearing: float) -> Entrance:
    """The shortest walk in from where no camera would notice, through no wall if that can be."""
    walls, ways = world.get(Ground).sight, []
    west, south, east, north = world.get(City).bounds
    across_m = length(east - west, north - south)
    for to_x, to_y in _bearings(bearing):
        rim = goal.at
        for step in range(1, int(across_m / _STEP_OUT_M) + 2):
            x, y = goal.at.x + to_x * step * _STEP_OUT_M, goal.at.y + to_y * step * _STEP_OUT_M
            found = footing_near(world, x, y, goal.at.level, _STEP_OUT_M)
            if found is None:
                break
            rim = found.at if found.piece == goal.piece else rim
        out_m = _STEP_OUT_M
        while sight.would_notice(rim.x + to_x * out_m, rim.y + to_y * out_m):
            out_m += _STEP_OUT_M
        beyond = Position(rim.x + to_x * out_m, rim.y + to_y * out_m, rim.level)
        is_walled = not is_clear(walls, rim.x, rim.y, beyond.x, beyond.y)
        ways.append(((is_walled, out_m), Entrance(rim, "beyond_edge", beyond=beyond)))
    return min(ways, key=lambda way: way[0])[1]
