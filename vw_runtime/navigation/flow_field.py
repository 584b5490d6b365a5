"""A flow field: for every point of a lattice, the cost to the nearest goal point and the way there.

It is solved by fast marching (Sethian, 1996) on the raster, so directions are not bound to the
raster's axes, and by Dijkstra's rule along posts, in one sweep.
"""

import math

import numpy as np

from vw_runtime.core.jit import Floats, Ints, Row, Table, helper, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.navigation.flow_lattice import EAST, NORTH, SOUTH, WEST, Lattice, point_near
from vw_runtime.navigation.heap import drop_first, push
from vw_runtime.navigation.piecework import PIECE, Piecework

NO_WAY = 1e18
_NO_ROOM = -1
_POST_COST = 1.3  # Enough that posts are followed only where the raster has no way.

WAY = np.dtype(
    [
        ("cost", "f8"),
        ("x", "f8"),  # The unit direction; zero where the way leads by a post.
        ("y", "f8"),
        ("next", "i8"),  # A cheaper point that can be walked straight to; at a goal, itself.
        ("goal", "i8"),  # The point at which following `next` ends.
        ("settled", "i8"),
    ]
)


def solving_field(lattice: Lattice, slowness: Floats, goals: Ints, field: Table) -> Piecework[None]:
    """Writes a `WAY` for each point. Its cost is `NO_WAY` where no goal can be reached."""
    room, size = len(lattice.points), _NO_ROOM
    while size == _NO_ROOM:
        keys, items = np.empty(room), np.empty(room, np.int64)
        size = _begin(goals, field, keys, items)
        yield len(field) // 4
        while size > 0:
            size, settled = _march(lattice, slowness, field, keys, items, size)
            yield settled
        room *= 2


@helper
def _upwind(lattice: Lattice, field: Table, point: int, side: int, opposite: int) -> float:
    """The lower settled cost on one axis, negated if it lies on the opposite side."""
    ahead, behind = field[lattice.sides[point, side]], field[lattice.sides[point, opposite]]
    ahead_cost = ahead["cost"] if ahead["settled"] else NO_WAY
    return float(
        -behind["cost"] if behind["settled"] and behind["cost"] < ahead_cost else ahead_cost
    )


@helper
def _across_square(
    lattice: Lattice, field: Table, point: int, step_cost: float
) -> tuple[float, float, float]:
    """The cost at a point, and its direction, from the front passing its settled neighbours."""
    by_x = _upwind(lattice, field, point, EAST, WEST)
    by_y = _upwind(lattice, field, point, NORTH, SOUTH)
    cost_x, cost_y = abs(by_x), abs(by_y)
    cost, gap = min(cost_x, cost_y) + step_cost, cost_x - cost_y
    if abs(gap) < step_cost:
        cost = (cost_x + cost_y + math.sqrt(2.0 * step_cost * step_cost - gap * gap)) / 2.0
    x, y = max(cost - cost_x, 0.0) / step_cost, max(cost - cost_y, 0.0) / step_cost
    return cost, x if by_x > 0.0 else -x, y if by_y > 0.0 else -y


@helper
def _linked(lattice: Lattice, point: int, index: int) -> int:
    """A point's ties, then the posts of its cells if it is a post, by number; -1 after the last."""
    ties = lattice.first_tie[point + 1] - lattice.first_tie[point]
    if index < ties:
        return int(lattice.ties[lattice.first_tie[point] + index])
    index -= ties
    if point >= lattice.first_point[-1]:
        for cell in (lattice.points[point]["cell"], lattice.points[point]["other_cell"]):
            posts = lattice.first_post[cell + 1] - lattice.first_post[cell]
            if index < posts:
                return int(lattice.posts[lattice.first_post[cell] + index])
            index -= posts
    return -1


@helper
def _slowness_between(lattice: Lattice, slowness: Floats, here: Row, there: Row) -> float:
    """The mean over the squares that a link crosses. Priced by its end alone, a long link would
    be a free way through a queue, and a whole stream would pile up at its post."""
    east, north, total = there["x"] - here["x"], there["y"] - here["y"], 0.0
    steps = int(length(east, north) / lattice.raster.step_m) + 1
    for step in range(1, steps):
        x, y = here["x"] + east * step / steps, here["y"] + north * step / steps
        point = point_near(lattice, x, y, here["level"])
        total += slowness[point] if point >= 0 else 0.0
    return total / max(steps - 1, 1)


@lean_kernel
def _begin(goals: Ints, field: Table, keys: Floats, items: Ints) -> int:
    """Clears the field, and puts the goals on the heap. Returns its size."""
    for point in range(len(field)):
        way = field[point]
        way["cost"], way["x"], way["y"], way["settled"] = NO_WAY, 0.0, 0.0, 0
    size = 0
    for goal in goals:
        field[goal]["cost"], field[goal]["next"], field[goal]["goal"] = 0.0, goal, goal
        size = push(keys, items, size, 0.0, goal)
    return size


@lean_kernel
def _march(
    lattice: Lattice, slowness: Floats, field: Table, keys: Floats, items: Ints, size: int
) -> tuple[int, int]:
    """Settles a piece of the field. Returns the heap's size or `_NO_ROOM`, and the points done."""
    settled = 0
    while size > 0 and settled < PIECE:
        point = items[0]
        size = drop_first(keys, items, size)
        if field[point]["settled"]:
            continue
        field[point]["settled"] = 1
        settled += 1
        here, index = lattice.points[point], -4
        while True:
            by_raster = index < 0
            other = lattice.sides[point, index + 4] if by_raster else _linked(lattice, point, index)
            index += 1
            if other < 0:
                break
            way, there = field[other], lattice.points[other]
            if way["settled"]:
                continue
            if by_raster:
                step_cost = lattice.raster.step_m * slowness[other]
                cost, x, y = _across_square(lattice, field, other, step_cost)
            else:
                gap_m, x, y = length(there["x"] - here["x"], there["y"] - here["y"]), 0.0, 0.0
                cost = field[point]["cost"] + gap_m * slowness[other] * _POST_COST
                if cost < way["cost"]:
                    crossed = _slowness_between(lattice, slowness, here, there)
                    cost = max(cost, field[point]["cost"] + gap_m * crossed * _POST_COST)
            if cost < way["cost"]:
                if size == len(keys):
                    return _NO_ROOM, settled
                way["cost"], way["x"], way["y"] = cost, x, y
                way["next"], way["goal"] = point, field[point]["goal"]
                size = push(keys, items, size, cost, other)
    return size, settled
