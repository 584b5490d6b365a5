"""A corridor: the cells that a path passes through, with the point at which it enters each.

Cells are convex and each point lies on the edge between two, so whatever slides the points along
their edges leaves a path that stays on the mesh. A last step, with no cell, holds the goal.
"""

import numpy as np

from vw_runtime.core.jit import Ints, Row, Table, helper, inlined

NO_CELL = -1
NO_EDGE = -1
IN_LINE = 1e-9  # A `turn` or a gap no larger than this is rounding.

STEP = np.dtype(
    [
        ("cell", "i8"),
        ("edge", "i8"),  # Of the cell before: it runs from the walker's right to their left.
        ("x", "f8"),
        ("y", "f8"),
        ("rate", "f8"),  # The cost of a metre in this cell.
        ("cost", "f8"),  # From the start to this point.
        ("bend", "i8"),
    ]
)


@helper
def turn(x: float, y: float, aim_x: float, aim_y: float, other_x: float, other_y: float) -> float:
    """Positive if, looking from (x, y) at the aim, the other point is on the left."""
    return (aim_x - x) * (other_y - y) - (aim_y - y) * (other_x - x)


@helper
def point_on(edge: Row, share: float) -> tuple[float, float]:
    """Never beyond the edge's ends, and exactly on one when close to it."""
    if share <= IN_LINE:
        return edge["x0"], edge["y0"]
    if share >= 1.0 - IN_LINE:
        return edge["x1"], edge["y1"]
    return (
        edge["x0"] + (edge["x1"] - edge["x0"]) * share,
        edge["y0"] + (edge["y1"] - edge["y0"]) * share,
    )


@inlined
def append(steps: Table, step_of: Ints, count: int, new: Row) -> int:
    """Add a step, or cut out the loop if its cell is there already. Returns the new count.

    `step_of`, by cell, is believed only where `steps` agrees, so it never needs clearing.
    """
    known = step_of[new["cell"]]
    if known < count and steps[known]["cell"] == new["cell"]:
        return int(known + 1)
    step_of[new["cell"]] = count
    step = steps[count]
    step["cell"], step["edge"], step["rate"] = new["cell"], new["edge"], new["rate"]
    step["x"], step["y"] = new["x"], new["y"]
    return count + 1


@helper
def finish(steps: Table, count: int, x: float, y: float) -> None:
    goal = steps[count]
    goal["cell"], goal["edge"], goal["x"], goal["y"], goal["rate"] = NO_CELL, NO_EDGE, x, y, 0.0
