"""Commands for playing on foot: with a stick or keys, or from an engine that moves the player."""

from typing import ClassVar, TypeVar

import attrs
from attrs import validators

from ai.agent import Agent
from ai.commands import agent_for, check_on_foot, give_task, set_routine
from ai.intelligence import BrainSettings
from ai.places import gap_between
from ai.task import Task, Tree
from ai.tasks import played, routine
from vw_runtime import Command, RefusalError, Where, Who, World
from vw_runtime.core.maths import heading
from vw_runtime.entities.cameras import Cameras, CameraSettings, Rig, target_row
from vw_runtime.entities.commands import turn_body
from vw_runtime.entities.people import Activity, routine_of
from vw_runtime.entities.places import locate
from vw_runtime.motion.bodies import Bodies
from vw_runtime.navigation.answers import Position

T = TypeVar("T", bound=Task)

_FASTEST_MPS = 100.0
_SPEED_OR_REST = validators.optional([validators.ge(0.0), validators.le(_FASTEST_MPS)])


def _rig_of(world: World, target: str | None) -> Rig:
    name = world.get(Bodies).names[target_row(world, target)]
    if (rig := world.get(Cameras).of(name)) is None:
        raise RefusalError("not_a_player", f"{name} is no player; see walk_to and teleport")
    return rig


def _under_way(agent: Agent, kind: type[T]) -> T | None:
    slot = agent.mind.trees.at(Tree.PRIMARY, agent.world.get(BrainSettings).script_priority)
    return slot.task if slot is not None and isinstance(slot.task, kind) else None


def _take_control(agent: Agent, task: T, cause: int | None) -> T:
    """Whoever lets go of the controls stands, and does not go back to an earlier stroll."""
    if routine_of(agent.world, agent.row) is not Activity.STAND:
        set_routine(agent.world, agent.name, routine.Stand(), cause)
    give_task(agent.world, agent.name, Tree.PRIMARY, task, cause)
    return task


@attrs.frozen
class Move(Command):
    """Hold a stick: a player goes this way, round people and along walls, until told otherwise.
    By default straight ahead, at a walk. Speed 0 lets go, and leaves any other errand alone."""

    heading: float | None = None
    speed: float | None = attrs.field(default=None, validator=_SPEED_OR_REST)
    target: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        agent = agent_for(world, _rig_of(world, self.target).name)
        task, cells = _under_way(agent, played.Move), world.get(Bodies).cells
        if self.speed == 0.0:
            if task is not None:
                task.speed = 0.0
            return
        check_on_foot(world, agent.name)
        if task is None:
            ahead = heading(cells.facing_x[agent.row], cells.facing_y[agent.row])
            task = _take_control(agent, played.Move(heading=ahead), cause)
        task.heading = task.heading if self.heading is None else self.heading % 360.0
        task.speed = self.speed or agent.walk_speed


@attrs.frozen
class Place(Command):
    """Say where a host engine has moved a player to, as often as every frame. They stay on walkable
    ground. `facing` and `speed` come from the step unless given; `look` turns the camera."""

    is_streamed: ClassVar[bool] = True

    at: Where
    facing: float | None = None
    speed: float | None = attrs.field(default=None, validator=_SPEED_OR_REST)
    look: float | None = None
    level: int | None = None  # By default, where the ground leads.
    target: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        rig = _rig_of(world, self.target)
        try:
            self._place(agent_for(world, rig.name), rig, cause)
        except RefusalError:
            if world.frame >= rig.refused_until:
                every_s = world.get(played.PlaySettings).refusal_every_s
                rig.refused_until = world.frame + world.clock.frames_in(every_s)
                raise

    def _place(self, agent: Agent, rig: Rig, cause: int | None) -> None:
        world, row, was = agent.world, agent.row, agent.position
        _check_free(agent)
        wanted = locate(world, self.at)
        played.open_door_ahead(agent, wanted.x, wanted.y)
        to = _ground_for(world, was, wanted, self.level)
        step_m = gap_between(to, was)
        if (task := _under_way(agent, played.HostMoved)) is None:
            task = _take_control(agent, played.HostMoved(), cause)  # One place tells no speed.
        elif world.frame > task.placed_frame:
            task.speed = min(step_m / ((world.frame - task.placed_frame) * world.dt), _FASTEST_MPS)
        task.speed = task.speed if self.speed is None else self.speed
        task.placed_frame = world.frame
        agent.walking.stop(row)
        agent.walking.face(row, to.x, to.y)
        agent.walking.teleport(world, row, to)
        agent.walking.coast(row, task.speed)
        if self.facing is not None:
            turn_body(world, row, self.facing)
        rig.x, rig.y = to.x, to.y  # Before the population looks, or someone could appear in view.
        if self.look is not None:
            rig.facing, rig.follows_heading = self.look % 360.0, False


def _check_free(agent: Agent) -> None:
    check_on_foot(agent.world, agent.name)
    running = agent.mind.trees.active(Tree.PRIMARY)
    if running is not None and running.priority > agent.world.get(BrainSettings).script_priority:
        raise RefusalError("outranked", f"{agent.name} is held by the task {running.task_name}")


def _ground_for(world: World, was: Position, wanted: Position, level: int | None) -> Position:
    where, most_m = f"[{wanted.x:g}, {wanted.y:g}]", world.get(CameraSettings).cut_beyond_m
    if gap_between(wanted, was) > most_m:
        raise RefusalError("too_far", f"{where} is over {most_m:g} m away; see teleport")
    if (found := played.ground_toward(world, was, wanted.x, wanted.y, level)) is None:
        raise RefusalError("not_walkable", f"there is nowhere to stand near {where}")
    return found


PLAYER_COMMANDS = (Move, Place)
