"""Ways to look at a mesh that share no code with what builds it."""

import numpy as np
import shapely

from vw_runtime.city.tiles.format import PERSON
from vw_runtime.navigation.mesh import TILE_M
from vw_runtime.navigation.overlay import Mesher, Overlay


def mesh_of(city, profile=PERSON, **changes):
    return Mesher(city, profile, {}).mesh(Overlay(**changes))


def live_cells(mesh):
    return np.array([cell for span in mesh.tile_cells.tolist() for cell in range(*span)])


def edges_of(mesh, cell):
    first, count = mesh.cells[cell][["first_edge", "edge_count"]].tolist()
    return mesh.edges[first : first + count].tolist()


def polygon_of(mesh, cell):
    return shapely.Polygon([edge[:2] for edge in edges_of(mesh, cell)])


def floor_of(mesh, level=0):
    cells = [cell for cell in live_cells(mesh) if mesh.cells["level"][cell] == level]
    return shapely.union_all([polygon_of(mesh, cell) for cell in cells])


def cell_at(mesh, x, y, level=0):
    """Its row of `mesh.cells`, or None."""
    tile = int((y - mesh.south) // TILE_M * mesh.columns + (x - mesh.west) // TILE_M)
    for cell in range(*mesh.tile_cells[tile]):
        if mesh.cells["level"][cell] == level and shapely.intersects_xy(
            polygon_of(mesh, cell), x, y
        ):
            return mesh.cells[cell]
    return None


def joined(mesh, one, other):
    return cell_at(mesh, *one)["piece"] == cell_at(mesh, *other)["piece"]


def assert_sound(mesh):
    """Cells are convex, edges are shared whole, and pieces are exactly what is connected."""
    edges = {cell: edges_of(mesh, cell) for cell in live_cells(mesh).tolist()}
    for cell, own in edges.items():
        for (x0, y0, x1, y1, across), (x, y, x2, y2, _) in zip(own, own[1:] + own[:1], strict=True):
            assert (x1, y1) == (x, y) != (x0, y0)
            assert (x1 - x0) * (y2 - y1) - (y1 - y0) * (x2 - x1) >= -1e-7
            assert across == -1 or (x1, y1, x0, y0, cell) in edges[across]
    unseen, pieces, piece_of = set(edges), [], mesh.cells["piece"].tolist()
    while unseen:
        reached = [unseen.pop()]
        for cell in reached:
            onward = {edge[4] for edge in edges[cell]} & unseen
            unseen -= onward
            reached += onward
        (piece,) = {piece_of[cell] for cell in reached}
        pieces.append(piece)
    assert len(set(pieces)) == len(pieces)
