"""Every awake vehicle is one row of one table, whatever its tier."""

import enum

import attrs
import numpy as np

from vw_runtime.core.jit import Table
from vw_runtime.motion.bodies import FAR
from vw_runtime.motion.named_rows import NamedRows

_FIRST_CAPACITY = 16


class Guide(enum.IntEnum):
    """What decides where a vehicle goes."""

    FREE = 0  # An unused row.
    LANE = 1  # Its route, on the lane graph.
    WHEEL = 2  # Its own controls. Others take it for an obstacle on the lanes under it.
    TRACK = 3  # Its owner writes its pose, as for a train. It is on no lane.
    PARKED = 4  # Nothing: a wreck, or a car that was left. An obstacle too.


FREE, LANE, WHEEL, TRACK, PARKED = (int(guide) for guide in Guide)

VEHICLE = np.dtype(
    [
        # Motion's.
        ("guide", "i8"),
        ("lane", "i8"),  # That of its front bumper, or -1.
        ("at_m", "f8"),  # Of its front bumper, along the lane.
        ("speed", "f8"),
        ("acceleration", "f8"),
        ("x", "f8"),  # Of its middle.
        ("y", "f8"),
        ("level", "i8"),
        ("facing_x", "f8"),
        ("facing_y", "f8"),
        ("status", "i8"),  # Of the move intent, as for a body.
        ("goal_road", "i8"),
        ("goal_m", "f8"),  # Negative: it does not stop there.
        ("intent", "i8"),
        ("cause", "i8"),  # The record that asked for the intent, or 0.
        ("here", "i8"),  # Steps of its path (see `STEP`): the one that its front is on,
        ("cleared", "i8"),  # the last that it may drive on to,
        ("wished", "i8"),  # the last that it would claim if others let it,
        ("planned", "i8"),  # and the last that there is.
        ("route_first", "i8"),  # Its route is `legs[route_first:route_end]`.
        ("route_end", "i8"),
        ("wants_route", "i8"),  # Why it waits for a search, or 0.
        ("choices", "i8"),  # The index of its next draw.
        ("may_go_m", "f8"),  # It goes no further before it has decided again.
        ("braking_for", "i8"),
        ("stood_s", "f8"),
        ("waited_s", "f8"),  # For others, at a junction that was otherwise open to it.
        ("is_waiting", "i8"),  # Whether that wait goes on, as of its last decision.
        ("lacks_room", "i8"),  # Where, beyond that junction; or 0.
        ("convoy", "i8"),  # How many, itself included, may still share the turn of one who waited.
        ("beside", "i8"),  # A second lane that it is partly on, while `shift` is not 0.
        ("aside", "f8"),  # How far over toward that lane it is, from 0 to 1.
        ("shift", "i8"),  # -1 as it leaves that lane; 1 as it takes it, to pass an obstacle.
        ("pass_to_m", "f8"),  # The end of the stretch of oncoming lane that it has taken, or 0.
        ("wants_lane", "i8"),  # The lane into which it asks to be let, or -1.
        # Its driver's.
        ("pace", "f8"),  # The share of the speed limit that it wants.
        ("wanted_mps", "f8"),  # Unless 0, the speed that it wants, whatever the limit.
        ("held", "i8"),  # Brakes to a stand, but keeps the intent.
        # Who, written once.
        ("id", "i8"),
        ("key", "i8"),  # Of the name: the subject of its draws.
        ("model", "i8"),  # The key of its model's name.
        ("length_m", "f8"),
        ("width_m", "f8"),
        ("max_acceleration", "f8"),  # 0 for the tuning's.
        ("top_speed", "f8"),  # 0 for none.
        ("is_bus", "i8"),
        # The traffic population's.
        ("owner", "i8"),
        ("distance_m", "f8"),  # To the nearest control point.
        # The LOD manager's.
        ("tier", "i8"),  # Near is real, mid a dummy, and far a superdummy.
        ("tier_forced", "i8"),
        ("tier_since", "i8"),
    ]
)


@attrs.define(eq=False)
class Fleet(NamedRows):
    table: Table = attrs.Factory(lambda: np.zeros(_FIRST_CAPACITY, VEHICLE))

    def claim(self, name: str, length_m: float, width_m: float) -> int:
        """A row for a new vehicle: parked, on no lane, and yet to be given a pose."""
        row, cells = self._claim(name), self.cells
        cells.guide[row], cells.lane[row], cells.tier[row] = PARKED, -1, FAR
        cells.length_m[row], cells.width_m[row] = length_m, width_m
        cells.facing_x[row], cells.pace[row] = 1.0, 1.0
        return row
