"""How two stories differ. Records are matched by what they say: one more renumbers the rest."""

import heapq
import itertools
from collections import Counter
from collections.abc import Iterator

import attrs
import orjson

from vw.recording.reader import Recording
from vw_runtime import Record
from vw_runtime.core.records import Query

_MOST_RECORDS_KEPT = 10


@attrs.frozen
class Unmatched:
    side: str  # `left` or `right`: the run that has it.
    record: Record


@attrs.frozen
class EventCount:
    event: str
    left: int
    right: int
    only_left: int
    only_right: int


@attrs.frozen
class StoryChanges:
    first: tuple[Unmatched, ...]
    counts: tuple[EventCount, ...]  # Of the events that have unmatched records.


def story_changes(left: Recording, right: Recording) -> StoryChanges:
    """Over the time that both runs cover, a moment at a time, so memory does not grow."""
    query = Query(to_time=min(left.seconds, right.seconds))
    merged = heapq.merge(_told(left, "left", query), _told(right, "right", query), key=_time)
    first: list[Unmatched] = []
    counts: Counter[tuple[str, str]] = Counter()
    for _, moment in itertools.groupby(merged, key=_time):
        entries = [(told, _content(told.record)) for told in moment]
        unclaimed = Counter((told.side, content) for told, content in entries)
        for told, content in entries:
            counts[told.record.event, told.side] += 1
            counterpart = "right" if told.side == "left" else "left", content
            unclaimed[counterpart] -= 1
            if unclaimed[counterpart] < 0:
                counts[told.record.event, f"only_{told.side}"] += 1
                if len(first) < _MOST_RECORDS_KEPT:
                    first.append(told)
    columns = "left", "right", "only_left", "only_right"
    events = sorted({event for event, column in counts if column.startswith("only")})
    rows = (EventCount(event, *(counts[event, column] for column in columns)) for event in events)
    return StoryChanges(tuple(first), tuple(rows))


def _told(recording: Recording, side: str, query: Query) -> Iterator[Unmatched]:
    return (Unmatched(side, record) for record in recording.story(query))


def _time(told: Unmatched) -> float:
    return told.record.time


def _content(record: Record) -> bytes:
    parts = record.event, record.entity, record.reason, record.fields
    return orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)
