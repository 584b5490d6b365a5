"""Moves people up and down the ladder, and tells a guard's brain what their rung calls for."""

from typing import Any

import attrs

from ai.alert import ladder
from ai.alert.conduct import ALL_CLEAR, DISTURBANCE, ENEMY, conduct_of
from ai.alert.ladder import AlertSettings, Level, SuspicionSettings
from ai.alert.lookout import Lookouts, Sighting, is_guard, standing_row
from ai.alert.wariness import Evidence, Post, Suspicions, Wariness
from ai.alert.word import call_allies, rounded, shout
from ai.events import Event, ignore
from ai.intelligence import Mind
from ai.perception.senses import senses_of
from ai.perception.system import deliver
from ai.task import NEVER
from vw_runtime import System, World, compared
from vw_runtime.entities.harm import Blow, Harm, is_dead
from vw_runtime.entities.people import Activity, ped_of
from vw_runtime.entities.stimuli import StimulusKind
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
    wary.suspicion = max(ladder.raised(before, evidence.amount), least)
    _believe(world, row, wary, evidence)
    if not world.get(Bodies).cells.condition[row]:
        _climb(world, row, wary)
    if wary.level is was and wary.armed:
        _tell_kept(world, row, wary, evidence, wary.suspicion - before)
    _show(world, row, wary)


def _believe(world: World, row: int, wary: Wariness, evidence: Evidence) -> None:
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
        elif is_dead(world, row):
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
        wary.rate = best.rate
        _believe(world, row, wary, Evidence(0.0, "sight", best.place, best.record, best.who))
    if not (wary.level or wary.returning):
        wary.post = None
    if wary.level is Level.HOSTILE:
        _cool(world, row, wary)
    _climb(world, row, wary)
    _show(world, row, wary)
    if world.frame >= wary.duty_frame:
        _hand_over(world, row, wary)


def _quiet_s(world: World, wary: Wariness) -> float:
    return (world.frame - wary.contact_frame) / world.clock.hz


def _can_fight(world: World, wary: Wariness) -> bool:
    """It takes a target, and a recent sign of them. The unarmed never have one."""
    standing = standing_row(world.get(Bodies), wary.target) is not None
    return standing and _quiet_s(world, wary) < world.get(AlertSettings).quiet_s


def _climb(world: World, row: int, wary: Wariness) -> None:
    """Only `_cool` ends combat."""
    if wary.level is Level.HOSTILE:
        return
    senses, settings = senses_of(world, row), world.get(AlertSettings)
    level = ladder.level_for(wary.suspicion, wary.level, senses.alert_at, settings)
    if level is Level.HOSTILE and not _can_fight(world, wary):
        level = Level.ALERT
    if level > wary.level:
        numbers = _against(world, row, wary, level)
        _move(world, row, wary, level, wary.cause, wary.record, numbers)
    elif level < wary.level and not wary.investigating:
        floor = ladder.floor_of(wary.level, senses.alert_at, settings)
        key = f"{_threshold_key(senses.name, wary.level)} alert.margin suspicion.decay"
        _move(world, row, wary, level, "calmed", wary.changed, compared(wary.suspicion, floor, key))


def _cool(world: World, row: int, wary: Wariness) -> None:
    bodies, settings, target = world.get(Bodies), world.get(AlertSettings), wary.target
    if _can_fight(world, wary):
        return
    casualty = world.get(Harm).down.get(target or "")
    if casualty is not None and standing_row(bodies, target) is None:
        reason, cause, numbers = "target_down", casualty.record, {}
        world.get(Lookouts).suspects.pop(casualty.name, None)
    elif _quiet_s(world, wary) >= settings.quiet_s:
        reason, cause = "quiet", wary.changed
        numbers = compared(_quiet_s(world, wary), settings.quiet_s, "alert.quiet_s")
    else:
        return
    alert_at = senses_of(world, row).alert_at
    wary.suspicion = max(min(wary.suspicion, settings.hostile_at - settings.margin), alert_at)
    left = world.journal.story(
        "combat.left", bodies.names[row], reason, cause, target=target, **numbers
    )
    _move(world, row, wary, Level.ALERT, reason, left, {})


def _threshold_key(senses: str, level: Level) -> str:
    return f"senses.{senses}.alert_at" if level is Level.ALERT else f"alert.{level.word}_at"


