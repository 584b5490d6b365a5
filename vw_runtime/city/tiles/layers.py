"""The ground of one level as polygons, ready to be cut into cells; and shared shapely helpers."""

from typing import Any

import attrs
import numpy as np
import numpy.typing as npt
import shapely
from shapely.geometry.base import BaseGeometry

from vw_runtime.city.model import Shapes, Surface

Geometries = npt.NDArray[np.object_]
NOTHING = shapely.Polygon()


@attrs.frozen(eq=False)
class Paint:
    region: BaseGeometry
    surface: Surface
    door: int = -1


@attrs.frozen(eq=False)
class Layer:
    level: int
    room: BaseGeometry  # Where the middle of a body may be.
    paints: list[Paint]  # The first that covers a point says what it is.
    bare: Surface  # What the rest is.


@attrs.frozen(eq=False)
class Landing:
    """Where two levels meet. Within it, both are one floor, which has the `inner` level."""

    region: BaseGeometry
    inner: int  # The one nearer to the ground.
    outer: int


def grown(geometry: Any, by_m: Any, mitre_limit: float = 1.5) -> Any:
    """With square corners, which need fewer cells than round ones."""
    return shapely.buffer(geometry, by_m, join_style="mitre", mitre_limit=mitre_limit, quad_segs=2)


def merged(geometries: Any) -> BaseGeometry:
    return shapely.union_all(geometries) if len(geometries) else NOTHING


def polygons_in(geometry: Any) -> Geometries:
    parts = shapely.get_parts(shapely.get_parts(geometry))
    return np.asarray(parts[shapely.area(parts) > 0])


def solid(geometry: Any) -> BaseGeometry:
    """Without the stray lines and points that an overlay can leave."""
    return shapely.MultiPolygon(list(polygons_in(geometry)))


def geometries_of(shapes: Shapes, *, closed: bool) -> Geometries:
    if not len(shapes):
        return np.empty(0, object)
    ring = np.repeat(np.arange(len(shapes.ring_starts) - 1), np.diff(shapes.ring_starts))
    if not closed:
        return np.asarray(shapely.linestrings(shapes.points, indices=ring))
    owner = np.repeat(np.arange(len(shapes)), shapes.rows["ring_count"])
    rings = np.asarray(shapely.linearrings(shapes.points, indices=ring))
    return np.asarray(shapely.polygons(rings, indices=owner))
