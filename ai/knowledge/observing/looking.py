"""One observer's look round: who fits a belief, who is still in sight, and who is lost."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import attrs

from ai.allegiance import rows_of_the_cast
from ai.knowledge.description import Description, Trait, match, notice
from ai.knowledge.factions import Entry, KnowledgeSettings
from ai.knowledge.observing.likeness import Likenesses
from ai.knowledge.observing.sightings import Observer, ObserverSettings, Sighting, Track
from ai.knowledge.observing.view import in_sight, is_aloft, is_passing_by, sees
from ai.knowledge.signature import SignatureSettings, look_quality, quality_at, signature_of
from ai.perception.nearby import gap_m
from ai.perception.sight import look
from ai.places import place_fields
from vw_runtime import World, compared
from vw_runtime.entities.harm import Health
from vw_runtime.motion.bodies import Bodies

_TAKEN_OFF = "no"  # As in "no coat".
_ROUNDING = 1e-9
_UNCONSCIOUS = int(Health.UNCONSCIOUS)


@attrs.frozen
class Briefing:
    """What all of one faction's observers look for, in one frame."""

    entries: Sequence[Entry]  # Those that describe somebody.
    ruled_out: Collection[tuple[int, int]]  # Entries' ids, each with a person whom it is not.
    colleagues: Collection[int]  # Their rows.
    likenesses: Likenesses


def glimpse(world: World, row: int, other: int, signature: Description) -> Sighting:
    """What one takes in of another, who is in view."""
    return _sighting(world, other, signature, _quality(world, row, other), None)


def _sighting(
    world: World, other: int, signature: Description, quality: float, last: Sighting | None
) -> Sighting:
    """It keeps the fit and record of the `last`."""
    bodies, settings = world.get(Bodies), world.get(ObserverSettings)
    return Sighting(
        bodies.cells.id[other],
        bodies.position(other),
        notice(signature, quality),
        quality,
        bodies.names[other] if quality >= settings.names_from - _ROUNDING else None,
        bool(bodies.cells.riding[other]),
        world.frame,
        *((last.entry_id, last.fit, last.record) if last else (None, 0.0, None)),
        bodies.cells.condition[other] >= _UNCONSCIOUS,
    )


def _quality(world: World, row: int, other: int) -> float:
    if not is_aloft(world, row):
        return look_quality(world, row, other)
    settings = world.get(ObserverSettings)
    zoomed_m = gap_m(world, row, other) / settings.air_zoom
    return min(quality_at(world.get(SignatureSettings), zoomed_m), settings.air_quality)


def look_round(world: World, row: int, observer: Observer, briefing: Briefing) -> None:
    """Bring the observer's tracks up to date, and tell of those that begin or end."""
    bodies, before = world.get(Bodies), observer.tracks
    subject = bodies.row_of.get(observer.subject or "")
    seen = _in_sight(world, row, observer, briefing, subject)
    tracks = dict(_tracks(world, row, seen, observer, briefing, subject))
    ranked = sorted(tracks, key=lambda r: (r != subject, -tracks[r].sighting.fit))
    observer.tracks = {}
    for other in ranked[: world.get(ObserverSettings).most_in_sight]:
        track = tracks[other]
        if track.sighting.record is None:
            track = _begun(world, row, other, track, observer, briefing)
        observer.tracks[track.sighting.person] = track
        if other == subject:
            observer.last_of_subject = track.sighting
    for person in [person for person in before if person not in observer.tracks]:
        still = next((other for other in seen if bodies.cells.id[other] == person), None)
        reason = "out_of_sight" if still is None else "distracted" if still in tracks else "no_fit"
        lose(world, bodies.names[row], before[person], reason)
    if world.journal.tracing and world.journal.watched in (None, bodies.names[row]):
        _trace_misses(world, row, seen, observer, briefing)


def lose(world: World, name: str, track: Track, reason: str) -> None:
    last = track.sighting
    world.journal.story("observer.lost", name, reason, last.record, **_fields_of(last))


def _in_sight(
    world: World, row: int, observer: Observer, briefing: Briefing, subject: int | None
) -> list[int]:
    passing = is_passing_by(world, row)
    within_m = world.get(ObserverSettings).ambient_sight_m if passing else math.inf
    seen = in_sight(world, row, within_m, briefing.likenesses.dull, observer.tracks)
    seen = [other for other in seen if other != subject and other not in briefing.colleagues]
    if subject is None or subject == row:
        return seen
    is_followed = world.get(Bodies).cells.id[subject] in observer.tracks
    return [subject, *seen] if sees(world, row, subject, turning=is_followed) else seen


