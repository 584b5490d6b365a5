"""What events declare about themselves, as plain data that a recording's header can hold."""

from collections.abc import Iterator, Mapping
from typing import Any

import attrs

from vw_runtime import InputError, Record, Registry
from vw_runtime.core.errors import unknown_name
from vw_runtime.core.records import Link, Named
from vw_runtime.core.vocabulary import Vocabulary

HEADER_KEY = "declarations"


def declarations(registry: Registry) -> dict[str, Any]:
    vocabulary = Vocabulary(registry)
    return {
        name: {
            "says": event.says,
            "trace_only": event.trace_only,
            "lifetime": event.lifetime,
            "choices": [
                [part, list(words)]
                for part, words in vocabulary.closed[name].items()
                if part != "reason"
            ],
            "reasons": [
                *vocabulary.closed[name].get("reason", ()),
                *vocabulary.usual_reasons[name],
            ],
            **{
                kind: [_plain(link, registry) for link in getattr(event, kind)]
                for kind in ("follows", "leads_to", "instead_of")
            },
        }
        for name, event in vocabulary.events.items()
    }


def _plain(link: Link, registry: Registry) -> dict[str, Any]:
    if isinstance(link.only, Named):
        words = (word for name in registry.all(link.only.category) for word in name.split("."))
        link = attrs.evolve(link, only=tuple(dict.fromkeys(words)))
    return attrs.asdict(link)


@attrs.frozen
class Term:
    says: str = ""
    trace_only: bool = False
    lifetime: str | None = None
    choices: Mapping[str, list[str]] = attrs.field(factory=dict, converter=dict)
    reasons: list[str] = attrs.Factory(list)

    def field_for(self, word: object) -> str | None:
        return next((field for field, words in self.choices.items() if word in words), None)


@attrs.frozen
class Goal:
    """What was expected: an event, with values for its reason or fields."""

    event: str
    values: Mapping[str, Any]
    label: str

    def matches(self, record: Record) -> bool:
        return all(record.part(part) == value for part, value in self.values.items())


class Terms:
    """`before` and `denials` give, for an event, links whose `event` is the other one."""

    def __init__(self, declared: Mapping[str, Any]) -> None:
        own = attrs.fields_dict(Term)
        self.events = {
            name: Term(**{key: value for key, value in given.items() if key in own})
            for name, given in declared.items()
        }
        self.before: dict[str, list[Link]] = {name: [] for name in declared}
        self.denials: dict[str, list[Link]] = {name: [] for name in declared}
        for name, given in declared.items():
            self.before[name] += [Link(**link) for link in given.get("follows", ())]
            for kind, table in (("leads_to", self.before), ("instead_of", self.denials)):
                for link in given.get(kind, ()):
                    table[link["event"]].append(Link(**{**link, "event": name}))
        self.denying = {link.event for links in self.denials.values() for link in links}

    def of(self, record: Record) -> Term:
        return self.events.get(record.event, Term())

    def goal(self, what: str, event: str | None = None) -> Goal:
        """A task's name means the task. Any other word that several events share means the last of
        them in its chain."""
        if event is not None and event not in self.events:
            raise InputError(unknown_name("event", event, self.events))
        story = [name for name, term in self.events.items() if not term.trace_only]
        if (named := event or what) in self.events and named not in story:
            raise InputError(f"{named} is only in the trace; ask why not of what it stands in for")
        if what in story and event in (None, what):
            return Goal(what, {}, what)
        among = [event] if event else story
        found = [(name, part) for name in among for part in self._parts_for(name, what)]
        if not found:
            raise InputError(unknown_name("event or choice", what, self._words(among)))
        found = [each for each in found if each[1] == "task"] or found
        earlier = {each for name, _ in found for each in self._upstream(name) if each != name}
        name, part = min(
            found, key=lambda f: (f[0] in self.denying, f[0] in earlier, f[1] == "reason")
        )
        return Goal(name, {part: what}, what)

    def _parts_for(self, event: str, word: str) -> Iterator[str]:
        if field := self.events[event].field_for(word):
            yield field
        elif word in self.events[event].reasons:
            yield "reason"

    def _words(self, events: list[str]) -> Iterator[str]:
        for name in events:
            term = self.events[name]
            yield from (name, *term.reasons, *(w for ws in term.choices.values() for w in ws))

    def _upstream(self, event: str) -> list[str]:
        found = [event]
        for each in found:
            found += [link.event for link in self.before[each] if link.event not in found]
        return found
