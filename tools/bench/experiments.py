"""Pedestrian experiments, set up as slices and measured from poses. Tests and plots share them."""

import math
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import attrs
import numpy as np
import numpy.typing as npt
import shapely
from shapely.geometry.base import BaseGeometry

import vw
from vw.slices.document import from_document
from vw.slices.loading import complete_registry
from vw.slices.source import Source
from vw_runtime.entities.views import raw_poses

Floats = npt.NDArray[np.float64]
Point = tuple[float, float]
Box = tuple[float, float, float, float]
Trip = tuple[Point, Point]

SAMPLE_S = 0.2
_FAR_FROM_THE_SCENE = [-5000.0, -5000.0]


@attrs.frozen
class Tracks:
    """`xy[sample, person]`, with NaN once someone has left."""

    ground: BaseGeometry
    xy: Floats

    @property
    def seconds(self) -> float:
        return len(self.xy) * SAMPLE_S

    @property
    def left_behind(self) -> int:
        return int(np.isfinite(self.xy[-1, :, 0]).sum())

    def crossing_times(self, axis: int, at: float) -> Floats:
        """When each person who did so first crossed a line, either way, in order."""
        side = np.sign(self.xy[:, :, axis] - at)
        crossed = side * side[0] < 0
        times: Floats = np.sort(crossed.argmax(axis=0)[crossed.any(axis=0)]) * SAMPLE_S
        return times

    def middle_half(self, axis: int, at: float) -> tuple[float, float, float]:
        """When a quarter and three quarters had crossed, and the people a second between."""
        times = self.crossing_times(axis, at)
        first, last = len(times) // 4, 3 * len(times) // 4
        return times[first], times[last], (last - first) / (times[last] - times[first])

    def density_and_speed(self, box: Box, from_s: float, to_s: float) -> tuple[float, float]:
        """Means in a box over a period; the speed is along x."""
        xy = self.xy[round(from_s / SAMPLE_S) : round(to_s / SAMPLE_S) + 1]
        inside = _in_box(xy[:-1], box)
        speeds = np.abs(np.diff(xy[:, :, 0], axis=0))[inside] / SAMPLE_S
        area_m2 = (box[2] - box[0]) * (box[3] - box[1])
        return float(inside.sum(axis=1).mean() / area_m2), float(np.nanmean(speeds))

    def longest_wait_s(self, within_m: float = 0.5) -> float:
        """The longest that anyone stayed within a small distance of one spot."""
        anchor, since, longest = self.xy[0].copy(), np.zeros(self.xy.shape[1]), 0.0
        for sample, now in enumerate(self.xy):
            moved = ~(np.linalg.norm(now - anchor, axis=1) <= within_m)
            anchor[moved], since[moved] = now[moved], sample
            longest = max(longest, float((sample - since).max()))
        return longest * SAMPLE_S

    def fastest_mps(self) -> float:
        return float(np.nanmax(np.linalg.norm(np.diff(self.xy, axis=0), axis=2))) / SAMPLE_S

    def least_clearance_m(self) -> float:
        """How near anyone came to a wall; negative if they were beyond it."""
        points = shapely.points(self.xy[np.isfinite(self.xy[:, :, 0])])
        shapely.prepare(self.ground)
        inside = np.where(shapely.contains(self.ground, points), 1.0, -1.0)
        return float((shapely.distance(self.ground.boundary, points) * inside).min())

    def nearest_neighbour_m(self) -> Floats:
        """For everyone, in every fifth sample, the distance to the nearest other."""
        nearest = [np.zeros(0)]
        for now in self.xy[::5]:
            present = now[np.isfinite(now[:, 0])]
            gaps = np.linalg.norm(present[:, None] - present[None], axis=2)
            np.fill_diagonal(gaps, np.inf)
            nearest.append(gaps.min(axis=1, initial=np.inf))
        return np.concatenate(nearest)


def _in_box(xy: Floats, box: Box) -> npt.NDArray[np.bool_]:
    x, y = xy[..., 0], xy[..., 1]
    return (box[0] <= x) & (x < box[2]) & (box[1] <= y) & (y < box[3])


def boxes(*parts: Box) -> BaseGeometry:
    return shapely.union_all([shapely.box(*part) for part in parts]).simplify(0)


