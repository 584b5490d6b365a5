"""Kernels for people whom a peer walks: judging what it reports, and following that.

A report never places a body. It is a point to make for, which the body does on the navmesh and
within its own pace, so no peer can make anyone jump, or pass a wall or a kerb that holds them.
"""

import enum

import attrs
import numpy as np

from vw_runtime.core.jit import Floats, Ints, Row, Table, helper, lean_kernel
from vw_runtime.core.maths import clamp, length
from vw_runtime.core.tuning import Settings, setting
from vw_runtime.motion.avoidance import take_step
from vw_runtime.motion.bodies import NEAR, STILL
from vw_runtime.motion.walkers import ACTIVE
from vw_runtime.motion.wayfinding import is_on_level
from vw_runtime.navigation.mesh import Mesh

SLOTS = 256  # Of each peer.
STEPS_PER_M = 64
STEPS_PER_MPS = 12
_SAME_PLACE_M = 0.02  # Nearer than this is the report's rounding.
_JUMP_M = 1.0
_ROUND_A_CORNER = 2  # Steps toward a reported point, each of which may slide along walls.

# One person in a report. Recordings hold these, so the layout is for ever.
REPORTED = np.dtype(
    [("slot", "u1"), ("level", "i1"), ("x", "<i2"), ("y", "<i2"), ("vx", "i1"), ("vy", "i1")]
)

LEASE = np.dtype(
    [
        ("id", "i8"),  # Of the body that this row was last filled for.
        ("peer", "i8"),  # The owner's number, or 0 for none.
        ("slot", "i8"),
        ("granted", "i8"),  # Frames, as are the next two.
        ("reported", "i8"),
        ("barred_until", "i8"),
        ("ending", "i8"),  # Why the last lease ended.
        ("x", "f8"),  # As last reported.
        ("y", "f8"),
        ("vx", "f8"),
        ("vy", "f8"),
        ("body_x", "f8"),  # A frame ago.
        ("body_y", "f8"),
        ("pace", "f8"),  # The highest of late: the peer hears of a halt after it has begun.
        ("pace_frame", "i8"),
        ("behind_m", "f8"),  # The progress that it owes.
        ("from_x", "f8"),  # Where it was when it got this target.
        ("from_y", "f8"),
        ("target_x", "f8"),
        ("target_y", "f8"),
    ]
)


class Ending(enum.IntEnum):
    """Why a lease ends. From `TOO_FAST` on, it is for what the peer reported."""

    NONE = 0
    GONE = 1
    OUT_OF_REACH = 2
    NEARER_PEER = 3
    NOT_WALKING = 4  # In a vehicle, off the navmesh, or being led out of a trap.
    MOVED = 5
    RELEASED = 6
    LAPSED = 7
    TOO_FAST = 8
    TOO_FAR = 9
    THROUGH_WALL = 10
    WRONG_LEVEL = 11
    OFF_INTENT = 12


_NONE, _GONE, _OUT_OF_REACH, _, _NOT_WALKING, _MOVED, _, _LAPSED = range(8)
_TOO_FAST, _TOO_FAR, _THROUGH_WALL, _WRONG_LEVEL, _OFF_INTENT = range(8, len(Ending))


@attrs.frozen
class OwnershipSettings(Settings):
    registered_as = "ownership"

    radius_m: float = setting(50.0, "A peer is given near people within this.", high=200)
    hysteresis_m: float = setting(5.0, "The head start that keeps someone with a peer.", high=50)
    most_each: int = setting(64, "The most people for one peer.", high=128)
    assign_every_s: float = setting(0.2, "How often people are shared out.", low=0.001)
    lease_s: float = setting(1.0, "How long someone stays owned with no report.", low=0.05)
    coast_s: float = setting(0.35, "How long a report is followed; then steering takes over.")
    settle_s: float = setting(0.15, "How quickly a body closes on its report.", low=0.05)
    retry_s: float = setting(2.0, "How long someone who was taken back is kept.", low=0.05)
    pace_share: float = setting(1.5, "The most that a peer may make of someone's pace.", low=1)
    spare_speed: float = setting(0.7, "The speed in m/s allowed on top, for stepping aside.")
    lag_s: float = setting(0.5, "How much of a walk a report may be ahead or behind.")
    slack_m: float = setting(1.0, "How far it may be from the body besides.", high=10)
    wall_slack_m: float = setting(0.25, "How far it may be behind the navmesh's edge.", low=0.02)
    stray_m: float = setting(4.0, "How far to the side of their way someone may be walked.")
    least_progress: float = setting(0.3, "The share of their pace that must lead on.", high=1)
    most_behind_m: float = setting(1.5, "How far short of that they may fall.")


@helper
def _judge(
    body: Row, lease: Row, probe: Row, mesh: Mesh, level: int, settings: Row
) -> tuple[int, float, float]:
    """The ending that the report in `lease` earns, with the value and the limit that decide it."""
    speed = length(lease["vx"], lease["vy"])
    most_speed = lease["pace"] * settings["pace_share"] + settings["spare_speed"]
    if speed > most_speed:
        return _TOO_FAST, speed, most_speed
    gap_m = length(lease["x"] - body["x"], lease["y"] - body["y"])
    most_m = settings["slack_m"] + lease["pace"] * settings["lag_s"]
    if gap_m > most_m:
        return _TOO_FAR, gap_m, most_m
    for _ in range(_ROUND_A_CORNER):
        probe["next_vx"], probe["next_vy"] = lease["x"] - probe["x"], lease["y"] - probe["y"]
        take_step(probe, mesh, 1.0)
    gap_m, most_m = (
        length(lease["x"] - probe["x"], lease["y"] - probe["y"]),
        settings["wall_slack_m"],
    )
    if gap_m > most_m:
        return _THROUGH_WALL, gap_m, most_m
    if not is_on_level(mesh, probe["cell"], probe["x"], probe["y"], level, most_m):
        return _WRONG_LEVEL, float(level), float(body["level"])
    return _NONE, 0.0, 0.0


