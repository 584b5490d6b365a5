"""What client and server say to each other: docs/protocol.md, as code.

It imports nothing of the simulation, so that a client stays light. Whatever cannot be read raises
`ProtocolError`, and nothing else.
"""

import enum
import struct
from collections.abc import Callable, Mapping
from typing import Any

import attrs
import numpy as np
import orjson
from numpy.typing import NDArray

VERSION = 1
MODES = ("thin", "owner", "watch")

MOST_TEXT_BYTES = 4096  # Of a client's text frame.
MOST_CHARACTERS = 200  # Of a string in it.
MOST_ITEMS = 64  # Of a list or an object in it.
MOST_DEPTH = 4  # Of a command's arguments.
MOST_ID = 2**53 - 1  # What JavaScript counts exactly.
MOST_NUMBER = 1e9
MOST_COORDINATE_M = 1e6
RADIUS_M = (10.0, 300.0)  # An offset in a pose reaches 327 m.
POSE_HZ = (1.0, 60.0)


class Binary(enum.IntEnum):
    """The first byte of a binary frame."""

    POSES = 1
    INTENTS = 2
    REPORT = 3
    CITY = 4


class ProtocolError(ValueError):
    """`code` is for programs, and `message` for people. `id` is that of the message at fault."""

    def __init__(self, code: str, message: str, id: int | None = None) -> None:
        super().__init__(code, message)
        self.code, self.message, self.id = code, message, id

    def __str__(self) -> str:
        return self.message


@attrs.frozen(kw_only=True)
class View:
    """What a client wants to be sent. `None` leaves a setting as it is."""

    id: int | None = None
    radius_m: float | None = None
    pose_hz: float | None = None
    events: bool | tuple[str, ...] | None = None  # All, none, or these events and groups of them.
    overlays: tuple[str, ...] | None = None
    centre: tuple[float, float] | None = None  # Where a watcher looks.


@attrs.frozen(kw_only=True)
class Hello:
    id: int | None = None
    protocol: int
    mode: str = "thin"
    player: str | None = None
    at: str | tuple[float, float] | None = None
    resume: str | None = None
    radius_m: float | None = None
    pose_hz: float | None = None
    events: bool | tuple[str, ...] | None = None

    @property
    def view(self) -> View:
        return View(radius_m=self.radius_m, pose_hz=self.pose_hz, events=self.events)


@attrs.frozen(kw_only=True)
class Do:
    id: int | None = None
    command: str
    arguments: Mapping[str, Any] = attrs.Factory(dict)


@attrs.frozen(kw_only=True)
class Pause:
    id: int | None = None
    paused: bool


@attrs.frozen(kw_only=True)
class Inspect:
    id: int | None = None
    name: str


@attrs.frozen(kw_only=True)
class CityRequest:
    id: int | None = None


Message = Hello | Do | View | Pause | Inspect | CityRequest
MESSAGES: Mapping[str, type[Message]] = {
    "hello": Hello,
    "do": Do,
    "view": View,
    "pause": Pause,
    "inspect": Inspect,
    "city": CityRequest,
}


def encode(type: str, /, **fields: Any) -> str:
    """A text frame, in either direction. An `id` of `None` is left out."""
    if fields.get("id", 0) is None:
        del fields["id"]
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    return orjson.dumps({"type": type, **fields}, option=options).decode()


def parse(text: str) -> Message:
    """A client's text frame."""
    return message_from(object_in(text))


def message_from(given: Mapping[str, Any]) -> Message:
    """Unknown keys are ignored, and `null` is as good as absent."""
    id = None if given.get("id") is None else _field("id", given["id"], None)
    name = given.get("type")
    if not isinstance(name, str) or name not in MESSAGES:
        raise ProtocolError("unknown_type", f"type must be one of {', '.join(MESSAGES)}", id)
    values: dict[str, Any] = {}
    for field in attrs.fields(MESSAGES[name]):
        if given.get(field.name) is not None:
            values[field.name] = _field(field.name, given[field.name], id)
        elif field.default is attrs.NOTHING:
            raise ProtocolError("bad_field", f"{name} needs {field.name}", id)
        # Before the other fields, to which another version may give other meanings.
        if field.name == "protocol" and values["protocol"] != VERSION:
            why = f"this server speaks protocol {VERSION}, not {values['protocol']}"
            raise ProtocolError("bad_version", why, id)
    return MESSAGES[name](**values)


