"""What the road is like in this frame, as tables that the driving kernels read."""

from typing import NamedTuple

import numpy as np

from vw_runtime.core.jit import Ints, Table

GREEN, AMBER, ALL_RED, DARK = range(4)

LIGHTS = np.dtype(  # Row for row with the junctions.
    [
        ("aspect", "i8"),  # For the turns of `stage`; the rest have red. DARK: no working signals.
        ("stage", "i8"),
        ("left_s", "f8"),  # Of this aspect.
    ]
)


class Conditions(NamedTuple):
    lights: Table
    crossing_in_use: Ints  # By crossing: someone is on it, or has been let go and is about to be.
    road_closed: Ints  # By road: nothing may enter it.
