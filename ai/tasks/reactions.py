"""What people do about a fright. Each works with a brain or without one."""

from typing import ClassVar, Self

import attrs

from ai.agent import Agent
from ai.events import Event
from ai.perception.runners import Runner, Runners
from ai.task import Reflex, Tree
from ai.tasks.movement import MoveAway, Pace
from vw_runtime import Settings, World, setting
from vw_runtime.entities.people import Activity
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.walking import Walking
from vw_runtime.navigation.answers import Position


@attrs.frozen
class ReactionSettings(Settings):
    registered_as = "reaction"

    flee_s: float = setting(14.0, "How long people flee, on average.", low=0.1)
    watch_s: float = setting(8.0, "How long they stop and watch.", low=0.1)
    startle_s: float = setting(0.9, "How long a startle stops them.", low=0.1)
    pull_up_s: float = setting(5.0, "How long a driver stops for.", low=0.1)
    duration_spread: float = setting(0.4, "How much those vary, either way, as a share.", high=0.9)
    run_speed: float = setting(3.8, "Mean fleeing speed, in m/s.", low=0.1, high=12)
    run_speed_spread: float = setting(0.2, "How much it varies, either way, as a share.", high=0.9)
    speed_away_pace: float = setting(1.4, "Scales a frightened driver's speed.", low=1, high=3)


def varied_seconds(world: World, mean_s: float, name: str, event: Event) -> float:
    spread = world.get(ReactionSettings).duration_spread
    return mean_s * world.draws.between(
        1.0 - spread, 1.0 + spread, "reaction time", name, event.key
    )


@attrs.define(kw_only=True)
class Flee(Reflex):
    activity: ClassVar[Activity] = Activity.FLEE

    threat: Position
    speed: float
    origin: int = attrs.field(default=0, eq=False)  # These two: see `Runner`.
    hand: int = attrs.field(default=0, eq=False)

    @classmethod
    def from_event(cls, world: World, name: str, event: Event) -> Self:
        settings = world.get(ReactionSettings)
        spread = settings.run_speed_spread
        speed = settings.run_speed * world.draws.between(1.0 - spread, 1.0 + spread, "run", name)
        return cls(
            seconds=varied_seconds(world, settings.flee_s, name, event),
            threat=event.at,
            speed=speed,
            origin=event.key,
            hand=event.hand,
        )

    def start(self, agent: Agent) -> None:
        super().start(agent)
        agent.delegate(Tree.MOVEMENT, MoveAway(self.threat))
        agent.delegate(Tree.MOTION, Pace(self.speed))
        self._be_seen(agent.world, agent.row)

    def act_alone(self, world: World, row: int) -> None:
        world.get(Walking).run_from(world, row, self.threat.x, self.threat.y)
        world.get(Walking).set_pace(row, self.speed)
        self._be_seen(world, row)

    def _be_seen(self, world: World, row: int) -> None:
        runner = Runner(row, self.threat, self.origin, self.hand)
        world.get(Runners).by_id[world.get(Bodies).cells.id[row]] = runner


@attrs.define(kw_only=True)
class Watch(Reflex):
    activity: ClassVar[Activity] = Activity.WATCH

    sight: Position

    @classmethod
    def from_event(cls, world: World, name: str, event: Event) -> Self:
        seconds = varied_seconds(world, world.get(ReactionSettings).watch_s, name, event)
        return cls(seconds=seconds, sight=event.at)

    def start(self, agent: Agent) -> None:
        super().start(agent)
        self.act_alone(agent.world, agent.row)

    def act_alone(self, world: World, row: int) -> None:
        world.get(Walking).stop(row)
        world.get(Walking).face(row, self.sight.x, self.sight.y)


@attrs.define
class Startle(Reflex):
    """For the motion tree: a moment's halt, with the errand kept."""

    @classmethod
    def from_event(cls, world: World, name: str, event: Event) -> Self:
        return cls(varied_seconds(world, world.get(ReactionSettings).startle_s, name, event))

    def start(self, agent: Agent) -> None:
        super().start(agent)
        self.act_alone(agent.world, agent.row)

    def stop(self, agent: Agent) -> None:
        agent.walking.set_pace(agent.row, agent.walk_speed)

    def act_alone(self, world: World, row: int) -> None:
        world.get(Walking).set_pace(row, 0.0)
