"""Gathers samples of poses, and packs them as a block of the track.

It is compiled and reuses its buffers, because numpy took a fifth of a frame's time over this.
"""

import math
from collections.abc import Sequence

import attrs
import numpy as np

from vw.recording.track import KIND, ROW, STEPS, VERSION
from vw_runtime import World
from vw_runtime.core.jit import Ints, Table, lean_kernel
from vw_runtime.core.packing import pack
from vw_runtime.entities import views

_COLUMNS = {name: STEPS.get(name, 1) for name in ROW.names or ()}
_WIDTH = len(_COLUMNS)
_PER_STEP = tuple(1 / step for step in STEPS.values())
_INDEX_BITS = 30
_NAME_SLOTS = 65521


class TrackWriter:
    def __init__(self) -> None:
        self._rows = np.empty((0, _WIDTH), np.int32)
        self._planes = np.empty(0, np.uint8)
        self.clear()

    def clear(self) -> None:
        self.frames: list[int] = []
        self._full_frames: list[int] = []
        self._cameras: list[Sequence[views.Camera]] = []
        self._names: dict[int, str] = {}
        self._named = np.zeros(_NAME_SLOTS, np.int64)  # Most of the ids in `_names`, by hash.
        self._last_began = self._count = 0

    def sample(self, world: World, *, is_full: bool) -> None:
        """A full sample has the far tier too. A second sample of a frame replaces the first."""
        if self.frames and self.frames[-1] == world.frame:
            del self.frames[-1], self._cameras[-1]
            self._count = self._last_began
        if is_full and world.frame not in self._full_frames:
            self._full_frames.append(world.frame)
        self.frames.append(world.frame)
        self._cameras.append(views.cameras(world))
        poses = views.nameless_poses(world, with_far=is_full)
        self._last_began, self._count = self._count, self._count + len(poses)
        if self._count > len(self._rows):
            self._rows = np.resize(self._rows, (2 * self._count, _WIDTH))
            self._planes = np.empty(self._rows.nbytes, np.uint8)
        if strangers := _take_in(world.frame, poses, self._rows[self._last_began :], self._named):
            names = views.names_of(world, poses[:strangers])
            self._names.update(zip(poses["id"][:strangers].tolist(), names, strict=True))

    def block(self) -> bytes:
        count = self._count
        # Each key is unique, so the quick, unstable sort gives one answer.
        keys = self._rows[:count, 1].astype(np.int64) << _INDEX_BITS | np.arange(count)
        keys.sort()  # portable: no two keys are equal
        planes = self._planes[: count * _WIDTH * 4].reshape(_WIDTH, 4, count)
        planes.fill(0)
        ids = _lay_out(self._rows, keys, planes)
        header = {
            "frames": self.frames,
            "full_frames": self._full_frames,
            "cameras": [[attrs.asdict(one) for one in each] for each in self._cameras],
            "names": [self._names[key] for key in keys[:ids].tolist()],
            "columns": _COLUMNS,
        }
        return pack(KIND, VERSION, header, [column.reshape(-1).data for column in planes])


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
    ids, before = 0, -1
    for index in range(len(keys)):
        row = keys[index] & (1 << _INDEX_BITS) - 1
        for column in range(_WIDTH):
            change = np.int64(rows[row, column]) - (rows[before, column] if index else 0)
            zigzag = (change << 1) ^ (change >> 63)  # Small sizes give small bytes.
            plane = 0
            while zigzag and plane < 4:
                planes[column, plane, index] = zigzag & 255
                zigzag >>= 8
                plane += 1
        if index == 0 or rows[row, 1] != rows[before, 1]:
            keys[ids] = rows[row, 1]
            ids += 1
        before = row
    return ids
