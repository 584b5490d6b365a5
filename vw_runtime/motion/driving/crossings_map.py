"""The ground that walkers and vehicles share.

Each crossing of a lane is a *box*. The boxes that a walker passes from kerb to kerb are one *span*,
and are taken and given up together, so that nobody is left waiting between two lanes.
"""

import math
from typing import NamedTuple

import numpy as np

from vw_runtime.city.graph import lowest_connected
from vw_runtime.city.model import City
from vw_runtime.city.roads.model import LaneGraph
from vw_runtime.core.jit import Floats, Ints, Row, Table, inlined, lean_kernel
from vw_runtime.motion.driving.crossings_links import link_hazards

HALF_WIDTH_M = 1.5  # Of a box: half a bus, and half a person.
APRON_M = 2.0  # For someone who picks their own way, a box is this much longer at each end.
SIGHT_M = 6.0  # A square of the grid lists every span within this of it.
_SQUARE_M = 8.0
_SQUARES = 256  # Each way. The grid wraps round, so its size is not the city's.
_FARTHEST_SQUARES = 4  # Clearance is not measured beyond this many.
_SHORTEST_M = 0.01
_SHOULDER_M = 0.3
_NO_REFUGE_M = 1.0  # A node this near to a box is no place to wait.

BOX = np.dtype(  # Row for row with the lane graph's crossings.
    [
        ("x", "f8"),
        ("y", "f8"),
        ("along_x", "f8"),  # The way of its lane.
        ("along_y", "f8"),
        ("half_length_m", "f8"),
        ("stray_m", "f8"),  # How far beyond each end walkers on its link may pass.
        ("level", "i8"),  # Its link's.
        ("lane_level", "i8"),  # A lane keeps a bridge's level for a little way beyond it.
        ("span", "i8"),
    ]
)
SPAN = np.dtype(
    [
        ("x", "f8"),  # The middle of its bounds.
        ("y", "f8"),
        ("half_x_m", "f8"),
        ("half_y_m", "f8"),
        ("first", "i8"),  # Of `members`.
        ("end", "i8"),
    ]
)
SQUARE = np.dtype(
    [
        ("first", "i4"),  # Of `listed`.
        ("end", "i4"),
        ("clear_m", "f4"),  # No span that it does not list is nearer than this.
        ("by_shared", "i4"),  # Whether a link that runs in a lane is near.
    ]
)


class CrossingMap(NamedTuple):
    boxes: Table
    spans: Table
    members: Ints  # Boxes, span by span.
    squares: Table
    listed: Ints  # Spans, square by square.
    links: Table


@inlined
def square_at(x: float, y: float) -> int:
    return math.floor(y / _SQUARE_M) % _SQUARES * _SQUARES + math.floor(x / _SQUARE_M) % _SQUARES


@inlined
def gap_to_span(span: Row, x: float, y: float) -> float:
    """No more than the distance to any of its boxes."""
    return float(max(abs(x - span["x"]) - span["half_x_m"], abs(y - span["y"]) - span["half_y_m"]))


@inlined
def in_frame_of(box: Row, east: float, north: float) -> tuple[float, float]:
    """An offset, as along the lane and to its left."""
    return (
        east * box["along_x"] + north * box["along_y"],
        north * box["along_x"] - east * box["along_y"],
    )


@inlined
def outside_m(half_length_m: float, along: float, left: float) -> float:
    """No more than the distance to a box from an offset in its frame; negative within it."""
    return float(max(abs(along) - half_length_m, abs(left) - HALF_WIDTH_M))


@lean_kernel
def mark_near_boxes(
    ground: CrossingMap, places: Floats, within_m: float, apron_m: float, near: Ints
) -> None:
    """Each place is an x, a y and a level."""
    for index in range(len(places)):
        x, y, level = places[index, 0], places[index, 1], places[index, 2]
        square = ground.squares[square_at(x, y)]
        for entry in range(square["first"], square["end"]):
            span = ground.spans[ground.listed[entry]]
            for member in range(span["first"], span["end"]):
                box = ground.boxes[ground.members[member]]
                along, left = in_frame_of(box, x - box["x"], y - box["y"])
                off_m = outside_m(box["half_length_m"] + box["stray_m"] + apron_m, along, left)
                if box["level"] == level and off_m < within_m:
                    near[index] = 1


def lane_points(graph: LaneGraph, lanes: Ints, at_m: Floats) -> tuple[Floats, Floats, Ints]:
    """The x, y and level of places on lanes."""
    points, first = graph.points, graph.lanes["first_point"][lanes]
    low, high = first, first + graph.lanes["point_count"][lanes] - 1
    while (high - low > 1).any():
        middle = (low + high) // 2
        beyond = (points["at_m"][middle] <= at_m) | (middle == low)
        low, high = np.where(beyond, middle, low), np.where(beyond, high, middle)
    a, b = points[low], points[high]
    share = (at_m - a["at_m"]) / np.maximum(b["at_m"] - a["at_m"], 1e-9)
    return a["x"] + (b["x"] - a["x"]) * share, a["y"] + (b["y"] - a["y"]) * share, a["level"]


