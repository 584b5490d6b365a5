"""The records of a recording that pass the filters. A misspelt filter is an error."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import attrs

from vw.recording.filters import Filters, as_glob, fits, is_pattern
from vw.recording.reader import AnyOf, Recording
from vw.story import to_json
from vw_runtime import InputError, Record
from vw_runtime.core.errors import unknown_name
from vw_runtime.core.records import Query
from vw_runtime.core.vocabulary import generated_like, may_be_generated

T = TypeVar("T")


class Search:
    def __init__(self, recording: Recording, filters: Filters, trace: bool) -> None:
        self._recording = recording
        self._filters = filters
        self.events = self._possible_events(trace)
        self._check_reasons()
        for entity in filters.entities:
            self._check_entity(entity)
        self._narrows_events = bool(filters.events or filters.conditions)
        only = _only(filters.entities)
        self.scope = Query(
            entity=None if is_pattern(only or "") else only,
            from_time=filters.from_s,
            to_time=filters.to_s,
        )

    def story(self) -> Iterator[Record]:
        """SQLite passes over most rows that cannot match; `among` has the last word."""
        filters = self._filters
        events = self.events if self._narrows_events else []
        also: list[AnyOf] = [
            ("+id = ?", filters.ids),
            ("+cause = ?", filters.causes),
            ("+event = ?", events),
            ("+entity GLOB ?", [as_glob(each) for each in filters.entities]),
            ("+reason GLOB ?", [as_glob(each) for each in filters.reasons]),
        ]
        also += [
            ("instr(fields, ?)", [to_json(each.text)])
            for each in filters.conditions
            if each.sign == "=" and each.value == each.text and not is_pattern(each.text)
        ]
        indexed = attrs.evolve(
            self.scope, id=_only(filters.ids), cause=_only(filters.causes), event=_only(events)
        )
        return self.among(self._recording.story(indexed, also=[each for each in also if each[1]]))

    def among(self, records: Iterable[Record]) -> Iterator[Record]:
        """Those that match, of records that are already within `scope`."""
        return itertools.islice(filter(self._matches, records), self._filters.limit)

    def _matches(self, record: Record) -> bool:
        filters = self._filters
        return (
            (not self._narrows_events or record.event in self.events)
            and fits(record.entity, filters.entities)
            and fits(record.reason, filters.reasons)
            and (not filters.causes or record.cause in filters.causes)
            and (not filters.ids or record.id in filters.ids)
            and all(condition.holds(record.fields) for condition in filters.conditions)
        )

    def _possible_events(self, trace: bool) -> list[str]:
        declared, patterns = self._recording.events, self._filters.events
        events = [name for name in declared if trace or name not in self._recording.trace_only]
        for pattern in patterns:
            if not any(fits(name, [pattern]) for name in declared):
                raise self._refusal("--event", unknown_name("event", pattern, declared))
            if not any(fits(name, [pattern]) for name in events):
                raise self._refusal("--event", f"{pattern} is only in the trace; add --trace")
        events = [name for name in events if fits(name, patterns)]
        for condition in self._filters.conditions:
            fields = {field for name in events for field in declared[name]}
            if condition.field in ("entity", "event", "reason", "cause", "id") and (
                condition.field not in fields
            ):
                raise self._refusal("--where", f"this is no field; use --{condition.field}")
            if condition.field not in fields:
                raise self._refusal("--where", unknown_name("field", condition.field, fields))
            events = [name for name in events if condition.field in declared[name]]
        return events

    def _check_reasons(self) -> None:
        closed = self._recording.reasons
        if all(event in closed for event in self.events):
            known = {reason for event in self.events for reason in closed[event]}
            for pattern in self._filters.reasons:
                if not any(fits(reason, [pattern]) for reason in known):
                    raise self._refusal("--reason", unknown_name("reason", pattern, known))

    def _check_entity(self, entity: str) -> None:
        recording, stems = self._recording, self._recording.name_stems
        if not (
            is_pattern(entity) or may_be_generated(entity, stems) or recording.mentions(entity)
        ):
            known = [*recording.entities(), *generated_like(entity, stems)]
            raise self._refusal("--entity", unknown_name("entity", entity, known))

    def _refusal(self, flag: str, problem: str) -> InputError:
        return InputError(f"{self._recording.path}: {flag}: {problem}")


def _only(values: Sequence[T]) -> T | None:
    return values[0] if len(values) == 1 else None
