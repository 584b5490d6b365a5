"""Kernels that choose a target and a pace for each body that follows a flow field.

A target is always a straight walk away on the mesh, so nobody passes through a wall. Far from any
wall that needs no look at the mesh, which is what makes a large crowd cheap.
"""

from vw_runtime.core.draws import unit
from vw_runtime.core.jit import Floats, Ints, Row, Table, helper, lean_kernel
from vw_runtime.core.maths import clamp, length
from vw_runtime.motion.bodies import FLOW, FREE
from vw_runtime.navigation.flow_field import NO_WAY
from vw_runtime.navigation.flow_lattice import (
    EAST,
    NORTH,
    SOUTH,
    WEST,
    Lattice,
    corner_in_reach,
    point_near,
)
from vw_runtime.navigation.mesh import Mesh
from vw_runtime.navigation.mesh_queries import contains, nearest_point, raycast

_Offset = tuple[float, float]

STRANDED, REJOINING = -1, -2
_LOOK_AHEAD_M = 1.0  # Beyond what is walked before the next choice.
_HALF_DIAGONAL = 0.71
_REJOIN_M = 6.0
_SHORTEST_STEP_M = 0.5
_AT_GOAL_M = 1.0
_SWAY_TURNS = 12  # Choices for which someone keeps one lean.
_MOST_SIDESTEP = 2.0  # Sideways, for each metre forward.
_MOST_POINTS_SKIPPED = 3
_GLANCING = 0.05  # The squared share of a step below which it does not enter a square.


@helper
def _find_cell(mesh: Mesh, body: Row) -> tuple[int, float, float]:
    """A body's cell and place in it. Tracing back from the target follows changes of level."""
    cell, x, y = body["target_cell"], body["x"], body["y"]
    if 0 <= cell < len(mesh.cells) and contains(mesh, cell, body["target_x"], body["target_y"]):
        _, cell, wall, _ = raycast(mesh, cell, body["target_x"], body["target_y"], x, y)
        if wall < 0:
            return cell, x, y
    return nearest_point(mesh, x, y, body["level"], _REJOIN_M)


@helper
def _find_point(mesh: Mesh, lattice: Lattice, body: Row) -> tuple[int, int]:
    """The point that a follower counts at, and its cell; either may be -1."""
    x, y = body["x"], body["y"]
    point = point_near(lattice, x, y, body["level"]) if body["target_cell"] < 0 else -1
    if point >= 0 and lattice.points[point]["clear_m"] > _HALF_DIAGONAL * lattice.raster.step_m:
        return point, -1
    cell, x, y = _find_cell(mesh, body)
    if cell < 0:
        return -1, -1
    body["level"] = mesh.cells[cell]["level"]
    for corner in range(4):
        point = corner_in_reach(mesh, lattice, cell, x, y, corner)
        if point >= 0:
            break
    return point, cell


@lean_kernel
def weigh_crowd(
    rows: Table, mesh: Mesh, lattice: Lattice, goals: tuple[int, int], density: Floats, found: Ints
) -> int:
    """Adds everyone to `density`, in people per square metre.

    Lists in `found`, and counts, the row, point and cell of those who follow this range of goals.
    """
    count, sides = 0, lattice.sides
    share = 1.0 / (16.0 * lattice.raster.step_m * lattice.raster.step_m)
    for row in range(len(rows)):
        body = rows[row]
        if body["kind"] == FREE:
            continue
        if body["mode"] == FLOW and goals[0] <= body["goal"] < goals[1]:
            point, cell = _find_point(mesh, lattice, body)
            found[count, 0], found[count, 1], found[count, 2] = row, point, cell
            count += 1
        else:
            point = point_near(lattice, body["x"], body["y"], body["level"])
        if point < 0:
            continue
        # What would fall beyond a wall stays beside it, so narrow ground reads as dense.
        for middle, weight in (
            (sides[point, SOUTH], 1.0),
            (point, 2.0),
            (sides[point, NORTH], 1.0),
        ):
            density[sides[middle, WEST]] += share * weight
            density[middle] += share * weight * 2.0
            density[sides[middle, EAST]] += share * weight
    return count


