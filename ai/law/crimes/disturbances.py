"""Reports with no suspect: a shot or a blast that was heard, or a body that was found."""

from ai.allegiance import is_guard
from ai.events import Event
from ai.knowledge.description import Description
from ai.knowledge.factions import Tip
from ai.law.crimes.choosing import pulls
from ai.law.crimes.means import has_authority, way_for
from ai.law.crimes.reports import BODY, Report, Reports
from ai.law.crimes.scenes import Crimes
from ai.law.crimes.settings import ReportSettings
from ai.perception.senses import senses_of
from ai.places import gap_between
from vw_runtime import World
from vw_runtime.entities.harm import INJURY, Health, casualties
from vw_runtime.entities.people import Activity, personality_of
from vw_runtime.motion.bodies import Bodies, Owner

_HEARD = ("gunshot", "explosion")
_SAME_SPOT_M = 0.5


def notices(world: World, row: int, event: Event) -> bool:
    """True for a victim's cry that reaches a witness, who has chosen what to do already."""
    if event.kind == INJURY.name:
        return _is_witness_to(world, row, event)
    if (event.kind in _HEARD or event.kind == "body") and world.get(ReportSettings).disturbances:
        about = _body_found(world, row, event) if event.kind == "body" else _noise(world, event)
        if about is not None and has_authority(world):
            _consider(world, row, event, about)
    return False


def _is_witness_to(world: World, row: int, event: Event) -> bool:
    name = world.get(Bodies).names[row]
    since = world.frame - world.clock.frames_in(INJURY.lingers_s + INJURY.expires_s)
    return not senses_of(world, row).armed and any(
        scene.testimonies[name].frame >= since
        for scene in world.get(Crimes).scenes.values()
        if scene.crime.by == event.source and name in scene.testimonies
    )


def _noise(world: World, event: Event) -> str | None:
    maker = world.get(Bodies).row_of.get(event.source or "")
    by_law = maker is not None and is_guard(world, maker)
    return None if by_law else f"{event.kind}:{event.key}"


def _body_found(world: World, row: int, event: Event) -> str | None:
    """Nobody finds a body that they saw made."""
    bodies = world.get(Bodies)
    for body, casualty in casualties(world, Health.DEAD):
        if gap_between(bodies.position(body), event.at) <= _SAME_SPOT_M:
            scene = world.get(Crimes).latest_against(casualty.name)
            saw_it = scene is not None and bodies.names[row] in scene.testimonies
            return None if saw_it else f"{BODY}{casualty.record}"
    return None


def _consider(world: World, row: int, event: Event, about: str) -> None:
    bodies, reports, settings = world.get(Bodies), world.get(Reports), world.get(ReportSettings)
    name, callers = bodies.names[row], reports.disturbance(world, about).callers
    if len(callers) >= settings.most_callers and bodies.cells.owner[row] != Owner.SCRIPT:
        return
    if name in callers or senses_of(world, row).armed or reports.by(name):
        return
    if any(scene.crime.by == name for scene in world.get(Crimes).scenes.values()):
        return  # A culprit calls nobody, least of all to their own victim.
    weights = pulls(personality_of(world, row), settings.disturbance_severity)
    if world.draws.weighted(list(weights.values()), "disturbance", name, event.key) != 0:
        return
    callers.append(name)
    matter = "body" if event.kind == "body" else "disturbance"
    said = (None, Description(), event.at, settings.disturbance_confidence, about)
    tip = Tip(*said, kind=matter, seen_frame=world.frame)
    way = way_for(world, row, event.key, panic=bool(bodies.cells.activity[row] == Activity.FLEE))
    report = Report(name, bodies.cells.id[row], matter, event.kind, way, tip, None, event.cause)
    reports.begin(world, report, settings.disturbance_after_s)
