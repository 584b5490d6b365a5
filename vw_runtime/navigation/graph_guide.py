"""Turns a walk on the pavement graph into stops on the mesh, so that each search there is short."""

from vw_runtime.core.jit import Floats, Ints, Table, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.navigation.mesh import Mesh
from vw_runtime.navigation.mesh_queries import snap
from vw_runtime.navigation.mesh_search import Footing
from vw_runtime.navigation.spots import SpotGrid, rows_near, spots_in_row

_LEG_M = 70.0
_NODE_OFF_MESH_M = 0.5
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
    mesh: Mesh, piece: int, nodes: Table, passed: Ints, walked_m: Floats
) -> list[Footing]:
    """Evenly spaced nodes from those passed, except any that are not on that piece of the mesh."""
    whole_m = float(walked_m[-1])
    legs = int(whole_m / _LEG_M)
    chosen = passed[walked_m.searchsorted([whole_m * leg / legs for leg in range(1, legs)])]
    places = zip(*(nodes[column][chosen].tolist() for column in ("x", "y", "level")), strict=True)
    stops = [snap(mesh, x, y, level, _NODE_OFF_MESH_M) for x, y, level in places]
    pieces = mesh.cells["piece"]
    return [stop for stop in stops if stop[0] >= 0 and pieces[stop[0]] == piece]
