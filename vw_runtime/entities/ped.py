"""A person's entity, and the seam through which a brain is fitted to it."""

from typing import ClassVar, Self

import attrs

from vw_runtime.core.entity import Entity, System
from vw_runtime.core.tuning import Settings, setting
from vw_runtime.core.world import World
from vw_runtime.entities.cabins import Cabins
from vw_runtime.entities.reservations import Reservations
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.errands import Errands
from vw_runtime.motion.walking import Walking

NO_ROW = -1
_LONGEST_QUEUE = 512


@attrs.define(eq=False)
class Brain:
    """What the LOD manager knows of the AI. The last one registered is the one that is used."""

    category: ClassVar[str] = "brain"

    item: str | None = attrs.field(default=None, kw_only=True)  # In hand, for the renderer.

    @classmethod
    def resume(cls, world: World, ped: "Ped") -> Self:
        """A brain that carries on with whatever the person's row was doing."""
        raise NotImplementedError

    def suspend(self, world: World, ped: "Ped") -> None:
        """Leave the row able to carry on alone. The brain is dropped afterwards."""
        raise NotImplementedError

    def take_up_routine(self, world: World, ped: "Ped", reason: str, cause: int | None) -> None:
        """The row's routine has changed: drop any errand for it."""
        raise NotImplementedError

    def dismiss(self, world: World, ped: "Ped") -> None:
        """The person is leaving the world: end whatever is running."""
        raise NotImplementedError

    def think(self, world: World, ped: "Ped") -> None:
        """One control step. It must set `ped.wake_frame` to when it next has something to do."""
        raise NotImplementedError


@attrs.define(eq=False)
class Ped(Entity):
    """Near and mid people have one, as do players and actors. The body is `row` of `Bodies`."""

    digested_each_frame: ClassVar[bool] = False  # What a brain decides is in the story.

    row: int = NO_ROW
    traits: dict[str, str | None] = attrs.Factory(dict)  # Over the starter set; None removes one.
    observability: dict[str, float] = attrs.Factory(dict)  # Of the traits that have their own.
    brain: Brain | None = None
    wake_frame: int = 0
    think_every: int = 1  # Frames between full updates; the LOD manager's to set.
    upkeep_every_frame: bool = False  # Likewise.
    moved_by: int | None = None  # The record of what last moved them; see `moves`.
    moved_until: int = 0

    def control(self, world: World) -> None:
        due = world.clock.frame >= self.wake_frame or self.upkeep_every_frame
        if due and self.brain is not None and not world.get(Bodies).cells.condition[self.row]:
            self.brain.think(world, self)

    def detach(self, world: World) -> int:
        """End the brain's tasks and let go of the row, which it returns."""
        if self.brain is not None:
            self.brain.dismiss(world, self)
        row, self.row, self.brain = self.row, NO_ROW, None
        return row

    def retire(self, world: World) -> None:
        if self.row != NO_ROW and not world.is_shut_down:
            release_body(world, self.detach(world))
        world.get(Reservations).release_all(self.name)

    def release(self, world: World) -> None:
        if not world.is_shut_down:
            world.get(PedPool).take_back(self, world.get(PoolSettings).size)


@attrs.frozen
class PoolSettings(Settings):
    registered_as = "pool"

    size: int = setting(32, "People's entities kept for reuse; the rest queue for deletion.")


@attrs.define(eq=False)
class PedPool(System):
    """Released entities, wiped. The population empties the deletion queue in its idle cycles."""

    spare: list[Ped] = attrs.Factory(list)
    to_delete: list[Ped] = attrs.Factory(list)
    recycled: int = 0

    def fingerprint(self) -> object:
        return len(self.spare), len(self.to_delete), self.recycled

    def draw(self) -> Ped:
        self.recycled += bool(self.spare)
        return self.spare.pop() if self.spare else Ped()

    def take_back(self, ped: Ped, size: int) -> None:
        Ped.__init__(ped)
        (self.spare if len(self.spare) < size else self.to_delete).append(ped)
        del self.to_delete[:-_LONGEST_QUEUE]  # It must not grow while the population is paused.

    def destroy_queued(self, most: int) -> None:
        del self.to_delete[:most]


def release_body(world: World, row: int, reason: str | None = None) -> None:
    if world.get(Bodies).cells.riding[row]:
        world.get(Cabins).vacate(world, row)
    world.get(Errands).close(world, row, reason)
    world.get(Walking).stop(row)
    world.get(Bodies).release(row)