def spread(box: Box, count: int, seed: int) -> list[Point]:
    """Evenly through a box, clear of its sides, with some jitter."""
    draw = random.Random(seed)
    long_m, wide_m = box[2] - box[0] - 0.7, box[3] - box[1] - 0.7
    lanes = max(round(math.sqrt(count * (wide_m + 0.5) / (long_m + 0.5))), 1)
    points = []
    for index in range(count):
        along = (index + draw.uniform(0.2, 0.8)) / count
        across = (index % lanes + draw.uniform(0.0, 0.3)) / (lanes - 0.7)
        points.append((box[0] + 0.35 + along * long_m, box[1] + 0.35 + across * wide_m))
    return points


def staged(
    ground: BaseGeometry, trips: Iterable[Trip], seed: int = 1, **overrides: Any
) -> vw.Simulation:
    """One actor for each trip, who leaves on arriving. `speed` and `tuning` can be given."""
    speed = {"speed": overrides.pop("speed")} if "speed" in overrides else {}
    document: Mapping[str, Any] = {
        "duration": 3600,
        "seed": seed,
        "city": {"walkable": ground.wkt},
        "player": {"at": _FAR_FROM_THE_SCENE},
        "population": {"ambient": False},
        "actor": [
            {"name": f"p{index}", "at": list(start), "goal": list(goal), "leave": True, **speed}
            for index, (start, goal) in enumerate(trips)
        ],
        **overrides,
    }
    return vw.Simulation(from_document(document, Source("experiment"), complete_registry()))


def walk(
    ground: BaseGeometry, trips: Sequence[Trip], most_s: float, seed: int = 1, **overrides: Any
) -> Tracks:
    """Run until everyone has left, or the time is up."""
    with staged(ground, trips, seed, **overrides) as sim:
        return Tracks(ground, np.array(list(_samples(sim, len(trips), most_s))))


def _samples(sim: vw.Simulation, people: int, most_s: float) -> Iterator[Floats]:
    while True:
        poses = raw_poses(sim.world)[0][1:]
        now = np.full((people, 2), np.nan)
        now[poses["id"] - 2] = np.column_stack([poses["x"], poses["y"]])
        yield now
        if not len(poses) or sim.time >= most_s:
            return
        sim.run(seconds=SAMPLE_S)


def filled_corridor(width_m: float, density: float, **more: Any) -> tuple[float, float]:
    """The density and speed in the middle of a long corridor that starts evenly full."""
    starts = spread((0, 0, 50, width_m), round(50 * width_m * density), more.get("seed", 1))
    trips = [((x, y), (120.0, y)) for x, y in starts]
    tracks = walk(boxes((0, 0, 125, width_m)), trips, 14, **more)
    return tracks.density_and_speed((20, 0, 32, width_m), 5, 14)


def gated_corridor(entrance_m: float, exit_m: float, people: int, **more: Any) -> Tracks:
    """A pen, an entrance, 12 m of corridor 1.8 m wide around x = 0, and an exit."""
    pen_m = people / 8 / 2.5 + 1
    ground = boxes(
        (-6.3 - pen_m, -4, -6.3, 4),
        (-6.4, -entrance_m / 2, -5.9, entrance_m / 2),
        (-6, -0.9, 6, 0.9),
        (5.9, -exit_m / 2, 6.4, exit_m / 2),
        (6.3, -3, 12, 3),
    )
    starts = spread((-6.3 - pen_m, -4, -6.8, 4), people, more.get("seed", 1))
    return walk(ground, [((x, y), (10.0, y / 4)) for x, y in starts], 400, **more)


def two_way(width_m: float, each_way: int, density: float = 1.0, **more: Any) -> Tracks:
    """Two streams that fill the width meet around x = 0, and pass at about this density."""
    long_m, seed = 2 * each_way / width_m / density, more.get("seed", 1)
    east = spread((-long_m - 1, 0, -1, width_m), each_way, seed)
    west = spread((1, 0, long_m + 1, width_m), each_way, seed + 1)
    trips = [((x, y), (long_m + 4, y)) for x, y in east] + [
        ((x, y), (-long_m - 4, y)) for x, y in west
    ]
    return walk(boxes((-long_m - 6, 0, long_m + 6, width_m)), trips, 12 * long_m + 60, **more)


