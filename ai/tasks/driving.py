"""What people do at the wheel. The driver drives: a vehicle has no AI of its own."""

from typing import ClassVar, Self

import attrs

from ai.agent import Agent
from ai.events import Event
from ai.task import Finish, Task, TimedTask, Wait
from ai.tasks.reactions import ReactionSettings, varied_seconds
from vw_runtime import StoryEvent, World
from vw_runtime.city.model import City
from vw_runtime.core.records import Link
from vw_runtime.entities import vehicle_guidance as guidance
from vw_runtime.entities.cabins import Cabins
from vw_runtime.entities.moves import note_move
from vw_runtime.entities.occupants import cabin_of
from vw_runtime.entities.people import Activity
from vw_runtime.entities.vehicle_settings import VehicleSettings
from vw_runtime.motion.bodies import Status
from vw_runtime.motion.driving.fleet import LANE, Fleet
from vw_runtime.motion.driving.system import Driving
from vw_runtime.motion.driving.wheel import Wheel
from vw_runtime.motion.driving.wheel_bodies import WheelSettings
from vw_runtime.navigation.answers import Position

DRIVE_ARRIVED = StoryEvent(
    "drive.arrived",
    "A vehicle came to a stand at its goal.",
    ("driver", "x", "y"),
    reasons=(),
    says="{entity} arrived at [{x}, {y}]",
    follows=(Link("task.started", {"task": ("drive_to",)}, anyone=True),),
)


def _vehicle(agent: Agent) -> int | None:
    return agent.world.get(Cabins).driven_by(agent.world, agent.row)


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
        if (vehicle := _vehicle(agent)) is not None:
            agent.world.get(Cabins).attend(agent.world, vehicle, attended=True)

    def stop(self, agent: Agent) -> None:
        if (vehicle := _vehicle(agent)) is not None:
            agent.world.get(Cabins).attend(agent.world, vehicle, attended=False)


@attrs.define(kw_only=True)
class Cruise(Drive):
    """Follows the lanes to nowhere in particular, pulling into one first if need be."""

    speed: float | None = None  # Wanted whatever the limit.

    def stop(self, agent: Agent) -> None:
        super().stop(agent)
        note_move(agent.world, agent.name, agent.cause)
        if (vehicle := _vehicle(agent)) is not None:
            agent.world.get(Fleet).cells.wanted_mps[vehicle] = 0.0

    def advance(self, agent: Agent) -> Wait | Finish:
        world, vehicle = agent.world, _vehicle(agent)
        if vehicle is None:
            return Finish("not_driving", succeeded=False)
        cabin = cabin_of(world, vehicle)
        if cabin.moved_by != agent.cause:  # It has yet to set off, or has been moved since.
            if guidance.has_roads(world) and world.get(Fleet).cells.guide[vehicle] != LANE:
                if (spot := guidance.spot_beside(world, vehicle)) is None:
                    return Finish("no_lane_near", succeeded=False)
                if not guidance.pull_in(world, vehicle, spot):
                    world.get(Wheel).set_controls(vehicle, 0.0, 1.0, 0.0)
                    return _a_moment(world)
            cabin.moved_by = agent.cause
            note_move(world, agent.name, agent.cause, going_on=True)
            world.get(Fleet).cells.wanted_mps[vehicle] = self.speed or 0.0
            self.set_off(agent, vehicle)
        return self.progress(agent, vehicle) or _a_moment(world)

    def set_off(self, agent: Agent, vehicle: int) -> None:
        agent.world.get(Driving).roam(agent.world, vehicle)

    def progress(self, agent: Agent, vehicle: int) -> Finish | None:
        return None


def _a_moment(world: World) -> Wait:
    return Wait(world.frame + world.clock.frames_in(world.get(VehicleSettings).check_every_s))


@attrs.define(kw_only=True)
class DriveTo(Cruise):
    """By the lanes, to the kerb nearest the goal. Where there are no roads, straight there."""

    goal: Position

    def set_off(self, agent: Agent, vehicle: int) -> None:
        world = agent.world
        if guidance.has_roads(world):
            length_m = world.get(Fleet).cells.length_m[vehicle]
            spot = guidance.spot_near(world, self.goal, length_m, float("inf"))
            assert spot is not None
            road = int(world.get(City).roads.lanes["road"][spot[0]])
            world.get(Driving).drive_to(world, vehicle, road, spot[1], agent.cause)
        else:
            guidance.take_wheel(world, vehicle)
            speed = self.speed or world.get(WheelSettings).open_speed
            world.get(Wheel).aim(world, vehicle, self.goal, speed)

    def progress(self, agent: Agent, vehicle: int) -> Finish | None:
        world, fleet = agent.world, agent.world.get(Fleet)
        status = fleet.cells.status[vehicle]
        if status == Status.FAILED:
            world.get(Cabins).attend(world, vehicle, attended=False)
            if not guidance.is_standing(world, vehicle):
                return None
            guidance.park(world, vehicle)
            return Finish("no_route", succeeded=False)
        if status != Status.ARRIVED:
            return None
        x, y = round(fleet.cells.x[vehicle], 2), round(fleet.cells.y[vehicle], 2)
        world.journal.story(
            "drive.arrived", fleet.names[vehicle], None, agent.cause, driver=agent.name, x=x, y=y
        )
        return Finish("arrived")


@attrs.define
class PullUp(TimedTask):
    """A driver stops for a while. It is enough that this takes the place of driving."""

    activity: ClassVar[Activity] = Activity.WATCH

    @classmethod
    def from_event(cls, world: World, name: str, event: Event) -> Self:
        return cls(varied_seconds(world, world.get(ReactionSettings).pull_up_s, name, event))


@attrs.define
class SpeedAway(TimedTask, Drive):
    """A driver keeps to the route and the rules of the road, but not to the speed limit."""

    resumes: ClassVar[bool] = False

    usual_pace: float = attrs.field(default=1.0, eq=False)

    @classmethod
    def from_event(cls, world: World, name: str, event: Event) -> Self:
        return cls(varied_seconds(world, world.get(ReactionSettings).flee_s, name, event))

    def start(self, agent: Agent) -> None:
        TimedTask.start(self, agent)
        Drive.start(self, agent)
        if (vehicle := _vehicle(agent)) is not None:
            cells = agent.world.get(Fleet).cells
            self.usual_pace = cells.pace[vehicle]
            cells.pace[vehicle] *= agent.world.get(ReactionSettings).speed_away_pace

    def stop(self, agent: Agent) -> None:
        Drive.stop(self, agent)
        if (vehicle := _vehicle(agent)) is not None:
            agent.world.get(Fleet).cells.pace[vehicle] = self.usual_pace
