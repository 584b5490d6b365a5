"""Off the lanes: throttle, brake and steering move a body until it runs into something."""

import math

from vw_runtime.city.model import Surface
from vw_runtime.city.tiles.format import PERSON
from vw_runtime.core.jit import Row, Table, helper, lean_kernel
from vw_runtime.core.maths import clamp, length
from vw_runtime.motion.driving.wheel_bodies import copy_pose, roll
from vw_runtime.navigation.mesh import Mesh
from vw_runtime.navigation.mesh_queries import raycast

CLEAR, GROUND, ARRIVED = -1, -2, -3  # How a step ends, if not against the vehicle of some row.
_LONGEST_STEP_M = 0.25
_MARGIN_M = PERSON.radius_m  # The navmesh ends this far short of a wall.
_UNDRIVABLE = 1 << int(Surface.INTERIOR) | 1 << int(Surface.STEPS)
_RAYS_EACH_SIDE = 2


@lean_kernel
def drive(
    vehicles: Table, steered: Table, row: int, mesh: Mesh, settings: Row, dt: float
) -> tuple[int, float]:
    """One frame of one vehicle. Returns how it ended, and the speed of any impact."""
    vehicle, body = vehicles[row], steered[row]
    was = body["velocity"]
    arrived = body["aim_speed"] > 0.0 and _seek(body, vehicle["pace"], settings, dt)
    _work_controls(body, vehicle, settings, dt)
    steps = int(abs(body["velocity"]) * dt / _LONGEST_STEP_M) + 1
    ending, impact = ARRIVED if arrived else CLEAR, 0.0
    for _ in range(steps):
        roll(body, body["velocity"] * dt / steps)
        other, impact = _vehicle_hit(vehicles, row, body)
        cell = _cell_reached(mesh, vehicle, body)
        if other >= 0 or cell < 0:
            ending, impact = (other, impact) if other >= 0 else (GROUND, abs(body["velocity"]))
            copy_pose(vehicle, body)
            body["velocity"] = 0.0
            break
        body["cell"], vehicle["level"] = cell, mesh.cells[cell]["level"]
        copy_pose(body, vehicle)
    vehicle["speed"] = abs(body["velocity"])
    vehicle["acceleration"] = (vehicle["speed"] - abs(was)) / dt
    return ending, impact


@helper
def _seek(body: Row, pace: float, settings: Row, dt: float) -> bool:
    """Set the controls to reach the aim. Says whether it stands there."""
    to_x, to_y = body["aim_x"] - body["x"], body["aim_y"] - body["y"]
    gap_m = length(to_x, to_y) - settings["arrive_within_m"]
    ahead_m = to_x * body["facing_x"] + to_y * body["facing_y"] + body["wheelbase_m"] / 2.0
    left_m = to_y * body["facing_x"] - to_x * body["facing_y"]
    lock = 2.0 * left_m * body["wheelbase_m"] / max(ahead_m * ahead_m + left_m * left_m, 1e-9)
    lock /= settings["full_lock"]
    if abs(lock) > 1.2:  # Inside its turning circle: drive on, and come round to it.
        lock = 0.0
    elif ahead_m < 0.0:
        lock = 1.0 if left_m >= 0.0 else -1.0
    wanted = math.sqrt(2.0 * settings["easy_brake"] * (gap_m + 0.1)) if gap_m > 0.0 else 0.0
    change = (min(wanted, body["aim_speed"] * pace) - body["velocity"]) / dt
    body["steering"] = clamp(lock, -1.0, 1.0)
    body["throttle"] = clamp(change / body["full_throttle"], 0.0, 1.0)
    body["brake"] = clamp(-change / settings["full_brake"], 0.0, 1.0)
    return bool(gap_m <= 0.0 and body["velocity"] == 0.0)


