"""The lane graph: read-only tables that kernels can take.

A *road* runs one way, from one junction to the next, and has one or more *lanes* of its length.
A *turn* is a lane inside a junction: it joins the end of one road's lane to the start of another's.
Lanes on which two bodies could touch are either one behind the other, side by side on one road, or
turns of one junction with a *conflict* between them.
"""

import enum
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

Table = npt.NDArray[Any]
SIDES = ("left", "right")


class Control(enum.IntEnum):
    """How a junction shares itself out. The numbers are stored in bakes."""

    PRIORITY = 0  # Each conflict says who gives way.
    SIGNALS = 1  # The same among turns that are green together, and when the power is off.
    ROUNDABOUT = 2  # As PRIORITY, and the ring is never to be filled.
    PORTAL = 3  # The map's edge: vehicles leave and enter here. It has no turns.


PRIORITY, SIGNALS, ROUNDABOUT, PORTAL = (int(control) for control in Control)
NONE = -1

JUNCTION = np.dtype(
    [
        ("x", "f8"),
        ("y", "f8"),
        ("level", "i8"),
        ("control", "i8"),
        ("stages", "i8"),  # Of its signals, which are green one after another; else 0.
    ]
)
ROAD = np.dtype(
    [
        ("start", "i8"),  # Junctions. Roads are sorted by `start`.
        ("end", "i8"),
        ("back", "i8"),  # The same street the other way, or NONE.
        ("first_lane", "i8"),  # The one at the kerb. The rest follow, toward the middle.
        ("lane_count", "i8"),
        ("length_m", "f8"),
        ("limit_mps", "f8"),
        ("rank", "i8"),  # From 0, a service road, to 6, a motorway.
        ("ring", "i8"),  # The number of its roundabout, or NONE.
        ("buses_only", "i8"),
        ("main", "i8"),  # In the strongly connected part, counting portals as joined.
        ("name", "i8"),  # Into `City.road_names`, or NONE.
    ]
)
LANE = np.dtype(
    [
        ("road", "i8"),  # For a turn, the road that it leads to.
        ("junction", "i8"),  # For a turn; NONE for a road's lane.
        ("length_m", "f8"),
        ("limit_mps", "f8"),  # A turn's allows for its bend.
        ("first_next", "i8"),  # The lanes that may follow are side by side in the table:
        ("next_count", "i8"),  # a road's lane has its turns, and a turn one lane.
        ("source", "i8"),  # For a turn, the lane that it leaves; else NONE.
        ("green", "i8"),  # For a turn at signals: a bit for each stage in which it may go.
        ("first_point", "i8"),
        ("point_count", "i8"),
        ("first_conflict", "i8"),
        ("conflict_count", "i8"),
        ("first_crossing", "i8"),
        ("crossing_count", "i8"),
    ]
)
POINT = np.dtype(  # A lane's middle. `at_m` runs from 0 to the lane's length.
    [("x", "f8"), ("y", "f8"), ("at_m", "f8"), ("level", "i8")]
)
CONFLICT = np.dtype(  # Each is listed under both of its turns.
    [
        ("other", "i8"),
        ("from_m", "f8"),  # The stretch of this turn on which a body could touch one on the other.
        ("to_m", "f8"),
        ("other_from_m", "f8"),
        ("other_to_m", "f8"),
        ("gives_way", "i8"),  # True of exactly one of the two, unless they leave the same lane.
    ]
)
CROSSING = np.dtype(  # Where a link of the pavement graph crosses a lane, in order along the lane.
    [
        ("lane", "i8"),
        ("from_m", "f8"),
        ("to_m", "f8"),
        ("link", "i8"),  # The lower of the link and its `back`.
        ("junction", "i8"),  # Whose signals its walkers obey, or NONE.
        ("green", "i8"),  # A bit for each stage in which they may start across.
    ]
)


class LaneGraph(NamedTuple):
    junctions: Table
    roads: Table
    lanes: Table
    points: Table
    conflicts: Table
    crossings: Table


DTYPES = (JUNCTION, ROAD, LANE, POINT, CONFLICT, CROSSING)  # Of a `LaneGraph`, in its order.


def no_roads() -> LaneGraph:
    return LaneGraph(*(np.frombuffer(b"", dtype) for dtype in DTYPES))
