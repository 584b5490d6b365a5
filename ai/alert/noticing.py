"""How what someone perceives, and what is done to them, becomes evidence."""

from ai.alert.conduct import NOISE
from ai.alert.ladder import SuspicionSettings, Threat, strength_of
from ai.alert.lookout import guards_on_duty
from ai.alert.wariness import Evidence, Suspicions
from ai.allegiance import are_allies, is_guard
from ai.events import Event, Listener
from ai.perception.hearing import hear
from ai.perception.senses import senses_of
from ai.perception.sight import look
from ai.perception.system import Perception
from ai.places import gap_between, place_fields
from vw_runtime import World
from vw_runtime.entities.harm import INJURY
from vw_runtime.entities.ped import Ped
from vw_runtime.entities.people import ped_of
from vw_runtime.entities.stimuli import StimulusKind
from vw_runtime.motion.bodies import PED, Bodies
from vw_runtime.navigation.answers import Position

_CAUSE_OF = {
    "hearing": "hearing",
    "environment": "environment",
    "social": "sight",
    "sight": "sight",
}


def _notices(world: World, row: int, event: Event) -> bool:
    """Whoever is armed or has a brain grows suspicious. A guard with a brain then answers through
    the ladder alone, unless it is something that everyone flees."""
    threat, bodies = world.tuning.all(Threat).get(event.kind), world.get(Bodies)
    if threat is None:
        return False
    armed = is_guard(world, row) and not bodies.cells.riding[row]
    thinks = (ped := ped_of(world, row)) is not None and ped.brain is not None
    own_cry = event.kind == INJURY.name and event.intensity >= 1.0  # That counts as damage.
    if (armed or thinks) and not own_cry:
        settings = world.get(SuspicionSettings)
        distance_m = gap_between(event.at, bodies.position(row))
        amount = settings.sound * strength_of(threat, event.intensity, distance_m, settings.close_m)
        evidence = Evidence(amount, _CAUSE_OF[event.channel], event.at, event.cause)
        world.get(Suspicions).add(bodies, row, evidence, world.frame)
    return armed and thinks and not world.tuning.all(StimulusKind)[event.kind].compelling


def make_noise(
    world: World, at: Position, loudness: float, by: str | None, cause: int | None
) -> None:
    """A small sound: it carries as far as each class's `hearing_m`, and only to the watchful."""
    bodies, kind = world.get(Bodies), NOISE.name
    made = world.journal.story(
        "stimulus.raised", by, None, cause, stimulus=kind, **place_fields(at)
    )
    thinkers = [each.row for each in world.entities() if isinstance(each, Ped) and each.brain]
    for row in sorted({*guards_on_duty(world), *thinkers}):
        name, senses = bodies.names[row], senses_of(world, row)
        if name == by or bodies.cells.kind[row] != PED or not senses.hearing_gain:
            continue
        hearing = hear(world, row, at, loudness * senses.hearing_m / senses.hearing_gain)
        numbers = dict(hearing.numbers)
        if numbers and hearing.left == 1.0:
            numbers["key"] = f"senses.{senses.name}.hearing_m"
        if hearing.heard:
            world.get(Perception).offer(
                world, row, kind, at, hearing.left, made, by, channel="hearing", numbers=numbers
            )
        else:
            world.journal.trace(
                "event.missed", name, hearing.reason, made, stimulus=kind, **numbers
            )


def hostile_act(world: World, attacker: int, victim: int, cause: int | None) -> int:
    """The victim, and every guard who sees the attacker, turn on them at once."""
    bodies, suspicions = world.get(Bodies), world.get(Suspicions)
    by, at, amount = (
        bodies.names[attacker],
        bodies.position(attacker),
        world.get(SuspicionSettings).hostile_act,
    )
    attacked = world.journal.story("person.attacked", bodies.names[victim], None, cause, by=by)
    if bodies.cells.kind[victim] == PED:
        suspicions.add(bodies, victim, Evidence(amount, "damage", at, attacked, by), world.frame)
    for row in guards_on_duty(world):
        if row in (attacker, victim) or are_allies(world, row, attacker):
            continue
        if (sight := look(world, row, attacker)).strength:
            fields = {"who": by, "strength": round(sight.strength, 2), **sight.numbers}
            seen = world.journal.story(
                "person.sighted", bodies.names[row], "attack", attacked, **fields
            )
            suspicions.add(bodies, row, Evidence(amount, "sight", at, seen, by), world.frame)
        else:
            fields = {"who": by, "task": "fight", **sight.numbers}
            world.journal.trace(
                "person.unseen", bodies.names[row], sight.reason, attacked, **fields
            )
    return attacked


LISTENER = Listener("suspicion", _notices)
