"""`vw log`."""

import sys
from collections.abc import Iterable
from pathlib import Path

from vw.cli.exits import tell
from vw.cli.lines import print_json, record_json, record_line
from vw.cli.reporting import reporting
from vw.recording.reader import Recording
from vw.slices.names import may_be_generated
from vw_runtime import InputError, Record
from vw_runtime.core.errors import unknown_name
from vw_runtime.core.records import Query


def log(path: Path, query: Query, trace: bool, as_json: bool) -> None:
    with Recording(path) as recording:
        _check(recording, query)
        if not trace:
            _print(recording.story(query), as_json)
            return
        from vw.recording.replay import traced  # Only this needs the simulation.

        with reporting(bars=not sys.stdout.isatty()) as progress:
            _print(traced(recording, query, None, progress), as_json)


def _check(recording: Recording, query: Query) -> None:
    """A misspelt filter is an error, not an empty result."""
    source = recording.path
    if query.event is not None and query.event not in recording.events:
        raise InputError(
            f"{source}: --event: {unknown_name('event', query.event, recording.events)}"
        )
    entity = query.entity
    if entity is not None and not (may_be_generated(entity, ()) or recording.mentions(entity)):
        raise InputError(
            f"{source}: --entity: {unknown_name('entity', entity, recording.entities())}"
        )
    for flag, time in (("--from", query.from_time), ("--to", query.to_time)):
        if time is not None and not time >= 0:
            raise InputError(f"{flag}: must be 0 or more seconds, not {time:g}")
    if query.to_time is not None and (query.from_time or 0) > query.to_time:
        raise InputError("--from is later than --to; swap them")


def _print(records: Iterable[Record], as_json: bool) -> None:
    record = None
    for record in records:
        if as_json:
            print_json(record_json(record))
        else:
            print(record_line(record))
    if record is None:
        tell("no records match")
