"""Turns what users write for a place into a position."""

from vw_runtime.city.model import City, Place
from vw_runtime.core.commands import RefusalError, Where
from vw_runtime.core.errors import InputError, unknown_name
from vw_runtime.core.maths import length
from vw_runtime.core.world import World
from vw_runtime.entities.occupants import position_of
from vw_runtime.entities.props import Props
from vw_runtime.motion.bodies import SCRIPT, Bodies
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.navigation.answers import Position
from vw_runtime.navigation.navigator import preview_route


def is_known(world: World, name: str) -> bool:
    """Whether a person or a vehicle of that name is awake."""
    return name in world.get(Bodies).row_of or name in world.get(Fleet).row_of


def place_named(world: World, name: str) -> Place | None:
    """The map's place of that name, unless a person has it."""
    if is_known(world, name):
        return None
    return world.get(City).derived(_places_by_name).get(name.casefold())


def locate(world: World, where: Where | Position) -> Position:
    """People come first, then vehicles, props and the map. Of namesakes, the nearest to the start
    wins."""
    if isinstance(where, Position):
        return Position(float(where.x), float(where.y), where.level)
    if not isinstance(where, str):
        return Position(float(where[0]), float(where[1]))
    bodies, city = world.get(Bodies), world.get(City)
    if where in bodies.row_of:
        return bodies.position(bodies.row_of[where])
    if (vehicle := world.get(Fleet).row_of.get(where)) is not None:
        return position_of(world, vehicle)
    if (site := world.get(Props).site_named(where)) is not None:
        return world.get(Props).position(site)
    place = place_named(world, where)
    if place is None:
        actors = (name for name, row in bodies.row_of.items() if bodies.cells.owner[row] == SCRIPT)
        known = [*actors, *(place.name for place in city.places if place.name)]
        raise RefusalError("unknown_place", unknown_name("place", where, known))
    return Position(place.x, place.y, place.level)


def check_on_map(world: World, x: float, y: float) -> None:
    """For commands: refuses a point outside the city's bounds."""
    west, south, east, north = world.get(City).bounds
    if not (west <= x <= east and south <= y <= north):
        raise RefusalError("off_the_map", f"[{x:g}, {y:g}] is outside the city")


def find_path(world: World, start: Where, goal: Where) -> list[tuple[float, float]]:
    try:
        ends = locate(world, start), locate(world, goal)
    except RefusalError as refusal:
        raise InputError(refusal.detail) from None
    return [(x, y) for x, y, _ in preview_route(world, *ends).points.tolist()]


def _places_by_name(city: City) -> dict[str, Place]:
    x, y = city.start
    farthest_first = sorted(city.places, key=lambda place: -length(place.x - x, place.y - y))
    return {place.name.casefold(): place for place in farthest_first if place.name}
