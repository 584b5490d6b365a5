"""Whether one person may be culled, and in what order those who may are taken."""

import enum

import numpy as np

from population.keyhole import in_cone, would_show
from vw_runtime.city.sight import SightGrid, inside_building
from vw_runtime.core.jit import Floats, Ints, Row, Table, helper, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.entities.people import Activity, Worth
from vw_runtime.motion.bodies import AMBIENT


class CullVerdict(enum.IntEnum):
    """The reasons to keep someone come first, strongest first."""

    SCRIPT_OWNED = 0
    NO_DELETE_ZONE = 1
    IN_VIEW = 2
    KEPT = 3  # By a task or a hold. Only pool pressure overrides it.
    IN_RANGE = 4
    TOO_FAR_OUT_OF_VIEW = 5
    TOO_FAR_IN_VIEW = 6


_SCRIPT_OWNED, _NO_DELETE_ZONE, _IN_VIEW, _KEPT, _IN_RANGE, _TOO_FAR_OUT, _TOO_FAR_IN = (
    int(verdict) for verdict in CullVerdict
)
_KEEP, _REST = int(Worth.KEEP), int(Activity.REST)

JUDGED = np.dtype([("row", "i8"), ("verdict", "i8"), ("last", "i8"), ("distance_m", "f8")])


@helper
def _judge(
    body: Row, keyholes: Table, sight: SightGrid, no_delete: Floats, settings: Row, frame: int
) -> int:
    """Everyone's ranges and everyone's view count."""
    x, y = body["x"], body["y"]
    if body["owner"] != AMBIENT or body["riding"]:  # A rider is its vehicle's.
        return _SCRIPT_OWNED
    for zone in range(len(no_delete)):
        if length(x - no_delete[zone, 0], y - no_delete[zone, 1]) <= no_delete[zone, 2]:
            return _NO_DELETE_ZONE
    verdict = _TOO_FAR_OUT
    for index in range(len(keyholes)):
        keyhole = keyholes[index]
        if would_show(keyhole, sight, x, y):
            return _IN_VIEW
        seen = in_cone(keyhole, x, y)
        limit_m = settings["cull_in_view_m"] if seen else settings["cull_out_of_view_m"]
        if length(x - keyhole["x"], y - keyhole["y"]) <= limit_m * keyhole["cull_range_scale"]:
            verdict = _IN_RANGE
        elif seen and index == body["control_point"] and verdict != _IN_RANGE:
            verdict = _TOO_FAR_IN
    return _KEPT if body["worth"] >= _KEEP or frame < body["kept_until"] else verdict


@helper
def _goes_last(body: Row, keyhole: Row, sight: SightGrid, settings: Row) -> bool:
    """Those who face the player, are indoors or are at a scenario point would be missed most."""
    to_x, to_y = keyhole["x"] - body["x"], keyhole["y"] - body["y"]
    toward = to_x * body["facing_x"] + to_y * body["facing_y"]
    facing = toward > settings["facing_cosine"] * length(to_x, to_y)
    indoors = body["level"] < 0 or inside_building(sight, body["x"], body["y"]) >= 0
    return bool(facing or indoors or body["activity"] == _REST)


def judge_culls(
    rows: Table,
    candidates: Ints,
    keyholes: Table,
    sight: SightGrid,
    no_delete: Floats,
    settings: Row,
    frame: int,
) -> Table:
    judged = np.empty(len(candidates), JUDGED)
    _judge_culls(rows, candidates, keyholes, sight, no_delete, settings, frame, judged)
    return judged


@lean_kernel
def _judge_culls(
    rows: Table,
    candidates: Ints,
    keyholes: Table,
    sight: SightGrid,
    no_delete: Floats,
    settings: Row,
    frame: int,
    judged: Table,
) -> None:
    for index in range(len(candidates)):
        body, result = rows[candidates[index]], judged[index]
        result["row"], result["distance_m"] = candidates[index], body["distance_m"]
        result["verdict"] = _judge(body, keyholes, sight, no_delete, settings, frame)
        result["last"] = _goes_last(body, keyholes[body["control_point"]], sight, settings)


def in_cull_order(judged: Table) -> Table:
    """The kept after all the rest; before them those who go last; otherwise farthest first."""
    kept = judged["verdict"] == _KEPT
    return judged[np.lexsort((-judged["distance_m"], judged["last"], kept))]
