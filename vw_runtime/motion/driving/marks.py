"""Who and what is on each lane, or has claimed it. Marks are made afresh before each use."""

import numpy as np

from vw_runtime.core.jit import Ints, Row, Table, helper, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.motion.bodies import NEAR, PLAYER
from vw_runtime.motion.driving.fleet import LANE, PARKED, WHEEL
from vw_runtime.motion.driving.layout import SAMPLE_M, LaneGrid, cells_near
from vw_runtime.motion.driving.scene import (
    BODY,
    CLAIM,
    FIXED,
    LYING,
    PATH_STEPS,
    STAND,
    STANDING_MPS,
    STRAY,
    WALKER,
    WISH,
    Parts,
    Scene,
)

DISC = np.dtype([("x", "f8"), ("y", "f8"), ("level", "i8"), ("radius_m", "f8")])
_SWEPT_M = 1.3  # From a lane's middle: half of the widest vehicle.
_PERSON_M = 0.25


@helper
def add_mark(
    marks: Table,
    first_mark: Ints,
    lane: int,
    kind: int,
    row: int,
    front_m: float,
    rear_m: float,
    speed: float,
) -> Row:
    """When the table is full, the last mark is written over, and belongs to no lane."""
    index = min(marks[0]["row"] + 1, len(marks) - 1)
    marks[0]["row"], mark = index, marks[index]
    mark["next"], mark["lane"], mark["kind"], mark["row"] = first_mark[lane], lane, kind, row
    mark["front_m"], mark["rear_m"], mark["speed"], mark["leaving"] = front_m, rear_m, speed, 0
    if index < len(marks) - 1:
        first_mark[lane] = index
    return mark


@helper
def mark_path(scene: Scene, row: int, first_step: int) -> None:
    car, lanes, path = scene.vehicles[row], scene.lanes, scene.paths[row]
    front_m = car["at_m"]
    for step in range(car["here"]):
        front_m += lanes[path[step]["lane"]]["length_m"]
    is_idle = car["intent"] == STAND or car["held"] != 0
    body = FIXED if is_idle and car["stood_s"] > scene.settings["idle_after_s"] else BODY
    for step in range(max(car["cleared"], car["wished"]) + 1):
        lane, rear_m = path[step]["lane"], front_m - car["length_m"]
        if step >= first_step and rear_m < lanes[lane]["length_m"]:
            kind = body if step <= car["here"] else CLAIM if step <= car["cleared"] else WISH
            mark = add_mark(
                scene.marks, scene.first_mark, lane, kind, row, front_m, rear_m, car["speed"]
            )
            mark["leaving"], mark["ticket"] = step < car["cleared"], path[step]["ticket"]
        front_m -= lanes[lane]["length_m"]


@helper
def mark_beside(scene: Scene, row: int) -> None:
    """Marks the second lane of one that is changing lane, asking to, or passing."""
    car = scene.vehicles[row]
    front_m, rear_m, speed = car["at_m"], car["at_m"] - car["length_m"], car["speed"]
    lane, kind = (car["beside"], BODY) if car["shift"] else (car["wants_lane"], WISH)
    if car["pass_to_m"] > 0.0:
        end_m, own_m = scene.lanes[lane]["length_m"], scene.lanes[car["lane"]]["length_m"]
        front_m, rear_m = end_m * (1.0 - rear_m / own_m), end_m * (1.0 - car["pass_to_m"] / own_m)
        kind, speed = STRAY, 0.0
    if lane >= 0:
        add_mark(scene.marks, scene.first_mark, lane, kind, row, front_m, rear_m, speed)


