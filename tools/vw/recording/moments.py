"""One moment of a pose track, with everyone placed between their samples."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from vw.recording.reader import Recording
from vw_runtime import InputError
from vw_runtime.city.model import Table

_SEARCH_S = 3  # More than the time between samples of the far tier.


@attrs.frozen(eq=False)
class Pose:
    name: str
    words: Mapping[str, str]  # kind, tier, representation and activity.
    x: float
    y: float
    heading: float
    trail: Sequence[tuple[float, float]]  # Oldest first, ending here.


@attrs.frozen(eq=False)
class Moment:
    time: float
    poses: Sequence[Pose]
    cameras: Sequence[Mapping[str, Any]]


def moment_at(recording: Recording, time: float, trail_s: float) -> Moment:
    """The sample nearest to `time`. A track that was cut short ends at its last full sample."""
    hz = recording.hz
    wanted = min(round(time * hz), recording.last_tracked_frame())
    reach = round((trail_s + 2 * _SEARCH_S) * hz)
    blocks = list(recording.track(wanted - reach, wanted + _SEARCH_S * hz))
    last_full = max((frame for block in blocks for frame in block.full_frames), default=None)
    if last_full is None:
        raise InputError(
            f"{recording.path}: this recording is damaged: it has no poses near {time:g} s; "
            "record it again"
        )
    cameras = {f: c for block in blocks for f, c in zip(block.frames, block.cameras, strict=True)}
    frame = min((f for f in cameras if f <= last_full), key=lambda f: abs(f - wanted))
    names = {key: name for block in blocks for key, name in block.names.items()}
    rows = np.concatenate([block.rows for block in blocks])
    rows = rows[np.lexsort((rows["frame"], rows["id"]))]
    tracks = np.split(rows, np.flatnonzero(np.diff(rows["id"])) + 1)
    poses = [
        _pose(track, frame, frame - trail_s * hz, names[int(track["id"][0])], recording.codes)
        for track in tracks
        if len(track) and track["frame"][0] <= frame <= track["frame"][-1]
    ]
    return Moment(frame / hz, poses, cameras[frame])


def _pose(
    track: Table, frame: int, trail_from: float, name: str, codes: Mapping[str, Sequence[str]]
) -> Pose:
    x, y = (float(np.interp(frame, track["frame"], track[axis])) for axis in "xy")
    past = track[track["frame"] <= frame]
    words = {column: meanings[past[column][-1]] for column, meanings in codes.items()}
    trail = [*past[past["frame"] >= trail_from][["x", "y"]].tolist(), (x, y)]
    return Pose(name, words, x, y, float(past["heading"][-1]), trail)
