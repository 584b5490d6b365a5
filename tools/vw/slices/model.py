"""What a slice says, as frozen values. Field names are the keys of the file."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any, Literal

import attrs
from attrs.validators import and_, ge, gt, le, min_len, optional

from ai.barks.catalogue import Line
from ai.law.standing.honor import BANDS
from vw.slices.source import Source
from vw.wording import show, show_fields
from vw_runtime import Command, Record, Registry, Who
from vw_runtime.city.limits import WIDEST_CITY_M
from vw_runtime.city.transit.timetable import Timetable
from vw_runtime.core.errors import unknown_name
from vw_runtime.core.tuning import Value

TOWN = "town"
DEFAULT_START = datetime(2026, 6, 10, 12)  # A Wednesday.
_RADIUS_M: Any = and_(ge(1.0), le(WIDEST_CITY_M / 2))


@attrs.frozen
class LatLon:
    lat: float = attrs.field(validator=[ge(-90), le(90)])
    lon: float = attrs.field(validator=[ge(-180), le(180)])


Place = Annotated[tuple[float, float] | str | LatLon, "where"]
"""A `Where` as it is written. Binding a slice to its city turns each `LatLon` into metres."""


@attrs.frozen
class SketchedVenue:
    name: str = attrs.field(validator=min_len(1))
    door: tuple[float, float]
    kind: Literal["shop", "cafe", "restaurant", "pub"] = "shop"
    hours: str | None = None  # As OpenStreetMap's `opening_hours`.


@attrs.frozen
class CityPlan:
    map: str = attrs.field(default=TOWN, validator=min_len(1))
    seed: int = 1  # The generated town's.
    centre: LatLon | None = None
    radius_m: float | None = attrs.field(default=None, validator=optional(_RADIUS_M))
    gtfs: str | None = attrs.field(default=None, validator=optional(min_len(1)))
    drive_on: Literal["left", "right"] | None = None
    walkable: str | None = None
    buildings: tuple[str, ...] = ()
    doors: tuple[tuple[float, float], ...] = ()
    venues: tuple[SketchedVenue, ...] = ()

    def __attrs_post_init__(self) -> None:
        if self.is_sketch and (self.map != TOWN or self.centre or self.radius_m):
            key = "buildings" if self.walkable is None else "walkable"
            raise ValueError(f"{key!r} sketches a scene, so leave out map, centre and radius_m")
        if self.is_sketch and (self.gtfs or self.drive_on):
            key = "gtfs" if self.gtfs else "drive_on"
            raise ValueError(f"{key!r} needs roads, and a sketch has none; use a map")
        if self.gtfs == TOWN and self.map != TOWN:
            raise ValueError("'gtfs' names the generated town's lines; give a feed for this map")
        if (self.doors or self.venues) and not self.buildings:
            key = "doors" if self.doors else "venues"
            raise ValueError(f"{key!r} are for a sketch's buildings; a map has its own")
        if len({venue.name.casefold() for venue in self.venues}) < len(self.venues):
            raise ValueError("two of the 'venues' have one name; give each its own")
        if self.centre and self.map == TOWN:
            raise ValueError("'centre' needs a map file; the generated town has its own")

    @property
    def is_sketch(self) -> bool:
        return self.walkable is not None or bool(self.buildings)


@attrs.frozen
class Call:
    """A command by name, with the arguments that were given, checked."""

    command: str
    arguments: Mapping[str, Any]

    def build(self, registry: Registry) -> Command:
        command: Command = registry.find(Command.category, self.command)(**self.arguments)
        return command


@attrs.frozen
class Member:
    """A player or an actor: the command that adds them, and the walk to their goal."""

    name: str
    add: Call
    walk: Call | None = None


@attrs.frozen
class Pattern:
    """Matches story records. `values` may name the entity, the reason and declared fields."""

    event: str | None
    values: Mapping[str, Any]

    def matches(self, record: Record) -> bool:
        if self.event is not None and record.event != self.event:
            return False
        for name, wanted in self.values.items():
            found = getattr(record, name) if name in OWN_FIELDS else record.fields.get(name)
            if (list(found) if isinstance(found, tuple) else found) != wanted:
                return False
        return True

    def __str__(self) -> str:
        name = self.event or "any event"
        return f"{name} ({show_fields(self.values)})" if self.values else name


OWN_FIELDS = ("entity", "reason", "cause")


@attrs.frozen
class Gate:
    """What someone's standing must be. By default it is the first player's."""

    who: Who | None = None
    band: str | tuple[str, ...] | None = None
    compass_from: float = attrs.field(default=-1.0, validator=[ge(-1), le(1)])
    compass_to: float = attrs.field(default=1.0, validator=[ge(-1), le(1)])

    def __attrs_post_init__(self) -> None:
        for band in self.bands:
            if band not in BANDS:
                raise ValueError(unknown_name("band", band, BANDS))
        if self.compass_from > self.compass_to:
            raise ValueError("'compass_from' is more than compass_to, so this could never hold")
        if not self.bands and (self.band is not None or self.compass_to - self.compass_from == 2):
            raise ValueError("give a band, compass_from or compass_to")

    @property
    def bands(self) -> tuple[str, ...]:
        return (self.band,) if isinstance(self.band, str) else self.band or ()


@attrs.frozen
class Trigger:
    time: float | None = attrs.field(default=None, validator=optional(ge(0)))
    when: Pattern | None = None
    delay: float = attrs.field(default=0.0, validator=ge(0))
    repeat: bool = False
    only_if: Gate | None = None

    def __attrs_post_init__(self) -> None:
        if (self.time is None) == (self.when is None):
            raise ValueError("give either time = SECONDS or when = EVENT")
        if self.when is None and (self.delay or self.repeat):
            raise ValueError(f"{'delay' if self.delay else 'repeat'!r} goes with when, not time")


@attrs.frozen
class Cue:
    trigger: Trigger
    call: Call


@attrs.frozen(kw_only=True)
class Expectation:
    name: str | None = None


@attrs.frozen(kw_only=True)
class Sequence(Expectation):
    sequence: tuple[Pattern, ...] = attrs.field(validator=min_len(1))
    within: float | None = attrs.field(default=None, validator=optional(ge(0)))

    def __str__(self) -> str:
        limit = "" if self.within is None else f", within {self.within:g} s"
        return ", then ".join(map(str, self.sequence)) + limit


@attrs.frozen(kw_only=True)
class Never(Expectation):
    never: Pattern
    given: Pattern | None = None

    def __str__(self) -> str:
        return f"never {self.never}" + (f", given {self.given}" if self.given else "")


@attrs.frozen(kw_only=True)
class CausedBy(Expectation):
    event: Pattern
    caused_by: Pattern

    def __str__(self) -> str:
        return f"{self.event} is caused by {self.caused_by}"


@attrs.frozen(kw_only=True)
class Bounded(Expectation):
    at_least: int | None = attrs.field(default=None, validator=optional(ge(0)))
    at_most: int | None = attrs.field(default=None, validator=optional(ge(0)))
    exactly: int | None = attrs.field(default=None, validator=optional(ge(0)))

    def __attrs_post_init__(self) -> None:
        if (self.exactly is None) == (self.at_least is None and self.at_most is None):
            raise ValueError("give exactly, or else at_least, at_most or both")
        if self.at_most is not None and (self.at_least or 0) > self.at_most:
            raise ValueError("'at_least' is more than at_most, so this could never pass")

    def allows(self, number: int) -> bool:
        if self.exactly is not None:
            return number == self.exactly
        return (self.at_least or 0) <= number and (self.at_most is None or number <= self.at_most)

    def bounds(self) -> str:
        given = {"exactly": self.exactly, "at least": self.at_least, "at most": self.at_most}
        return " and ".join(f"{words} {n}" for words, n in given.items() if n is not None)


@attrs.frozen(kw_only=True)
class Count(Bounded):
    count: Pattern

    def __str__(self) -> str:
        return f"{self.bounds()} of {self.count}"


@attrs.frozen(kw_only=True)
class ActorPlace(Expectation):
    actor: Who
    at: Place
    radius_m: float = attrs.field(default=1.0, validator=gt(0))
    time: float | None = attrs.field(default=None, validator=optional(ge(0)))

    def __str__(self) -> str:
        return f"{self.actor} is within {self.radius_m:g} m of {show(self.at)} {_when(self.time)}"


@attrs.frozen(kw_only=True)
class HeadCount(Bounded):
    head_count: Place
    kind: Literal["ped", "vehicle", "animal"] = "ped"
    radius_m: float = attrs.field(validator=gt(0))
    time: float | None = attrs.field(default=None, validator=optional(ge(0)))

    def __str__(self) -> str:
        where = f"within {self.radius_m:g} m of {show(self.head_count)}"
        counted = "people" if self.kind == "ped" else f"{self.kind}s"
        return f"{self.bounds()} {counted} {where} {_when(self.time)}"


Span = tuple[float, float] | float
"""A value, or the least and the most that it may be."""


@attrs.frozen(kw_only=True)
class PersonStanding(Expectation):
    person: Who
    stars: Span | None = None
    heat: Span | None = None
    bounty: Span | None = None
    honor: Span | None = None
    compass: Span | None = None
    experience: Span | None = None
    band: str | None = None
    time: float | None = attrs.field(default=None, validator=optional(ge(0)))

    def __attrs_post_init__(self) -> None:
        if not self.asked:
            raise ValueError(f"give at least one of {', '.join(_STANDING_KEYS)}")
        if self.band is not None and self.band not in BANDS:
            raise ValueError(f"'band': {unknown_name('band', self.band, BANDS)}")
        for key, span in self.asked.items():
            if isinstance(span, tuple) and span[0] > span[1]:
                raise ValueError(f"{key!r} must be [least, most], or this could never pass")

    @property
    def asked(self) -> dict[str, Span | str]:
        given = {key: getattr(self, key) for key in _STANDING_KEYS}
        return {key: value for key, value in given.items() if value is not None}

    def __str__(self) -> str:
        return f"{self.person} has {show_fields(self.asked)} {_when(self.time)}"


_STANDING_KEYS = ("stars", "heat", "bounty", "honor", "compass", "experience", "band")


def _when(time: float | None) -> str:
    return "at the end" if time is None else f"at {time:g} s"


EXPECTATIONS: Mapping[str, type[Expectation]] = {
    "sequence": Sequence,
    "never": Never,
    "count": Count,
    "caused_by": CausedBy,
    "actor": ActorPlace,
    "head_count": HeadCount,
    "person": PersonStanding,
}
"""Each kind of expectation, by the key that marks it."""


@attrs.frozen(kw_only=True)
class Slice:
    """A scene: a city, a cast, cues and expectations. Make one with `vw.load_slice`."""

    duration: float
    seed: int = 0
    start: datetime = DEFAULT_START
    city: CityPlan = CityPlan()
    tuning: Mapping[str, Value] = attrs.Factory(dict)
    players: tuple[Member, ...] = ()
    actors: tuple[Member, ...] = ()
    cues: tuple[Cue, ...] = ()
    expectations: tuple[Expectation, ...] = ()
    barks: tuple[Line, ...] = attrs.field(default=(), repr=False)  # If empty, the built-in lines.
    source: Source = attrs.field(eq=False)
    registry: Registry = attrs.field(eq=False, repr=False)
    # Filled in when the slice is bound to its city.
    timetable: Timetable = attrs.field(factory=Timetable, eq=False, repr=False)
