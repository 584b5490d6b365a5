"""Poses between two frames, for a host that draws more often than the simulation steps."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Poses = NDArray[Any]

# A move is a jump if it is longer than this, beyond twice what the mover's speed explains.
JUMP_SLACK_M = 2.0


def interpolate(before: Poses, after: Poses, fraction: float, span_s: float) -> Poses:
    """A copy of `after`, with everyone `fraction` of the way from where they were in `before`.

    The tables were taken `span_s` seconds apart, and are joined on `id`. Whoever is new, or
    jumped, stands where `after` has them. `fraction` is held between 0 and 1.
    """
    between = after.copy()
    if fraction >= 1.0:
        return between
    fraction = max(fraction, 0.0)
    _, old_rows, rows = np.intersect1d(before["id"], after["id"], return_indices=True)
    old, new = before[old_rows], after[rows]
    moved_m = np.hypot(new["x"] - old["x"], new["y"] - old["y"])
    fastest = np.maximum(np.abs(old["speed"]), np.abs(new["speed"]))
    is_smooth = moved_m <= JUMP_SLACK_M + 2.0 * fastest * span_s
    old, new, rows = old[is_smooth], new[is_smooth], rows[is_smooth]
    for column in ("x", "y", "speed"):
        between[column][rows] = old[column] + (new[column] - old[column]) * fraction
    short_turn = (new["heading"] - old["heading"] + 180.0) % 360.0 - 180.0
    between["heading"][rows] = (old["heading"] + short_turn * fraction) % 360.0
    return between
