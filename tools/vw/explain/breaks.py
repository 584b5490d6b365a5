"""Why not: find the start of the expected chain, follow it, and name the link that broke."""

import itertools
from collections.abc import Iterator, Sequence

import attrs

from vw.explain.answer import Explanation, chain_to, explanation, sentence, spaced
from vw.explain.dormancy import WAS_DORMANT, is_resident, never_woke
from vw.explain.evidence import Evidence, NoTraceError
from vw.explain.terms import Goal
from vw_runtime import Record
from vw_runtime.core.records import Link, Query

HAPPENED, UNKNOWN, NEVER_STARTED = "happened", "unknown", "never_started"
_TRACED_S = 2.0  # Long enough for a system that works in cycles to have had one.
_MOST_BRANCHES = 50


@attrs.frozen
class _Edge:
    link: Link  # To the earlier event.
    later: str
    earlier_about: str | None  # None is anyone.
    later_about: str | None
    steps_to_goal: int


@attrs.frozen
class _Finding:
    verdict: str
    phrase: str
    record: Record | None = None


def why_not(evidence: Evidence, entity: str | None, goal: Goal, at: float | None) -> Explanation:
    """With no `at`, the attempt that got furthest in the run; otherwise the last one by then."""
    inquiry = _Inquiry(evidence, entity, goal)
    found = inquiry.conclude(at)
    whom = f" for {entity}" if entity else ""
    if found.verdict == HAPPENED:
        summary = f"{goal.label} did happen{whom}, {found.phrase}."
    else:
        summary = f"No {goal.label}{whom}: {found.phrase}."
    unexplained = entity and found.verdict in (UNKNOWN, NEVER_STARTED)
    if unexplained and not evidence.first(Query(entity=entity)):
        inquiry.notes.append(f"The story never mentions {entity}: were they ever in the world?")
    chain = chain_to(evidence, found.record) if found.record else []
    return explanation(evidence, entity, found.verdict, summary, chain, inquiry.notes)


