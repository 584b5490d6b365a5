"""What a renderer reads. Reading changes nothing."""

import attrs
import numpy as np

from vw_runtime.core.jit import Table
from vw_runtime.core.world import World
from vw_runtime.entities.cameras import Cameras
from vw_runtime.entities.people import Activity
from vw_runtime.entities.props import DRAWN, FIRST_PROP_ID, REAL, Props
from vw_runtime.motion.bodies import Bodies, Kind, Tier

KINDS = (*(kind.name.lower() for kind in Kind), "prop")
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
    """Poses with codes for words, and the names beside them: people, then props."""
    people, names = _people(world, with_far=with_far)
    if not world.get(Props).count:
        return people, names
    props, prop_names = _props(world.get(Props), with_far=with_far)
    # As bytes, because numpy joins structured arrays a field at a time.
    joined = np.concatenate([people.view(np.uint8), props.view(np.uint8)])
    return joined.view(RAW_POSE), names + prop_names


def _props(props: Props, *, with_far: bool) -> tuple[Table, list[str]]:
    """A real prop's tier is near, and a dummy's far."""
    rows = props.rows[: props.count]
    real = rows["representation"] == REAL
    shown = np.flatnonzero(real | (rows["phases"] & DRAWN != 0) if with_far else real)
    table, sites = np.zeros(len(shown), RAW_POSE), rows["site"][shown]
    for column in ("representation", "x", "y", "level"):
        table[column] = rows[column][shown]
    table["id"], table["kind"] = sites + FIRST_PROP_ID, KINDS.index("prop")
    table["tier"] = np.where(real[shown], Tier.NEAR.value, Tier.FAR.value)
    table["heading"] = _headings(rows["east"][shown], rows["north"][shown])
    return table, [props.names[site] for site in sites.tolist()]


def _headings(east: Table, north: Table) -> Table:
    radians = np.arctan2(north, east)  # portable: output only, and rounded below
    degrees = np.degrees(radians).round(6)
    turned: Table = degrees + 360.0 * (degrees < 0.0)  # Far quicker than a float's `%`.
    return turned


def _people(world: World, *, with_far: bool) -> tuple[Table, list[str]]:
    bodies = world.get(Bodies)
    rows = bodies.rows
    wanted = rows["kind"] != Kind.FREE.value
    awake = np.flatnonzero(wanted if with_far else wanted & (rows["tier"] != Tier.FAR.value))
    table = np.zeros(len(awake), RAW_POSE)
    for column in ("id", "kind", "tier", "activity", "x", "y", "level", "speed"):
        table[column] = rows[column][awake]
    table["heading"] = _headings(rows["facing_x"][awake], rows["facing_y"][awake])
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
