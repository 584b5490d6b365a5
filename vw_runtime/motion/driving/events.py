"""What vehicles on lanes, signals and crossings write in the journal."""

from vw_runtime.core.records import Link, StoryEvent
from vw_runtime.motion.driving.crossings_state import Wait
from vw_runtime.motion.driving.scene import BRAKING_FOR, ROUTE_REASONS

DRIVING_EVENTS = (
    StoryEvent(
        "route.failed",
        "No open road leads to a vehicle's goal, so it roams.",
        ("road", "x", "y"),
        reasons=("no_route",),
        says="{entity} found no way to road {road}",
    ),
    StoryEvent(
        "route.changed",
        "A vehicle took another way to its goal.",
        ("road", "x", "y"),
        reasons=ROUTE_REASONS[2:],
        says="{entity} took another way to road {road}",
    ),
    StoryEvent(
        "vehicle.delayed",
        "A vehicle that wants to go on has stood for a long time.",
        ("x", "y"),
        reasons=BRAKING_FOR,
        says="{entity} was held up",
    ),
    StoryEvent(
        "vehicle.braking",
        "Trace: what a vehicle brakes or stands for has changed.",
        ("speed", "x", "y"),
        reasons=BRAKING_FOR,
        trace_only=True,
    ),
)
SIGNAL_EVENTS = (
    StoryEvent(
        "signals.failed",
        "A junction's signals went dark.",
        ("junction", "x", "y"),
        reasons=("no_power",),
        says="the signals at junction {junction} went dark",
        follows=(Link("command.received", {"command": ("power_cut",)}, anyone=True),),
    ),
    StoryEvent(
        "signals.restored",
        "A junction's signals work again, and begin with red for everyone.",
        ("junction", "x", "y"),
        reasons=("power_back",),
        says="the signals at junction {junction} came back on",
        follows=(
            Link("command.received", {"command": ("power_cut", "restore_power")}, anyone=True),
        ),
    ),
    StoryEvent(
        "road.closed",
        "Nothing may enter a road.",
        ("road", "x", "y"),
        reasons=("flooded", "too_hot"),
        says="road {road} was closed",
        follows=(Link("command.received", {"command": ("flood", "fire")}, anyone=True),),
    ),
    StoryEvent(
        "road.reopened",
        "A closed road is open again.",
        ("road",),
        reasons=("drained", "cooled"),
        says="road {road} was opened again",
        follows=(
            Link(
                "command.received", {"command": ("flood", "drain", "fire", "put_out")}, anyone=True
            ),
        ),
    ),
)
CROSSING_EVENTS = (
    StoryEvent(
        "kerb.waited",
        "Trace: someone waits to cross, or now waits for another reason.",
        ("crossing", "x", "y"),
        reasons=tuple(wait.name.lower() for wait in Wait),
        trace_only=True,
        says="{entity} waited at the kerb",
    ),
    StoryEvent(
        "kerb.left",
        "Trace: someone's wait to cross is over.",
        ("waited_s",),
        reasons=(),
        trace_only=True,
        says="{entity} went on after {waited_s} s at the kerb",
    ),
    StoryEvent(
        "walker.leapt",
        "Someone on a crossing leapt clear of a vehicle that could not stop.",
        ("vehicle", "x", "y"),
        reasons=("about_to_be_hit",),
        says="{entity} leapt clear of {vehicle}",
    ),
)
