"""Tasks that hold a slot at a smart object: go there, stay a while, and let go."""

from typing import ClassVar, Self

import attrs

from ai.agent import Agent
from ai.life.urge import LifeSettings
from ai.places import gap_between
from ai.task import Finish, Task, Tree, Wait
from ai.tasks.movement import MoveTo, Pace
from vw_runtime.core.clock import FOR_EVER
from vw_runtime.entities.offers import Offer, Offers
from vw_runtime.entities.people import Activity
from vw_runtime.motion.errands import Errands

_STILL_THERE_M = 3.0  # Someone may be jostled, or stop short of a crowded slot.


def varied(agent: Agent, mean_s: float) -> float:
    spread = agent.world.get(LifeSettings).duration_spread
    low, high, draw = 1.0 - spread, 1.0 + spread, agent.mind.appetite.draw
    return mean_s * agent.world.draws.between(low, high, "pastime length", agent.name, draw)


def offer_near(agent: Agent, offer: str, within_m: float | None = None) -> Offer | None:
    """The nearest free slot that offers this, such as `"sit"` or `"shelter"`."""
    world = agent.world
    reach_m = world.get(LifeSettings).reach_m if within_m is None else within_m
    return world.get(Offers).nearest(world, offer, agent.position, reach_m)


@attrs.define
class UseSlot(Task):
    """Subclass it for an activity of your own. However it ends, the slot is freed."""

    when_taken: ClassVar[str] = "slot_taken"

    offer: Offer
    seconds: float | None  # With None they neither leave of their own accord nor give up.
    hurry: float = attrs.field(default=1.0, kw_only=True)  # Scales the pace on the way.

    holding: bool = attrs.field(default=False, eq=False, kw_only=True)
    settled: bool = attrs.field(default=False, eq=False, kw_only=True)
    until_frame: int = attrs.field(default=FOR_EVER, eq=False, kw_only=True)

    def looks_like(self) -> Activity:
        return self.activity if self.settled else Activity.WALK_TO

    def settle(self, agent: Agent) -> None:
        """Called on getting there."""
        at = self.offer.object.at
        agent.walking.face(agent.row, at.x, at.y)

    def reason_to_go(self, agent: Agent) -> str | None:
        """Asked every `life.check_s`, on the way and there."""
        return None

    def start(self, agent: Agent) -> None:
        self.holding = agent.world.get(Offers).reserve(agent.world, self.offer, agent.name)
        if self.holding:
            self.set_off(agent)

    def set_off(self, agent: Agent) -> None:
        self._allow(agent, agent.world.get(LifeSettings).give_up_s)
        agent.delegate(Tree.MOVEMENT, MoveTo(self.offer.at))
        agent.delegate(Tree.MOTION, Pace(agent.walk_speed * self.hurry))

    def advance(self, agent: Agent) -> Wait | Finish:
        world, result = agent.world, agent.delegated_result
        if not self.holding:
            return Finish(self.when_taken, succeeded=False)
        if not world.get(Offers).is_usable(world, self.offer.object):
            return Finish("object_gone", succeeded=False)
        if result is not None and not result.succeeded:
            return result
        if self.settled and self._has_been_moved(agent):
            return Finish("displaced", succeeded=False)
        if reason := self.reason_to_go(agent):
            return Finish(reason)
        if self.seconds is not None and world.get(Errands).spare_s(world, agent.row) <= 0.0:
            return Finish("would_be_late")
        if result is not None and not self.settled:
            self.settled = True
            self._allow(agent, self.seconds or 0.0)
            self.settle(agent)
        if world.frame >= self.until_frame:
            return Finish() if self.settled else Finish("gave_up", succeeded=False)
        check = world.frame + world.clock.frames_in(world.get(LifeSettings).check_s)
        return Wait(min(self.until_frame, check))

    def stop(self, agent: Agent) -> None:
        world = agent.world
        world.get(Offers).release(world, self.offer, agent.name)
        pause = world.clock.frames_in(world.get(LifeSettings).between_s)
        agent.mind.appetite.sated_until = world.frame + pause

    def _has_been_moved(self, agent: Agent) -> bool:
        return gap_between(agent.position, self.offer.at) > _STILL_THERE_M

    def _allow(self, agent: Agent, seconds: float) -> None:
        if self.seconds is not None:
            self.until_frame = agent.world.frame + agent.world.clock.frames_in(seconds)


@attrs.define
class Shelter(UseSlot):
    """Waits under cover until `field` falls below `until_below`, if one is named."""

    activity: ClassVar[Activity] = Activity.SHELTER

    field: str = ""
    until_below: float = 0.0

    @classmethod
    def near(
        cls, agent: Agent, field: str = "", until_below: float = 0.0, hurry: float = 1.0
    ) -> Self | None:
        offer = offer_near(agent, "shelter")
        if offer is None:
            return None
        seconds = varied(agent, agent.world.get(LifeSettings).shelter_s)
        return cls(offer, seconds, field, until_below, hurry=hurry)

    def reason_to_go(self, agent: Agent) -> str | None:
        return "passed" if self.field and agent.field(self.field) < self.until_below else None
