"""The decision maker. Brains and brainless rows share it, so a tier never changes a choice."""

from collections.abc import Sequence
from typing import Any

import attrs

from ai.allegiance import are_allies, faction_alert_of
from ai.bridge import Bridge
from ai.events import Event, ignore
from ai.perception.nearby import near
from ai.perception.senses import senses_of
from ai.responses import Response
from ai.slots import Slot, Source
from ai.task import Task
from vw_runtime import Settings, World, setting
from vw_runtime.core.decisions import compared, weighed
from vw_runtime.entities.identity import Personality
from vw_runtime.entities.people import Activity, personality_of
from vw_runtime.entities.stimuli import StimulusKind
from vw_runtime.fields.system import Fields
from vw_runtime.motion.bodies import Bodies

_FULL_SUSPICION = 100.0
_DRIVE, _FLEE = int(Activity.DRIVE), int(Activity.FLEE)


@attrs.frozen
class DecisionSettings(Settings):
    registered_as = "decision"

    intensity_gain: float = setting(1.5, "Extra fear at full intensity.")
    alertness_gain: float = setting(2.0, "Extra fear when fully alert.")
    alert_for_s: float = setting(30.0, "How long alertness takes to fade.", low=0.1)
    herd_gain: float = setting(1.0, "Extra fear when everyone nearby is fleeing.")
    dread_gain: float = setting(1.0, "Extra fear where the fear field is 1.")
    nearby_m: float = setting(8.0, "Who counts as nearby.")
    ally_fear_scale: float = setting(0.1, "Scales fear of what an ally did.")
    cover_fear_scale: float = setting(0.8, "Scales fear behind cover.")
    enclosure_fear_scale: float = setting(0.7, "Scales fear indoors.")


@attrs.frozen
class Situation:
    intensity: float
    alertness: float = 0.0
    share_fleeing_nearby: float = 0.0
    by_ally: bool = False
    covered: bool = False
    enclosed: bool = False
    compelling: bool = False
    dread: float = 0.0  # The fear field, where they stand.


def weigh(
    options: Sequence[Response], who: Personality, situation: Situation, settings: DecisionSettings
) -> list[float]:
    """The pull of each option, and last that of doing nothing."""
    if any(option.drive == "duty" and option.weight for option in options):
        drives, calm = {"fear": 0.0, "curiosity": 0.0, "duty": 1.0}, 0.0
    elif situation.compelling:
        drives, calm = {"fear": 1.0, "curiosity": 0.0, "duty": 0.0}, 0.0
    else:
        fear = who.fear * (1.0 + settings.intensity_gain * situation.intensity)
        fear *= 1.0 + settings.alertness_gain * situation.alertness
        fear *= 1.0 + settings.herd_gain * situation.share_fleeing_nearby
        fear *= 1.0 + settings.dread_gain * situation.dread
        fear *= settings.ally_fear_scale if situation.by_ally else 1.0
        fear *= settings.cover_fear_scale if situation.covered else 1.0
        fear *= settings.enclosure_fear_scale if situation.enclosed else 1.0
        drives, calm = {"fear": fear, "curiosity": who.curiosity, "duty": 0.0}, who.calm
    return [*(drives[option.drive] * option.weight for option in options), calm]


def decide(world: World, row: int, event: Event, nearby: Sequence[int]) -> Slot | None:
    """The pending slot with which to respond; or None, with the reason in the journal."""
    bodies, settings = world.get(Bodies), world.get(DecisionSettings)
    name, armed = bodies.names[row], senses_of(world, row).armed
    riding, driving = bodies.cells.riding[row], bodies.cells.routine[row] == _DRIVE
    options = [
        response
        for response in world.get(Bridge).responses.get(event.kind, ())
        if (driving if response.at_wheel else not riding)
        and response.armed in (None, armed)
        and response.from_intensity <= event.intensity < response.below_intensity
    ]
    situation = _situation(world, row, event, nearby)
    bodies.cells.alarmed_until[row] = world.frame + world.clock.frames_in(settings.alert_for_s)
    if not options:
        ignore(world, name, event, "no_response", key=f"response.{event.kind}.*_intensity")
        return None
    who = personality_of(world, row)
    weights = weigh(options, who, situation, settings)
    own = f"personality.{who.name}"
    drives = f"{own}.fear {own}.curiosity {own}.calm"
    key = f"stimulus.{event.kind}.compelling" if situation.compelling else drives
    if any(option.drive == "duty" for option in options):
        key = f"response.{event.kind}.*.drive"
    odds = weighed(dict(zip([*(o.task for o in options), "nothing"], weights, strict=True)), key)
    choice = world.draws.weighted(weights, "response", name, event.key)
    if choice is None or choice == len(options):
        ignore(world, name, event, "by_choice", **odds)
        return None
    response = options[choice]
    task = world.registry.find(Task.category, response.task).from_event(world, name, event)
    maker = None if event.source is None else world.named(event.source)
    source = Source(event.kind, event.priority, maker, event.cause)
    return Slot(response.tree, response.priority, task, source, decision=odds)


def outranked_by(running: Slot, wanted: Slot) -> dict[str, Any]:
    """The fields that say why `wanted` must give way."""
    key = f"response.{wanted.source.type}.{wanted.task_name}.priority"
    return {"by": running.task_name, **compared(wanted.priority, running.priority, key)}


def nearby_rows(world: World, row: int) -> list[int]:
    return near(world, row, world.get(DecisionSettings).nearby_m)


def _situation(world: World, row: int, event: Event, nearby: Sequence[int]) -> Situation:
    bodies = world.get(Bodies)
    cells, maker = bodies.cells, bodies.row_of.get(event.source or "")
    alert_left_s = max(cells.alarmed_until[row] - world.frame, 0) * world.dt
    alarmed = alert_left_s / world.get(DecisionSettings).alert_for_s
    fleeing = list(map(cells.activity.__getitem__, nearby)).count(_FLEE)
    return Situation(
        intensity=event.intensity,
        alertness=max(
            alarmed, cells.suspicion[row] / _FULL_SUSPICION, faction_alert_of(world, row)
        ),
        dread=world.get(Fields).at(world, "fear", cells.x[row], cells.y[row]),
        share_fleeing_nearby=fleeing / max(len(nearby), 1),
        by_ally=are_allies(world, row, maker),
        covered=event.covered,
        enclosed=event.enclosed,
        compelling=world.tuning.all(StimulusKind)[event.kind].compelling,
    )
