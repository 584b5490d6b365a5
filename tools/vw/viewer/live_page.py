"""The viewer as `vw serve` hands it out: the map is in the page, and all else comes by socket."""

from pathlib import Path

import attrs
import orjson

from ai.law.crimes.kinds import CrimeKind
from vw.display.signs import SIGNS
from vw.simulation import Simulation
from vw.slices.document import to_document
from vw.viewer.bundle import bundle
from vw.viewer.map_part import map_part
from vw.wording import printable
from vw_runtime import Overlay


def render(sim: Simulation) -> str:
    """It holds no token and nothing that changes as the run goes on, so once is enough."""
    registry, document = sim.world.registry, to_document(sim.slice)
    layers = [
        {"name": name, "about": each.about, "styles": [*each.styles.items()], "shown": each.shown}
        for name, each in registry.all(Overlay.category).items()
    ]
    run = {
        "title": printable(Path(sim.slice.source.name).stem),
        "file": printable(sim.recording.name) if sim.recording else "not recorded",
        "seed": str(document.get("seed", "")),
        "start": document.get("start"),
        "actors": [actor.get("name") for actor in document.get("actor", ())],
        "signs": [attrs.asdict(sign) for sign in SIGNS],
        "layers": layers,
        "crimes": list(registry.all(CrimeKind.category)),
        "map": map_part(sim.city),
    }
    return bundle({"run": orjson.dumps(run, option=orjson.OPT_SERIALIZE_NUMPY)}, is_live=True)
