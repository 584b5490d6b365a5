"""The sea, which maps give only as coastlines that have the land on their left."""

import numpy as np
import shapely

from vw_runtime.city.bake.geometry import (
    Geometries,
    array_of,
    directions,
    left_of,
    lines_in,
    meeting,
    points_of,
    polygons_in,
    steps_of,
)
from vw_runtime.city.bake.runs import stretches
from vw_runtime.city.graph import distances
from vw_runtime.city.mapdata import MapData
from vw_runtime.city.model import GRID_M

_OFFSHORE_M = 0.25
_LONGEST_GAP_M = 200.0


def find_sea(data: MapData, region: shapely.Polygon) -> Geometries:
    coasts = (way for way in data.ways if way.tags.get("natural") == "coastline")
    parts = [part for way in coasts for part in stretches(way, data)]
    lines = lines_in(shapely.line_merge(shapely.MultiLineString(parts), directed=True))[0]
    if not len(lines):
        return lines
    borders = [*lines, *_closures(lines, region), region.exterior]
    noded = shapely.union_all(borders, grid_size=GRID_M)
    faces = polygons_in(shapely.polygonize([noded]))[0]
    faces = faces[shapely.contains(region, shapely.point_on_surface(faces))]

    a, b, _ = steps_of(lines_in(shapely.intersection(lines, region))[0])
    inland = left_of(directions(a, b)) * _OFFSHORE_M
    shore_m = []
    for side in (-inland, inland):
        face, step = meeting(faces, points_of((a + b) / 2 + side))
        shore_m.append(np.bincount(face, distances(a, b)[step], minlength=len(faces)))
    # A face on both sides of the coast has leaked through a gap, and is better left dry.
    return np.asarray(faces[shore_m[0] > 4 * shore_m[1]])


def _closures(lines: Geometries, region: shapely.Polygon) -> Geometries:
    """Lines from where a clipped coast stops to where it resumes, or else out of the region."""
    loose = lines[~shapely.is_closed(lines)]
    starts, ends = shapely.get_point(loose, 0), shapely.get_point(loose, -1)
    outside = region.buffer(1.0, join_style="mitre").exterior
    closures = []
    for tips, others in ((ends, starts), (starts, ends)):
        for index in np.flatnonzero(shapely.intersects(region, tips)):
            gaps = shapely.shortest_line(tips[index], np.delete(others, index))
            choices = [shapely.shortest_line(tips[index], outside)]
            choices += [gap for gap in gaps if gap.length < _LONGEST_GAP_M]
            closures.append(min(choices, key=lambda line: line.length))
    return array_of(closures)
