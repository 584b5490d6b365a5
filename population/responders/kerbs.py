"""Reckoning for a crew: which kerb serves a place, and whether to drive there or run."""

from population.responders.entrances import footing_near, ground_of
from population.responders.settings import ResponderSettings
from population.traffic.places import place_on
from population.traffic.settings import TrafficSettings
from vw_runtime import World
from vw_runtime.city.model import City
from vw_runtime.core.maths import length
from vw_runtime.entities import vehicle_guidance as guidance
from vw_runtime.entities.vehicle_doors import doors_of
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.motion.driving.system import Driving
from vw_runtime.navigation.answers import Position

Kerb = tuple[int, float]  # A road, and how far along it.
_AT_A_DOOR_M = 0.1
_WINDING = 1.5  # A run through streets, over the straight line.
_BRAKING_S = 2.0
_BY_A_LANE_M = 8.0


def kerbs_by(world: World, to: Position) -> list[Kerb]:
    """On each side of the nearest street that is on the place's level."""
    graph = world.get(City).roads
    if not guidance.has_roads(world):
        return []
    found = world.get(Driving).lane_near(world, to.x, to.y, to.level)
    if found is None or found[2] > world.get(TrafficSettings).road_within_m:
        return []
    road, at_m = int(graph.lanes["road"][found[0]]), found[1]
    back = int(graph.roads["back"][road])
    if back < 0 or not graph.roads["main"][back]:
        return [(road, at_m)]
    return [(road, at_m), (back, max(float(graph.roads["length_m"][back]) - at_m, 0.0))]


def is_joined(world: World, kerb: Kerb, to: Position) -> bool:
    at, goal = _place_of(world, kerb), ground_of(world, to)
    ground = footing_near(world, at.x, at.y, at.level, _BY_A_LANE_M)
    return goal is not None and ground is not None and ground.piece == goal.piece


def shortest(world: World, start: Kerb, kerbs: list[Kerb]) -> tuple[float, Kerb]:
    """The length of the drive to the handier kerb: infinite if there is no way, or it is behind."""
    lengths_m, drives = world.get(City).roads.roads["length_m"], []
    for road, at_m in kerbs:
        route = world.get(Driving).route(world, start[0], road)
        drive_m = at_m - start[1]
        for each in (route or [])[:-1]:
            drive_m += float(lengths_m[each])
        drives.append((float("inf") if route is None or drive_m < 0.0 else drive_m, (road, at_m)))
    return min(drives, key=lambda drive: drive[0])


def can_pull_up(world: World, car: int) -> bool:
    """Clear of the junctions at both ends of its lane: a car left in one would block it."""
    cells = world.get(Fleet).cells
    lane = world.get(City).roads.lanes[cells.lane[car]]
    room_m = lane["length_m"] - cells.at_m[car]
    is_clear = cells.at_m[car] > cells.length_m[car] and room_m > cells.speed[car] * _BRAKING_S
    return bool(lane["source"] < 0 and is_clear)


def driving_on_s(world: World, car: int, to: Position) -> float:
    cells = world.get(Fleet).cells
    graph, drive_m = world.get(City).roads, cells.goal_m[car] - cells.at_m[car]
    for road in world.get(Driving).roads_ahead(car)[:-1]:
        drive_m += float(graph.roads["length_m"][road])
    return by_road_s(world, drive_m, (cells.goal_road[car], cells.goal_m[car]), to)


def by_road_s(world: World, drive_m: float, kerb: Kerb, to: Position) -> float:
    """How long it would take to drive to the kerb, and run from there."""
    settings, at = world.get(ResponderSettings), _place_of(world, kerb)
    return drive_m / settings.drive_mps + length(to.x - at.x, to.y - at.y) / settings.run_mps


def running_s(world: World, car: int, to: Position) -> float:
    cells, speed = world.get(Fleet).cells, world.get(ResponderSettings).run_mps
    return _WINDING * length(to.x - cells.x[car], to.y - cells.y[car]) / speed


def _place_of(world: World, kerb: Kerb) -> Position:
    graph = world.get(City).roads
    return place_on(graph, int(graph.roads["first_lane"][kerb[0]]), kerb[1])


def can_walk_from(world: World, car: int, to: Position) -> bool:
    """Not from a tunnel or a fenced motorway. A place with no ground is as near as it gets."""
    goal, doors = ground_of(world, to), doors_of(world, car, driving=False)
    if not doors or goal is None:
        return bool(doors)
    door = footing_near(world, doors[0].x, doors[0].y, doors[0].level, _AT_A_DOOR_M)
    return door is not None and door.piece == goal.piece
