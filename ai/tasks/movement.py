"""Tasks of the movement and motion trees. They alone state a brain's move intent and pace."""

from typing import ClassVar

import attrs

from ai.agent import Agent
from ai.task import Finish, Task, Wait
from vw_runtime import Where
from vw_runtime.entities.places import locate
from vw_runtime.motion.bodies import Status
from vw_runtime.motion.errands import Errands
from vw_runtime.motion.flows import follow_field
from vw_runtime.navigation.answers import Position


@attrs.define
class _Move(Task):
    resumes: ClassVar[bool] = True

    def advance(self, agent: Agent) -> Wait | Finish:
        status = agent.walking.status(agent.row)
        if status is Status.FAILED:
            return Finish(agent.walking.failures[agent.row], succeeded=False)
        return Finish("arrived") if status is Status.ARRIVED else Wait()

    def stop(self, agent: Agent) -> None:
        # Those who come later to the same goal gather round whoever has arrived.
        if agent.walking.status(agent.row) is not Status.ARRIVED:
            agent.walking.stop(agent.row)


@attrs.define
class MoveTo(_Move):
    goal: Position | Where
    leaving: bool = False  # Then anywhere near the goal will do.

    def start(self, agent: Agent) -> None:
        goal = locate(agent.world, self.goal)
        agent.walking.go_to(agent.world, agent.row, goal, leaving=self.leaving)


@attrs.define
class Roam(_Move):
    def start(self, agent: Agent) -> None:
        agent.walking.roam(agent.world, agent.row)


@attrs.define
class FollowField(_Move):
    """The field is that of the row's goal."""

    def start(self, agent: Agent) -> None:
        follow_field(agent.world, agent.row)


@attrs.define
class FollowErrand(_Move):
    """Carries on with the row's errand. Whoever gave the errand ends it."""

    def start(self, agent: Agent) -> None:
        agent.world.get(Errands).take_up(agent.world, agent.row)

    def advance(self, agent: Agent) -> Wait:
        return Wait()


@attrs.define
class MoveAway(_Move):
    threat: Position

    def start(self, agent: Agent) -> None:
        agent.walking.run_from(agent.world, agent.row, self.threat.x, self.threat.y)


@attrs.define
class Pace(Task):
    resumes: ClassVar[bool] = True

    speed: float

    def start(self, agent: Agent) -> None:
        agent.walking.set_pace(agent.row, self.speed)

    def stop(self, agent: Agent) -> None:
        agent.walking.set_pace(agent.row, agent.walk_speed)
