"""What transit writes in the journal. The entity is a trip's vehicle, or a passenger."""

from vw_runtime import Link, StoryEvent
from vw_runtime.city.transit.timetable import BODILESS

_HOW = ("driven", "timetable")  # With a vehicle, or without.
_ASKED = Link("command.received", {"command": ("board", "alight", "ride")})

TRANSIT_EVENTS = (
    StoryEvent(
        "transit.arrived",
        "A bus or train came to a stop. `late_s` is below 0 if it was early.",
        ("line", "stop", "late_s", "x", "y"),
        reasons=_HOW,
        says="{entity} came to {stop} on line {line}, {late_s} s after its time",
        follows=("transit.departed",),
    ),
    StoryEvent(
        "transit.departed",
        "It left the stop, with `load` passengers.",
        ("line", "stop", "late_s", "load"),
        reasons=_HOW,
        says="{entity} left {stop} with {load} aboard, {late_s} s after its time",
        follows=("transit.arrived",),
    ),
    StoryEvent(
        "transit.unembodied",
        "A trip runs as a count only. A reason that holds for its whole course is given once.",
        ("line",),
        reasons=(*BODILESS, "in_view", "no_room", "track_taken", "name_taken"),
        says="{entity}, on line {line}, runs without a vehicle",
    ),
    StoryEvent(
        "transit.cancelled",
        "A trip was given up.",
        ("line",),
        reasons=("no_route", "vehicle_lost"),
        says="{entity}, on line {line}, was cancelled",
        instead_of=("transit.arrived",),
    ),
    StoryEvent(
        "transit.stalled",
        "A train lost its power, and brakes to a stand.",
        ("line", "x", "y"),
        reasons=("no_power",),
        says="{entity} lost its power at [{x}, {y}]",
        follows=(Link("field.changed", {"field": ("power",)}, anyone=True),),
        instead_of=("transit.arrived", "transit.departed"),
    ),
    StoryEvent(
        "transit.restarted",
        "A stalled train has power, and its track is clear.",
        ("line", "x", "y"),
        reasons=(),
        says="{entity} could go on",
        follows=("transit.stalled",),
    ),
    StoryEvent(
        "transit.led_off",
        "A stalled train's `load` began to leave it, for a platform `distance_m` along the track.",
        ("line", "stop", "load", "distance_m"),
        reasons=("no_power",),
        says="the {load} aboard {entity} were led {distance_m} m along the track to {stop}",
        follows=("transit.stalled",),
    ),
    StoryEvent(
        "transit.left_track",
        "Someone who was led off a train reached the platform, or dropped out of the file.",
        ("vehicle", "stop"),
        reasons=("arrived", "strayed", "down"),
        says="{entity} ended the walk from {vehicle} to {stop}",
        follows=(Link("transit.alighted", {"reason": ("led_off",)}),),
    ),
    StoryEvent(
        "transit.favoured",
        "A green was cut short for a bus that would be late.",
        ("junction",),
        reasons=(),
        says="the lights at junction {junction} hurried for {entity}",
    ),
    StoryEvent(
        "transit.awaited",
        "Someone set off for a stop, to wait for a trip that is due in `due_s`.",
        ("vehicle", "line", "stop", "due_s"),
        reasons=("command", "watched_stop"),
        says="{entity} went to wait for {vehicle} at {stop}",
        follows=(_ASKED,),
    ),
    StoryEvent(
        "transit.boarded",
        "Someone walked in by a door.",
        ("vehicle", "line", "stop"),
        reasons=(),
        says="{entity} boarded {vehicle} at {stop}",
        follows=("transit.awaited", _ASKED),
    ),
    StoryEvent(
        "transit.alighted",
        "Someone walked out by a door.",
        ("vehicle", "line", "stop"),
        reasons=("their_stop", "command", "last_stop", "cancelled", "led_off"),
        says="{entity} got off {vehicle} at {stop}",
        follows=("transit.boarded",),
    ),
    StoryEvent(
        "transit.missed",
        "Someone did not get the trip that they wanted.",
        ("vehicle",),
        reasons=("too_late", "full", "no_way", "cancelled", "replaced", "down"),
        says="{entity} missed {vehicle}",
        instead_of=("transit.boarded",),
    ),
)
