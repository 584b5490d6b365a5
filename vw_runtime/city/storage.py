"""A baked city as bytes: the `.vwcity` format. Equal cities give equal bytes.

A header (magic, format version, checksum) is followed by one zstd frame. That holds the length of
a JSON description, the description, and then the arrays, column by column and little-endian.
"""

import struct
from typing import Any

import attrs
import numpy as np
import orjson
import xxhash
import zstandard

from vw_runtime.city.model import (
    DOOR,
    LINK,
    NODE,
    SHAPE,
    BakeReport,
    City,
    Island,
    PavementGraph,
    Place,
    Shapes,
    Table,
    read_only,
)
from vw_runtime.core.errors import InputError

MAGIC = b"\x89VWCITY\n"
FORMAT_VERSION = 1
_HEADER = struct.Struct("<8sIQ")
_LENGTH = struct.Struct("<Q")
_SHAPES = ("buildings", "areas", "lines")
_XY = np.dtype([("x", "f8"), ("y", "f8")])
_START = np.dtype([("start", "i8")])


def city_to_bytes(city: City) -> bytes:
    return city.derived(_encode)


def city_from_bytes(data: bytes, source: str) -> City:
    """Raises InputError, naming `source`, if the bytes are not a sound city of this format."""
    if not data.startswith(MAGIC):
        raise InputError(f"{source}: not a baked city; make one with `vw bake MAP`")
    damaged = f"{source}: the baked city is damaged or cut short; bake it again with `vw bake MAP`"
    if len(data) < _HEADER.size:
        raise InputError(damaged)
    _, version, checksum = _HEADER.unpack_from(data)
    if version != FORMAT_VERSION:
        fix = "upgrade vw-runtime, or bake" if version > FORMAT_VERSION else "bake"
        raise InputError(
            f"{source}: baked in format {version}, but this vw-runtime reads format "
            f"{FORMAT_VERSION}; {fix} the map again with `vw bake MAP`"
        )
    body = data[_HEADER.size :]
    if xxhash.xxh3_64_intdigest(body) != checksum:
        raise InputError(damaged)
    try:
        city = _decode(zstandard.decompress(body))
    except (zstandard.ZstdError, struct.error, ValueError, LookupError, TypeError) as error:
        raise InputError(damaged) from error
    city.remember(_encode, data)
    return city


def _encode(city: City) -> bytes:
    tables = [city.graph.nodes, city.graph.links, city.doors]
    for name in _SHAPES:
        shapes: Shapes = getattr(city, name)
        points = np.ascontiguousarray(shapes.points).view(_XY).ravel()
        tables += [shapes.rows, shapes.ring_starts.view(_START), points]
    description = {
        "origin": city.origin,
        "credit": city.credit,
        "bounds": city.bounds,
        "start": city.start,
        "sketched": city.sketched,
        "tags": [getattr(city, name).tags for name in _SHAPES],
        "places": [attrs.astuple(place) for place in city.places],
        "report": attrs.asdict(city.report),
        "rows": [len(table) for table in tables],
    }
    text = orjson.dumps(description, option=orjson.OPT_SORT_KEYS | orjson.OPT_SERIALIZE_NUMPY)
    columns = [_packed(table[name]) for table in tables for name in table.dtype.names or ()]
    body = zstandard.compress(b"".join([_LENGTH.pack(len(text)), text, *columns]), 9)
    return _HEADER.pack(MAGIC, FORMAT_VERSION, xxhash.xxh3_64_intdigest(body)) + body


def _packed(column: Table) -> bytes:
    """Every number's first byte, then every second byte, and so on: that compresses far better."""
    little = np.ascontiguousarray(column, column.dtype.newbyteorder("<"))
    return little.view(np.uint8).reshape(-1, column.itemsize).T.tobytes()


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._offset = _LENGTH.size + _LENGTH.unpack_from(data)[0]
        self.description: dict[str, Any] = orjson.loads(data[_LENGTH.size : self._offset])
        self._rows = list(reversed(self.description["rows"]))

    def table(self, dtype: np.dtype[np.void]) -> Table:
        table = np.zeros(self._rows.pop(), dtype)
        for name in dtype.names or ():
            size = dtype[name].itemsize
            planes = np.frombuffer(self._data, np.uint8, len(table) * size, self._offset)
            numbers = np.frombuffer(
                planes.reshape(size, -1).T.tobytes(), dtype[name].newbyteorder("<")
            )
            table[name] = numbers
            self._offset += len(planes)
        return read_only(table)

    def shapes(self, tags: list[dict[str, str]]) -> Shapes:
        rows, ring_starts = self.table(SHAPE), self.table(_START).view(np.int64)
        points = self.table(_XY).view(np.float64).reshape(-1, 2)
        return Shapes(rows, ring_starts, points, tuple(tags))


def _decode(data: bytes) -> City:
    reader = _Reader(data)
    described = reader.description
    graph, doors = PavementGraph(reader.table(NODE), reader.table(LINK)), reader.table(DOOR)
    buildings, areas, lines = (reader.shapes(tags) for tags in described["tags"])
    islands = tuple(Island(**island) for island in described["report"].pop("longest_islands"))
    return City(
        origin=described["origin"] and tuple(described["origin"]),
        credit=described["credit"],
        bounds=tuple(described["bounds"]),
        start=tuple(described["start"]),
        sketched=described["sketched"],
        graph=graph,
        buildings=buildings,
        areas=areas,
        lines=lines,
        doors=doors,
        places=tuple(Place(*place) for place in described["places"]),
        report=BakeReport(**described["report"], longest_islands=islands),
    )
