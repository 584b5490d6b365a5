"""Turns stimuli into events, and hands each to its perceiver after their own reaction delay."""

from typing import Any

import attrs
import numpy as np

from ai.events import Event
from ai.intelligence import Mind
from ai.perception.panic import PanicSettings, sweep
from ai.reflexes import Reflexes
from vw_runtime import StoryEvent, System, World
from vw_runtime.core.decisions import compared
from vw_runtime.core.jit import Ints
from vw_runtime.core.records import Link, Named
from vw_runtime.entities.people import ped_of
from vw_runtime.entities.stimuli import Stimuli, Stimulus, StimulusKind
from vw_runtime.motion.bodies import Bodies, Kind
from vw_runtime.navigation.ground import Ground

_REACH_FIELDS = ("stimulus", "distance_m", "radius_m")
_EVERYWHERE_RADII = 1e9
PERCEPTION_EVENTS = (
    StoryEvent(
        "event.perceived",
        "A stimulus reached someone.",
        (*_REACH_FIELDS, "intensity"),
        reasons=("in_range",),
        choices={"stimulus": Named("stimulus")},
        says="{entity} noticed the {stimulus}",
        follows=(Link("stimulus.raised", anyone=True),),
        leads_to=(Link("task.started", only=Named("response")),),
    ),
    StoryEvent(
        "event.missed",
        "A fresh stimulus did not reach someone.",
        _REACH_FIELDS,
        reasons=("occluded", "too_far", "its_source", "is_player"),
        trace_only=True,
        choices={"stimulus": Named("stimulus")},
        says="the {stimulus} did not reach {entity}",
        instead_of=(Link("event.perceived"),),
    ),
)


@attrs.define(eq=False)
class Perception(System):
    met: dict[int, Ints] = attrs.Factory(dict)  # By stimulus record: the ids that it has reached.
    due: dict[int, list[tuple[int, int, Event]]] = attrs.Factory(dict)  # By frame: row, id, event.

    def fingerprint(self) -> object:
        return list(self.due)

    def control(self, world: World) -> None:
        earlier, self.met = self.met, {}
        for stimulus in world.get(Stimuli).active:
            every = world.clock.frames_in(world.get(PanicSettings).sweep_every_s)
            fresh = stimulus.record not in earlier
            self.met[stimulus.record] = np.zeros(0, np.int64) if fresh else earlier[stimulus.record]
            if fresh or (world.frame - stimulus.frame) % every == 0:
                self._sweep(world, stimulus, fresh=fresh)
        for row, person, event in self.due.pop(world.frame, ()):
            if world.get(Bodies).cells.id[row] == person:
                _deliver(world, row, event)

    def _sweep(self, world: World, stimulus: Stimulus, *, fresh: bool) -> None:
        bodies, settings = world.get(Bodies), world.get(PanicSettings)
        tracing = fresh and world.journal.tracing
        watched = world.journal.watched
        radii = settings.trace_misses_within if watched is None else _EVERYWHERE_RADII
        reached = sweep(
            bodies.rows,
            world.get(Ground).sight,
            world.tuning.row(settings),
            (stimulus.at.x, stimulus.at.y, stimulus.at.level),
            self.met[stimulus.record],
            world.tuning.all(StimulusKind)[stimulus.kind].radius_factor,
            0.0 if fresh else (world.frame - stimulus.frame) * world.dt,
            radii if tracing else 1.0,
        )
        if tracing and watched in bodies.row_of:
            _trace_exemption(world, stimulus, watched)
        ids = bodies.rows["id"][reached["row"][reached["distance_m"] <= reached["radius_m"]]]
        self.met[stimulus.record] = np.union1d(self.met[stimulus.record], ids)
        for row, distance_m, radius_m, covered, enclosed in reached.tolist():
            name = bodies.names[row]
            if name == stimulus.source:
                continue
            keys = _radius_keys(world, stimulus, covered=covered, enclosed=enclosed, aged=not fresh)
            numbers = compared(distance_m, radius_m, keys)
            numbers |= {"distance_m": numbers["value"], "radius_m": numbers["limit"]}
            if distance_m <= radius_m:
                intensity = 1.0 - distance_m / radius_m if radius_m else 1.0
                self._perceive(world, row, stimulus, intensity, numbers, (covered, enclosed))
            elif tracing and watched in (None, name):
                hidden = covered and distance_m * settings.occluded_factor <= radius_m
                reason = "occluded" if hidden else "too_far"
                world.journal.trace(
                    "event.missed", name, reason, stimulus.record, stimulus=stimulus.kind, **numbers
                )

    def _perceive(
        self,
        world: World,
        row: int,
        stimulus: Stimulus,
        intensity: float,
        numbers: dict[str, Any],
        shelter: tuple[int, int],
    ) -> None:
        settings, kind = world.get(PanicSettings), world.tuning.all(StimulusKind)[stimulus.kind]
        name, person = world.get(Bodies).names[row], world.get(Bodies).cells.id[row]
        fields = {"stimulus": kind.name, "intensity": round(intensity, 3), **numbers}
        record = world.journal.story("event.perceived", name, "in_range", stimulus.record, **fields)
        key = stimulus.key
        delay_s = world.draws.between(
            settings.least_delay_s, settings.most_delay_s, "reaction delay", name, key
        )
        frame = world.frame + world.clock.frames_in(delay_s)
        event = Event(
            kind=kind.name,
            at=stimulus.at,
            priority=kind.priority,
            expires_frame=frame + world.clock.frames_in(kind.expires_s),
            intensity=intensity,
            key=key,
            cause=record,
            source=stimulus.source,
            covered=bool(shelter[0]),
            enclosed=bool(shelter[1]),
        )
        self.due.setdefault(frame, []).append((row, person, event))


def _trace_exemption(world: World, stimulus: Stimulus, name: str) -> None:
    bodies = world.get(Bodies)
    is_source = name == stimulus.source
    if is_source or bodies.cells.kind[bodies.row_of[name]] == Kind.PLAYER:
        reason = "its_source" if is_source else "is_player"
        world.journal.trace("event.missed", name, reason, stimulus.record, stimulus=stimulus.kind)


def _radius_keys(
    world: World, stimulus: Stimulus, *, covered: int, enclosed: int, aged: bool
) -> str:
    scaled = world.tuning.all(StimulusKind)[stimulus.kind].radius_factor != 1.0
    factors = {
        f"stimulus.{stimulus.kind}.radius_factor": scaled,
        "panic.occluded_factor": covered,
        "panic.indoors_factor": enclosed,
        "panic.aged_factor": aged,
    }
    return " ".join(["panic.base_radius_m", *(key for key, applies in factors.items() if applies)])


def _deliver(world: World, row: int, event: Event) -> None:
    ped = ped_of(world, row)
    if ped is not None and isinstance(ped.brain, Mind):
        ped.brain.inbox.append(event)
        ped.wake_frame = min(ped.wake_frame, world.frame)
    else:
        world.get(Reflexes).react(world, row, event)