def _tracks(
    world: World,
    row: int,
    seen: list[int],
    observer: Observer,
    briefing: Briefing,
    subject: int | None,
) -> Iterator[tuple[int, Track]]:
    """Of those whom they followed already, their subject, and the nearest few others who fit."""
    ids, room = world.get(Bodies).cells.id, world.get(ObserverSettings).most_in_sight
    likenesses, fits_above = briefing.likenesses, world.get(KnowledgeSettings).fits_above
    for other in seen:
        before = observer.tracks.get(ids[other])
        is_new = before is None and other != subject
        if is_new and (room <= 0 or likenesses.cannot_fit(world, other)):
            continue
        signature, could_fit = likenesses.signature(world, other)
        if is_new and not could_fit:
            continue
        quality = _quality(world, row, other)
        if is_new and likenesses.best_score(other, signature, quality) <= fits_above:
            continue  # Most who could fit from afar do not from here.
        sighting = _sighting(world, other, signature, quality, before.sighting if before else None)
        track = _fitted(world, _carried_on(before, sighting), briefing)
        if track.sighting.entry_id is not None or other == subject:
            room -= is_new or track.sighting.fit == 1.0  # Nobody further off can outrank them.
            yield other, track


def _carried_on(before: Track | None, now: Sighting) -> Track:
    if before is None:
        return Track(now, now.description)
    last = before.sighting.description
    if now.description == last:
        return Track(now, before.first_looks, before.changed, before.shed)
    worn = now.description.as_dict()
    plain_now = notice(last.updated_by(before.shed), now.quality).traits
    gone = [Trait(t.key, _TAKEN_OFF, t.observability) for t in plain_now if t.key not in worn]
    shed = Description(t for t in (*before.shed.traits, *gone) if t.key not in worn)
    swapped = any(worn.get(t.key, t.value) != t.value for t in before.first_looks.traits)
    changed = before.changed or swapped or bool(shed)
    return Track(now, now.description.updated_by(before.first_looks), changed, shed)


def _fitted(world: World, track: Track, briefing: Briefing) -> Track:
    """Someone who changes in full view is still whoever they first looked like."""
    sighting, best, entry_id = track.sighting, world.get(KnowledgeSettings).fits_above, None
    looks = [track.first_looks]
    if track.changed:
        looks.append(track.first_looks.updated_by(sighting.description).updated_by(track.shed))
    for scores in map(briefing.likenesses.scores, looks):
        for entry in briefing.entries:
            if scores[entry.id] > best and (entry.id, sighting.person) not in briefing.ruled_out:
                best, entry_id = scores[entry.id], entry.id
    fit = 0.0 if entry_id is None else best
    if (entry_id, fit) == (sighting.entry_id, sighting.fit):
        return track
    fitting = attrs.evolve(sighting, entry_id=entry_id, fit=fit)
    return Track(fitting, track.first_looks, track.changed, track.shed)


def _begun(
    world: World, row: int, other: int, track: Track, observer: Observer, briefing: Briefing
) -> Track:
    names, sighting = world.get(Bodies).names, track.sighting
    entry = next((each for each in briefing.entries if each.id == sighting.entry_id), None)
    fields = {"who": names[other], "quality": round(sighting.quality, 2), **_fields_of(sighting)}
    if entry is None:
        reason, cause = "subject", observer.record
    else:
        reason, cause = "fits", entry.record
        fields |= _fit_against_limit(world, sighting.fit)
    told = world.journal.story("observer.sighted", names[row], reason, cause, **fields)
    return attrs.evolve(track, sighting=attrs.evolve(sighting, record=told))


def _trace_misses(
    world: World, row: int, seen: list[int], observer: Observer, briefing: Briefing
) -> None:
    """Only of players and actors: a crowd's misses would drown them."""
    bodies = world.get(Bodies)
    for other in rows_of_the_cast(world):
        if other in briefing.colleagues or bodies.cells.id[other] in observer.tracks:
            continue
        if other in seen:
            looks = glimpse(world, row, other, signature_of(world, other)).description
            fit = max((match(looks, e.description).score for e in briefing.entries), default=0.0)
            fits = fit > world.get(KnowledgeSettings).fits_above
            reason, numbers = "passed_over" if fits else "no_fit", _fit_against_limit(world, fit)
        elif (sight := look(world, row, other)).strength:
            continue
        else:
            reason, numbers = sight.reason, sight.numbers
        who = bodies.names[other]
        world.journal.trace("observer.missed", bodies.names[row], reason, who=who, **numbers)


def _fit_against_limit(world: World, fit: float) -> dict[str, Any]:
    return compared(fit, world.get(KnowledgeSettings).fits_above, "knowledge.fits_above")


def _fields_of(sighting: Sighting) -> dict[str, Any]:
    return {
        "description": str(sighting.description),
        "entry": sighting.entry_id,
        **place_fields(sighting.at),
    }
