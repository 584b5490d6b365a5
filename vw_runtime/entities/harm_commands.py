"""Commands that harm someone. None has a default target."""

import attrs

from vw_runtime.core.commands import Command, Who
from vw_runtime.core.world import World
from vw_runtime.entities import harm
from vw_runtime.entities.commands import up_to
from vw_runtime.entities.people import row_named

_A_DAY_S = 86400.0


@attrs.frozen
class _HarmCommand(Command):
    target: Who
    by: Who | None = attrs.field(default=None, kw_only=True)

    def _victim(self, world: World) -> int:
        row = row_named(world, self.target)
        if self.by is not None:
            harm.check_up(world, row_named(world, self.by))
        if harm.is_dead(world, row):
            harm.check_up(world, row)
        return row


@attrs.frozen
class Hurt(_HarmCommand):
    """Damage someone. A hard blow knocks them over, more knocks them out, and 1 in all kills."""

    damage: float = attrs.field(default=0.25, validator=up_to(1.0))

    def apply(self, world: World, cause: int | None) -> None:
        harm.hurt(world, self._victim(world), self.damage, self.by, cause, "command")


@attrs.frozen
class KnockOut(_HarmCommand):
    """Leave someone unconscious, by default for about a minute."""

    seconds: float | None = attrs.field(default=None, validator=up_to(_A_DAY_S))

    def apply(self, world: World, cause: int | None) -> None:
        harm.knock_out(world, self._victim(world), self.seconds, self.by, cause, "command")


@attrs.frozen
class Kill(_HarmCommand):
    """Kill someone. The body stays where it falls."""

    def apply(self, world: World, cause: int | None) -> None:
        harm.kill(world, self._victim(world), self.by, cause, "command")


HARM_COMMANDS = (Hurt, KnockOut, Kill)
