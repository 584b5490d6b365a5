"""Moments of a pose track, with everyone placed between their samples."""

import bisect
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from vw.recording.reader import Recording
from vw_runtime import InputError

_SEARCH_S = 3  # More than the time between samples of the far tier.
_STRETCH_S = 10  # How much of a long track is in memory at once.


@attrs.frozen(eq=False)
class Pose:
    name: str
    words: Mapping[str, str]  # kind, tier, representation, activity and overlay.
    x: float
    y: float
    heading: float
    trail: Sequence[tuple[float, float]] = ()  # Oldest first, ending here.
    length_m: float = 0.0
    width_m: float = 0.0


@attrs.frozen(eq=False)
class Moment:
    time: float
    poses: Sequence[Pose]
    cameras: Sequence[Mapping[str, Any]]


def moment_at(recording: Recording, time: float, trail_s: float) -> Moment:
    """The sample nearest to `time`. A track that was cut short ends at its last full sample."""
    stretch = _Stretch(recording, time, time, trail_s)
    return stretch.at(min(stretch.frames, key=lambda frame: abs(frame - time * recording.hz)))


def moments_at(recording: Recording, times: Iterable[float], trail_s: float) -> Iterator[Moment]:
    """At exactly these times, which ascend."""
    for _, group in itertools.groupby(times, lambda time: int(time / _STRETCH_S)):
        close = list(group)
        stretch = _Stretch(recording, close[0], close[-1], trail_s)
        for time in close:
            yield stretch.at(min(time * recording.hz, stretch.frames[-1]))


class _Stretch:
    """Enough of the track to place everyone from one time to another."""

    def __init__(self, recording: Recording, from_s: float, to_s: float, trail_s: float) -> None:
        self._hz, self._codes, self._trail_s = recording.hz, recording.codes, trail_s
        first = min(round(from_s * self._hz), recording.last_tracked_frame())
        first -= round((trail_s + 2 * _SEARCH_S) * self._hz)
        blocks = list(recording.track(first, round((to_s + _SEARCH_S) * self._hz)))
        last_full = max((frame for block in blocks for frame in block.full_frames), default=None)
        if last_full is None:
            raise InputError(
                f"{recording.path}: this recording is damaged: it has no poses near {from_s:g} s; "
                "record it again"
            )
        self._cameras = {f: c for b in blocks for f, c in zip(b.frames, b.cameras, strict=True)}
        self.frames = sorted(frame for frame in self._cameras if frame <= last_full)
        self._names = {key: name for block in blocks for key, name in block.names.items()}
        rows = np.concatenate([block.rows for block in blocks])
        self._rows = rows[np.lexsort((rows["frame"], rows["id"]))]

    def at(self, frame: float) -> Moment:
        return Moment(frame / self._hz, self._poses(frame), self._cameras_at(frame))

    def _poses(self, frame: float) -> list[Pose]:
        rows, ids, frames = self._rows, self._rows["id"], self._rows["frame"]
        goes_on = np.append(ids[1:] == ids[:-1], False)[: len(ids)]
        is_between = goes_on & (frames < frame) & (frame < np.roll(frames, -1))
        latest = np.flatnonzero(is_between | (frames == frame))
        before, after = rows[latest], rows[latest + is_between[latest]]
        share = (frame - before["frame"]) / np.maximum(after["frame"] - before["frame"], 1)
        for axis in "xy":
            before[axis] += share * (after[axis] - before[axis])
        before["heading"] = _turned(before["heading"], after["heading"], share)
        recent = rows[(frame - self._trail_s * self._hz <= frames) & (frames <= frame)]
        points = recent[["x", "y"]].tolist()
        starts, ends = (
            np.searchsorted(recent["id"], before["id"], side) for side in ("left", "right")
        )
        coded = [np.array(words)[before[column]].tolist() for column, words in self._codes.items()]
        values = before[["id", "x", "y", "heading", "length", "width"]].tolist()
        return [
            Pose(
                self._names[key],
                dict(zip(self._codes, words, strict=True)),
                x,
                y,
                heading,
                [*points[start:end], (x, y)],
                *size,
            )
            for (key, x, y, heading, *size), start, end, *words in zip(
                values, starts.tolist(), ends.tolist(), *coded, strict=True
            )
        ]

    def _cameras_at(self, frame: float) -> list[Mapping[str, Any]]:
        index = max(bisect.bisect_right(self.frames, frame) - 1, 0)
        first, last = self.frames[index], self.frames[min(index + 1, len(self.frames) - 1)]
        share = (frame - first) / max(last - first, 1)
        later = {camera["name"]: camera for camera in self._cameras[last]}
        cameras: list[Mapping[str, Any]] = []
        for camera in self._cameras[first]:
            then = later.get(camera["name"], camera)
            moved = {axis: camera[axis] + share * (then[axis] - camera[axis]) for axis in "xy"}
            facing = _turned(camera["facing"], then["facing"], share)
            cameras.append({**camera, **moved, "facing": facing})
        return cameras


def _turned(start: Any, end: Any, share: Any) -> Any:
    """Degrees, part of the shorter way round."""
    return (start + share * ((end - start + 180) % 360 - 180)) % 360
