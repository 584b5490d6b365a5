"""Walking up to a vehicle and getting in."""

from functools import partial
from typing import ClassVar

import attrs

from ai.agent import Agent
from ai.places import gap_between
from ai.task import Finish, Task, Tree, Wait
from ai.tasks.movement import MoveTo, Pace
from vw_runtime import RefusalError
from vw_runtime.entities.people import Activity
from vw_runtime.entities.vehicle_doors import check_entry, doors_of, get_in
from vw_runtime.entities.vehicle_guidance import gap_m, vehicle_named
from vw_runtime.entities.vehicle_settings import VehicleSettings


@attrs.define
class EnterVehicle(Task):
    activity: ClassVar[Activity] = Activity.WALK_TO
    resumes: ClassVar[bool] = True

    vehicle: str
    driving: bool
    walking: bool = attrs.field(default=False, eq=False)

    def start(self, agent: Agent) -> None:
        self.walking = False
        agent.delegate(Tree.MOTION, Pace(agent.walk_speed))

    def advance(self, agent: Agent) -> Wait | Finish:
        world, result = agent.world, agent.delegated_result
        if self.walking and (result is None or not result.succeeded):
            return result or Wait()
        try:
            row = vehicle_named(world, self.vehicle)
            check_entry(world, row, driving=self.driving)
        except RefusalError as refusal:
            return Finish(refusal.reason, succeeded=False)
        at = agent.position
        if self.walking and gap_m(world, row, at) <= world.get(VehicleSettings).reach_m:
            agent.afterwards = partial(
                get_in, world, agent.row, row, "command", agent.cause, driving=self.driving
            )
            return Finish("arrived")
        doors = doors_of(world, row, driving=self.driving)
        door = min(doors, key=lambda each: gap_between(each, at), default=None)
        if door is None or gap_m(world, row, door) > world.get(VehicleSettings).reach_m:
            return Finish("unreachable", succeeded=False)
        self.walking = True
        agent.delegate(Tree.MOVEMENT, MoveTo(door, leaving=True))
        return Wait()
