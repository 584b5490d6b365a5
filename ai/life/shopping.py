"""Queueing at a counter, being served, and paying as one's honor deserves."""

from typing import ClassVar, NamedTuple, Self

import attrs

from ai.agent import Agent
from ai.commands import check_on_foot
from ai.law.standing.honor import treatment_of
from ai.life.urge import LifeSettings
from ai.life.using import UseSlot, varied
from ai.task import Finish, Wait
from vw_runtime import Command, Link, StoryEvent, Where, Who, World
from vw_runtime.entities.cameras import target_row
from vw_runtime.entities.food import drop_food
from vw_runtime.entities.offers import Offers
from vw_runtime.entities.people import Activity
from vw_runtime.entities.smart_objects import SmartObject
from vw_runtime.entities.venues import Venues
from vw_runtime.entities.venues_commands import check_can_trade, venue_at
from vw_runtime.entities.venues_kinds import VenueSettings
from vw_runtime.motion.bodies import Bodies

PURCHASE_MADE = StoryEvent(
    "purchase.made",
    "Someone was served at a counter. `price` is after the `discount` that their honor earns.",
    ("place", "goods", "price", "discount"),
    reasons=(),
    choices={"goods": ("food", "wares")},
    says="{entity} bought {goods} at {place} for {price}",
    follows=(
        Link("task.started", {"task": ("buy",)}),
        Link("command.received", {"command": ("buy",)}),
    ),
)
_SELL_FOOD = ("cafe", "restaurant")


class _Ware(NamedTuple):
    place: str
    goods: str
    price: float


def _ware_at(world: World, place: int) -> _Ware:
    venues = world.get(Venues)
    kind = venues.kind(world, place)
    return _Ware(venues.name(place), "food" if kind.name in _SELL_FOOD else "wares", kind.price)


def _sell(world: World, buyer: str, ware: _Ware, cause: int | None) -> int:
    discount = treatment_of(world, buyer).discount
    paid = ware._replace(price=round(ware.price * (1.0 - discount), 2))
    return world.journal.story(
        PURCHASE_MADE.name, buyer, None, cause, discount=discount, **paid._asdict()
    )


def _is_open(world: World, counter: SmartObject) -> bool:
    """A counter with no venue behind it is a food stall, which never shuts."""
    venues = world.get(Venues)
    return not venues.is_venue(counter.place) or venues.is_open(world, counter.place)


@attrs.define
class Queue(UseSlot):
    """Joins the end of a line and moves up as it does. At its head, it hands over to `Buy`."""

    activity: ClassVar[Activity] = Activity.QUEUE

    patient_until: int = attrs.field(default=0, eq=False)  # Set on joining the line.

    @classmethod
    def near(cls, agent: Agent) -> Self | None:
        world, settings = agent.world, agent.world.get(LifeSettings)
        offer = world.get(Offers).nearest(
            world, "queue", agent.position, settings.reach_m, lambda each: _is_open(world, each)
        )
        return None if offer is None else cls(offer, varied(agent, settings.patience_s))

    def looks_like(self) -> Activity:
        return self.activity if self.patient_until else Activity.WALK_TO

    def settle(self, agent: Agent) -> None:
        super().settle(agent)
        self.patient_until = self.patient_until or self.until_frame

    def reason_to_go(self, agent: Agent) -> str | None:
        if not _is_open(agent.world, self.offer.object):
            return "shut"
        return "gave_up" if 0 < self.patient_until <= agent.world.frame else None

    def advance(self, agent: Agent) -> Wait | Finish:
        answer = super().advance(agent)
        if isinstance(answer, Finish):
            return answer
        if self.offer.number:
            self._move_up(agent)
        elif self.settled:
            seconds = varied(agent, agent.world.get(LifeSettings).buy_s)
            return Finish("arrived", then=Buy(self.offer, seconds))
        return answer

    def _move_up(self, agent: Agent) -> None:
        world, offers = agent.world, agent.world.get(Offers)
        for ahead in offers.slots(world, self.offer.object):
            if ahead.number == self.offer.number - 1 and offers.reserve(world, ahead, agent.name):
                offers.release(world, self.offer, agent.name)
                self.offer, self.settled = ahead, False
                self.set_off(agent)
                return


@attrs.define
class Buy(UseSlot):
    """At the head of a line. The venue counts them as a customer meanwhile."""

    activity: ClassVar[Activity] = Activity.BUY

    admitted: bool = attrs.field(default=False, eq=False)
    refusal: str = attrs.field(default="", eq=False)

    def looks_like(self) -> Activity:
        return self.activity

    def settle(self, agent: Agent) -> None:
        super().settle(agent)
        venues, place = agent.world.get(Venues), self.offer.object.place
        if venues.is_venue(place):
            self.refusal = venues.admit(agent.world, place, agent.name, agent.cause)
            self.admitted = not self.refusal

    def reason_to_go(self, agent: Agent) -> str | None:
        return None if _is_open(agent.world, self.offer.object) else "shut"

    def advance(self, agent: Agent) -> Wait | Finish:
        answer = super().advance(agent)
        if self.refusal:
            return Finish("turned_away", succeeded=False)
        if answer == Finish():
            self._pay(agent)
        return answer

    def stop(self, agent: Agent) -> None:
        super().stop(agent)
        if self.admitted:
            agent.world.get(Venues).leave(
                agent.world, self.offer.object.place, agent.name, agent.cause
            )

    def _pay(self, agent: Agent) -> None:
        world, counter = agent.world, self.offer.object
        if self.admitted:
            ware = _ware_at(world, counter.place)
        else:
            ware = _Ware(counter.name, "food", world.get(VenueSettings).stall_price)
        bought = _sell(world, agent.name, ware, agent.cause)
        clumsy = world.draws.unit("drops food", agent.name, agent.mind.appetite.draw)
        if ware.goods == "food" and clumsy < world.get(LifeSettings).drops_food:
            drop_food(world, agent.position, bought)


@attrs.frozen
class BuyAt(Command):
    """Buy something at an open shop, cafe, restaurant or pub, from near its door."""

    registered_as: ClassVar[str] = "buy"

    at: Where
    target: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        check_on_foot(world, self.target)
        row, place = target_row(world, self.target), venue_at(world, self.at)
        check_can_trade(world, row, place)
        _sell(world, world.get(Bodies).names[row], _ware_at(world, place), cause)
