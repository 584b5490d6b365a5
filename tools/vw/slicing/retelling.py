"""A recording as a slice's document: its own slice, with a cue for each command that was played."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

import attrs

from vw.recording.reader import Recording
from vw.recording.replay import Replay
from vw.script.cues import CueSheet
from vw.slices.document import cast_of, from_document, plain
from vw.slices.model import DEFAULT_START, CityPlan, Trigger
from vw.slices.source import Source
from vw.slicing.expecting import Consequences, endings
from vw.slicing.text import seconds_for
from vw_runtime import Command, Registry
from vw_runtime.core.progress import Progress
from vw_runtime.core.tuning import Tuning


@attrs.frozen
class Retelling:
    document: dict[str, Any]
    digest: str  # Of the recorded world, at the document's end.
    played: int  # How many of the cues are new.


def retell(recording: Recording, registry: Registry, last_frame: int, tell: Progress) -> Retelling:
    """Simulates the run again, since only the world can say whether a gated cue fired."""
    replay, old, hz = Replay(recording, registry), recording.document, recording.hz
    defaults, world = Tuning(registry), replay.world
    # Also what was a default then, and is none now.
    tuning = {
        key: value
        for key, value in recording.tuning.items()
        if key in defaults and (key in old["tuning"] or value != defaults[key])
    }
    scene = from_document(old | {"tuning": tuning}, Source(str(recording.path)), registry)
    commands: dict[int, list[dict[str, Any]]] = {}
    for frame, name, arguments, _ in recording.commands(1, last_frame):
        given = _without_defaults(arguments, registry.find(Command.category, name))
        commands.setdefault(frame, []).append({"time": seconds_for(frame, hz), "do": name, **given})
    every = [cue for cues in commands.values() for cue in cues]
    story = Consequences({*cast_of(old), *cast_of({"cue": every, "player": None})})
    sheet, played = CueSheet(scene.cues, world), []
    for records in replay.frames():
        for record in records:
            sheet.see(record)
            story.see(record)
        if world.frame == last_frame:
            break
        tell("replaying", world.frame + 1, last_frame)
        # In a frame, the slice's own cues come first. The rest was played.
        played += commands.get(world.frame + 1, [])[len(sheet.take(world.frame + 1)) :]
    # The slice may itself have been made from a recording, and have these already.
    had = [table.get("name", table) for table in old["expect"]]
    drawn = [t for t in (*story.expectations(), *endings(world)) if t.get("name", t) not in had]
    start = datetime.fromisoformat(old["start"])
    document = {
        "seed": old["seed"],
        "duration": seconds_for(last_frame, hz),
        **({} if start == DEFAULT_START else {"start": start}),
        "city": _without_defaults(old["city"], CityPlan),
        "tuning": tuning,
        "player": old["player"],
        "actor": old["actor"],
        "expect": [*old["expect"], *drawn],
        "barks": old.get("barks", []),
        "cue": [*(_without_defaults(cue, Trigger) for cue in old["cue"]), *played],
    }
    return Retelling(document, world.digest(), len(played))


def _without_defaults(table: Mapping[str, Any], cls: type) -> dict[str, Any]:
    defaults: dict[str, Any] = {
        field.alias: {} if field.default == attrs.Factory(dict) else plain(field.default)
        for field in attrs.fields(cls)
        if field.default is not attrs.NOTHING
    }
    # By their spelling: 0.0 equals -0.0 and False, but the journal tells them apart.
    return {k: v for k, v in table.items() if k not in defaults or repr(v) != repr(defaults[k])}
