"""Journal records as rows."""

from collections.abc import Iterable, Sequence

import attrs

from vw.export.formats import Sheet
from vw_runtime import Record

_COLUMNS = ("id", "frame", "time", "event", "entity", "reason", "cause")
_TAKEN = (*_COLUMNS, "lat", "lon")


def journal_sheet(records: Iterable[Record], declared: Iterable[Sequence[str]]) -> Sheet:
    """`declared` holds the fields of each event that may come, so columns are known beforehand."""
    names = [name for fields in declared for name in fields]
    field_columns = {name: f"fields.{name}" if name in _TAKEN else name for name in names}
    rows = (attrs.asdict(record, recurse=False) for record in records)
    return Sheet(_COLUMNS, rows, field_columns)
