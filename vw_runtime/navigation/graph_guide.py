"""Turns a walk on the pavement graph into stops on the mesh, so that each search there is short."""

import numpy as np

from vw_runtime.core.jit import Ints, Row, Table, inlined, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.navigation.mesh import TILE_M, Mesh
from vw_runtime.navigation.mesh_queries import contains
from vw_runtime.navigation.mesh_search import Footing
from vw_runtime.navigation.portal_search import STOP
from vw_runtime.navigation.spots import SpotGrid, rows_near, spots_in_row

_LEG_M = 40.0
_OTHER_LEVEL_M = 20.0  # How much farther a pavement on another level is taken to be.


@lean_kernel
def nearest_link(grid: SpotGrid, x: float, y: float, level: int, farthest_m: float) -> int:
    """A link near a point, whatever lies between them; or -1."""
    best, radius_m = -1, 0.0
    while best < 0 and radius_m < farthest_m:
        best_m = radius_m = min(max(radius_m * 3.0, grid.cell_m / 2.0), farthest_m)
        first_row, last_row = rows_near(grid, y, radius_m)
        for row in range(first_row, last_row):
            first, last = spots_in_row(grid, row, x, y, radius_m)
            for index in range(first, last):
                spot = grid.spots[index]
                gap_m = length(spot["x"] - x, spot["y"] - y)
                gap_m += _OTHER_LEVEL_M * (spot["level"] != level)
                if gap_m < best_m:
                    best, best_m = spot["link"], gap_m
    return best


def stops_along(
    mesh: Mesh, nodes: Table, links: Table, walk: Ints, first: Footing, last: Footing
) -> tuple[Table, float]:
    """Both ends with evenly spaced nodes of the walk between them, and the walk's length."""
    stops = np.empty(len(walk) + 2, STOP)
    stops[0] = first
    count, walk_m = _add_stops(mesh, nodes, links, walk, stops)
    stops[count] = last
    return stops[: count + 1], walk_m


@lean_kernel
def _add_stops(
    mesh: Mesh, nodes: Table, links: Table, walk: Ints, stops: Table
) -> tuple[int, float]:
    """A node that is off the first stop's piece of the mesh gives its turn to the next one."""
    walk_m = 0.0
    for link in walk:
        walk_m += links[link]["length_m"]
    leg_m = walk_m / max(int(walk_m / _LEG_M), 1)
    count, walked_m, due_m = 1, 0.0, leg_m
    for link in walk:
        walked_m += links[link]["length_m"]
        if walked_m < due_m or due_m > walk_m - leg_m / 2.0:
            continue
        node = nodes[links[link]["end"]]
        cell = _cell_under(mesh, node)
        if cell >= 0 and mesh.cells[cell]["piece"] == mesh.cells[stops[0]["cell"]]["piece"]:
            stop = stops[count]
            stop["cell"], stop["x"], stop["y"] = cell, node["x"], node["y"]
            count, due_m = count + 1, (int(walked_m / leg_m) + 1) * leg_m
    return count, walk_m


@inlined
def _cell_under(mesh: Mesh, node: Row) -> int:
    column, row = int((node["x"] - mesh.west) // TILE_M), int((node["y"] - mesh.south) // TILE_M)
    if 0 <= column < mesh.columns and 0 <= row < mesh.rows:
        tile = row * mesh.columns + column
        for cell in range(mesh.tile_cells[tile, 0], mesh.tile_cells[tile, 1]):
            is_level = mesh.cells[cell]["level"] == node["level"]
            if is_level and contains(mesh, cell, node["x"], node["y"]):
                return cell
    return -1
