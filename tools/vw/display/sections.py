"""One inspector section's rows, merged from the story and from what its functions said."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from vw.display.gaps import filled
from vw.display.model import Rows
from vw.display.watchers import InspectorWatcher, Said
from vw.recording.reader import Recording
from vw_runtime import InputError, Inspector, Record
from vw_runtime.core.display import StoryRow
from vw_runtime.core.errors import unknown_name
from vw_runtime.core.records import Query


def told(recording: Recording, story_rows: Sequence[StoryRow], last_frame: int) -> Iterator[Said]:
    events = list(dict.fromkeys(row.event for row in story_rows))
    if not events:
        return
    for event in events:
        if event not in recording.events:
            raise InputError(unknown_name("event", event, recording.events))
    latest: dict[str, dict[str, str]] = {}
    query = Query(to_time=last_frame / recording.hz)
    for record in recording.story(query, also=[("event = ?", events)]):
        if record.entity is None:
            continue
        rows = dict(latest.get(record.entity, {}))
        set_rows(rows, story_rows, record)
        latest[record.entity] = rows
        yield Said(record.frame, record.entity, rows)


def set_rows(rows: dict[str, str], story_rows: Sequence[StoryRow], record: Record) -> None:
    """Bring the `rows` of a record's entity up to date with it."""
    for row in story_rows:
        if row.event == record.event and record.fits(row.where):
            label = filled(row.label, record)
            if row.replaces is None or rows.get(label) == filled(row.replaces, record):
                rows[label] = filled(row.value, record)


def merged(
    inspector: Inspector, watcher: InspectorWatcher, story: Sequence[Said], frames: range
) -> Iterator[tuple[str, Rows]]:
    """Each change, with the name of whom it is about."""
    by_name: dict[str, list[tuple[int, int, Mapping[str, str]]]] = defaultdict(list)
    for rank, source in enumerate((watcher.once, story, watcher.changes)):
        for said in source:
            if said.frame <= frames[-1]:
                by_name[said.name].append((max(said.frame, frames[0]), rank, said.rows))
    for name, changes in by_name.items():
        changes.sort(key=lambda change: change[0])
        by_rank: dict[int, Mapping[str, str]] = {0: {}, 1: {}, 2: {}}
        shown: dict[str, str] = {}
        for frame, together in itertools.groupby(changes, key=lambda change: change[0]):
            by_rank.update((rank, rows) for _, rank, rows in together)
            if (rows := {**by_rank[0], **by_rank[1], **by_rank[2]}) != shown:
                yield name, Rows(frame, inspector.name, shown := rows)
