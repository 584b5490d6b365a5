"""Splits districts with side streets, again and again, until they are the size of blocks.

Each new street starts square from an old one, so all are connected. It prefers to end at an
existing junction, and stops short of the river, the railway and the map's edge.
"""

import attrs
import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from vw_runtime.city.graph import distances
from vw_runtime.city.model import Floats
from vw_runtime.city.town import network as grades
from vw_runtime.city.town.dice import Dice
from vw_runtime.city.town.geometry import Point, curve, distance, is_corner, middle, moved, tangent
from vw_runtime.city.town.names import Names
from vw_runtime.city.town.network import Grade, Line
from vw_runtime.city.town.plan import EDGE_M, Plan
from vw_runtime.core.maths import clamp

OLD_TOWN_M = 205.0
COUNTRY_M = 610.0
_SHORTEST_STREET_M = 42.0
_JUNCTION_GAP_M = 30.0
_TRIES = 12


def remoteness_m(point: Point) -> float:
    """The distance from the middle of town, which is drawn out towards the river."""
    return distance((point[0], point[1] * 0.95), (0.0, -25.0))


def divide(plan: Plan, names: Names, dice: Dice) -> list[shapely.Polygon]:
    """Add side streets to the plan's network, and return the blocks between them."""
    stations = [station.site for station in plan.stations]
    keep_off = shapely.union_all([plan.river.strip(2.0), plan.railway.strip(16.0), *stations])
    shapely.prepare(keep_off)
    divider = _Divider(plan, names, keep_off, plan.network.streets_at())
    waiting, blocks = list(plan.districts), []
    while waiting:
        face = waiting.pop()
        block = shapely.Polygon(face)
        centre = middle(block)
        rolls = dice.about(centre)
        is_large = block.area > _largest_block_m2(centre) * rolls.between(0.8, 1.25)
        halves = divider.split(face, block, rolls) if is_large else []
        waiting += halves
        blocks += [] if halves else [block]
    return sorted(blocks, key=middle)


def _largest_block_m2(centre: Point) -> float:
    away_m = remoteness_m(centre)
    return 26_000.0 if away_m > COUNTRY_M else clamp(4_000.0 + 22.0 * away_m, 6_500.0, 13_000.0)


@attrs.frozen
class _Divider:
    plan: Plan
    names: Names
    keep_off: BaseGeometry
    streets_at: dict[Point, list[Line]]

    def split(self, face: list[Point], block: shapely.Polygon, dice: Dice) -> list[list[Point]]:
        """The two halves of a face, or none if no street fits."""
        points = np.array(face)
        inward = np.array([_inward(face, index) for index in range(len(face))])
        costs = _cut_costs(points, inward) + self._end_costs(face, points, dice)
        for cut in np.argsort(np.round(costs, 6), axis=None, kind="stable")[:_TRIES].tolist():
            start, end = divmod(cut, len(face))
            if costs[start, end] == np.inf:
                break
            chord = _chord(face, start, end, dice)
            if block.contains_properly(shapely.LineString(chord[1:-1])) and self._lay(chord, dice):
                turned, reach = face[start:] + face[:start], (end - start) % len(face)
                return [turned[: reach + 1] + chord[-2:0:-1], turned[reach:] + chord[:-1]]
        return []

    def _end_costs(self, face: list[Point], points: Floats, dice: Dice) -> Floats:
        """What each start (by row) and end (by column) costs in itself."""
        streets = np.array([len(self.streets_at.get(point, ())) for point in face])
        costs = np.array([dice.between(0.0, 0.35) for _ in face])
        crowded = (distances(points[:, None], points[streets > 1]) < _JUNCTION_GAP_M).any(axis=1)
        costs += np.where(streets == 2, -0.35, np.where(crowded, 2.0, 0.0))
        barred = shapely.intersects_xy(self.keep_off, points[:, 0], points[:, 1]) | (streets > 2)
        barred |= np.array([is_corner(face, index) for index in range(len(face))])
        barred |= np.abs(points).max(axis=1) > EDGE_M - _JUNCTION_GAP_M
        barred |= distances(points, np.array(self.plan.roundabout)) < 52.0
        starts = np.where(barred | (streets == 0), np.inf, costs)
        ends = np.where(streets == 0, 0.6, starts)
        return np.asarray(starts[:, None] + ends)

    def _lay(self, chord: list[Point], dice: Dice) -> bool:
        """Make a street of as much of the chord as may be built on, if that is enough."""
        points = chord
        if chord[-1] not in self.streets_at:
            stop = next((i for i, point in enumerate(chord) if self._is_out(point)), len(chord))
            points = chord[: max(stop - 1, 0)]
        least = 4 if points is chord else 5
        if len(points) < least or self.keep_off.intersects(shapely.LineString(points)):
            return False
        grade = self._grade(points, dice)
        is_through = points[-1] in self.streets_at
        line = Line(grade, self.names.street(grade, is_through), points)
        self.plan.network.lines.append(line)
        for point in points:
            self.streets_at.setdefault(point, []).append(line)
        return True

    def _is_out(self, point: Point) -> bool:
        return (
            max(abs(point[0]), abs(point[1])) > EDGE_M - 15.0
            or remoteness_m(point) > COUNTRY_M + 40.0
            or bool(shapely.intersects_xy(self.keep_off, *point))
        )

    def _grade(self, points: list[Point], dice: Dice) -> Grade:
        ends = [self.streets_at.get(point, []) for point in (points[0], points[-1])]
        roads = sum(any(line.grade.rank for line in lines) for lines in ends)
        away_m = remoteness_m(points[len(points) // 2])
        if away_m < OLD_TOWN_M and len(points) < 9 and dice.chance(0.55):
            return grades.ALLEY
        if roads == 0 or (roads == 1 and away_m < OLD_TOWN_M):
            return grades.LANE
        if roads == 2 and away_m < 330.0 and dice.chance(0.45):
            return grades.ONE_WAY
        return grades.RESIDENTIAL


def _inward(face: list[Point], index: int) -> Point:
    x, y = tangent([face[index - 1], face[index], face[(index + 1) % len(face)]], 1)
    return -y, x


def _cut_costs(points: Floats, inward: Floats) -> Floats:
    """For each pair of points: low for a short, square cut into even halves."""
    x, y = points.T
    swept = np.cumsum(x * np.roll(y, -1) - np.roll(x, -1) * y)
    before, whole = np.concatenate([[0.0], swept[:-1]]), swept[-1]
    share = np.abs(before - before[:, None] + x * y[:, None] - y * x[:, None]) / whole
    span_m = distances(points[:, None], points)
    ahead = (x - x[:, None]) * inward[:, :1] + (y - y[:, None]) * inward[:, 1:]
    squareness = ahead / np.maximum(span_m, 1.0)
    unevenness = np.abs(share - 0.5)
    costs = span_m / np.sqrt(whole / 2) + 3.0 * (2.0 - squareness - squareness.T) + 3.0 * unevenness
    fits = (span_m > _SHORTEST_STREET_M) & (np.minimum(squareness, squareness.T) > 0.75)
    return np.where(fits & (unevenness < 0.3), costs, np.inf)


def _chord(face: list[Point], start: int, end: int, dice: Dice) -> list[Point]:
    """A curve that meets the face's outline nearly square at both ends."""
    reach_m = distance(face[start], face[end]) / 3
    sway_m = reach_m * dice.between(-0.25, 0.25)
    leaving = moved(face[start], _inward(face, start), reach_m, sway_m)
    arriving = moved(face[end], _inward(face, end), reach_m, -sway_m)
    return curve([face[start], leaving, arriving, face[end]])
