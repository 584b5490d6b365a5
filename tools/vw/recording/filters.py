"""The filters that `vw log` and `vw export` share, read from what the user typed."""

import fnmatch
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import attrs
import orjson

from vw_runtime import InputError

_CLOCK_TIME = re.compile(r"(?:([0-9]{1,6}):(?=[0-5][0-9]:))?([0-9]{1,6}):([0-5][0-9](?:\.[0-9]*)?)")
_CONDITION = re.compile(r"\s*([^=!<>]+?)\s*(!=|<=|>=|==?|<|>)\s*(.*)", re.DOTALL)
_ORDERINGS: Mapping[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def seconds_in(text: str, flag: str) -> float:
    """From `95.5`, `1:35.5` or `0:01:35.5`."""
    if clock := _CLOCK_TIME.fullmatch(text):
        # Rounded, so that 1:05.1 is the very number that 65.1 is.
        return round(int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + float(clock[3]), 9)
    try:
        seconds = float(text)
    except ValueError:
        raise InputError(f"{flag}: {text!r} is no time; give seconds (95) or m:ss (1:35)") from None
    if not 0 <= seconds < float("inf"):
        raise InputError(f"{flag}: must be 0 or more seconds, and finite, not {text}")
    return seconds


def is_pattern(text: str) -> bool:
    return "*" in text or "?" in text


def as_glob(pattern: str) -> str:
    """Only `*` and `?` are special: a name may hold brackets."""
    return pattern.replace("[", "[[]")


def fits(name: str | None, patterns: Sequence[str]) -> bool:
    """Whether `name` fits any of the patterns. Without patterns, everything does."""
    if not patterns:
        return True
    return name is not None and any(fnmatch.fnmatchcase(name, as_glob(p)) for p in patterns)


@attrs.frozen
class Condition:
    """One `--where`. A record that lacks the field never passes."""

    field: str
    sign: str
    text: str
    value: Any  # The text read as JSON, or else the text itself.

    @classmethod
    def parse(cls, given: str) -> Self:
        parts = _CONDITION.fullmatch(given)
        if parts is None:
            raise InputError(f"--where: {given!r} is no test; write task=flee or 'distance_m<20'")
        field, sign, text = parts.groups()
        try:
            value = orjson.loads(text)
        except orjson.JSONDecodeError:
            value = text
        if sign in _ORDERINGS and type(value) not in (int, float):
            raise InputError(f"--where: {sign} compares numbers, and {text!r} is not one")
        return cls(field, sign.replace("==", "="), text, value)

    def holds(self, fields: Mapping[str, Any]) -> bool:
        if self.field not in fields:
            return False
        found = fields[self.field]
        if self.sign in _ORDERINGS:
            return isinstance(found, int | float) and _ORDERINGS[self.sign](found, self.value)
        is_equal = found == self.value or (isinstance(found, str) and fits(found, [self.text]))
        return is_equal == (self.sign == "=")


@attrs.frozen
class Filters:
    """Every kind of filter must pass: any one of its values, but all of the conditions."""

    entities: Sequence[str] = ()
    events: Sequence[str] = ()
    reasons: Sequence[str] = ()
    conditions: Sequence[Condition] = ()
    causes: Sequence[int] = ()
    ids: Sequence[int] = ()
    from_s: float | None = None
    to_s: float | None = None
    limit: int | None = None

    @classmethod
    def parse(
        cls,
        entities: Sequence[str] | None,
        events: Sequence[str] | None,
        reasons: Sequence[str] | None,
        where: Sequence[str] | None,
        causes: Sequence[int] | None,
        ids: Sequence[int] | None,
        from_time: str | None,
        to_time: str | None,
        limit: int | None,
    ) -> Self:
        from_s = None if from_time is None else seconds_in(from_time, "--from")
        to_s = None if to_time is None else seconds_in(to_time, "--to")
        if to_s is not None and (from_s or 0) > to_s:
            raise InputError("--from is later than --to; swap them")
        return cls(
            _texts(entities),
            _texts(events),
            _texts(reasons),
            [Condition.parse(each) for each in _texts(where)],
            causes or (),
            ids or (),
            from_s,
            to_s,
            limit,
        )

    @property
    def needs_journal(self) -> bool:
        return bool(self.events or self.reasons or self.conditions or self.causes or self.ids)


def _texts(given: Sequence[str] | None) -> list[str]:
    """A command line can hold bytes that are no text, which SQLite would refuse."""
    return [text.encode(errors="replace").decode() for text in given or ()]
