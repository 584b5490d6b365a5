"""The steered body: a kinematic bicycle, whose rear axle follows where its front wheels point."""

import attrs
import numpy as np

from vw_runtime.core.jit import Row, Table, helper, lean_kernel
from vw_runtime.core.maths import clamp, length
from vw_runtime.core.tuning import Settings, setting
from vw_runtime.motion.bodies import NEAR
from vw_runtime.motion.driving.fleet import LANE

NO_CELL = -1
_LOOK_AHEAD_M = 0.5  # Steadies the steering of a body that is barely moving.

STEERED = np.dtype(  # Row for row with the fleet.
    [
        ("id", "i8"),  # Of the vehicle that this row was last filled for.
        ("wheelbase_m", "f8"),
        ("full_throttle", "f8"),
        ("x", "f8"),  # Of its middle, which is also midway between the axles.
        ("y", "f8"),
        ("facing_x", "f8"),
        ("facing_y", "f8"),
        ("turn", "f8"),  # The tangent of the steering angle; left is positive.
        # On a lane.
        ("slack_m", "f8"),  # How far a bumper may be from the lane's pose; 0 if it is not steered.
        # Off the lanes.
        ("velocity", "f8"),  # Negative in reverse.
        ("cell", "i8"),  # Of the navmesh, under its middle.
        ("throttle", "f8"),
        ("brake", "f8"),
        ("steering", "f8"),
        ("aim_x", "f8"),
        ("aim_y", "f8"),
        ("aim_speed", "f8"),  # Above 0, it works its own controls to get there.
    ]
)


@attrs.frozen
class WheelSettings(Settings):
    registered_as = "wheel"

    full_lock: float = setting(0.7, "The tangent of the largest steering angle.", low=0.05, high=2)
    lock_s: float = setting(0.4, "How long the wheels take to turn that far.", low=0.01)
    grip: float = setting(8.0, "The most sideways acceleration, in m/s2.", low=0.1)
    full_brake: float = setting(8.0, "The hardest braking, in m/s2.", low=0.1)
    easy_brake: float = setting(3.0, "Braking for a goal, or with nobody driving.", low=0.1)
    rolling: float = setting(0.4, "How quickly a coasting vehicle slows, in m/s2.")
    reverse_speed: float = setting(5.0, "The top speed backward, in m/s.", low=0.1)
    open_speed: float = setting(8.0, "The usual speed where there are no roads.", low=0.1)
    arrive_within_m: float = setting(0.5, "How near a goal off the roads counts.", low=0.1)
    track_within_m: float = setting(0.12, "How far a real body strays from its lane.", high=0.3)
    merge_slope: float = setting(0.3, "Metres closed on a lane for each metre driven.", low=0.01)
    join_within_m: float = setting(8.0, "The farthest lane that a vehicle can pull into.")


@helper
def roll(body: Row, distance_m: float) -> None:
    """Move the rear axle that far along the arc that the steering gives."""
    half_m, east, north = body["wheelbase_m"] / 2.0, body["facing_x"], body["facing_y"]
    yaw = distance_m * body["turn"] / body["wheelbase_m"]
    scale = 1.0 / length(1.0, yaw)
    new_east, new_north = (east - north * yaw) * scale, (north + east * yaw) * scale
    body["x"] += (east + new_east) * distance_m / 2.0 + (new_east - east) * half_m
    body["y"] += (north + new_north) * distance_m / 2.0 + (new_north - north) * half_m
    body["facing_x"], body["facing_y"] = new_east, new_north


@helper
def copy_pose(source: Row, to: Row) -> None:
    to["x"], to["y"] = source["x"], source["y"]
    to["facing_x"], to["facing_y"] = source["facing_x"], source["facing_y"]


@lean_kernel
def track_lanes(vehicles: Table, steered: Table, settings: Row, dt: float) -> None:
    """Steer real bodies after the poses that their lanes have just given them, and put each body's
    pose in that one's place. A body that is no longer real closes the gap before it is dropped."""
    for row in range(min(len(vehicles), len(steered))):
        vehicle, body = vehicles[row], steered[row]
        if not body["id"] or body["id"] != vehicle["id"] or vehicle["guide"] != LANE:
            continue
        least_m = settings["track_within_m"] if vehicle["tier"] == NEAR else 0.0
        if body["slack_m"] > 0.0:
            step_m = vehicle["speed"] * dt
            _pursue(body, vehicle, step_m, settings["full_lock"])
            closing_m = settings["merge_slope"] * step_m if body["slack_m"] > least_m else 0.0
            body["slack_m"] = max(body["slack_m"] - closing_m, least_m)
            _keep_within_slack(body, vehicle)
            copy_pose(body, vehicle)
        elif least_m > 0.0:
            copy_pose(vehicle, body)
            body["slack_m"], body["turn"] = least_m, 0.0


@helper
def _pursue(body: Row, lane: Row, step_m: float, full_lock: float) -> None:
    """Point the front wheels at where the lane has the front axle."""
    east, north, half_m = body["facing_x"], body["facing_y"], body["wheelbase_m"] / 2.0
    to_x = lane["x"] - body["x"] + (lane["facing_x"] - east) * half_m
    to_y = lane["y"] - body["y"] + (lane["facing_y"] - north) * half_m
    ahead_m, left_m = to_x * east + to_y * north, to_y * east - to_x * north
    reach_m = max(ahead_m, 0.0) + _LOOK_AHEAD_M + body["slack_m"]
    body["turn"] = clamp(left_m / reach_m, -full_lock, full_lock)
    roll(body, clamp(ahead_m, 0.9 * step_m, 1.1 * step_m))


@helper
def stray_m(body: Row, lane: Row) -> float:
    """How far the worse of its bumpers is from where the lane has it."""
    off_x, off_y, half_m = body["x"] - lane["x"], body["y"] - lane["y"], lane["length_m"] / 2.0
    swing_x = (body["facing_x"] - lane["facing_x"]) * half_m
    swing_y = (body["facing_y"] - lane["facing_y"]) * half_m
    return max(length(off_x + swing_x, off_y + swing_y), length(off_x - swing_x, off_y - swing_y))


@helper
def _keep_within_slack(body: Row, lane: Row) -> None:
    off_m = stray_m(body, lane)
    if off_m > body["slack_m"]:
        kept = body["slack_m"] / off_m
        body["x"] = lane["x"] + (body["x"] - lane["x"]) * kept
        body["y"] = lane["y"] + (body["y"] - lane["y"]) * kept
        east = lane["facing_x"] + (body["facing_x"] - lane["facing_x"]) * kept
        north = lane["facing_y"] + (body["facing_y"] - lane["facing_y"]) * kept
        size = max(length(east, north), 1e-9)
        body["facing_x"], body["facing_y"] = east / size, north / size