def crossing_map(city: City) -> CrossingMap:
    boxes = _boxes(city)
    boxes["span"] = _span_of_each(city, boxes)
    members = np.argsort(boxes["span"], kind="stable")
    spans = np.zeros(boxes["span"].max() + 1, SPAN)
    spans["end"] = np.cumsum(np.bincount(boxes["span"]))
    spans["first"][1:] = spans["end"][:-1]
    for axis, other in ("xy", "yx"):
        reach_m = np.abs(boxes[f"along_{axis}"]) * (
            boxes["half_length_m"] + boxes["stray_m"] + APRON_M
        )
        reach_m += np.abs(boxes[f"along_{other}"]) * HALF_WIDTH_M
        low = np.minimum.reduceat((boxes[axis] - reach_m)[members], spans["first"])
        high = np.maximum.reduceat((boxes[axis] + reach_m)[members], spans["first"])
        spans[axis], spans[f"half_{axis}_m"] = (low + high) / 2, (high - low) / 2
    links = link_hazards(city)
    squares, listed = _grid(spans, _bounds(city, np.flatnonzero(links["in_lane"])))
    return CrossingMap(boxes, spans, members, squares, listed, links)


def _bounds(city: City, links: Ints) -> Table:
    found = np.zeros(len(links), SPAN)
    for axis in "xy":
        a, b = (city.graph.nodes[axis][city.graph.links[end][links]] for end in ("start", "end"))
        found[axis], found[f"half_{axis}_m"] = (a + b) / 2, np.abs(b - a) / 2
    return found


def _boxes(city: City) -> Table:
    crossings = city.roads.crossings
    to_m = np.maximum(crossings["to_m"], crossings["from_m"] + _SHORTEST_M)
    x0, y0, lane_levels = lane_points(city.roads, crossings["lane"], crossings["from_m"])
    x1, y1, _ = lane_points(city.roads, crossings["lane"], to_m)
    length_m = np.maximum(np.sqrt((x1 - x0) * (x1 - x0) + (y1 - y0) * (y1 - y0)), 1e-9)
    boxes = np.zeros(len(crossings), BOX)
    boxes["x"], boxes["y"], boxes["half_length_m"] = (x0 + x1) / 2, (y0 + y1) / 2, length_m / 2
    boxes["along_x"], boxes["along_y"] = (x1 - x0) / length_m, (y1 - y0) / length_m
    links, room_m = city.graph.links[crossings["link"]], city.graph.nodes["room_m"]
    widest_m = np.maximum(room_m[links["start"]], room_m[links["end"]]) + _SHOULDER_M
    boxes["stray_m"], boxes["level"] = np.maximum(widest_m - length_m / 2, 0.0), links["level"]
    boxes["lane_level"] = lane_levels
    return boxes


def _span_of_each(city: City, boxes: Table) -> Ints:
    """Links are one span if they meet in the road."""
    links, link_of = np.unique(city.roads.crossings["link"], return_inverse=True)
    joins = []
    for end in ("start", "end"):
        node = city.graph.links[end][links][link_of]
        east, north = (city.graph.nodes[axis][node] - boxes[axis] for axis in "xy")
        along, left = in_frame_of(boxes, east, north)
        in_road = np.abs(along) < boxes["half_length_m"] + _NO_REFUGE_M
        in_road &= np.abs(left) < HALF_WIDTH_M + _NO_REFUGE_M
        joins.append(np.column_stack([link_of, len(links) + node])[in_road])
    roots = lowest_connected(len(links) + len(city.graph.nodes), np.concatenate(joins))
    return np.asarray(np.unique(roots[link_of], return_inverse=True)[1])


def _squares_near(spans: Table) -> tuple[Ints, Ints]:
    """Each span as often as it has squares in sight, and those squares."""
    west, east, south, north = (
        np.floor((spans[axis] + side * (spans[f"half_{axis}_m"] + SIGHT_M)) / _SQUARE_M).astype(int)
        for axis in "xy"
        for side in (-1, 1)
    )
    wide = east - west + 1
    counts = wide * (north - south + 1)
    span = np.repeat(np.arange(len(spans)), counts)
    line, column = np.divmod(np.arange(len(span)) - (np.cumsum(counts) - counts)[span], wide[span])
    return span, (south[span] + line) % _SQUARES * _SQUARES + (west[span] + column) % _SQUARES


def _grid(spans: Table, shared: Table) -> tuple[Table, Ints]:
    span, square = _squares_near(spans)
    order = np.argsort(square, kind="stable")
    starts = np.searchsorted(square[order], np.arange(_SQUARES * _SQUARES + 1))
    squares = np.zeros(_SQUARES * _SQUARES, SQUARE)
    squares["first"], squares["end"], squares["clear_m"] = starts[:-1], starts[1:], SIGHT_M
    squares["by_shared"][_squares_near(shared)[1]] = 1
    near = ((starts[1:] > starts[:-1]) | (squares["by_shared"] > 0)).reshape(_SQUARES, _SQUARES)
    for _ in range(_FARTHEST_SQUARES):
        for axis in (0, 1):
            near = near | np.roll(near, 1, axis) | np.roll(near, -1, axis)
        squares["clear_m"] += _SQUARE_M * ~near.ravel()
    return squares, span[order]
