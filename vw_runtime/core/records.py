"""What the journal is made of: declared events, records, queries, and a place to keep them."""

import warnings
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, Literal, Protocol

import attrs

from vw_runtime.core.errors import InputError, unknown_name


@attrs.frozen
class Named:
    """Any name registered in a category: a command's `Annotated[str, Named("personality")]`
    field, or the choices of an event's field."""

    category: str


Choices = tuple[str, ...] | Named


@attrs.frozen
class Link:
    """Joins two events for `why_not`. A plain event name is a link with no options.

    The options are about the earlier record, or the one that stands in for what did not happen:
    `where` lists the values that its reason or fields must have; with `anyone` it may be about
    someone else; with `alike` it must itself name what was asked about. With `only`, it leads only
    to those choices: for a `Named` category, the words between the dots of its names.
    """

    event: str
    where: Mapping[str, tuple[str, ...]] = attrs.field(factory=dict, hash=False)
    anyone: bool = attrs.field(default=False, kw_only=True)
    alike: bool = attrs.field(default=False, kw_only=True)
    only: Choices | None = attrs.field(default=None, kw_only=True)


def _links(given: Iterable[Link | str] | Link | str) -> tuple[Link, ...]:
    several = (given,) if isinstance(given, Link | str) else given
    return tuple(Link(each) if isinstance(each, str) else each for each in several)


@attrs.frozen
class StoryEvent:
    """Declares a journal event, so that a misspelt name is an error to write or to look for.

    `reasons` is every reason that it can have, and `choices` every value of some of its fields.
    What is left undeclared is not checked. A `trace_only` event is never in the story.
    Where reasons are open, a search for a near miss of one of the `usual_reasons` is an error.

    The rest is for `why` and `why_not`. `says` is a sentence with `{entity}` and `{field}` gaps.
    `follows` and `leads_to` name the events that cause it and that it causes. `instead_of` names
    those whose failure to happen it records. `lifetime` marks an entity's coming and going.
    """

    category: ClassVar[str] = "event"

    name: str
    about: str
    fields: tuple[str, ...] = ()
    reasons: Choices | None = attrs.field(default=None, kw_only=True)
    choices: Mapping[str, Choices] = attrs.field(factory=dict, kw_only=True, hash=False)
    trace_only: bool = attrs.field(default=False, kw_only=True)
    usual_reasons: tuple[str | Named, ...] = attrs.field(default=(), kw_only=True)
    says: str = attrs.field(default="", kw_only=True)
    follows: tuple[Link, ...] = attrs.field(default=(), converter=_links, kw_only=True)
    leads_to: tuple[Link, ...] = attrs.field(default=(), converter=_links, kw_only=True)
    instead_of: tuple[Link, ...] = attrs.field(default=(), converter=_links, kw_only=True)
    lifetime: Literal["begins", "ends"] | None = attrs.field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        for field in self.choices:
            if field not in self.fields:
                problem = unknown_name("field", field, self.fields)
                raise InputError(f"{self.name}: choices: {problem}")
        for part, choices in self.closed().items():
            if isinstance(choices, str):
                raise InputError(f"{self.name}: {part}: give a tuple, such as ({choices!r},)")

    def closed(self) -> dict[str, Choices]:
        """The choices of each part that has them: `reason`, and fields."""
        return ({} if self.reasons is None else {"reason": self.reasons}) | dict(self.choices)


@attrs.frozen
class Reason:
    """Declares a reason of your own for a built-in event, so that no search takes it for a slip."""

    category: ClassVar[str] = "reason"

    name: str


@attrs.frozen
class NameStem:
    """Declares that a run makes names such as `visitor-12`, so that a slice may use them."""

    category: ClassVar[str] = "name_stem"

    name: str


@attrs.frozen
class Record:
    """One thing that happened. Trace records have no id, so tracing renumbers nothing."""

    id: int | None
    frame: int
    time: float
    event: str
    entity: str | None  # The name of whom it is about.
    reason: str | None
    cause: int | None  # The id of the story record that led to this one.
    fields: Mapping[str, Any]

    def part(self, name: str) -> Any:
        """Its entity, reason or cause, or else a field. A tuple is a list, as in a recording."""
        if name in ("entity", "reason", "cause"):
            return getattr(self, name)
        value = self.fields.get(name)
        return list(value) if isinstance(value, tuple) else value

    def fits(self, where: Mapping[str, Sequence[object]]) -> bool:
        """Whether each named part has one of the values listed for it."""
        return all(self.part(name) in values for name, values in where.items())


def placed(x: float, y: float) -> dict[str, Any]:
    """The fields that say where a record happened, to the centimetre."""
    return {"x": round(x, 2), "y": round(y, 2)}


@attrs.frozen
class Query:
    """Which records are wanted. `None` matches anything; times include both ends."""

    event: str | None = None
    entity: str | None = None
    reason: str | None = None
    cause: int | None = None
    id: int | None = None
    from_time: float | None = None
    to_time: float | None = None
    fields: Mapping[str, Any] = attrs.Factory(dict)

    def matches(self, record: Record) -> bool:
        return (
            (self.event is None or record.event == self.event)
            and (self.entity is None or record.entity == self.entity)
            and (self.reason is None or record.reason == self.reason)
            and (self.cause is None or record.cause == self.cause)
            and (self.id is None or record.id == self.id)
            and (self.from_time is None or record.time >= self.from_time)
            and (self.to_time is None or record.time <= self.to_time)
            and all(record.fields.get(name) == value for name, value in self.fields.items())
        )


class Store(Protocol):
    """Keeps records: in memory, or in a recording."""

    def keep(self, record: Record) -> None: ...

    def find(self, query: Query) -> Iterable[Record]: ...


class DroppedRecordsWarning(UserWarning):
    """A search of the journal could not see the whole run."""


class MemoryStore:
    """The newest records, up to a limit."""

    def __init__(self, limit: int) -> None:
        self._records: deque[Record] = deque(maxlen=limit)
        self._kept = 0

    @property
    def dropped(self) -> int:
        return self._kept - len(self._records)

    def keep(self, record: Record) -> None:
        self._records.append(record)
        self._kept += 1

    def find(self, query: Query) -> list[Record]:
        if self.dropped:
            warnings.warn(
                f"the journal has dropped its oldest {self.dropped} records; "
                "record the run, or raise journal.keep_records",
                DroppedRecordsWarning,
                stacklevel=3,
            )
        return [record for record in self._records if query.matches(record)]
