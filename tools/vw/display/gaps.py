"""Matching a record, and filling a text's gaps from it."""

import re
from collections.abc import Mapping, Sequence

from vw_runtime import Record

# Not `str.format`: these texts may come from a file, and it would follow attributes.
_GAP = re.compile(r"\{(\w+)\}")


def part_of(record: Record, name: str) -> object:
    return getattr(record, name) if name in ("entity", "reason") else record.fields.get(name)


def matches(record: Record, where: Mapping[str, Sequence[str]]) -> bool:
    return all(part_of(record, name) in values for name, values in where.items())


def filled(text: str, record: Record) -> str:
    """What the record lacks is left blank."""

    def fill(gap: re.Match[str]) -> str:
        value = part_of(record, gap[1])
        return "" if value is None else str(value)

    return _GAP.sub(fill, text)
