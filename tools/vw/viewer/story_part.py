"""The story in the words of `vw why`."""

from typing import Any

from vw.explain.answer import decided_by, sentence, spaced
from vw.explain.recorded import evidence_of
from vw.recording.reader import Recording
from vw.story import place_of
from vw_runtime.core.records import Query


def story_part(recording: Recording, frames: range) -> dict[str, list[Any]]:
    """The records of these frames and all that led to them, a column at a time, by id."""
    evidence = evidence_of(recording)
    query = Query(from_time=frames[0] / recording.hz, to_time=frames[-1] / recording.hz)
    told = {record.id: record for record in recording.story(query)}
    for record in list(told.values()):
        while record.cause not in told and (cause := evidence.cause_of(record)):
            record = told[cause.id] = cause
    records = sorted(told.values(), key=lambda record: record.id or 0)
    return {
        "id": [record.id for record in records],
        "time": [record.time for record in records],
        "event": [record.event for record in records],
        "entity": [record.entity for record in records],
        "reason": [spaced(record.reason) for record in records],
        "cause": [record.cause for record in records],
        "says": [sentence(evidence.terms, record) for record in records],
        "decidedBy": [decided_by(record, recording.tuning) for record in records],
        "place": [place_of(record) for record in records],
    }
