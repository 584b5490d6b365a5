"""The command that posts a checkpoint. It reads places by name, so it is not police code."""

from typing import Annotated

import attrs

from ai.knowledge.factions import POLICE
from ai.law.police.checkpoints import KeepCheckpoint
from ai.law.police.settings import PoliceSettings
from ai.orders import order, withdraw
from vw_runtime import Command, Reason, RefusalError, Registry, Where, Who, World
from vw_runtime.core.records import Named
from vw_runtime.entities.commands import up_to
from vw_runtime.entities.harm import check_up
from vw_runtime.entities.people import row_named, take_over
from vw_runtime.entities.places import locate
from vw_runtime.motion.bodies import PED, Bodies


@attrs.frozen
class Checkpoint(Command):
    """Have someone keep a checkpoint, where they stand or `at` a place. They stop whoever comes
    within `radius_m` and fits one of the faction's descriptions. `on = false` ends it."""

    by: Who
    at: Where | None = None
    radius_m: float = attrs.field(default=6.0, validator=up_to(40.0))
    faction: Annotated[str, Named("faction")] = POLICE
    on: bool = True

    def apply(self, world: World, cause: int | None) -> None:
        row, priority = row_named(world, self.by), world.get(PoliceSettings).priority
        cells, post = world.get(Bodies).cells, locate(world, self.at or self.by)
        check_up(world, row)
        if cells.kind[row] != PED or cells.riding[row]:
            raise RefusalError("cannot_keep", f"{self.by} is a player, or in a vehicle")
        take_over(world, row)
        if self.on:
            task = KeepCheckpoint(post=post, faction=self.faction, radius_m=self.radius_m)
            order(world, self.by, task, priority, "command", cause)
        else:
            withdraw(world, self.by, priority)


def register(registry: Registry) -> None:
    registry.add(Checkpoint, Reason("cannot_keep"))
