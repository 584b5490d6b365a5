"""Evidence: a body that an observer comes upon. It is filed as a place, with no suspect."""

from ai.knowledge.description import Description
from ai.knowledge.factions import Tip
from ai.knowledge.observing.sightings import Observer, ObserverSettings
from ai.knowledge.observing.view import sees
from ai.perception.nearby import gap_m
from ai.places import place_fields
from vw_runtime import World, compared
from vw_runtime.entities.harm import Health, casualties
from vw_runtime.motion.bodies import Bodies

EVIDENCE = "evidence"  # The kind of its tips.


def find_evidence(world: World, row: int, observer: Observer) -> list[tuple[Tip, int]]:
    """A tip for each body that they see for the first time, and the record of finding it."""
    bodies, within_m = world.get(Bodies), world.get(ObserverSettings).evidence_m
    down = dict(casualties(world, Health.UNCONSCIOUS))
    observer.found = [each.record for each in down.values() if each.record in observer.found]
    found = []
    for body, casualty in down.items():
        if casualty.record in observer.found or gap_m(world, row, body) > within_m:
            continue
        if not sees(world, row, body):
            continue
        at = bodies.position(body)
        observer.found.append(casualty.record)
        told = world.journal.story(
            "evidence.found",
            bodies.names[row],
            casualty.condition.name.lower(),
            casualty.record,
            who=casualty.name,
            **place_fields(at),
            **compared(gap_m(world, row, body), within_m, "observer.evidence_m"),
        )
        tip = Tip(None, Description(), at, 1.0, f"body:{casualty.record}", kind=EVIDENCE)
        found.append((tip, told))
    return found
