"""Fires. One grows, burns and dies down, and all that it does is to write fields."""

import attrs

from vw_runtime.city.model import City
from vw_runtime.city.sight import building_at
from vw_runtime.core.commands import Command, RefusalError, Where
from vw_runtime.core.entity import System
from vw_runtime.core.maths import clamp, length
from vw_runtime.core.records import Link, StoryEvent, placed
from vw_runtime.core.tuning import Settings, setting
from vw_runtime.core.world import World
from vw_runtime.entities.commands import up_to
from vw_runtime.entities.places import check_on_map, locate, place_named
from vw_runtime.fields.system import Fields
from vw_runtime.navigation.ground import Ground

FIRE_EVENTS = (
    StoryEvent(
        "fire.started",
        "A fire broke out.",
        ("x", "y", "radius_m"),
        reasons=(),
        says="a fire broke out at [{x}, {y}]",
        follows=(Link("command.received", {"command": ("fire",)}, anyone=True),),
        leads_to=(Link("event.perceived", only=("fire", "smoke")),),
    ),
    StoryEvent(
        "fire.ended",
        "A fire is out.",
        ("x", "y"),
        reasons=("burnt_out", "put_out"),
        says="the fire at [{x}, {y}] went out",
        follows=(Link("command.received", {"command": ("fire", "put_out")}, anyone=True),),
    ),
)
_RESIZE_EVERY_S = 1.0
_FIRST_SHARE = 0.15  # Of its full radius.
_INDOORS_M = 6.0  # How far behind its door a place's fire starts, at most.


@attrs.frozen
class FireSettings(Settings):
    registered_as = "fire"

    grows_s: float = setting(40.0, "How long a fire takes to grow, and to die down.", low=0.1)
    heat_reach: float = setting(2.5, "Where its heat ends, in radii of the flames.", low=1, high=9)
    light_reach: float = setting(6.0, "The same for its light.", low=1, high=50)
    smoke_reach_m: float = setting(50.0, "How far beyond its heat the smoke goes.", high=1000)
    smoke: float = setting(0.6, "How thick the smoke is over the flames.", high=1)
    shunned_heat: float = setting(0.1, "Walkers take no way into this heat.", low=0.01, high=1)
    burning_heat: float = setting(0.6, "The heat that hurts.", low=0.01, high=1)
    damage_per_s: float = setting(0.08, "The damage that it does each second.", high=1)


@attrs.frozen
class Blaze:
    x: float
    y: float
    full_radius_m: float
    first_frame: int
    end_frame: int
    record: int  # Its `fire.started`: the cause of its patches.

    def radius_m(self, world: World) -> float:
        """Of the flames, now."""
        from_end_s = min(world.frame - self.first_frame, self.end_frame - world.frame) * world.dt
        life_s = (self.end_frame - self.first_frame) * world.dt
        grown = clamp(from_end_s / min(world.get(FireSettings).grows_s, life_s / 2.0), 0.0, 1.0)
        return self.full_radius_m * (_FIRST_SHARE + (1.0 - _FIRST_SHARE) * grown)


@attrs.define(eq=False)
class Fires(System):
    burning: list[Blaze] = attrs.Factory(list)

    def fingerprint(self) -> object:
        return len(self.burning)  # Each is in the story already.

    def control(self, world: World) -> None:
        if not self.burning:
            return
        for blaze in list(self.burning):
            if world.frame >= blaze.end_frame:
                self.end(world, blaze, "burnt_out", blaze.record)
            elif (world.frame - blaze.first_frame) % world.clock.frames_in(_RESIZE_EVERY_S) == 0:
                _write_fields(world, blaze)

    def end(self, world: World, blaze: Blaze, reason: str, cause: int | None) -> None:
        self.burning.remove(blaze)
        world.get(Fields).release(blaze.record)
        world.journal.story("fire.ended", None, reason, cause, **placed(blaze.x, blaze.y))


def _write_fields(world: World, blaze: Blaze) -> None:
    """Fear follows from heat, so it needs no patch."""
    settings, flames_m = world.get(FireSettings), blaze.radius_m(world)
    heat_m = flames_m * settings.heat_reach
    for field, value, radius_m, fades in (
        ("heat", 1.0, heat_m, True),
        ("smoke", settings.smoke, heat_m + settings.smoke_reach_m, True),
        ("light", 1.0, flames_m * settings.light_reach, True),
        ("population", 0.0, blaze.full_radius_m * settings.heat_reach, False),
    ):
        circle = blaze.x, blaze.y, radius_m
        world.get(Fields).keep(world, field, value, circle, blaze.record, fades=fades)


def _seat(world: World, where: Where) -> tuple[float, float]:
    """A place with a door burns inside, and not on its doorstep."""
    at, city = locate(world, where), world.get(City)
    place = place_named(world, where) if isinstance(where, str) else None
    if place is None or place.door < 0:
        return at.x, at.y
    x, y, _, building, _ = city.doors[place.door].item()
    ring = city.buildings.rings(building)[0]
    east, north = ((ring.min(axis=0) + ring.max(axis=0)) / 2.0 - (x, y)).tolist()
    share = _INDOORS_M / max(length(east, north), _INDOORS_M)
    inside = x + east * share, y + north * share
    return inside if building_at(world.get(Ground).sight, *inside) == building else (x, y)


@attrs.frozen
class Fire(Command):
    """Start a fire. Its flames grow to `radius_m`, and it is out after `seconds`."""

    at: Where
    radius_m: float = attrs.field(default=6.0, validator=[up_to(100.0), attrs.validators.ge(0.1)])
    seconds: float = attrs.field(default=600.0, validator=up_to(1e9))

    def apply(self, world: World, cause: int | None) -> None:
        x, y = _seat(world, self.at)
        check_on_map(world, x, y)
        told = {**placed(x, y), "radius_m": self.radius_m}
        record = world.journal.story("fire.started", None, None, cause, **told)
        end_frame = world.frame + max(world.clock.frames_in(self.seconds), 1)
        blaze = Blaze(x, y, float(self.radius_m), world.frame, end_frame, record)
        world.get(Fires).burning.append(blaze)


@attrs.frozen
class PutOut(Command):
    """Put out every fire whose heat, at its full size, reaches a place."""

    at: Where

    def apply(self, world: World, cause: int | None) -> None:
        (x, y), fires = _seat(world, self.at), world.get(Fires)
        reach = world.get(FireSettings).heat_reach
        found = [b for b in fires.burning if length(b.x - x, b.y - y) <= b.full_radius_m * reach]
        if not found:
            raise RefusalError("nothing_to_end", f"there is no fire at [{x:g}, {y:g}]")
        for blaze in found:
            fires.end(world, blaze, "put_out", cause)
