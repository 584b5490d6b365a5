"""What a player does while a hand on a stick, or a host engine, decides where they go."""

from typing import ClassVar

import attrs

from ai.agent import Agent
from ai.task import Finish, Task, Wait
from vw_runtime import Settings, World, setting
from vw_runtime.city.model import City
from vw_runtime.core.maths import direction
from vw_runtime.entities.moves import note_move
from vw_runtime.entities.people import Activity
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.walkers import SteeringSettings
from vw_runtime.navigation.answers import Position
from vw_runtime.navigation.footing import find_footing
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.mesh_queries import raycast

_AIM_AHEAD_M = 10.0  # Beyond any step, so that steering never slows down to arrive.


@attrs.frozen
class PlaySettings(Settings):
    registered_as = "play"

    ground_within_m: float = setting(3.0, "How far a player is shifted to be on walkable ground.")
    place_lasts_s: float = setting(0.5, "How long after a `place` they come to a stand.", low=0.001)
    refusal_every_s: float = setting(5.0, "How often a stream of refused `place`s is journalled.")


def ground_near(world: World, at: Position) -> tuple[int, Position] | None:
    """The navmesh cell, and the point in it, where someone put at a place would stand."""
    ground, within_m = world.get(Ground), world.get(PlaySettings).ground_within_m
    footing = find_footing(world.get(City), ground.sight, ground.mesh, at, within_m)
    if footing is None:
        return None
    cell, x, y = footing
    return cell, Position(float(x), float(y), int(ground.mesh.cells["level"][cell]))


def level_reached(world: World, start: Position, x: float, y: float) -> int:
    """The level at which a straight walk toward a point ends: up a ramp, it is the bridge's."""
    if (found := ground_near(world, start)) is None:
        return start.level
    mesh, (cell, at) = world.get(Ground).mesh, found
    return int(mesh.cells["level"][raycast(mesh, cell, at.x, at.y, x, y)[1]])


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
            if (found := ground_near(world, at)) is None:
                return Finish("start_not_walkable", succeeded=False)
            if found[1] != at:
                agent.walking.teleport(world, row, at := found[1])
        east, north = direction(self.heading)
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
