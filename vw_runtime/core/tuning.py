"""Every number that steers the simulation: typed, described, bounded and named with dots.

A `Settings` class gives `<its name>.<field>`. A definition's `setting` fields give
`<category>.<its name>.<field>`, so a user's own stimuli and responses can be tuned as well.
"""

import functools
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, TypeVar, cast

import attrs
import numpy as np

from vw_runtime.core.errors import InputError, unknown_name
from vw_runtime.core.registry import Registry

Value = bool | int | float | str
T = TypeVar("T")

_LARGEST = 1e9


@attrs.frozen
class Setting:
    """What a key means, and what it accepts."""

    about: str
    type: type
    low: float
    high: float
    choices: tuple[str, ...]

    def accept(self, key: str, value: object) -> Value:
        if self.type is float and type(value) is int and abs(value) <= _LARGEST:
            value = float(value)
        elif self.type is int and type(value) is float and value.is_integer():
            value = int(value)
        if type(value) is not self.type:
            wanted = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
            raise InputError(f"{key} must be {wanted[self.type]}, not {value!r}")
        if isinstance(value, str):
            if self.choices and value not in self.choices:
                raise InputError(f"{key}: {unknown_name('value', value, self.choices)}")
        elif not self.low <= cast(float, value) <= self.high:
            raise InputError(f"{key} must be from {self.low:g} to {self.high:g}, not {value!r}")
        return cast(Value, value)


def setting(
    default: Value,
    about: str,
    *,
    low: float = 0.0,
    high: float = _LARGEST,
    choices: tuple[str, ...] = (),
) -> Any:
    """A field that a slice can override. The default fixes its type, so write `2.0` for metres."""
    described = Setting(about, type(default), low, high, choices)
    return attrs.field(default=default, metadata={"setting": described})


@attrs.frozen
class Settings:
    """Subclass with `@attrs.frozen` and `setting` fields; read it with `world.get(TheClass)`."""

    category: ClassVar[str] = "settings"


@functools.cache
def _settings_in(kind: Any) -> list[tuple[str, Setting]]:
    fields = attrs.fields(kind)
    return [(each.name, each.metadata["setting"]) for each in fields if "setting" in each.metadata]


class _Row(np.void):  # type: ignore[misc]  # Final only in the stubs: `np.record` does this too.
    """numba reads a record's `data` in each call, and numpy's would spell out every field anew."""

    data: Any = None


@functools.cache
def _row_dtype(columns: tuple[tuple[str, str], ...]) -> np.dtype[Any]:
    """One for all worlds: given a dtype that is merely equal, a kernel compares every field."""
    return np.dtype((_Row, list(columns)))


class Tuning(Mapping[str, Value]):
    """The registered defaults with a slice's overrides applied. Immutable."""

    def __init__(self, registry: Registry, overrides: Mapping[str, object] | None = None) -> None:
        self._values: dict[str, Value] = {}
        self._described: dict[str, Setting] = {}
        self._tuned: dict[str, dict[str, Any]] = {}
        self._rows: dict[type, np.void] = {}
        overrides = overrides or {}
        for category in registry.categories():
            for name, thing in registry.all(category).items():
                if category == Settings.category:
                    self._tune(category, name, name, thing(), overrides)
                elif not isinstance(thing, type):
                    self._tune(category, name, f"{category}.{name}", thing, overrides)
        for key in overrides:
            if key not in self._values:
                raise InputError(unknown_name("tuning key", key, self._values))

    def _tune(
        self, category: str, name: str, prefix: str, thing: Any, overrides: Mapping[str, object]
    ) -> None:
        changes = {}
        kind: type = type(thing)
        for field, described in _settings_in(kind):
            key, default = f"{prefix}.{field}", getattr(thing, field)
            value = self._values[key] = described.accept(key, overrides.get(key, default))
            self._described[key] = described
            if value is not default:
                changes[field] = value
        tuned = attrs.evolve(thing, **changes) if changes else thing
        self._tuned.setdefault(category, {})[name] = tuned

    def __getitem__(self, key: str) -> Value:
        if key not in self._values:
            raise KeyError(unknown_name("tuning key", key, self._values))
        return self._values[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def describe(self, key: str) -> Setting:
        return self._described[key]

    def all(self, kind: type[T]) -> Mapping[str, T]:
        """The tuned definitions (or settings) of one kind, by name."""
        return self._tuned.get(cast(Any, kind).category, {})

    def row(self, settings: Settings) -> np.void:
        """The numbers in `settings` as one record, which a kernel can take."""
        if type(settings) not in self._rows:
            numbers = {k: v for k, v in attrs.asdict(settings).items() if not isinstance(v, str)}
            columns = tuple((k, "f8" if isinstance(v, float) else "i8") for k, v in numbers.items())
            table = np.array([tuple(numbers.values())], _row_dtype(columns))
            row = self._rows[type(settings)] = table[0]
            row.data = table.view(np.uint8).data
        return self._rows[type(settings)]
