"""The lines that divide a town: streets, river and railway. Lines that meet share a point."""

import collections
import itertools
from collections.abc import Sequence

import attrs
import shapely

from vw_runtime.city.mapdata import Tags
from vw_runtime.city.town.geometry import Point, grown, nearest, outline, parts, snap


@attrs.frozen
class Grade:
    """A kind of line."""

    tags: Tags
    frontage_m: float  # From the centre line to the nearest wall.
    rank: int = 0  # For roads that cars use; higher is busier.


def _road(highway: str, lanes: int, km_per_hour: int, width_m: int) -> Tags:
    return {
        "highway": highway,
        "lanes": str(lanes),
        "maxspeed": str(km_per_hour),
        "width": str(width_m),
        "sidewalk": "both",
    }


PRIMARY = Grade(_road("primary", 4, 50, 13), 11.0, rank=4)
SECONDARY = Grade(_road("secondary", 2, 40, 8), 8.0, rank=3)
TERTIARY = Grade(_road("tertiary", 2, 30, 7), 7.0, rank=2)
RESIDENTIAL = Grade(_road("residential", 2, 30, 6), 6.25, rank=1)
ONE_WAY = Grade(_road("residential", 1, 20, 4) | {"oneway": "yes"}, 5.0, rank=1)
BOULEVARD = Grade({"highway": "pedestrian", "width": "22"}, 13.0)
PRECINCT = Grade({"highway": "pedestrian", "width": "11"}, 6.0)
LANE = Grade({"highway": "pedestrian", "width": "6"}, 3.5)
ALLEY = Grade({"highway": "footway", "width": "3"}, 2.0)
RIVER = Grade({"waterway": "river"}, 26.0)
RAILWAY = Grade({"railway": "rail", "usage": "main", "tracks": "2"}, 11.0)


@attrs.define(eq=False)
class Line:
    grade: Grade
    name: str
    points: list[Point]

    @property
    def is_street(self) -> bool:
        return "highway" in self.grade.tags

    def near(self, target: Point) -> Point:
        return self.points[nearest(self.points, target)]

    def strip(self, extra_m: float = 0.0) -> shapely.geometry.base.BaseGeometry:
        """The ground on which nothing may be built."""
        return grown(shapely.LineString(self.points).simplify(0.2), self.grade.frontage_m + extra_m)


@attrs.define
class Network:
    lines: list[Line] = attrs.Factory(list)

    def add(self, grade: Grade, name: str, points: Sequence[Point]) -> Line:
        """Add a line, bending it and those that it crosses so that they share a point."""
        line = Line(grade, name, list(points))
        for other in self.lines:
            met = shapely.LineString(line.points) & shapely.LineString(other.points)
            for point in sorted(snap(xy) for xy in shapely.get_coordinates(met).tolist()):
                if point not in line.points or point not in other.points:
                    self._join(line, other, point)
        self.lines.append(line)
        return line

    def _join(self, line: Line, other: Line, point: Point) -> None:
        index = nearest(other.points, point)
        if sum(other.points[index] in each.points for each in self.lines) == 1:
            other.points[index] = point
        line.points[nearest(line.points, point)] = other.points[index]

    def streets_at(self) -> dict[Point, list[Line]]:
        streets = collections.defaultdict(list)
        for line in self.lines:
            for point in line.points if line.is_street else ():
                streets[point].append(line)
        return dict(streets)

    def faces(self, border: list[Point]) -> list[list[Point]]:
        """The outlines of the pieces into which the lines cut the closed `border`."""
        every = (border, *(line.points for line in self.lines))
        legs = [leg for points in every for leg in itertools.pairwise(points)]
        pieces = shapely.polygonize([shapely.LineString(leg) for leg in legs])
        return [outline(piece.exterior) for piece in parts(pieces)]
