"""The kinds of encounter, with their cast, their events and their numbers."""

from typing import ClassVar

import attrs

from vw_runtime import Link, Settings, StoryEvent, setting
from vw_runtime.entities.call_outs import UnitKind
from vw_runtime.entities.identity import Archetype

PLEA, AMBUSH, BOUNTY_HUNTER = "plea", "ambush", "bounty_hunter"


@attrs.frozen
class EncounterKind:
    category: ClassVar[str] = "encounter"

    name: str
    unit: str
    speed: float = setting(4.2, "How fast they come, in m/s.", low=0.1, high=12)
    meet_m: float = setting(10.0, "How near they come before they speak.", low=0.7)
    reach_m: float = setting(1.6, "How near they must be to strike, seize or be helped.", low=0.7)
    stay_s: float = setting(45.0, "How long they keep at it, once they have spoken.")
    priority: int = setting(85, "The priority of their task; flight from a shot is 80.", low=11)
    experience: float = setting(50.0, "The experience for helping them, or fighting them off.")


ENCOUNTER_KINDS = (
    EncounterKind(PLEA, "stranger", 2.6, 4.0, 4.0, 30.0, 60, 20.0),
    EncounterKind(AMBUSH, "outlaws"),
    EncounterKind(BOUNTY_HUNTER, "bounty_hunter"),
)
CAST = (
    Archetype("outlaw", group="outlaws"),
    UnitKind("stranger", "civilian", 1, stem="stranger"),
    UnitKind("outlaws", "outlaw", 2, stem="outlaw"),
)

_KIND = {"kind": tuple(kind.name for kind in ENCOUNTER_KINDS)}
ENCOUNTER_EVENTS = (
    StoryEvent(
        "encounter.begun",
        "Strangers were sent to someone, by a command or by a draw against `per_hour`.",
        ("kind", "per_hour"),
        reasons=("honor", "bounty", "command"),
        choices=_KIND,
        says="an encounter ({kind}) was set for {entity}",
    ),
    StoryEvent(
        "encounter.withheld",
        "Someone's honor or bounty called for an encounter, and none began.",
        ("kind",),
        reasons=("chance", "in_encounter", "too_soon", "has_heat", "is_down", "in_vehicle"),
        choices=_KIND,
        trace_only=True,
        says="no encounter ({kind}) was set for {entity}",
        instead_of=("encounter.begun",),
    ),
    StoryEvent(
        "encounter.met",
        "The first of the strangers came near enough to speak.",
        ("kind", "target"),
        reasons=(),
        choices=_KIND,
        says="{entity} came up to {target} ({kind})",
        follows=(Link("encounter.begun", anyone=True),),
    ),
    StoryEvent(
        "plea.answered",
        "Someone who begged for help was given it.",
        ("by",),
        reasons=(),
        says="{entity} was helped by {by}",
        follows=(Link("encounter.met", {"kind": (PLEA,)}),),
    ),
    StoryEvent(
        "encounter.ended",
        "An encounter is over, and the strangers leave.",
        ("kind",),
        reasons=(
            *("helped", "ignored", "beaten", "arrested", "fought_off", "got_away"),
            *("never_met", "nobody_came", "cut_short", "no_bounty"),
        ),
        choices=_KIND,
        says="the encounter ({kind}) of {entity} ended",
        follows=(Link("encounter.begun"),),
        instead_of=(Link("encounter.met", anyone=True),),
    ),
)


@attrs.frozen
class EncounterSettings(Settings):
    registered_as = "encounters"

    cycle_s: float = setting(0.25, "How often encounters and greetings move on.", low=0.01)
    draw_every_s: float = setting(5.0, "How often a player's next encounter is drawn.", low=0.01)
    scale: float = setting(1.0, "Scales how often they happen; 0 for only on command.")
    hunters_per_hour: float = setting(4.0, "How often a hunter comes, for each 100 of bounty.")
    gap_s: float = setting(60.0, "The least time between one person's encounters.")
    find_s: float = setting(120.0, "How long strangers try to reach someone.")
    blow: float = setting(0.1, "The damage of an outlaw's blow.", low=0.001, high=1)
    blow_every_s: float = setting(0.75, "The time between blows in an ambush.")
