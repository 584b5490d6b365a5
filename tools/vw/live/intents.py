"""The binary frames between the server and an owning peer: docs/ownership.md, as code."""

import struct
from typing import Any

import attrs
import numpy as np

from vw.live.protocol import Binary, ProtocolError
from vw_runtime.core.jit import Table
from vw_runtime.motion.leases import REPORTED, SLOTS, STEPS_PER_M, STEPS_PER_MPS

HEADER = struct.Struct("<BxHIii")  # Kind, count, frame, and the centre in whole metres.
PACKED_INTENT = np.dtype(
    [
        ("slot", "u1"),
        ("seed", "u1"),
        ("x", "<i2"),
        ("y", "<i2"),
        ("state", "u1"),  # Activity in bits 0-5, mood in 6-7.
        ("motion", "u1"),  # Bits 0-6 are the pace; or, if bit 7 is set, the facing.
    ]
)
INTENT = np.dtype(
    [(name, "i8") for name in ("slot", "seed", "activity", "mood")]
    + [(name, "f8") for name in ("x", "y", "pace", "facing")]  # A facing only with no pace.
)
WALKED = np.dtype([("slot", "i8"), ("level", "i8"), *((n, "f8") for n in ("x", "y", "vx", "vy"))])

_STANDS = 128
_PACE_STEPS_PER_MPS = 16
_FACING_STEPS_PER_DEGREE = 128 / 360
_FARTHEST_CENTRE_M = 10_000_000


@attrs.frozen(eq=False)
class Intents:
    frame: int
    centre: tuple[int, int]
    rows: Table  # Of `INTENT`.


@attrs.frozen(eq=False)
class Report:
    """As it came, which is how it is recorded."""

    heard: int  # The frame of the latest intents that the peer had.
    centre: tuple[int, int]
    packed: bytes  # Rows of `REPORTED`.


def encode_intents(intents: Intents) -> bytes:
    rows, packed = intents.rows, np.empty(len(intents.rows), PACKED_INTENT)
    _pack_places(packed, rows, intents.centre)
    packed["seed"], packed["state"] = rows["seed"], rows["activity"] | rows["mood"] << 6
    pace = np.clip(np.rint(rows["pace"] * _PACE_STEPS_PER_MPS), 1, _STANDS - 1)
    facing = np.rint(rows["facing"] * _FACING_STEPS_PER_DEGREE) % _STANDS
    packed["motion"] = np.where(rows["pace"] > 0.0, pace, _STANDS + facing)
    return HEADER.pack(Binary.INTENTS, len(rows), intents.frame, *intents.centre) + packed.tobytes()


def decode_intents(data: bytes) -> Intents:
    frame, (x, y), packed = _unpack(data, Binary.INTENTS, PACKED_INTENT)
    rows, stands = np.empty(len(packed), INTENT), packed["motion"] >= _STANDS
    rows["slot"], rows["seed"] = packed["slot"], packed["seed"]
    rows["x"], rows["y"] = x + packed["x"] / STEPS_PER_M, y + packed["y"] / STEPS_PER_M
    rows["activity"], rows["mood"] = packed["state"] & 63, packed["state"] >> 6
    amount = packed["motion"] % _STANDS
    rows["pace"] = amount / _PACE_STEPS_PER_MPS * ~stands
    rows["facing"] = amount / _FACING_STEPS_PER_DEGREE * stands
    return Intents(frame, (x, y), rows)


def encode_report(heard: int, centre: tuple[int, int], rows: Table) -> bytes:
    """`rows` are of `WALKED`."""
    packed = np.empty(len(rows), REPORTED)
    _pack_places(packed, rows, centre)
    packed["level"] = rows["level"]
    for column in ("vx", "vy"):
        packed[column] = _steps(rows[column] * STEPS_PER_MPS, np.int8)
    return HEADER.pack(Binary.REPORT, len(rows), heard, *centre) + packed.tobytes()


def decode_report(data: bytes) -> Report:
    heard, centre, packed = _unpack(data, Binary.REPORT, REPORTED)
    return Report(heard, centre, packed.tobytes())


def _steps(values: Table, kind: Any) -> Table:
    steps: Table = np.clip(np.rint(values), np.iinfo(kind).min, np.iinfo(kind).max)
    return steps


def _pack_places(packed: Table, rows: Table, centre: tuple[int, int]) -> None:
    packed["slot"] = rows["slot"]
    for column, middle in zip("xy", centre, strict=True):
        packed[column] = _steps((rows[column] - middle) * STEPS_PER_M, np.int16)


def _unpack(data: bytes, kind: Binary, row: np.dtype[Any]) -> tuple[int, tuple[int, int], Table]:
    if len(data) < HEADER.size or data[0] != kind:
        raise ProtocolError("bad_frame", f"this is no {kind.name} frame")
    _, count, frame, x, y = HEADER.unpack_from(data)
    if count > SLOTS or len(data) != HEADER.size + count * row.itemsize:
        raise ProtocolError("bad_frame", f"{len(data)} bytes do not hold {count} people")
    if max(abs(x), abs(y)) > _FARTHEST_CENTRE_M:
        raise ProtocolError("bad_frame", "the centre is on no map")
    packed = np.frombuffer(data, row, count, HEADER.size)
    if len(set(packed["slot"].tolist())) < count:
        raise ProtocolError("bad_frame", "a slot comes twice")
    return frame, (x, y), packed
