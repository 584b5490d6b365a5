"""What a renderer reads. Reading changes nothing."""

import attrs
import numpy as np

from vw_runtime.core.jit import Table
from vw_runtime.core.world import World
from vw_runtime.entities.cameras import Cameras
from vw_runtime.entities.people import Activity
from vw_runtime.motion.bodies import Bodies, Kind, Tier

KINDS = tuple(kind.name.lower() for kind in Kind)
TIERS = tuple(tier.name.lower() for tier in Tier)
REPRESENTATIONS = ("real", "dummy", "superdummy")
ACTIVITIES = tuple(activity.name.lower() for activity in Activity)

RAW_POSE = np.dtype(
    [(name, "i8") for name in ("id", "kind", "tier", "representation", "activity")]
    + [("x", "f8"), ("y", "f8"), ("level", "i8"), ("heading", "f8"), ("speed", "f8")]
)
_WORDS = {"kind": KINDS, "tier": TIERS, "representation": REPRESENTATIONS, "activity": ACTIVITIES}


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


def raw_poses(world: World, *, with_far: bool = True) -> tuple[Table, list[str]]:
    """Poses with codes for words, and the names beside them."""
    bodies = world.get(Bodies)
    rows = bodies.rows
    wanted = rows["kind"] != Kind.FREE.value
    awake = np.flatnonzero(wanted if with_far else wanted & (rows["tier"] != Tier.FAR.value))
    table = np.zeros(len(awake), RAW_POSE)
    for column in ("id", "kind", "tier", "activity", "x", "y", "level", "speed"):
        table[column] = rows[column][awake]
    east, north = rows["facing_x"][awake], rows["facing_y"][awake]
    radians = np.arctan2(north, east)  # portable: output only, and rounded below
    degrees = np.degrees(radians).round(6)
    table["heading"] = degrees + 360.0 * (degrees < 0.0)  # Far quicker than a float's `%`.
    if with_far:
        return table, list(filter(None, bodies.names))
    return table, [bodies.names[row] for row in awake.tolist()]


def poses(world: World) -> Table:
    raw, names = raw_poses(world)
    columns = {"id": raw["id"], "name": np.array(names, np.str_)}
    for column in RAW_POSE.names or ():
        columns[column] = np.array(_WORDS[column])[raw[column]] if column in _WORDS else raw[column]
    table = np.empty(len(raw), [(column, values.dtype) for column, values in columns.items()])
    for column, values in columns.items():
        table[column] = values
    return table
