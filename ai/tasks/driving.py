"""What people do in and about vehicles. The driver drives: a vehicle has no AI of its own."""

from typing import ClassVar

import attrs

from ai.agent import Agent
from ai.task import Task
from vw_runtime.entities.cabins import Cabins
from vw_runtime.entities.people import Activity


def _attend(agent: Agent, *, attended: bool) -> None:
    cabins = agent.world.get(Cabins)
    if (vehicle := cabins.driven_by(agent.world, agent.row)) is not None:
        cabins.attend(agent.world, vehicle, attended=attended)


@attrs.define
class Ride(Task):
    activity: ClassVar[Activity] = Activity.RIDE
    resumes: ClassVar[bool] = True


@attrs.define
class Drive(Task):
    """Lets the vehicle follow its intent. Whatever takes this task's place stops the vehicle."""

    activity: ClassVar[Activity] = Activity.DRIVE
    resumes: ClassVar[bool] = True

    def start(self, agent: Agent) -> None:
        _attend(agent, attended=True)

    def stop(self, agent: Agent) -> None:
        _attend(agent, attended=False)
