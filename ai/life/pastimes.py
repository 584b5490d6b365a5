"""Sitting, smoking and looking at sights."""

from typing import ClassVar, Self

import attrs

from ai.agent import Agent
from ai.life.using import UseSlot
from vw_runtime import World
from vw_runtime.entities.offers import Offer, Offers
from vw_runtime.entities.people import Activity
from vw_runtime.entities.reservations import seat_at
from vw_runtime.entities.smart_objects import BENCH, SmartObject
from vw_runtime.navigation.answers import Position

_ON_THE_BENCH_M = 1.0


@attrs.define
class Sit(UseSlot):
    activity: ClassVar[Activity] = Activity.SIT
    when_taken: ClassVar[str] = "seat_taken"

    @classmethod
    def at(cls, world: World, at: Position) -> Self:
        """For good: on the bench that is there, or else on the spot."""
        offers = world.get(Offers)
        for bench in offers.around(world, BENCH, at.x, at.y, _ON_THE_BENCH_M):
            if offers.is_usable(world, bench) and (slots := offers.slots(world, bench)):
                return cls(offers.free_slot(world, bench, at) or slots[0], None)
        return cls(Offer(SmartObject(seat_at(at.x, at.y), BENCH, at), 0, at), None)

    def settle(self, agent: Agent) -> None:
        at, (east, north) = agent.position, self.offer.object.along
        if self.offer.object.is_prop:
            agent.walking.face(agent.row, at.x - north, at.y + east)
        agent.world.journal.story("seat.taken", agent.name, None, agent.cause, seat=self.offer.slot)

    def stop(self, agent: Agent) -> None:
        super().stop(agent)
        if self.settled:
            seat = self.offer.slot
            agent.world.journal.story("seat.freed", agent.name, None, agent.cause, seat=seat)


@attrs.define
class Smoke(UseSlot):
    activity: ClassVar[Activity] = Activity.SMOKE

    def settle(self, agent: Agent) -> None:
        super().settle(agent)
        agent.hold("cigarette")

    def stop(self, agent: Agent) -> None:
        super().stop(agent)
        if self.settled:
            agent.hold(None)


@attrs.define
class Sightsee(UseSlot):
    activity: ClassVar[Activity] = Activity.WATCH
