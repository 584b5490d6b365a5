"""The points on which flow fields are solved: a raster laid over the navmesh, and posts.

Raster points make a field smooth. Posts, one in each opening between cells and one at each goal
point, keep it as connected as the mesh is: through gaps narrower than the raster, and beyond its
edge. Every link between two points is a straight walk on the mesh.
"""

import math
from typing import NamedTuple

import numpy as np

from vw_runtime.city.tiles.format import ranges
from vw_runtime.core.jit import Floats, Ints, Table, helper, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.navigation.mesh import WALL, Mesh
from vw_runtime.navigation.mesh_queries import closest_on, contains, raycast
from vw_runtime.navigation.piecework import PIECE, Piecework

Region = tuple[float, float, float, float]  # West, south, east, north.

EAST, NORTH, WEST, SOUTH = range(4)
CLEAR_SQUARES = 4.0  # How far from a wall its distance is measured.
_MOST_SQUARES = 3e6  # A larger region gets a coarser raster.
_OFF_GRID_M = (0.0137, 0.0071)  # So that points do not fall on the edges of drawn shapes.

POINT = np.dtype(
    [
        ("x", "f8"),
        ("y", "f8"),
        ("level", "i8"),
        ("clear_m", "f8"),  # To a wall or a change of level; 0 for a post.
        ("cell", "i8"),
        ("other_cell", "i8"),  # A post in an opening stands in two.
    ]
)


class Raster(NamedTuple):
    """Squares are numbered row by row; `west` and `south` are the first one's centre."""

    west: float
    south: float
    step_m: float
    columns: int
    rows: int


class Lattice(NamedTuple):
    raster: Raster
    points: Table  # Raster points by square, then the goals' posts, then the openings'.
    first_point: Ints  # For each square, with a last entry where the posts begin.
    sides: Ints  # (points, 4): each one's raster neighbours, or itself where there is none.
    first_post: Ints  # For each cell, into `posts`.
    posts: Ints
    first_tie: Ints  # For each point, into `ties`: posts and the raster points around them.
    ties: Ints


def building_lattice(mesh: Mesh, region: Region, goals: Table) -> Piecework[Lattice]:
    """`goals` are `POINT`s on the mesh."""
    raster = _raster_over(*region)
    cells = ranges(mesh.tile_cells[:, 0], mesh.tile_cells[:, 1] - mesh.tile_cells[:, 0])
    counts = mesh.cells["edge_count"][cells]
    edges, owner = ranges(mesh.cells["first_edge"][cells], counts), np.repeat(cells, counts)
    yield len(edges) // 2
    openings = _openings(mesh, edges, owner)
    yield len(edges) // 2
    squares, sampled = yield from _raster_points(mesh, raster, cells)
    points = np.concatenate([sampled, goals, openings])
    yield len(points) // 2

    posts = np.arange(len(sampled), len(points))
    homes = np.concatenate([points["cell"][posts], points["other_cell"][posts]])
    first_post, by_cell = _grouped(homes, np.tile(posts, 2), len(mesh.cells))
    yield len(homes) // 2
    first_point = _starts(squares, raster.columns * raster.rows)
    sides = np.repeat(np.arange(len(points)), 4).reshape(-1, 4)
    lattice = Lattice(raster, points, first_point, sides, first_post, by_cell, posts, posts)
    yield len(points) // 2

    around = np.empty((len(posts), 4), np.int64)
    for first in range(0, len(points), PIECE):
        end = min(first + PIECE, len(points))
        _link(mesh, lattice, first, end, around)
        yield end - first
    for first in range(0, len(edges), PIECE):
        own = slice(first, first + PIECE)
        _measure_clearance(mesh, lattice, edges[own], owner[own])
        yield len(edges[own])
    tied, post = around[around >= 0], np.repeat(posts, 4)[around.ravel() >= 0]
    ends = np.concatenate([tied, post]), np.concatenate([post, tied])
    first_tie, ties = _grouped(*ends, len(points))
    yield len(points) // 2
    return lattice._replace(first_tie=first_tie, ties=ties)


