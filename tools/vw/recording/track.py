"""The pose track: where everyone was, a few times a second, in small self-contained blocks.

In a block, rows are sorted by id and then by frame, so each column changes little from one row to
the next. Columns are stored as 32-bit differences, a byte plane at a time, and compressed.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from vw_runtime.city.model import Table
from vw_runtime.core.packing import pack, unpack

_KIND = "pose block"
_VERSION = 1
_STEPS = {"x": 1 / 32, "y": 1 / 32, "heading": 1.0, "speed": 1 / 16}  # The rest are whole.
_COLUMNS = ("id", "kind", "tier", "representation", "activity", "level", *_STEPS)
ROW = np.dtype([(name, "f8" if name in _STEPS else "i8") for name in ("frame", *_COLUMNS)])


@attrs.frozen(eq=False)
class Sample:
    frame: int
    is_full: bool  # Otherwise the far tier is left out.
    table: Table
    names: Sequence[str]
    cameras: Sequence[Mapping[str, Any]]


@attrs.frozen(eq=False)
class Block:
    frames: Sequence[int]
    full_frames: Sequence[int]
    cameras: Sequence[Sequence[Mapping[str, Any]]]  # For each of `frames`.
    names: Mapping[int, str]
    rows: Table  # ROW


def encode_block(samples: Sequence[Sample]) -> bytes:
    frames = [sample.frame for sample in samples]
    columns = {"frame": np.repeat(frames, [len(sample.table) for sample in samples])}
    for name in _COLUMNS:
        columns[name] = np.concatenate([sample.table[name] for sample in samples])
    order = np.argsort(columns["id"], kind="stable")
    _, firsts = np.unique(columns["id"][order], return_index=True)
    names = [name for sample in samples for name in sample.names]
    header = {
        "frames": frames,
        "full_frames": [sample.frame for sample in samples if sample.is_full],
        "cameras": [sample.cameras for sample in samples],
        "names": [names[row] for row in order[firsts].tolist()],
        "columns": {name: _STEPS.get(name, 1) for name in columns},
    }
    planes = [_planes(column[order], _STEPS.get(name)) for name, column in columns.items()]
    return pack(_KIND, _VERSION, header, planes, level=3)


def _planes(column: Table, step: float | None) -> bytes:
    whole = (column if step is None else np.rint(column / step)).astype(np.int64)
    changes = np.diff(whole, prepend=0).astype("<i4")
    zigzag = ((changes << 1) ^ (changes >> 31)).astype("<i4")  # Small sizes give small bytes.
    return bytes(zigzag.view(np.uint8).reshape(-1, 4).T.tobytes())


def decode_block(data: bytes, source: str) -> Block:
    header, buffers = unpack(data, _KIND, _VERSION, source)
    rows = np.zeros(len(buffers[0]) // 4, ROW)
    for (name, step), buffer in zip(header["columns"].items(), buffers, strict=True):
        planes = np.frombuffer(buffer, np.uint8).reshape(4, -1)
        zigzag = np.frombuffer(planes.T.tobytes(), "<u4").astype(np.int64)
        rows[name] = np.cumsum((zigzag >> 1) ^ -(zigzag & 1)).astype(np.int32) * step
    names = dict(zip(np.unique(rows["id"]).tolist(), header["names"], strict=True))
    return Block(header["frames"], header["full_frames"], header["cameras"], names, rows)
