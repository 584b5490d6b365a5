"""Paints the pavement graph and the lane graph, for looking at a bake."""

from collections import Counter

import numpy as np

from vw.picture import palette
from vw.picture.canvas import Canvas
from vw.picture.furniture import Key
from vw_runtime.city.model import City
from vw_runtime.city.roads.lines import LANE_COLOURS, lane_lines
from vw_runtime.city.roads.model import NONE


def draw_graph(canvas: Canvas, city: City) -> list[Key]:
    nodes, links = city.graph.nodes, city.graph.links
    points = canvas.place(np.column_stack([nodes["x"], nodes["y"]]))
    once = links[links["start"] < links["end"]]
    legs = np.stack([points[once["start"]], points[once["end"]]], axis=1)
    cut_off = nodes["component"][once["start"]] > 0
    shown = canvas.shows(legs.min(axis=1), legs.max(axis=1))
    width = min(canvas.metre, canvas.unit)
    for leg in legs[shown & ~cut_off]:
        canvas.stroke(leg, width, palette.LINK)
    for leg in legs[shown & cut_off]:
        canvas.stroke(leg, 2 * canvas.unit, palette.WARNING)
    doors = canvas.place(np.column_stack([city.doors["x"], city.doors["y"]]))
    steps = city.doors["node"][canvas.shows(doors, doors)]
    for door, step in zip(doors[canvas.shows(doors, doors)], steps, strict=True):
        colour = palette.WARNING if nodes["component"][step] else palette.DOOR
        canvas.disc(door[0], door[1], min(1.2 * canvas.metre, 3 * canvas.unit), colour)
    return [
        Key(
            palette.LINK, "connected", f"{once['length_m'][~cut_off].sum() / 1000:,.1f} km", "line"
        ),
        Key(
            palette.WARNING, "cut off", f"{once['length_m'][cut_off].sum() / 1000:,.1f} km", "line"
        ),
        Key(palette.DOOR, "doors", f"{len(doors):,}"),
    ]


def draw_lanes(canvas: Canvas, city: City) -> list[Key]:
    """A dot at the end of each road's lane shows its direction."""
    lanes, counts = city.roads.lanes, Counter[str]()
    colours = {style: palette.OVERLAY[colour] for style, colour in LANE_COLOURS.items()}
    lines = lane_lines(city.roads, np.arange(len(lanes)))
    for (style, points), junction in zip(lines, lanes["junction"].tolist(), strict=True):
        counts[style] += 1
        placed = canvas.place(points)
        canvas.stroke(placed, min(canvas.metre, canvas.unit), colours[style])
        if junction == NONE:
            canvas.disc(placed[-1, 0], placed[-1, 1], 0.8 * canvas.metre, colours[style])
    return [
        Key(colours[each], each, f"{counts[each]:,}", "line") for each in colours if counts[each]
    ]
