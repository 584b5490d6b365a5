"""Events: candidates for an NPC's attention, never commands."""

from collections.abc import Callable
from typing import Any, ClassVar

import attrs

from vw_runtime import StoryEvent, World
from vw_runtime.core.records import Link, Named
from vw_runtime.navigation.answers import Position

EVENT_IGNORED = StoryEvent(
    "event.ignored",
    "Someone perceived something and did nothing.",
    ("stimulus", "intensity", "by"),
    reasons=(
        "by_choice",
        "no_response",
        "no_brain",
        "outranked",
        "identical",
        "slot_active",
        "suppressed",
        "expired",
        "is_down",
    ),
    choices={"stimulus": Named("stimulus")},
    says="{entity} ignored the {stimulus}",
    instead_of=(Link("task.started"),),
)


@attrs.frozen
class Event:
    kind: str  # The name of a `StimulusKind`.
    at: Position
    priority: int
    expires_frame: int
    intensity: float
    key: int  # The index for draws about it.
    cause: int | None = None  # The story record of perceiving it.
    source: str | None = None  # Who made it.
    covered: bool = False  # Something solid stood between.
    enclosed: bool = False  # It was perceived from indoors.
    channel: str = "hearing"  # Or sight, environment or social.
    hand: int = 0  # How many runners it has passed through.


@attrs.frozen
class Listener:
    """Is told of each event as it reaches anyone, before the decision maker. If `notices` answers
    true, it has dealt with the event."""

    category: ClassVar[str] = "listener"

    name: str
    notices: Callable[[World, int, Event], bool]  # The number is the perceiver's row.


def ignore(world: World, name: str, event: Event, reason: str, **decision: Any) -> None:
    intensity = round(event.intensity, 3)
    world.journal.story(
        "event.ignored",
        name,
        reason,
        event.cause,
        stimulus=event.kind,
        intensity=intensity,
        **decision,
    )
