"""What venues write in the journal. `venue` is a venue's name, or its kind if it has none."""

from vw_runtime.core.records import Link, StoryEvent

SHUT = ("demolished", "evacuated", "no_keeper", "closed", "flooded", "no_power", "door_locked")
_POWER = {"field": ("power",)}

VENUE_EVENTS = (
    StoryEvent(
        "venue.entered",
        "Someone went into a venue. `count` includes them.",
        ("venue", "count"),
        reasons=(),
        says="{entity} went into {venue}, making {count} there",
    ),
    StoryEvent(
        "venue.left",
        "Someone came out of a venue.",
        ("venue", "count"),
        reasons=(),
        says="{entity} came out of {venue}, leaving {count} there",
    ),
    StoryEvent(
        "venue.refused",
        "Someone was turned away.",
        ("venue",),
        reasons=(*SHUT, "full"),
        says="{entity} was turned away from {venue}",
        instead_of=("venue.entered",),
    ),
    StoryEvent(
        "venue.interrupted",
        "A venue stopped letting people in, whatever its hours. `count` were inside.",
        ("venue", "count", "x", "y"),
        reasons=("no_power", "evacuated", "no_keeper"),
        says="{venue} could not trade, with {count} inside",
        follows=(Link("field.changed", _POWER, anyone=True),),
    ),
    StoryEvent(
        "venue.resumed",
        "A venue has its power back.",
        ("venue", "x", "y"),
        reasons=("power_back",),
        says="{venue} could trade again",
        follows=(Link("field.restored", _POWER, anyone=True),),
    ),
    StoryEvent(
        "venue.robbed",
        "A venue was robbed, in front of `count` customers.",
        ("venue", "count", "x", "y"),
        reasons=(),
        says="{entity} robbed {venue}",
        follows=(Link("command.received", {"command": ("rob",)}),),
    ),
    StoryEvent(
        "venue.reset",
        "A venue forgot its robbery.",
        ("venue",),
        reasons=(),
        says="{venue} got over its robbery",
        follows=(Link("command.received", {"command": ("reset_venue",)}, anyone=True),),
    ),
)
