"""Spawn tickets: a script asks for people, and the population answers when it has a place."""

import attrs

from vw_runtime import StoryEvent, System, World
from vw_runtime.motion.bodies import SCRIPT, Bodies

QUEUES = ("scenario", "ambient")
SPAWN_ANSWERED = StoryEvent(
    "spawn.answered",
    "A request for people was met, or given up.",
    ("asked", "spawned"),
    reasons=("met", "expired", "over_own_budget"),
)


@attrs.define(eq=False)
class Ticket:
    x: float
    y: float
    radius_m: float
    count: int
    archetype: str
    bodyguards: bool
    expires_frame: int
    cause: int | None
    spawned: int = 0

    def answer(self, world: World, reason: str) -> None:
        fields = {"asked": self.count, "spawned": self.spawned}
        world.journal.story("spawn.answered", None, reason, self.cause, **fields)


@attrs.define(eq=False)
class SpawnRequests(System):
    queues: dict[str, list[Ticket]] = attrs.Factory(lambda: {name: [] for name in QUEUES})
    bodyguards: list[str] = attrs.Factory(list)  # They have a count and a budget of their own.

    def next_of_each(self) -> list[tuple[str, Ticket]]:
        """One round-robin pass: each queue's head, which then goes to its back."""
        heads = []
        for name, queue in self.queues.items():
            if queue:
                heads.append((name, queue[0]))
                queue.append(queue.pop(0))
        return heads

    def upkeep(self, world: World) -> None:
        """Runs behind a closed gate too, so that every ticket is answered."""
        if any(self.queues.values()):
            for name, queue in self.queues.items():
                for ticket in [each for each in queue if each.expires_frame <= world.frame]:
                    self.close(world, name, ticket, "expired")
        if not self.bodyguards:
            return
        bodies = world.get(Bodies)
        rows = [bodies.row_of[name] for name in self.bodyguards if name in bodies.row_of]
        self.bodyguards = [bodies.names[row] for row in rows if bodies.cells.owner[row] == SCRIPT]

    def close(self, world: World, queue: str, ticket: Ticket, reason: str) -> None:
        self.queues[queue].remove(ticket)
        ticket.answer(world, reason)
