"""Everything that the driving kernels read and write, and the words that they share."""

from typing import Any, NamedTuple

import numpy as np

from vw_runtime.core.jit import Floats, Ints, Row, Table
from vw_runtime.motion.bodies import Status

ROAM, ROUTE, STAND, LEAVE = range(4)  # Intents. One that has reached a portal waits to LEAVE.
IDLE, MOVING, ARRIVED, FAILED = (int(status) for status in Status)

BRAKING_FOR = (
    *("nothing", "vehicle", "bend", "signal", "crossing", "giving_way", "junction_in_use"),
    *("no_room", "road_closed", "obstacle", "person", "goal", "held", "lane_change", "route"),
)
NOTHING, VEHICLE, BEND, SIGNAL, CROSSING, GIVING_WAY, JUNCTION_IN_USE = range(7)
NO_ROOM, ROAD_CLOSED, OBSTACLE, PERSON, GOAL, HELD, LANE_CHANGE, NO_ROUTE_YET = range(7, 15)

ROUTE_REASONS = ("", "asked", "missed_lane", "road_closed", "long_wait")
ASKED, MISSED_LANE, FOUND_CLOSED, LONG_WAIT = range(1, 5)

HAS_ARRIVED, NEEDS_ROUTE, IS_DELAYED = 1, 2, 4  # News from a decision.

FAR_M = 1e9
STANDING_MPS = 0.3  # A slower vehicle is standing.
UNLIMITED = 1 << 30  # Room on a road.
LYING = 2  # As `harm.Health.UNCONSCIOUS`. From this `condition` on, a person is an obstacle.

PATH_STEPS = 32
STEP = np.dtype(  # A vehicle's path is the lanes under it, and then those that it means to take.
    [
        ("lane", "i8"),
        ("leg", "i8"),  # Counts along its route, and is -1 off it.
        ("ticket", "i8"),  # Of a claim. Where two conflict, the lower goes first.
    ]
)
LEG = np.dtype([("road", "i8"), ("good", "i8")])  # `good`: a bit for each lane that leads on.

# A mark is a wish to use a lane, a granted claim to it, or something on it: a vehicle that is
# driving on it, one that is not, a person, or a thing that will not move.
WISH, CLAIM, BODY, STRAY, WALKER, FIXED = range(6)
MARK = np.dtype(
    [
        ("next", "i8"),  # On the same lane, in no order. Mark 0 ends each list.
        ("lane", "i8"),
        ("kind", "i8"),
        ("row", "i8"),  # -1 unless the vehicle is driving on lanes.
        ("front_m", "f8"),  # Negative for one that has yet to reach the lane.
        ("rear_m", "f8"),
        ("speed", "f8"),
        ("ticket", "i8"),
        ("leaving", "i8"),  # It has been cleared to go beyond the lane's end.
    ]
)
STRETCH = np.dtype(  # Row for row with the lanes.
    [
        ("from_m", "f8"),  # Where a vehicle may stand, clear of the crossings at the two ends.
        ("to_m", "f8"),
        ("fits_m", "f8"),  # The longest vehicle that may wait on it.
        ("ring_m", "f8"),  # The length of queue, all told, that cannot lock its roundabout.
        ("tightest_m", "f8"),  # The least radius of its bends.
    ]
)
MEETING = np.dtype(  # Of a turn with another. With no meeting, `other_to_m` is far behind.
    [
        # Where one waits for the other. Turns out of one lane have this only where they fold back.
        ("from_m", "f8"),
        ("to_m", "f8"),
        ("other_from_m", "f8"),
        ("other_to_m", "f8"),
        ("lead_m", "f8"),  # It may go past `from_m` while the other's tail is this much further on.
    ]
)

Parts = tuple[Any, ...]
"""A named tuple's fields as a plain tuple, which is far quicker to pass to a kernel."""


class Scene(NamedTuple):
    vehicles: Table
    paths: Table  # By row and step.
    legs: Table
    marks: Table  # `marks[0]["row"]` counts those in use.
    first_mark: Ints  # By lane.
    junctions: Table
    roads: Table
    lanes: Table
    points: Table
    conflicts: Table
    crossings: Table
    meetings: Table
    folds: Table
    stretches: Table
    radii_m: Floats  # By point.
    lights: Table
    crossing_in_use: Ints
    road_closed: Ints
    room: Ints
    settings: Row
    stream: int
