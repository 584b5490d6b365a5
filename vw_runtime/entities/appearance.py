"""How each person should be animated. It is published for a renderer, and is no part of the state.

The two render phases fill the table only while a host is reading it every frame.
"""

import collections

import attrs
import numpy as np

from vw_runtime.core.codec import derived
from vw_runtime.core.entity import System
from vw_runtime.core.jit import Table
from vw_runtime.core.world import World
from vw_runtime.entities.appearance_overlays import (
    OVERLAYS,
    UMBRELLA,
    AppearanceSettings,
    items_in_hand,
    overlays_of,
)
from vw_runtime.entities.backdrop import backdrop_of
from vw_runtime.entities.harm import casualties
from vw_runtime.entities.people import Activity
from vw_runtime.motion.bodies import FREE, NEAR, PED, PLAYER, SCRIPT, STILL, Bodies, Status

_POSES = np.array(("stand", "sit", "lie", "ride"))
_GAITS = np.array(("idle", "walk", "limp", "run"))
_DETAILS = np.array(("root_motion", "two_clip_blend", "instanced"))  # By tier.
_OVERLAYS = np.array(OVERLAYS)
_NO_ERA = "neutral"
_GAZE_M = 10.0
_HAND_AHEAD_M, _HAND_RIGHT_M = 0.3, 0.2
_SETTLED = ("x", "y", "facing_x", "facing_y", "look_x", "look_y", "hand_x", "hand_y")

_Columns = dict[str, Table]


@attrs.define(eq=False)
class Appearances(System):
    _read_frame: int | None = derived()
    _columns: _Columns = derived(dict)
    _table: Table | None = derived()  # This frame's, once it is final.

    def fingerprint(self) -> object:
        return 0

    def pre_render(self, world: World) -> None:
        if self._read_frame is not None:
            self._table = None
            if self._read_frame < world.frame - 1:
                self._read_frame = None
            else:
                self._columns = _publish(world)

    def post_pre_render(self, world: World) -> None:
        if self._columns:
            self._table, self._columns = _finalise(world, self._columns), {}

    def read(self, world: World) -> Table:
        """Between frames. The first reading runs both stages itself."""
        self._read_frame = world.frame
        table, self._table = self._table, None  # It is the reader's to keep, and to change.
        return _finalise(world, _publish(world)) if table is None else table


def _publish(world: World) -> _Columns:
    bodies, settings = world.get(Bodies), world.get(AppearanceSettings)
    all_rows, items = bodies.rows, items_in_hand(world)
    is_shown = (all_rows["riding"] == 0) | (all_rows["owner"] == SCRIPT)
    rows = np.flatnonzero((all_rows["kind"] != FREE) & is_shown)
    activity, speed = all_rows["activity"][rows], all_rows["speed"][rows]
    rides, lies = all_rows["riding"][rows] != 0, all_rows["condition"][rows] != 0
    has_stopped = (all_rows["mode"][rows] == STILL) & (all_rows["status"][rows] != Status.MOVING)
    sits = has_stopped & ((activity == Activity.SIT) | (activity == Activity.REST))
    walks = (speed > 0.0) & ~rides
    limps, runs = all_rows["damage"][rows] >= settings.limp_from, speed >= settings.run_from_mps
    overlays, ragdolls = overlays_of(world, items), np.zeros(len(all_rows), np.bool_)
    ragdolls[_ragdoll_rows(world)] = True
    things = np.array(["", "umbrella", *items.values()])
    thing_of = (overlays == UMBRELLA).astype(np.int64)
    thing_of[list(items)] = np.arange(len(items)) + 2
    return {
        "row": rows,
        "id": all_rows["id"][rows],
        "name": np.array(bodies.names, np.str_)[rows],
        "pose": _POSES[np.where(rides, 3, np.where(lies, 2, sits))],
        "gait": _GAITS[walks * np.where(runs, 3, 1 + limps)],
        "overlay": _OVERLAYS[overlays[rows]],
        "body_language": np.full(len(rows), backdrop_of(world).era or _NO_ERA),
        "detail": _DETAILS[all_rows["tier"][rows]],
        "ragdoll": ragdolls[rows],
        "carried": things[thing_of[rows] * ~lies],
    }


def _ragdoll_rows(world: World) -> list[int]:
    """Whoever went down first keeps their place. Of those who fall together, the nearest win."""
    cells, settings = world.get(Bodies).cells, world.get(AppearanceSettings)
    since_frame = world.frame - settings.ragdoll_s / world.dt
    falling = sorted(
        (each.since_frame, cells.distance_m[row], row)
        for row, each in casualties(world)
        if each.since_frame > since_frame and cells.tier[row] == NEAR and not cells.riding[row]
    )
    counts, chosen = collections.Counter[int](), []
    for *_, row in falling:
        counts[cells.control_point[row]] += 1
        if counts[cells.control_point[row]] <= settings.most_ragdolls:
            chosen.append(row)
    return chosen


def _finalise(world: World, published: _Columns) -> Table:
    """Entities may have moved or removed people since pre-render, so places are read only now."""
    bodies, rows = world.get(Bodies).rows, published.pop("row")
    x, y, east, north = (bodies[column][rows] for column in _SETTLED[:4])
    look_x, look_y = x + _GAZE_M * east, y + _GAZE_M * north
    activity, level = bodies["activity"][rows], bodies["level"][rows]
    idle = (bodies["kind"][rows] == PED) & (bodies["tier"][rows] == NEAR)
    idle &= (bodies["condition"][rows] == 0) & (activity != Activity.FLEE)
    least = np.full(len(rows), world.get(AppearanceSettings).glance_m)
    for player in bodies[np.flatnonzero(bodies["kind"] == PLAYER)]:
        to_x, to_y = player["x"] - x, player["y"] - y
        gap_m = np.sqrt(to_x * to_x + to_y * to_y)
        sees = idle & (gap_m <= least) & (to_x * east + to_y * north > 0.0)
        sees &= level == player["level"]
        look_x[sees], look_y[sees], least[sees] = player["x"], player["y"], gap_m[sees]
    hand_x = x + _HAND_AHEAD_M * east + _HAND_RIGHT_M * north
    hand_y = y + _HAND_AHEAD_M * north - _HAND_RIGHT_M * east
    settled = (x, y, east, north, look_x, look_y, hand_x, hand_y)
    columns = published | dict(zip(_SETTLED, settled, strict=True))
    columns |= {"level": level, "speed": bodies["speed"][rows]}
    table = np.empty(len(rows), [(column, values.dtype) for column, values in columns.items()])
    for column, values in columns.items():
        table[column] = values
    is_there = bodies["id"][rows] == table["id"]
    return table if is_there.all() else table[is_there]
