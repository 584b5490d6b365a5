"""Commands that give someone a task. Whoever gets one becomes script-owned."""

import attrs
from attrs import validators

from ai.agent import Agent
from ai.intelligence import BrainSettings, Mind
from ai.life import pastimes
from ai.slots import Slot, Source
from ai.task import Task, Tree
from ai.tasks import routine
from vw_runtime import Command, RefusalError, Where, Who, World
from vw_runtime.entities.cabins import Cabins
from vw_runtime.entities.cameras import target_row
from vw_runtime.entities.commands import SPEED
from vw_runtime.entities.harm import check_up
from vw_runtime.entities.people import ped_of, take_over
from vw_runtime.entities.places import locate
from vw_runtime.entities.vehicles import is_in_service
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.flows import NO_GOAL


def agent_for(world: World, target: str | None) -> Agent:
    row = target_row(world, target)
    ped = None if world.get(Cabins).driven_by(world, row) is None else ped_of(world, row)
    if ped is None:  # A driver has a brain already, and one who came with a vehicle stays its own.
        ped = take_over(world, row)
    if not isinstance(ped.brain, Mind):
        raise RefusalError("foreign_brain", f"{ped.name} has a brain that runs no tasks")
    ped.wake_frame = 0
    return Agent(world, ped, ped.brain)


def check_on_foot(world: World, target: str | None) -> None:
    bodies, row = world.get(Bodies), target_row(world, target)
    check_up(world, row)
    if bodies.cells.riding[row]:
        raise RefusalError("in_vehicle", f"{bodies.names[row]} is in a vehicle; see leave_vehicle")


def _is_fare(world: World, row: int) -> bool:
    """The passengers of a bus or a train can walk about in it."""
    cabins = world.get(Cabins)
    vehicle = cabins.vehicle_of.get(row)
    is_passenger = cabins.driven_by(world, row) is None
    return vehicle is not None and is_passenger and is_in_service(world, vehicle)


def has_errand(world: World, target: str | None) -> bool:
    """Whether a task that a command gave them is still to finish."""
    priority = world.get(BrainSettings).script_priority
    return agent_for(world, target).mind.trees.at(Tree.PRIMARY, priority) is not None


def give_task(world: World, target: str | None, tree: Tree, task: Task, cause: int | None) -> None:
    check_up(world, target_row(world, target))
    agent, priority = agent_for(world, target), world.get(BrainSettings).script_priority
    agent.mind.trees.put(agent, Slot(tree, priority, task, Source("command", tag=cause)))


def set_routine(world: World, target: str | None, task: Task, cause: int | None) -> None:
    check_up(world, target_row(world, target))
    agent = agent_for(world, target)
    cells = world.get(Bodies).cells
    cells.routine[agent.row], cells.goal[agent.row] = task.activity, NO_GOAL
    agent.mind.replace_routine(agent, task, Source("command", tag=cause))


@attrs.frozen
class WalkTo(Command):
    """Walk to a place. With `leave`, be removed on arriving."""

    to: Where
    target: Who | None = None
    speed: float | None = attrs.field(default=None, validator=SPEED)
    leave: bool = False

    def apply(self, world: World, cause: int | None) -> None:
        if not _is_fare(world, target_row(world, self.target)):
            check_on_foot(world, self.target)
        task = routine.WalkTo(locate(world, self.to), self.speed, self.leave)
        give_task(world, self.target, Tree.PRIMARY, task, cause)


@attrs.frozen
class Wander(Command):
    """Drop any errand, and stroll about the pavements from now on."""

    target: Who | None = None
    speed: float | None = attrs.field(default=None, validator=SPEED)

    def apply(self, world: World, cause: int | None) -> None:
        check_on_foot(world, self.target)
        set_routine(world, self.target, routine.Wander(self.speed), cause)


@attrs.frozen
class Stand(Command):
    """Drop any errand, and stand still from now on."""

    target: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        check_on_foot(world, self.target)
        set_routine(world, self.target, routine.Stand(), cause)


@attrs.frozen
class Sit(Command):
    """Walk to a seat, and sit there until something more urgent happens."""

    at: Where
    target: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        check_on_foot(world, self.target)
        task = pastimes.Sit.at(world, locate(world, self.at))
        give_task(world, self.target, Tree.PRIMARY, task, cause)


@attrs.frozen
class Phone(Command):
    """Make a call, while doing whatever else."""

    seconds: float = attrs.field(default=20.0, validator=validators.gt(0.0))
    target: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        give_task(world, self.target, Tree.SECONDARY, routine.Phone(self.seconds), cause)


@attrs.frozen
class SuppressTasks(Command):
    """Freeze someone's tasks, as for a cutscene. Their events still queue, and may expire."""

    target: Who
    on: bool = True

    def apply(self, world: World, cause: int | None) -> None:
        agent_for(world, self.target).mind.suppressed = self.on


COMMANDS = (WalkTo, Wander, Stand, Sit, Phone, SuppressTasks)
