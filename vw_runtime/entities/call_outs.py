"""Call-outs: the AI asks for a unit at a place, and the population brings it there unseen.

A unit is the population's until it has `arrived`. From then on its members stand on the ground,
script-owned and with brains, for the caller to direct. An aircraft's crew stay aboard.
"""

from typing import ClassVar, Literal

import attrs

from vw_runtime.core.entity import System
from vw_runtime.core.errors import InputError, unknown_name
from vw_runtime.core.records import Link, Named, StoryEvent, placed
from vw_runtime.core.tuning import setting
from vw_runtime.core.world import World
from vw_runtime.navigation.answers import Position

AIR_LEVEL = 9  # Of aircraft and their crews: above every bridge.

UnitState = Literal["asked", "travelling", "arrived", "failed", "released"]


@attrs.frozen
class UnitKind:
    """Who comes, and in what. Its people are named `<stem>-1`, `<stem>-2` and so on."""

    category: ClassVar[str] = "unit"

    name: str
    archetype: str
    people: int = setting(2, "How many come, if its vehicle seats them.", low=1, high=12)
    vehicle: str | None = None  # A vehicle model.
    airborne: bool = False
    stem: str = attrs.field(default="officer", kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.airborne and self.vehicle is None:
            raise InputError(f"unit {self.name}: an airborne unit needs a vehicle model")


UNIT_KINDS = (
    UnitKind("foot_patrol", "police", 2),
    UnitKind("patrol_car", "police", 2, "police"),
    UnitKind("helicopter", "police", 1, "helicopter", airborne=True, stem="pilot"),
    UnitKind("armour", "tactical", 4, "armoured_van"),
    UnitKind("vtol", "tactical", 1, "vtol", airborne=True, stem="pilot"),
    UnitKind("constable", "constable", 1, stem="constable"),
    UnitKind("squad_car", "constable", 2, "squad_car", stem="constable"),
    UnitKind("riot_van", "constable", 4, "riot_van", stem="constable"),
    UnitKind("steam_wagon", "constable", 3, "steam_wagon", stem="constable"),
    UnitKind("airship", "constable", 1, "airship", airborne=True, stem="pilot"),
    UnitKind("marshal", "marshal", 1, stem="marshal"),
    UnitKind("posse", "deputy", 4, stem="deputy"),
    UnitKind("village_watch", "watchman", 2, stem="watchman"),
    UnitKind("lords_guard", "man_at_arms", 3, stem="man-at-arms"),
    UnitKind("trooper", "trooper", 2, stem="trooper"),
    UnitKind("cruiser", "trooper", 1, "cruiser", airborne=True, stem="pilot"),
    UnitKind("bounty_hunter", "bounty_hunter", 1, stem="hunter"),
)

_KIND = {"kind": Named(UnitKind.category)}
CALL_OUT_EVENTS = (
    StoryEvent(
        "unit.called",
        "A unit was asked for.",
        ("unit", "kind", "x", "y"),
        reasons=(),
        choices=_KIND,
        says="the {kind} unit was called to [{x}, {y}]",
    ),
    StoryEvent(
        "unit.set_out",
        "A unit came into the world. The record is about its leader.",
        ("unit", "kind", "by", "people", "x", "y"),
        reasons=("station", "out_of_view", "door", "beyond_edge"),
        choices=_KIND | {"by": ("foot", "road", "air")},
        says="{entity} set out with the {kind} unit, by {by}",
        follows=(Link("unit.called", anyone=True), Link("unit.replaced", anyone=True)),
    ),
    StoryEvent(
        "unit.favoured",
        "Signals ended a green early for a unit's car.",
        ("junction",),
        reasons=(),
        says="the signals at junction {junction} changed for {entity}",
    ),
    StoryEvent(
        "unit.replaced",
        "A unit's vehicle could not come, so it comes on foot.",
        ("unit", "kind", "value", "limit", "key"),
        reasons=("no_road", "no_start", "stranded"),
        choices=_KIND,
        says="the {kind} unit had to come on foot",
        follows=(Link("unit.called", anyone=True),),
    ),
    StoryEvent(
        "unit.delivered",
        "A unit's people are on foot and their caller's to direct, or its aircraft is overhead.",
        ("unit", "kind", "x", "y", "value", "limit", "key"),
        reasons=(
            *("on_foot", "overhead", "kerb", "short_cut"),
            *("stuck", "too_slow", "no_route", "car_lost"),
        ),
        choices=_KIND,
        says="the {kind} unit of {entity} was ready at [{x}, {y}]",
        follows=("unit.set_out",),
    ),
    StoryEvent(
        "unit.failed",
        "A unit could not come, or has nobody left.",
        ("unit", "kind"),
        reasons=("no_ground", "no_way_in", "lost"),
        choices=_KIND,
        says="the {kind} unit failed",
        instead_of=(Link("unit.set_out", anyone=True), Link("unit.delivered", anyone=True)),
    ),
    StoryEvent(
        "unit.released",
        "A unit was sent home. It is removed once nobody would see that.",
        ("unit", "kind"),
        reasons=(),
        choices=_KIND,
        says="the {kind} unit was sent home",
    ),
)


@attrs.define(eq=False)
class Unit:
    id: int
    kind: str
    to: Position
    record: int  # The latest about it: the cause of whatever it does next.
    state: UnitState = "asked"
    members: list[str] = attrs.Factory(list)  # The leader first. Replaced, if they are stranded.
    vehicle: str | None = None
    airborne: bool = False
    wants_car: bool = False  # Asked to get back in, and not yet answered.


@attrs.define(eq=False)
class CallOuts(System):
    units: dict[int, Unit] = attrs.Factory(dict)  # Until they are released and have gone.
    last_id: int = 0

    def fingerprint(self) -> object:
        return self.last_id  # What units do is in the story, the bodies and the fleet.


def call_out(world: World, kind: str, to: Position, cause: int | None) -> int:
    """Ask for a unit, and get the id by which to poll it."""
    kinds, call_outs = world.tuning.all(UnitKind), world.get(CallOuts)
    if kind not in kinds:
        raise InputError(unknown_name("unit", kind, kinds))
    number = call_outs.last_id = call_outs.last_id + 1
    place = placed(to.x, to.y)
    record = world.journal.story("unit.called", None, None, cause, unit=number, kind=kind, **place)
    call_outs.units[number] = Unit(number, kind, to, record, airborne=kinds[kind].airborne)
    return number


def unit_of(world: World, unit_id: int) -> Unit | None:
    """`None` once it has been released and has gone."""
    return world.get(CallOuts).units.get(unit_id)


def unit_with(world: World, name: str) -> Unit | None:
    """The unit of a person or a vehicle."""
    units = world.get(CallOuts).units.values()
    return next((unit for unit in units if name in unit.members or name == unit.vehicle), None)


def redirect(world: World, unit_id: int, to: Position, *, by_car: bool = False) -> None:
    """Send a unit somewhere else. Those who have got out stay the caller's, unless `by_car` and
    their car is at hand: then they are `travelling` again from the next frame."""
    unit = unit_of(world, unit_id)
    if unit is not None and unit.state not in ("failed", "released"):
        unit.to, unit.wants_car = to, by_car and unit.state == "arrived"


def release(world: World, unit_id: int, cause: int | None = None) -> None:
    """Send a unit home. Its people drop their tasks and leave."""
    unit = unit_of(world, unit_id)
    if unit is not None and unit.state != "released":
        tell(world, unit, "unit.released", None, cause)
        unit.state = "released"


def tell(
    world: World,
    unit: Unit,
    event: str,
    reason: str | None,
    cause: int | None = None,
    **fields: object,
) -> None:
    """Add to a unit's story. The record is about its leader."""
    leader = unit.members[0] if unit.members else None
    unit.record = world.journal.story(
        event, leader, reason, cause or unit.record, unit=unit.id, kind=unit.kind, **fields
    )