def _raster_over(west: float, south: float, east: float, north: float) -> Raster:
    step_m = max(1.0, math.sqrt((east - west) * (north - south) / _MOST_SQUARES))
    columns, rows = int((east - west) / step_m) + 2, int((north - south) / step_m) + 2
    x, y = math.floor(west) + _OFF_GRID_M[0], math.floor(south) + _OFF_GRID_M[1]
    return Raster(x, y, step_m, columns, rows)


def _starts(keys: Ints, size: int) -> Ints:
    return np.concatenate([[0], np.cumsum(np.bincount(keys, minlength=size))])


def _grouped(keys: Ints, values: Ints, size: int) -> tuple[Ints, Ints]:
    return _starts(keys, size), values[np.argsort(keys, kind="stable")]


def _raster_points(mesh: Mesh, raster: Raster, cells: Ints) -> Piecework[tuple[Ints, Table]]:
    found = np.empty((_sample(mesh, raster, cells, np.empty((0, 2), np.int64)), 2), np.int64)
    yield len(found)
    _sample(mesh, raster, cells, found)
    yield len(found)
    squares, cell = found[np.argsort(found[:, 0], kind="stable")].T
    points = np.zeros(len(found), POINT)
    points["x"] = raster.west + squares % raster.columns * raster.step_m
    points["y"] = raster.south + squares // raster.columns * raster.step_m
    points["cell"], points["level"] = cell, mesh.cells["level"][cell]
    points["clear_m"] = CLEAR_SQUARES * raster.step_m
    yield len(found)
    return squares, points


def _openings(mesh: Mesh, edges: Ints, owner: Ints) -> Table:
    once = mesh.edges["neighbour"][edges] > owner
    opening, cell = mesh.edges.take(edges[once]), owner[once]
    points = np.zeros(len(opening), POINT)
    points["x"] = (opening["x0"] + opening["x1"]) / 2.0
    points["y"] = (opening["y0"] + opening["y1"]) / 2.0
    points["cell"], points["other_cell"] = cell, opening["neighbour"]
    points["level"] = mesh.cells["level"][cell]
    return points


