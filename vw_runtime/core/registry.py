"""The one way to tell a world about types and data. The built-in ones use it too."""

import enum
import re
from collections.abc import Mapping
from typing import Any, ClassVar, Protocol

import attrs

from vw_runtime.core.errors import InputError, unknown_name


class Definition(Protocol):
    """A frozen attrs value with a name: a story event, a stimulus, a response, a personality."""

    category: ClassVar[str]

    @property
    def name(self) -> str: ...


def registered_name(cls: type) -> str:
    """`WalkTo` is `walk_to`, unless the class sets `registered_as`. Stored files use this name."""
    explicit: str | None = vars(cls).get("registered_as")
    return explicit or re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).lower()


class Registry:
    """Entity, system, command, task and settings classes; the values and enums in their fields;
    and definitions. Each world works from a copy, so there is no global state."""

    def __init__(self) -> None:
        self._by_category: dict[str, dict[str, Any]] = {}
        self._tags: dict[type, str] = {}

    def add(self, *things: type | Definition) -> None:
        """Register classes and definitions. Adding the same one again is harmless."""
        for thing in things:
            category, name = _identify(thing)
            known = self._by_category.setdefault(category, {})
            if known.setdefault(name, thing) != thing:
                raise InputError(
                    f"the {category} name {name!r} is taken by {known[name]!r}; "
                    "choose another (a class can set `registered_as`)"
                )
            if isinstance(thing, type):
                self._tags[thing] = f"{category}.{name}"

    def all(self, category: str) -> Mapping[str, Any]:
        """Everything of a category by name, in the order of registration."""
        return self._by_category.get(category, {})

    def find(self, category: str, name: str) -> Any:
        known = self.all(category)
        if name not in known:
            raise InputError(unknown_name(category, name, known))
        return known[name]

    def categories(self) -> list[str]:
        return list(self._by_category)

    def tag_of(self, cls: type) -> str | None:
        """The name under which instances of exactly this class are stored."""
        return self._tags.get(cls)

    def copy(self) -> "Registry":
        twin = Registry()
        twin._by_category = {category: dict(known) for category, known in self._by_category.items()}
        twin._tags = dict(self._tags)
        return twin


def _identify(thing: type | Definition) -> tuple[str, str]:
    if isinstance(thing, type):
        if issubclass(thing, enum.Enum):
            return "value", registered_name(thing)
        if attrs.has(thing):
            category = getattr(thing, "category", None)
            return category if isinstance(category, str) else "value", registered_name(thing)
    elif attrs.has(type(thing)) and hasattr(thing, "category") and hasattr(thing, "name"):
        return thing.category, thing.name
    raise InputError(
        f"cannot register {thing!r}: give an attrs class, an enum, or a definition "
        "such as a StoryEvent or a Response"
    )
