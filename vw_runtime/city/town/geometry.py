"""Points, curves and outlines in portable maths.

Whatever shapely computes comes back through `parts` or `outline`, rounded and in a fixed order.
"""

import itertools
from collections.abc import Sequence

import shapely
from shapely.geometry.base import BaseGeometry

from vw_runtime.city.model import GRID_M
from vw_runtime.core.maths import direction, length

Point = tuple[float, float]

STEP_M = 12.0  # Between the points of a curve.


def snap(point: Sequence[float]) -> Point:
    return round(point[0] / GRID_M) * GRID_M, round(point[1] / GRID_M) * GRID_M


def distance(a: Point, b: Point) -> float:
    return length(b[0] - a[0], b[1] - a[1])


def towards(a: Point, b: Point) -> Point:
    """The unit vector from one point to another."""
    span = distance(a, b)
    return (b[0] - a[0]) / span, (b[1] - a[1]) / span


def blend(a: Point, b: Point, share: float) -> Point:
    return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share


def moved(point: Point, axis: Point, ahead_m: float, left_m: float = 0.0) -> Point:
    x, y = point
    return snap(
        (x + axis[0] * ahead_m - axis[1] * left_m, y + axis[1] * ahead_m + axis[0] * left_m)
    )


def nearest(points: Sequence[Point], target: Point) -> int:
    return min(range(len(points)), key=lambda index: distance(points[index], target))


def tangent(points: Sequence[Point], index: int) -> Point:
    return towards(points[max(index - 1, 0)], points[min(index + 1, len(points) - 1)])


def is_corner(ring: Sequence[Point], index: int) -> bool:
    ax, ay = towards(ring[index - 1], ring[index])
    bx, by = towards(ring[index], ring[(index + 1) % len(ring)])
    return ax * bx + ay * by < 0.8


def offset(points: Sequence[Point], left_m: float) -> list[Point]:
    return [moved(point, tangent(points, index), 0.0, left_m) for index, point in enumerate(points)]


def spaced(points: Sequence[Point], step_m: float = STEP_M) -> list[Point]:
    """Evenly spaced points along a line, with the same two ends."""
    marks = [0.0, *itertools.accumulate(distance(a, b) for a, b in itertools.pairwise(points))]
    count = max(1, round(marks[-1] / step_m))
    result, leg = [], 0
    for index in range(count):
        mark = marks[-1] * index / count
        while marks[leg + 1] <= mark:
            leg += 1
        share = (mark - marks[leg]) / (marks[leg + 1] - marks[leg])
        result.append(snap(blend(points[leg], points[leg + 1], share)))
    return [*result, snap(points[-1])]


def curve(guides: Sequence[Point], step_m: float = STEP_M) -> list[Point]:
    """A smooth line from the first guide to the last, made by cutting the others' corners."""
    points = list(guides)
    for _ in range(4):
        cuts = [blend(a, b, share) for a, b in itertools.pairwise(points) for share in (0.25, 0.75)]
        points = [points[0], *cuts[1:-1], points[-1]]
    return spaced(points, step_m)


def rectangle(centre: Point, axis: Point, long_m: float, wide_m: float) -> list[Point]:
    corners = ((-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5))
    return [moved(centre, axis, ahead * long_m, left * wide_m) for ahead, left in corners]


def oval(centre: Point, axis: Point, long_m: float, wide_m: float, count: int) -> list[Point]:
    """An ellipse with these half-axes, anticlockwise from the end of `axis`."""
    turns = (direction(360.0 * index / count) for index in range(count))
    return [moved(centre, axis, cosine * long_m, sine * wide_m) for cosine, sine in turns]


def grown(shape: BaseGeometry, by_m: float) -> BaseGeometry:
    """A buffer without arcs, which would need the platform's sines."""
    return shape.buffer(by_m, cap_style="flat", join_style="mitre", mitre_limit=2.0)


def outline(ring: shapely.LinearRing) -> list[Point]:
    """A ring's distinct points, anticlockwise from the least."""
    rounded = [snap(point) for point in shapely.get_coordinates(ring).tolist()[:-1]]
    points = list(dict.fromkeys(rounded if ring.is_ccw else rounded[::-1]))
    first = points.index(min(points))
    return points[first:] + points[:first]


def middle(shape: BaseGeometry) -> Point:
    return snap(shape.centroid.coords[0])


def parts(shape: BaseGeometry, least_m2: float = 1.0) -> list[shapely.Polygon]:
    """The polygons in a shape, from west to east."""
    return sorted((part for part in shapely.get_parts(shape) if part.area >= least_m2), key=middle)