def object_in(text: str) -> dict[str, Any]:
    if len(text) > MOST_TEXT_BYTES or len(text.encode(errors="replace")) > MOST_TEXT_BYTES:
        raise ProtocolError("too_large", f"a text frame holds at most {MOST_TEXT_BYTES} bytes")
    try:
        given = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise ProtocolError("bad_json", f"a text frame must be JSON: {error.msg}") from None
    if not isinstance(given, dict):
        raise ProtocolError("bad_json", "a text frame must be a JSON object")
    return given


class _MisfitError(Exception):
    """Says what was wanted. It never quotes the value, so an error is no echo."""


def _field(name: str, value: Any, id: int | None) -> Any:
    try:
        return _READERS[name](value)
    except _MisfitError as wanted:
        raise ProtocolError("bad_field", f"{name} must be {wanted}", id) from None


def _whole(value: Any) -> int:
    """Some engines write every number with a decimal point."""
    if type(value) not in (int, float) or not 0 <= value <= MOST_ID or value != int(value):
        raise _MisfitError(f"a whole number from 0 to {MOST_ID}")
    return int(value)


def _number(value: Any, low: float = -MOST_NUMBER, high: float = MOST_NUMBER) -> float:
    if type(value) not in (int, float) or not low <= value <= high:
        raise _MisfitError(f"a number from {low:g} to {high:g}")
    return float(value)


def _flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise _MisfitError("true or false")
    return value


def _text(value: Any) -> str:
    if not isinstance(value, str) or not 0 < len(value) <= MOST_CHARACTERS:
        raise _MisfitError(f"text of 1 to {MOST_CHARACTERS} characters")
    if any(character < " " or "\x7f" <= character <= "\x9f" for character in value):
        raise _MisfitError("text without control characters")
    return value


def _texts(value: Any) -> tuple[str, ...]:
    if not isinstance(value, list) or len(value) > MOST_ITEMS:
        raise _MisfitError(f"a list of at most {MOST_ITEMS} names")
    return tuple(map(_text, value))


def _point(value: Any) -> tuple[float, float]:
    if not isinstance(value, list) or len(value) != 2:
        raise _MisfitError("a point, [x, y]")
    x, y = (_number(each, -MOST_COORDINATE_M, MOST_COORDINATE_M) for each in value)
    return x, y


def _mode(value: Any) -> str:
    if value not in MODES:
        raise _MisfitError(f"one of {', '.join(MODES)}")
    return str(value)


