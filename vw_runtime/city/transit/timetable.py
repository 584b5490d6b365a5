"""A timetable laid on one city: read-only, shared by forks, and stored in recordings."""

import bisect
import collections
import functools
from typing import Any, NamedTuple

import attrs

from vw_runtime.city.transit.feed import Mode
from vw_runtime.core.errors import InputError
from vw_runtime.core.packing import pack, unpack

FORMAT_VERSION = 1
_KIND = "timetable"
BODILESS = ("no_road", "no_rails", "shares_street", "no_way")


class Call(NamedTuple):
    stop: str  # Its name.
    along_m: float  # Where on the course a bus has its front, or a train its middle.
    side: int  # Of the doors: 1 is the vehicle's left, and -1 its right.
    picks_up: bool
    sets_down: bool


class Course(NamedTuple):
    """The way that some trips take over the map, from before their first call to after the last."""

    line: str
    mode: Mode
    headsign: str
    calls: list[Call]
    comes_from_afar: bool  # Its trips have called elsewhere before the first call,
    goes_on: bool  # or will after the last.
    bodiless: str  # Why its trips can only be counts; empty if they may have bodies.
    ways: list[int]  # Roads of the lane graph, or stretches of track.
    way_starts_m: list[float]
    marks_m: list[float]  # How far along each of `points` is.
    points: list[tuple[float, float, int]]  # x, y and level.

    def point_at(self, along_m: float) -> tuple[float, float, int]:
        marks_m = self.marks_m
        index = min(max(bisect.bisect_right(marks_m, along_m), 1), len(marks_m) - 1)
        (x0, y0, level), (x1, y1, _) = self.points[index - 1], self.points[index]
        share = (along_m - marks_m[index - 1]) / (marks_m[index] - marks_m[index - 1] or 1.0)
        return x0 + (x1 - x0) * share, y0 + (y1 - y0) * share, level

    def way_at(self, along_m: float) -> int:
        """An index into `ways`."""
        return max(bisect.bisect_right(self.way_starts_m, along_m) - 1, 0)


class Trip(NamedTuple):
    course: int
    arrives_s: list[int]  # At each call, after the midnight that begins the run's first day.
    departs_s: list[int]


@attrs.frozen(eq=False, slots=False)
class Timetable:
    courses: list[Course] = attrs.Factory(list)
    trips: list[Trip] = attrs.Factory(list)  # In the order of their first calls.

    @functools.cached_property
    def names(self) -> list[str]:
        """Of each trip, and of its vehicle: `bus-1`, `train-1`, `bus-2`."""
        counts, names = collections.Counter[Mode](), []
        for trip in self.trips:
            mode = self.courses[trip.course].mode
            counts[mode] += 1
            names.append(f"{mode}-{counts[mode]}")
        return names

    def to_bytes(self) -> bytes:
        courses = [[*c._replace(calls=[[*call] for call in c.calls])] for c in self.courses]  # type: ignore[misc]
        tree = {"courses": courses, "trips": [[*trip] for trip in self.trips]}
        return pack(_KIND, FORMAT_VERSION, tree, [], level=9)


def timetable_from_bytes(data: bytes, source: str) -> Timetable:
    tree, _ = unpack(data, _KIND, FORMAT_VERSION, source)
    try:
        courses = [_course(*course) for course in tree["courses"]]
        return Timetable(courses, [Trip(*trip) for trip in tree["trips"]])
    except (ValueError, LookupError, TypeError):
        raise InputError(f"{source}: this timetable is damaged; make it again") from None


def _course(line: str, mode: str, headsign: str, calls: list[Any], *rest: Any) -> Course:
    return Course(line, Mode(mode), headsign, [Call(*call) for call in calls], *rest)
