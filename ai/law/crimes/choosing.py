"""What a witness chooses to do, and whether a report of theirs would be taken."""

import math
from typing import Any

from ai.allegiance import are_allies, is_officer
from ai.events import Event
from ai.knowledge.factions import Tip
from ai.knowledge.observing.sightings import ObserverSettings
from ai.law.crimes.events import CHOICES
from ai.law.crimes.kinds import Crime, CrimeKind
from ai.law.crimes.means import AT_ONCE, has_authority, has_phones, way_for
from ai.law.crimes.reports import Report, Reports
from ai.law.crimes.scenes import Crimes, Reaction, Scene, Testimony
from ai.law.crimes.settings import ReportSettings, WitnessSettings
from ai.law.crimes.tasks import Film, Intervene, show, witness_row
from ai.law.wanted.ledger import Ledger
from ai.perception.panic import PanicSettings
from ai.perception.senses import senses_of
from ai.places import gap_between
from ai.task import Task
from ai.tasks.reactions import Flee, ReactionSettings, Watch, varied_seconds
from vw_runtime import World, compared, weighed
from vw_runtime.entities.identity import Personality
from vw_runtime.entities.people import Activity, personality_of
from vw_runtime.motion.bodies import Bodies

_USUAL_SEVERITY = 0.5  # At this, `reports` is the very chance of a report.


def pulls(who: Personality, severity: float) -> dict[str, float]:
    """The weight of each of `CHOICES`. Severity tips the balance only for those in two minds."""
    drives = math.fsum((who.fear, who.curiosity, who.calm))
    unreported = 1.0 - who.reports
    rest = unreported * (1.0 - who.intervenes)
    return {
        "report": who.reports * (1.0 - _USUAL_SEVERITY + severity),
        "intervene": unreported * who.intervenes,
        "flee": rest * who.fear / drives if drives else 0.0,
        "film": rest * who.curiosity / drives if drives else 0.0,
        "ignore": rest * who.calm / drives if drives else rest,
    }


def bear_witness(
    world: World, scene: Scene, row: int, reason: str, chosen: str | None = None
) -> None:
    """Someone who has a testimony chooses what to do, unless that is `chosen` for them."""
    name = world.get(Bodies).names[row]
    crime, testimony = scene.as_seen_by(name), scene.testimonies[name]
    fields = {"crime": crime.kind}
    choice, why, odds = (chosen, "by_choice", {}) if chosen else _choose(world, crime, row)
    testimony.record = world.journal.story(
        "crime.witnessed",
        name,
        reason,
        crime.record,
        **fields,
        number=crime.id,
        choice=choice,
        confidence=round(_confidence(world, testimony), 3),
        description=str(testimony.description),
        distance_m=round(testimony.distance_m, 2),
        **odds,
    )
    if choice != "report":
        world.journal.story(
            "report.declined", name, why, testimony.record, **fields, choice=choice, **odds
        )
    elif report(world, scene, row, testimony.record):
        return
    if choice != "ignore" and not senses_of(world, row).armed:
        frame = world.frame + world.clock.frames_in(_delay_s(world, name, crime))
        instead = "flee" if choice == "report" else choice
        reaction = Reaction(frame, instead, crime, name, testimony.person, testimony.record)
        world.get(Crimes).reactions.append(reaction)


