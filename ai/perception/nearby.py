"""Who is near someone."""

import numpy as np

from vw_runtime.core.jit import Ints, Table, kernel
from vw_runtime.core.maths import length
from vw_runtime.motion.bodies import FREE


@kernel
def people_near(rows: Table, row: int, radius_m: float) -> Ints:
    """The other rows within the radius, on the same level."""
    found, count = np.empty(len(rows), np.int64), 0
    x, y, level = rows[row]["x"], rows[row]["y"], rows[row]["level"]
    for other in range(len(rows)):
        body = rows[other]
        if abs(body["x"] - x) > radius_m or other == row or body["kind"] == FREE:
            continue
        if body["level"] == level and length(body["x"] - x, body["y"] - y) <= radius_m:
            found[count] = other
            count += 1
    return found[:count]
