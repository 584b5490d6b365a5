"""Which runs a sweep is made of: reading `--seeds` and `--set`."""

import csv
import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence

import attrs

from vw.slices.values import parse_setting
from vw.sweep.model import Run, Setting, spell
from vw_runtime import InputError
from vw_runtime.core.tuning import Tuning, Value

MOST_RUNS = 1_000_000
_SEEDS = re.compile(r"([0-9]{1,18})(?:\s*\.\.\s*([0-9]{1,18}))?")
_RANGE = re.compile(r"(-?[0-9]{1,18})\s*\.\.\s*(-?[0-9]{1,18})")


@attrs.frozen
class Plan:
    seeds: Sequence[int]
    values: Mapping[str, Sequence[Value]]

    def __attrs_post_init__(self) -> None:
        if self.size > MOST_RUNS:
            raise InputError(
                f"--seeds and --set make {self.size:,} runs, and a sweep holds {MOST_RUNS:,}; "
                "give fewer seeds or values"
            )

    @property
    def size(self) -> int:
        return len(self.seeds) * math.prod(map(len, self.values.values()))

    def settings(self) -> list[Setting]:
        chosen = itertools.product(*self.values.values())
        return [tuple(zip(self.values, values, strict=True)) for values in chosen]

    def runs(self) -> Iterator[Run]:
        """Seed by seed, so that a sweep which is stopped has tried every setting about as often."""
        return itertools.starmap(Run, itertools.product(self.seeds, self.settings()))


def read_seeds(text: str) -> list[int]:
    """A seed that is given twice runs once: a repeat is no new evidence."""
    seeds: set[int] = set()
    for part in map(str.strip, text.split(",")):
        if not (found := _SEEDS.fullmatch(part)):
            raise InputError(
                f"--seeds: cannot read {part!r}; write whole numbers from 0, as in 0..999 or 1,5,8"
            )
        first, last = int(found[1]), int(found[2] or found[1])
        if last < first:
            raise InputError(f"--seeds: {part} runs backwards; write {last}..{first}")
        seeds.update(range(first, min(last, first + MOST_RUNS) + 1))
        if len(seeds) > MOST_RUNS:
            raise InputError(f"--seeds: a sweep holds {MOST_RUNS:,} runs; give fewer seeds")
    return sorted(seeds)


def read_values(given: Sequence[str], defaults: Tuning) -> dict[str, list[Value]]:
    values: dict[str, list[Value]] = {}
    try:
        for assignment in given:
            key, listed = _read_list(assignment, defaults)
            if key in values:
                raise InputError(f"{key} is given twice; list its values once, as in {key}=A,B")
            values[key] = listed
    except InputError as error:
        raise InputError(f"--set: {error}") from None
    return values


def _read_list(assignment: str, defaults: Tuning) -> tuple[str, list[Value]]:
    key, _, text = (part.strip() for part in assignment.partition("="))
    if not text:
        raise InputError(f"write KEY=A,B,C, not {assignment!r}")
    try:
        (cells,) = csv.reader([" ".join(text.splitlines())], skipinitialspace=True, strict=True)
    except csv.Error:
        raise InputError(
            f'{key}: cannot read {text!r}; quote whole values, as in "a,b",c'
        ) from None
    is_text = key in defaults and defaults.describe(key).type is str
    listed: dict[Value, None] = {}
    for cell in cells if is_text else _with_ranges_spelt_out(key, cells):
        _, value = parse_setting(f"{key}={cell}", defaults)
        if value in listed:
            raise InputError(f"{key} lists {spell(value)} twice; remove one")
        listed[value] = None
    return key, list(listed)


def _with_ranges_spelt_out(key: str, cells: Sequence[str]) -> Iterator[str]:
    for cell in map(str.strip, cells):
        if ".." not in cell:
            yield cell
            continue
        if not (found := _RANGE.fullmatch(cell)):
            raise InputError(
                f"{key}: cannot read {cell!r}; a range counts in whole numbers, as in 10..20, "
                "and other values are listed, as in 0.5,1,1.5"
            )
        first, last = int(found[1]), int(found[2])
        if last < first:
            raise InputError(f"{key}: {cell} runs backwards; write {last}..{first}")
        if last - first >= MOST_RUNS:
            raise InputError(f"{key}: a sweep holds {MOST_RUNS:,} runs; give fewer values")
        yield from map(str, range(first, last + 1))
