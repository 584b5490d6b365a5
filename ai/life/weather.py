"""Urges that come from the weather. They know it only through the fields."""

from typing import ClassVar

import attrs

from ai.agent import Agent
from ai.life.urge import Urge
from ai.life.using import Shelter, varied
from ai.task import Finish, Task, Wait
from vw_runtime import Registry, Settings, setting
from vw_runtime.entities.people import Activity
from vw_runtime.fields.system import Fields
from vw_runtime.motion.errands import Errands

_CHECK_S = 1.0


@attrs.frozen
class OutdoorSettings(Settings):
    registered_as = "outdoors"

    bearable_rain: float = setting(0.15, "Nobody shelters from lighter rain than this.", high=1)
    hurry: float = setting(1.5, "Scales the pace on the way to shelter.", low=0.1, high=4)
    bask_s: float = setting(90.0, "How long people sit out in the sun, on average.", low=1)


@attrs.define
class Bask(Task):
    """Sits down on the spot, for as long as the place draws people."""

    activity: ClassVar[Activity] = Activity.SIT

    seconds: float
    until_frame: int = attrs.field(default=0, eq=False, kw_only=True)

    def start(self, agent: Agent) -> None:
        self.until_frame = agent.world.frame + agent.world.clock.frames_in(self.seconds)
        agent.walking.stop(agent.row)

    def advance(self, agent: Agent) -> Wait | Finish:
        world = agent.world
        if world.get(Errands).spare_s(world, agent.row) <= 0.0:
            return Finish("would_be_late")
        if not _draw_of_the_place(agent):
            return Finish("passed")
        if world.frame >= self.until_frame:
            return Finish()
        return Wait(world.frame + world.clock.frames_in(_CHECK_S))


def _soaking(agent: Agent) -> float:
    rain = agent.field("rain")
    return rain if rain and rain >= agent.world.get(OutdoorSettings).bearable_rain else 0.0


def _take_cover(agent: Agent) -> Task | None:
    settings = agent.world.get(OutdoorSettings)
    return Shelter.near(agent, "rain", until_below=settings.bearable_rain, hurry=settings.hurry)


def _draw_of_the_place(agent: Agent) -> float:
    """How much more than usual the weather brings people here."""
    field = agent.world.get(Fields).field(agent.world, "population")
    return max(agent.field("population") - field.usual, 0.0) if len(field.fixtures) else 0.0


def _sit_out(agent: Agent) -> Task:
    return Bask(varied(agent, agent.world.get(OutdoorSettings).bask_s))


def register(registry: Registry) -> None:
    registry.add(Urge("shelter", _soaking, _take_cover, priority=25, weight=0.3), OutdoorSettings)
    registry.add(Urge("bask", _draw_of_the_place, _sit_out, weight=0.01), Bask)
