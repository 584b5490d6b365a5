"""Where walking a link of the pavement graph can lead into traffic by no crossing of its own."""

import numpy as np

from vw_runtime.city.model import City, Surface
from vw_runtime.core.jit import Row, Table, inlined, lean_kernel
from vw_runtime.motion.driving.layout import (
    SAMPLE_M,
    LaneGrid,
    cells_near,
    lane_grid,
    off_segment_m,
)

_TOUCHED_M = 1.1  # From a lane's middle: half a car, and a shoulder.
_STRIDE_M = 3.0
_CROSSING = int(Surface.CROSSING)

LINK = np.dtype(  # Row for row with the pavement graph's links.
    [
        ("in_lane", "i1"),  # Someone on it may be in a vehicle's way.
        ("next_level", "i1"),  # Of a link that meets its end on another level; or else its own.
    ]
)


def link_hazards(city: City) -> Table:
    found = np.zeros(len(city.graph.links), LINK)
    _note_hazards(
        city.graph.nodes, city.graph.links, city.derived(lane_grid), city.roads.points, found
    )
    return found


@lean_kernel
def _note_hazards(nodes: Table, links: Table, grid: LaneGrid, points: Table, found: Table) -> None:
    for index in range(len(links)):
        link = links[index]
        start, end = nodes[link["start"]], nodes[link["end"]]
        found[index]["next_level"] = link["level"]
        for onward in range(end["first_link"], end["first_link"] + end["link_count"]):
            if links[onward]["level"] != link["level"]:
                found[index]["next_level"] = links[onward]["level"]
        if link["surface"] == _CROSSING or link["back"] < index:
            continue
        strides = int(link["length_m"] / _STRIDE_M) + 1
        within_m = _TOUCHED_M + max(start["room_m"], end["room_m"])
        for stride in range(strides + 1):
            x = start["x"] + (end["x"] - start["x"]) * stride / strides
            y = start["y"] + (end["y"] - start["y"]) * stride / strides
            if _is_near_a_lane(grid, points, x, y, link, within_m):
                found[index]["in_lane"] = found[link["back"]]["in_lane"] = 1
                break


@inlined
def _is_near_a_lane(
    grid: LaneGrid, points: Table, x: float, y: float, link: Row, within_m: float
) -> bool:
    west, east = cells_near(x - grid.west, within_m + SAMPLE_M / 2, grid.columns)
    south, north = cells_near(y - grid.south, within_m + SAMPLE_M / 2, grid.rows)
    for strip in range(south * grid.columns, (north + 1) * grid.columns, grid.columns):
        for entry in range(grid.first[strip + west], grid.first[strip + east + 1]):
            a, b = points[grid.point[entry]], points[grid.point[entry] + 1]
            if link["level"] in (a["level"], b["level"]):
                off_m = off_segment_m(x - a["x"], y - a["y"], b["x"] - a["x"], b["y"] - a["y"])
                if off_m < within_m:
                    return True
    return False
