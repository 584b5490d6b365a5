"""What driving works out from a lane graph, once for all the worlds that share it."""

from typing import NamedTuple

import numpy as np

from vw_runtime.city.model import City
from vw_runtime.city.roads.model import NONE, SIGNALS, LaneGraph
from vw_runtime.core.jit import Floats, Ints, Table, helper, inlined
from vw_runtime.core.maths import clamp, length
from vw_runtime.motion.driving.scene import FAR_M, STRETCH

CELL_M = 12.0
SAMPLE_M = 6.0
_END_ZONE_M = 6.0  # A crossing this near a lane's end leaves no room for a car beyond it.
_BUS_M, _CAR_IN_QUEUE_M = 12.0, 6.5
_BEND_SPAN_M = 5.0  # A driver rounds off each corner of a lane's line over at least this.


class LaneGrid(NamedTuple):
    """A segment is listed in a cell within half of `SAMPLE_M` of each of its points."""

    west: float
    south: float
    columns: int
    rows: int
    first: Ints  # By cell, into the next two.
    point: Ints  # At which the segment starts.
    lane: Ints


@helper
def cells_near(middle_m: float, reach_m: float, count: int) -> tuple[int, int]:
    """The first and last of a grid's columns, or of its rows."""
    low, high = (middle_m - reach_m) / CELL_M, (middle_m + reach_m) / CELL_M
    return int(clamp(low, 0.0, count - 1.0)), int(clamp(high, 0.0, count - 1.0))


@inlined
def off_segment_m(x: float, y: float, end_x: float, end_y: float) -> float:
    """The distance of a place from a segment that starts at the origin."""
    share = clamp((x * end_x + y * end_y) / max(end_x * end_x + end_y * end_y, 1e-9), 0.0, 1.0)
    return length(x - end_x * share, y - end_y * share)


def segments(graph: LaneGraph) -> tuple[Ints, Ints]:
    """The lane and the first point of each."""
    lane, step = _spread(graph.lanes["point_count"] - 1)
    return lane, graph.lanes["first_point"][lane] + step


def lane_grid(city: City) -> LaneGrid:
    xs, ys = city.roads.points["x"], city.roads.points["y"]
    lane, point = segments(city.roads)
    east, north = xs[point + 1] - xs[point], ys[point + 1] - ys[point]
    counts = (np.sqrt(east * east + north * north) / SAMPLE_M).astype(np.int64) + 1
    segment, step = _spread(counts)
    share = (step + 0.5) / counts[segment]
    west, south = float(xs.min()), float(ys.min())
    columns, rows = int((xs.max() - west) / CELL_M) + 1, int((ys.max() - south) / CELL_M) + 1
    column = ((xs[point][segment] + east[segment] * share - west) / CELL_M).astype(np.int64)
    row = ((ys[point][segment] + north[segment] * share - south) / CELL_M).astype(np.int64)
    cell = row * columns + column
    is_new = np.append(True, (np.diff(cell) != 0) | (np.diff(segment) != 0))
    cell, segment = cell[is_new], segment[is_new]
    segment = segment[np.argsort(cell, kind="stable")]
    first = np.append(0, np.cumsum(np.bincount(cell, minlength=columns * rows)))
    return LaneGrid(west, south, columns, rows, first, point[segment], lane[segment])


def bend_radii(city: City) -> Floats:
    """By point. A turn's are left out, since its limit allows for them."""
    graph = city.roads
    lane, point = segments(graph)
    inner = point[(point > graph.lanes["first_point"][lane]) & (graph.lanes["source"][lane] < 0)]
    (ax, ay, before_m), (bx, by, after_m) = (_heading(graph, inner + step) for step in (-1, 0))
    swing = np.sqrt((bx - ax) * (bx - ax) + (by - ay) * (by - ay))
    span_m = np.clip((before_m + after_m) / 2, _BEND_SPAN_M, 6 * _BEND_SPAN_M)
    radii = np.full(len(graph.points), FAR_M)
    radii[inner] = span_m / np.maximum(swing, 1e-6)
    return radii


