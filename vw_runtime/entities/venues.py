"""The owner of shops', cafes', restaurants' and pubs' state.

A venue's count is a function of the seed and the time. Only departures from that are stored.
"""

from collections.abc import Iterable
from typing import Any

import attrs

from vw_runtime.city.model import City, Place
from vw_runtime.core.codec import derived
from vw_runtime.core.decisions import compared
from vw_runtime.core.entity import System
from vw_runtime.core.maths import clamp
from vw_runtime.core.records import placed
from vw_runtime.core.world import World
from vw_runtime.entities.underfoot import UnderfootSettings
from vw_runtime.entities.venues_hours import spell_at, week_s
from vw_runtime.entities.venues_kinds import Sites, VenueKind, VenueSettings, sites_of
from vw_runtime.fields.kinds import POWER, WATER_DEPTH, Field, sample
from vw_runtime.fields.system import Fields
from vw_runtime.navigation.ground import Ground


@attrs.frozen
class Visit:
    """Someone who was seen to go in, or to come out without having been seen to go in."""

    name: str
    change: int
    until_frame: int


@attrs.frozen
class Robbery:
    by: str
    frame: int
    record: int


@attrs.frozen
class Upset:
    """The latest loss or return of a venue's power, and the share of its trade that it had then."""

    share: float
    frame: int
    record: int


@attrs.frozen
class Evacuation:
    frame: int
    until_frame: int
    record: int