def _arguments(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _MisfitError("an object")
    _require_bounded(value, MOST_DEPTH)
    return value


def _require_bounded(value: Any, depth: int) -> None:
    if isinstance(value, dict | list):
        if not depth or len(value) > MOST_ITEMS:
            raise _MisfitError(f"at most {MOST_DEPTH} deep, with {MOST_ITEMS} items in each part")
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            _require_bounded(item, depth - 1)
    elif isinstance(value, str) and value:
        _text(value)
    elif type(value) in (int, float):
        _number(value)


_READERS: Mapping[str, Callable[[Any], Any]] = {
    "id": _whole,
    "protocol": _whole,
    "mode": _mode,
    "player": _text,
    "at": lambda value: _text(value) if isinstance(value, str) else _point(value),
    "resume": _text,
    "radius_m": lambda value: _number(value, *RADIUS_M),
    "pose_hz": lambda value: _number(value, *POSE_HZ),
    "events": lambda value: value if isinstance(value, bool) else _texts(value),
    "overlays": _texts,
    "centre": _point,
    "command": _text,
    "arguments": _arguments,
    "paused": _flag,
    "name": _text,
}

# Kind, flags, count, frame, the centre's x and y in centimetres, the camera's facing and its fov.
POSES_HEADER = struct.Struct("<BBHIiiHH")
PACKED_POSE = np.dtype(
    [
        ("slot", "<u2"),
        ("x", "<i2"),  # Centimetres from the centre.
        ("y", "<i2"),
        ("heading", "<u2"),
        ("speed", "u1"),
        ("level", "i1"),
        ("activity", "u1"),
        ("look", "u1"),  # Tier in bits 0-1, representation in 2-3, overlay in 4-7.
    ]
)
POSE = np.dtype(
    [("slot", "i8"), *((name, "f8") for name in ("x", "y", "heading", "speed"))]
    + [(name, "i8") for name in ("level", "activity", "tier", "representation", "overlay")]
)
STEPS_PER_M = 100
STEPS_PER_DEGREE = 65536 / 360
STEPS_PER_MPS = 5
_FADED = 1


@attrs.frozen(eq=False)
class Poses:
    """One whole POSES frame, in the city's metres and degrees."""

    frame: int
    x: float  # The centre: the client's camera, or where it watches.
    y: float
    facing: float
    fov: float
    faded: bool  # After a start or a cut. Anything may change while it is.
    rows: NDArray[np.void]  # With the columns of `POSE`.


def encode_poses(poses: Poses, slots: NDArray[Any]) -> bytes:
    """The rows need no `slot` column. Everything lies on one grid, so the still stay still."""
    rows, x, y = poses.rows, round(poses.x * STEPS_PER_M), round(poses.y * STEPS_PER_M)
    packed = np.empty(len(rows), PACKED_POSE)
    packed["slot"], packed["activity"], packed["level"] = slots, rows["activity"], rows["level"]
    packed["x"] = np.rint(rows["x"] * STEPS_PER_M) - x
    packed["y"] = np.rint(rows["y"] * STEPS_PER_M) - y
    packed["heading"] = np.rint(rows["heading"] * STEPS_PER_DEGREE).astype(np.int64)  # It wraps.
    packed["speed"] = np.minimum(np.rint(np.abs(rows["speed"]) * STEPS_PER_MPS), 255)
    packed["look"] = rows["tier"] | rows["representation"] << 2 | rows["overlay"] << 4
    facing = round(poses.facing * STEPS_PER_DEGREE) % 65536
    fov = min(round(poses.fov * STEPS_PER_DEGREE), 65535)
    numbers = Binary.POSES, _FADED * poses.faded, len(rows), poses.frame, x, y, facing, fov
    return POSES_HEADER.pack(*numbers) + packed.tobytes()


def decode_poses(data: bytes) -> Poses:
    if len(data) < POSES_HEADER.size or data[0] != Binary.POSES:
        raise ProtocolError("bad_frame", "this is no POSES frame")
    _, flags, count, frame, x, y, facing, fov = POSES_HEADER.unpack_from(data)
    if len(data) != POSES_HEADER.size + count * PACKED_POSE.itemsize:
        raise ProtocolError("bad_frame", f"{len(data)} bytes do not hold {count} poses")
    packed, rows = np.frombuffer(data, PACKED_POSE, count, POSES_HEADER.size), np.empty(count, POSE)
    for name in ("slot", "level", "activity"):
        rows[name] = packed[name]
    rows["x"] = (packed["x"].astype(np.int64) + x) / STEPS_PER_M
    rows["y"] = (packed["y"].astype(np.int64) + y) / STEPS_PER_M
    rows["heading"] = packed["heading"] / STEPS_PER_DEGREE
    rows["speed"] = packed["speed"] / STEPS_PER_MPS
    look = packed["look"]
    rows["tier"], rows["representation"], rows["overlay"] = look & 3, look >> 2 & 3, look >> 4
    angles = facing / STEPS_PER_DEGREE, fov / STEPS_PER_DEGREE
    return Poses(frame, x / STEPS_PER_M, y / STEPS_PER_M, *angles, bool(flags & _FADED), rows)
