"""What a steered walker takes in a few times a second: people, and walls.

Plain ORCA does not slow with density as people do, and forms lanes only by luck. So besides
choosing whom to avoid, a look measures the density ahead and leans away from those who are
oncoming or slower.
"""

import math

from vw_runtime.core.jit import Floats, Ints, Row, Table, helper, inlined
from vw_runtime.core.maths import clamp, length
from vw_runtime.motion.walkers import MOST_NEIGHBOURS, MOST_WALLS
from vw_runtime.navigation.mesh import WALL, Mesh
from vw_runtime.navigation.mesh_queries import closest_on, raycast, side_of

SQUARE_M = 2.0
_BEHIND_M = 1.0  # How far behind a walker neighbours are still gathered.
_AGAINST_WALL_M = 0.1
_COMPANY_M = 1.0
_ONCOMING = -0.3  # The cosine between two wishes below which they are opposed.
_WINDOW_FILL = 4.0 / 3.0 * 2.0 / 3.0  # The integral of the window's weight, over its box's half.


@inlined
def square_of(column: int, row: int, level: int) -> int:
    return ((level & 0xF) << 48) | ((row & 0xFFFFFF) << 24) | (column & 0xFFFFFF)


@inlined
def bucket_of(square: int, buckets: int) -> int:
    """`buckets` is a power of two."""
    return (square + (square >> 24) * 1861 + (square >> 48) * 7919) & (buckets - 1)


@inlined
def _keep_nearest(
    kept: Ints, scores: Floats, count: int, most: int, item: int, score: float
) -> int:
    """Insert into a short list that is sorted by score. Returns its new length."""
    if count == most and score >= scores[most - 1]:
        return count
    at = min(count, most - 1)
    while at > 0 and scores[at - 1] > score:
        kept[at], scores[at] = kept[at - 1], scores[at - 1]
        at -= 1
    kept[at], scores[at] = item, score
    return min(count + 1, most)


@helper
def notice_people(
    walkers: Table, row: int, level: int, heads: Ints, settings: Row, kept: Ints, scores: Floats
) -> None:
    me = walkers[row]
    x, y, wish_x, wish_y = me["x"], me["y"], me["wish_x"], me["wish_y"]
    long_m, wide_m = settings["window_length_m"], settings["window_half_width_m"]
    far_m = max(settings["anticipate_m"], long_m)
    reach_m = (far_m + _BEHIND_M) / 2.0
    centre_x, centre_y = x + wish_x * (far_m - reach_m), y + wish_y * (far_m - reach_m)
    count = 0
    crowding = lopsided = oncoming = lean = passing = 0.0

    first_column = math.floor((centre_x - reach_m) / SQUARE_M)
    last_column = math.floor((centre_x + reach_m) / SQUARE_M)
    first_line = math.floor((centre_y - reach_m) / SQUARE_M)
    for line in range(first_line, math.floor((centre_y + reach_m) / SQUARE_M) + 1):
        for column in range(first_column, last_column + 1):
            square = square_of(column, line, level)
            following = heads[bucket_of(square, len(heads))]
            while following >= 0:
                index, other = following, walkers[following]
                following = other["next_in_bucket"]
                if other["square"] != square or index == row:
                    continue
                to_x, to_y = other["x"] - x, other["y"] - y
                ahead, left = to_x * wish_x + to_y * wish_y, to_y * wish_x - to_x * wish_y
                alike = other["wish_x"] * wish_x + other["wish_y"] * wish_y
                # Rank by where they will soon be: those ahead and oncoming matter most.
                soon = ahead * (0.8 + 0.2 * alike) if ahead > 0.0 else ahead
                score = soon * soon + left * left
                count = _keep_nearest(kept, scores, count, MOST_NEIGHBOURS, index, score)
                if ahead <= 0.0 or abs(left) >= wide_m:
                    continue
                across = 1.0 - left * left / (wide_m * wide_m)
                if ahead < long_m:
                    share = ahead / long_m
                    weight = across * 4.0 * share * (1.0 - share) / (_WINDOW_FILL * long_m * wide_m)
                    if alike < _ONCOMING:
                        oncoming += weight
                    else:
                        crowding += weight
                        lopsided += weight * left / wide_m
                if alike < _ONCOMING and ahead < far_m:
                    away = -1.0 if left > -settings["keep_right_m"] else 1.0
                    lean += away * across * (1.0 - ahead / far_m)
                elif ahead < long_m and abs(left) < settings["passing_m"]:
                    gaining = me["stride"] - other["vx"] * wish_x - other["vy"] * wish_y
                    if gaining > settings["overtake_above"]:
                        passing += (-1.0 if left > 0.0 else 1.0) * (1.0 - ahead / long_m)
    me["neighbour_count"] = count
    me["in_company"] = count > 0 and scores[0] < _COMPANY_M * _COMPANY_M
    for index in range(count):
        me["neighbours"][index] = kept[index]
    me["density"] = crowding + min(oncoming, settings["most_oncoming_density"])
    room = max(1.0 - me["density"] / settings["half_speed_density"], 0.0)
    me["sidestep"] = settings["sidestep"] * clamp(2.0 * (lean + passing * room), -1.0, 1.0)
    # A crowd spills into free ground beside it, and so fills a street and takes corners abreast.
    packed = clamp(2.0 * crowding / settings["half_speed_density"] - 1.0, 0.0, 1.0)
    me["sidestep"] -= (
        settings["spill"] * packed * clamp(3.0 * lopsided / max(crowding, 1e-9), -1.0, 1.0)
    )
    # Streams that have locked part only if everyone in them turns the same way.
    jammed = min(me["stalled_s"], 1.0) * min(oncoming, 1.0)
    jammed *= me["blocked_s"] < settings["last_resort_s"]
    aside = settings["jammed_sidestep"] * (-1.0 if settings["keep_right_m"] >= 0.0 else 1.0)
    me["sidestep"] += (aside - me["sidestep"]) * jammed