def _against(world: World, row: int, wary: Wariness, level: Level) -> dict[str, Any]:
    senses = senses_of(world, row)
    limit = ladder.threshold(level, senses.alert_at, world.get(AlertSettings))
    return compared(wary.suspicion, limit, _threshold_key(senses.name, level))


def _move(
    world: World,
    row: int,
    wary: Wariness,
    level: Level,
    reason: str,
    cause: int | None,
    numbers: dict[str, Any],
) -> None:
    name, was = world.get(Bodies).names[row], wary.level
    fields = {"to": level.word, "was": was.word, **rounded(wary.place), **numbers}
    fields |= {"target": wary.target} if wary.target else {}
    wary.changed = world.journal.story("alert.changed", name, reason, cause, **fields)
    wary.level, wary.since_frame = level, world.frame
    _show(world, row, wary)
    if not wary.armed:
        return
    if level is Level.HOSTILE:
        entered = world.journal.story(
            "combat.entered", name, reason, wary.changed, target=wary.target
        )
        call_allies(world, row, wary, entered)
    if was < Level.ALERT <= level and reason == "sight" and conduct_of(world, row).shouts:
        shout(world, row, 1.0, wary.place, wary.changed)
    if level is Level.IDLE:
        wary.target, wary.duty_frame = None, world.frame
    elif was is Level.HOSTILE:
        wary.duty_frame = world.frame + 1  # Once the fight, which outranks it, has ended.
    elif reason != "calmed" and not (wary.investigating and level < Level.HOSTILE):
        wary.duty_frame = world.frame
    if world.frame >= wary.duty_frame:
        _hand_over(world, row, wary)


def _tell_kept(world: World, row: int, wary: Wariness, evidence: Evidence, added: float) -> None:
    numbers: dict[str, Any] = {}
    if wary.level is Level.HOSTILE:
        reason = "already_hostile"
    elif world.get(Bodies).cells.condition[row]:
        reason = "is_down"
    else:
        numbers = _against(world, row, wary, Level(wary.level + 1))
        reason = "below_threshold" if numbers["value"] < numbers["limit"] else "no_target"
    fields = {"level": wary.level.word, "added": round(added, 2), **numbers}
    world.journal.story(
        "alert.kept", world.get(Bodies).names[row], reason, evidence.record, **fields
    )


def _show(world: World, row: int, wary: Wariness) -> None:
    cells = world.get(Bodies).cells
    cells.suspicion[row], cells.alert[row] = wary.suspicion, wary.level


def _called_for(wary: Wariness) -> tuple[StimulusKind, int | None]:
    """The event for their brain, and its cause."""
    if wary.level is Level.HOSTILE:
        return ENEMY, wary.changed
    if wary.level and wary.searched is None:
        return DISTURBANCE, wary.record if wary.evidence_frame > wary.since_frame else wary.changed
    return ALL_CLEAR, wary.searched or wary.changed


def _hand_over(world: World, row: int, wary: Wariness) -> None:
    """Offer the rung's event to their brain, again and again until a task takes it up."""
    bodies, ped, (called_for, cause) = world.get(Bodies), ped_of(world, row), _called_for(wary)
    cells, kind = bodies.cells, world.tuning.all(StimulusKind)[called_for.name]
    if cells.condition[row]:
        return
    if called_for is ALL_CLEAR:
        wary.duty_frame = NEVER
        if wary.post is None or wary.returning:
            return
    else:
        wary.duty_frame = world.frame + world.clock.frames_in(world.get(AlertSettings).remind_s)
        if wary.post is None and cells.activity[row] == Activity.STAND:
            wary.post = Post(bodies.position(row), (cells.facing_x[row], cells.facing_y[row]))
    expires = world.frame + world.clock.frames_in(kind.expires_s)
    intensity = wary.suspicion / ladder.FULL
    event = Event(kind.name, wary.place, kind.priority, expires, intensity, world.frame, cause)
    if ped is not None and isinstance(ped.brain, Mind) and not cells.riding[row]:
        deliver(world, row, event)
    elif wary.since_frame == world.frame:
        ignore(world, bodies.names[row], event, "no_response" if cells.riding[row] else "no_brain")
