"""Poses between two frames, for a host that draws more often than the simulation steps."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vw_runtime import InputError

Poses = NDArray[Any]

# A move is a jump if it is longer than this, beyond twice what the mover's speed explains.
JUMP_SLACK_M = 2.0
_BLENDED = ("x", "y", "heading", "speed")


def interpolate(before: Poses, after: Poses, fraction: float, span_s: float) -> Poses:
    """A copy of `after`, with everyone `fraction` of the way from where they were in `before`.

    The tables were taken `span_s` seconds apart, and are joined on `id`. Whoever is new, or
    jumped, stands where `after` has them. `fraction` is held between 0 and 1.
    """
    for name, value in (("fraction", fraction), ("span_s", span_s)):
        if not math.isfinite(value):
            raise InputError(f"interpolate: {name} must be a finite number, not {value}")
    between = after.copy()
    if fraction >= 1.0:
        return between
    fraction = max(fraction, 0.0)
    _, old_rows, rows = np.intersect1d(before["id"], after["id"], return_indices=True)
    old = {column: before[column][old_rows] for column in _BLENDED}
    new = {column: after[column][rows] for column in _BLENDED}
    moved_m = np.hypot(new["x"] - old["x"], new["y"] - old["y"])
    fastest = np.maximum(np.abs(old["speed"]), np.abs(new["speed"]))
    is_smooth = moved_m <= JUMP_SLACK_M + 2.0 * fastest * span_s
    share = np.where(is_smooth, fraction, 1.0)
    change = {column: new[column] - old[column] for column in _BLENDED}
    change["heading"] = (change["heading"] + 180.0) % 360.0 - 180.0  # The short way round.
    for column in _BLENDED:
        between[column][rows] = new[column] - change[column] * (1.0 - share)
    between["heading"] %= 360.0
    return between
