"""Where vehicles on two turns could touch.

The lane graph's conflicts are those of two buses. Cars sweep less ground, so theirs are shorter or
absent, and one may go in behind another instead of waiting until it has gone.
"""

from typing import NamedTuple

import numpy as np

from vw_runtime.city.model import City
from vw_runtime.core.jit import Floats, Ints, Row, Table, helper, inlined, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.motion.driving.moving import point_on
from vw_runtime.motion.driving.scene import FAR_M, MEETING

_CAR_LENGTH_M, _CAR_WIDTH_M = 5.5, 2.0  # The most.
_CLEAR_M = _CAR_WIDTH_M + 0.3  # A little for the gaps between stations.
_OUT_OF_REACH_M = _CLEAR_M + _CAR_LENGTH_M
_FOLD_M = 4.0  # Two that touch with this much lane between them are not just nose to tail.
_LARGE, _SMALL = range(2)


class Meetings(NamedTuple):
    """Each row has two columns: see `size_of`."""

    meetings: Table  # Row for row with the conflicts.
    folds: Table  # By lane: a turn's with itself.


@inlined
def size_of(one: Row, other: Row) -> int:
    is_short = max(one["length_m"], other["length_m"]) <= _CAR_LENGTH_M
    return _SMALL if is_short and max(one["width_m"], other["width_m"]) <= _CAR_WIDTH_M else _LARGE


def find_meetings(city: City) -> Meetings:
    lanes, conflicts = city.roads.lanes, city.roads.conflicts
    counts = np.where(lanes["source"] >= 0, lanes["length_m"].astype(np.int64) + 2, 0)
    first = np.append(0, np.cumsum(counts))
    found = Meetings(np.zeros((len(conflicts), 2), MEETING), np.zeros((len(lanes), 2), MEETING))
    _measure(lanes, city.roads.points, conflicts, first, np.zeros((first[-1], 3, 2)), found)
    return found


@lean_kernel
def _measure(
    lanes: Table, points: Table, conflicts: Table, first: Ints, swept: Floats, found: Meetings
) -> None:
    """`swept` has a station for each metre of each turn, from `first[turn]` on."""
    for turn in range(len(lanes)):
        for station in range(first[turn + 1] - first[turn]):
            at_m = min(float(station), lanes[turn]["length_m"])
            _sweep(lanes, points, turn, at_m, swept[first[turn] + station])
    for turn in range(len(lanes)):
        lane, own = lanes[turn], swept[first[turn] : first[turn + 1]]
        end_m, fold = lane["length_m"], found.folds[turn]
        _bound(fold[_LARGE], 0.0, end_m, 0.0, end_m)
        _narrow(own, own, fold, True)
        for each in range(lane["first_conflict"], lane["first_conflict"] + lane["conflict_count"]):
            conflict, sizes = conflicts[each], found.meetings[each]
            other, from_m, to_m = conflict["other"], conflict["from_m"], conflict["to_m"]
            _bound(sizes[_LARGE], from_m, to_m, conflict["other_from_m"], conflict["other_to_m"])
            theirs = swept[first[other] : first[other + 1]]
            _narrow(own, theirs, sizes, lanes[other]["source"] == lane["source"])


@helper
def _sweep(lanes: Table, points: Table, turn: int, at_m: float, into: Floats) -> None:
    """The path, the middle of a car that cuts its corner there, and the tail of one that leaves."""
    x, y, _ = point_on(lanes, points, turn, at_m)
    front_x, front_y, _ = point_on(lanes, points, turn, at_m + _CAR_LENGTH_M / 2.0)
    rear_x, rear_y, _ = point_on(lanes, points, turn, at_m - _CAR_LENGTH_M / 2.0)
    nose_x, nose_y, _ = point_on(lanes, points, turn, at_m + _CAR_LENGTH_M)
    beyond = _CAR_LENGTH_M / max(length(x - nose_x, y - nose_y), 1e-6) - 1.0
    into[0, 0], into[0, 1] = x, y
    into[1, 0], into[1, 1] = (front_x + rear_x) / 2.0, (front_y + rear_y) / 2.0
    into[2, 0], into[2, 1] = x + (x - nose_x) * beyond, y + (y - nose_y) * beyond


@helper
def _bound(
    meeting: Row, from_m: float, to_m: float, their_from_m: float, their_to_m: float
) -> None:
    meeting["from_m"], meeting["to_m"], meeting["lead_m"] = from_m, to_m, FAR_M
    meeting["other_from_m"], meeting["other_to_m"] = their_from_m, their_to_m


@helper
def _narrow(own: Floats, theirs: Floats, sizes: Table, is_fork: bool) -> None:
    """Fills in the meeting of two cars, within that of two buses."""
    large, small = sizes[_LARGE], sizes[_SMALL]
    first, last, their_first, their_last = FAR_M, -FAR_M, FAR_M, -FAR_M
    lead, fold = -FAR_M, FAR_M
    for here in range(int(large["from_m"]), min(int(large["to_m"]) + 2, len(own))):
        there = int(large["other_from_m"])
        while there < min(int(large["other_to_m"]) + 2, len(theirs)):
            apart_m = length(
                own[here, 0, 0] - theirs[there, 0, 0], own[here, 0, 1] - theirs[there, 0, 1]
            )
            if apart_m < _OUT_OF_REACH_M and _touch(own, here, theirs, there):
                first, last = min(first, here), max(last, here)
                their_first, their_last = min(their_first, there), max(their_last, there)
                lead = max(lead, there - here)
                fold = min(fold, here) if there - here > _FOLD_M else fold
            there += 1 + int(max(apart_m - _OUT_OF_REACH_M, 0.0))
    small["from_m"], small["to_m"] = max(first, large["from_m"]), min(last, large["to_m"])
    small["other_from_m"] = max(their_first, large["other_from_m"])
    small["other_to_m"], small["lead_m"] = min(their_last, large["other_to_m"]), lead
    if is_fork:
        small["from_m"] = fold
        large["from_m"] = FAR_M if fold == FAR_M else max(fold - _CAR_LENGTH_M, 0.0)


@inlined
def _touch(own: Floats, here: int, theirs: Floats, there: int) -> bool:
    for ours in range(3):
        for other in range(3):
            east = own[here, ours, 0] - theirs[there, other, 0]
            north = own[here, ours, 1] - theirs[there, other, 1]
            if east * east + north * north < _CLEAR_M * _CLEAR_M:
                return True
    return False
