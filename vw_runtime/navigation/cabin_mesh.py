"""The navmesh that a bus or train carries: an aisle, with doorways and seats off it.

Points are in the vehicle's frame: metres ahead of its middle, and to its left. Like the ground's,
the mesh is already eroded, so a person is a point on it. A doorway leads to the ground only
while it is among the open doors.
"""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from vw_runtime.core.maths import clamp, length
from vw_runtime.navigation.answers import NoPathError

Point = tuple[float, float]

_RADIUS_M = 0.3
_SEAT_PITCH_M = 0.9
_DOOR_M = 1.2
_BETWEEN_DOORS_M = 15.0


class Cell(NamedTuple):
    back_m: float
    front_m: float
    right_m: float
    left_m: float

    @property
    def middle(self) -> Point:
        return (self.back_m + self.front_m) / 2, (self.right_m + self.left_m) / 2

    def nearest(self, point: Point) -> Point:
        ahead_m, left_m = point
        return clamp(ahead_m, self.back_m, self.front_m), clamp(left_m, self.right_m, self.left_m)


class CabinMesh(NamedTuple):
    outline: Cell
    aisle: Cell
    doorways: tuple[Cell, ...]
    seats: tuple[Cell, ...]

    def doors_on(self, side: int) -> list[Cell]:
        """`side` is 1 for the left, -1 for the right, and 0 for neither."""
        return [doorway for doorway in self.doorways if doorway.middle[1] * side > 0.0]

    def step_of(self, doorway: Cell) -> Point:
        """Just outside a door."""
        ahead_m, left_m = doorway.middle
        out_m = self.outline.left_m + _RADIUS_M
        return ahead_m, out_m if left_m > 0.0 else -out_m

    def route(self, start: Point, goal: Point, open_doors: Sequence[Cell]) -> list[Point]:
        """The corners of a walk, the goal included. Either end may be outside, by a door."""
        way_in, way_out = self._to_aisle(start, open_doors), self._to_aisle(goal, open_doors)
        return [*way_in[1:], *way_out[::-1]]

    def _to_aisle(self, point: Point, open_doors: Sequence[Cell]) -> list[Point]:
        if self.outline.nearest(point) == point:
            cell = _nearest_cell((self.aisle, *self.doorways, *self.seats), point)
            points = [cell.nearest(point)]
        elif open_doors:
            points = [point, self.step_of(_nearest_cell(open_doors, point))]
        else:
            raise NoPathError("doors_shut", "its doors are shut; they open at stops")
        return [*points, self.aisle.nearest(points[-1])]


def _nearest_cell(cells: Sequence[Cell], point: Point) -> Cell:
    return min(cells, key=lambda cell: gap_m(cell.nearest(point), point))


def gap_m(a: Point, b: Point) -> float:
    return length(b[0] - a[0], b[1] - a[1])


@functools.cache
def cabin_mesh(length_m: float, width_m: float) -> CabinMesh:
    end_m, wall_m = length_m / 2, width_m / 2
    count = max(2, round(length_m / _BETWEEN_DOORS_M))
    doors_m = [length_m * (door + 0.5) / count - end_m for door in range(count)]
    rows_m = [_SEAT_PITCH_M * row - end_m for row in range(1, int(length_m / _SEAT_PITCH_M) - 1)]
    rows_m = [row_m for row_m in rows_m if min(abs(row_m - at_m) for at_m in doors_m) > _DOOR_M]
    return CabinMesh(
        Cell(-end_m, end_m, -wall_m, wall_m),
        Cell(_RADIUS_M - end_m, end_m - _RADIUS_M, -_RADIUS_M, _RADIUS_M),
        _off_the_aisle(doors_m, _DOOR_M / 2 - _RADIUS_M, wall_m),
        _off_the_aisle(rows_m, _SEAT_PITCH_M / 2 - _RADIUS_M, wall_m - _RADIUS_M),
    )


def _off_the_aisle(places_m: list[float], half_m: float, out_m: float) -> tuple[Cell, ...]:
    sides = (-out_m, -_RADIUS_M), (_RADIUS_M, out_m)
    return tuple(Cell(at_m - half_m, at_m + half_m, *side) for at_m in places_m for side in sides)
