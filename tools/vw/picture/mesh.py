"""Paints the navmesh: each cell by its surface, with walls and unreachable pieces marked."""

from typing import TYPE_CHECKING

import numpy as np

from vw.picture import palette
from vw.picture.canvas import Canvas
from vw.picture.furniture import Key
from vw_runtime.city.model import Surface

if TYPE_CHECKING:
    from vw_runtime.navigation.mesh import Mesh


def draw_mesh(canvas: Canvas, mesh: "Mesh") -> list[Key]:
    """Lower levels first. Returns a key for each surface shown."""
    live = np.flatnonzero(mesh.cells["piece"] >= 0)
    if not len(live):
        return []
    main_piece = np.bincount(mesh.cells["piece"][live]).argmax()
    starts = canvas.place(np.column_stack([mesh.edges["x0"], mesh.edges["y0"]]))
    near = starts[mesh.cells["first_edge"][live]]
    live = live[canvas.shows(near - 45 * canvas.metre, near + 45 * canvas.metre)]
    cells = mesh.cells[live[np.argsort(mesh.cells["level"][live], kind="stable")]]
    is_wall, shown = (mesh.edges["neighbour"] < 0).tolist(), {}
    for first, count, surface, level, _, piece, _ in cells.tolist():
        name = Surface(surface).name.lower().replace("_", " ") if piece == main_piece else "cut off"
        shown[name] = palette.MESH[name]
        ring = starts[[*range(first, first + count), first]]
        canvas.fill([ring], shown[name] + ("ff" if level == 0 else "c0"))
        wall = palette.INK if level == 0 else palette.LINK if level > 0 else palette.WARNING
        for side in range(count if canvas.metre > 2 * canvas.unit else 0):
            width, colour = (1.0, wall) if is_wall[first + side] else (0.4, palette.CELL_EDGE)
            canvas.stroke(ring[side : side + 2], width * canvas.unit, colour, capped=False)
    return [Key(colour, name, "") for name, colour in palette.MESH.items() if name in shown]
