"""How movement shows itself: where the near are going, and how closely people are packed."""

from collections.abc import Iterator

import numpy as np

from vw_runtime.city.model import City
from vw_runtime.core.display import Overlay, Shape
from vw_runtime.core.world import World
from vw_runtime.motion.bodies import ERRAND, FREE, NEAR, PLAYER, SCRIPT, Bodies
from vw_runtime.motion.walking import Walking

_CELL_M = 3.0
_LEAST_PER_M2 = {"over 0.3 a m²": 0.3, "over 1 a m²": 1.0, "over 2 a m²": 2.0}


def _paths(world: World) -> Iterator[Shape]:
    rows, walking = world.get(Bodies).rows, world.get(Walking)
    graph, legs = world.get(City).graph, walking.legs.links
    matters = (rows["tier"] == NEAR) | (rows["kind"] == PLAYER) | (rows["owner"] == SCRIPT)
    columns = rows[["mode", "route_first", "route_end", "link", "leg"]]
    for mode, first, end, link, leg in columns[matters & (rows["kind"] != FREE)].tolist():
        if end - first > 1:
            yield Shape("line", "route", walking.routes.points[first:end, :2].tolist())
        if mode == ERRAND and leg > 0:
            links = graph.links[[link, *legs[leg : leg + np.argmax(legs[leg:] < 0)]]]
            nodes = graph.nodes[[links["start"][0], *links["end"]]]
            yield Shape("line", "errand", nodes[["x", "y"]].tolist())


def _density(world: World) -> Iterator[Shape]:
    rows = world.get(Bodies).rows
    present = rows["kind"] != FREE
    east, north = (rows[axis][present] // _CELL_M for axis in "xy")
    cells, counts = np.unique(east + 1j * north, return_counts=True)  # Quicker than by rows.
    middles = (np.column_stack([cells.real, cells.imag]) + 0.5) * _CELL_M
    bands = np.digitize(counts / (_CELL_M * _CELL_M), list(_LEAST_PER_M2.values()))
    for band, style in enumerate(_LEAST_PER_M2, 1):
        yield Shape("cell", style, middles[bands == band].tolist(), _CELL_M / 2)


DISPLAY = (
    Overlay(
        "paths",
        "The routes and errands of players, actors and the near.",
        {"route": "blue", "errand": "purple"},
        _paths,
    ),
    Overlay(
        "density",
        f"People to a square metre, in {_CELL_M:g} m cells.",
        dict(zip(_LEAST_PER_M2, ("yellow", "orange", "red"), strict=True)),
        _density,
        every_s=2.0,
    ),
)