class _Inquiry:
    def __init__(self, evidence: Evidence, entity: str | None, goal: Goal) -> None:
        self.notes: list[str] = []
        self._evidence, self._terms = evidence, evidence.terms
        self._entity, self._goal = entity, goal
        self._edges = list(self._edges_to_goal())

    def _edges_to_goal(self) -> Iterator[_Edge]:
        goal = self._goal
        waiting, seen = [(goal.event, self._entity, list(goal.values.values()), 1)], {goal.event}
        for later, about, wanted, steps in waiting:
            choices = [word for word in wanted if self._terms.events[later].field_for(word)]
            for link in self._terms.before[later]:
                if (
                    choices
                    and isinstance(link.only, Sequence)
                    and not set(choices) & set(link.only)
                ):
                    continue
                earlier_about = None if link.anyone else about
                yield _Edge(link, later, earlier_about, about, steps)
                if link.event not in seen:
                    seen.add(link.event)
                    words = [word for values in link.where.values() for word in values]
                    waiting.append((link.event, earlier_about, words, steps + 1))

    def conclude(self, at: float | None) -> _Finding:
        evidence, goal, until = self._evidence, self._goal, self._evidence.until(at)
        done = evidence.latest(Query(goal.event, self._entity, to_time=until), goal.matches)
        if done and at is None:
            return self._recalled(done, until)
        attempts = self._attempts(until, furthest=at is None)
        if attempts and not (done and (done.id or 0) > (attempts[0].id or 0)):
            found = self._pursue(attempts)
        elif done:
            found = self._refused_since(done, until) or self._recalled(done, until)
        else:
            found = self._unprompted(until, at)
        if found.verdict in (UNKNOWN, NEVER_STARTED):
            found = self._nearest_miss(until, at) or found
        if found.verdict != HAPPENED:
            later = Query(goal.event, self._entity, from_time=until)
            if other := done or evidence.first(later, goal.matches):
                self.notes.append(f"It did happen at {other.time:.2f} s.")
        return found

    def _nearest_miss(self, until: float, at: float | None) -> _Finding | None:
        """Some steps need nothing to lead up to them, so look for a traced denial of any step
        that names what was asked about. Of its reasons, the last declared came nearest."""
        words = list(self._goal.values.values())
        steps = [self._goal.event, *(edge.link.event for edge in self._edges if edge.earlier_about)]
        steps = [
            step
            for step in steps
            for link in self._trace_links([step])
            if any(map(self._terms.events[link.event].field_for, words))
        ]
        if not steps:
            return None
        since = 0.0 if at is None else max(until - _TRACED_S, 0.0)

        def nearness(denial: Record) -> int:
            reasons = self._terms.of(denial).reasons
            return reasons.index(denial.reason) if denial.reason in reasons else -1

        misses = self._traced(steps, since, until)
        return self._denial(max(misses, key=nearness)) if misses else None

    def _recalled(self, done: Record, until: float) -> _Finding:
        """That he was once near is not the whole answer to "why is he not near?"."""
        since = Query(done.event, self._entity, from_time=done.time, to_time=until)
        if (last := self._evidence.latest(since)) and last.id != done.id:
            later = f"Later, at {last.time:.2f} s, {sentence(self._terms, last)}"
            self.notes.append(f"{later}; ask about a time to see how things stood then.")
        return self._outcome(done)

    def _attempts(self, until: float, *, furthest: bool) -> list[Record]:
        """The best, then any others at about its time that got as far."""
        found = []
        for edge in self._edges:
            query = Query(edge.link.event, edge.earlier_about, to_time=until)
            records = (r for r in self._evidence.story(query) if self._fits(edge.link, r))
            if record := max(records, key=lambda each: each.id or 0, default=None):
                found.append((-edge.steps_to_goal * furthest, record.id, record))
        if not found:
            return []
        found.sort(key=lambda f: f[:2], reverse=True)
        (reach, _, best), newest = found[0], max(f[2].time for f in found)
        if newest > best.time:
            self.notes.append(f"A later chance got less far; ask about {newest:.2f} s to see it.")
        return [f[2] for f in found if f[0] == reach and abs(f[2].time - best.time) <= _TRACED_S]

    def _pursue(self, attempts: list[Record]) -> _Finding:
        """An attempt that just stops may be a side branch of one whose end is known."""
        first = self._follow(attempts[0])
        findings = itertools.chain([first], map(self._follow, attempts[1:]))
        return next((found for found in findings if found.verdict != UNKNOWN), first)

    def _fits(self, link: Link, record: Record) -> bool:
        """Where its event has a field for a word that was asked about, it must have that word."""
        term = self._terms.of(record)
        named = [(term.field_for(word), word) for word in self._goal.values.values()]
        agrees = [record.fields.get(field) == word for field, word in named if field]
        return record.fits(link.where) and all(agrees) and (bool(agrees) or not link.alike)

    def _follow(self, record: Record) -> _Finding:
        onward = [edge for edge in self._edges if edge.link.event == record.event]
        if any(self._denies(record, edge.later) for edge in onward):
            return self._denial(record)
        onward = [edge for edge in onward if self._fits(edge.link, record)]
        findings = [
            self._outcome(child) if child.event == self._goal.event else self._follow(child)
            for edge in onward
            for child in itertools.islice(
                self._evidence.story(Query(edge.later, edge.later_about, cause=record.id)),
                _MOST_BRANCHES,
            )
        ]
        if not findings:
            return self._broken_after(record, onward)
        if all(found.verdict == UNKNOWN for found in findings):  # Only side branches went on.
            findings.append(self._broken_after(record, onward))
        return max(findings, key=lambda f: (f.verdict == HAPPENED, f.verdict != UNKNOWN))

    def _outcome(self, record: Record) -> _Finding:
        if not self._goal.matches(record):
            instead = sentence(self._terms, record)
            return _Finding("chose_otherwise", f"something else was chosen: {instead}", record)
        return self._undone(record) or _Finding(HAPPENED, f"at {record.time:.2f} s", record)

    def _undone(self, record: Record) -> _Finding | None:
        """A record is taken back by a denial of its own event that it caused, as a command is."""
        for link in self._terms.denials[record.event]:
            denial = self._evidence.first(Query(link.event, cause=record.id))
            if denial and denial.fits(link.where):
                return self._denial(denial)
        return None

    def _broken_after(self, record: Record, onward: list[_Edge]) -> _Finding:
        if found := self._undone(record):
            return found
        for edge in onward:
            for link in self._terms.denials[edge.later]:
                cause = None if edge.later_about else record.id
                queries = [Query(link.event, edge.later_about, cause=cause, from_time=record.time)]
                if cause and record.entity and not edge.link.anyone:
                    # The next step was theirs, and something else may have stopped them.
                    queries.append(Query(link.event, record.entity, from_time=record.time))
                for denial in itertools.chain(*map(self._evidence.story, queries)):
                    if self._fits(link, denial) and self._answers(denial, record, edge.later):
                        return self._denial(denial)
        own = [edge.later for edge in onward if edge.later_about]
        if own and (found := self._absence(record.time)):
            self.notes.append(f"At {record.time:.2f} s, {sentence(self._terms, record)}.")
            return found
        for denial in self._traced(own, record.time, record.time + _TRACED_S):
            if denial.cause in (record.id, None):
                return self._denial(denial)
        if own and (found := self._absence(self._evidence.seconds)):
            self.notes.append(f"At {record.time:.2f} s, {sentence(self._terms, record)}.")
            return found
        missing = " or ".join(edge.later for edge in onward) or "step"
        phrase = f"no {missing} had followed {record.event} by {self._evidence.seconds:.2f} s"
        return _Finding(UNKNOWN, phrase, record)

    def _answers(self, denial: Record, record: Record, later: str) -> bool:
        """Whether it ends this attempt: it does unless it is the end of another."""
        if denial.cause == record.id:
            return True
        return (denial.id or 0) > (record.id or 0) and self._stands_alone(denial, later)

    def _stands_alone(self, denial: Record, event: str) -> bool:
        cause = self._evidence.cause_of(denial)
        return cause is None or all(link.event != cause.event for link in self._terms.before[event])

    def _unprompted(self, until: float, at: float | None) -> _Finding:
        """Nothing led up to it, so only a system that decides by itself can have refused."""
        if absent := self._absence(until):
            if at is not None or absent.record is None or not self._trace_links([self._goal.event]):
                return absent
            until = absent.record.time
        if found := self._refused_since(None, until) or absent:
            return found
        if not self._edges or self.notes:
            return _Finding(UNKNOWN, f"the journal gives no reason by {until:.2f} s")
        starts = " or ".join(dict.fromkeys(edge.link.event for edge in self._edges))
        phrase = (
            f"nothing started the chain; by {until:.2f} s there was no {starts} that leads to it"
        )
        return _Finding(NEVER_STARTED, phrase)

    def _refused_since(self, done: Record | None, until: float) -> _Finding | None:
        event, since = self._goal.event, done.time if done else 0.0
        if done and self._absence(until):
            return None
        denials = self._traced([event], max(since, until - _TRACED_S), until)
        for link in self._terms.denials[event]:
            query = Query(link.event, self._entity, from_time=since, to_time=until)
            last = self._evidence.latest(query, lambda record: self._denies(record, event))
            denials += [last] if last and self._stands_alone(last, event) else []
        later = [denial for denial in denials if not done or denial.frame > done.frame]
        return self._denial(max(reversed(later), key=lambda r: r.frame)) if later else None

    def _trace_links(self, events: list[str]) -> list[Link]:
        links = (link for event in events for link in self._terms.denials[event])
        return [link for link in links if self._terms.events[link.event].trace_only]

    def _traced(self, events: list[str], from_time: float, to_time: float) -> list[Record]:
        """The trace records that deny any of these events."""
        links = self._trace_links(events)
        if self._entity is None or not links:
            return []
        try:
            records = self._evidence.trace(self._entity, from_time, to_time)
        except NoTraceError as error:
            reasons = (r for link in links for r in self._terms.events[link.event].reasons)
            could_be = ", ".join(map(spaced, dict.fromkeys(reasons))) or "anything"
            notes = (
                f"Only the trace has the reason, which could be: {could_be}.",
                f"The run cannot be simulated again to recover it: {error}",
            )
            self.notes += [note for note in notes if note not in self.notes]
            return []
        return [r for r in records if any(self._denies(r, event) for event in events)]

    def _denies(self, record: Record, event: str) -> bool:
        links = self._terms.denials[event]
        return any(link.event == record.event and self._fits(link, record) for link in links)

    def _denial(self, record: Record) -> _Finding:
        verb = spaced(record.event.rpartition(".")[2])
        phrase = f"{verb}, {spaced(record.reason)}" if record.reason else verb
        return _Finding(record.reason or record.event, phrase, record)

    def _absence(self, time: float) -> _Finding | None:
        if self._entity is None:
            return None
        evidence, about = self._evidence, Query(entity=self._entity)

        def marks_life(record: Record) -> bool:
            return self._terms.of(record).lifetime is not None

        last = evidence.latest(attrs.evolve(about, to_time=time), marks_life)
        record = last or evidence.first(about, marks_life)
        if record is None and never_woke(evidence, self._entity):
            return _Finding("absent", f"{self._entity} {WAS_DORMANT}")
        if record is None or (self._terms.of(record).lifetime == "ends") != (last is not None):
            return None
        state = "was not awake" if is_resident(self._entity) else "did not exist"
        when = f"{'since' if last else 'until'} {record.time:.2f} s"
        phrase = f"{self._entity} {state} then (not in the world {when})"
        return _Finding("absent", phrase, record)