@lean_kernel
def take_report(
    rows: Table,
    walkers: Table,
    leases: Table,
    mesh: Mesh,
    report: Table,
    row_of_slot: Ints,
    x: float,
    y: float,
    heard: int,
    frame: int,
    settings: Row,
    probe: Row,
    faults: Floats,
) -> int:
    """Note a report in `leases`. Lists in `faults` (row, ending, value, limit), and counts, what
    is refused. What the peer said before it `heard` of a lease is about an earlier one."""
    count = 0
    for index in range(len(report)):
        said, row = report[index], row_of_slot[report[index]["slot"]]
        if row < 0:
            continue
        body, lease = rows[row], leases[row]
        if lease["granted"] > heard or lease["id"] != body["id"] or not body["steered"]:
            continue
        lease["x"], lease["y"] = x + said["x"] / STEPS_PER_M, y + said["y"] / STEPS_PER_M
        lease["vx"], lease["vy"] = said["vx"] / STEPS_PER_MPS, said["vy"] / STEPS_PER_MPS
        lease["reported"] = frame
        probe["x"], probe["y"], probe["cell"] = body["x"], body["y"], walkers[row]["cell"]
        ending, value, limit = _judge(body, lease, probe, mesh, int(said["level"]), settings)
        if ending != _NONE:
            count = _list(faults, count, row, ending, value, limit)
    return count


@helper
def _list(faults: Floats, count: int, row: int, ending: int, value: float, limit: float) -> int:
    faults[count, 0], faults[count, 1], faults[count, 2] = row, ending, value
    faults[count, 3] = limit
    return count + 1


@helper
def _strayed_m(body: Row, lease: Row) -> float:
    """From the straight way to its target."""
    way_x, way_y = body["target_x"] - lease["from_x"], body["target_y"] - lease["from_y"]
    x, y = body["x"] - lease["from_x"], body["y"] - lease["from_y"]
    share = clamp((x * way_x + y * way_y) / max(way_x * way_x + way_y * way_y, 1e-9), 0.0, 1.0)
    return length(x - way_x * share, y - way_y * share)


@helper
def _review(
    body: Row, me: Row, lease: Row, settings: Row, silent_s: float
) -> tuple[int, float, float]:
    if lease["id"] != body["id"]:
        return _GONE, 0.0, 0.0
    if length(body["x"] - lease["body_x"], body["y"] - lease["body_y"]) > _JUMP_M:
        return _MOVED, 0.0, 0.0
    if body["tier"] != NEAR:
        return _OUT_OF_REACH, 0.0, 0.0
    if body["riding"] or not body["steered"] or me["exact_m"]:
        return _NOT_WALKING, 0.0, 0.0
    if silent_s > settings["lease_s"]:
        return _LAPSED, silent_s, settings["lease_s"]
    if lease["behind_m"] > settings["most_behind_m"]:
        return _OFF_INTENT, lease["behind_m"], settings["most_behind_m"]
    if body["mode"] != STILL and _strayed_m(body, lease) > settings["stray_m"]:
        return _OFF_INTENT, _strayed_m(body, lease), settings["stray_m"]
    return _NONE, 0.0, 0.0


@lean_kernel
def follow_reports(
    rows: Table,
    walkers: Table,
    leases: Table,
    settings: Row,
    frame: int,
    dt: float,
    leads: Floats,
    faults: Floats,
) -> int:
    """Write `leads` for `steer`. Lists in `faults`, and counts, the leases that must end."""
    count = 0
    for row in range(len(leases)):
        lease = leases[row]
        leads[row, 0] = 0.0
        if not lease["peer"]:
            continue
        body, me = rows[row], walkers[row]
        retargeted = body["target_x"] != lease["target_x"] or body["target_y"] != lease["target_y"]
        if retargeted or body["mode"] == STILL:
            lease["from_x"], lease["from_y"] = body["x"], body["y"]
            lease["target_x"], lease["target_y"] = body["target_x"], body["target_y"]
        silent_s = (frame - max(lease["reported"], lease["granted"])) * dt
        ending, value, limit = _review(body, me, lease, settings, silent_s)
        if ending != _NONE:
            count = _list(faults, count, row, ending, value, limit)
            continue
        lease["body_x"], lease["body_y"] = body["x"], body["y"]
        pace = 0.0 if body["mode"] == STILL or body["held"] else body["pace"]
        if pace >= lease["pace"] or (frame - lease["pace_frame"]) * dt > settings["lease_s"]:
            lease["pace"], lease["pace_frame"] = pace, frame
        if not lease["reported"] or silent_s > settings["coast_s"]:
            continue
        if me["part"] == ACTIVE:
            progress = me["vx"] * me["wish_x"] + me["vy"] * me["wish_y"]
            owed_m = (settings["least_progress"] * me["stride"] - progress) * dt
            lease["behind_m"] = max(lease["behind_m"] + owed_m, 0.0)
        off_x = lease["x"] + lease["vx"] * (silent_s - dt) - body["x"]
        off_y = lease["y"] + lease["vy"] * (silent_s - dt) - body["y"]
        closing = (length(off_x, off_y) > _SAME_PLACE_M) / max(settings["settle_s"], dt)
        leads[row, 0] = settings["pace_share"] if pace else 1.0
        leads[row, 1], leads[row, 2] = lease["vx"] + off_x * closing, lease["vy"] + off_y * closing
    return count
