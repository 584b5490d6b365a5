"""What an owning peer's people do with no word from the server: dodge, flinch, fall and rise."""

import numpy as np

from vw_runtime.core.jit import Row, Table, helper, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.motion.avoidance import take_step
from vw_runtime.motion.bodies import STILL
from vw_runtime.motion.driving.crossings_sweep import seen_from, way_out
from vw_runtime.motion.driving.scene import STANDING_MPS
from vw_runtime.navigation.mesh import Mesh

REFLEXES = ("none", "flinch", "dodge")
RAGDOLL_STATES = ("upright", "falling", "lying", "rising")
NO_REFLEX, FLINCH, DODGE = range(len(REFLEXES))
UPRIGHT, FALLING, LYING, RISING = range(len(RAGDOLL_STATES))

_DODGE_SHOWN_S = 0.3
_HEEDED_S = 0.5  # Of a vehicle's way.
_SETTLE_S = 0.2
_SHUFFLE_MPS = 0.5
_IN_PLACE_M = 0.02
_SLIDE_BRAKING = 6.0  # In m/s2.
_HASTE = 1.3  # The most that a dodge makes of a pace.

PERSON = np.dtype(
    [(name, "i8") for name in ("activity", "mood", "seed", "overlay", "reflex", "ragdoll")]
    + [("reflex_s", "f8"), ("ragdoll_s", "f8")]  # How much longer each lasts.
    + [("slide_x", "f8"), ("slide_y", "f8")]  # A ragdoll's velocity.
    + [("round", "f8")]  # Which way it is going round a standing vehicle.
)
VEHICLE = np.dtype(
    [(n, "f8") for n in ("x", "y", "facing_x", "facing_y", "speed", "length", "width", "level")]
)


@helper
def _move(body: Row, me: Row, mesh: Mesh, vx: float, vy: float, dt: float) -> None:
    me["next_vx"], me["next_vy"] = vx, vy
    take_step(me, mesh, dt)
    body["x"], body["y"], body["level"] = me["x"], me["y"], mesh.cells[me["cell"]]["level"]


@helper
def _age(person: Row, dt: float) -> None:
    person["reflex_s"] -= dt
    person["ragdoll_s"] -= dt
    if person["reflex_s"] <= 0.0:
        person["reflex"], person["round"] = NO_REFLEX, 0.0
    if person["ragdoll_s"] <= 0.0 and person["ragdoll"] == FALLING:
        person["ragdoll"] = LYING
    elif person["ragdoll_s"] <= 0.0 and person["ragdoll"] == RISING:
        person["ragdoll"] = UPRIGHT


@helper
def _slide(body: Row, me: Row, person: Row, mesh: Mesh, dt: float) -> None:
    speed = length(person["slide_x"], person["slide_y"])
    kept = max(speed - _SLIDE_BRAKING * dt, 0.0) / max(speed, 1e-9)
    person["slide_x"], person["slide_y"] = person["slide_x"] * kept, person["slide_y"] * kept
    _move(body, me, mesh, person["slide_x"], person["slide_y"], dt)
    body["speed"] = me["vx"] = me["vy"] = 0.0


@helper
def _settle(body: Row, me: Row, mesh: Mesh, dt: float) -> None:
    """Come to rest where the server has it stand."""
    to_x, to_y = body["target_x"] - body["x"], body["target_y"] - body["y"]
    gap_m = length(to_x, to_y)
    speed = min(gap_m / _SETTLE_S, max(body["speed"], _SHUFFLE_MPS)) * (gap_m > _IN_PLACE_M)
    share = speed / max(gap_m, 1e-9)
    _move(body, me, mesh, to_x * share, to_y * share, dt)
    body["speed"] = length(me["vx"], me["vy"])


@helper
def _dodge(
    body: Row, me: Row, person: Row, vehicle: Row, mesh: Mesh, berth_m: float, dt: float
) -> None:
    """Step out of a moving vehicle's way, or go round a standing one that is not the goal."""
    ahead, left = seen_from(vehicle, body["x"], body["y"])
    half_m, side_m = vehicle["length"] / 2.0, vehicle["width"] / 2.0
    front_m = half_m + vehicle["speed"] * _HEEDED_S
    gap_m, out_ahead, out_left = way_out(ahead, left, half_m, front_m, side_m)
    if gap_m >= berth_m:
        return
    out_x = out_ahead * vehicle["facing_x"] - out_left * vehicle["facing_y"]
    out_y = out_ahead * vehicle["facing_y"] + out_left * vehicle["facing_x"]
    vx, vy, aside = me["vx"], me["vy"], 0.0
    if vehicle["speed"] < STANDING_MPS:
        to_ahead, to_left = seen_from(vehicle, body["target_x"], body["target_y"])
        if way_out(to_ahead, to_left, half_m, half_m, side_m)[0] < berth_m:
            return
        if not person["round"]:
            person["round"] = 1.0 if ahead * to_left - left * to_ahead >= 0.0 else -1.0
        if me["wish_x"] * out_x + me["wish_y"] * out_y < 0.0:
            aside = person["round"] * body["pace"] - (vy * out_x - vx * out_y)
    out = (berth_m - gap_m) / dt
    new_x, new_y = vx + out_x * out - out_y * aside, vy + out_y * out + out_x * aside
    share = min(body["pace"] * _HASTE / max(length(new_x, new_y), 1e-9), 1.0)
    _move(body, me, mesh, new_x * share - vx, new_y * share - vy, dt)
    me["vx"], me["vy"] = me["vx"] + vx, me["vy"] + vy
    body["speed"] = length(me["vx"], me["vy"])
    if body["speed"] > _SHUFFLE_MPS:
        body["facing_x"], body["facing_y"] = me["vx"] / body["speed"], me["vy"] / body["speed"]
    person["reflex"], person["reflex_s"] = DODGE, _DODGE_SHOWN_S


@lean_kernel
def react(
    rows: Table,
    walkers: Table,
    people: Table,
    vehicles: Table,
    mesh: Mesh,
    berth_m: float,
    dt: float,
) -> None:
    """After steering. `people` are the first of `rows`; the rest, and the vehicles, coast."""
    for row in range(len(people), len(rows)):
        rows[row]["x"] += rows[row]["facing_x"] * rows[row]["speed"] * dt
        rows[row]["y"] += rows[row]["facing_y"] * rows[row]["speed"] * dt
    for index in range(len(vehicles)):
        vehicles[index]["x"] += vehicles[index]["facing_x"] * vehicles[index]["speed"] * dt
        vehicles[index]["y"] += vehicles[index]["facing_y"] * vehicles[index]["speed"] * dt
    for row in range(len(people)):
        body, me, person = rows[row], walkers[row], people[row]
        if not body["steered"]:
            continue
        _age(person, dt)
        if person["ragdoll"] == FALLING or person["ragdoll"] == LYING:
            _slide(body, me, person, mesh, dt)
        elif body["mode"] == STILL:
            _settle(body, me, mesh, dt)
        else:
            for index in range(len(vehicles)):
                if vehicles[index]["level"] == body["level"]:
                    _dodge(body, me, person, vehicles[index], mesh, berth_m, dt)
