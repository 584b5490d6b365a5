"""What people do when nothing is wrong."""

from typing import ClassVar

import attrs

from ai.agent import Agent
from ai.task import Finish, Task, TimedTask, Tree, Wait
from ai.tasks.movement import FollowErrand, FollowField, MoveTo, Pace, Roam
from vw_runtime import StoryEvent
from vw_runtime.core.records import Link
from vw_runtime.entities.moves import note_move
from vw_runtime.entities.people import Activity, routine_pace
from vw_runtime.navigation.answers import Position

ROUTINE_EVENTS = (
    StoryEvent(
        "walk.arrived",
        "Someone reached their goal.",
        ("x", "y"),
        reasons=(),
        says="{entity} arrived at [{x}, {y}]",
        follows=(Link("task.started", {"task": ("walk_to",)}),),
    ),
    StoryEvent(
        "seat.taken",
        "Someone sat down.",
        ("seat",),
        reasons=(),
        says="{entity} sat down",
        follows=(Link("task.started", {"task": ("sit",)}),),
    ),
    StoryEvent(
        "seat.freed",
        "Someone gave up a seat.",
        ("seat",),
        reasons=(),
        says="{entity} got up",
    ),
)


@attrs.define
class Stand(Task):
    activity: ClassVar[Activity] = Activity.STAND
    resumes: ClassVar[bool] = True


@attrs.define
class Rest(Stand):
    """At a scenario point, until the population has them get up."""

    activity: ClassVar[Activity] = Activity.REST


@attrs.define
class Wander(Task):
    activity: ClassVar[Activity] = Activity.WANDER
    resumes: ClassVar[bool] = True

    speed: float | None = None

    def start(self, agent: Agent) -> None:
        agent.delegate(Tree.MOVEMENT, Roam())
        agent.delegate(Tree.MOTION, Pace(self.speed or agent.walk_speed))


@attrs.define
class Errand(Task):
    """Walks to where a resident's day says. The population lets the person in there."""

    activity: ClassVar[Activity] = Activity.ERRAND
    resumes: ClassVar[bool] = True

    def start(self, agent: Agent) -> None:
        agent.delegate(Tree.MOVEMENT, FollowErrand())
        agent.delegate(Tree.MOTION, Pace(agent.walk_speed))


@attrs.define
class FollowCrowd(Task):
    """Goes with a crowd to the goal that it gave. The crowd lets the person in there."""

    activity: ClassVar[Activity] = Activity.FOLLOW_CROWD
    resumes: ClassVar[bool] = True

    def start(self, agent: Agent) -> None:
        agent.delegate(Tree.MOVEMENT, FollowField())
        agent.delegate(Tree.MOTION, Pace(routine_pace(agent.world, agent.row)))


@attrs.define
class Evacuate(FollowCrowd):
    activity: ClassVar[Activity] = Activity.EVACUATE


@attrs.define
class WalkTo(Task):
    activity: ClassVar[Activity] = Activity.WALK_TO
    resumes: ClassVar[bool] = True

    goal: Position
    speed: float | None = None
    leave: bool = False  # Be removed on arriving.

    def start(self, agent: Agent) -> None:
        note_move(agent.world, agent.name, agent.cause, going_on=True)
        agent.delegate(Tree.MOVEMENT, MoveTo(self.goal, self.leave))
        agent.delegate(Tree.MOTION, Pace(self.speed or agent.walk_speed))

    def stop(self, agent: Agent) -> None:
        note_move(agent.world, agent.name, agent.cause)

    def advance(self, agent: Agent) -> Wait | Finish:
        result = agent.delegated_result
        if result is not None and result.succeeded:
            x, y = round(self.goal.x, 2), round(self.goal.y, 2)
            record = agent.world.journal.story(
                "walk.arrived", agent.name, None, agent.cause, x=x, y=y
            )
            if self.leave:
                agent.leave("left", record)
        return result or Wait()


@attrs.define
class Phone(TimedTask):
    """For the secondary tree, so it goes on whatever the legs are doing."""

    def start(self, agent: Agent) -> None:
        super().start(agent)
        agent.hold("phone")

    def stop(self, agent: Agent) -> None:
        agent.hold(None)
