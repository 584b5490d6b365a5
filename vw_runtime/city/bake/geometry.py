"""Geometry over whole arrays. Shapely finds candidates; plain arithmetic decides among them."""

import functools
from typing import Any

import attrs
import numpy as np
import numpy.typing as npt
import shapely

from vw_runtime.city.graph import distances
from vw_runtime.city.model import GRID_M, Flags, Floats, Ints

Geometries = npt.NDArray[Any]
_LINE, _POLYGON = 1, 3


def array_of(geometries: Any) -> Geometries:
    return np.array(list(geometries), dtype=object)


def dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(a[:, 0] * b[:, 0] + a[:, 1] * b[:, 1])


def cross(a: Floats, b: Floats) -> Floats:
    return np.asarray(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0])


def directions(a: Floats, b: Floats) -> Floats:
    """Unit vectors from each `a` to its `b`; zero where they coincide."""
    return (b - a) / np.maximum(distances(a, b), 1e-9)[:, None]


def left_of(direction: Floats) -> Floats:
    return np.column_stack([-direction[:, 1], direction[:, 0]])


def between(a: Floats, b: Floats, share: Floats) -> Floats:
    return a + (b - a) * share[:, None]


def share_along(a: Floats, b: Floats, points: Floats) -> Floats:
    """How far along each segment, from 0 to 1, it comes nearest to its point."""
    return np.asarray(np.clip(dot(points - a, b - a) / np.maximum(dot(b - a, b - a), 1e-12), 0, 1))


def least_per(group: Ints, score: Floats) -> Ints:
    """The index of the lowest score in each group; the first of equals."""
    order = np.lexsort((score, group))
    return order[np.unique(group[order], return_index=True)[1]]


def flags(count: int, chosen: Ints) -> Flags:
    return np.bincount(chosen, minlength=count) > 0


def straight_lines(a: Floats, b: Floats) -> Geometries:
    return np.asarray(shapely.linestrings(np.stack([a, b], axis=1)))


def points_of(xy: Floats) -> Geometries:
    return np.asarray(shapely.points(xy))


def steps_of(lines: Geometries) -> tuple[Floats, Floats, Ints]:
    """The straight steps of lines or rings: starts, ends, and which line each is from."""
    xy, line = shapely.get_coordinates(lines, return_index=True)
    step = np.flatnonzero((line[:-1] == line[1:]) & (xy[:-1] != xy[1:]).any(axis=1))
    return xy[step], xy[step + 1], line[step]


def walls_of(polygons: Geometries) -> tuple[Floats, Floats, Ints]:
    """The sides of polygons, each with the inside on its left, and which polygon it is from."""
    rings, polygon = shapely.get_rings(shapely.orient_polygons(polygons), return_index=True)
    a, b, ring = steps_of(rings)
    return a, b, polygon[ring]


def _parts(geometries: Any, kind: int) -> tuple[Geometries, Ints]:
    members, whole = shapely.get_parts(geometries, return_index=True)
    parts, member = shapely.get_parts(members, return_index=True)
    wanted = (shapely.get_type_id(parts) == kind) & ~shapely.is_empty(parts)
    return parts[wanted], whole[member[wanted]]


def polygons_in(geometries: Any) -> tuple[Geometries, Ints]:
    """The simple polygons in any geometries, and which geometry each is from."""
    return _parts(geometries, _POLYGON)


def lines_in(geometries: Any) -> tuple[Geometries, Ints]:
    """The simple lines in any geometries, and which geometry each is from."""
    return _parts(geometries, _LINE)


def snapped(geometries: Any) -> Any:
    """Valid geometry on the grid, in a canonical order."""
    return shapely.normalize(shapely.set_precision(shapely.set_precision(geometries, GRID_M), 0))


def grown(geometries: Any, by_m: Any) -> Any:
    """A buffer with sharp corners, and so with few points."""
    return shapely.buffer(geometries, by_m, join_style="mitre", mitre_limit=1.5)


def meeting(these: Geometries, those: Geometries, within_m: float = 0.0) -> tuple[Ints, Ints]:
    """The pairs that touch or come within a distance, sorted. Pass the large shapes first."""
    tree = shapely.STRtree(those)
    if within_m:
        return _sorted(tree.query(these, "dwithin", within_m))
    return _sorted(tree.query(these, "intersects"))