def lane_order(tracks: Tracks, each_way: int, from_s: float, to_s: float) -> float:
    """From 0 (mixed) to 1 (each 0.5 m strip of the middle 8 m holds one direction only)."""
    east, orders = np.arange(tracks.xy.shape[1]) < each_way, []
    for now in tracks.xy[round(from_s / SAMPLE_S) : round(to_s / SAMPLE_S)]:
        middle = np.abs(now[:, 0]) < 4
        alongside = np.abs(now[middle, 1, None] - now[middle, 1]) < 0.25
        alike = east[middle, None] == east[middle]
        np.fill_diagonal(alongside, False)
        if alongside.any():
            orders.append(2 * (alongside & alike).sum() / alongside.sum() - 1)
    return float(np.mean(orders))


def gate(width_m: float = 0.5, people: int = 75, **more: Any) -> Tracks:
    """A pen 5.6 m wide (y > 0), left by a gate 1.1 m long whose mouth is bevelled."""
    half = width_m / 2
    mouth = shapely.Polygon([(-half - 0.15, 0), (-half, -0.15), (half, -0.15), (half + 0.15, 0)])
    ground = boxes((-2.8, 0, 2.8, 7), (-half, -1.1, half, 0), (-2.8, -6, 2.8, -1.1)).union(mouth)
    starts = spread((-2.8, 0.3, 2.8, 6.3), people, more.get("seed", 1))
    return walk(ground, [(start, (0.0, -4.0)) for start in starts], 300, **more)


def room_with_exits(walls: Sequence[int], people: int = 1000, **more: Any) -> Tracks:
    """RiMEA 9: a 30 by 20 m room, with two 1 m exits in each of `walls` (-1 south, 1 north)."""
    exits = [(x, 10.0 * wall) for wall in walls for x in (7.5, 22.5)]
    ways_out = [(x - 0.5, y - 0.4, x + 0.5, y + 0.4) for x, y in exits]
    yards = [(x - 3, 1.23 * y - 2, x + 3, 1.23 * y + 2) for x, y in exits]
    trips = []
    for start in spread((0, -10, 30, 10), people, more.get("seed", 1)):
        x, y = min(exits, key=lambda exit: math.dist(exit, start))
        trips.append((start, (x, 1.25 * y)))
    return walk(boxes((0, -10, 30, 10), *ways_out, *yards), trips, 900, **more)


def two_rooms(people: int = 150, **more: Any) -> Tracks:
    """RiMEA 12: two 10 m rooms joined by a corridor 1 m wide and 5 m long, then a 1 m exit."""
    ground = boxes((0, -5, 10, 5), (9, -0.5, 26, 0.5), (15, -5, 25, 5), (25.3, -3, 30, 3))
    starts = spread((0, -5, 6, 5), people, more.get("seed", 1))
    return walk(ground, [(start, (28.0, 0.0)) for start in starts], 400, **more)


def corner_or_straight(way: str, people: int = 500, width_m: float = 20, **more: Any) -> Tracks:
    """RiMEA 15: round a `corner`, or straight as far as its inside (`short`) or outside."""
    leg_m = 1.7 * width_m
    starts = spread((0, 0, width_m, people / width_m / 3), people, more.get("seed", 1))
    if way == "corner":
        far_m = width_m + 0.5 * leg_m
        ground = boxes((0, 0, width_m, leg_m + width_m), (0, leg_m, far_m + 2, leg_m + width_m))
        trips = [((x, y), (far_m, leg_m + width_m - x)) for x, y in starts]
    else:
        far_m = 1.5 * leg_m + (2 * width_m if way == "long" else 0)
        ground = boxes((0, 0, width_m, far_m + 2))
        trips = [((x, y), (x, far_m)) for x, y in starts]
    return walk(ground, trips, 400, **more)


def against_each_other(
    ground: BaseGeometry, one: Box, other: Box, each_way: int, **more: Any
) -> Tracks:
    """Two groups swap places."""
    seed = more.get("seed", 1)
    here, there = spread(one, each_way, seed), spread(other, each_way, seed + 1)
    trips = [*zip(here, there, strict=True), *zip(there, here, strict=True)]
    return walk(ground, trips, 600, **more)
