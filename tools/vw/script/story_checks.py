"""Expectations about the story, judged as it streams past, in bounded memory."""

import bisect

import attrs

from vw.script.check import Check
from vw.slices.model import CausedBy, Count, Never, Pattern, Sequence
from vw.wording import show_fields
from vw_runtime import Record, World

_MOST_SHOWN = 3
_MOST_DESCENDANTS = 200_000
_TIME_SLACK_S = 1e-9


def describe(record: Record) -> str:
    details = show_fields({"entity": record.entity, "reason": record.reason, **record.fields})
    return f"{record.event} ({details}) at {record.time:.2f} s"


def note_near_miss(misses: list[str], pattern: Pattern, record: Record) -> None:
    """Keep the last few records that missed `pattern` narrowly, and any refused command."""
    entity = pattern.values.get("entity")
    if record.event == "command.refused" or (
        record.entity == entity if entity else record.event == pattern.event
    ):
        misses.append(describe(record))
        del misses[:-_MOST_SHOWN]
    elif record.event == pattern.event and not misses:
        misses.append(describe(record))


def seen_instead(misses: list[str]) -> str:
    return f"seen instead: {'; '.join(misses)}" if misses else "nothing like it was seen"


@attrs.define
class SequenceCheck(Check):
    # For each number of links matched, the latest time at which such a chain began. A later
    # beginning is never worse, so these few numbers stand for every chain.
    began: list[float] = attrs.Factory(list)
    last_link: str = ""
    too_late: str = ""
    misses: list[str] = attrs.Factory(list)

    def see(self, wanted: Sequence, record: Record) -> None:
        links, reached = wanted.sequence, len(self.began)
        if reached == len(links):
            return
        if not links[reached].matches(record):
            note_near_miss(self.misses, links[reached], record)
        for link in range(reached, -1, -1):  # Backwards, so that a record serves one link only.
            if links[link].matches(record):
                self._extend(wanted, link, record)

    def _extend(self, wanted: Sequence, link: int, record: Record) -> None:
        began = self.began[link - 1] if link else record.time if wanted.sequence[1:] else 0.0
        is_new = link == len(self.began)
        if wanted.within is not None and record.time - began > wanted.within + _TIME_SLACK_S:
            if is_new and not self.too_late:
                self.too_late = f"{describe(record)}, after {record.time - began:.2f} s"
                self.time = record.time
        elif is_new:
            self.began.append(began)
            self.last_link, self.too_late, self.misses = describe(record), "", []
            self.time = record.time
        else:
            self.began[link] = began

    def verdict(self, wanted: Sequence, world: World) -> tuple[bool, str]:
        links, reached = wanted.sequence, len(self.began)
        if reached == len(links):
            return True, f"completed by {self.last_link}"
        link = f"link {reached + 1} of {len(links)}, {links[reached]},"
        if self.too_late:
            return False, f"{link} came too late: {self.too_late}"
        broken = f"did not follow {self.last_link}" if reached else "never happened"
        return False, f"{link} {broken}; {seen_instead(self.misses)}"

    def awaited(self, wanted: Sequence) -> Pattern | None:
        return None if self.too_late else wanted.sequence[len(self.began)]


@attrs.define
class NeverCheck(Check):
    times: int = 0
    first: str = ""
    given: bool = False
    misses: list[str] = attrs.Factory(list)

    def see(self, wanted: Never, record: Record) -> None:
        if wanted.never.matches(record):
            if not self.times:
                self.first, self.time = describe(record), record.time
            self.times += 1
        if wanted.given and not self.given:
            self.given = wanted.given.matches(record)
            note_near_miss(self.misses, wanted.given, record)

    def verdict(self, wanted: Never, world: World) -> tuple[bool, str]:
        if self.times:
            return False, f"it happened {_times(self.times)}, first as {self.first}"
        if wanted.given and not self.given:
            return False, f"the given {wanted.given} never happened; {seen_instead(self.misses)}"
        return True, "it never happened"

    def awaited(self, wanted: Never) -> Pattern | None:
        return None if self.times else wanted.given


@attrs.define
class CountCheck(Check):
    times: int = 0
    one_too_many: str = ""
    misses: list[str] = attrs.Factory(list)

    def see(self, wanted: Count, record: Record) -> None:
        if wanted.count.matches(record):
            if self.times in (wanted.exactly, wanted.at_most):
                self.one_too_many, self.time = describe(record), record.time
            self.times += 1
        elif not wanted.allows(self.times) and not self.one_too_many:
            note_near_miss(self.misses, wanted.count, record)

    def verdict(self, wanted: Count, world: World) -> tuple[bool, str]:
        happened = f"it happened {_times(self.times)}"
        if wanted.allows(self.times):
            return True, happened
        if self.one_too_many:
            return False, f"{happened}; the first too many was {self.one_too_many}"
        return False, f"only {_times(self.times)}; {seen_instead(self.misses)}"

    def awaited(self, wanted: Count) -> Pattern | None:
        return None if self.one_too_many else wanted.count


@attrs.define
class CauseCheck(Check):
    descendants: list[int] = attrs.Factory(list)  # Of the cause, itself included; rising ids.
    forgotten_to: int = 0
    times: int = 0
    stray: str = ""
    misses: list[str] = attrs.Factory(list)

    def see(self, wanted: CausedBy, record: Record) -> None:
        index = bisect.bisect_left(self.descendants, record.cause or 0)
        descends = self.descendants[index : index + 1] == [record.cause]
        if wanted.event.matches(record):
            self.times += 1
            if not descends and not self.stray:
                self.stray = f"{describe(record)} {self._why_stray(wanted, record)}"
                self.time = record.time
        elif not self.times:
            note_near_miss(self.misses, wanted.event, record)
        if record.id is not None and (descends or wanted.caused_by.matches(record)):
            self.descendants.append(record.id)
            if len(self.descendants) > _MOST_DESCENDANTS:
                self.forgotten_to = self.descendants[_MOST_DESCENDANTS // 2 - 1]
                del self.descendants[: _MOST_DESCENDANTS // 2]

    def _why_stray(self, wanted: CausedBy, record: Record) -> str:
        if record.cause is None:
            return "has no cause"
        if record.cause <= self.forgotten_to:
            return f"was caused by record {record.cause}, which is too far back to trace"
        return f"was caused by record {record.cause}, which does not lead to {wanted.caused_by}"

    def verdict(self, wanted: CausedBy, world: World) -> tuple[bool, str]:
        if not self.times:
            return False, f"{wanted.event} never happened; {seen_instead(self.misses)}"
        return not self.stray, self.stray or f"it happened {_times(self.times)}, always so caused"

    def awaited(self, wanted: CausedBy) -> Pattern | None:
        return None if self.times else wanted.event


def _times(number: int) -> str:
    return "once" if number == 1 else f"{number} times"