def report(world: World, scene: Scene, row: int, cause: int | None) -> bool:
    """Set a witness's report going; or say in the journal why it is refused."""
    bodies, settings = world.get(Bodies), world.get(ReportSettings)
    name, kind = bodies.names[row], world.tuning.all(CrimeKind)[scene.crime.kind]
    crime, testimony = scene.as_seen_by(name), scene.testimonies[name]
    if (refusal := _refusal(world, scene.crime, testimony)) is not None:
        reason, numbers = refusal
        world.journal.story("report.refused", name, reason, cause, crime=crime.kind, **numbers)
        return False
    weight = settings.least_weight + (1.0 - settings.least_weight) * kind.severity
    officer, confidence = is_officer(world, row), _confidence(world, testimony) * weight
    knows_them = officer and testimony.quality >= world.get(ObserverSettings).names_from
    said = (crime.by if knows_them else None, testimony.description, crime.at, confidence)
    tip = Tip(*said, crime.about, kind="crime", seen_frame=crime.frame)
    person, reports = bodies.cells.id[row], world.get(Reports)
    if officer:
        reports.begin(
            world, Report(name, person, "police", kind.name, AT_ONCE, tip, scene.crime, cause), 0
        )
        return True
    shaken = kind.violent and (name == crime.victim or kind.severity >= settings.panic_from)
    panic = shaken or bodies.cells.activity[row] == Activity.FLEE
    way = way_for(world, row, crime.key, scene.band, bool(panic))
    too_near = gap_between(bodies.position(row), crime.at) <= world.get(WitnessSettings).keep_away_m
    runs = way.means == "on_foot" or panic or (kind.violent and too_near)
    legs = _flight(world, name, crime) if runs else Watch(sight=crime.at)
    made = Report(name, person, "eyewitness", kind.name, way, tip, scene.crime, cause, legs)
    reports.begin(world, made, _delay_s(world, name, crime))
    return True


def react(world: World, reaction: Reaction) -> None:
    crime, name, settings = reaction.crime, reaction.witness, world.get(WitnessSettings)
    task: Task
    if reaction.choice == "flee":
        task = _flight(world, name, crime)
    elif reaction.choice == "intervene":
        speed = world.get(ReactionSettings).run_speed
        task = Intervene(
            seconds=settings.intervene_s, sight=crime.at, culprit=crime.by, speed=speed
        )
    else:
        seconds = varied_seconds(world, settings.film_s, name, _as_event(crime))
        task = (Film if has_phones(world) else Watch)(seconds=seconds, sight=crime.at)
    show(world, witness_row(world, name, reaction.person), task, reaction.record)


def _choose(world: World, crime: Crime, row: int) -> tuple[str, str, dict[str, Any]]:
    """The choice, the reason if it is not to report, and the odds."""
    bodies = world.get(Bodies)
    if is_officer(world, row):
        return "report", "", {}
    if are_allies(world, row, bodies.row_of.get(crime.by)):
        return "ignore", "is_ally", {}
    if senses_of(world, row).armed:
        return "intervene", "is_guard", {}
    who = personality_of(world, row)
    weights = pulls(who, world.tuning.all(CrimeKind)[crime.kind].severity)
    drawn = world.draws.weighted(
        [weights[choice] for choice in CHOICES], "witness", bodies.names[row], crime.key
    )
    odds = weighed(weights, f"personality.{who.name}.reports")
    return "ignore" if drawn is None else CHOICES[drawn], "by_choice", odds


def _refusal(world: World, crime: Crime, testimony: Testimony) -> tuple[str, dict[str, Any]] | None:
    within_m, kind = world.get(ReportSettings).within_m, world.tuning.all(CrimeKind)[crime.kind]
    if not has_authority(world):
        return "no_authority", {"key": "report.authority scene.setting"}
    if not testimony.had_line_of_sight:
        return "no_line_of_sight", {}
    if not kind.bounty * world.get(Ledger).factor_at(world, crime.at):
        return "no_bounty", {"key": f"crime.{kind.name}.bounty"}
    if testimony.distance_m > within_m:
        return "too_far", compared(testimony.distance_m, within_m, "report.within_m")
    return None


def _confidence(world: World, testimony: Testimony) -> float:
    least = world.get(WitnessSettings).least_confidence
    return least + (1.0 - least) * testimony.quality


def _delay_s(world: World, name: str, crime: Crime) -> float:
    settings = world.get(PanicSettings)
    return world.draws.between(
        settings.least_delay_s, settings.most_delay_s, "reaction delay", name, crime.key
    )


def _flight(world: World, name: str, crime: Crime) -> Flee:
    return Flee.from_event(world, name, _as_event(crime))


def _as_event(crime: Crime) -> Event:
    return Event(crime.kind, crime.at, 0, crime.frame, 1.0, crime.key)
