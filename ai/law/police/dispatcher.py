"""Sends each manhunt its era's force, passes on news, and calls it a day."""

from typing import Any

import attrs

from ai.knowledge.factions import POLICE, Entry, Factions
from ai.knowledge.observing.system import Observers
from ai.law.manhunts import Manhunt, Manhunts
from ai.law.police.cases import Case, Cases, is_named, suspects_in_sight
from ai.law.police.hunt import Hunt
from ai.law.police.settings import PoliceSettings
from ai.law.police.squads import direct_squads, send_squads
from ai.law.wanted.custody import hold_contact
from ai.orders import group_of, has_order, order
from ai.places import gap_between, place_fields
from vw_runtime import Record, System, World, compared
from vw_runtime.entities.call_outs import release, unit_with


@attrs.define(eq=False)
class Dispatcher(System):
    """Its timers run on reports and sightings alone, so heat that cools unseen changes nothing."""

    registered_as = "police_dispatcher"

    has_news: bool = False  # A unit has been delivered since the last frame's reviews.

    def attach(self, world: World) -> None:
        world.journal.subscribe(self._hear)

    def control(self, world: World) -> None:
        manhunts, cases = world.get(Manhunts).open, world.get(Cases).of
        has_news, self.has_news = self.has_news, False
        if not manhunts:
            return
        every = 1 if has_news else world.clock.frames_in(world.get(PoliceSettings).review_s)
        due = [
            each
            for each in manhunts.values()
            if each.called_off or each.id not in cases or (world.frame + each.id) % every == 0
        ]
        for manhunt in sorted(due, key=lambda each: -each.severity) if due else ():
            if manhunt.id not in cases:
                cases[manhunt.id] = Case(manhunt.at, world.frame, manhunt.record, world.frame)
            _review(world, manhunt, cases[manhunt.id])

    def _hear(self, record: Record) -> None:
        if record.event == "unit.delivered":
            self.has_news = True


def _review(world: World, manhunt: Manhunt, case: Case) -> None:
    if manhunt.called_off:
        _stand_down(world, manhunt, case, "called_off", manhunt.ended_by)
    elif (verdict := _why_give_up(world, manhunt, case)) is not None:
        told = _stand_down(world, manhunt, case, verdict[0], case.record, **verdict[1])
        world.get(Factions).forget(world, POLICE, manhunt.entry_id, told)
    else:
        _follow_news(world, manhunt, case)
        send_squads(world, manhunt, case)
        direct_squads(world, manhunt, case)
        _hear_from_observers(world, manhunt, case)


def _follow_news(world: World, manhunt: Manhunt, case: Case) -> None:
    if manhunt.record != case.news:
        case.news, case.sure_frame = manhunt.record, world.frame
    entry = world.get(Factions).entry(manhunt.entry_id)
    if entry is None:
        return
    review = world.clock.frames_in(world.get(PoliceSettings).review_s)
    is_sure = entry.frame <= case.sure_frame + review
    if not (is_sure or case.arrived or _is_being_pursued(world, case, entry)):
        return  # A mere likeness waits until someone has been to the reported place.
    case.lead_frame = entry.frame
    moved_m, least_m = gap_between(entry.at, case.lead), world.get(PoliceSettings).fresh_lead_m
    if case.record is None:
        case.lead = entry.at
    elif moved_m > least_m:
        case.lead = entry.at
        told = {**place_fields(entry.at), **compared(moved_m, least_m, "police.fresh_lead_m")}
        world.journal.story(
            "police.redirected", None, None, entry.record, manhunt=manhunt.id, **told
        )


def _is_being_pursued(world: World, case: Case, entry: Entry) -> bool:
    """Whether the news is of someone whom an officer is after, and not of another look-alike."""
    within_m = world.get(PoliceSettings).aside_m
    return any(
        each.person == person and gap_between(each.at, entry.at) <= within_m
        for officer, person in case.pursuing.items()
        for each in world.get(Observers).sightings(officer)
    )


def _hear_from_observers(world: World, manhunt: Manhunt, case: Case) -> None:
    settings, entry = world.get(PoliceSettings), world.get(Factions).entry(manhunt.entry_id)
    for name, observer in world.get(Observers).posts.items():
        if observer.faction != POLICE or not observer.tracks:
            continue
        suspects = suspects_in_sight(world, name, manhunt)
        for sighting in suspects:
            hold_contact(world, manhunt, sighting)
            if is_named(sighting, entry):
                case.sure_frame = world.frame
        is_sure = bool(suspects) and suspects[0].quality >= settings.join_from
        if is_sure and settings.respond and _is_free(world, name):
            told = world.journal.story(
                "police.joined", name, None, suspects[0].record, manhunt=manhunt.id
            )
            task = Hunt(manhunt=manhunt.id, sent_by=told)
            order(world, name, task, settings.priority, "dispatched", told)


def _is_free(world: World, name: str) -> bool:
    return (
        group_of(world, name) == POLICE
        and has_order(world, name, world.get(PoliceSettings).priority) is False
        and unit_with(world, name) is None
    )


def _why_give_up(world: World, manhunt: Manhunt, case: Case) -> tuple[str, dict[str, Any]] | None:
    settings = world.get(PoliceSettings)
    cold_s = (world.frame - case.sure_frame) * world.dt
    if manhunt.record != case.news:
        return None
    if cold_s >= settings.longest_s:
        return "gone_cold", compared(cold_s, settings.longest_s, "police.longest_s")
    if case.there_frame is None:
        return None
    quiet_s = (
        world.frame - max(case.there_frame, case.sure_frame, *case.contacts.values())
    ) * world.dt
    if manhunt.has_suspect:
        reason, key = "gave_up", "police.search_s police.search_s_per_star"
        limit_s = settings.search_s + settings.search_s_per_star * manhunt.stars
    else:
        reason, key, limit_s = "nothing_found", "police.disturbance_s", settings.disturbance_s
    return (reason, compared(quiet_s, limit_s, key)) if quiet_s >= limit_s else None


def _stand_down(
    world: World, manhunt: Manhunt, case: Case, reason: str, cause: int | None, **numbers: Any
) -> int:
    told = world.journal.story(
        "police.stood_down", None, reason, cause or manhunt.record, manhunt=manhunt.id, **numbers
    )
    for squad in case.squads:
        release(world, squad.unit, told)
    world.get(Manhunts).close(manhunt.id)
    del world.get(Cases).of[manhunt.id]
    return told