@lean_kernel
def survey(scene_parts: Parts, grid_parts: Parts, discs: Table, bodies: Table) -> bool:
    """Says whether the table had room for all the marks, and for those that deciding can add."""
    scene, grid = Scene(*scene_parts), LaneGrid(*grid_parts)
    marks = scene.marks
    for index in range(1, marks[0]["row"] + 1):
        scene.first_mark[marks[index]["lane"]] = 0
    marks[0]["row"] = 0
    for row in range(len(scene.vehicles)):
        car = scene.vehicles[row]
        if car["guide"] == LANE:
            mark_path(scene, row, 0)
            if car["shift"] or car["wants_lane"] >= 0:
                mark_beside(scene, row)
        elif car["guide"] == WHEEL or car["guide"] == PARKED:
            half_m, side_m = car["length_m"] / 2, car["width_m"] / 2
            shape = car["facing_x"], car["facing_y"], half_m, side_m, 0.0, car["speed"]
            kind = STRAY if abs(car["speed"]) > STANDING_MPS else FIXED
            _cover(scene, grid, (car["x"], car["y"], car["level"]), shape, kind)
    for index in range(len(discs)):
        disc = discs[index]
        shape = 1.0, 0.0, 0.0, 0.0, disc["radius_m"], 0.0
        _cover(scene, grid, (disc["x"], disc["y"], disc["level"]), shape, FIXED)
    for row in range(len(bodies)):
        body = bodies[row]
        # Those who walk the pavement graph meet traffic only at its crossings.
        strays = body["kind"] == PLAYER or (body["tier"] == NEAR and body["link"] < 0)
        lies = body["condition"] >= LYING
        if (strays or lies) and body["kind"] and not body["riding"]:
            shape, kind = (1.0, 0.0, 0.0, 0.0, _PERSON_M, 0.0), FIXED if lies else WALKER
            _cover(scene, grid, (body["x"], body["y"], body["level"]), shape, kind)
    return bool(len(marks) - 1 - marks[0]["row"] > PATH_STEPS * len(scene.vehicles))


@helper
def _cover(
    scene: Scene,
    grid: LaneGrid,
    place: tuple[float, float, int],
    shape: tuple[float, float, float, float, float, float],
    kind: int,
) -> None:
    """Marks the lanes under a rectangle with rounded corners."""
    (x, y, level), (facing_x, facing_y, half_m, side_m, radius_m, speed) = place, shape
    reach_m = half_m + side_m + radius_m + _SWEPT_M + SAMPLE_M / 2
    west, east = cells_near(x - grid.west, reach_m, grid.columns)
    south, north = cells_near(y - grid.south, reach_m, grid.rows)
    marks, first_new = scene.marks, scene.marks[0]["row"] + 1
    for strip in range(south * grid.columns, (north + 1) * grid.columns, grid.columns):
        for entry in range(grid.first[strip + west], grid.first[strip + east + 1]):
            a, b = scene.points[grid.point[entry]], scene.points[grid.point[entry] + 1]
            span_m = max(length(b["x"] - a["x"], b["y"] - a["y"]), 1e-9)
            ux, uy = (b["x"] - a["x"]) / span_m, (b["y"] - a["y"]) / span_m
            along_m = (x - a["x"]) * ux + (y - a["y"]) * uy
            off_m = abs((y - a["y"]) * ux - (x - a["x"]) * uy)
            cosine, sine = facing_x * ux + facing_y * uy, abs(facing_y * ux - facing_x * uy)
            long_m = half_m * abs(cosine) + side_m * sine + radius_m
            wide_m = half_m * sine + side_m * abs(cosine) + radius_m
            if off_m > wide_m + _SWEPT_M or not -long_m <= along_m <= span_m + long_m:
                continue
            if level != a["level"] and level != b["level"]:
                continue
            lane, at_m = grid.lane[entry], a["at_m"] + along_m * (b["at_m"] - a["at_m"]) / span_m
            front_m, rear_m = at_m + long_m, at_m - long_m
            if scene.first_mark[lane] >= first_new:
                mark = marks[scene.first_mark[lane]]
                mark["front_m"] = max(mark["front_m"], front_m)
                mark["rear_m"] = min(mark["rear_m"], rear_m)
            else:
                ahead = max(speed * cosine, 0.0)
                add_mark(marks, scene.first_mark, lane, kind, -1, front_m, rear_m, ahead)


@helper
def neighbours(
    marks: Table, first: int, row: int, front_m: float, passing: bool
) -> tuple[int, int]:
    """Of the marks from `first` on: the next thing ahead of a front bumper, and the next behind
    it, which may have only claimed the lane. 0 for none."""
    ahead = behind = 0
    while first:
        mark = marks[first]
        if mark["row"] != row and mark["kind"] != WISH and not (passing and mark["kind"] == FIXED):
            if mark["kind"] != CLAIM and mark["front_m"] > front_m:
                if not ahead or mark["rear_m"] < marks[ahead]["rear_m"]:
                    ahead = first
            elif not behind or mark["front_m"] > marks[behind]["front_m"]:
                behind = first
        first = mark["next"]
    return ahead, behind
