"""Why: from a record about someone, back along its causes."""

from vw.explain.answer import Explanation, chain_text, chain_to, explanation, sentence, spaced
from vw.explain.evidence import Evidence
from vw_runtime import InputError, Record
from vw_runtime.core.records import Query

_MOST_EARLIER = 3


def why(
    evidence: Evidence, entity: str, at: float | None, event: str | None, id: int | None
) -> Explanation:
    until = evidence.until(at)
    if event is not None:
        evidence.terms.require(event)
        if evidence.terms.events[event].trace_only:
            raise InputError(f"{event} is only in the trace; ask why not instead")
    latest = {r.event: r for r in evidence.story(Query(event, entity, id=id, to_time=until))}
    if not latest:
        if id is not None:
            raise InputError(f"id: there is no record {id} about {entity!r} by {until:.2f} s")
        later = evidence.first(Query(event, entity))
        summary = f"The story has no {event or 'record'} about {entity} by {until:.2f} s."
        notes = [f"The first is at {later.time:.2f} s."] if later else []
        return explanation(evidence, entity, None, summary, [], notes)
    record, *others = sorted(latest.values(), key=lambda each: -(each.id or 0))
    chain = chain_to(evidence, record)
    reason = f" ({spaced(record.reason)})" if record.reason else ""
    summary = f"At {record.time:.2f} s, {sentence(evidence, record)}{reason}."
    more = _earlier(evidence, others, chain)
    return explanation(evidence, entity, record.reason, summary, chain, more=more)


def _earlier(evidence: Evidence, others: list[Record], shown: list[Record]) -> list[str]:
    """The last word on each other matter, so that a tier change does not hide a flight."""
    terms, told, blocks = evidence.terms, {record.id for record in shown}, list[str]()
    for record in others:
        is_outcome = terms.denials.get(record.event) or record.event in terms.denying
        if (
            not told & {record.id, record.cause}
            and (is_outcome or record.cause)
            and len(blocks) < _MOST_EARLIER
        ):
            chain = chain_to(evidence, record)
            told |= {each.id for each in chain}
            blocks.append(f"Before that:\n{chain_text(evidence, chain)}")
    return blocks