def inside(xy: Floats, polygons: Geometries) -> Flags:
    return flags(len(xy), meeting(polygons, points_of(xy))[1])


def without(geometries: Geometries, cutters: Geometries) -> Geometries:
    """Each geometry less the cutters that touch it."""
    return less_pairs(geometries, cutters, *meeting(geometries, cutters))


def less_pairs(geometries: Geometries, cutters: Geometries, cut: Ints, by: Ints) -> Geometries:
    result = geometries.copy()
    indices, starts = np.unique(cut, return_index=True)
    for index, group in zip(indices, np.split(by, starts[1:]), strict=False):
        result[index] = shapely.difference(geometries[index], shapely.union_all(cutters[group]))
    return result


def _sorted(pairs: Any) -> tuple[Ints, Ints]:
    order = np.lexsort((pairs[1], pairs[0]))
    return pairs[0][order], pairs[1][order]


@attrs.frozen(eq=False)
class Contacts:
    """Pairs of a query and a segment."""

    query: Ints
    segment: Ints
    share: Floats  # Along the segment.
    distance_m: Floats  # From the query's point, or from its start.

    def where(self, chosen: Flags | Ints) -> "Contacts":
        return Contacts(
            self.query[chosen], self.segment[chosen], self.share[chosen], self.distance_m[chosen]
        )

    def nearest(self) -> "Contacts":
        return self.where(least_per(self.query, self.distance_m))


@attrs.frozen(eq=False, slots=False)
class Segments:
    """Straight segments with levels, indexed. A query given levels sees only its own."""

    a: Floats
    b: Floats
    level: Ints

    @functools.cached_property
    def tree(self) -> shapely.STRtree:
        return shapely.STRtree(straight_lines(self.a, self.b))

    @functools.cached_property
    def direction(self) -> Floats:
        return directions(self.a, self.b)

    def at(self, contacts: Contacts) -> Floats:
        return between(self.a[contacts.segment], self.b[contacts.segment], contacts.share)

    def near(self, xy: Floats, level: Ints | None, reach_m: float | Floats) -> Contacts:
        reach = np.broadcast_to(reach_m, len(xy))
        query, segment = self._boxed(xy - reach[:, None], xy + reach[:, None], level)
        found = self._measured(xy, query, segment)
        return found.where(found.distance_m <= reach[query])

    def nearest(self, xy: Floats, reach_m: float | None = None) -> Contacts:
        """The nearest segment of any level to each point that has one within reach."""
        pairs = self.tree.query_nearest(points_of(xy), max_distance=reach_m)
        return self._measured(xy, *_sorted(pairs)).nearest()

    def crossed(self, a: Floats, b: Floats, level: Ints | None) -> Contacts:
        """Where the lines from `a` to `b` cross or touch segments that are not parallel to them."""
        query, segment = self._boxed(np.minimum(a, b), np.maximum(a, b), level)
        ours, theirs = (b - a)[query], (self.b - self.a)[segment]
        gap, turn = self.a[segment] - a[query], cross(ours, theirs)
        turn = np.where(np.abs(turn) < 1e-9, np.nan, turn)
        along, share = cross(gap, theirs) / turn, cross(gap, ours) / turn
        hit = (along >= 0) & (along <= 1) & (share >= 0) & (share <= 1)
        return Contacts(query, segment, share, along * distances(a, b)[query]).where(hit)

    def within(self, geometries: Geometries, reach_m: float | Floats) -> Flags:
        """Which geometries come within reach of a segment of any level."""
        return flags(len(geometries), self.tree.query(geometries, "dwithin", reach_m)[0])

    def _boxed(self, low: Floats, high: Floats, level: Ints | None) -> tuple[Ints, Ints]:
        query, segment = _sorted(self.tree.query(straight_lines(low, high)))
        if level is None:
            return query, segment
        same = level[query] == self.level[segment]
        return query[same], segment[same]

    def _measured(self, xy: Floats, query: Ints, segment: Ints) -> Contacts:
        a, b = self.a[segment], self.b[segment]
        share = share_along(a, b, xy[query])
        return Contacts(query, segment, share, distances(xy[query], between(a, b, share)))
