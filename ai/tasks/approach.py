"""Making for a place that moves, and looking round once there."""

from typing import ClassVar

import attrs

from ai.agent import Agent
from ai.places import gap_between
from ai.task import Task, Tree
from ai.tasks.movement import MoveTo, Pace
from ai.tasks.routine import Stand
from vw_runtime.core.maths import direction, heading
from vw_runtime.entities.people import Worth
from vw_runtime.navigation.answers import Position

_DRIFT_SHARE = 0.25  # A goal that has moved by this share of its distance is worth a new path.


@attrs.define
class PressOn(MoveTo):
    """Keeps its speed on starting, so that a change of goal is no stumble."""

    speed: float = 0.0

    def start(self, agent: Agent) -> None:
        super().start(agent)
        agent.cells.speed[agent.row] = self.speed


@attrs.define
class Approach(Task):
    """Makes for the last known place, which may move."""

    worth: ClassVar[Worth] = Worth.KEEP
    resumes: ClassVar[bool] = True

    goal: Position | None = attrs.field(default=None, eq=False)
    speed: float = attrs.field(default=0.0, eq=False)

    def start(self, agent: Agent) -> None:
        self.goal, self.speed = None, 0.0

    def stand_still(self, agent: Agent) -> None:
        if self.goal is not None:
            self.goal = None
            agent.delegate(Tree.MOVEMENT, Stand())

    def approach(self, agent: Agent, place: Position, within_m: float, speed: float) -> str | None:
        """`arrived` or `unreachable`, or None while on the way."""
        gap_m, result = gap_between(agent.position, place), agent.delegated_result
        if gap_m <= within_m and agent.position.level == place.level:
            self.stand_still(agent)
            return "arrived"
        drift_m = None if self.goal is None else gap_between(self.goal, place)
        if drift_m is None or drift_m > (gap_m * _DRIFT_SHARE if result is None else 0.0):
            self.goal = place
            agent.delegate(Tree.MOVEMENT, PressOn(place, speed=agent.cells.speed[agent.row]))
        elif result is not None:
            return "arrived" if result.succeeded else "unreachable"
        if speed != self.speed:
            self.speed = speed
            agent.delegate(Tree.MOTION, Pace(speed))
        return None


def look_round(agent: Agent, place: Position, share: float) -> None:
    at = agent.position
    east, north = direction(heading(place.x - at.x, place.y - at.y) + 360.0 * share)
    agent.walking.face(agent.row, at.x + east, at.y + north)
