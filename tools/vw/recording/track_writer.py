"""Gathers samples of poses, and packs them as a block of the track.

It is compiled, because numpy took a fifth of a frame's time over this.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import attrs
import numpy as np

from vw.recording.track import KIND, ROW, STEPS, STRIDING, VERSION
from vw_runtime import World
from vw_runtime.core.jit import Ints, Table, lean_kernel
from vw_runtime.core.packing import pack
from vw_runtime.entities import views

_COLUMNS = {name: STEPS.get(name, 1) for name in ROW.names or ()}
_WIDTH = len(_COLUMNS)
_PER_STEP = tuple(1 / step for step in STEPS.values())
_X, _Y = map(list(_COLUMNS).index, STRIDING)
_INDEX_BITS = 30
_NAME_SLOTS = 65521


class _Sample(NamedTuple):
    frame: int
    is_full: bool
    cameras: Sequence[views.Camera]
    end: int  # Of its rows.


class TrackWriter:
    """A sample counts only once it is whole, so Ctrl-C at any point leaves a sound block."""

    def __init__(self, room: int = 0) -> None:
        self._rows = np.empty((room, _WIDTH), np.int32)
        self._samples: list[_Sample] = []
        self._names: dict[int, str] = {}
        self._named = np.zeros(_NAME_SLOTS, np.int64)  # Most of the ids in `_names`, by hash.

    def successor(self) -> "TrackWriter":
        """For the next block."""
        return TrackWriter(len(self._rows))

    def sample(self, world: World, *, is_full: bool) -> None:
        """A full sample has the far tier too. A second sample of a frame replaces the first."""
        samples = self._samples
        if samples and samples[-1].frame == world.frame:
            samples.pop()
        poses = views.nameless_poses(world, with_far=is_full)
        start = samples[-1].end if samples else 0
        if (end := start + len(poses)) > len(self._rows):
            grown = np.empty((2 * end, _WIDTH), np.int32)
            grown[:start] = self._rows[:start]
            self._rows = grown
        if strangers := _take_in(world.frame, poses, self._rows[start:], self._named):
            names = views.names_of(world, poses[:strangers])
            self._names.update(zip(poses["id"][:strangers].tolist(), names, strict=True))
        samples.append(_Sample(world.frame, is_full, views.cameras(world), end))

    def rows(self) -> list[tuple[int, int, bytes]]:
        """For the `track` table: the block so far, if there are samples."""
        samples = self._samples
        return [(samples[0].frame, samples[-1].frame, self._block())] if samples else []

    def _block(self) -> bytes:
        count = self._samples[-1].end
        # Each key is unique, so the quick, unstable sort gives one answer.
        keys = self._rows[:count, 1].astype(np.int64) << _INDEX_BITS | np.arange(count)
        keys.sort()  # portable: no two keys are equal
        planes = np.zeros((_WIDTH, 4, count), np.uint8)
        ids = _lay_out(self._rows, keys, planes)
        header = {
            "frames": [each.frame for each in self._samples],
            "full_frames": [each.frame for each in self._samples if each.is_full],
            "cameras": [list(map(attrs.asdict, each.cameras)) for each in self._samples],
            "names": [self._names[key] for key in keys[:ids].tolist()],
            "columns": _COLUMNS,
        }
        return pack(KIND, VERSION, header, [column.reshape(-1).data for column in planes], level=3)


@lean_kernel
def _take_in(frame: int, poses: Table, rows: Table, named: Ints) -> int:
    """Writes `rows` and `named`. Puts those not yet named at the front of `poses`; counts them."""
    strangers = 0
    for index in range(len(poses)):
        pose, row = poses[index], rows[index]
        row[0], row[1], row[2], row[3] = frame, pose["id"], pose["kind"], pose["tier"]
        row[4], row[5], row[6] = pose["representation"], pose["activity"], pose["level"]
        row[7] = math.floor(pose["x"] * _PER_STEP[0] + 0.5)
        row[8] = math.floor(pose["y"] * _PER_STEP[1] + 0.5)
        row[9] = math.floor(pose["heading"] * _PER_STEP[2] + 0.5)
        row[10] = math.floor(pose["speed"] * _PER_STEP[3] + 0.5)
        row[11] = math.floor(pose["length"] * _PER_STEP[4] + 0.5)
        row[12] = math.floor(pose["width"] * _PER_STEP[5] + 0.5)
        row[13] = pose["overlay"]
        if named[pose["id"] % _NAME_SLOTS] != pose["id"]:
            named[pose["id"] % _NAME_SLOTS] = pose["id"]
            poses[strangers] = pose
            strangers += 1
    return strangers


@lean_kernel
def _lay_out(rows: Table, keys: Ints, planes: Table) -> int:
    """Writes `planes`. Puts each id at the front of `keys`, and counts those."""
    ids, before, earlier = 0, -1, -1  # The last two rows; `earlier` only if it has the same id.
    for index in range(len(keys)):
        row = keys[index] & (1 << _INDEX_BITS) - 1
        is_first = index == 0 or rows[row, 1] != rows[before, 1]
        for column in range(_WIDTH):
            change = np.int64(rows[row, column]) - (rows[before, column] if index else 0)
            if not is_first and earlier >= 0 and column in (_X, _Y):
                change -= np.int64(rows[before, column]) - rows[earlier, column]
            zigzag = (change << 1) ^ (change >> 63)  # Small sizes give small bytes.
            plane = 0
            while zigzag and plane < 4:
                planes[column, plane, index] = zigzag & 255
                zigzag >>= 8
                plane += 1
        if is_first:
            keys[ids] = rows[row, 1]
            ids += 1
        before, earlier = row, -1 if is_first else before
    return ids
