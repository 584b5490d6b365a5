"""Mood. It is read from what someone is doing and remembers, so it never goes stale."""

import enum

import attrs

from ai.memory import recall
from vw_runtime import Settings, World, setting
from vw_runtime.entities.people import Activity
from vw_runtime.motion.bodies import Bodies


class Mood(enum.IntEnum):
    AMBIENT = 0
    ALERTED = 1
    SCARED = 2
    PANICKED = 3


@attrs.frozen
class MoodSettings(Settings):
    registered_as = "mood"

    scared_for_s: float = setting(20.0, "How long someone stays scared after a flight or a hurt.")


_SCARING = ("got_away", "hurt")
PANICKED_ACTIVITIES = (int(Activity.FLEE), int(Activity.EVACUATE))


def mood_of(world: World, row: int) -> Mood:
    bodies = world.get(Bodies)
    cells, since = bodies.cells, world.time - world.get(MoodSettings).scared_for_s
    if cells.activity[row] in PANICKED_ACTIVITIES:
        return Mood.PANICKED
    facts = (recall(world, bodies.names[row], kind) for kind in _SCARING)
    if any(fact is not None and fact.time > since for fact in facts):
        return Mood.SCARED
    on_edge = cells.alert[row] or cells.alarmed_until[row] > world.frame
    return Mood.ALERTED if on_edge else Mood.AMBIENT
