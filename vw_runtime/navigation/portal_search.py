"""A* over the portals between the cells of the tiles: it chooses the corridor.

Each portal is reached with a funnel, not at its midpoint: a root (the last corner) and the two
vertices that bound the view from it. So costs are those of taut paths, whatever the cells' shapes.
"""

import math

import numpy as np

from vw_runtime.core.jit import Floats, Ints, Row, Table, helper, inlined, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.navigation.corridor import IN_LINE, NO_CELL, NO_EDGE, append, finish, point_on, turn
from vw_runtime.navigation.heap import drop_first, push
from vw_runtime.navigation.mesh import WALL

ARRIVAL = np.dtype(
    [
        *((name, "i8") for name in ("cell", "edge", "parent", "settled")),
        *((name, "f8") for name in ("x", "y", "rate", "cost", "estimate")),
        *((name, "f8") for name in ("root_x", "root_y", "root_cost")),
        *((name, "f8") for name in ("left_x", "left_y", "right_x", "right_y")),
    ]
)

STOP = np.dtype([("cell", "i8"), ("x", "f8"), ("y", "f8")])

_FIRST = 2  # As `settled`: it was the first in its cell to be.

Point = tuple[float, float]
Funnel = tuple[Point, float, Point, Point]  # Root, the cost to reach it, left, right.


@lean_kernel
def search_portals(
    cells: Table,
    edges: Table,
    rates: Floats,
    arrivals: Table,
    arrival_of: Ints,
    first_in: Ints,
    keys: Floats,
    items: Ints,
    steps: Table,
    step_of: Ints,
    stops: Table,
    haste: float,
    most_work: int,
) -> tuple[int, int]:
    """Write the `steps` of a corridor that leads from each of the `stops` to the next.

    Returns their count (0 on giving up) and the portals expanded. A `haste` above 1 trades cost
    for work. `arrival_of`, by edge, and `first_in`, by cell, are believed only where `arrivals`
    agrees, so they never need clearing.
    """
    count, work, space = int(np.int64(0)), 0, (arrivals, arrival_of, first_in, keys, items)
    for leg in range(1, len(stops)):
        start, goal = stops[leg - 1], stops[leg]
        last, leg_work = _search_leg(cells, edges, rates, space, start, goal, haste, most_work)
        work += leg_work
        if last < 0:
            return 0, work
        count = _retrace(arrivals, last, steps, step_of, count)
        finish(steps, count, goal["x"], goal["y"])
    return count, work


@inlined
def _search_leg(
    cells: Table,
    edges: Table,
    rates: Floats,
    space: tuple[Table, Ints, Ints, Floats, Ints],
    start: Row,
    goal: Row,
    haste: float,
    most_work: int,
) -> tuple[int, int]:
    """The arrival in the goal's cell (or -1), and the portals expanded."""
    arrivals, arrival_of, first_in, keys, items = space
    first, aim, wanted = arrivals[0], (goal["x"], goal["y"]), goal["cell"]
    first["cell"], first["edge"], first["parent"], first["settled"] = start["cell"], NO_EDGE, -1, 0
    first["rate"], here = rates[cells[start["cell"]]["surface"]], (start["x"], start["y"])
    _store(first, here, 0.0, (here, 0.0, here, here))
    keys[0], items[0] = 0.0, 0
    size, used, work = int(np.int64(1)), 1, 0
    while size > 0 and work < most_work:
        index = items[0]
        size = drop_first(keys, items, size)
        arrival = arrivals[index]
        if arrival["settled"]:
            continue
        arrival["settled"] = 1
        if _is_outdone(arrivals, first_in, used, index):
            continue
        work += 1
        if arrival["cell"] == wanted:
            return index, work
        behind = arrivals[arrival["parent"]]["cell"] if index else NO_CELL
        cell, entry = cells[arrival["cell"]], edges[max(arrival["edge"], 0)]
        for edge in range(cell["first_edge"], cell["first_edge"] + cell["edge_count"]):
            beyond = edges[edge]["neighbour"]
            if beyond == WALL or beyond == behind:  # noqa: SIM109
                continue
            slot = arrival_of[edge]
            known = slot < used and arrivals[slot]["edge"] == edge
            if known and arrivals[slot]["settled"]:
                continue
            funnel = _narrowed(arrival, entry, edges[edge])
            point, cost = _best_crossing(funnel, edges[edge], arrival["rate"], aim)
            rate = rates[cells[beyond]["surface"]]
            estimate = cost + _gap(point, aim) * (max(rate, haste) if beyond == wanted else haste)
            if not known:
                slot = arrival_of[edge] = used
                used += 1
            elif estimate >= arrivals[slot]["estimate"]:
                continue
            reached = arrivals[slot]
            reached["cell"], reached["edge"], reached["parent"] = beyond, edge, index
            reached["settled"], reached["rate"], reached["estimate"] = 0, rate, estimate
            if rate != arrival["rate"]:
                funnel = (point, cost, point, point)
            _store(reached, point, cost, funnel)
            if not known or size < len(edges):  # The heap has room for twice the edges.
                size = push(keys, items, size, estimate, slot)
    return -1, work


