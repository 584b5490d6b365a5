"""A person's entity, and the seam through which a brain is fitted to it."""

from typing import ClassVar, Self

import attrs

from vw_runtime.core.entity import Entity
from vw_runtime.core.world import World
from vw_runtime.entities.reservations import Reservations
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.walking import Walking

NO_ROW = -1


@attrs.define(eq=False)
class Brain:
    """What the LOD manager knows of the AI. The last one registered is the one that is used."""

    category: ClassVar[str] = "brain"

    @classmethod
    def resume(cls, world: World, ped: "Ped") -> Self:
        """A brain that carries on with whatever the person's row was doing."""
        raise NotImplementedError

    def suspend(self, world: World, ped: "Ped") -> None:
        """Leave the row able to carry on alone. The brain is dropped afterwards."""
        raise NotImplementedError

    def take_up_routine(self, world: World, ped: "Ped", cause: int | None) -> None:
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

    row: int = NO_ROW
    traits: dict[str, str] = attrs.Factory(dict)
    brain: Brain | None = None
    wake_frame: int = 0
    think_every: int = 1  # Frames between full updates; the LOD manager's to set.

    def control(self, world: World) -> None:
        if world.clock.frame >= self.wake_frame and self.brain is not None:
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


def release_body(world: World, row: int) -> None:
    world.get(Walking).stop(row)
    world.get(Bodies).release(row)
