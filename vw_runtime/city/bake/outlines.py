"""Polygons from closed ways and multipolygon relations, mended where an extract clipped them."""

from collections.abc import Callable
from typing import cast

import attrs
import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from vw_runtime.city.bake.geometry import Geometries, array_of, lines_in
from vw_runtime.city.bake.runs import stretches
from vw_runtime.city.bake.tally import Tally
from vw_runtime.city.graph import distances
from vw_runtime.city.mapdata import MapData, Relation, Tags, Way
from vw_runtime.city.model import Floats


@attrs.frozen(eq=False)
class Outline:
    shape: BaseGeometry  # Valid, and perhaps in several parts.
    tags: Tags


def shapes_of(outlines: list[Outline]) -> Geometries:
    return array_of(outline.shape for outline in outlines)


def find_outlines(
    data: MapData, region: shapely.Polygon, wanted: Callable[[Tags], bool], tally: Tally
) -> list[Outline]:
    """Every wanted outline that touches the region."""
    ways = {way.id: way for way in data.ways}
    found = [
        (_ring([data.points[node] for node in way.nodes if node in data.points]), way.tags)
        for way in data.ways
        if len(way.nodes) > 3 and way.nodes[0] == way.nodes[-1] and wanted(way.tags)
    ]
    for relation in data.relations:
        tags = {**relation.tags, "area": "yes"}
        if tags.get("type") == "multipolygon" and wanted(tags):
            found.append((_assembled(relation, ways, data), tags))
    shapes = array_of(shape for shape, _ in found)
    empty, near = shapely.is_empty(shapes), shapely.intersects(region, shapes)
    tally.skipped["outlines with too few nodes in the file"] += int(empty.sum())
    tally.skipped["outlines outside the crop"] += int((~empty & ~near).sum())
    return [Outline(*found[index]) for index in np.flatnonzero(near)]


def _ring(points: list[tuple[float, float]] | Floats) -> BaseGeometry:
    if len(points) < 3:
        return shapely.Polygon()
    polygon = cast(shapely.Polygon, shapely.polygons(np.asarray(points)))
    if shapely.is_valid(polygon):
        return polygon
    return shapely.make_valid(polygon, method="structure", keep_collapsed=False)


def _assembled(relation: Relation, ways: dict[int, Way], data: MapData) -> BaseGeometry:
    rings = []
    for is_hole in (False, True):
        members = {
            member.id
            for member in relation.members
            if member.type == "way" and member.id in ways and (member.role == "inner") == is_hole
        }
        parts = [part for way in sorted(members) for part in stretches(ways[way], data)]
        rings += [(_ring(points), is_hole) for points in _closed(parts, join=not is_hole)]
    shape: BaseGeometry = shapely.Polygon()
    # From the largest down, so that an island in a hole is kept.
    for ring, is_hole in sorted(rings, key=lambda pair: -pair[0].area):
        shape = shape.difference(ring) if is_hole else shape.union(ring)
    return shape


def _closed(parts: list[list[tuple[float, float]]], *, join: bool) -> list[Floats]:
    """Rings from loose lines. With `join`, the gaps that clipping left are spanned."""
    merged = lines_in(shapely.line_merge(shapely.MultiLineString(parts)))[0]
    waiting = [shapely.get_coordinates(line) for line in merged]
    rings = []
    while waiting:
        chain = waiting.pop()
        others = [other for other in waiting if join and (other[0] != other[-1]).any()]
        ends = np.array([chain[0], *(end for other in others for end in other[[0, -1]])])
        nearest = int(np.argmin(distances(ends, chain[-1])))
        if nearest == 0:
            rings.append(chain)
            continue
        following = others[(nearest - 1) // 2]
        waiting = [other for other in waiting if other is not following]
        waiting.append(np.concatenate([chain, following if nearest % 2 else following[::-1]]))
    return rings