@helper
def _span(low_m: float, high_m: float, step_m: float, count: int) -> tuple[int, int]:
    return max(int(low_m // step_m) + 1, 0), min(int(high_m // step_m) + 1, count)


@lean_kernel
def _sample(mesh: Mesh, raster: Raster, cells: Ints, found: Ints) -> int:
    """Counts the squares whose centres are in a cell, and lists both as far as `found` has room."""
    count = 0
    for cell in cells:
        west, south, east, north = np.inf, np.inf, -np.inf, -np.inf
        first = mesh.cells[cell]["first_edge"]
        for index in range(first, first + mesh.cells[cell]["edge_count"]):
            x, y = mesh.edges[index]["x0"] - raster.west, mesh.edges[index]["y0"] - raster.south
            west, south, east, north = min(west, x), min(south, y), max(east, x), max(north, y)
        first_row, last_row = _span(south, north, raster.step_m, raster.rows)
        first_column, last_column = _span(west, east, raster.step_m, raster.columns)
        for row in range(first_row, last_row):
            y = raster.south + row * raster.step_m
            for column in range(first_column, last_column):
                if contains(mesh, cell, raster.west + column * raster.step_m, y):
                    if count < len(found):
                        found[count, 0], found[count, 1] = row * raster.columns + column, cell
                    count += 1
    return count


@helper
def point_near(lattice: Lattice, x: float, y: float, level: int) -> int:
    """The raster point on that level in the square that holds (x, y), or -1."""
    raster = lattice.raster
    column = math.floor((x - raster.west) / raster.step_m + 0.5)
    row = math.floor((y - raster.south) / raster.step_m + 0.5)
    if 0 <= column < raster.columns and 0 <= row < raster.rows:
        square = row * raster.columns + column
        for point in range(lattice.first_point[square], lattice.first_point[square + 1]):
            if lattice.points[point]["level"] == level:
                return point
    return -1


@helper
def _point_reached(
    mesh: Mesh, lattice: Lattice, cell: int, x: float, y: float, to_x: float, to_y: float
) -> int:
    _, reached, wall, _ = raycast(mesh, cell, x, y, to_x, to_y)
    return -1 if wall >= 0 else point_near(lattice, to_x, to_y, mesh.cells[reached]["level"])


@helper
def corner_in_reach(
    mesh: Mesh, lattice: Lattice, cell: int, x: float, y: float, corner: int
) -> int:
    """One of the four raster points around (x, y), if it can be walked straight to; else -1.

    Corner 0 is the nearest.
    """
    raster = lattice.raster
    across, up = (x - raster.west) / raster.step_m, (y - raster.south) / raster.step_m
    column, row = math.floor(across + 0.5), math.floor(up + 0.5)
    column += (corner & 1) * (1 if across > column else -1)
    row += (corner >> 1) * (1 if up > row else -1)
    if not (0 <= column < raster.columns and 0 <= row < raster.rows):
        return -1
    to_x, to_y = raster.west + column * raster.step_m, raster.south + row * raster.step_m
    return _point_reached(mesh, lattice, cell, x, y, to_x, to_y)


@lean_kernel
def _link(mesh: Mesh, lattice: Lattice, first: int, end: int, around: Ints) -> None:
    first_post, step_m = lattice.first_point[-1], lattice.raster.step_m
    for index in range(first, end):
        point = lattice.points[index]
        cell, x, y = point["cell"], point["x"], point["y"]
        if index >= first_post:
            for corner in range(4):
                found = corner_in_reach(mesh, lattice, cell, x, y, corner)
                around[index - first_post, corner] = found
            continue
        for side in range(WEST):
            to_x, to_y = x + step_m * (side == EAST), y + step_m * (side == NORTH)
            other = _point_reached(mesh, lattice, cell, x, y, to_x, to_y)
            if other >= 0:
                lattice.sides[index, side], lattice.sides[other, side + WEST] = other, index


@lean_kernel
def _measure_clearance(mesh: Mesh, lattice: Lattice, edges: Ints, owner: Ints) -> None:
    raster, reach_m = lattice.raster, CLEAR_SQUARES * lattice.raster.step_m
    for index in range(len(edges)):
        edge, level = mesh.edges[edges[index]], mesh.cells[owner[index]]["level"]
        if edge["neighbour"] != WALL and mesh.cells[edge["neighbour"]]["level"] == level:
            continue
        x0, x1 = edge["x0"] - raster.west, edge["x1"] - raster.west
        y0, y1 = edge["y0"] - raster.south, edge["y1"] - raster.south
        west, east = _span(
            min(x0, x1) - reach_m, max(x0, x1) + reach_m, raster.step_m, raster.columns
        )
        south, north = _span(
            min(y0, y1) - reach_m, max(y0, y1) + reach_m, raster.step_m, raster.rows
        )
        for row in range(south, north if west < east else south):
            start = row * raster.columns
            for near in range(lattice.first_point[start + west], lattice.first_point[start + east]):
                point = lattice.points[near]
                if point["level"] == level:
                    x, y = closest_on(edge, point["x"], point["y"])
                    gap_m = length(x - point["x"], y - point["y"])
                    point["clear_m"] = min(point["clear_m"], gap_m)


def slowness_of(mesh: Mesh, lattice: Lattice, surface_costs: Floats, wall_cost: float) -> Floats:
    """The cost of a metre at each point. It rises toward walls, so that corners are taken wide."""
    nearness = 1.0 - lattice.points["clear_m"] / (CLEAR_SQUARES * lattice.raster.step_m)
    costs = surface_costs[mesh.cells["surface"][lattice.points["cell"]]]
    return np.asarray(costs * (1.0 + wall_cost * nearness * nearness))
