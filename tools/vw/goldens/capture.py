"""From a run to its golden."""

import re
from collections import defaultdict
from collections.abc import Container, Mapping
from pathlib import Path
from typing import Any

import orjson
import xxhash

from vw.goldens.model import (
    Beat,
    Candidate,
    Checkpoint,
    Golden,
    Selection,
    Tally,
    Verdict,
    short_digest,
)
from vw.goldens.tracking import Tracked
from vw.plugins import plugins_of
from vw.slices.document import to_document
from vw.slices.model import TOWN
from vw.story import to_json
from vw.version import SIMULATION_VERSION
from vw.wording import show_fields
from vw_runtime import Record
from vw_runtime.city.transit.tables import files_of
from vw_runtime.core.tuning import Tuning

_INPUTS = ("start", "city", "player", "actor", "cue", "barks")
_MOST_CHECKPOINTS = 12
_NUMBERED_NAME = re.compile(r".+-\d+(-driver)?")  # As ped-12: whoever happened to be spawned there.
# How the runtime keeps up with a scene, which any change of motion shifts.
BOOKKEEPING = (
    *("lod.", "population.", "spawn.", "tile.", "interior.", "crowd.progress"),
    *("traffic.counted", "route.changed", "vehicle.delayed"),
    *("transit.favoured", "transit.unembodied", "bark."),
)
_GAIT_TREES = ("movement", "motion")


def capture(run: Tracked, selection: Selection | None) -> Candidate:
    """A story golden of the selected events, or with no selection an exact one."""
    scene = run.slice
    document = orjson.loads(to_json(to_document(scene))) | {"expect": []}
    defaults = dict(Tuning(scene.registry))
    golden = Golden(
        simulation=SIMULATION_VERSION,
        slice=Path(scene.source.name).name,
        seed=scene.seed,
        frames=run.frame,
        plugins=tuple(sorted(plugins_of(scene.registry))),
        inputs=_inputs(document),
        defaults=short_digest(defaults),
        tuning=dict(sorted(scene.tuning.items())),
        do=tuple(run.orders),
        **(_story(run, selection) if selection else _exact(run)),
    )
    return Candidate(golden, document, defaults)


def _inputs(document: Mapping[str, Any]) -> dict[str, str]:
    parts = {key: document[key] for key in _INPUTS if key in document}
    city = parts["city"] = dict(parts["city"])
    # Files count by their contents, since their paths differ between machines.
    if city["map"] != TOWN:
        city["map"] = _content(Path(city["map"]))
    if city.get("gtfs", TOWN) != TOWN:
        city["gtfs"] = sorted(map(_content, files_of(Path(city["gtfs"]))))
    return {key: short_digest(part) for key, part in parts.items()}


def _content(path: Path) -> str:
    return xxhash.xxh3_64_hexdigest(path.read_bytes())


def _story(run: Tracked, selection: Selection) -> dict[str, Any]:
    beats = tuple(
        _beat(record)
        for record in run.records
        if record.event in selection.events
        and (not selection.entities or record.entity in selection.entities)
    )
    return {"kind": "story", "selection": selection, "beat": beats}


def _exact(run: Tracked) -> dict[str, Any]:
    by_event = defaultdict(list)
    cast = set(run.cast)
    for beat in (_beat(record) for record in run.records if _is_outcome(record, cast)):
        by_event[beat.event].append((beat.entity, beat.detail))
    return {
        "kind": "exact",
        "expect": tuple(Verdict(each.expectation, each.passed) for each in run.outcomes()),
        "tally": tuple(
            Tally(event, len(seen), short_digest(sorted(seen)))
            for event, seen in sorted(by_event.items())
        ),
        "subsystems": " ".join(run.running_digests),
        "checkpoint": _checkpoints(run),
        "state": run.digest(),
    }


def _is_outcome(record: Record, cast: Container[str]) -> bool:
    """Whether it is part of the plot: what happened to those with names, or to the scene."""
    if record.event.startswith(BOOKKEEPING) or record.fields.get("tree") in _GAIT_TREES:
        return False
    name = record.entity or ""
    return name in cast or not _NUMBERED_NAME.fullmatch(name)


def _checkpoints(run: Tracked) -> tuple[Checkpoint, ...]:
    kept = [point for point in run.each_second if point.frame < run.frame]
    while len(kept) >= _MOST_CHECKPOINTS:
        kept = kept[::2]
    return (*kept, run.checkpoint())


def _beat(record: Record) -> Beat:
    """Words say what happened. Numbers only say where and how much, so they are left out."""
    fields = {"reason": record.reason, **dict(sorted(record.fields.items()))}
    words = {name: value for name, value in fields.items() if isinstance(value, str | bool)}
    return Beat(round(record.time, 3), record.event, record.entity or "", show_fields(words))
