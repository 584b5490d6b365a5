"""Asks the population for a manhunt's units, and keeps each making for the right place."""

from typing import Any

from ai.law.manhunts import Manhunt
from ai.law.police.cases import Case, Cases, Squad
from ai.law.police.hunt import Hunt
from ai.law.police.settings import Force, PoliceSettings
from ai.law.police.street_plan import ways_out
from ai.law.wanted.custody import tell_of
from ai.orders import has_order, order
from ai.places import gap_between, place_fields
from vw_runtime import World, compared
from vw_runtime.entities.backdrop import backdrop_of
from vw_runtime.entities.call_outs import Unit, call_out, redirect, release, unit_of


def send_squads(world: World, manhunt: Manhunt, case: Case) -> None:
    settings, due = world.get(PoliceSettings), _forces_due(world, manhunt, case)
    out = len([squad for each in world.get(Cases).of.values() for squad in each.squads])
    if not settings.respond:
        _excuse(world, manhunt, case, "switched_off", key="police.respond")
    elif not due:
        _excuse(world, manhunt, case, "no_force", key="scene.setting")
    elif out >= settings.most_units:
        numbers = compared(out + 1, settings.most_units, "police.most_units", "units")
        _excuse(world, manhunt, case, "all_busy", **numbers)
    else:
        _send(world, manhunt, case, due[: settings.most_units - out])


def _forces_due(world: World, manhunt: Manhunt, case: Case) -> list[Force]:
    """A line comes once for each unit that it still owes."""
    era, written_off = backdrop_of(world).era, case.lost[world.get(PoliceSettings).replacements :]
    sent = [squad.force for squad in case.squads] + written_off
    return [
        force
        for force in world.tuning.all(Force).values()
        if force.era == era and force.from_stars <= manhunt.stars
        for _ in range(force.count - sent.count(force.name))
    ]


def _excuse(world: World, manhunt: Manhunt, case: Case, reason: str, **numbers: Any) -> None:
    if case.record is None and case.excuse != reason:
        case.excuse = reason
        tell_of(world, manhunt, "police.not_sent", reason, **numbers)


def _send(world: World, manhunt: Manhunt, case: Case, forces: list[Force]) -> None:
    if case.record is None:
        event, reason = "police.dispatched", "suspect" if manhunt.has_suspect else "disturbance"
    else:
        event, reason = (
            "police.reinforced",
            "replacement" if forces[0].name in case.lost else "stars",
        )
    units = ", ".join(force.unit for force in forces)
    fields = {"stars": manhunt.stars, "units": units, **place_fields(case.lead)}
    told = tell_of(world, manhunt, event, reason, **fields)
    case.record = case.record or told
    held = len([squad for squad in case.squads if squad.post is not None])
    covering = len([force for force in forces if force.covers])
    if covering:
        case.cordon_centre = case.cordon_centre or case.lead
    posts = ways_out(world, case.cordon_centre or case.lead, held + covering) if covering else []
    for force in forces:
        post = posts.pop(held) if force.covers else None
        to = post or case.lead
        case.squads.append(Squad(call_out(world, force.unit, to, told), force.name, to, post))


def direct_squads(world: World, manhunt: Manhunt, case: Case) -> None:
    centre = case.cordon_centre
    if centre is not None and gap_between(centre, case.lead) > world.get(PoliceSettings).cordon_m:
        covering = [squad for squad in case.squads if squad.post is not None]
        case.cordon_centre = case.lead
        for squad, post in zip(covering, ways_out(world, case.lead, len(covering)), strict=False):
            squad.post = post
    for squad in list(case.squads):
        unit = unit_of(world, squad.unit)
        if unit is None or unit.state in ("failed", "released"):
            release(world, squad.unit)
            case.squads.remove(squad)
            case.lost.append(squad.force)
        else:
            _direct(world, manhunt, case, squad, unit)


def _direct(world: World, manhunt: Manhunt, case: Case, squad: Squad, unit: Unit) -> None:
    settings, to = world.get(PoliceSettings), squad.post or case.lead
    if to != squad.sent_to:
        is_far = squad.at is not None and gap_between(squad.at, to) >= settings.drive_from_m
        squad.sent_to = to
        redirect(world, unit.id, to, by_car=is_far and unit.vehicle is not None)
    if unit.state == "arrived" and not (unit.airborne or unit.wants_car):
        for name in unit.members:
            if has_order(world, name, settings.priority) is False:
                task = Hunt(manhunt=manhunt.id, unit=unit.id, sent_by=unit.record)
                order(world, name, task, settings.priority, "dispatched", unit.record)
