"""A baked city as bytes: the `.vwcity` format. Equal cities give equal bytes.

The envelope of `core.packing` holds a JSON description and then the city's tables.
"""

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np
import orjson

from vw_runtime.city.columns import pack_tables, unpack_table
from vw_runtime.city.model import (
    CORNER,
    DOOR,
    FURNITURE,
    LINK,
    NODE,
    SHAPE,
    TILE,
    TILE_CELL,
    BakeReport,
    City,
    Island,
    PavementGraph,
    Place,
    Shapes,
    Tiles,
)
from vw_runtime.city.roads.model import DTYPES, LaneGraph
from vw_runtime.core.codec import Buffer
from vw_runtime.core.errors import InputError
from vw_runtime.core.packing import pack, unpack

FORMAT_VERSION = 1
_KIND = "baked city"
MAGIC = f"vw-runtime {_KIND} ".encode()
_SHAPES = ("buildings", "areas", "lines")
_XY = np.dtype([("x", "f8"), ("y", "f8")])
_START = np.dtype([("start", "i8")])


def city_to_bytes(city: City) -> bytes:
    return city.derived(_encode)


def city_from_bytes(data: bytes, source: str) -> City:
    """Raises InputError, naming `source`, if the bytes are not a sound city of this format."""
    if not data.startswith(MAGIC):
        raise InputError(f"{source}: not a baked city; make one with `vw bake MAP`")
    described, buffers = unpack(data, _KIND, FORMAT_VERSION, source)
    try:
        city = _decode(described, iter(buffers))
    except (StopIteration, ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"{source}: the baked city is damaged or cut short; bake it again with `vw bake MAP`"
        ) from error
    city.remember(_encode, data)
    return city


def _encode(city: City) -> bytes:
    tables = [city.graph.nodes, city.graph.links, city.doors, city.furniture, *city.roads]
    for name in _SHAPES:
        shapes: Shapes = getattr(city, name)
        points = np.ascontiguousarray(shapes.points).view(_XY).ravel()
        tables += [shapes.rows, shapes.ring_starts.view(_START), points]
    if city.tiles is not None:
        tables += [city.tiles.rows, city.tiles.cells, city.tiles.corners]
    description = {
        "origin": city.origin,
        "credit": city.credit,
        "bounds": city.bounds,
        "start": city.start,
        "sketched": city.sketched,
        "tags": [getattr(city, name).tags for name in _SHAPES],
        "places": [attrs.astuple(place) for place in city.places],
        "report": attrs.asdict(city.report),
        "road_names": city.road_names,
        "drive_on": city.drive_on,
        "tiled": city.tiles is not None,
    }
    text = orjson.dumps(description, option=orjson.OPT_SORT_KEYS | orjson.OPT_SERIALIZE_NUMPY)
    return pack(_KIND, FORMAT_VERSION, orjson.Fragment(text), pack_tables(tables), level=9)


def _shapes(buffers: Iterator[Buffer], tags: list[dict[str, str]]) -> Shapes:
    rows, starts, points = [unpack_table(next(buffers), dtype) for dtype in (SHAPE, _START, _XY)]
    return Shapes(rows, starts.view(np.int64), points.view(np.float64).reshape(-1, 2), tuple(tags))


def _place(*fields: Any) -> Place:
    place = Place(*fields)
    if place.hours is None:
        return place
    return attrs.evolve(place, hours=tuple((opens, closes) for opens, closes in place.hours))


def _decode(described: dict[str, Any], buffers: Iterator[Buffer]) -> City:
    nodes, links, doors = [unpack_table(next(buffers), dtype) for dtype in (NODE, LINK, DOOR)]
    furniture = unpack_table(next(buffers), FURNITURE)
    roads = LaneGraph(*[unpack_table(next(buffers), dtype) for dtype in DTYPES])
    buildings, areas, lines = [_shapes(buffers, tags) for tags in described["tags"]]
    tiles = None
    if described["tiled"]:
        tiles = Tiles(*[unpack_table(next(buffers), dtype) for dtype in (TILE, TILE_CELL, CORNER)])
    islands = tuple(Island(**island) for island in described["report"].pop("longest_islands"))
    return City(
        origin=described["origin"] and tuple(described["origin"]),
        credit=described["credit"],
        bounds=tuple(described["bounds"]),
        start=tuple(described["start"]),
        sketched=described["sketched"],
        graph=PavementGraph(nodes, links),
        buildings=buildings,
        areas=areas,
        lines=lines,
        doors=doors,
        places=tuple(_place(*place) for place in described["places"]),
        report=BakeReport(**described["report"], longest_islands=islands),
        tiles=tiles,
        furniture=furniture,
        roads=roads,
        road_names=tuple(described["road_names"]),
        drive_on=described["drive_on"],
    )
