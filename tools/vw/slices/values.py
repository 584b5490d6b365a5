"""Strict conversion of users' values, for slices, `Simulation.do` and `--set` alike.

It is driven by annotations, so users' own commands are checked as the built-in ones are. Nothing
is coerced: "3" is no number, and 1 is not true.
"""

import contextlib
import enum
import numbers
import re
import tomllib
import types
import typing
from collections.abc import Callable, Collection, Iterator, Mapping
from datetime import datetime
from typing import Annotated, Any, Literal, NoReturn, TypeVar, cast, get_args, get_origin

import attrs
import cattrs
import numpy as np

from vw.plugins import HOW_TO_LOAD
from vw.slices.limits import LARGEST_NUMBER, LARGEST_WHOLE, YEARS
from vw.slices.model import OWN_FIELDS, Call, LatLon, Pattern
from vw.slices.names import Names
from vw.slices.positions import KeyPath
from vw.slices.source import FieldError
from vw_runtime import Command, InputError, Registry, StoryEvent, Who
from vw_runtime.core.errors import unknown_name
from vw_runtime.core.records import Named
from vw_runtime.core.tuning import Tuning, Value
from vw_runtime.core.vocabulary import Vocabulary

T = TypeVar("T")

_EMPTY = re.compile(r"Length of ('\w+') must be >= 1: 0")  # As attrs puts it.
_MOST_QUOTED = 60
_A_PLACE = 'a place: [x, y], { lat = ..., lon = ... } or a "name"'


