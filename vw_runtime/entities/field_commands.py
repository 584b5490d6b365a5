"""Commands that change the fields: power cuts and floods."""

import attrs

from vw_runtime.city.model import City
from vw_runtime.core.commands import Command, RefusalError, Where
from vw_runtime.core.maths import clamp, length
from vw_runtime.core.records import Reason
from vw_runtime.core.world import World
from vw_runtime.entities.commands import up_to
from vw_runtime.entities.places import locate
from vw_runtime.fields.kinds import POWER, WATER_DEPTH
from vw_runtime.fields.system import Fields

_NOTHING_TO_END = Reason("nothing_to_end")


def _circle(world: World, where: Where, radius_m: float) -> tuple[float, float, float]:
    at, (west, south, east, north) = locate(world, where), world.get(City).bounds
    if length(at.x - clamp(at.x, west, east), at.y - clamp(at.y, south, north)) > radius_m:
        detail = f"none of the city is within {radius_m:g} m of [{at.x:g}, {at.y:g}]"
        raise RefusalError("off_the_map", detail)
    return at.x, at.y, float(radius_m)


def _end(world: World, field: str, what: str, where: Where, cause: int | None) -> None:
    at = locate(world, where)
    if not world.get(Fields).lift(world, field, at.x, at.y, cause):
        raise RefusalError(_NOTHING_TO_END.name, f"there is no {what} at [{at.x:g}, {at.y:g}]")


@attrs.frozen
class PowerCut(Command):
    """Cut the power within a circle, for `seconds` or until `restore_power`."""

    at: Where
    radius_m: float = attrs.field(validator=up_to(1e6))
    seconds: float | None = attrs.field(default=None, validator=up_to(1e9))

    def apply(self, world: World, cause: int | None) -> None:
        circle = _circle(world, self.at, self.radius_m)
        world.get(Fields).lay(world, POWER.name, 0.0, circle, self.seconds, cause)


@attrs.frozen
class RestorePower(Command):
    """End every power cut that covers a place."""

    at: Where

    def apply(self, world: World, cause: int | None) -> None:
        _end(world, POWER.name, "power cut", self.at, cause)


@attrs.frozen
class Flood(Command):
    """Put a circle under water, for `seconds` or until `drain`."""

    at: Where
    radius_m: float = attrs.field(validator=up_to(1e6))
    depth_m: float = attrs.field(validator=up_to(100.0))
    seconds: float | None = attrs.field(default=None, validator=up_to(1e9))

    def apply(self, world: World, cause: int | None) -> None:
        circle, depth_m = _circle(world, self.at, self.radius_m), float(self.depth_m)
        world.get(Fields).lay(world, WATER_DEPTH.name, depth_m, circle, self.seconds, cause)


@attrs.frozen
class Drain(Command):
    """End every flood that covers a place."""

    at: Where

    def apply(self, world: World, cause: int | None) -> None:
        _end(world, WATER_DEPTH.name, "flood", self.at, cause)


FIELD_COMMANDS = (PowerCut, RestorePower, Flood, Drain, _NOTHING_TO_END)