@helper
def _gap(a: Point, b: Point) -> float:
    return length(a[0] - b[0], a[1] - b[1])


@helper
def _side(root: Point, aim: Point, other: Point) -> float:
    return turn(root[0], root[1], aim[0], aim[1], other[0], other[1])


@inlined
def _is_outdone(arrivals: Table, first_in: Ints, used: int, index: int) -> bool:
    """Whether the first arrival in this one's cell could walk over to it for less."""
    arrival = arrivals[index]
    slot = first_in[arrival["cell"]]
    first = arrivals[slot]
    if slot >= used or first["cell"] != arrival["cell"] or first["settled"] != _FIRST:
        first_in[arrival["cell"]], arrival["settled"] = index, _FIRST
        return False
    across_m = length(first["x"] - arrival["x"], first["y"] - arrival["y"])
    return bool(first["cost"] + across_m * arrival["rate"] < arrival["cost"] - IN_LINE)


@inlined
def _store(arrival: Row, point: Point, cost: float, funnel: Funnel) -> None:
    arrival["x"], arrival["y"] = point
    arrival["cost"] = cost
    arrival["root_x"], arrival["root_y"] = funnel[0]
    arrival["root_cost"] = funnel[1]
    arrival["left_x"], arrival["left_y"] = funnel[2]
    arrival["right_x"], arrival["right_y"] = funnel[3]


@inlined
def _narrowed(arrival: Row, entry: Row, portal: Row) -> Funnel:
    """The funnel at the next portal. One that is out of view moves the root round the corner."""
    root, cost = (arrival["root_x"], arrival["root_y"]), arrival["root_cost"]
    left, right = (arrival["left_x"], arrival["left_y"]), (arrival["right_x"], arrival["right_y"])
    next_left, next_right = (portal["x1"], portal["y1"]), (portal["x0"], portal["y0"])
    for _ in range(2):
        if _side(root, right, next_left) < -IN_LINE:
            corner = right
        elif _side(root, left, next_right) > IN_LINE:
            corner = left
        else:
            break
        root, cost = corner, cost + _gap(root, corner) * arrival["rate"]
        left, right = (entry["x1"], entry["y1"]), (entry["x0"], entry["y0"])
    if _side(root, left, next_left) <= 0.0:
        left = next_left
    if _side(root, right, next_right) >= 0.0:
        right = next_right
    return root, cost, left, right


@inlined
def _best_crossing(funnel: Funnel, portal: Row, rate: float, aim: Point) -> tuple[Point, float]:
    """Where to cross a portal on the way to the aim, and the cost of getting there."""
    root, cost, left, right = funnel
    point = _refracted(root, portal, rate, aim)
    hidden_right = _side(root, right, point) < -IN_LINE
    if hidden_right or _side(root, left, point) > IN_LINE:
        corner = right if hidden_right else left
        root, cost = corner, cost + _gap(root, corner) * rate
        point = _refracted(root, portal, rate, aim)
    return point, cost + _gap(root, point) * rate


@inlined
def _refracted(root: Point, portal: Row, rate: float, aim: Point) -> Point:
    """The cheapest point of a portal, if a metre costs `rate` before it and 1 after."""
    x, y = portal["x0"], portal["y0"]
    along_x, along_y = portal["x1"] - x, portal["y1"] - y
    # Distances along and off the portal's line, all times its length.
    root_along = (root[0] - x) * along_x + (root[1] - y) * along_y
    root_off = abs((root[1] - y) * along_x - (root[0] - x) * along_y)
    ahead = (aim[0] - x) * along_x + (aim[1] - y) * along_y - root_along
    off = root_off + abs((aim[1] - y) * along_x - (aim[0] - x) * along_y)
    if rate > 1.0:  # Snell's law: dear ground is left more squarely.
        off = math.sqrt(rate * rate * (ahead * ahead + off * off) - ahead * ahead)
    along = root_along + ahead * root_off / (off + IN_LINE)
    return point_on(portal, along / (along_x * along_x + along_y * along_y + IN_LINE))


@helper
def _retrace(arrivals: Table, last: int, steps: Table, step_of: Ints, count: int) -> int:
    """Append the chain that ends at `last`, by turning its parents into children."""
    index = -1
    while last >= 0:
        parent = arrivals[last]["parent"]
        arrivals[last]["parent"] = index
        index, last = last, parent
    while index >= 0:
        count = append(steps, step_of, count, arrivals[index])
        index = arrivals[index]["parent"]
    return count
