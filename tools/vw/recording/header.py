"""What a recording says about its run, so that reading it needs none of the run's code."""

from typing import Any

from vw.display import declared
from vw.explain.terms import HEADER_KEY, declarations
from vw.plugins import plugins_of
from vw.slices.document import to_document
from vw.slices.model import Slice
from vw.version import SIMULATION_VERSION
from vw_runtime import StoryEvent, World
from vw_runtime.core.vocabulary import Vocabulary, name_stems
from vw_runtime.entities import views


def header(scene: Slice, world: World) -> dict[str, Any]:
    events = world.tuning.all(StoryEvent)
    return {
        "simulation": SIMULATION_VERSION,
        "name": scene.source.name,
        "slice": to_document(scene),
        "tuning": dict(world.tuning),
        "plugins": plugins_of(world.registry),
        "hz": world.clock.hz,
        "subsystems": list(world.frame_digests()),
        "events": {name: event.fields for name, event in events.items()},
        "trace_only": [name for name, event in events.items() if event.trace_only],
        "reasons": {
            name: list(parts["reason"])
            for name, parts in Vocabulary(world.registry).closed.items()
            if "reason" in parts
        },
        HEADER_KEY: declarations(world.registry),
        declared.HEADER_KEY: declared.to_header(world.registry),
        "name_stems": name_stems(world.registry),
        "codes": views.WORDS,
    }
