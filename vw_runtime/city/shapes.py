"""Packs polygons and lines into the flat arrays of `Shapes`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import attrs
import numpy as np
import numpy.typing as npt

from vw_runtime.city.model import SHAPE, Shapes, Surface, read_only

if TYPE_CHECKING:
    import shapely


@attrs.frozen(eq=False)
class Shape:
    """A polygon (closed rings, the outer one first) or a line (one ring, and a width)."""

    rings: Sequence[npt.ArrayLike]
    surface: Surface
    level: int = 0
    width_m: float = 0.0
    tags: Mapping[str, str] = attrs.Factory(dict)


def make_shapes(shapes: Iterable[Shape] = ()) -> Shapes:
    """The shapes in the order given."""
    rows, tags = [], []
    rings = [np.empty((0, 2))]
    for shape in shapes:
        rows.append((shape.surface, shape.level, shape.width_m, len(rings) - 1, len(shape.rings)))
        rings += [np.asarray(ring, np.float64) for ring in shape.rings]
        tags.append(dict(sorted(shape.tags.items())))
    return Shapes(
        rows=read_only(np.array(rows, SHAPE)),
        ring_starts=read_only(np.cumsum([len(ring) for ring in rings], dtype=np.int64)),
        points=read_only(np.concatenate(rings)),
        tags=tuple(tags),
    )


def polygon_shapes(polygons: Iterable["shapely.Polygon"], surface: Surface) -> Shapes:
    """Untagged ground-level polygons of one surface, exactly as drawn."""
    return make_shapes(
        Shape(
            [np.asarray(ring.coords)[:, :2] for ring in (polygon.exterior, *polygon.interiors)],
            surface,
        )
        for polygon in polygons
    )
