"""Commands that call a unit out, send it elsewhere, and send it home."""

from typing import Annotated

import attrs

from vw_runtime import Command, Named, RefusalError, Where, World
from vw_runtime.entities import call_outs
from vw_runtime.entities.places import locate


@attrs.frozen
class CallOut(Command):
    """Have a unit come to a place. Units are numbered from 1, in the order they are called."""

    kind: Annotated[str, Named("unit")]
    to: Where

    def apply(self, world: World, cause: int | None) -> None:
        call_outs.call_out(world, self.kind, locate(world, self.to), cause)


@attrs.frozen
class RedirectUnit(Command):
    """Send a unit somewhere else. With `by_car`, a crew who have got out drive on."""

    unit: int
    to: Where
    by_car: bool = False

    def apply(self, world: World, cause: int | None) -> None:
        if _on_duty(world, self.unit).state == "failed":
            raise RefusalError("no_unit", f"unit {self.unit} has failed; call another")
        call_outs.redirect(world, self.unit, locate(world, self.to), by_car=self.by_car)


@attrs.frozen
class ReleaseUnit(Command):
    """Send a unit home."""

    unit: int

    def apply(self, world: World, cause: int | None) -> None:
        call_outs.release(world, _on_duty(world, self.unit).id, cause)


def _on_duty(world: World, number: int) -> call_outs.Unit:
    unit = call_outs.unit_of(world, number)
    if unit is None or unit.state == "released":
        units = world.get(call_outs.CallOuts).units.values()
        out = ", ".join(str(each.id) for each in units if each.state != "released") or "none"
        raise RefusalError("no_unit", f"unit {number} is not out; those that are: {out}")
    return unit


COMMANDS = (CallOut, RedirectUnit, ReleaseUnit)
