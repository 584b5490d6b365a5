"""Adds evidence to suspicion as it comes, and lets sight and time work on it between."""

import attrs

from ai.alert import ladder
from ai.alert.climbing import black_out, climb, cool, show, tell_kept
from ai.alert.duty import hand_over
from ai.alert.ladder import AlertSettings, Level, SuspicionSettings
from ai.alert.lookout import Lookouts, Sighting, standing_row
from ai.alert.wariness import Evidence, Suspicions, Wariness
from ai.allegiance import faction_alert_of, is_guard
from ai.perception.senses import senses_of
from vw_runtime import System, World
from vw_runtime.entities.harm import Blow, Harm, Health, is_dead
from vw_runtime.motion.bodies import PED, Bodies

_LOOKS_PER_BODY_SEARCH = 3  # Bodies lie still.


@attrs.define(eq=False)
class Alertness(System):
    """It keeps its own time, so neither the tick rate nor a brain's timeslice changes a climb."""

    last_blow: int = 0  # The record of the newest that has been felt.

    def fingerprint(self) -> object:
        return self.last_blow

    def pre_physics(self, world: World) -> None:
        suspicions, lookouts, harm = world.get(Suspicions), world.get(Lookouts), world.get(Harm)
        for name, person, evidence in suspicions.due.pop(world.frame, ()):
            row = world.get(Bodies).row_of.get(name)
            if row is not None and world.get(Bodies).cells.id[row] == person:
                _take(world, row, evidence)
        for blow in harm.blows:
            if blow.record > self.last_blow:
                self.last_blow = blow.record
                _feel(world, blow)
        watching = suspicions.of or lookouts.suspects or lookouts.areas or lookouts.seen
        if not (watching or harm.down):
            return
        every = world.clock.frames_in(world.get(AlertSettings).look_every_s)
        if watching and world.frame % every == 0:
            _sweep(world)
        if harm.down and world.frame % (every * _LOOKS_PER_BODY_SEARCH) == 0:
            lookouts.look_for_bodies(world)


def _feel(world: World, blow: Blow) -> None:
    bodies = world.get(Bodies)
    row, attacker = bodies.row_of.get(blow.name), bodies.row_of.get(blow.by or "")
    if row is not None and bodies.cells.kind[row] == PED:
        place = bodies.position(row if attacker is None else attacker)
        target = None if attacker in (None, row) else blow.by
        amount = world.get(SuspicionSettings).damage
        _take(world, row, Evidence(amount, "damage", place, blow.record, target))


def _wariness(world: World, row: int) -> Wariness:
    bodies, wary = world.get(Bodies), world.get(Suspicions).of
    name, person = bodies.names[row], bodies.cells.id[row]
    if name not in wary or wary[name].id != person:
        wary[name] = Wariness(person, is_guard(world, row), bodies.position(row), world.frame)
    return wary[name]


def _edge(world: World, row: int) -> float:
    """What their faction's alert multiplies evidence by."""
    return 1.0 + world.get(SuspicionSettings).faction_gain * faction_alert_of(world, row)


def _catch_up(world: World, row: int, wary: Wariness) -> None:
    """Time stands still for someone who is down, so they get up as wary as they fell."""
    if not world.get(Bodies).cells.condition[row]:
        seconds = (world.frame - wary.as_of) / world.clock.hz
        wary.suspicion = ladder.after(
            wary.suspicion, wary.rate, seconds, world.get(SuspicionSettings)
        )
    wary.as_of = world.frame


def _take(world: World, row: int, evidence: Evidence) -> None:
    if is_dead(world, row):
        return
    wary, settings = _wariness(world, row), world.get(AlertSettings)
    _catch_up(world, row, wary)
    least = ladder.threshold(evidence.at_least, senses_of(world, row).alert_at, settings)
    before, was = wary.suspicion, wary.level
    wary.suspicion = max(ladder.raised(before, evidence.amount * _edge(world, row)), least)
    _believe(world, wary, evidence)
    if not world.get(Bodies).cells.condition[row]:
        climb(world, row, wary)
    if wary.level is was and wary.armed:
        tell_kept(world, row, wary, evidence, wary.suspicion - before)
    show(world, row, wary)


def _believe(world: World, wary: Wariness, evidence: Evidence) -> None:
    """In a fight, only a sign of a target moves the last known place."""
    if wary.level is Level.HOSTILE and evidence.target is None:
        return
    wary.cause, wary.place, wary.record = evidence.cause, evidence.place, evidence.record
    wary.evidence_frame, wary.searched = world.frame, None
    if not wary.armed:
        return
    if evidence.target is not None:
        seen = world.frame if evidence.seen_frame is None else evidence.seen_frame
        wary.target, wary.contact_frame = evidence.target, max(seen, wary.contact_frame)
    if Level.IDLE < wary.level < Level.HOSTILE and not wary.investigating:
        wary.duty_frame = min(wary.duty_frame, world.frame)


def _sweep(world: World) -> None:
    bodies, suspicions, lookouts = world.get(Bodies), world.get(Suspicions), world.get(Lookouts)
    lookouts.look_round(world)
    for name in lookouts.seen:
        _wariness(world, bodies.row_of[name])
    rested = world.frame - world.clock.frames_in(world.get(AlertSettings).calm_every_s)
    for name, wary in [(n, w) for n, w in suspicions.of.items() if w.armed or w.as_of <= rested]:
        row = bodies.row_of.get(name)
        if row is None or bodies.cells.id[row] != wary.id:
            del suspicions.of[name]
            continue
        if bodies.cells.condition[row] >= Health.UNCONSCIOUS:
            black_out(world, row, wary, world.get(Harm).down[name].record)
        if is_dead(world, row):
            del suspicions.of[name]
            bodies.cells.suspicion[row], bodies.cells.alert[row] = 0.0, Level.IDLE
        else:
            _update(world, row, wary, list(lookouts.seen.get(name, {}).values()))
            if _is_over(world, wary):
                del suspicions.of[name]


def _is_over(world: World, wary: Wariness) -> bool:
    busy = wary.level or wary.suspicion or wary.rate or wary.post is not None
    return not busy and world.frame >= wary.may_call_from


def _update(world: World, row: int, wary: Wariness, sightings: list[Sighting]) -> None:
    _catch_up(world, row, wary)
    wary.rate = 0.0
    if world.get(Bodies).cells.condition[row]:
        if wary.level and wary.armed:
            wary.duty_frame = world.frame
        return
    if sightings:
        best = max(sightings, key=lambda each: (each.who == wary.target, each.rate))
        wary.rate = best.rate * _edge(world, row)
        _believe(world, wary, Evidence(0.0, "sight", best.place, best.record, best.who))
    if not (wary.level or wary.returning):
        wary.post = None
    if wary.level is Level.HOSTILE:
        cool(world, row, wary)
    if wary.level is not Level.HOSTILE and standing_row(world.get(Bodies), wary.target) is None:
        wary.target = None
    climb(world, row, wary)
    show(world, row, wary)
    if world.frame >= wary.duty_frame:
        hand_over(world, row, wary)
