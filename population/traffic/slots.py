"""The kernel that finds safe places, which nobody sees, for the vehicles that wait in cells."""

import math

import numpy as np

from population.traffic.keyhole import is_noticed
from population.traffic.transmission import speed_at
from vw_runtime.city.sight import SightGrid
from vw_runtime.core.draws import unit
from vw_runtime.core.jit import Floats, Ints, Row, Table, inlined, lean_kernel
from vw_runtime.motion.driving.layout import off_segment_m
from vw_runtime.motion.driving.marks import add_mark
from vw_runtime.motion.driving.moving import point_on
from vw_runtime.motion.driving.placing import safe_speed
from vw_runtime.motion.driving.scene import STRAY, Parts, Scene

_CLEAR_OF_THE_END_M = 0.5
_CLEAR_OF_PEOPLE_M = 1.5  # From the middle of the lane.
_NOTICED_IN_S = 1.5  # For a walker to see a new vehicle, and to step aside.
_SPREAD, _LANE, _MODEL = range(3)

SLOT = np.dtype(
    [
        ("cell", "i8"),
        ("lane", "i8"),
        ("at_m", "f8"),  # Of its front.
        ("speed", "f8"),
        ("is_van", "i8"),
        ("x", "f8"),  # Of its middle.
        ("y", "f8"),
        ("level", "i8"),
    ]
)


@inlined
def _has_people(scene: Scene, bodies: Table, lane: int, from_m: float, to_m: float) -> bool:
    x, y, level = point_on(scene.lanes, scene.points, lane, from_m)
    end_x, end_y, end_level = point_on(scene.lanes, scene.points, lane, to_m)
    reach_m = to_m - from_m + _CLEAR_OF_PEOPLE_M
    for row in range(len(bodies)):
        body = bodies[row]
        if abs(body["x"] - x) < reach_m and body["kind"] and not body["riding"]:
            off_m = off_segment_m(body["x"] - x, body["y"] - y, end_x - x, end_y - y)
            if off_m < _CLEAR_OF_PEOPLE_M and body["level"] in (level, end_level):
                return True
    return False


@lean_kernel
def find_slots(
    scene_parts: Parts,
    bodies: Table,
    model: tuple[Table, Table, Table, Ints],
    waiting: Ints,
    blocked_at_m: Floats,
    views: Table,
    sight: SightGrid,
    settings: Row,
    lengths_m: tuple[float, float],
    stream: int,
    slots: Table,
) -> int:
    """Spreads each waiting cell's vehicles evenly, from the front, until `slots` is full, and says
    how many have one. `blocked_at_m` is by waiting cell; `lengths_m` are a car's and a van's."""
    scene, (links, cells, loads, counts) = Scene(*scene_parts), model
    found, jam_m, ring_taken = 0, settings["jam_spacing_m"], False
    for index in range(len(waiting)):
        cell = waiting[index]
        road, count = cells[cell]["road"], counts[cell]
        link, on_ring = links[road], scene.roads[road]["ring"] >= 0
        start_m = (cell - link["first_cell"]) * link["cell_m"]
        end_m, speed = start_m + link["cell_m"], speed_at(link, count, settings)
        if loads[road]["blocked"] == cell + 1:
            end_m, speed = blocked_at_m[index] - jam_m / 2.0, 0.0
        spacing_m = max((end_m - start_m) / math.ceil(count / link["lanes"]), jam_m)
        front_m = end_m - _CLEAR_OF_THE_END_M - unit(stream, cell, _SPREAD) * (spacing_m - jam_m)
        first_lane = int(unit(stream, cell, _LANE) * link["lanes"])
        for place in range(count):
            at_m = front_m - place // link["lanes"] * spacing_m
            # A roundabout's room is shared, and is reckoned from the vehicles that already exist.
            if at_m <= start_m or found == len(slots) or (on_ring and ring_taken):
                break
            lane = link["first_lane"] + (first_lane + place) % link["lanes"]
            is_van = unit(stream, cell, _MODEL + place) < settings["van_share"]
            length_m = lengths_m[1] if is_van else lengths_m[0]
            safe = min(speed, safe_speed(scene, lane, at_m, length_m))
            # Being able to stop is not enough: with no headway, its first act would be to brake.
            ahead_m = min(safe * settings["headway_s"], scene.lanes[lane]["length_m"] - at_m)
            if safe < 0.0 or (
                ahead_m > 0.0 and safe_speed(scene, lane, at_m + ahead_m, length_m + ahead_m) < 0.0
            ):
                continue
            x, y, level = point_on(scene.lanes, scene.points, lane, at_m - length_m / 2.0)
            if is_noticed(views, sight, x, y, settings["spawn_out_of_view_m"]):
                continue
            if not _has_people(scene, bodies, lane, at_m - length_m, at_m + safe * _NOTICED_IN_S):
                slot = slots[found]
                slot["cell"], slot["lane"], slot["at_m"], slot["speed"] = cell, lane, at_m, safe
                slot["is_van"], slot["x"], slot["y"], slot["level"] = is_van, x, y, level
                add_mark(
                    scene.marks, scene.first_mark, lane, STRAY, -1, at_m, at_m - length_m, safe
                )
                found, ring_taken = found + 1, ring_taken or on_ring
    return found
