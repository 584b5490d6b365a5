"""The layout of a recording. Any change to it needs a new `FORMAT_VERSION`."""

import zlib
from collections.abc import Sequence
from typing import Any

import orjson

APPLICATION_ID = int.from_bytes(b"VWRC")
FORMAT_VERSION = 1
SEALED_TABLES = ("meta", "commands", "story")  # Plain rows. The blobs have checksums of their own.
TABLES = (*SEALED_TABLES, "city", "timetable", "tiles", "digests", "keyframes", "track", "costs")

# The shapes that readers rely on. `[x]` is a list of x, and `{str: x}` has x under every key.
_META_SHAPES: dict[str, Any] = {
    "simulation": int,
    "name": str,
    "slice": {"seed": int, "city": dict, "actor": [dict]},
    "tuning": dict,
    "plugins": [str],
    "hz": int,
    "subsystems": [str],
    "events": {str: [str]},
    "trace_only": [str],
    "reasons": {str: [str]},
    "name_stems": [str],
    "codes": {str: [str]},
    "outcomes": [{"expectation": str, "passed": bool, "time": int | float}],
}

CREATE = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL, crc INTEGER NOT NULL);
CREATE TABLE city (bake BLOB NOT NULL);
CREATE TABLE timetable (trips BLOB NOT NULL);
CREATE TABLE tiles (recipe TEXT PRIMARY KEY, tiles BLOB NOT NULL);
CREATE TABLE commands (
    frame INTEGER NOT NULL, position INTEGER NOT NULL, command TEXT NOT NULL,
    arguments TEXT NOT NULL, cause INTEGER, crc INTEGER NOT NULL, PRIMARY KEY (frame, position)
) WITHOUT ROWID;
CREATE TABLE digests (
    first_frame INTEGER PRIMARY KEY, last_frame INTEGER NOT NULL, block BLOB NOT NULL
);
CREATE TABLE keyframes (frame INTEGER PRIMARY KEY, digest TEXT NOT NULL, world BLOB NOT NULL);
CREATE TABLE track (
    first_frame INTEGER PRIMARY KEY, last_frame INTEGER NOT NULL, block BLOB NOT NULL
);
CREATE TABLE costs (frame INTEGER PRIMARY KEY, phases TEXT NOT NULL);
CREATE TABLE story (
    id INTEGER PRIMARY KEY, frame INTEGER NOT NULL, event TEXT NOT NULL,
    entity TEXT, reason TEXT, cause INTEGER, fields TEXT NOT NULL, crc INTEGER NOT NULL
);
CREATE INDEX story_by_frame ON story (frame);
CREATE INDEX story_by_event ON story (event);
CREATE INDEX story_by_entity ON story (entity) WHERE entity IS NOT NULL;
CREATE INDEX story_by_cause ON story (cause) WHERE cause IS NOT NULL;
"""


def sealed(row: Sequence[Any]) -> tuple[Any, ...]:
    """The row with its `crc`, which is signed so that SQLite keeps it in four bytes."""
    return *row, zlib.crc32(orjson.dumps(row)) - (1 << 31)


def unsealed(row: tuple[Any, ...]) -> tuple[Any, ...]:
    """The row without its `crc`. Raises `ValueError` if that is wrong."""
    if sealed(row[:-1]) != row:
        raise ValueError(f"the row of {row[0]!r} fails its checksum")
    return row[:-1]


def check_meta(meta: dict[str, Any]) -> None:
    """Raises `ValueError` for a value of the wrong shape, which its checksum cannot show."""
    for key, shape in _META_SHAPES.items():
        if key in meta and not _fits(meta[key], shape):
            raise ValueError(f"its {key!r} is malformed")


def _fits(value: object, shape: Any) -> bool:
    if isinstance(shape, list):
        return isinstance(value, list) and all(_fits(each, shape[0]) for each in value)
    if not isinstance(shape, dict):
        return isinstance(value, shape)
    if not isinstance(value, dict):
        return False
    wanted = dict.fromkeys(value, shape[str]) if str in shape else shape
    return all(_fits(value.get(key), inner) for key, inner in wanted.items())
