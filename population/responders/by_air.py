"""Units that fly: straight to the place, where they hover with their crew aboard."""

import math

from population.responders import crews
from population.responders.journeys import Entrance, Journey, deliver, rows_of
from population.responders.on_foot import bearing_of
from population.responders.settings import ResponderSettings
from vw_runtime import World
from vw_runtime.core.maths import direction, length
from vw_runtime.entities.call_outs import AIR_LEVEL, Unit
from vw_runtime.entities.cameras import Cameras
from vw_runtime.motion.bodies import Owner
from vw_runtime.motion.driving.fleet import TRACK, Fleet
from vw_runtime.navigation.answers import Position

Velocity = tuple[float, float]
_STEP_OUT_M = 25.0
_SETTLE_S = 1.0  # The last metres are closed gently, or it would hunt to and fro.
_APART_DEGREES = 137.5  # The golden angle: however many there are, each has its own side.


def is_far_from_cameras(world: World, x: float, y: float) -> bool:
    """No wall hides an aircraft, and a camera can swing round to it: only distance will do."""
    from_m = world.get(ResponderSettings).air_from_m
    return all(length(x - rig.x, y - rig.y) >= from_m for rig in world.get(Cameras).rigs)


def take_off(world: World, roster: crews.Roster, unit: Unit, journey: Journey) -> None:
    (east, north), to = direction(bearing_of(world, unit)), unit.to
    out_m = world.get(ResponderSettings).air_from_m
    while not is_far_from_cameras(world, to.x + east * out_m, to.y + north * out_m):
        out_m += _STEP_OUT_M
    at = Position(to.x + east * out_m, to.y + north * out_m, AIR_LEVEL)
    row = crews.add_vehicle(world, roster, unit, Owner.EVENT, at)
    cells = world.get(Fleet).cells
    speed = cells.speed[row] = cells.top_speed[row]
    cells.guide[row], cells.facing_x[row], cells.facing_y[row] = TRACK, -east, -north
    crews.add_crew(world, roster, unit, row, at)
    journey.entrance, journey.velocity = (
        Entrance(at, "out_of_view"),
        (-east * speed, -north * speed),
    )
    crews.set_out(world, unit, journey.entrance, "air")
    journey.begin(world, "flying")


def aircraft_named(world: World, name: str | None) -> int | None:
    fleet = world.get(Fleet)
    row = fleet.row_of.get(name or "")
    return row if row is not None and fleet.cells.guide[row] == TRACK else None


def fly(world: World, unit: Unit, journey: Journey) -> None:
    """Every frame. It faces the place, so that its crew look at it."""
    if (row := aircraft_named(world, unit.vehicle)) is None:
        return
    settings, cells, to = world.get(ResponderSettings), world.get(Fleet).cells, unit.to
    east, north = direction(unit.id * _APART_DEGREES)
    x, y = to.x + east * settings.stand_off_m, to.y + north * settings.stand_off_m
    journey.velocity = _steer(world, row, journey.velocity, x, y)
    _face(world, row, to.x - cells.x[row], to.y - cells.y[row])
    is_overhead = length(x - cells.x[row], y - cells.y[row]) <= settings.overhead_m
    if unit.state == "travelling" and is_overhead and rows_of(world, unit.members):
        deliver(world, unit, journey, "overhead")


def fly_away(world: World, row: int, velocity: Velocity, home: Position) -> Velocity:
    """Toward where it came from, and on beyond it for as long as a camera follows."""
    cells, from_m = world.get(Fleet).cells, world.get(ResponderSettings).air_from_m
    east, north = home.x - cells.x[row], home.y - cells.y[row]
    if length(*velocity) >= cells.top_speed[row] * 0.99 or length(east, north) == 0.0:
        east, north = cells.facing_x[row], cells.facing_y[row]
    _face(world, row, east, north)
    ahead_m = max(from_m, cells.top_speed[row] * cells.top_speed[row] / cells.max_acceleration[row])
    x, y = (
        cells.x[row] + cells.facing_x[row] * ahead_m,
        cells.y[row] + cells.facing_y[row] * ahead_m,
    )
    return _steer(world, row, velocity, x, y)


def _steer(world: World, row: int, velocity: Velocity, x: float, y: float) -> Velocity:
    cells, dt = world.get(Fleet).cells, world.dt
    east, north, most = x - cells.x[row], y - cells.y[row], cells.max_acceleration[row]
    left_m = max(length(east, north), 1e-9)
    wanted = min(cells.top_speed[row], math.sqrt(most * left_m), left_m / _SETTLE_S)
    more_x, more_y = east * wanted / left_m - velocity[0], north * wanted / left_m - velocity[1]
    share = min(most * dt / max(length(more_x, more_y), 1e-9), 1.0)
    speed_x, speed_y = velocity[0] + more_x * share, velocity[1] + more_y * share
    cells.x[row] += speed_x * dt
    cells.y[row] += speed_y * dt
    cells.speed[row] = length(speed_x, speed_y)
    return speed_x, speed_y


def _face(world: World, row: int, east: float, north: float) -> None:
    if (size := length(east, north)) > 0.0:
        cells = world.get(Fleet).cells
        cells.facing_x[row], cells.facing_y[row] = east / size, north / size
