"""Where a point is on the mesh, and how far one can walk in a straight line. Nothing allocates."""

from vw_runtime.core.jit import Row, helper, kernel
from vw_runtime.core.maths import clamp, length
from vw_runtime.navigation.mesh import TILE_M, WALL, Mesh

ANY_LEVEL = 1 << 20
_ON_EDGE = 1e-9
_MOST_CELLS_CROSSED = 4096


@helper
def side_of(edge: Row, x: float, y: float) -> float:
    """Positive on the inside of the edge: the distance from its line, times its length."""
    along_x, along_y = edge["x1"] - edge["x0"], edge["y1"] - edge["y0"]
    return float(along_x * (y - edge["y0"]) - along_y * (x - edge["x0"]))


@helper
def closest_on(edge: Row, x: float, y: float) -> tuple[float, float]:
    along_x, along_y = edge["x1"] - edge["x0"], edge["y1"] - edge["y0"]
    reach = (x - edge["x0"]) * along_x + (y - edge["y0"]) * along_y
    share = clamp(reach / max(along_x * along_x + along_y * along_y, 1e-18), 0.0, 1.0)
    return edge["x0"] + along_x * share, edge["y0"] + along_y * share


@helper
def contains(mesh: Mesh, cell: int, x: float, y: float) -> bool:
    first = mesh.cells[cell]["first_edge"]
    for index in range(first, first + mesh.cells[cell]["edge_count"]):
        if side_of(mesh.edges[index], x, y) < -_ON_EDGE:
            return False
    return True


@helper
def nearest_point(
    mesh: Mesh, x: float, y: float, level: int, within_m: float
) -> tuple[int, float, float]:
    """The nearest cell on a level (or `ANY_LEVEL`) and the nearest point in it; or -1."""
    best, best_x, best_y, best_m = -1, x, y, within_m
    first_column = max(int((x - within_m - mesh.west) // TILE_M), 0)
    last_column = min(int((x + within_m - mesh.west) // TILE_M), mesh.columns - 1)
    first_row = max(int((y - within_m - mesh.south) // TILE_M), 0)
    last_row = min(int((y + within_m - mesh.south) // TILE_M), mesh.rows - 1)
    for row in range(first_row, last_row + 1):
        for tile in range(row * mesh.columns + first_column, row * mesh.columns + last_column + 1):
            for cell in range(mesh.tile_cells[tile, 0], mesh.tile_cells[tile, 1]):
                if level != ANY_LEVEL and mesh.cells[cell]["level"] != level:
                    continue
                if contains(mesh, cell, x, y):
                    return cell, x, y
                first = mesh.cells[cell]["first_edge"]
                for index in range(first, first + mesh.cells[cell]["edge_count"]):
                    if mesh.edges[index]["neighbour"] == WALL:
                        near_x, near_y = closest_on(mesh.edges[index], x, y)
                        gap_m = length(near_x - x, near_y - y)
                        if gap_m < best_m:
                            best, best_x, best_y, best_m = cell, near_x, near_y, gap_m
    return best, best_x, best_y


@helper
def raycast(
    mesh: Mesh, cell: int, x0: float, y0: float, x1: float, y1: float
) -> tuple[float, int, int, int]:
    """Walk straight from a point in `cell`.

    Returns the share of the way covered, the cell reached, the wall edge that was hit (or -1),
    and a bit for each surface crossed.
    """
    surfaces = 0
    for _ in range(_MOST_CELLS_CROSSED):
        surfaces |= 1 << mesh.cells[cell]["surface"]
        leaves_at, leaves_by, leaves_miss = 2.0, -1, 0.0
        first = mesh.cells[cell]["first_edge"]
        for index in range(first, first + mesh.cells[cell]["edge_count"]):
            edge = mesh.edges[index]
            after = side_of(edge, x1, y1)
            if after >= -_ON_EDGE:
                continue
            before = max(side_of(edge, x0, y0), 0.0)
            share = before / (before - after)
            if share > leaves_at + _ON_EDGE:
                continue
            # Collinear edges, and the two at a corner, are left at once: take the one really
            # crossed, and at a corner the way through rather than the wall.
            x, y = x0 + (x1 - x0) * share, y0 + (y1 - y0) * share
            near_x, near_y = closest_on(edge, x, y)
            miss = abs(near_x - x) + abs(near_y - y) + _ON_EDGE * (edge["neighbour"] == WALL)
            if share < leaves_at - _ON_EDGE or miss < leaves_miss:
                leaves_at, leaves_by, leaves_miss = share, index, miss
        if leaves_by < 0:
            return 1.0, cell, -1, surfaces
        if mesh.edges[leaves_by]["neighbour"] == WALL:
            return leaves_at, cell, leaves_by, surfaces
        cell = mesh.edges[leaves_by]["neighbour"]
    return leaves_at, cell, leaves_by, surfaces


@kernel
def snap(mesh: Mesh, x: float, y: float, level: int, within_m: float) -> tuple[int, float, float]:
    """`nearest_point`, for Python to call."""
    return nearest_point(mesh, x, y, level, within_m)
