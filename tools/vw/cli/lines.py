"""Records and results as lines of text or JSON."""

import json
from typing import Any

import attrs
import orjson

from vw.errors import DivergenceError
from vw.wording import printable, show, show_fields
from vw_runtime import Record


def print_json(value: Any) -> None:
    text = orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    # Escaped, it is the same JSON under any console encoding, and cannot steer a terminal.
    print(text if text.isascii() else json.dumps(orjson.loads(text), separators=(",", ":")))


def divergence_json(error: DivergenceError) -> dict[str, Any]:
    where = {"frame": error.frame, "subsystem": error.subsystem, "detail": error.detail}
    return {"passed": False, "divergence": where}


def record_json(record: Record) -> dict[str, Any]:
    return attrs.asdict(record, recurse=False)


def record_line(record: Record) -> str:
    """Time, id, event, entity, reason, fields and cause."""
    number = "trace" if record.id is None else f"#{record.id}"
    parts = (
        f"{record.time:8.2f} {number:>7}  {printable(record.event):<17}",
        show(record.entity) if record.entity else "",
        f"({printable(record.reason)})" if record.reason else "",
        show_fields(record.fields),
        f"<- #{record.cause}" if record.cause else "",
    )
    return " ".join(filter(None, parts)).rstrip()