@helper
def _veer(
    lattice: Lattice, density: Floats, point: int, way: Row, lean: float, settings: Row
) -> tuple[float, float]:
    """The field's direction, turned toward thinner ground but always still downhill."""
    sides = lattice.sides
    rise_x = density[sides[point, EAST]] - density[sides[point, WEST]]
    rise_y = density[sides[point, NORTH]] - density[sides[point, SOUTH]]
    rise_left = (rise_y * way["x"] - rise_x * way["y"]) / (2.0 * lattice.raster.step_m)
    pressure = settings["spread"] * (0.5 + density[point])
    left = clamp(lean - pressure * rise_left, -_MOST_SIDESTEP, _MOST_SIDESTEP)
    size = length(1.0, left)
    return (way["x"] - left * way["y"]) / size, (way["y"] + left * way["x"]) / size


@helper
def _aim(body: Row, x: float, y: float, cell: int) -> None:
    body["target_x"], body["target_y"], body["target_cell"] = x, y, cell


@helper
def _stride(mesh: Mesh, body: Row, cell: int, to_x: float, to_y: float) -> bool:
    """Aim along an offset, as far as the walls allow; False if that is not worth a step."""
    x, y = body["x"], body["y"]
    share, reached, wall, _ = raycast(mesh, cell, x, y, x + to_x, y + to_y)
    if wall >= 0:
        share *= 0.9
        if share * length(to_x, to_y) < _SHORTEST_STEP_M:
            return False
        _, reached, _, _ = raycast(mesh, cell, x, y, x + to_x * share, y + to_y * share)
    _aim(body, x + to_x * share, y + to_y * share, reached)
    return True


@helper
def _thread(mesh: Mesh, lattice: Lattice, field: Table, body: Row, cell: int) -> int:
    """Aim at the best point in reach, or one after it. Returns it, or `STRANDED`."""
    x, y = body["x"], body["y"]
    best, best_cost, first = -1, NO_WAY, lattice.first_post[cell]
    for index in range(-4, lattice.first_post[cell + 1] - first):
        if index < 0:
            point = corner_in_reach(mesh, lattice, cell, x, y, index + 4)
        else:
            point = lattice.posts[first + index]
        if point >= 0:
            there = lattice.points[point]
            cost = field[point]["cost"] + length(there["x"] - x, there["y"] - y)
            if cost < best_cost:
                best, best_cost = point, cost
    if best < 0:
        return STRANDED
    for _ in range(_MOST_POINTS_SKIPPED):
        here, after = lattice.points[best], lattice.points[field[best]["next"]]
        standing_on_it = length(here["x"] - x, here["y"] - y) < 1e-6
        if not standing_on_it and raycast(mesh, cell, x, y, after["x"], after["y"])[2] >= 0:
            break
        best = field[best]["next"]
    there = lattice.points[best]
    _aim(body, there["x"], there["y"], there["cell"])
    return best


@helper
def _steer_by_walls(
    mesh: Mesh, lattice: Lattice, field: Table, body: Row, point: int, cell: int, to: _Offset
) -> int:
    """Go by the offset `to`, or else by the field alone, or else from point to point.

    Returns the point that guides the body, or `STRANDED`, or `REJOINING` the mesh.
    """
    if cell < 0 or not contains(mesh, cell, body["x"], body["y"]):
        cell, x, y = _find_cell(mesh, body)
        if cell < 0:
            return STRANDED
        if length(x - body["x"], y - body["y"]) > 1e-6:
            _aim(body, x, y, cell)
            return REJOINING
    reach_m, way = length(to[0], to[1]), field[point]
    if reach_m > 0.0 and _stride(mesh, body, cell, to[0], to[1]):
        return point
    if reach_m > 0.0 and _stride(mesh, body, cell, way["x"] * reach_m, way["y"] * reach_m):
        return point
    return _thread(mesh, lattice, field, body, cell)


