"""Random arguments for any command, worked out from its fields' annotations and validators."""

import functools
import random
import types
import typing
from typing import Annotated, Any, Literal, get_args, get_origin

import attrs

import vw
from soak.chaos.targets import Targets
from vw.slices.values import fields_of
from vw_runtime.core.records import Named

_USUAL = (0.1, 0.25, 0.5, 1, 2, 3, 5, 8, 15, 30, 90, -0.5)
_AWKWARD = (0, 1e-300, 1e-9, 0.001, 0.1, 1, -1, 10, 20, 40, 50, 100, -100, 360, 500, 1000, 1e4)
_HUGE = (86400, 1e5, 1e6, 1e9, -1e9)
_MOST_PEOPLE = 500  # In one command. More is legal, but tries only the machine's patience.
_NEW_NAMES = tuple(f"extra-{number}" for number in range(12))
_AWKWARD_TEXT = ("", " ", "Zoë", "a'b\"<c>\n", "=1+1", "x" * 300, "officer-1", "extra-1-driver")
_TRAITS: tuple[dict[str, str], ...] = (
    {},
    {"coat": "red"},
    {"coat": "blue", "build": "tall"},
    {"": ""},
    {"wings": "Zoë"},
)
# Whom a command is mostly meant for, by a word of its name.
_MEANT_FOR = {
    "prop": ("prop", "conversion", "dummy"),
    "driver": ("drive", "cruise", "steer", "leave"),
    "player": ("camera", "view", "near", "move", "place", "poses"),
}

_fields_of = functools.cache(fields_of)


class Arguments:
    """`awkward` is the share of values that are legal, but that nobody sensible would give."""

    def __init__(self, dice: random.Random, targets: Targets, awkward: float) -> None:
        self._dice = dice
        self._targets = targets
        self._awkward = awkward

    def draw(self, sim: vw.Simulation, command: str) -> dict[str, Any]:
        cls, words = sim.world.registry.find("command", command), set(command.split("_"))
        group = next((group for group, hints in _MEANT_FOR.items() if words & set(hints)), None)
        drawn = {}
        for field in attrs.fields(cls):
            hint, is_required = _fields_of(cls)[field.alias]
            if is_required or self._dice.random() < 0.5:
                meant = {"target": group, "vehicle": "vehicle"}.get(field.name)
                drawn[field.alias] = self._value(sim, hint, field, meant)
        return drawn

    def _value(self, sim: vw.Simulation, hint: Any, field: Any, group: str | None) -> Any:
        dice, form, parts = self._dice, get_origin(hint), get_args(hint)
        is_awkward = dice.random() < self._awkward
        if form is Annotated:
            if "who" in parts:
                return self._targets.who(sim, None if is_awkward else group)
            if "where" in parts:
                return self._targets.where(sim, is_awkward=is_awkward)
            if isinstance(parts[1], Named):
                return dice.choice(list(sim.world.registry.all(parts[1].category)))
            return self._value(sim, parts[0], field, group)
        if form in (typing.Union, types.UnionType):
            choices = [part for part in parts if part is not types.NoneType]
            return self._value(sim, dice.choice(choices), field, group)
        if form is tuple:
            parts = parts[:1] * dice.randint(1, 3) if parts[-1] is Ellipsis else parts
            return [self._value(sim, part, field, group) for part in parts]
        if form is Literal or form is dict or hint is bool:
            return dice.choice({Literal: parts, dict: _TRAITS}.get(form, (True, False)))
        if hint in (int, float):
            return self._number(hint, field, is_awkward=is_awkward)
        if hint is str:
            return self._text(sim, field.name, group, is_awkward=is_awkward)
        raise TypeError(f"the chaos soak cannot draw a {hint!r} for {field.name!r}")

    def _number(self, kind: type, field: Any, *, is_awkward: bool) -> Any:
        numbers = [kind(each) for each in ((*_AWKWARD, *_HUGE) if is_awkward else _USUAL)]
        if field.name == "count":
            numbers = [min(each, _MOST_PEOPLE) for each in numbers]
        return self._dice.choice([each for each in numbers if _accepts(field, each)] or numbers)

    def _text(self, sim: vw.Simulation, field: str, group: str | None, *, is_awkward: bool) -> str:
        dice = self._dice
        if is_awkward:
            return dice.choice([*_AWKWARD_TEXT, *(self._targets.who(sim) for _ in range(4))])
        if group is not None:
            return self._targets.who(sim, group)
        stops = [place.name for place in sim.city.places[:400] if place.name] or [""]
        usual = {"action": ("to_real", "to_dummy"), "key": ("coat", "hat"), "poses": ("",)}
        return dice.choice(
            (usual | dict.fromkeys(("to", "start", "stop"), stops)).get(field, _NEW_NAMES)
        )


def _accepts(field: Any, value: object) -> bool:
    try:
        if field.validator is not None:
            field.validator(None, field, value)
    except (TypeError, ValueError):
        return False
    return True
