"""Rows as lines of CSV, JSON Lines or GeoJSON, one row at a time."""

import csv
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from vw.export.cells import cell
from vw.story import to_json
from vw_runtime.city.projection import to_degrees
from vw_runtime.core.files import replacing

Row = dict[str, Any]
Origin = tuple[float, float] | None

OFF_THE_MAP = (
    "this city is nowhere on Earth, so it is drawn to scale around latitude 0, longitude 0; "
    "x and y are its true coordinates, in metres"
)
_DEGREE_PLACES = 7  # About a centimetre.


@attrs.define
class Sheet:
    """A row is flat, but for a record's `fields`, which `field_columns` names for flat formats."""

    columns: Sequence[str]
    rows: Iterable[Row]
    field_columns: Mapping[str, str] = attrs.Factory(dict)
    rows_read: int = 0

    def placed(self, origin: Origin) -> Iterator[Row]:
        """With an origin, each row gains `lat` and `lon`: None if it has no `x` and `y`."""
        for row in self.rows:
            self.rows_read += 1
            if origin is not None:
                source = row.get("fields", row)
                x, y = source.get("x"), source.get("y")
                row["lat"] = row["lon"] = None
                if isinstance(x, int | float) and isinstance(y, int | float):
                    lat, lon = to_degrees(origin, x, y)
                    row["lat"], row["lon"] = round(lat, _DEGREE_PLACES), round(lon, _DEGREE_PLACES)
            yield row

    def flat(self, row: Row) -> Row:
        fields = row.pop("fields", {})
        return row | {self.field_columns.get(name, name): value for name, value in fields.items()}


class _Echo:
    """Makes `writerow` return its line."""

    def write(self, line: str) -> str:
        return line.removesuffix("\r\n")


def _csv(sheet: Sheet, origin: Origin, _credit: str) -> Iterator[str]:
    columns = [*sheet.columns, *sheet.field_columns.values(), *(("lat", "lon") if origin else ())]
    line = csv.writer(_Echo()).writerow
    yield line(map(cell, columns))
    for row in map(sheet.flat, sheet.placed(origin)):
        yield line([cell(row.get(column)) for column in columns])


def _json_lines(sheet: Sheet, origin: Origin, _credit: str) -> Iterator[str]:
    return map(to_json, sheet.placed(origin))


def _geojson(sheet: Sheet, origin: Origin, credit: str) -> Iterator[str]:
    about = {"attribution": credit, "note": "" if origin else OFF_THE_MAP}
    head = {"type": "FeatureCollection"} | {key: text for key, text in about.items() if text}
    yield to_json(head).removesuffix("}") + ',"features":['
    for number, row in enumerate(sheet.placed(origin or (0.0, 0.0))):
        lon, lat = row.pop("lon"), row.pop("lat")
        point = None if lon is None else {"type": "Point", "coordinates": (lon, lat)}
        feature = {"type": "Feature", "geometry": point, "properties": sheet.flat(row)}
        yield ("," if number else "") + to_json(feature)
    yield "]}"


FORMATS: Mapping[str, Callable[[Sheet, Origin, str], Iterator[str]]] = {
    "csv": _csv,
    "jsonl": _json_lines,
    "geojson": _geojson,
}


def line_ending(form: str) -> str:
    return "\r\n" if form == "csv" else "\n"


def save(lines: Iterable[str], form: str, path: Path) -> None:
    encoding = "utf-8-sig" if form == "csv" else "utf-8"  # Excel knows UTF-8 only by its mark.
    ending = line_ending(form)
    with (
        replacing(path) as scratch,
        scratch.open("w", encoding=encoding, errors="backslashreplace", newline="") as file,
    ):
        file.writelines(line + ending for line in lines)
