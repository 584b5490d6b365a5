"""The journal: why things happened, as structlog records on a logger that the world owns.

Story records are always made; their count and their running digest are state. Trace records
(every refusal, every miss) are made only while `tracing` is on, and change nothing.
"""

import logging
import math
from collections.abc import Callable
from numbers import Real
from typing import Any

import attrs
import orjson
import structlog
import xxhash
from structlog.typing import EventDict

from vw_runtime.core.clock import Clock
from vw_runtime.core.errors import InputError
from vw_runtime.core.records import MemoryStore, Query, Record, Store
from vw_runtime.core.tuning import Settings, setting
from vw_runtime.core.vocabulary import Vocabulary

_FIELD_ENCODING = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_SORT_KEYS
_Logger: Any = structlog.make_filtering_bound_logger(logging.DEBUG)


@attrs.frozen
class JournalSettings(Settings):
    registered_as = "journal"

    keep_records: int = setting(100_000, "Records kept in memory when nothing records.", low=1)


class _Sink:
    """The end of the logger's chain: structlog calls the method named after the level."""

    def __init__(self, receive: Callable[[Record], None]) -> None:
        self.info = self.debug = receive


class Journal:
    def __init__(self, clock: Clock, vocabulary: Vocabulary, keep_records: int) -> None:
        self.store: Store = MemoryStore(keep_records)
        self.tracing = False
        # Whom `why_not` is asking about. Refusals too many to trace for all are traced for them.
        self.watched: str | None = None
        self.check_entity: Callable[[str], object] | None = None  # Raises for a misspelt name.
        self.last_id = 0
        self.digest = 0
        self._clock = clock
        self._vocabulary = vocabulary
        self._listeners: list[Callable[[Record], None]] = []
        self._logger = _Logger(_Sink(self._receive), [self._make_record], {})

    def story(
        self,
        event: str,
        entity: str | None = None,
        reason: str | None = None,
        cause: int | None = None,
        **fields: Any,
    ) -> int:
        """Write a story record with JSON-like fields; returns its id, for use as a cause."""
        self._logger.info(event, entity=entity, reason=reason, cause=cause, fields=fields)
        return self.last_id

    def trace(
        self,
        event: str,
        entity: str | None = None,
        reason: str | None = None,
        cause: int | None = None,
        **fields: Any,
    ) -> None:
        """Write a trace record. Test `tracing` first if gathering the fields costs anything."""
        if self.tracing:
            self._logger.debug(event, entity=entity, reason=reason, cause=cause, fields=fields)

    def find(
        self,
        event: str | None = None,
        *,
        entity: str | None = None,
        reason: str | None = None,
        cause: int | None = None,
        id: int | None = None,
        from_time: float | None = None,
        to_time: float | None = None,
        **fields: Any,
    ) -> list[Record]:
        """The matching records, oldest first. Other keywords match the event's fields."""
        for name, time in (("from_time", from_time), ("to_time", to_time)):
            if time is not None and not (isinstance(time, Real) and math.isfinite(time)):
                raise InputError(f"{name} must be a finite number of seconds, not {time!r}")
        self._vocabulary.check_fields(event, fields)
        for part, value in {"reason": reason, **fields}.items():
            if value is not None:
                self._vocabulary.check_wanted(event, part, value)
        query = Query(event, entity, reason, cause, id, from_time, to_time, fields)
        found = list(self.store.find(query))
        if not found:
            self._check_could_match(event, entity)
        return found

    def subscribe(self, listener: Callable[[Record], None]) -> None:
        """Call `listener` with each new record. It must only observe."""
        self._listeners.append(listener)

    def unsubscribe(self, listener: Callable[[Record], None]) -> None:
        self._listeners.remove(listener)

    def _check_could_match(self, event: str | None, entity: str | None) -> None:
        if event is not None and self._vocabulary.events[event].trace_only and not self.tracing:
            raise InputError(f"{event} is only written to the trace; run with trace=True")
        if entity is not None and self.check_entity is not None:
            try:
                self.check_entity(entity)
            except InputError:
                if not list(self.store.find(Query(entity=entity))):
                    raise

    def _make_record(
        self, _sink: object, level: str, entry: EventDict
    ) -> tuple[tuple[Record], dict[str, Any]]:
        event, entity, reason = entry["event"], entry["entity"], entry["reason"]
        cause, fields, frame = entry["cause"], entry["fields"], self._clock.frame
        self._vocabulary.check_written(event, level == "info", reason, fields)
        record_id = None
        if level == "info":
            text = orjson.dumps(
                (frame, event, entity, reason, cause, fields), None, _FIELD_ENCODING
            )
            self.digest = xxhash.xxh3_64_intdigest(text, self.digest)
            record_id = self.last_id = self.last_id + 1
        time = self._clock.time
        return (Record(record_id, frame, time, event, entity, reason, cause, fields),), {}

    def _receive(self, record: Record) -> None:
        self.store.keep(record)
        for listener in tuple(self._listeners):  # One may unsubscribe as it is called.
            listener(record)
