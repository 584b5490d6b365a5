"""`vw log`."""

import sys
from collections.abc import Iterable
from pathlib import Path

from vw.cli.exits import tell
from vw.cli.lines import print_json, record_json, record_line
from vw.cli.reporting import reporting
from vw.recording.reader import Recording
from vw_runtime import InputError, Record
from vw_runtime.core.errors import unknown_name
from vw_runtime.core.records import Query
from vw_runtime.core.vocabulary import generated_like, may_be_generated


def log(path: Path, query: Query, trace: bool, as_json: bool) -> None:
    with Recording(path) as recording:
        _check(recording, query, trace)
        if not trace:
            _print(recording.story(query), as_json)
            return
        from vw.recording.replay import traced  # Only this needs the simulation.

        with reporting(bars=not sys.stdout.isatty()) as progress:
            _print(traced(recording, query, None, progress), as_json)


def _check(recording: Recording, query: Query, trace: bool) -> None:
    """A misspelt filter is an error, not an empty result."""
    source = recording.path
    if query.event is not None and query.event not in recording.events:
        raise InputError(
            f"{source}: --event: {unknown_name('event', query.event, recording.events)}"
        )
    if query.event in recording.trace_only and not trace:
        raise InputError(f"{source}: --event: {query.event} is only in the trace; add --trace")
    reasons = recording.reasons.get(query.event or "")
    if query.reason is not None and reasons is not None and query.reason not in reasons:
        raise InputError(f"{source}: --reason: {unknown_name('reason', query.reason, reasons)}")
    entity, stems = query.entity, recording.name_stems
    if entity is not None and not (may_be_generated(entity, stems) or recording.mentions(entity)):
        known = [*recording.entities(), *generated_like(entity, stems)]
        raise InputError(f"{source}: --entity: {unknown_name('entity', entity, known)}")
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
