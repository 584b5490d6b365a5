"""How well each class of NPC sees and hears, in the scene's setting."""

from typing import ClassVar

import attrs
import numpy as np

from vw_runtime import InputError, System, World, setting
from vw_runtime.core.codec import derived
from vw_runtime.core.draws import key_of
from vw_runtime.core.errors import unknown_name
from vw_runtime.core.jit import Ints, Row, Table, inlined, kernel
from vw_runtime.core.maths import direction
from vw_runtime.entities.backdrop import Backdrop, backdrop_of
from vw_runtime.entities.identity import Archetype
from vw_runtime.motion.bodies import PED, Bodies

KEENNESS = np.dtype(
    [("archetype", "i8"), ("sight_m", "f8"), ("cone_cosine", "f8"), ("hearing_gain", "f8")]
)


@attrs.frozen
class Senses:
    """A class of NPC. An archetype names its own in `senses`."""

    category: ClassVar[str] = "senses"

    name: str
    sight_m: float = setting(28.0, "How far they see in daylight and clear air.", high=500)
    cone: float = setting(120.0, "The whole width of their view, in degrees.", high=360)
    hearing_m: float = setting(18.0, "How far off a small sound makes them suspicious.")
    hearing_gain: float = setting(1.0, "Scales how far any sound carries to them.", high=10)
    alert_at: float = setting(60.0, "The suspicion at which they are alert.", low=1, high=100)
    armed: bool = setting(False, "Whether they stand their ground where civilians run.")


CLASSES = (
    Senses("civilian"),
    Senses("keeper", 30.0, 130.0, 20.0, 1.0, 55.0),
    Senses("lookout", 50.0, 100.0, 26.0, 1.15, 45.0, armed=True),
    Senses("guard", 42.0, 120.0, 28.0, 1.2, 50.0, armed=True),
    Senses("police", 46.0, 130.0, 30.0, 1.2, 48.0, armed=True),
    Senses("elite_guard", 55.0, 140.0, 34.0, 1.35, 42.0, armed=True),
)


def in_setting(senses: Senses, backdrop: Backdrop) -> Senses:
    return attrs.evolve(
        senses,
        sight_m=senses.sight_m * backdrop.sight_factor,
        hearing_m=senses.hearing_m * backdrop.hearing_factor,
        hearing_gain=senses.hearing_gain * backdrop.hearing_factor,
    )


@attrs.define(eq=False)
class Faculties(System):
    """Every archetype's senses in this world's setting."""

    by_archetype: dict[int, Senses] = derived(dict)  # By the key of its name.
    table: Table = derived()  # The same, for kernels.
    armed: Ints = derived()  # The keys of those that are.

    def attach(self, world: World) -> None:
        classes, backdrop = world.tuning.all(Senses), backdrop_of(world)
        self.by_archetype = {}
        for name, archetype in world.tuning.all(Archetype).items():
            if archetype.senses not in classes:
                problem = unknown_name("senses", archetype.senses, classes)
                raise InputError(f"archetype {name}: {problem}")
            self.by_archetype[key_of(name)] = in_setting(classes[archetype.senses], backdrop)
        rows = [
            (key, each.sight_m, direction(each.cone / 2.0)[0], each.hearing_gain)
            for key, each in self.by_archetype.items()
        ]
        self.table = np.array(rows, KEENNESS)
        self.armed = np.array([k for k, each in self.by_archetype.items() if each.armed], np.int64)


def senses_of(world: World, row: int) -> Senses:
    return world.get(Faculties).by_archetype[world.get(Bodies).cells.archetype[row]]


def rows_of(world: World, archetypes: Ints) -> list[int]:
    """The NPCs whose archetype has one of these keys."""
    found: list[int] = _rows_of(world.get(Bodies).rows, archetypes).tolist()
    return found


@kernel
def _rows_of(rows: Table, archetypes: Ints) -> Ints:
    found, count = np.empty(len(rows), np.int64), 0
    for row in range(len(rows)):
        for key in archetypes:
            if rows[row]["archetype"] == key and rows[row]["kind"] == PED:
                found[count] = row
                count += 1
    return found[:count]


@inlined
def keenness_of(faculties: Table, body: Row) -> Row:
    index = len(faculties) - 1
    while index > 0 and faculties[index]["archetype"] != body["archetype"]:
        index -= 1
    return faculties[index]