def stretches(city: City) -> Table:
    lanes, found = city.roads.lanes, np.zeros(len(city.roads.lanes), STRETCH)
    found["to_m"], found["tightest_m"] = lanes["length_m"], FAR_M
    lane, point = segments(city.roads)
    np.minimum.at(found["tightest_m"], lane, city.derived(bend_radii)[point])
    crossings = city.roads.crossings[lanes["junction"][city.roads.crossings["lane"]] == NONE]
    after_m = lanes["length_m"][crossings["lane"]] - crossings["to_m"]
    is_last = (after_m < _END_ZONE_M) & (after_m < crossings["from_m"])
    last, first = crossings[is_last], crossings[~is_last & (crossings["from_m"] < _END_ZONE_M)]
    np.minimum.at(found["to_m"], last["lane"], last["from_m"])
    np.maximum.at(found["from_m"], first["lane"], first["to_m"])
    roads = city.roads.roads
    usable_m, ring = found["to_m"] - found["from_m"], roads["ring"][lanes["road"]]
    # Before a signal, it is better to wait on a crossing than in the junction behind.
    is_signalled = city.roads.junctions["control"][roads["end"][lanes["road"]]] == SIGNALS
    found["fits_m"] = np.where(is_signalled, found["to_m"], usable_m) - 1.0
    found["fits_m"][(ring >= 0) & (found["fits_m"] < _BUS_M)] = 0.0
    # To lock a ring, each of its roads needs someone on it, and too little room for a bus.
    kerbs = roads["first_lane"][(roads["ring"] >= 0) & (found["fits_m"][roads["first_lane"]] > 0)]
    locking_m = np.maximum(usable_m[kerbs] - _BUS_M - 0.5, _CAR_IN_QUEUE_M)
    by_ring = np.bincount(ring[kerbs], locking_m, int(ring.max(initial=0)) + 1)
    found["ring_m"] = np.where(ring >= 0, by_ring[ring], FAR_M)
    return found


def nearest_lane(
    city: City, x: float, y: float, level: int | None, facing: tuple[float, float] | None
) -> tuple[int, float, float] | None:
    graph = city.roads
    lane, point = city.derived(_main_segments)
    east, north, length_m = _heading(graph, point)
    off_x, off_y = x - graph.points["x"][point], y - graph.points["y"][point]
    along_m = np.clip(off_x * east + off_y * north, 0.0, length_m)
    off_x, off_y = off_x - east * along_m, off_y - north * along_m
    squares = off_x * off_x + off_y * off_y
    if level is not None:
        squares[graph.points["level"][point] != level] = np.inf
    if facing is not None:
        squares[east * facing[0] + north * facing[1] <= 0.0] = np.inf
    if not np.isfinite(squares).any():
        return None
    best = int(np.argmin(squares))
    from_m, to_m = graph.points["at_m"][point[best] : point[best] + 2]
    at_m = from_m + (to_m - from_m) * along_m[best] / length_m[best]
    return int(lane[best]), float(at_m), float(np.sqrt(squares[best]))


def _main_segments(city: City) -> tuple[Ints, Ints]:
    lanes, (lane, point) = city.roads.lanes, segments(city.roads)
    kept = ((lanes["junction"] == NONE) & (city.roads.roads["main"][lanes["road"]] != 0))[lane]
    return lane[kept], point[kept]


def _heading(graph: LaneGraph, point: Ints) -> tuple[Floats, Floats, Floats]:
    east, north = (graph.points[axis][point + 1] - graph.points[axis][point] for axis in "xy")
    length_m = np.maximum(np.sqrt(east * east + north * north), 1e-9)
    return east / length_m, north / length_m, length_m


def _spread(counts: Ints) -> tuple[Ints, Ints]:
    """Each index as often as its count says, and beside it 0, 1, 2 and so on."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]
