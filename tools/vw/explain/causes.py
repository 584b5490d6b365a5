"""Why: from a record about someone, back along its causes."""

import attrs

from vw.explain.answer import Explanation, chain_text, chain_to, explanation, sentence, spaced
from vw.explain.dormancy import WAS_DORMANT, never_woke
from vw.explain.evidence import Evidence
from vw_runtime import InputError, Record
from vw_runtime.core.records import Query

_MOST_EARLIER = 3


def why(
    evidence: Evidence, entity: str, at: float | None, event: str | None, id: int | None
) -> Explanation:
    until = evidence.until(at)
    goal = None if event is None else evidence.terms.goal(event)
    about = Query(goal.event if goal else None, entity)
    wanted = goal.matches if goal else bool
    records = filter(wanted, evidence.story(attrs.evolve(about, id=id, to_time=until)))
    latest = {record.event: record for record in records}
    if not latest:
        if id is not None:
            raise InputError(f"id: there is no record {id} about {entity!r} by {until:.2f} s")
        summary = f"The story has no {event or 'record'} about {entity} by {until:.2f} s."
        note = "For the reason that something has not happened, ask why not."
        if later := evidence.first(about, wanted):
            note = f"The first is at {later.time:.2f} s."
        elif never_woke(evidence, entity):
            note = f"{entity} {WAS_DORMANT}."
        return explanation(evidence, entity, None, summary, [], [note])
    newest_first = sorted(latest.values(), key=lambda each: -(each.id or 0))
    record, *others = _from_the_end_of_life(evidence, newest_first)
    chain = chain_to(evidence, record)
    reason = f" ({spaced(record.reason)})" if record.reason else ""
    summary = f"At {record.time:.2f} s, {sentence(evidence.terms, record)}{reason}."
    more = _earlier(evidence, others, chain)
    return explanation(evidence, entity, record.reason, summary, chain, more=more)


def _from_the_end_of_life(evidence: Evidence, newest_first: list[Record]) -> list[Record]:
    """Tidying up after someone, such as freeing their seat, must not hide why they went."""
    for index, record in enumerate(newest_first):
        if lifetime := evidence.terms.of(record).lifetime:
            return newest_first[index:] if lifetime == "ends" else newest_first
    return newest_first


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
