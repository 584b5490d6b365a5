"""What witnesses are seen to do. No report depends on any of it."""

from typing import ClassVar

import attrs

from ai.agent import Agent
from ai.intelligence import Mind
from ai.law.crimes.settings import WitnessSettings
from ai.places import gap_between
from ai.reflexes import Reflexes
from ai.slots import Slot, Source
from ai.task import Finish, Reflex, Task, TimedTask, Tree, Wait
from ai.tasks.movement import MoveTo, Pace
from ai.tasks.reactions import Watch
from vw_runtime import World, compared
from vw_runtime.entities.harm import fall
from vw_runtime.entities.people import Activity, ped_of
from vw_runtime.motion.bodies import PED, Bodies
from vw_runtime.navigation.answers import Position

AS_WITNESS = "witness"  # The reason with which these tasks start.


@attrs.define(kw_only=True)
class Film(Watch):
    def start(self, agent: Agent) -> None:
        super().start(agent)
        agent.hold("phone")

    def stop(self, agent: Agent) -> None:
        agent.hold(None)


@attrs.define(kw_only=True)
class Intervene(Watch):
    """Runs to where the culprit stood, and knocks them over if they are still there.

    With no brain, it only stands its ground.
    """

    culprit: str
    speed: float

    def start(self, agent: Agent) -> None:
        self.start_timer(agent.world)
        agent.delegate(Tree.MOVEMENT, MoveTo(self.sight))
        agent.delegate(Tree.MOTION, Pace(self.speed))

    def advance(self, agent: Agent) -> Wait | Finish | None:
        world, here = agent.world, agent.position
        within_m = world.get(WitnessSettings).shove_within_m
        if world.frame >= self.until_frame:
            return Finish()
        if agent.delegated_result is None and gap_between(here, self.sight) > within_m / 2.0:
            return None
        bodies = world.get(Bodies)
        row = bodies.row_of.get(self.culprit)
        if row is None or bodies.cells.riding[row]:
            return Finish()
        away_m = gap_between(here, bodies.position(row))
        numbers = compared(away_m, within_m, "witness.shove_within_m")
        reason = "shoved" if away_m <= within_m else "too_late"
        told = world.journal.story(
            "witness.intervened", agent.name, reason, agent.cause, culprit=self.culprit, **numbers
        )
        if away_m <= within_m:
            fall(world, row, cause=told, reason="shoved")
        return Finish()


@attrs.define(kw_only=True)
class FetchLaw(TimedTask):
    """Walks to the authority, and stays there until the report has been made."""

    activity: ClassVar[Activity] = Activity.WALK_TO
    resumes: ClassVar[bool] = True

    authority: Position

    def start(self, agent: Agent) -> None:
        super().start(agent)
        agent.delegate(Tree.MOVEMENT, MoveTo(self.authority))
        agent.delegate(Tree.MOTION, Pace(agent.walk_speed))


def witness_row(world: World, name: str, person: int) -> int | None:
    """None once that body has left the world, even if the name has come back."""
    bodies = world.get(Bodies)
    row = bodies.row_of.get(name)
    return row if row is not None and bodies.cells.id[row] == person else None


def show(
    world: World, row: int | None, task: Task, cause: int | None, tree: Tree = Tree.PRIMARY
) -> None:
    """Give a witness a task, if they are on their feet and their tier can run it."""
    cells, priority = world.get(Bodies).cells, world.get(WitnessSettings).priority
    if row is None or cells.kind[row] != PED or cells.condition[row] or cells.riding[row]:
        return
    slot, ped = Slot(tree, priority, task, Source(AS_WITNESS, tag=cause)), ped_of(world, row)
    if ped is not None and isinstance(ped.brain, Mind):
        running = ped.brain.trees.active(tree)
        if running is None or running.priority <= priority or task.resumes:
            ped.brain.trees.put(Agent(world, ped, ped.brain), slot)
            ped.wake_frame = min(ped.wake_frame, world.frame)
    elif isinstance(task, Reflex):
        world.get(Reflexes).start_unless_outranked(world, row, slot)


def stop_showing(world: World, row: int | None, cause: int | None) -> None:
    """End the tasks that were given for that cause."""
    ped = None if row is None else ped_of(world, row)
    if ped is not None and isinstance(ped.brain, Mind):
        agent, trees = Agent(world, ped, ped.brain), ped.brain.trees
        for slot in [s for s in trees.slots if s.parent is None and s.source.tag == cause]:
            trees.abort(agent, slot, "silenced")
            ped.wake_frame = min(ped.wake_frame, world.frame)
