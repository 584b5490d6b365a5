"""How memory, mood and barks show themselves."""

from collections.abc import Iterator

import numpy as np

from ai.barks.system import Barks, catalogue_of
from ai.memory import Memories
from ai.mood import PANICKED_ACTIVITIES, Mood, mood_of
from vw_runtime import Inspector, Overlay, Shape, World
from vw_runtime.motion.bodies import PED, Bodies

_BUBBLE_S = 3.5


def _bubbles(world: World) -> Iterator[Shape]:
    for said in {each.speaker: each for each in world.get(Barks).said}.values():
        if world.time - said.time < _BUBBLE_S and said.speaker in world.get(Bodies).row_of:
            text = catalogue_of(world).by_id[said.line].text
            yield Shape("dot", "speaking", [(0.0, 0.0)], label=text, follows=said.speaker)


def _ambient(world: World, name: str) -> dict[str, str]:
    bodies = world.get(Bodies)
    row = bodies.row_of.get(name)
    return {"mood": "ambient"} if row is not None and bodies.cells.kind[row] == PED else {}


def _on_their_minds(world: World) -> dict[str, dict[str, str]]:
    bodies, facts = world.get(Bodies), world.get(Memories).facts
    rows = {name: {"remembers": ", ".join(f.kind for f in own)} for name, own in facts.items()}
    table = bodies.rows
    stirred = np.isin(table["activity"], PANICKED_ACTIVITIES) | (table["alert"] > 0)
    stirred |= table["alarmed_until"] > world.frame
    for name in [*facts, *(bodies.names[row] for row in np.flatnonzero(stirred).tolist())]:
        row = bodies.row_of.get(name)
        if row is not None and (mood := mood_of(world, row)) is not Mood.AMBIENT:
            rows.setdefault(name, {})["mood"] = mood.name.lower()
    for said in world.get(Barks).said:
        rows.setdefault(said.speaker, {})["said"] = catalogue_of(world).by_id[said.line].text
    return rows


DISPLAY = (
    Inspector("mood", _on_their_minds, once=_ambient),
    Overlay("barks", "What people are saying.", {"speaking": "ink"}, _bubbles, every_s=0.5),
)