@helper
def _pace_share(lattice: Lattice, density: Floats, point: int, body: Row, settings: Row) -> float:
    """It goes by the others just ahead, so the front of a queue walks off at full speed."""
    x, y = body["target_x"] - body["x"], body["target_y"] - body["y"]
    across = x * x / max(x * x + y * y, 1e-12)
    beside = density[lattice.sides[point, EAST if x > 0.0 else WEST]]
    above = density[lattice.sides[point, NORTH if y > 0.0 else SOUTH]]
    entered = max(beside * (across > _GLANCING), above * (1.0 - across > _GLANCING))
    if entered > max(settings["jam_density"], density[point]):
        return 0.0
    own = 0.125 / (lattice.raster.step_m * lattice.raster.step_m)
    ahead = max(beside * across + above * (1.0 - across) - own, 0.0)
    crowding = ahead * ahead / (settings["half_speed_density"] * settings["half_speed_density"])
    return float(max(1.0 / (1.0 + crowding * crowding), settings["least_pace_share"]))


@helper
def _goal_reached(lattice: Lattice, way: Row, body: Row) -> bool:
    if way["cost"] > 4.0 * _AT_GOAL_M * lattice.raster.step_m:
        return False
    goal = lattice.points[way["goal"]]
    return bool(length(goal["x"] - body["x"], goal["y"] - body["y"]) <= _AT_GOAL_M)


@lean_kernel
def steer_crowd(
    rows: Table,
    mesh: Mesh,
    lattice: Lattice,
    fields: Table,
    first_goal: int,
    density: Floats,
    found: Ints,
    settings: Row,
    stream: int,
    turn: int,
) -> int:
    """Gives each follower in `found` a target and a pace.

    Rewrites `found` with, and counts, the row and goal point of those who are at a goal point,
    `STRANDED` or `REJOINING`. The caller must see that no wall is in the way of these last.
    """
    count = 0
    for index in range(len(found)):
        row, point, cell = found[index, 0], found[index, 1], found[index, 2]
        body = rows[row]
        field = fields[body["goal"] - first_goal]
        if body["pace"] != body["flow_pace"]:  # Its task has asked for another.
            body["free_pace"] = body["pace"]
        reach_m, x, y = body["free_pace"] * settings["choose_every_s"] + _LOOK_AHEAD_M, 0.0, 0.0
        in_the_open = False
        if point >= 0 and (field[point]["x"] != 0.0 or field[point]["y"] != 0.0):
            luck = unit(stream, body["key"], (turn + body["id"]) // _SWAY_TURNS)
            lean = settings["sway"] * (2.0 * luck - 1.0)
            x, y = _veer(lattice, density, point, field[point], lean, settings)
            clear_m = lattice.points[point]["clear_m"] - _HALF_DIAGONAL * lattice.raster.step_m
            in_the_open = clear_m > reach_m
        guide = point
        if in_the_open:
            _aim(body, body["x"] + x * reach_m, body["y"] + y * reach_m, -1)
        else:
            to = x * reach_m, y * reach_m
            guide = _steer_by_walls(mesh, lattice, field, body, point, cell, to)
        share = 1.0
        if guide == STRANDED or (guide >= 0 and _goal_reached(lattice, field[guide], body)):
            found[count, 0], found[count, 1] = row, STRANDED if guide < 0 else field[guide]["goal"]
            count, share = count + 1, 0.0
        elif guide == REJOINING:
            found[count, 0], found[count, 1] = row, REJOINING
            count += 1
        elif point >= 0 and not body["steered"]:
            share = _pace_share(lattice, density, point, body, settings)
        body["pace"] = body["flow_pace"] = body["free_pace"] * share
    return count
