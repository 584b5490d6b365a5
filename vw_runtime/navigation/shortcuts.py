"""Re-routes a corridor round its bends wherever a straight walk is clear and costs less.

A funnel cannot leave its corridor, so it bends at vertices that are no obstacle, such as the
corners of tiles, and at the joints of a path that was searched in legs. This removes those bends.
"""

import numpy as np

from vw_runtime.core.jit import Floats, Ints, Table, inlined, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.navigation.corridor import IN_LINE, append, finish, point_on, turn
from vw_runtime.navigation.mesh import WALL

_REACHES = (27, 9, 3, 1)  # How many cells before and after a bend a shortcut starts and ends.
_LEAST_GAIN = 1e-6
MOST_RAY_CELLS = 256


@lean_kernel
def take_shortcuts(
    cells: Table,
    edges: Table,
    rates: Floats,
    steps: Table,
    count: int,
    ray: Table,
    shorter: Table,
    step_of: Ints,
) -> int:
    """Write a better corridor than the taut `steps` to `shorter`. Returns its count, or 0."""
    written, copied, improved = int(np.int64(0)), int(np.int64(0)), False
    for bend in range(1, count):
        if not steps[bend]["bend"] or bend <= copied:
            continue
        for reach in _REACHES:
            first, last = max(bend - reach, copied), min(bend + reach - 1, count - 1)
            while first > copied and steps[first + 1]["cost"] == steps[first]["cost"]:
                first -= 1
            while last < count - 1 and steps[last + 1]["cost"] == steps[last]["cost"]:
                last += 1
            crossed = _cheaper_ray(cells, edges, rates, steps, first, last, ray)
            if crossed:
                for index in range(copied + improved, first + 1):
                    written = append(shorter, step_of, written, steps[index])
                for index in range(crossed):
                    written = append(shorter, step_of, written, ray[index])
                copied, improved = last, True
                break
    if not improved:
        return 0
    for index in range(copied + 1, count):
        written = append(shorter, step_of, written, steps[index])
    finish(shorter, written, steps[count]["x"], steps[count]["y"])
    return written


@inlined
def _middle(steps: Table, index: int) -> tuple[float, float, float]:
    """The point halfway through a cell, and the cost to there."""
    a, b = steps[index], steps[index + 1]
    return (a["x"] + b["x"]) / 2.0, (a["y"] + b["y"]) / 2.0, (a["cost"] + b["cost"]) / 2.0


@inlined
def _cheaper_ray(
    cells: Table, edges: Table, rates: Floats, steps: Table, first: int, last: int, ray: Table
) -> int:
    """Write the steps of a straight walk between two steps' cells. Returns how many, or 0."""
    x0, y0, cost_before = _middle(steps, first)
    x1, y1, cost_after = _middle(steps, last)
    whole_m = length(x1 - x0, y1 - y0)
    to_spare = cost_after - cost_before - whole_m - _LEAST_GAIN
    cell, rate, done_m = steps[first]["cell"], steps[first]["rate"], 0.0
    for crossed in range(MOST_RAY_CELLS):
        if cell == steps[last]["cell"]:
            return crossed if to_spare > (whole_m - done_m) * (rate - 1.0) else 0
        way_out, share = _way_out(cells, edges, cell, x0, y0, x1, y1)
        if to_spare <= 0.0 or way_out < 0 or edges[way_out]["neighbour"] == WALL:
            break
        x, y = point_on(edges[way_out], share)
        reached_m = length(x - x0, y - y0)
        if reached_m > whole_m + IN_LINE:  # It passed above or below the cell that it aimed for.
            break
        to_spare -= (reached_m - done_m) * (rate - 1.0)
        cell, done_m = edges[way_out]["neighbour"], reached_m
        rate = rates[cells[cell]["surface"]]
        step = ray[crossed]
        step["cell"], step["edge"], step["x"], step["y"], step["rate"] = cell, way_out, x, y, rate
    return 0


@inlined
def _way_out(
    cells: Table, edges: Table, cell: int, x0: float, y0: float, x1: float, y1: float
) -> tuple[int, float]:
    """The edge that passes from the right of a line to its left, and where it does; or -1."""
    first = cells[cell]["first_edge"]
    for index in range(first, first + cells[cell]["edge_count"]):
        edge = edges[index]
        right = turn(x0, y0, x1, y1, edge["x0"], edge["y0"])
        left = turn(x0, y0, x1, y1, edge["x1"], edge["y1"])
        if right <= 0.0 < left:
            return index, right / (right - left)
    return -1, 0.0
