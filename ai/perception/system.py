"""Every channel ends here: an event reaches its perceiver after their own reaction delay."""

from typing import Any

import attrs

from ai.events import Event, Listener, ignore
from ai.intelligence import Mind
from ai.perception.panic import PanicSettings
from ai.reflexes import Reflexes
from vw_runtime import StoryEvent, System, World
from vw_runtime.core.records import Link, Named
from vw_runtime.entities.people import ped_of
from vw_runtime.entities.stimuli import StimulusKind, happening_key
from vw_runtime.motion.bodies import Bodies
from vw_runtime.navigation.answers import Position

_REACH_FIELDS = ("stimulus", "distance_m", "radius_m")
_REASON_BY_CHANNEL = {
    "hearing": "in_range",
    "sight": "seen",
    "social": "saw_running",
    "environment": "felt",
}
PERCEPTION_EVENTS = (
    StoryEvent(
        "event.perceived",
        "Someone heard, saw or felt something.",
        (*_REACH_FIELDS, "intensity", "runner", "hand"),
        reasons=tuple(_REASON_BY_CHANNEL.values()),
        choices={"stimulus": Named("stimulus")},
        says="{entity} noticed the {stimulus}",
        follows=(Link("stimulus.raised", anyone=True),),
        leads_to=(Link("task.started", only=Named("response")),),
    ),
    StoryEvent(
        "event.missed",
        "Something did not reach someone.",
        (*_REACH_FIELDS, "runner"),
        reasons=(  # From the widest miss to the nearest.
            *("too_far", "too_mild", "knew_already", "died_out", "outside_cone", "too_dark"),
            *("obscured", "occluded", "muffled", "riding", "is_down", "not_ambient"),
            *("switched_off", "its_source", "is_player"),
        ),
        trace_only=True,
        choices={"stimulus": Named("stimulus")},
        says="the {stimulus} did not reach {entity}",
        instead_of=(Link("event.perceived"),),
    ),
)


@attrs.define(eq=False)
class Perception(System):
    due: dict[int, list[tuple[int, int, Event]]] = attrs.Factory(dict)  # By frame: row, id, event.

    def fingerprint(self) -> object:
        return list(self.due)

    def control(self, world: World) -> None:
        for row, person, event in self.due.pop(world.frame, ()):
            if world.get(Bodies).cells.id[row] == person:
                deliver(world, row, event)

    def offer(
        self,
        world: World,
        row: int,
        kind: str,
        at: Position,
        intensity: float,
        cause: int | None,
        source: str | None = None,
        *,
        channel: str = "sight",
        key: int | None = None,
        since_frame: int | None = None,
        numbers: dict[str, Any] | None = None,
        **more: Any,
    ) -> int | None:
        """Have someone, in any tier, perceive something. Returns the record that says so, or
        None if they are down. Events with one `key` are about one happening; the delay counts
        from `since_frame`; `numbers` go in the record, and `more` in the `Event`."""
        bodies, settings, clock = world.get(Bodies), world.get(PanicSettings), world.clock
        name, sort = bodies.names[row], world.tuning.all(StimulusKind)[kind]
        if bodies.cells.condition[row]:
            world.journal.trace("event.missed", name, "is_down", cause, stimulus=kind)
            return None
        record = world.journal.story(
            "event.perceived",
            name,
            _REASON_BY_CHANNEL[channel],
            cause,
            stimulus=kind,
            intensity=round(intensity, 3),
            **(numbers or {}),
        )
        key = happening_key(world, kind, at) if key is None else key
        delay_s = world.draws.between(
            settings.least_delay_s, settings.most_delay_s, "reaction delay", name, key
        )
        began = world.frame if since_frame is None else since_frame
        frame = max(began + clock.frames_in(delay_s), world.frame + 1)
        expires = frame + clock.frames_in(sort.expires_s)
        event = Event(
            kind,
            at,
            sort.priority,
            expires,
            intensity,
            key,
            record,
            source,
            channel=channel,
            **more,
        )
        self.due.setdefault(frame, []).append((row, bodies.cells.id[row], event))
        return record


def deliver(world: World, row: int, event: Event) -> None:
    """Hand someone an event now: to the listeners, and then to the decision maker."""
    bodies = world.get(Bodies)
    if bodies.cells.condition[row]:
        ignore(world, bodies.names[row], event, "is_down")
        return
    dealt_with = [each.notices(world, row, event) for each in world.tuning.all(Listener).values()]
    if any(dealt_with):
        return
    ped = ped_of(world, row)
    if ped is not None and isinstance(ped.brain, Mind):
        ped.brain.inbox.append(event)
        ped.wake_frame = min(ped.wake_frame, world.frame)
    else:
        world.get(Reflexes).react(world, row, event)
