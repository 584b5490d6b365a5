"""What a player does while a hand on a stick, or a host engine, decides where they go."""

from typing import ClassVar

import attrs

from ai.agent import Agent
from ai.task import Finish, Task, Wait
from vw_runtime import Settings, World, setting
from vw_runtime.city.model import City
from vw_runtime.city.sight import building_at
from vw_runtime.core.maths import direction, length
from vw_runtime.entities.cameras import Cameras
from vw_runtime.entities.moves import latest_move, note_move
from vw_runtime.entities.people import Activity
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.walkers import SteeringSettings
from vw_runtime.motion.ways_out import open_way_out
from vw_runtime.navigation.answers import Position
from vw_runtime.navigation.footing import find_footing
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.mesh import Mesh
from vw_runtime.navigation.mesh_queries import closest_on, raycast, snap

_AIM_AHEAD_M = 10.0  # Beyond any step, so that steering never slows down to arrive.
_MOST_WALLS = 4


@attrs.frozen
class PlaySettings(Settings):
    registered_as = "play"

    ground_within_m: float = setting(3.0, "How far a player is shifted to be on walkable ground.")
    place_lasts_s: float = setting(0.5, "How long after a `place` they come to a stand.", low=0.001)
    door_within_m: float = setting(1.5, "How near its door a player opens a building's inside.")
    opening_every_s: float = setting(2.0, "The least time between two such openings by one player.")
    refusal_every_s: float = setting(5.0, "How often a stream of refused `place`s is journalled.")


def ground_near(world: World, at: Position) -> tuple[int, Position] | None:
    """The navmesh cell, and the point in it, where someone put at a place would stand."""
    ground, within_m = world.get(Ground), world.get(PlaySettings).ground_within_m
    footing = find_footing(world.get(City), ground.sight, ground.mesh, at, within_m)
    if footing is None:
        return None
    cell, x, y = footing
    return cell, Position(float(x), float(y), int(ground.mesh.cells["level"][cell]))


def ground_toward(
    world: World, start: Position, x: float, y: float, level: int | None
) -> Position | None:
    """Where to stand for a point. By default it is on the level to which a walk from `start` leads:
    up a ramp that is the bridge's, and at its parapet never the road below."""
    mesh = world.get(Ground).mesh
    if level is None:
        found = ground_near(world, start)
        cell = -1 if found is None else _cell_reached(mesh, *found, x, y)
        level = start.level if cell < 0 else int(mesh.cells["level"][cell])
    cell, x, y = snap(mesh, x, y, level, world.get(PlaySettings).ground_within_m)
    return Position(float(x), float(y), level) if cell >= 0 else None


def _cell_reached(mesh: Mesh, cell: int, start: Position, x: float, y: float) -> int:
    """Straight on; and from each wall that is met, by its point nearest the goal."""
    from_x, from_y = start.x, start.y
    for _ in range(_MOST_WALLS):
        _, cell, wall, _ = raycast(mesh, cell, from_x, from_y, x, y)
        if wall < 0:
            break
        from_x, from_y = closest_on(mesh.edges[wall], x, y)
    return cell


def open_door_ahead(agent: Agent, x: float, y: float) -> None:
    """Give a building its interior when a player at its door makes for a point in it. That rebuilds
    navmesh tiles, so one player may only do it now and then."""
    world, at, settings = agent.world, agent.position, agent.world.get(PlaySettings)
    ground, rig = world.get(Ground), world.get(Cameras).of(agent.name)
    building = building_at(ground.sight, x, y) if at.level == 0 else -1
    if building < 0 or building in ground.overlay.interiors:
        return
    doors = world.get(City).doors
    own = doors[doors["building"] == building][["x", "y"]].tolist()
    is_at_door = any(
        length(east - at.x, north - at.y) <= settings.door_within_m for east, north in own
    )
    if is_at_door and rig is not None and world.frame >= rig.opens_from:
        rig.opens_from = world.frame + world.clock.frames_in(settings.opening_every_s)
        ground.open_interior(world, x, y, latest_move(world, [agent.name]))


@attrs.define
class _Played(Task):
    activity: ClassVar[Activity] = Activity.WALK_TO
    resumes: ClassVar[bool] = True

    def start(self, agent: Agent) -> None:
        agent.walking.stop(agent.row)
        note_move(agent.world, agent.name, agent.cause, going_on=True)

    def stop(self, agent: Agent) -> None:
        agent.walking.stop(agent.row)
        agent.walking.set_pace(agent.row, agent.walk_speed)
        note_move(agent.world, agent.name, agent.cause)


@attrs.define
class Move(_Played):
    """A held stick. Later commands change it in place, so a turn is no new task."""

    heading: float = attrs.field(default=0.0, eq=False)
    speed: float = attrs.field(default=0.0, eq=False)

    def advance(self, agent: Agent) -> Finish | None:
        world, row, at = agent.world, agent.row, agent.position
        if self.speed == 0.0:
            return Finish()
        if not world.get(Bodies).cells.steered[row]:
            open_way_out(world, at)
            if (found := ground_near(world, at)) is None:
                return Finish("start_not_walkable", succeeded=False)
            if found[1] != at:
                agent.walking.teleport(world, row, at := found[1])
        east, north = direction(self.heading)
        reach_m = world.get(PlaySettings).door_within_m
        open_door_ahead(agent, at.x + east * reach_m, at.y + north * reach_m)
        agent.walking.set_pace(row, min(self.speed, world.get(SteeringSettings).fastest))
        agent.walking.head_for(row, at.x + east * _AIM_AHEAD_M, at.y + north * _AIM_AHEAD_M)
        return None


@attrs.define
class HostMoved(_Played):
    """Lasts while `place` keeps coming, and shows the others how fast the player is going."""

    speed: float = attrs.field(default=0.0, eq=False)
    placed_frame: int = attrs.field(default=0, eq=False)

    def advance(self, agent: Agent) -> Wait | Finish:
        world = agent.world
        until = self.placed_frame + world.clock.frames_in(world.get(PlaySettings).place_lasts_s)
        if world.frame > until:
            return Finish()
        agent.walking.set_pace(agent.row, self.speed)
        agent.walking.coast(agent.row, self.speed)
        return Wait(until + 1)
