"""Asking a recording. Only a question that needs the trace loads the simulation."""

import functools
import os

from vw.errors import DivergenceError
from vw.explain import breaks, causes
from vw.explain.answer import Explanation
from vw.explain.evidence import Evidence, NoTraceError
from vw.explain.terms import HEADER_KEY, Terms
from vw.recording.reader import Recording
from vw_runtime import InputError, Record, Registry
from vw_runtime.core.errors import unknown_name
from vw_runtime.core.records import Query
from vw_runtime.core.vocabulary import generated_like, may_be_generated


def why(
    path: str | os.PathLike[str],
    entity: str,
    *,
    at: float | None = None,
    event: str | None = None,
    id: int | None = None,
) -> Explanation:
    """The causes of the last record about `entity` by the time `at`, or of the one chosen."""
    with Recording(path) as recording:
        return causes.why(_evidence(recording, entity, None), entity, at, event, id)


def why_not(
    path: str | os.PathLike[str],
    entity: str,
    what: str,
    *,
    at: float | None = None,
    event: str | None = None,
    registry: Registry | None = None,
) -> Explanation:
    """The link that broke on the way to `what`: an event, or a choice that an event declares."""
    with Recording(path) as recording:
        evidence = _evidence(recording, entity, registry)
        return breaks.why_not(evidence, entity, evidence.terms.goal(what, event), at)


def _evidence(recording: Recording, entity: str, registry: Registry | None) -> Evidence:
    stems = recording.name_stems
    if not (recording.mentions(entity) or may_be_generated(entity, stems)):
        known = [*recording.entities(), *generated_like(entity, stems)]
        raise InputError(f"{recording.path}: {unknown_name('entity', entity, known)}")
    return evidence_of(recording, registry)


def evidence_of(recording: Recording, registry: Registry | None = None) -> Evidence:
    try:
        terms = Terms(recording.meta.get(HEADER_KEY) or {name: {} for name in recording.events})
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        problem = f"this recording's header is damaged ({error!r}); record it again"
        raise InputError(f"{recording.path}: {problem}") from None
    trace = functools.partial(_trace, recording, registry)
    return Evidence(terms, recording.tuning, recording.seconds, recording.story, trace)


def _trace(
    recording: Recording, registry: Registry | None, entity: str, from_time: float, to_time: float
) -> list[Record]:
    from vw.recording.tracing import traced

    query = Query(entity=entity, from_time=from_time, to_time=to_time)
    try:
        return [record for record in traced(recording, query, registry) if record.id is None]
    except InputError as error:
        raise NoTraceError(str(error)) from None
    except DivergenceError as error:
        raise NoTraceError(f"the code differs, or a plugin does: it {error}") from None
