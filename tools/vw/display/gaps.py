"""Filling a text's gaps from a record."""

import re

from vw_runtime import Record

# Not `str.format`: these texts may come from a file, and it would follow attributes.
_GAP = re.compile(r"\{(\w+)\}")


def filled(text: str, record: Record) -> str:
    """What the record lacks is left blank."""

    def fill(gap: re.Match[str]) -> str:
        value = record.part(gap[1])
        return "" if value is None else str(value)

    return _GAP.sub(fill, text)
