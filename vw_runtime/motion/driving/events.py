"""What vehicles on lanes write in the journal."""

from vw_runtime.core.records import StoryEvent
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
