"""Kernels that find places to spawn at, and judge them."""

import enum

import numpy as np

from population.keyhole import TOO_FAR, TOO_NEAR, would_show, zone_of
from vw_runtime.city.model import Surface
from vw_runtime.city.sight import SightGrid
from vw_runtime.core.draws import mix, unit
from vw_runtime.core.jit import Ints, Row, Table, helper, lean_kernel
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
    verdicts = np.empty(len(places), np.int64)
    return verdicts[: _judge_places(places, keyholes, own, sight, rows, space_m, wanted, verdicts)]


@lean_kernel
def _judge_places(
    places: Table,
    keyholes: Table,
    own: int,
    sight: SightGrid,
    rows: Table,
    space_m: float,
    wanted: int,
    verdicts: Ints,
) -> int:
    judged = 0
    while judged < len(places) and wanted > 0:
        place = places[judged]
        verdict = _judge_view(place, keyholes, own, sight)
        if verdict == _ALLOWED:
            for row in range(len(rows)):
                if _crowds(place, rows[row], space_m) and rows[row]["kind"] != FREE:
                    verdict = _OCCUPIED
            for earlier in range(judged):
                if verdicts[earlier] == _ALLOWED and _crowds(place, places[earlier], space_m):
                    verdict = _OCCUPIED
        verdicts[judged] = verdict
        judged += 1
        wanted -= verdict == _ALLOWED
    return judged
