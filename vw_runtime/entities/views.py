"""What a renderer reads. Reading changes nothing."""

import math

import attrs
import numpy as np

from vw_runtime.core.jit import Ints, Table, helper, lean_kernel
from vw_runtime.core.maths import heading
from vw_runtime.core.world import World
from vw_runtime.entities.animals import animals
from vw_runtime.entities.appearance_overlays import OVERLAYS, items_in_hand, overlays_of
from vw_runtime.entities.cameras import Cameras
from vw_runtime.entities.people import Activity
from vw_runtime.entities.props import DRAWN, FIRST_PROP_ID, REAL, Props
from vw_runtime.motion.bodies import FAR, FREE, NEAR, SCRIPT, Bodies, Kind, Tier
from vw_runtime.motion.driving.fleet import Fleet

KINDS = (*(kind.name.lower() for kind in Kind), "prop", "animal", "vehicle")
TIERS = tuple(tier.name.lower() for tier in Tier)
REPRESENTATIONS = ("real", "dummy", "superdummy")
ACTIVITIES = tuple(activity.name.lower() for activity in Activity)
_PROP = KINDS.index("prop")
_ANIMAL = KINDS.index("animal")
_VEHICLE = KINDS.index("vehicle")
FIRST_VEHICLE_ID = 1 << 28

RAW_POSE = np.dtype(
    [(name, "i8") for name in ("id", "kind", "tier", "representation", "activity", "overlay")]
    + [("x", "f8"), ("y", "f8"), ("level", "i8"), ("heading", "f8"), ("speed", "f8")]
    + [("length", "f8"), ("width", "f8")]  # Of a vehicle; otherwise 0.
    + [("index", "i8")]  # Into its owner's names.
)
WORDS = {
    "kind": KINDS,
    "tier": TIERS,
    "representation": REPRESENTATIONS,
    "activity": ACTIVITIES,
    "overlay": OVERLAYS,
}


@attrs.frozen
class Camera:
    name: str  # Its player's.
    x: float
    y: float
    facing: float
    fov: float
    faded: bool  # Nothing is in view of a faded camera.


def cameras(world: World) -> list[Camera]:
    return [
        Camera(rig.name, rig.x, rig.y, rig.facing, rig.fov, rig.is_faded(world.frame))
        for rig in world.get(Cameras).rigs
    ]


def raw_poses(world: World) -> tuple[Table, list[str]]:
    """Poses with codes for words, and the names beside them."""
    table = nameless_poses(world, with_far=True)
    return table, names_of(world, table)


def nameless_poses(world: World, *, with_far: bool) -> Table:
    """People, then props, vehicles and animals. Of riders, only the script-owned."""
    bodies, props = world.get(Bodies), world.get(Props)
    vehicles = world.get(Fleet).rows
    table = np.empty(len(bodies.rows) + props.count + len(vehicles), RAW_POSE)
    overlays = overlays_of(world, items_in_hand(world))
    count = _copy_poses(bodies.rows, overlays, props.rows[: props.count], with_far, table)
    table = table[: count + _copy_vehicles(vehicles, with_far, table[count:])]
    if not (own := animals(world)):
        return table
    more = np.zeros(len(own), RAW_POSE)
    more["kind"], more["index"] = _ANIMAL, range(len(own))
    for column in ("id", "x", "y", "heading", "speed"):
        more[column] = [getattr(animal, column) for animal in own]
    return np.concatenate([table, more])


def names_of(world: World, table: Table) -> list[str]:
    """The names of poses that were taken in this frame."""
    people, props = world.get(Bodies).names, world.get(Props).names
    others = {_PROP: props, _ANIMAL: [animal.name for animal in animals(world)]}
    others[_VEHICLE] = world.get(Fleet).names
    pairs = zip(table["kind"].tolist(), table["index"].tolist(), strict=True)
    return [others.get(kind, people)[index] for kind, index in pairs]


@lean_kernel
def _copy_poses(bodies: Table, overlays: Ints, props: Table, with_far: bool, table: Table) -> int:
    """Writes `table`, and says how much of it."""
    count = 0
    for row in range(len(bodies)):
        body = bodies[row]
        is_hidden = body["kind"] == FREE or (body["riding"] != 0 and body["owner"] != SCRIPT)
        if not is_hidden and (with_far or body["tier"] != FAR):
            pose = table[count]
            pose["index"] = row
            pose["id"], pose["kind"], pose["tier"] = body["id"], body["kind"], body["tier"]
            pose["representation"], pose["overlay"] = REAL, overlays[row]
            rides = body["riding"] and not body["condition"]
            pose["activity"] = body["routine"] if rides else body["activity"]
            pose["x"], pose["y"], pose["level"] = body["x"], body["y"], body["level"]
            pose["heading"] = _degrees(body["facing_x"], body["facing_y"])
            pose["speed"], pose["length"], pose["width"] = body["speed"], 0.0, 0.0
            count += 1
    for row in range(len(props)):
        prop = props[row]
        is_real = prop["representation"] == REAL
        if is_real or (with_far and prop["phases"] & DRAWN != 0):
            pose = table[count]
            pose["index"] = prop["site"]
            pose["id"], pose["kind"] = prop["site"] + FIRST_PROP_ID, _PROP
            pose["tier"] = NEAR if is_real else FAR
            pose["representation"], pose["activity"] = prop["representation"], 0
            pose["x"], pose["y"], pose["level"] = prop["x"], prop["y"], prop["level"]
            pose["heading"], pose["speed"] = _degrees(prop["east"], prop["north"]), 0.0
            pose["length"], pose["width"], pose["overlay"] = 0.0, 0.0, 0
            count += 1
    return count


@lean_kernel
def _copy_vehicles(vehicles: Table, with_far: bool, table: Table) -> int:
    count = 0
    for row in range(len(vehicles)):
        vehicle = vehicles[row]
        if vehicle["id"] and (with_far or vehicle["tier"] != FAR):
            pose = table[count]
            pose["index"], pose["id"], pose["kind"] = (
                row,
                vehicle["id"] + FIRST_VEHICLE_ID,
                _VEHICLE,
            )
            pose["tier"], pose["representation"] = vehicle["tier"], vehicle["tier"]
            pose["x"], pose["y"], pose["level"] = vehicle["x"], vehicle["y"], vehicle["level"]
            pose["heading"] = _degrees(vehicle["facing_x"], vehicle["facing_y"])
            pose["speed"], pose["activity"], pose["overlay"] = vehicle["speed"], 0, 0
            pose["length"], pose["width"] = vehicle["length_m"], vehicle["width_m"]
            count += 1
    return count


@helper
def _degrees(east: float, north: float) -> float:
    """From 0 up to 360, rounded so that a heading that was given reads back as given."""
    millionths = math.floor(heading(east, north) * 1e6 + 0.5)
    return millionths % 360_000_000 / 1e6


def poses(world: World) -> Table:
    raw, names = raw_poses(world)
    columns = {"id": raw["id"], "name": np.array(names, np.str_)}
    for column in (RAW_POSE.names or ())[:-1]:
        columns[column] = np.array(WORDS[column])[raw[column]] if column in WORDS else raw[column]
    table = np.empty(len(raw), [(column, values.dtype) for column, values in columns.items()])
    for column, values in columns.items():
        table[column] = values
    return table
