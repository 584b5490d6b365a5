"""Lanes as lines to draw, for pictures and the viewer."""

from collections.abc import Iterator, Sequence

import numpy as np

from vw_runtime.city.model import Floats, Ints
from vw_runtime.city.roads.model import NONE, LaneGraph
from vw_runtime.core.display import Colour

LANE_COLOURS: dict[str, Colour] = {
    "lane": "blue",
    "bus lane": "purple",
    "turn": "orange",
    "turn at signals": "green",
    "cut off": "red",
}


def lanes_near(graph: LaneGraph, centres: Sequence[tuple[float, float]], reach_m: float) -> Ints:
    """Those whose box comes within reach of a centre, on both axes."""
    xy, first = np.column_stack([graph.points["x"], graph.points["y"]]), graph.lanes["first_point"]
    low, high = np.minimum.reduceat(xy, first), np.maximum.reduceat(xy, first)
    near = [((low - reach_m < at) & (high + reach_m > at)).all(axis=1) for at in centres]
    return np.flatnonzero(np.any(near, axis=0))


def lane_lines(graph: LaneGraph, lanes: Ints) -> Iterator[tuple[str, Floats]]:
    """For each lane, its key in `LANE_COLOURS` and its points."""
    xy = np.column_stack([graph.points["x"], graph.points["y"]])
    columns = graph.lanes[["road", "junction", "green", "first_point", "point_count"]]
    for road, junction, green, first, count in columns[lanes].tolist():
        if not graph.roads["main"][road]:
            style = "cut off"
        elif junction != NONE:
            style = "turn at signals" if green else "turn"
        else:
            style = "bus lane" if graph.roads["buses_only"][road] else "lane"
        yield style, xy[first : first + count]
