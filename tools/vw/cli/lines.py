"""Records and results as lines of text or JSON."""

import json
import zlib
from typing import Any

import attrs
import orjson

from vw.wording import printable, show, show_fields
from vw_runtime import Record

_DIM, _BOLD, _YELLOW = "2", "1", "33"
_EVENT_COLOURS = ("32", "34", "35", "36")
_ENTITY_WIDTH = 14


def print_json(value: Any) -> None:
    text = orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    # Escaped, it is the same JSON under any console encoding, and cannot steer a terminal.
    print(text if text.isascii() else json.dumps(orjson.loads(text), separators=(",", ":")))


def record_json(record: Record) -> dict[str, Any]:
    return attrs.asdict(record, recurse=False)


def record_line(record: Record, *, event_width: int = 17, colour: bool = False) -> str:
    """Time, id, event, entity, reason, fields and cause. A family of events shares a colour."""
    number = "trace" if record.id is None else f"#{record.id}"
    event = printable(record.event)
    family = zlib.crc32(event.partition(".")[0].encode()) % len(_EVENT_COLOURS)
    parts = (
        (f"{record.time:8.2f} {number:>7}", 17, _DIM),
        (event, event_width, _DIM if record.id is None else _EVENT_COLOURS[family]),
        (show(record.entity) if record.entity else "", _ENTITY_WIDTH, _BOLD),
        (f"({printable(record.reason)})" if record.reason else "", 0, _YELLOW),
        (show_fields(record.fields), 0, ""),
        (f"<- #{record.cause}" if record.cause else "", 0, _DIM),
    )
    cells = (
        (f"\x1b[{code}m{text}\x1b[0m" if colour and code and text else text)
        + " " * (width - len(text))
        for text, width, code in parts
    )
    return " ".join(filter(None, cells)).rstrip()
