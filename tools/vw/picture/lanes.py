"""Paints the lane graph, with a dot at the end of each road's lane to show its direction."""

from collections import Counter

import numpy as np

from vw.picture import palette
from vw.picture.canvas import Canvas
from vw.picture.furniture import Key
from vw_runtime.city.model import City
from vw_runtime.city.roads.lines import LANE_COLOURS, lane_lines
from vw_runtime.city.roads.model import NONE


def draw_lanes(canvas: Canvas, city: City) -> list[Key]:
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
