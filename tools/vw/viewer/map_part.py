"""The city as the page paints it: shapes by what they are, names, and what is demolished when."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np
import shapely

from vw.recording.ground import changes_at
from vw.recording.reader import Recording
from vw_runtime.city.model import City, Shapes, Surface
from vw_runtime.core.records import Query

_GREENS = {
    "wood": "wood",
    "forest": "wood",
    "pitch": "wood",
    "grassland": "field",
    "garden": "garden",
}
_GROUND_EVENTS = ("building.demolished", "barrier.demolished", "interior.opened")
_STRAIGHT_WITHIN_M = 2.5
_SHORTEST_NAMED_M = 15.0


def map_part(city: City) -> dict[str, Any]:
    places = (place for place in city.places if place.name and place.kind != "street")
    return {
        "bounds": city.bounds,
        "start": city.start,
        "credit": city.credit,
        "sketched": city.sketched,
        "areas": list(_shapes(city.areas)),
        "lines": list(_shapes(city.lines)),
        "buildings": list(_shapes(city.buildings)),
        "doors": city.doors[["x", "y"]].tolist(),
        "places": [{"name": p.name, "kind": p.kind, "x": p.x, "y": p.y} for p in places],
        "streets": sorted(_streets(city.lines), key=lambda each: -each["length"] * each["width"]),
    }


def ground_changes(recording: Recording) -> list[dict[str, Any]]:
    """The state of the ground from each time at which it changed."""
    times = {record.time for event in _GROUND_EVENTS for record in recording.story(Query(event))}
    return [{"time": time, **attrs.asdict(changes_at(recording, time))} for time in sorted(times)]


def _shapes(shapes: Shapes) -> Iterator[dict[str, Any]]:
    for index, (row, tags) in enumerate(zip(shapes.rows, shapes.tags, strict=True)):
        surface = Surface(row["surface"]).name.lower()
        if surface == "grass":
            surface = next((_GREENS[tag] for tag in tags.values() if tag in _GREENS), surface)
        yield {
            "surface": surface,
            "level": int(row["level"]),
            "width": round(float(row["width_m"]), 2),
            "rings": [np.round(ring, 2).ravel().tolist() for ring in shapes.rings(index)],
        }


def _streets(lines: Shapes) -> Iterator[dict[str, Any]]:
    """The straight stretches along which a name could be written."""
    pieces, widths = defaultdict(list), defaultdict[tuple[str, bool], float](float)
    for index, (row, tags) in enumerate(zip(lines.rows, lines.tags, strict=True)):
        is_street = "highway" in tags and "generated" not in tags and row["level"] >= 0
        if is_street and tags.get("name"):
            key = tags["name"], bool(row["surface"] == Surface.ROAD)
            pieces[key].append(lines.rings(index)[0])
            widths[key] = max(widths[key], float(row["width_m"]))
    for (name, is_road), own in pieces.items():
        street = {"name": name, "isRoad": is_road, "width": widths[name, is_road]}
        joined = shapely.line_merge(shapely.MultiLineString(own)).simplify(_STRAIGHT_WITHIN_M)
        for line in shapely.get_parts(joined):
            for start, end in itertools.pairwise(np.round(shapely.get_coordinates(line), 1)):
                if (length_m := shapely.LineString([start, end]).length) >= _SHORTEST_NAMED_M:
                    yield street | {"ends": [*start, *end], "length": round(length_m)}
