"""From one recording, or two, to the text of a page that needs nothing else."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import orjson

from vw.diffing.comparison import diff
from vw.display.gathering import gather
from vw.display.signs import SIGNS
from vw.picture.request import AFTER_STIMULUS_S
from vw.recording.reader import Recording
from vw.viewer.bundle import bundle
from vw.viewer.display_parts import display_parts, display_summary
from vw.viewer.map_part import ground_changes, map_part
from vw.viewer.pose_parts import first_frames, joined_blocks, pose_part
from vw.viewer.story_part import story_part
from vw.wording import printable
from vw_runtime import InputError, Registry
from vw_runtime.core.progress import Progress, silently
from vw_runtime.core.records import Query

FORMAT_VERSION = 1


def build_page(
    recordings: Sequence[Recording],
    registry: Registry | None = None,
    *,
    from_s: float = 0.0,
    to_s: float | None = None,
    progress: Progress = silently,
) -> str:
    """Two recordings are shown side by side, and open at their first difference."""
    if len(recordings) not in (1, 2):
        raise InputError(f"a page shows one recording or two, not {len(recordings)}")
    spans = [_frames(recording, from_s, to_s) for recording in recordings]
    parts: dict[str, bytes] = {}
    runs = [
        _add_run(parts, f"run{index}", recording, registry, frames, progress)
        for index, (recording, frames) in enumerate(zip(recordings, spans, strict=True))
    ]
    comparison = _comparison(recordings, registry, progress) if recordings[1:] else None
    parts["manifest"] = _json({"version": FORMAT_VERSION, "runs": runs, "comparison": comparison})
    return bundle(parts)


def _frames(recording: Recording, from_s: float, to_s: float | None) -> range:
    hz, last = recording.hz, min(recording.frames, recording.last_tracked_frame())
    if not 0 <= from_s <= last / hz:
        raise InputError(f"{recording.path}: --from must be 0 to {last / hz:g} s, not {from_s:g}")
    if to_s is not None and not to_s >= from_s:
        raise InputError(f"--to ({to_s:g} s) is before --from ({from_s:g} s); swap them")
    return range(round(from_s * hz), 1 + (last if to_s is None else round(min(to_s * hz, last))))


def _add_run(
    parts: dict[str, bytes],
    key: str,
    recording: Recording,
    registry: Registry | None,
    frames: range,
    progress: Progress,
) -> dict[str, Any]:
    """Adds to `parts`, and returns the run's entry in the manifest."""
    city = _json(map_part(recording.city()))
    map_name = "run0/map" if parts.get("run0/map") == city else f"{key}/map"
    parts[map_name] = city
    block_ends, arrivals = list[int](), dict[str, int]()
    for block in joined_blocks(recording, frames):
        parts[f"{key}/poses/{len(block_ends)}"] = pose_part(block)
        block_ends.append(block.frames[-1])
        arrivals = first_frames(block) | arrivals
        progress("packing poses", min(block.frames[-1], frames[-1]) - frames[0], len(frames) - 1)
    parts[f"{key}/arrivals"] = _json(list(arrivals.items()))
    parts[f"{key}/story"] = _json(story_part(recording, frames))
    display = gather(recording, registry, frames=frames, progress=progress)
    parts.update((f"{key}/{name}", _json(part)) for name, part in display_parts(display))
    return {
        "key": key,
        "map": map_name,
        "title": printable(Path(recording.name).stem),
        "file": printable(recording.path.name),
        "seed": str(recording.document.get("seed", "")),
        "start": recording.document.get("start"),
        "actors": [actor.get("name") for actor in recording.document.get("actor", ())],
        "hz": recording.hz,
        "firstFrame": frames[0],
        "lastFrame": frames[-1],
        "blockEnds": block_ends,
        "codes": recording.codes,
        "signs": [attrs.asdict(sign) for sign in SIGNS],
        "ground": ground_changes(recording),
        "expectations": recording.outcomes or [],
        "opensAt": _opening_time(recording, frames),
        **display_summary(display),
    }


def _opening_time(recording: Recording, frames: range) -> float:
    """The first failure, or else the reaction to the last stimulus, or else the middle."""
    first_s, last_s = frames[0] / recording.hz, frames[-1] / recording.hz
    failures = (each["time"] for each in recording.outcomes or () if not each["passed"])
    if shown := [time for time in failures if first_s <= time <= last_s]:
        return float(min(shown))
    stimuli = recording.story(Query("stimulus.raised", from_time=first_s, to_time=last_s))
    reactions = (record.time + AFTER_STIMULUS_S for record in stimuli)
    return min(max(reactions, default=(first_s + last_s) / 2), last_s)


def _comparison(
    recordings: Sequence[Recording], registry: Registry | None, progress: Progress
) -> dict[str, Any]:
    found = diff(recordings[0].path, recordings[1].path, registry=registry, progress=progress)
    value = found.difference
    return {
        "time": found.time,
        "frame": found.frame,
        "subsystem": found.subsystem,
        "entity": value and value.entity,
        "value": value and f"{value.place}: {value.left} → {value.right}",
        "inputs": [f"{x.key}: {' → '.join(x.quoted())}" for x in found.inputs],
        "note": found.note,
        "records": [(int(x.side == "right"), x.record.id) for x in found.story.first],
    }


def _json(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)
