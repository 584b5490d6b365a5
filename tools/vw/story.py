"""Story records: their places, their rows in files, and a memory store that forks inherit."""

from collections.abc import Iterable, Sequence
from typing import Any

import orjson

from vw_runtime import Record
from vw_runtime.core.records import MemoryStore


def to_json(value: Any) -> str:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def place_of(record: Record) -> tuple[float, float] | None:
    """Where it happened, if its fields say."""
    x, y = record.fields.get("x"), record.fields.get("y")
    if isinstance(x, int | float) and isinstance(y, int | float):
        return float(x), float(y)
    return None


def to_row(record: Record) -> tuple[Any, ...]:
    head = (record.id, record.frame, record.event, record.entity, record.reason, record.cause)
    return (*head, to_json(record.fields))


def from_row(row: Sequence[Any], hz: int) -> Record:
    record_id, frame, event, entity, reason, cause, fields = row
    return Record(record_id, frame, frame / hz, event, entity, reason, cause, orjson.loads(fields))


class RecentStory(MemoryStore):
    """Starts from the newest records of an earlier run, and counts the rest as dropped."""

    def __init__(self, limit: int, earlier: Iterable[Record] = (), last_id: int = 0) -> None:
        super().__init__(limit)
        self._records.extend(earlier)
        self._kept = last_id

    def newest(self, count: int) -> list[Record]:
        return [record for record in self._records if record.id is not None][-count:]
