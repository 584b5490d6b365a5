"""How driving shows itself: who has claimed which turn, and what each vehicle brakes for."""

from collections.abc import Iterator

import numpy as np

from vw_runtime.city.model import City
from vw_runtime.core.display import Inspector, Overlay, Shape
from vw_runtime.core.world import World
from vw_runtime.motion.driving.fleet import LANE, Fleet
from vw_runtime.motion.driving.scene import BRAKING_FOR
from vw_runtime.motion.driving.system import Driving


def _claims(world: World) -> Iterator[Shape]:
    rows, graph = world.get(Fleet).rows, world.get(City).roads
    for row in np.flatnonzero(rows["guide"] == LANE).tolist():
        here, cleared, wished = rows[["here", "cleared", "wished"]][row].tolist()
        for step in range(here, max(cleared, wished) + 1):
            lane = graph.lanes[world.get(Driving).paths[row, step]["lane"]]
            if lane["source"] >= 0:
                points = graph.points[lane["first_point"] :][: lane["point_count"]]
                style = "claimed" if step <= cleared else "wished for"
                yield Shape("line", style, points[["x", "y"]].tolist())


def _rows(world: World) -> dict[str, dict[str, str]]:
    fleet = world.get(Fleet)
    rows = np.flatnonzero((fleet.rows["guide"] == LANE) & (fleet.rows["braking_for"] != 0))
    return {
        fleet.names[row]: {"braking for": BRAKING_FOR[fleet.cells.braking_for[row]]}
        for row in rows.tolist()
    }


DISPLAY = (
    Overlay(
        "claims",
        "The turns that vehicles have claimed, and those that they wish for.",
        {"claimed": "green", "wished for": "orange"},
        _claims,
    ),
    Inspector("driving", _rows, every_s=1.0),
)
