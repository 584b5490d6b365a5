"""What an observer passes on unasked, and what they keep to themselves."""

from collections.abc import Iterator
from typing import Any

from ai.knowledge.description import Description, match
from ai.knowledge.factions import Entry, Factions, Tip
from ai.knowledge.observing.sightings import Observer, ObserverSettings, Sighting, Track
from ai.knowledge.observing.view import is_passing_by
from ai.places import gap_between
from vw_runtime import World, compared
from vw_runtime.motion.bodies import Bodies

_ROUNDING = 1e-9


def tip_of(sighting: Sighting) -> Tip:
    """All that was seen. The confidence is the quality of the look."""
    said = (sighting.subject, sighting.description, sighting.at, sighting.quality)
    return Tip(*said, seen_frame=sighting.frame)


def worth_reporting(
    world: World, name: str, observer: Observer
) -> Iterator[tuple[Sighting, Tip, int | None]]:
    """Their subject, and the likeliest person for each entry, with that entry's id."""
    covered, of_subject = [], observer.last_of_subject
    for track in sorted(observer.tracks.values(), key=lambda each: -each.sighting.quality):
        sighting = track.sighting
        is_subject = of_subject is not None and of_subject.person == sighting.person
        entry = world.get(Factions).entry(sighting.entry_id or 0)
        if not is_subject and (entry is None or entry.id in covered):
            continue
        if (doubt := _doubt(world, name, sighting, None if is_subject else entry)) is not None:
            world.journal.trace("observer.withheld", name, doubt[0], sighting.record, **doubt[1])
        elif is_subject or entry is None:
            yield sighting, tip_of(sighting), None
        else:
            covered.append(entry.id)
            yield sighting, _news_of(entry, track), entry.id


def _doubt(
    world: World, name: str, sighting: Sighting, entry: Entry | None
) -> tuple[str, dict[str, Any]] | None:
    settings = world.get(ObserverSettings)
    if sighting.quality < settings.reports_from - _ROUNDING:
        return "unsure", compared(sighting.quality, settings.reports_from, "observer.reports_from")
    if entry is None:
        return None
    if sighting.subject and entry.subject:
        return None if sighting.subject == entry.subject else ("someone_else", {})
    if is_passing_by(world, world.get(Bodies).row_of[name]):
        shared = match(sighting.description, entry.description).shared
        if shared < settings.ambient_shared:
            return "too_vague", compared(shared, settings.ambient_shared, "observer.ambient_shared")
    away_m, age_s = gap_between(sighting.at, entry.at), (world.frame - entry.frame) * world.dt
    reach_m = settings.plausible_within_m(age_s, in_vehicle=sighting.in_vehicle)
    if away_m > reach_m:
        return "implausible", compared(away_m, reach_m, "observer.plausible_m")
    return None


def _news_of(entry: Entry, track: Track) -> Tip:
    """A mere look-alike must not lend the entry their name or their other traits."""
    sighting = track.sighting
    subject = sighting.subject if sighting.subject == entry.subject else None
    looks = sighting.description.updated_by(track.shed)
    if not (subject or track.changed):
        known = entry.description.as_dict()
        looks = Description(trait for trait in looks.traits if trait.key in known)
    return Tip(
        subject, looks, sighting.at, sighting.quality, entry.about, seen_frame=sighting.frame
    )
