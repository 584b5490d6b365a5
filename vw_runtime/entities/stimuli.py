"""Things that happen in a place and may be noticed. Anyone raises them; the AI sweeps them."""

from typing import ClassVar

import attrs

from vw_runtime.core.commands import Where
from vw_runtime.core.draws import key_of
from vw_runtime.core.entity import System
from vw_runtime.core.records import Link, Named, StoryEvent, placed
from vw_runtime.core.tuning import setting
from vw_runtime.core.world import World
from vw_runtime.entities.places import locate
from vw_runtime.navigation.answers import Position

_TICKS_PER_S = 30
STIMULUS_RAISED = StoryEvent(
    "stimulus.raised",
    "Something happened that people may notice.",
    ("stimulus", "x", "y"),
    reasons=(),
    choices={"stimulus": Named("stimulus")},
    says="the {stimulus} happened at [{x}, {y}]",
    follows=(
        Link("command.received", {"command": ("gunshot", "explosion", "stimulus")}, anyone=True),
    ),
)


@attrs.frozen
class StimulusKind:
    """A type of event that NPCs can perceive. Responses name it to say what they do about it."""

    category: ClassVar[str] = "stimulus"

    name: str
    radius_factor: float = setting(1.0, "Scales panic.base_radius_m.")
    lingers_s: float = setting(45.0, "How long it still affects people who come near.")
    priority: int = setting(50, "Which of several events is considered first.")
    expires_s: float = setting(3.0, "How long an NPC's event waits to be considered.", low=0.1)
    compelling: bool = setting(False, "Whether everyone affected gives way to fear.")


STIMULUS_KINDS = (
    StimulusKind("gunshot", priority=70),
    StimulusKind("crash", radius_factor=1.15, priority=60),
    StimulusKind("alarm", radius_factor=1.25),
    StimulusKind("monster", radius_factor=1.5, priority=80, compelling=True),
    StimulusKind("explosion", radius_factor=1.7, priority=90, compelling=True),
    StimulusKind("panic", radius_factor=0.5, lingers_s=0.0, priority=55),
    StimulusKind("water", radius_factor=0.5, lingers_s=0.0, priority=40),
    StimulusKind("blackout", lingers_s=0.0, priority=20),
)


@attrs.frozen
class Stimulus:
    kind: str
    at: Position
    frame: int
    source: str | None  # Who made it, if anyone.
    record: int  # Its `stimulus.raised`; later stimuli have larger ones.
    key: int  # For draws. Unlike `record`, it does not depend on what happened elsewhere.


def happening_key(world: World, kind: str, at: Position) -> int:
    """Names what happens here and now, alike at any frame rate."""
    return key_of(f"{kind}/{world.frame * _TICKS_PER_S // world.clock.hz}/{at.x}/{at.y}")


@attrs.define(eq=False)
class Stimuli(System):
    active: list[Stimulus] = attrs.Factory(list)

    def post_physics(self, world: World) -> None:
        if self.active:
            kinds, clock = world.tuning.all(StimulusKind), world.clock
            self.active = [
                stimulus
                for stimulus in self.active
                if clock.frame <= stimulus.frame + clock.frames_in(kinds[stimulus.kind].lingers_s)
            ]

    def fingerprint(self) -> object:
        return len(self.active)  # Each is in the story already.


def raise_stimulus(
    world: World,
    kind: str,
    at: Where | Position,
    *,
    source: str | None = None,
    cause: int | None = None,
) -> int:
    """Make something happen; returns the id of its story record."""
    world.registry.find(StimulusKind.category, kind)
    at = locate(world, at)
    place = placed(at.x, at.y)
    record = world.journal.story("stimulus.raised", source, None, cause, stimulus=kind, **place)
    key = happening_key(world, kind, at)
    world.get(Stimuli).active.append(Stimulus(kind, at, world.frame, source, record, key))
    return record
