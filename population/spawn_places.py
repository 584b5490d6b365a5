"""Kernels that find places to spawn at, and judge them."""

import enum
import math

import numpy as np

from population.keyhole import TOO_FAR, TOO_NEAR, would_show, zone_of
from vw_runtime.city.model import Surface
from vw_runtime.city.sight import SightGrid
from vw_runtime.core.draws import mix, unit
from vw_runtime.core.jit import Ints, Row, Table, helper, inlined, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.motion.bodies import FREE
from vw_runtime.motion.graph_walk import link_direction
from vw_runtime.navigation.spots import SpotGrid, rows_near, spots_in_row


class SpawnVerdict(enum.IntEnum):
    ALLOWED = 0
    TOO_NEAR = 1
    TOO_FAR = 2
    IN_VIEW = 3
    IN_ANOTHER_VIEW = 4
    OCCUPIED = 5


_ALLOWED, _TOO_NEAR, _TOO_FAR, _IN_VIEW, _IN_ANOTHER_VIEW, _OCCUPIED = (
    int(verdict) for verdict in SpawnVerdict
)

_BLOCKED = int(Surface.BARRIER)
_BUCKETS, _BUCKETS_IN_ROW = 4096, 67

# At a scenario point, `link` is -1.
PLACE = np.dtype([("x", "f8"), ("y", "f8"), ("level", "i8"), ("link", "i8"), ("side", "f8")])


@lean_kernel
def count_spots(grid: SpotGrid, x: float, y: float, radius_m: float) -> int:
    """The spots in the cells that a circle touches: a measure of the pavement there."""
    count = 0
    first_row, last_row = rows_near(grid, y, radius_m)
    for row in range(first_row, last_row):
        first, last = spots_in_row(grid, row, x, y, radius_m)
        count += last - first
    return count


@helper
def _nth_spot(grid: SpotGrid, x: float, y: float, radius_m: float, nth: int) -> int:
    first_row, last_row = rows_near(grid, y, radius_m)
    for row in range(first_row, last_row):
        first, last = spots_in_row(grid, row, x, y, radius_m)
        if nth < last - first:
            return first + nth
        nth -= last - first
    return -1


@lean_kernel
def draw_places(
    grid: SpotGrid,
    nodes: Table,
    links: Table,
    keyhole: Row,
    ring: tuple[float, float, float, float],
    keep_to_side: float,
    stream: int,
    places: Table,
) -> int:
    """Standing places in a ring, even along the pavement, that the keyhole does not rule out.
    It makes an attempt for each row of `places`, and says how many it has filled."""
    found = 0
    x, y, inner_m, outer_m = ring
    total = count_spots(grid, x, y, outer_m)
    for attempt in range(len(places) if total else 0):
        key = mix(stream, attempt)
        spot = grid.spots[_nth_spot(grid, x, y, outer_m, int(unit(key, attempt, 0) * total))]
        link = spot["link"] if unit(key, attempt, 1) < 0.5 else links[spot["link"]]["back"]
        side = keep_to_side + (1.0 - abs(keep_to_side)) * (2.0 * unit(key, attempt, 2) - 1.0)
        room_m = min(nodes[links[link]["start"]]["room_m"], nodes[links[link]["end"]]["room_m"])
        along_x, along_y = link_direction(nodes, links[link])
        at_x, at_y = spot["x"] + along_y * side * room_m, spot["y"] - along_x * side * room_m
        zone = zone_of(keyhole, at_x, at_y)
        in_ring = inner_m < length(at_x - x, at_y - y) <= outer_m
        is_open = spot["resting"] and links[link]["surface"] != _BLOCKED
        if is_open and in_ring and zone != TOO_NEAR and zone != TOO_FAR:
            place = places[found]
            place["x"], place["y"], place["level"] = at_x, at_y, spot["level"]
            place["link"], place["side"] = link, side
            found += 1
    return found


@helper
def _judge_view(place: Row, keyholes: Table, own: int, sight: SightGrid) -> int:
    verdict = _ALLOWED
    for index in range(len(keyholes)):
        zone = zone_of(keyholes[index], place["x"], place["y"])
        if zone == TOO_NEAR:
            return _TOO_NEAR
        if zone == TOO_FAR and index == own:
            return _TOO_FAR
        if would_show(keyholes[index], sight, place["x"], place["y"]):
            if index == own:
                return _IN_VIEW
            verdict = _IN_ANOTHER_VIEW
    return verdict


@helper
def _crowds(place: Row, other: Row, space_m: float) -> bool:
    return bool(
        abs(other["x"] - place["x"]) < space_m
        and abs(other["y"] - place["y"]) < space_m
        and other["level"] == place["level"]
    )


@helper
def _square_of(x: float, y: float, space_m: float) -> tuple[int, int]:
    """Squares are wide enough for the space around a place to lie within two by two of them."""
    per_m = 1.0 / (2.0 * space_m + 1.0)
    return math.floor(x * per_m), math.floor(y * per_m)


@helper
def _bucket_of(column: int, row: int) -> int:
    return (column + row * _BUCKETS_IN_ROW) % _BUCKETS


@helper
def _file_places(places: Table, space_m: float, first: Ints, after: Ints) -> None:
    """Chains each place into the buckets of four squares, as the entries from 4 x its index."""
    for entry in range(4 * len(places)):
        place = places[entry // 4]
        column, row = _square_of(place["x"] - space_m, place["y"] - space_m, space_m)
        bucket = _bucket_of(column + entry % 2, row + entry // 2 % 2)
        after[entry], first[bucket] = first[bucket], entry


@inlined
def _mark_crowded(
    places: Table, other: Row, space_m: float, first: Ints, after: Ints, verdicts: Ints, start: int
) -> None:
    """Those from `start` on."""
    column, row = _square_of(other["x"], other["y"], space_m)
    entry = first[_bucket_of(column, row)]
    while entry >= 4 * start:  # A chain runs from the last place to the first.
        if _crowds(places[entry // 4], other, space_m):
            verdicts[entry // 4] = _OCCUPIED
        entry = after[entry]


def judge_places(
    places: Table,
    keyholes: Table,
    own: int,
    sight: SightGrid,
    rows: Table,
    space_m: float,
    wanted: int,
) -> Ints:
    """A `SpawnVerdict` for each place in turn, stopping once `wanted` have been allowed."""
    verdicts = np.zeros(len(places), np.int64)
    chains = np.full(_BUCKETS, -1, np.int64), np.empty(4 * len(places), np.int64)
    judged = _judge_places(places, keyholes, own, sight, rows, space_m, wanted, chains, verdicts)
    return verdicts[:judged]


@lean_kernel
def _judge_places(
    places: Table,
    keyholes: Table,
    own: int,
    sight: SightGrid,
    rows: Table,
    space_m: float,
    wanted: int,
    chains: tuple[Ints, Ints],
    verdicts: Ints,
) -> int:
    """It passes over the bodies once, so that the cost is not their number times the places'."""
    judged, (first, after) = 0, chains
    _file_places(places, space_m, first, after)
    for row in range(len(rows)):
        if rows[row]["kind"] != FREE:
            _mark_crowded(places, rows[row], space_m, first, after, verdicts, judged)
    while judged < len(places) and wanted > 0:
        verdict = _judge_view(places[judged], keyholes, own, sight)
        if verdict != _ALLOWED:
            verdicts[judged] = verdict
        elif verdicts[judged] == _ALLOWED:
            _mark_crowded(places, places[judged], space_m, first, after, verdicts, judged + 1)
            wanted -= 1
        judged += 1
    return judged
