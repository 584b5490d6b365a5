"""The navmesh as kernels see it: convex cells, each edge a wall or shared whole with one neighbour.

The mesh is already eroded by the agent's radius, so an agent is a point on it. Tile borders, the
ends of bridges and tunnels, and open doors are all ordinary shared edges.
"""

from typing import NamedTuple

import numpy as np

from vw_runtime.city.tiles import format as tile_format
from vw_runtime.core.jit import Ints, Table

TILE_M = tile_format.TILE_M
WALL = -1

CELL = np.dtype(
    [
        ("first_edge", "i8"),
        ("edge_count", "i8"),
        ("surface", "i8"),
        ("level", "i8"),
        ("tile", "i8"),
        ("piece", "i8"),  # Cells that can reach each other have the same number.
        ("door", "i8"),  # The door whose doorway this cell is, or -1.
    ]
)
# A cell's edges run anticlockwise, so its inside is on their left. Some may be collinear.
EDGE = np.dtype([("x0", "f8"), ("y0", "f8"), ("x1", "f8"), ("y1", "f8"), ("neighbour", "i8")])


class Mesh(NamedTuple):
    """Tiles are numbered row by row. A cell that no tile lists is dead, and no edge leads to it."""

    west: float  # A multiple of TILE_M, as is `south`.
    south: float
    columns: int
    rows: int
    tile_cells: Ints  # (tiles, 2): the range of each tile's cells, on all levels.
    cells: Table
    edges: Table
