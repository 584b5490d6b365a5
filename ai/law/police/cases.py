"""What the police have in hand for each manhunt: their units, and the place to make for."""

import attrs

from ai.knowledge.factions import Entry, Factions
from ai.knowledge.observing.sightings import ObserverSettings, Sighting
from ai.knowledge.observing.system import Observers
from ai.law.manhunts import Manhunt
from ai.places import gap_between
from vw_runtime import System, World
from vw_runtime.navigation.answers import Position


@attrs.define(eq=False)
class Squad:
    unit: int
    force: str  # The line of the response that it answers.
    sent_to: Position
    post: Position | None = None  # On a way out.
    at: Position | None = None  # Where one of them last was, on foot.


@attrs.define(eq=False)
class Case:
    lead: Position  # Where they believe the suspect is,
    lead_frame: int  # and as of when.
    news: int | None  # The manhunt's record, when it was last reviewed.
    sure_frame: int  # Of the latest report, or sighting by name.
    record: int | None = None  # Its `police.dispatched`.
    excuse: str | None = None  # Why nobody has been sent, once that has been told.
    squads: list[Squad] = attrs.Factory(list)
    lost: list[str] = attrs.Factory(list)  # The forces of those that failed.
    cordon_centre: Position | None = None
    there_frame: int | None = None  # When the first officer arrived.
    arrived: list[str] = attrs.Factory(list)
    contacts: dict[int, int] = attrs.Factory(dict)  # By person not ruled out: when last seen well.
    pursuing: dict[str, int] = attrs.Factory(dict)  # By officer: the person.


@attrs.define(eq=False)
class Cases(System):
    of: dict[int, Case] = attrs.Factory(dict)  # By manhunt.

    def fingerprint(self) -> object:
        return len(self.of)  # Each decision is in the story.


def suspects_in_sight(world: World, officer: str, manhunt: Manhunt) -> list[Sighting]:
    """Those whom an officer sees who fit, and could have come so far. The likeliest is first."""
    sightings = world.get(Observers).sightings(officer)
    entry = world.get(Factions).entry(manhunt.entry_id) if sightings else None
    if entry is None:
        return []
    fitting = [
        each
        for each in sightings
        if each.entry_id in (entry.id, *entry.absorbed) and _is_plausible(world, each, entry)
    ]
    return sorted(
        fitting, key=lambda each: (not is_named(each, entry), gap_between(each.at, entry.at))
    )


def is_named(sighting: Sighting, entry: Entry | None) -> bool:
    return entry is not None and entry.subject is not None and sighting.subject == entry.subject


def _is_plausible(world: World, sighting: Sighting, entry: Entry) -> bool:
    settings, age_s = world.get(ObserverSettings), (sighting.frame - entry.frame) * world.dt
    within_m = settings.plausible_within_m(age_s, in_vehicle=sighting.in_vehicle)
    return is_named(sighting, entry) or gap_between(sighting.at, entry.at) <= within_m