class Reader:
    """Converts plain values, and raises `FieldError` with the key path of the first bad one."""

    def __init__(self, registry: Registry, names: Names) -> None:
        self.registry = registry
        self._names = names
        self._vocabulary = Vocabulary(registry)
        self._path: KeyPath = ()
        self._fields: dict[type, dict[str, tuple[Any, bool]]] = {}
        self._converter = cattrs.BaseConverter(
            structure_fallback_factory=lambda _: self._unsupported
        )
        by_form: list[tuple[Callable[[Any], bool], Callable[[Any, Any], Any]]] = [
            (lambda hint: bool(attrs.has(hint)), lambda value, cls: self.instance(cls, value)),
            (lambda hint: _is_form(hint, Literal), self._literal),
            (lambda hint: _is_form(hint, tuple, list), self._items),
            (lambda hint: _is_form(hint, dict, Mapping), self._mapping),
            (lambda hint: _is_form(hint, typing.Union, types.UnionType), self._union),
            (lambda hint: _is_form(hint, Annotated), self._annotated),
            (lambda hint: isinstance(hint, enum.EnumType), self._member),
        ]
        for applies, hook in by_form:
            self._converter.register_structure_hook_func(applies, hook)
        by_class: dict[type, Callable[[Any, Any], Any]] = {
            float: self._number,
            int: self._whole,
            bool: self._flag,
            str: self._text,
            datetime: self._moment,
            Pattern: self._pattern,
        }
        for cls, hook in by_class.items():
            self._converter.register_structure_hook(cls, hook)

    @contextlib.contextmanager
    def at(self, *keys: str | int) -> Iterator[None]:
        """Read below `keys`. An `InputError` raised inside is placed there."""
        outer, self._path = self._path, (*self._path, *keys)
        try:
            yield
        except InputError as error:
            self.fail(str(error))
        finally:
            self._path = outer

    def fail(self, problem: str, *keys: str | int) -> NoReturn:
        raise FieldError((*self._path, *keys), problem) from None

    def read(self, value: object, hint: Any, *keys: str | int) -> Any:
        with self.at(*keys):
            return self._converter.structure(value, hint)

    def table(self, value: object, known: Collection[str] | None = None) -> dict[str, Any]:
        if not isinstance(value, Mapping):
            self._wrong(value, "a table of keys and values")
        for key in value:
            if known is not None and self._text(key) not in known:
                self.fail(unknown_name("key", key, known), key)
        return dict(value)

    def instance(self, cls: type[T], value: object) -> T:
        return self.construct(cls, self._arguments(cls, value))

    def construct(self, cls: type[T], arguments: Mapping[str, Any]) -> T:
        """Run the class's validators. A complaint that quotes a field is placed at that field."""
        try:
            return cls(**arguments)
        except (ValueError, TypeError) as error:
            problem = str(error.args[0]) if error.args else repr(error)
            problem = _EMPTY.sub(r"\1 must not be empty", problem)
            self.fail(problem, *[name for name in arguments if repr(name) in problem][:1])

    def command(self, name: object, *keys: str) -> type[Command]:
        with self.at(*keys):
            known = self.registry.all(Command.category)
            if (text := self._text(name)) not in known:
                self.fail(f"{unknown_name(Command.category, text, known)} ({HOW_TO_LOAD})")
            cls: type[Command] = known[text]
            return cls

    def call(self, name: str, value: object) -> Call:
        cls = self.command(name)
        arguments = self._arguments(cls, value)
        # Until there is a city, any point stands in for a latitude and longitude.
        self.construct(
            cls, {k: (0.0, 0.0) if isinstance(v, LatLon) else v for k, v in arguments.items()}
        )
        return Call(name, arguments)

    def tuning(self, value: object, defaults: Tuning, prefix: str = "") -> dict[str, Value]:
        """Overrides by dotted name, from dotted keys, nested tables or both."""
        found: dict[str, Value] = {}
        for name, inner in self.table(value).items():
            key = f"{prefix}{name}"
            with self.at(name):
                if isinstance(inner, Mapping) and inner:
                    more = self.tuning(inner, defaults, f"{key}.")
                elif key in defaults:
                    plain = inner.item() if isinstance(inner, np.generic) else inner
                    more = {key: defaults.describe(key).accept(key, plain)}
                else:
                    self.fail(unknown_name("tuning key", key, defaults))
                for twice in sorted(more.keys() & found.keys()):
                    self.fail(f"{twice} is given twice; remove one")
                found |= more
        return found

    def _arguments(self, cls: type, value: object) -> dict[str, Any]:
        if cls not in self._fields:
            self._fields[cls] = fields_of(cls)
        fields = self._fields[cls]
        given = self.table(value, fields)
        for name, (_, required) in fields.items():
            if required and name not in given:
                self.fail(f"{name!r} is missing; add it")
        return {name: self.read(inner, fields[name][0], name) for name, inner in given.items()}

    def _wrong(self, value: object, wanted: str) -> NoReturn:
        found = str(value).lower() if isinstance(value, bool) else repr(value)[:_MOST_QUOTED]
        kind = "the text " if isinstance(value, str) else ""
        self.fail(f"must be {wanted}, not {kind}{found}")

    def _unsupported(self, _value: object, hint: Any) -> NoReturn:
        self.fail(f"this field is a {hint!r}, which cannot be recorded; use numbers and text")

    def _number(self, value: object, _hint: Any = None) -> float:
        if isinstance(value, bool) or not isinstance(value, numbers.Real):
            self._wrong(value, "a number")
        if not abs(cast(float, value)) <= LARGEST_NUMBER:
            self._wrong(value, f"a finite number, up to {LARGEST_NUMBER:g} in size")
        return float(value)

    def _whole(self, value: object, _hint: Any = None) -> int:
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if isinstance(value, bool) or not isinstance(value, numbers.Integral):
            self._wrong(value, "a whole number")
        if abs(int(value)) > LARGEST_WHOLE:
            self._wrong(value, "a whole number of up to 63 bits")
        return int(value)

    def _flag(self, value: object, _hint: Any = None) -> bool:
        if not isinstance(value, bool | np.bool_):
            self._wrong(value, "true or false")
        return bool(value)

    def _text(self, value: object, _hint: Any = None) -> str:
        if not isinstance(value, str):
            self._wrong(value, "text in quotes")
        if value.encode(errors="replace").decode() != value:
            self._wrong(value, "valid Unicode")
        return str(value)

    def _moment(self, value: object, _hint: Any = None) -> datetime:
        if isinstance(value, str):
            with contextlib.suppress(ValueError):
                value = datetime.fromisoformat(value)
        if not isinstance(value, datetime) or value.tzinfo:
            self.fail(
                "must be the city's local date and time with no time zone, "
                f"such as 2026-06-12T18:30:00, not {value}"
            )
        if value.year not in YEARS:
            self.fail(f"must be in a year from {YEARS[0]} to {YEARS[-1]}, not {value.year}")
        return value

    def _literal(self, value: object, hint: Any) -> Any:
        choices = [c for c in get_args(hint) if isinstance(value, type(c)) and value == c]
        if not choices:
            self.fail(unknown_name("value", str(value), map(str, get_args(hint))))
        return choices[0]

    def _member(self, value: object, cls: type[enum.Enum]) -> enum.Enum:
        plain = value.value if isinstance(value, cls) else value
        return cls(self._literal(plain, Literal[tuple(member.value for member in cls)]))

    def _items(self, value: object, hint: Any) -> Any:
        if not isinstance(value, list | tuple | np.ndarray):
            self._wrong(value, "a list in [brackets]")
        hints = get_args(hint)
        if get_origin(hint) is list or hints[-1] is Ellipsis:
            hints = hints[:1] * len(value)
        if len(hints) != len(value):
            self._wrong(value, f"a list of {len(hints)} values")
        return get_origin(hint)(self.read(item, hints[i], i) for i, item in enumerate(value))

    def _mapping(self, value: object, hint: Any) -> dict[str, Any]:
        entries = sorted((self._text(key), inner) for key, inner in self.table(value).items())
        return {key: self.read(inner, get_args(hint)[1], key) for key, inner in entries}

    def _union(self, value: object, hint: Any) -> Any:
        *others, last = (choice for choice in get_args(hint) if choice is not types.NoneType)
        if value is None and types.NoneType in get_args(hint):
            return None
        for choice in others:
            with contextlib.suppress(FieldError):
                return self.read(value, choice)
        return self.read(value, last)

    def _annotated(self, value: object, hint: Any) -> Any:
        base, *markers = get_args(hint)
        if "where" in markers:
            return self._place(value)
        converted = self.read(value, base)
        for marker in markers if converted is not None else ():
            if marker == "who":
                converted = self._names.person(converted)
            elif isinstance(marker, Named):
                self.registry.find(marker.category, converted)
        return converted

    def _place(self, value: object) -> Any:
        if isinstance(value, str):
            return self._names.named_place(self._text(value))
        if isinstance(value, Mapping):
            return self._names.on_earth(self.instance(LatLon, value))
        if not isinstance(value, list | tuple | np.ndarray) or len(value) != 2:
            self._wrong(value, _A_PLACE)
        return self._items(value, tuple[float, float])

    def _pattern(self, value: object, _hint: Any = None) -> Pattern:
        if isinstance(value, str):
            return Pattern(self._story_event(value).name, {})
        if not isinstance(value, Mapping) or not value:
            self._wrong(value, 'an event name, or a table such as { event = "task.started" }')
        events, event = self.registry.all(StoryEvent.category).values(), None
        if "event" in value:
            with self.at("event"):
                event = self._story_event(value["event"]).name
            events = {event: self.registry.find(StoryEvent.category, event)}.values()
        known = ["event", *OWN_FIELDS, *(name for one in events for name in one.fields)]
        for name in value:
            if name not in known:
                self.fail(unknown_name("field", name, known), name)
        wanted = {k: self._wanted(k, v) for k, v in value.items() if k != "event"}
        for part in (part for part in wanted if part not in ("entity", "cause")):
            with self.at(part):
                self._vocabulary.check_wanted(event, part, wanted[part])
        return Pattern(event, wanted)

    def _story_event(self, name: object) -> StoryEvent:
        event: StoryEvent = self.registry.find(StoryEvent.category, self._text(name))
        if event.trace_only:
            story = [
                known.name for known in self._vocabulary.events.values() if not known.trace_only
            ]
            self.fail(
                f"{event.name} is only written to the trace, and patterns see only the story, "
                f"where it is an {unknown_name('event', event.name, story)}"
            )
        return event

    def _wanted(self, field: str, value: object) -> Any:
        if field == "entity":
            return self.read(value, Who, field)
        if isinstance(value, list | tuple):
            return self.read(value, list[int | float | str], field)
        return self.read(value, str if field == "reason" else bool | int | str | float, field)


def _is_form(hint: Any, *forms: object) -> bool:
    return get_origin(hint) in forms


def fields_of(cls: type) -> dict[str, tuple[Any, bool]]:
    """Each argument of an attrs class: its annotation, and whether it is required."""
    hints = typing.get_type_hints(cls, include_extras=True)
    return {
        field.alias: (hints.get(field.name, object), field.default is attrs.NOTHING)
        for field in attrs.fields(cls)
        if field.init
    }


def parse_setting(assignment: str, defaults: Tuning) -> tuple[str, Value]:
    """`KEY=VALUE` from a command line, where a shell may have eaten the quotes around text."""
    key, equals, text = (part.strip() for part in assignment.partition("="))
    if not equals:
        raise InputError(f"write KEY=VALUE, not {assignment!r}")
    if key not in defaults:
        raise InputError(unknown_name("tuning key", key, defaults))
    described = defaults.describe(key)
    value: object = text.strip("\"'")
    if described.type is not str:
        try:
            value = tomllib.loads(f"value = {text.lower()}")["value"]
        except (ValueError, RecursionError):
            with contextlib.suppress(ValueError):
                value = float(text)
    return key, described.accept(key, value)
