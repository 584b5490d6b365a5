"""What crossings keep for each span and each body, and their tuning."""

import enum

import attrs
import numpy as np

from vw_runtime.core.jit import Row, inlined
from vw_runtime.core.tuning import Settings, setting

IN_LANE = 2  # A bit of `exposed`: it waits in line with a lane, beyond the end of its box.
LOOK_EVERY_S = 0.1
LOOKS_A_RETHINK = 4  # For someone who stands at a red light.
JUMP_M = 1.0  # Nobody walks this far between two looks.


class Wait(enum.IntEnum):
    """Why someone waits at the kerb."""

    TRAFFIC = 1  # A vehicle is on the crossing, or too near to stop.
    LETTING_VEHICLES_GO = 2
    RED_LIGHT = 3


TRAFFIC, LETTING_VEHICLES_GO, RED_LIGHT = (int(wait) for wait in Wait)

# Times are numbers of looks, or of frames for keeping out of vehicles. Both begin at 1: 0 is never.
USE = np.dtype(  # By span. Most cells are the last look in which something was so.
    [
        ("occupied", "i8"),
        ("wanted", "i8"),
        ("queued_at", "i8"),
        ("watched", "i8"),  # The next three were brought up to date.
        ("threatened", "i8"),  # A vehicle moved on it, or could not have stopped before it.
        ("blocked", "i8"),  # A vehicle stood on it.
        ("holding_up", "i8"),  # A vehicle stood before it, while it was in use.
        ("holding_up_since", "i8"),
        ("vehicles_turn_until", "i8"),
    ]
)
GLANCE = np.dtype(  # Row for row with the bodies: the little that each look reads of everyone.
    [
        ("x", "f8"),  # Where it last thought about crossings,
        ("y", "f8"),
        ("slack_m", "f8"),  # how far it may go, any way, without doing so (0 at a red light),
        ("free_m", "f8"),  # and how far toward the same target.
        ("exposed", "i8"),  # On or beside a crossing, or on a link that runs in a lane.
        ("safe_until", "i8"),  # From vehicles.
    ]
)
KERB = np.dtype(  # Row for row with the bodies: the rest.
    [
        ("target_x", "f8"),  # Where it was heading then.
        ("target_y", "f8"),
        ("id", "i8"),  # Of the body that the rest is about.
        ("on", "i8"),  # 1 + the span that it is on, or 0.
        ("waits", "i8"),  # A `Wait`, or 0.
        ("waits_at", "i8"),  # A box.
        ("waits_since", "i8"),
        ("step_up", "i8"),  # From its level to one that it may be about to walk on to.
        # For going round a vehicle.
        ("round", "f8"),  # 1 anticlockwise, -1 clockwise.
        ("round_since", "i8"),
        ("round_last", "i8"),
    ]
)


@inlined
def moved_since(body: Row, glance: Row) -> float:
    """No less than the distance."""
    return float(abs(body["x"] - glance["x"]) + abs(body["y"] - glance["y"]))


@inlined
def was_put_there(body: Row, glance: Row) -> bool:
    """Whether it is farther than it could have walked since it last thought about crossings."""
    return bool(moved_since(body, glance) > max(glance["slack_m"], glance["free_m"]) + JUMP_M)


@attrs.frozen
class CrossingSettings(Settings):
    registered_as = "crossings"

    comfortable_braking: float = setting(
        3.0, "The most, in m/s2, that a walker asks of a vehicle.", low=0.5, high=10
    )
    reaction_s: float = setting(0.3, "The time that a walker allows its driver.", high=5)
    stewarded: bool = setting(False, "Whether released crowds cross whatever the lights show.")
    last_start_s: float = setting(
        6.0, "The last of a green, up to half, in which nobody starts across."
    )
    stand_back_m: float = setting(
        0.5, "The least room left to the lane when waiting.", low=0.4, high=2
    )
    bunch_depth_m: float = setting(1.0, "How much farther back some people wait.", high=2)
    vehicle_patience_s: float = setting(8.0, "A vehicle's wait at a zebra until walkers yield.")
    vehicles_turn_s: float = setting(8.0, "How long they then leave it clear.", low=1)
    berth_m: float = setting(0.35, "The room that walkers leave to a vehicle.", low=0.25, high=1)
    dodge_speed: float = setting(3.0, "How fast, in m/s, they get out of its way.", low=0.1)
    fastest_escape: float = setting(5.5, "The most, in m/s, of a step and a dodge together.", low=1)
    longest_detour_s: float = setting(30.0, "How long they try to get round a standing vehicle.")
