"""The urges of an ordinary day."""

from collections.abc import Callable
from typing import ClassVar

import attrs

from ai.agent import Agent
from ai.life.pastimes import Sightsee, Sit, Smoke
from ai.life.shopping import Queue
from ai.life.urge import LifeSettings, Urge
from ai.life.using import UseSlot, offer_near, varied
from ai.perception.senses import senses_of
from ai.task import Task, TimedTask, Tree
from ai.tasks.movement import MoveAway, Pace
from ai.tasks.routine import Phone
from vw_runtime import setting
from vw_runtime.core.clock import Calendar
from vw_runtime.entities.people import Activity, personality_of
from vw_runtime.fields.system import Fields
from vw_runtime.navigation.answers import Position

_DAY_H = 24.0
_SNIFF_M = 2.0  # How far apart fear is sampled, to tell which way it grows.


@attrs.frozen
class Habit:
    """How the wish for a pastime rises and falls through the day."""

    category: ClassVar[str] = "habit"

    name: str
    peak_h: float = setting(13.0, "The hour at which its score is 1.", high=_DAY_H)
    within_h: float = setting(8.0, "How long before and after that it lasts.", low=0.1)
    least: float = setting(0.1, "Its score at other times.", high=1)


HABITS = (
    Habit("sit", 14.0, 9.0, 0.05),
    Habit("buy", 12.5, 8.0, 0.05),
    Habit("smoke", 21.0, 8.0, 0.4),
    Habit("phone", 17.0, 11.0, 0.1),
    Habit("sightsee", 14.0, 9.0, 0.05),
)


def _wish(agent: Agent, name: str) -> float:
    world = agent.world
    habit, start = world.tuning.all(Habit)[name], world.get(Calendar).start
    off_h = (start.hour + start.minute / 60.0 + world.clock.time / 3600.0 - habit.peak_h) % _DAY_H
    return max(1.0 - min(off_h, _DAY_H - off_h) / habit.within_h, habit.least)


def _wish_to_smoke(agent: Agent) -> float:
    smokes = agent.cells.key[agent.row] % 1000 < 1000 * agent.world.get(LifeSettings).smokers
    return _wish(agent, "smoke") if smokes and agent.mind.item is None else 0.0


def _curiosity(agent: Agent) -> float:
    return _wish(agent, "sightsee") * personality_of(agent.world, agent.row).curiosity


def _fear(agent: Agent) -> float:
    fear = agent.field("fear")
    if not fear or senses_of(agent.world, agent.row).armed:
        return 0.0
    return fear * personality_of(agent.world, agent.row).fear


def _using(task: type[UseSlot], offer: str) -> Callable[[Agent], Task | None]:
    def make(agent: Agent) -> Task | None:
        found, mean_s = (
            offer_near(agent, offer),
            getattr(agent.world.get(LifeSettings), f"{offer}_s"),
        )
        return None if found is None else task(found, varied(agent, mean_s))

    return make


def _call(agent: Agent) -> Task:
    return Phone(varied(agent, agent.world.get(LifeSettings).phone_s))


@attrs.define(kw_only=True)
class KeepAway(TimedTask):
    """Walks off from where others are afraid."""

    activity: ClassVar[Activity] = Activity.WANDER

    threat: Position

    def start(self, agent: Agent) -> None:
        super().start(agent)
        agent.delegate(Tree.MOVEMENT, MoveAway(self.threat))
        agent.delegate(Tree.MOTION, Pace(agent.walk_speed))


def _keep_away(agent: Agent) -> Task | None:
    world, at = agent.world, agent.position

    def rise(east: float, north: float) -> float:
        ahead = world.get(Fields).at(world, "fear", at.x + east, at.y + north)
        return ahead - world.get(Fields).at(world, "fear", at.x - east, at.y - north)

    east, north = rise(_SNIFF_M, 0.0), rise(0.0, _SNIFF_M)
    if not (east or north):
        return None
    scale = _SNIFF_M / max(abs(east), abs(north))
    threat = Position(at.x + east * scale, at.y + north * scale, at.level)
    return KeepAway(seconds=varied(agent, world.get(LifeSettings).keep_away_s), threat=threat)


URGES = (
    Urge("sit", lambda agent: _wish(agent, "sit"), _using(Sit, "sit"), weight=0.005),
    Urge("buy", lambda agent: _wish(agent, "buy"), Queue.near, weight=0.008, starts="queue"),
    Urge("smoke", _wish_to_smoke, _using(Smoke, "smoke"), weight=0.015),
    Urge("sightsee", _curiosity, _using(Sightsee, "watch"), weight=0.03),
    Urge("phone", lambda agent: _wish(agent, "phone"), _call, Tree.SECONDARY, weight=0.003),
    Urge("keep_away", _fear, _keep_away, priority=27, weight=0.5),
)
