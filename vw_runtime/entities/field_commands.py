"""Commands that change the fields and the weather."""

from typing import Annotated, Any

import attrs
from attrs import validators

from vw_runtime.city.model import City
from vw_runtime.core.commands import Command, RefusalError, Where
from vw_runtime.core.maths import clamp, length
from vw_runtime.core.records import Named, Reason
from vw_runtime.core.world import World
from vw_runtime.entities.commands import up_to
from vw_runtime.entities.places import locate
from vw_runtime.fields.kinds import POWER, WATER_DEPTH, FieldKind
from vw_runtime.fields.system import Fields
from vw_runtime.fields.weather import Sky

_NOTHING_TO_END = Reason("nothing_to_end")
_OUT_OF_RANGE = Reason("value_out_of_range")


def _optional(low: float, high: float) -> Any:
    between = validators.optional([validators.ge(low), validators.le(high)])
    return attrs.field(default=None, validator=between)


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


@attrs.frozen
class SetField(Command):
    """Give any field a value within a circle, for `seconds` or until `clear_field`. With `fades`,
    the change falls off from the centre to the edge."""

    field: Annotated[str, Named(FieldKind.category)]
    value: float
    at: Where
    radius_m: float = attrs.field(validator=up_to(1e6))
    seconds: float | None = attrs.field(default=None, validator=up_to(1e9))
    fades: bool = False

    def apply(self, world: World, cause: int | None) -> None:
        kind: FieldKind = world.registry.find(FieldKind.category, self.field)
        if not kind.low <= self.value <= kind.high:
            detail = f"{kind.name} must be from {kind.low:g} to {kind.high:g}, not {self.value:g}"
            raise RefusalError(_OUT_OF_RANGE.name, detail)
        circle, value = _circle(world, self.at, self.radius_m), float(self.value)
        fields = world.get(Fields)
        fields.lay(world, kind.name, value, circle, self.seconds, cause, fades=self.fades)


@attrs.frozen
class ClearField(Command):
    """End every change that a command made to a field at a place."""

    field: Annotated[str, Named(FieldKind.category)]
    at: Where

    def apply(self, world: World, cause: int | None) -> None:
        _end(world, self.field, f"change to {self.field}", self.at, cause)


@attrs.frozen
class SetWeather(Command):
    """Hold the parts of the weather that are given, until `reset_weather`. `rain`, `fog` and
    `daylight` run from 0 to 1. `wetness` makes the ground that wet now."""

    rain: float | None = _optional(0.0, 1.0)
    temperature_c: float | None = _optional(-100.0, 100.0)
    fog: float | None = _optional(0.0, 1.0)
    wind_from: float | None = _optional(0.0, 360.0)
    daylight: float | None = _optional(0.0, 1.0)
    wetness: float | None = _optional(0.0, 1.0)

    def apply(self, world: World, cause: int | None) -> None:
        given = {k: float(v) for k, v in attrs.asdict(self).items() if v is not None}
        wetness, sky = given.pop("wetness", None), world.get(Sky)
        sky.fix(world, sky.fixed | given, wetness, cause)


@attrs.frozen
class ResetWeather(Command):
    """Leave the weather to the climate again."""

    def apply(self, world: World, cause: int | None) -> None:
        world.get(Sky).fix(world, {}, None, cause)


FIELD_COMMANDS = (
    *(PowerCut, RestorePower, Flood, Drain, SetField, ClearField, SetWeather, ResetWeather),
    *(_NOTHING_TO_END, _OUT_OF_RANGE),
)
