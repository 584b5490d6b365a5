"""One wait for a story record, and what to say if it never comes."""

from collections.abc import Iterable

import attrs

from vw.errors import ExpectationError
from vw.explain.answer import Explanation
from vw.script.story_checks import describe, note_near_miss, seen_instead
from vw.slices.model import Pattern
from vw_runtime import Record


@attrs.define
class Wait:
    pattern: Pattern
    began_s: float
    found: Record | None = None
    unread: list[Record] = attrs.Factory(list)  # What came after `found`.
    _misses: list[str] = attrs.Factory(list)

    def see(self, record: Record) -> None:
        if record.id is None:
            return
        if self.found is not None:
            self.unread.append(record)
        elif self.pattern.matches(record):
            self.found = record
        else:
            note_near_miss(self._misses, self.pattern, record)

    def failure(
        self, now_s: float, story: Iterable[Record], link: Explanation | None
    ) -> ExpectationError:
        earlier = [record for record in story if self.pattern.matches(record)]
        already = f"; before the wait there was {describe(earlier[-1])}" if earlier else ""
        span = f"from {self.began_s:.2f} s to {now_s:.2f} s"
        text = f"{self.pattern} did not happen {span}; {seen_instead(self._misses)}{already}"
        return ExpectationError(f"{text}\n\n{link}" if link else text)
