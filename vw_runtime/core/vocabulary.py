"""The words that a registry's events may use. Writers and searchers are held to the same ones."""

import difflib
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from vw_runtime.core.decisions import DECISION_FIELDS
from vw_runtime.core.errors import InputError, unknown_name
from vw_runtime.core.records import Choices, Named, NameStem, Reason, StoryEvent
from vw_runtime.core.registry import Registry

_NUMBERED = re.compile(r"(.+)-(0|[1-9][0-9]*)")
_SLIP_LIKENESS = 0.8


class Vocabulary:
    def __init__(self, registry: Registry) -> None:
        self.events: Mapping[str, StoryEvent] = registry.all(StoryEvent.category)
        self.closed = {
            name: {part: _words(choices, registry) for part, choices in event.closed().items()}
            for name, event in self.events.items()
        }
        self.usual_reasons = {
            name: [word for each in event.usual_reasons for word in _usual(each, registry)]
            for name, event in self.events.items()
        }
        self._own_reasons = registry.all(Reason.category)
        # A bare world may run types that it never registered, so writers answer only to these.
        self._literal = {
            name: [(p, words) for p, words in event.closed().items() if isinstance(words, tuple)]
            for name, event in self.events.items()
        }

    def check_links(self) -> None:
        """Refuse a link that could never be followed."""
        for name, event in self.events.items():
            ends = [(link, link.event) for link in event.follows]
            ends += [(link, name) for link in (*event.leads_to, *event.instead_of)]
            try:
                for link, earlier in ends:
                    self.check_fields(link.event, ())
                    self.check_fields(earlier, [part for part in link.where if part != "reason"])
                    for part, values in link.where.items():
                        if isinstance(values, str):
                            raise InputError(f"{part}: give a tuple, such as ({values!r},)")
                        for value in values:
                            self.check_wanted(earlier, part, value)
            except InputError as error:
                raise InputError(f"a link of the event {name}: {error}") from None

    def check_fields(self, event: str | None, fields: Iterable[str]) -> None:
        if event is None:
            declared = tuple(name for known in self.events.values() for name in known.fields)
        elif event in self.events:
            declared = self.events[event].fields
        else:
            raise InputError(unknown_name("event", event, self.events))
        for name in fields:
            if name not in declared and name not in DECISION_FIELDS:
                known = (*declared, "entity", "reason", "cause")
                raise InputError(f"{event or 'journal'}: {unknown_name('field', name, known)}")

    def check_wanted(self, event: str | None, part: str, value: object) -> None:
        """Refuse a reason or a field's value that no record of `event`, or of any, could have."""
        words: list[str] = []
        for name in self.events if event is None else (event,):
            if part in self.closed[name]:
                words += self.closed[name][part]
            elif part == "reason":
                self._check_open_reason(event, str(value))
                return
            elif part in self.events[name].fields or part in DECISION_FIELDS:
                return
        if value not in words:
            raise InputError(unknown_name(part, str(value), words))

    def _check_open_reason(self, event: str | None, reason: str) -> None:
        known = list(self._own_reasons)
        for name in self.events if event is None else (event,):
            known += [*self.usual_reasons[name], *self.closed[name].get("reason", ())]
        if reason not in known and difflib.get_close_matches(reason, known, 1, _SLIP_LIKENESS):
            problem = unknown_name("reason", reason, known)
            raise InputError(f"{problem} (if it is your own, register Reason({reason!r}))")

    def check_written(
        self, event: str, is_story: bool, reason: str | None, fields: Mapping[str, Any]
    ) -> None:
        self.check_fields(event, fields)
        if is_story and self.events[event].trace_only:
            raise InputError(f"{event} is declared trace_only; write it with journal.trace")
        for part, words in self._literal[event]:
            value = reason if part == "reason" else fields.get(part)
            if value is not None and value not in words:
                problem = unknown_name(part, str(value), words)
                raise InputError(f"{event}: {problem} (or add it to the StoryEvent)")


def _words(choices: Choices, registry: Registry) -> Collection[str]:
    if isinstance(choices, Named):
        return registry.all(choices.category)
    return choices


def _usual(reason: str | Named, registry: Registry) -> Collection[str]:
    return registry.all(reason.category) if isinstance(reason, Named) else (reason,)


def name_stems(registry: Registry) -> list[str]:
    """What generated names begin with. An unnamed entity is called after its type."""
    return [*registry.all(NameStem.category), *registry.all("entity")]


def may_be_generated(name: str, stems: Collection[str]) -> bool:
    numbered = _NUMBERED.fullmatch(name)
    return numbered is not None and numbered[1] in stems


def generated_like(name: str, stems: Collection[str]) -> list[str]:
    """The generated names that `name` might be a slip for."""
    number = re.search(r"[0-9]{1,18}$", name)
    return [f"{stem}-{int(number[0])}" for stem in stems] if number else []
