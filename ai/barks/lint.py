"""What a catalogue must have before a game ships with it."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from ai.barks.catalogue import Line
from vw_runtime.entities.backdrop import ERAS

_COVERED_SETTINGS = ("urban", "period", "frontier", "hunter", "sci_fi")


def faults(lines: Sequence[Line], least: int, concepts: Collection[str]) -> Iterator[str]:
    """`concepts` are those that some rule can choose."""
    for line_id, count in Counter(line.id for line in lines).items():
        if count > 1:
            yield f"the id {line_id!r} is given {count} times"
    distinct = len({line.text.casefold() for line in lines})
    if distinct < least:
        yield f"there are {distinct} distinct lines, and {least} are wanted"
    for part, wanted in (("era", ERAS), ("setting", _COVERED_SETTINGS)):
        given = {getattr(line, part) for line in lines}
        yield from (f"no line is for the {part} {each}" for each in wanted if each not in given)
    for concept in dict.fromkeys(line.concept for line in lines):
        if concept not in concepts:
            yield f"no rule chooses the concept {concept!r}, so its lines are never said"