@helper
def is_hemmed_in(me: Row, mesh: Mesh, apart_m: float) -> bool:
    """Whether the way is too narrow here for two people to pass at their usual distance."""
    x, y, left_x, left_y = me["x"], me["y"], -me["wish_y"] * apart_m, me["wish_x"] * apart_m
    left = raycast(mesh, me["cell"], x, y, x + left_x, y + left_y)[0]
    return bool(left + raycast(mesh, me["cell"], x, y, x - left_x, y - left_y)[0] < 1.0)


@helper
def notice_walls(
    me: Row, mesh: Mesh, reach_m: float, queue: Ints, kept: Ints, scores: Floats
) -> None:
    """The nearest walls that face the walker, among the cells that it could reach."""
    x, y = me["x"], me["y"]
    queue[0], queued, done, count = me["cell"], 1, 0, 0
    while done < queued:
        cell = mesh.cells[queue[done]]
        done += 1
        for index in range(cell["first_edge"], cell["first_edge"] + cell["edge_count"]):
            edge = mesh.edges[index]
            near_x, near_y = closest_on(edge, x, y)
            gap_m = length(near_x - x, near_y - y)
            if gap_m > reach_m or side_of(edge, x, y) < -1e-6:
                continue
            if edge["neighbour"] == WALL:
                count = _keep_nearest(kept, scores, count, MOST_WALLS, index, gap_m)
                continue
            fresh = queued < len(queue)
            for earlier in range(queued):
                fresh = fresh and queue[earlier] != edge["neighbour"]
            if fresh:
                queue[queued] = edge["neighbour"]
                queued += 1
    me["wall_count"] = count
    for index in range(count):
        me["walls"][index] = kept[index]
        edge = mesh.edges[kept[index]]
        # Leaning on a wall gains nothing, and beside a doorway it would keep one out for good.
        along = (edge["x1"] - edge["x0"]) * me["wish_x"] + (edge["y1"] - edge["y0"]) * me["wish_y"]
        if scores[index] < _AGAINST_WALL_M and along * me["sidestep"] < 0.0:
            me["sidestep"] = 0.0
