"""How signals and crossings show themselves."""

from collections.abc import Iterator

import numpy as np

from vw_runtime.city.graph import distances
from vw_runtime.city.model import City, Flags
from vw_runtime.core.display import Inspector, Overlay, Shape
from vw_runtime.core.jit import Floats, Ints
from vw_runtime.core.world import World
from vw_runtime.motion.bodies import PLAYER, Bodies
from vw_runtime.motion.driving.conditions import AMBER, DARK, GREEN
from vw_runtime.motion.driving.crossings import Crossings
from vw_runtime.motion.driving.crossings_map import HALF_WIDTH_M, lane_points
from vw_runtime.motion.driving.signals import Signals

_WITHIN_M = 300.0  # Of a player.
_MARK_BACK_M = 1.5


def _stop_lines(city: City) -> tuple[Ints, Ints, Floats, Floats]:
    """For each lane that ends at signals: its junction, its green stages, its end and its way."""
    graph = city.roads
    turns = graph.lanes[graph.lanes["junction"] >= 0]
    turns = turns[graph.junctions["stages"][turns["junction"]] > 0]
    lanes, first, lane_of = np.unique(turns["source"], return_index=True, return_inverse=True)
    green = np.zeros(len(lanes), np.int64)
    np.bitwise_or.at(green, lane_of, turns["green"])
    end_m = graph.lanes["length_m"][lanes]
    end, before = (np.column_stack(lane_points(graph, lanes, end_m - m)[:2]) for m in (0.0, 0.5))
    return turns["junction"][first], green, end, (end - before) / distances(before, end)[:, None]


def _near_a_player(world: World, points: Floats) -> Flags:
    rows = world.get(Bodies).rows
    near = np.zeros(len(points), np.bool_)
    for player in rows[rows["kind"] == PLAYER][["x", "y"]].tolist():
        near |= distances(points, np.array(player)) < _WITHIN_M
    return near


def _signals(world: World) -> Iterator[Shape]:
    junction, green, end, way = world.get(City).derived(_stop_lines)
    lights = world.get(Signals).conditions(world).lights[junction]
    aspect, theirs = lights["aspect"], (green >> lights["stage"]) & 1 == 1
    going, stopping, dark = theirs & (aspect == GREEN), theirs & (aspect == AMBER), aspect == DARK
    near, across = _near_a_player(world, end), way[:, ::-1] * (-HALF_WIDTH_M, HALF_WIDTH_M)
    tip = end + way * _MARK_BACK_M
    for arrow in np.stack([end - across, tip, end + across], axis=1)[going & near].tolist():
        yield Shape("line", "green (arrow)", arrow)
    bars, marks = np.stack([end - across, end + across], axis=1), end - way * _MARK_BACK_M
    red = ~(going | stopping | dark)
    for style, shown in (("amber (bar and dot)", stopping), ("red (bar)", red)):
        for bar in bars[shown & near].tolist():
            yield Shape("line", style, bar)
    yield Shape("dot", "amber (bar and dot)", marks[stopping & near].tolist())
    yield Shape("cross", "dark (cross)", end[dark].tolist())


def _closed_roads(world: World) -> Iterator[Shape]:
    graph = world.get(City).roads
    for lane in graph.lanes[graph.roads["first_lane"][world.get(Signals).closed]]:
        points = graph.points[lane["first_point"] : lane["first_point"] + lane["point_count"]]
        yield Shape("line", "closed road", points[["x", "y"]].tolist())


def _waiting(world: World) -> dict[str, dict[str, str]]:
    return {
        name: {"waiting": wait.name.lower().replace("_", " ")}
        for name, wait in world.get(Crossings).waiting(world).items()
    }


DISPLAY = (
    Overlay(
        "signals",
        f"Each stop line's light, within {_WITHIN_M:g} m of a player.",
        {
            "green (arrow)": "green",
            "amber (bar and dot)": "orange",
            "red (bar)": "red",
            "dark (cross)": "ink",
        },
        _signals,
    ),
    Overlay(
        "closures",
        "Roads that nothing may enter.",
        {"closed road": "red"},
        _closed_roads,
        version=lambda world: world.get(Signals).closures,
    ),
    Inspector("kerb", _waiting, every_s=1.0),
)
