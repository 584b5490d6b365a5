"""Honor: the deeds that move it, and the bands that others go by."""

from typing import ClassVar

import attrs

from vw_runtime import InputError, Link, Settings, StoryEvent, System, World, setting
from vw_runtime.core.maths import clamp
from vw_runtime.core.records import Named

MOST_HONOR = 100.0
BANDS = ("very_low", "low", "neutral", "high", "very_high")

HONOR_CHANGED = StoryEvent(
    "honor.changed",
    "Someone's honor was moved or set. `change` is what was left of it within the limits.",
    ("honor", "change", "band", "was_band"),
    choices={"band": BANDS, "was_band": BANDS},
    usual_reasons=("crime", "command", Named("deed")),
    says="{entity}'s honor went to {honor}, which is {band}",
    follows=(Link("command.received", alike=True),),
)


@attrs.frozen
class DeedKind:
    category: ClassVar[str] = "deed"

    name: str
    honor: float = setting(0.0, "The honor that it earns, or costs.", low=-200, high=200)


DEEDS = (
    DeedKind("help", 4.0),
    DeedKind("mercy", 12.0),
    DeedKind("loot", -3.0),
    DeedKind("assault", -8.0),
    DeedKind("cruelty", -12.0),
)


@attrs.frozen
class Band:
    """How people treat those whose honor is in it."""

    category: ClassVar[str] = "band"

    name: str
    greeting: str
    discount: float = setting(0.0, "The share that is taken off a price.", low=-10, high=1)
    pleas_per_hour: float = setting(0.0, "How often a stranger begs a player for help.")
    ambushes_per_hour: float = setting(0.0, "How often outlaws set upon a player.")


TREATMENTS = (
    Band("very_low", "hostile", ambushes_per_hour=6.0),
    Band("low", "wary", ambushes_per_hour=3.0),
    Band("neutral", "plain"),
    Band("high", "warm", 0.1, pleas_per_hour=3.0),
    Band("very_high", "admiring", 0.2, pleas_per_hour=6.0),
)


@attrs.frozen
class HonorSettings(Settings):
    registered_as = "honor"

    very_low: float = setting(-60.0, "Honor is very low at this or less.", low=-100, high=100)
    low: float = setting(-20.0, "It is low below this.", low=-100, high=100)
    high: float = setting(20.0, "It is high above this.", low=-100, high=100)
    very_high: float = setting(60.0, "It is very high at this or more.", low=-100, high=100)

    def __attrs_post_init__(self) -> None:
        if not self.very_low <= self.low <= self.high <= self.very_high:
            raise InputError("honor.very_low, low, high and very_high must rise in that order")

    def band(self, honor: float) -> str:
        if honor <= self.very_low:
            return "very_low"
        if honor < self.low:
            return "low"
        if honor <= self.high:
            return "neutral"
        return "high" if honor < self.very_high else "very_high"


@attrs.define
class Standing:
    honor: float = 0.0
    record: int | None = None  # Of its latest change.
    scores: dict[str, float] = attrs.Factory(dict)  # The compass's, but for honor.
    experience: float = 0.0
    greeted: dict[str, int] = attrs.Factory(dict)  # By whom lately, and in which frame.


@attrs.define(eq=False)
class Standings(System):
    """Only those who have done something are in it."""

    by_name: dict[str, Standing] = attrs.Factory(dict)

    def fingerprint(self) -> object:
        return len(self.by_name)  # Each change is in the story already.

    def of(self, name: str) -> Standing:
        """For reading: it enters nobody."""
        return self.by_name.get(name) or Standing()

    def enter(self, name: str) -> Standing:
        return self.by_name.setdefault(name, Standing())


def honor_of(world: World, name: str) -> float:
    return world.get(Standings).of(name).honor


def band_of(world: World, name: str) -> str:
    return world.get(HonorSettings).band(honor_of(world, name))


def treatment_of(world: World, name: str) -> Band:
    return world.tuning.all(Band)[band_of(world, name)]


def deed(world: World, name: str, kind: str, cause: int | None) -> int | None:
    """Move honor by a `DeedKind`'s worth. Returns the record, if any."""
    world.registry.find(DeedKind.category, kind)  # Refuses an unknown one.
    return add_honor(world, name, world.tuning.all(DeedKind)[kind].honor, kind, cause)


def add_honor(world: World, name: str, points: float, reason: str, cause: int | None) -> int | None:
    if not points:
        return None
    return set_honor(world, name, honor_of(world, name) + points, reason, cause)


def set_honor(world: World, name: str, honor: float, reason: str, cause: int | None) -> int:
    standing, band = world.get(Standings).enter(name), world.get(HonorSettings).band
    was, standing.honor = standing.honor, clamp(float(honor), -MOST_HONOR, MOST_HONOR)
    standing.record = world.journal.story(
        HONOR_CHANGED.name,
        name,
        reason,
        cause,
        honor=round(standing.honor, 3),
        change=round(standing.honor - was, 3),
        band=band(standing.honor),
        was_band=band(was),
    )
    return standing.record
