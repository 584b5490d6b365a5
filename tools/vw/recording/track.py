"""The pose track: where everyone was, a few times a second, in small self-contained blocks.

In a block, rows are sorted by id and then by frame, so each column changes little from one row to
the next. Columns are stored as 32-bit differences, a byte plane at a time, and compressed. People
keep their pace, so for `x` and `y` it is the difference from their own last stride.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from vw_runtime.city.model import Table
from vw_runtime.core.packing import unpack

KIND = "pose block"
VERSION = 1
# The other columns are whole numbers.
STEPS = {"x": 1 / 32, "y": 1 / 32, "heading": 1.0, "speed": 1 / 16, "length": 0.1, "width": 0.1}
STRIDING = ("x", "y")
_COLUMNS = ("id", "kind", "tier", "representation", "activity", "level", *STEPS, "overlay")
ROW = np.dtype([(name, "f8" if name in STEPS else "i8") for name in ("frame", *_COLUMNS)])


@attrs.frozen(eq=False)
class Block:
    frames: Sequence[int]
    full_frames: Sequence[int]
    cameras: Sequence[Sequence[Mapping[str, Any]]]  # For each of `frames`.
    names: Mapping[int, str]
    rows: Table  # ROW


def decode_block(data: bytes, source: str) -> Block:
    header, buffers = unpack(data, KIND, VERSION, source)
    rows = np.zeros(len(buffers[0]) // 4, ROW)
    stored = dict(zip(header["columns"], buffers, strict=True))  # Any others are passed over.
    for name in ROW.names or ():
        planes = np.frombuffer(stored[name], np.uint8).reshape(4, -1)
        zigzag = np.frombuffer(planes.T.tobytes(), "<u4").astype(np.int64)
        changes = (zigzag >> 1) ^ -(zigzag & 1)
        if name in STRIDING:
            changes = _strides(changes, rows["id"])
        rows[name] = np.cumsum(changes).astype(np.int32) * header["columns"][name]
    names = dict(zip(np.unique(rows["id"]).tolist(), header["names"], strict=True))
    if len(header["frames"]) != len(header["cameras"]):
        raise ValueError("the track lacks cameras")
    return Block(header["frames"], header["full_frames"], header["cameras"], names, rows)


def _strides(stored: Table, ids: Table) -> Table:
    """Each id's first row holds a plain difference; its later ones add up to its strides."""
    is_first = np.diff(ids, prepend=ids[:1] - 1) != 0
    totals = np.cumsum(np.where(is_first, 0, stored))
    return np.where(is_first, stored, totals - totals[is_first][np.cumsum(is_first) - 1])