@helper
def _work_controls(body: Row, vehicle: Row, settings: Row, dt: float) -> None:
    held = vehicle["held"] != 0
    velocity, throttle = body["velocity"], 0.0 if held else body["throttle"]
    lock = settings["full_lock"]
    gripping = min(settings["grip"] * body["wheelbase_m"] / max(velocity * velocity, 1e-9), lock)
    swing = lock * dt / settings["lock_s"]
    wanted = clamp(body["steering"] * lock, -gripping, gripping)
    body["turn"] += clamp(wanted - body["turn"], -swing, swing)
    slowing = body["brake"] * settings["full_brake"] + settings["rolling"] * (throttle == 0.0)
    slowing = max(slowing, settings["easy_brake"] * held)
    if -settings["reverse_speed"] < velocity or throttle > 0.0:
        velocity = min(velocity + throttle * body["full_throttle"] * dt, vehicle["top_speed"])
    body["velocity"] = velocity - clamp(velocity, -slowing * dt, slowing * dt)


@helper
def _cell_reached(mesh: Mesh, before: Row, body: Row) -> int:
    """The cell under its middle, or -1 if its leading bumper has left the ground it can take.
    The rest may brush a wall, so that it can always back away."""
    if body["velocity"] == 0.0:
        return int(body["cell"])
    x, y, east, north = body["x"], body["y"], body["facing_x"], body["facing_y"]
    _, cell, wall, _ = raycast(mesh, body["cell"], before["x"], before["y"], x, y)
    ahead_m = (before["length_m"] / 2.0 - _MARGIN_M) * (1.0 if body["velocity"] > 0.0 else -1.0)
    for ray in range(-_RAYS_EACH_SIDE, _RAYS_EACH_SIDE + 1):
        left_m = (before["width_m"] / 2.0 - _MARGIN_M) * ray / _RAYS_EACH_SIDE
        to_x, to_y = x + east * ahead_m - north * left_m, y + north * ahead_m + east * left_m
        _, _, hit, surfaces = raycast(mesh, cell, x, y, to_x, to_y)
        if wall >= 0 or hit >= 0 or surfaces & _UNDRIVABLE:
            return -1
    return cell


@helper
def _reach_m(size: Row, pose: Row, east: float, north: float) -> float:
    """How far a vehicle reaches from its middle in a direction."""
    along = abs(pose["facing_x"] * east + pose["facing_y"] * north)
    across = abs(pose["facing_x"] * north - pose["facing_y"] * east)
    return float(along * size["length_m"] + across * size["width_m"]) / 2.0


@helper
def _vehicle_hit(vehicles: Table, row: int, body: Row) -> tuple[int, float]:
    """The first vehicle that it overlaps and is closing on, and how fast; or -1."""
    own = vehicles[row]
    for index in range(len(vehicles)):
        other = vehicles[index]
        to_x, to_y = other["x"] - body["x"], other["y"] - body["y"]
        if index == row or not other["id"] or other["level"] != own["level"]:
            continue
        if max(abs(to_x), abs(to_y)) > own["length_m"] + other["length_m"]:
            continue
        closing_x = body["facing_x"] * body["velocity"] - other["facing_x"] * other["speed"]
        closing_y = body["facing_y"] * body["velocity"] - other["facing_y"] * other["speed"]
        least_m, closing = math.inf, 0.0
        for axis in range(4):  # Boxes overlap unless one of their sides parts them.
            east = body["facing_x"] if axis < 2 else other["facing_x"]
            north = body["facing_y"] if axis < 2 else other["facing_y"]
            if axis % 2:
                east, north = -north, east
            apart_m = to_x * east + to_y * north
            depth_m = _reach_m(own, body, east, north) + _reach_m(other, other, east, north)
            if depth_m - abs(apart_m) < least_m:
                least_m = depth_m - abs(apart_m)
                closing = (closing_x * east + closing_y * north) * (1.0 if apart_m > 0.0 else -1.0)
        if least_m > 0.0 and closing > 0.0:
            return index, closing
    return -1, 0.0
