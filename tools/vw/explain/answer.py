"""An explanation, and how it reads."""

import fnmatch
import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs

from vw.explain.evidence import Evidence
from vw.explain.terms import Terms
from vw.wording import printable, show, show_fields
from vw_runtime import Record
from vw_runtime.core.decisions import DECISION_FIELDS

_GAP = re.compile(r"\{(\w+)\}")
_UNITS = {"m": "m", "s": "s", "mps": "m/s", "hz": "Hz"}
_NEWEST_LINKS, _OLDEST_LINKS = 12, 6
_MARGIN = " " * 12


@attrs.frozen
class Explanation:
    """`str()` gives the text. `chain` runs from the first cause to the record that answers.

    From `why`, `verdict` is that record's reason. From `why_not`, it is the reason of the link
    that broke, or `happened`, `chose_otherwise`, `absent`, `never_started` or `unknown`.
    """

    entity: str | None
    verdict: str | None
    summary: str  # One line.
    decided_by: str  # The numbers and tuning keys of the last record, if it has any.
    chain: tuple[Record, ...]
    notes: tuple[str, ...]
    text: str

    def __str__(self) -> str:
        return self.text


def explanation(
    evidence: Evidence,
    entity: str | None,
    verdict: str | None,
    summary: str,
    chain: Sequence[Record],
    notes: Sequence[str] = (),
    more: Sequence[str] = (),
) -> Explanation:
    summary, notes = printable(summary), [*map(printable, notes)]
    if dropped := evidence.dropped:
        notes.append(
            f"The journal has dropped its oldest {dropped} records; record the run to keep all."
        )
    blocks = [summary, chain_text(evidence, chain), *more, "\n".join(notes)]
    decided = decided_by(chain[-1], evidence.tuning) if chain else ""
    text = "\n\n".join(filter(None, blocks))
    return Explanation(entity, verdict, summary, decided, tuple(chain), tuple(notes), text)


def chain_to(evidence: Evidence, record: Record) -> list[Record]:
    """Oldest first. A very long chain loses its middle."""
    newest, oldest = [record], deque[Record](maxlen=_OLDEST_LINKS)
    while (cause := evidence.cause_of(record)) is not None:
        (newest if len(newest) < _NEWEST_LINKS else oldest).append(record := cause)
    return [*reversed(oldest), *reversed(newest)]


def chain_text(evidence: Evidence, chain: Sequence[Record]) -> str:
    lines, before = [], None
    for record in chain:
        if record.cause != before:
            lines.append(f"{_MARGIN}... #{record.cause}, and what led to it")
        before = record.id
        number = "trace" if record.id is None else f"#{record.id}"
        tag = printable(" ".join(filter(None, (number, record.event, record.reason))))
        lines.append(f"{record.time:8.2f} s  {sentence(evidence.terms, record)}  [{tag}]")
        lines += (f"{_MARGIN}  {detail}" for detail in _details(evidence, record))
    return "\n".join(lines)


def sentence(terms: Terms, record: Record) -> str:
    values = {**record.fields, "entity": record.entity or "someone", "reason": record.reason}

    def fill(gap: re.Match[str]) -> str:
        value = values.get(gap[1], "?")
        return value if isinstance(value, str) else show(value)

    if says := terms.of(record).says:
        return printable(_GAP.sub(fill, says))
    plain = {name: value for name, value in record.fields.items() if name not in DECISION_FIELDS}
    about = f"{record.entity}: " if record.entity else ""
    return printable(f"{about}{record.event} {show_fields(plain)}".rstrip())


def spaced(reason: str | None) -> str:
    return printable(reason or "").replace("_", " ")


def _details(evidence: Evidence, record: Record) -> Iterator[str]:
    if evidence.terms.of(record).says:  # A sentence has no room for a table of values.
        for name, value in record.fields.items():
            if isinstance(value, Mapping) and value and name not in DECISION_FIELDS:
                yield show_fields(value)
    if decided := decided_by(record, evidence.tuning):
        yield f"{spaced(record.reason)}: {decided}" if record.reason else decided


def decided_by(record: Record, tuning: Mapping[str, Any]) -> str:
    value, limit, unit, odds, key = (record.fields.get(name) for name in DECISION_FIELDS)
    patterns = key.split() if isinstance(key, str) else []
    keys = [found for each in patterns for found in fnmatch.filter(tuning, each)]
    parts = []
    if isinstance(value, int | float) and isinstance(limit, int | float):
        unit = unit or (_UNITS.get(keys[0].rpartition("_")[2]) if keys else None)
        suffix, sign = (
            f" {unit}" if unit else "",
            ">" if value > limit else "<" if value < limit else "=",
        )
        parts.append(f"{show(value)}{suffix} {sign} {show(limit)}{suffix}")
    if isinstance(odds, Mapping):
        ranked = sorted(odds.items(), key=lambda pair: -pair[1])
        parts.append("odds of " + ", ".join(f"{option} {share:.0%}" for option, share in ranked))
    said = ", ".join(k if tuning[k] == limit else f"{k} = {show(tuning[k])}" for k in keys)
    return printable(("; " if odds else ", ").join(filter(None, (*parts, said))))
