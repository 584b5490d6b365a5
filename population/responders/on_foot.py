"""Units that come on foot."""

from population.responders import crews
from population.responders.entrances import find_entrance, footing_near, ground_of
from population.responders.journeys import NO_DOOR, Entrance, Journey, deliver, fail
from population.responders.settings import ResponderSettings
from vw_runtime import World
from vw_runtime.core.maths import direction
from vw_runtime.entities.call_outs import Unit
from vw_runtime.entities.identity import Archetype
from vw_runtime.motion.bodies import Bodies
from vw_runtime.navigation.answers import Position

_HUDDLE_M = 0.6  # Well within the margin by which a place is judged unseen, or at a door.


def bearing_of(world: World, unit: Unit) -> float:
    """Units that are called together come from different sides."""
    return 360.0 * world.draws.unit("unit bearing", unit.kind, unit.id)


def is_law(world: World, unit: Unit) -> bool:
    return world.tuning.all(Archetype)[crews.kind_of(world, unit).archetype].group == "police"


def try_setting_out(world: World, roster: crews.Roster, unit: Unit, journey: Journey) -> None:
    if (goal := ground_of(world, unit.to)) is None:
        fail(world, unit, "no_ground")
        return
    entrance = find_entrance(world, goal, bearing_of(world, unit), is_law=is_law(world, unit))
    if entrance is None:
        if journey.lasted_s(world) >= world.get(ResponderSettings).give_up_s:
            fail(world, unit, "no_way_in")
        return
    for index in range(crews.kind_of(world, unit).people):
        at = _beside(world, unit, entrance.beyond or entrance.at, index, entrance.beyond is None)
        row = crews.add_member(world, roster, unit, at)
        if entrance.door != NO_DOOR:
            use_door(world, row, entrance, "out", unit.record)
    journey.entrance = entrance
    crews.set_out(world, unit, entrance, "foot")
    if entrance.beyond is None:
        deliver(world, unit, journey, "on_foot")
    else:
        journey.begin(world, "walking_in")


def walk_in(world: World, unit: Unit, journey: Journey) -> None:
    """Every frame, until all who are on their feet have reached the ground."""
    assert journey.entrance is not None
    rim, speed = journey.entrance.at, world.get(ResponderSettings).run_mps
    there = [
        crews.stride(world, row, _beside(world, unit, rim, index, True), speed)
        for index, row in enumerate(crews.standing(world, unit.members))
    ]
    if there and all(there) and unit.state == "travelling":
        deliver(world, unit, journey, "on_foot")


def use_door(world: World, row: int, entrance: Entrance, way: str, cause: int) -> int:
    name, place = world.get(Bodies).names[row], {"x": entrance.at.x, "y": entrance.at.y}
    rounded = {axis: round(value, 2) for axis, value in place.items()}
    return world.journal.story("door.used", name, way, cause, door=entrance.door, **rounded)


def _beside(world: World, unit: Unit, at: Position, index: int, on_ground: bool) -> Position:
    if index == 0:
        return at
    east, north = direction(360.0 * index / crews.kind_of(world, unit).people + 45.0)
    wanted = Position(at.x + east * _HUDDLE_M, at.y + north * _HUDDLE_M, at.level)
    if not on_ground:
        return wanted
    own, found = (footing_near(world, p.x, p.y, p.level, _HUDDLE_M) for p in (at, wanted))
    return found.at if own and found and found.piece == own.piece else at