@attrs.define(eq=False)
class Venues(System):
    """`place` is an index of the city's places, and so is the key of each table."""

    visits: dict[int, list[Visit]] = attrs.Factory(dict)
    robberies: dict[int, Robbery] = attrs.Factory(dict)
    upsets: dict[int, Upset] = attrs.Factory(dict)
    evacuations: dict[int, Evacuation] = attrs.Factory(dict)
    dark: dict[int, int] = attrs.Factory(dict)  # The record of its loss of power.
    unkept: dict[int, int] = attrs.Factory(dict)  # The record of its shutting for good.
    locked: list[int] = attrs.Factory(list)  # The doors that were locked for that.
    followed: int = 0  # How many venues a change of power has been through, while others wait.

    sites: Sites = derived()
    _city: City = derived()
    _every: int = derived(int)
    _sampled: tuple[float, bytes] | None = derived()

    def attach(self, world: World) -> None:
        self._city = world.get(City)
        self.sites = self._city.derived(sites_of)
        self._every = world.clock.frames_in(world.get(VenueSettings).cycle_s)

    def fingerprint(self) -> object:
        return len(self.visits), len(self.dark)  # Each change is in the story already.

    def control(self, world: World) -> None:
        if (world.frame % self._every and not self.followed) or not self.sites.hours:
            return
        power = world.get(Fields).field(world, POWER.name)
        if self.followed:
            self._sampled = None  # The power may have changed again, behind those it has reached.
            self._follow_power(world, power)
        elif (state := (power.usual, power.patches.tobytes())) != self._sampled:
            self._sampled = state
            self._follow_power(world, power)

    def is_venue(self, place: int) -> bool:
        return place in self.sites.hours

    def near(self, x: float, y: float, within_m: float) -> list[int]:
        """Nearest first, open or not."""
        return self.sites.near(x, y, within_m)

    def site(self, place: int) -> Place:
        return self._city.places[place]

    def name(self, place: int) -> str:
        return self.site(place).name or self.site(place).kind

    def kind(self, world: World, place: int) -> VenueKind:
        return world.tuning.all(VenueKind)[self.site(place).kind]

    def spell(self, world: World, place: int) -> tuple[bool, float, float]:
        """By its hours alone: see `spell_at`."""
        return spell_at(self.sites.hours[place], week_s(world))

    def why_shut(self, world: World, place: int) -> str:
        """One of `SHUT`, or empty if it is open."""
        overlay, door = world.get(Ground).overlay, self.site(place).door
        if overlay.demolished and self._city.doors["building"][door] in overlay.demolished:
            return "demolished"
        if self._is_evacuated(world, place):
            return "evacuated"
        if place in self.unkept:
            return "no_keeper"
        if not self.spell(world, place)[0]:
            return "closed"
        if self.is_flooded(world, place):
            return "flooded"
        return "no_power" if place in self.dark else "door_locked" if door in overlay.locked else ""

    def is_flooded(self, world: World, place: int) -> bool:
        site = self.site(place)
        depth_m = world.get(Fields).at(world, WATER_DEPTH.name, site.x, site.y)
        return depth_m > world.get(UnderfootSettings).deep_m

    def is_open(self, world: World, place: int) -> bool:
        return not self.why_shut(world, place)

    def robbed(self, place: int) -> bool:
        return place in self.robberies

    def capacity(self, world: World, place: int) -> int:
        return self.kind(world, place).capacity

    def count(self, world: World, place: int) -> int:
        """Customers: the keeper is not one."""
        if self.why_shut(world, place) in ("demolished", "evacuated", "no_keeper", "closed"):
            return 0
        seen = sum(each.change for each in self._visits(world, place))  # portable: integers
        return max(min(self._unwatched(world, place) + seen, self.capacity(world, place)), 0)

    def admit(
        self, world: World, place: int, name: str, cause: int | None, seconds: float | None = None
    ) -> str:
        """Count someone in, until they `leave` or their time is up. Returns why not, if not."""
        kind, count, venue = self.kind(world, place), self.count(world, place), self.name(place)
        if reason := self.why_shut(world, place):
            why = {"no_power": self.dark, "no_keeper": self.unkept}.get(reason, {}).get(
                place, cause
            )
            world.journal.story("venue.refused", name, reason, why, venue=venue)
            return reason
        if count >= kind.capacity:
            decided = compared(count, kind.capacity, f"venue.{kind.name}.capacity")
            world.journal.story("venue.refused", name, "full", cause, venue=venue, **decided)
            return "full"
        self._note(world, place, name, 1, kind.stay_s if seconds is None else seconds)
        count = self.count(world, place)
        world.journal.story("venue.entered", name, None, cause, venue=venue, count=count)
        return ""

    def leave(self, world: World, place: int, name: str, cause: int | None) -> None:
        visits = self._visits(world, place)
        if any(each.name == name and each.change > 0 for each in visits):
            self.visits[place] = [each for each in visits if each.name != name]
        elif self.count(world, place):
            self._note(world, place, name, -1, self.kind(world, place).stay_s)
        count = self.count(world, place)
        world.journal.story("venue.left", name, None, cause, venue=self.name(place), count=count)

    def inside(self, world: World, building: int) -> int:
        """The customers of all a building's venues."""
        return sum(self.count(world, p) for p in self._in(building))  # portable: integers

    def empty(
        self, world: World, building: int, cause: int | None, seconds: float | None = None
    ) -> int:
        """Shut a building's venues. Returns how many customers the caller is to bring out."""
        inside = self.inside(world, building)
        shut_s = world.get(VenueSettings).evacuated_s if seconds is None else seconds
        until_frame = world.frame + world.clock.frames_in(shut_s)
        for place in self._in(building):
            if self._is_evacuated(world, place):
                self.evacuations[place] = attrs.evolve(
                    self.evacuations[place], until_frame=until_frame
                )
                continue
            record = self._tell(world, "venue.interrupted", place, None, "evacuated", cause)
            self.evacuations[place] = Evacuation(world.frame, until_frame, record)
            self.visits.pop(place, None)
        return inside

    def lose_keeper(self, world: World, place: int, cause: int | None) -> None:
        if place not in self.unkept:
            told = self._tell(world, "venue.interrupted", place, None, "no_keeper", cause)
            self.unkept[place] = told

    def rob(self, world: World, place: int, by: str, cause: int | None) -> None:
        record = self._tell(world, "venue.robbed", place, by, None, cause)
        self.robberies[place] = Robbery(by, world.frame, record)

    def reset(self, world: World, place: int, cause: int | None) -> None:
        del self.robberies[place]
        world.journal.story("venue.reset", None, None, cause, venue=self.name(place))

    def _is_evacuated(self, world: World, place: int) -> bool:
        """It stays so for as long as there is heat at its door."""
        if (evacuation := self.evacuations.get(place)) is None:
            return False
        site = self.site(place)
        heat = world.get(Fields).at(world, "heat", site.x, site.y)
        return world.frame < evacuation.until_frame or heat > 0.0

    def _in(self, building: int) -> list[int]:
        found: list[int] = self.sites.places[self.sites.buildings == building].tolist()
        return found

    def _visits(self, world: World, place: int) -> list[Visit]:
        return [each for each in self.visits.get(place, ()) if world.frame < each.until_frame]

    def _note(self, world: World, place: int, name: str, change: int, seconds: float) -> None:
        """Nobody stays past closing time."""
        frames = world.clock.frames_in(min(seconds, self.spell(world, place)[2]))
        others = [each for each in self._visits(world, place) if each.name != name]
        self.visits[place] = [*others, Visit(name, change, world.frame + frames)]

    def _unwatched(self, world: World, place: int) -> int:
        settings, kind = world.get(VenueSettings), self.kind(world, place)
        _, since_s, until_s = self.spell(world, place)
        share = min(since_s / settings.fill_s, until_s / settings.fill_s, self._lit(world, place))
        if place in self.evacuations:
            share = min(share, _filled(world, self.evacuations[place].until_frame))
        if place in self.robberies:
            lost = _filled(world, self.robberies[place].frame)
            share *= max(1.0 - lost, settings.robbed_trade)
        spread = settings.popularity_spread
        share *= world.draws.between(1.0 - spread, 1.0 + spread, "popularity", index=place)
        share *= kind.trade_at(week_s(world) / 3600.0 % 24.0)
        return int(min(share, 1.0) * kind.capacity + 0.5)

    def _lit(self, world: World, place: int) -> float:
        """The share of its trade that power cuts have left it."""
        if (upset := self.upsets.get(place)) is None:
            return 1.0
        change = _filled(world, upset.frame)
        return clamp(upset.share + (-change if place in self.dark else change), 0.0, 1.0)

    def _follow_power(self, world: World, power: Field) -> None:
        least, fields = world.get(VenueSettings).least_power, world.get(Fields)
        first, self.followed = self.followed, 0
        if not (self.dark or len(power.patches) or power.usual < least):
            return
        room = world.get(VenueSettings).switched_a_frame
        to_lock, to_unlock = {}, {}
        for index, place in enumerate(list(self.sites.hours)[first:], first):
            if not room:
                self.followed = index
                break
            site = self.site(place)
            value = sample(power, site.x, site.y)
            if (value < least) == (place in self.dark):
                continue
            share, room = self._lit(world, place), room - 1
            if value < least:
                cause = fields.cause_at(world, POWER.name, site.x, site.y)
                decided = compared(value, least, "venues.least_power")
                told = self._tell(
                    world, "venue.interrupted", place, None, "no_power", cause, **decided
                )
                self.dark[place] = to_lock[site.door] = told
            else:
                del self.dark[place]
                cause, spot = fields.lifted_by.get(POWER.name), self._spot(place)
                told = world.journal.story("venue.resumed", None, "power_back", cause, **spot)
                to_unlock[site.door] = told
            self.upsets[place] = Upset(share, world.frame, told)
        self._turn_keys(world, to_lock, to_unlock, (self.site(place).door for place in self.dark))

    def _turn_keys(
        self, world: World, to_lock: dict[int, int], to_unlock: dict[int, int], dark: Iterable[int]
    ) -> None:
        """A door that a command locked is left as it is. Venues may share a door."""
        ground = world.get(Ground)
        was, ours, needed = set(ground.overlay.locked), set(self.locked), set(dark)
        to_lock = {door: why for door, why in to_lock.items() if door not in was}
        to_unlock = {
            d: why for d, why in to_unlock.items() if d in ours and d in was and d not in needed
        }
        ground.set_locks(world, to_lock, True, "no_power")
        ground.set_locks(world, to_unlock, False, "power_back")
        self.locked = sorted((ours & needed) | set(to_lock))

    def _spot(self, place: int) -> dict[str, Any]:
        site = self.site(place)
        return {"venue": self.name(place), **placed(site.x, site.y)}

    def _tell(
        self,
        world: World,
        event: str,
        place: int,
        who: str | None,
        reason: str | None,
        cause: int | None,
        **more: Any,
    ) -> int:
        count = self.count(world, place)
        return world.journal.story(
            event, who, reason, cause, count=count, **self._spot(place), **more
        )


def _filled(world: World, since_frame: int) -> float:
    return (world.frame - since_frame) * world.dt / world.get(VenueSettings).fill_s
