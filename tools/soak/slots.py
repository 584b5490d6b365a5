"""Watches smart objects' slots, and the tasks that urges start."""

import itertools
import math
from collections.abc import Iterator

import vw
from ai.intelligence import Mind
from ai.life.deliberation import URGE
from ai.life.urge import LifeSettings
from ai.life.using import UseSlot
from ai.slots import Slot, SlotState
from population.scenario_points import ScenarioPoints
from vw_runtime import World
from vw_runtime.entities.ped import Ped
from vw_runtime.entities.reservations import Reservations

_ON_TOP_M = 0.3


def misheld_slots(world: World) -> Iterator[str]:
    """Works out who is using what from people's tasks, and holds the reservations to that."""
    users = [(n, s.task.offer) for n, s in _running(world) if isinstance(s.task, UseSlot)]
    holders = world.get(Reservations).holders
    for name, offer in users:
        if holders.get(offer.slot) != name:
            yield f"shared: {name} uses {offer.slot}, which {holders.get(offer.slot)} holds"
    resting = world.get(ScenarioPoints).resting
    used = {(offer.slot, name) for name, offer in users}
    used |= {(offer.slot, name) for name, (offer, _) in resting.items()}
    for slot, name in holders.items():
        if (slot, name) not in used:
            yield f"leaked: {name} holds {slot}, and is not using it"


def _running(world: World) -> list[tuple[str, Slot]]:
    return [
        (entity.name, slot)
        for entity in world.entities()
        if isinstance(entity, Ped) and isinstance(entity.brain, Mind)
        for slot in entity.brain.trees.slots
        if slot.state is SlotState.ACTIVE and slot.parent is None
    ]


class SlotWarden:
    """Finds slots that are misheld, people on top of each other, and urges that never end."""

    def __init__(self, sim: vw.Simulation) -> None:
        self._world = sim.world
        life = sim.world.get(LifeSettings)
        stay_s = max(life.sit_s, life.smoke_s, life.phone_s, life.patience_s, life.shelter_s)
        self.longest_allowed_s = 2 * life.give_up_s + stay_s * (1.0 + life.duration_spread)
        self.longest_s = 0.0
        self._since: dict[tuple[str, int | None], float] = {}

    def look(self) -> Iterator[str]:
        running = _running(self._world)
        yield from misheld_slots(self._world)
        users = [(n, s.task.offer) for n, s in running if isinstance(s.task, UseSlot)]
        for (one, a), (other, b) in itertools.combinations(users, 2):
            if math.dist((a.at.x, a.at.y), (b.at.x, b.at.y)) < _ON_TOP_M:
                yield f"shared: {one} and {other} use one spot"
        yield from self._stuck(running)

    def _stuck(self, running: list[tuple[str, Slot]]) -> Iterator[str]:
        now, before, self._since = self._world.clock.time, self._since, {}
        for name, slot in running:
            if slot.source.type == URGE:
                since = self._since[name, slot.record] = before.get((name, slot.record), now)
                self.longest_s = max(self.longest_s, now - since)
                if now - since > self.longest_allowed_s:
                    yield f"stuck: {name} has been at {slot.task_name} for {now - since:.0f} s"
