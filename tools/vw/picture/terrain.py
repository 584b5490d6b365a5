"""Paints the city itself: ground, water, streets, rails, buildings and bridges."""

import attrs
import numpy as np

from vw.picture import palette
from vw.picture.canvas import Canvas
from vw_runtime.city.graph import distances
from vw_runtime.city.model import City, Floats, Shapes, Surface
from vw_runtime.city.tiles.changes import Changes

_AREA_COLOURS = {
    Surface.WATER: palette.WATER,
    Surface.GRASS: palette.GRASS,
    Surface.ROAD: palette.ROAD,
    Surface.PLATFORM: palette.PLATFORM,
    Surface.RAIL: palette.BALLAST,
    Surface.BARRIER: palette.BARRIER,
}
_GREENS = {
    "wood": palette.WOOD,
    "forest": palette.WOOD,
    "pitch": palette.WOOD,
    "grassland": palette.FIELD,
    "garden": palette.GARDEN,
}
_WALKWAYS = (Surface.PAVEMENT, Surface.FOOTWAY, Surface.STEPS, Surface.PLATFORM, Surface.QUAY_EDGE)
_HALF_GAUGE_M = 0.72


@attrs.frozen(eq=False)
class _Seen:
    """A shape that reaches into the picture, in pixels."""

    index: int
    rings: list[Floats]
    surface: Surface
    level: int
    width: float
    tags: dict[str, str]


def draw_city(canvas: Canvas, city: City, changes: Changes) -> None:
    areas, lines = _in_view(canvas, city.areas), _in_view(canvas, city.lines)
    lines = [line for line in lines if line.index not in changes.breached]
    buildings = _in_view(canvas, city.buildings)
    _draw_level(canvas, areas, lines, 0)
    for plot in (each for each in buildings if each.index in changes.demolished):
        canvas.fill(plot.rings, palette.PAVING)
    _draw_buildings(canvas, [each for each in buildings if each.index not in changes.demolished])
    _draw_tunnels(canvas, [line for line in lines if line.level < 0])
    for level in sorted({shape.level for shape in areas + lines if shape.level > 0}):
        for line in lines:
            if line.level == level:
                width = line.width + 2 * max(0.5 * canvas.metre, 0.6 * canvas.unit)
                canvas.stroke(line.rings[0], width, palette.PARAPET, capped=False)
        _draw_level(canvas, areas, lines, level)


def _in_view(canvas: Canvas, shapes: Shapes) -> list[_Seen]:
    """The largest first, so that a pond is painted after its park."""
    if not len(shapes):
        return []
    rows, placed = shapes.rows, attrs.evolve(shapes, points=canvas.place(shapes.points))
    firsts, widths = shapes.ring_starts[rows["first_ring"]], rows["width_m"] * canvas.metre
    low = np.minimum.reduceat(placed.points, firsts) - widths[:, None]
    high = np.maximum.reduceat(placed.points, firsts) + widths[:, None]
    order = np.argsort(-(high - low).prod(axis=1), kind="stable")
    surfaces, levels = rows["surface"].tolist(), rows["level"].tolist()
    return [
        _Seen(i, placed.rings(i), Surface(surfaces[i]), levels[i], float(widths[i]), shapes.tags[i])
        for i in order[canvas.shows(low, high)[order]].tolist()
    ]


def _draw_level(canvas: Canvas, areas: list[_Seen], lines: list[_Seen], level: int) -> None:
    def strokes(surfaces: tuple[Surface, ...], colour: str) -> None:
        for line in lines:
            if line.surface in surfaces:
                canvas.stroke(line.rings[0], line.width, colour, capped=level == 0)

    areas = [area for area in areas if area.level == level]
    lines = [line for line in lines if line.level == level]
    for area in areas:
        _draw_area(canvas, area)
    strokes((Surface.WATER,), palette.WATER)
    strokes((Surface.RAIL,), palette.BALLAST)
    strokes((*_WALKWAYS, Surface.CROSSING), palette.PAVING)
    strokes((Surface.ROAD,), palette.ROAD)
    for line in lines:
        if line.surface is Surface.RAIL:
            _draw_rails(canvas, line.rings[0])
        elif line.surface is Surface.BARRIER and canvas.metre > 0.5 * canvas.unit:
            canvas.stroke(line.rings[0], max(line.width, 0.6 * canvas.unit), palette.BARRIER)
        elif line.surface is Surface.CROSSING and canvas.metre > 1.5 * canvas.unit:
            _draw_bars(canvas, line, 1.1, palette.PAVING)
        elif line.surface is Surface.STEPS and canvas.metre > 3 * canvas.unit:
            _draw_bars(canvas, line, 0.6, palette.KERB)


def _draw_area(canvas: Canvas, area: _Seen) -> None:
    colour = _AREA_COLOURS.get(area.surface, palette.PAVING)
    if area.surface is Surface.GRASS:
        colour = next((_GREENS[value] for value in area.tags.values() if value in _GREENS), colour)
    canvas.fill(area.rings, colour)
    if area.surface is not Surface.GRASS:
        edge = palette.SHORE if area.surface is Surface.WATER else palette.KERB
        for ring in area.rings:
            canvas.stroke(ring, 0.8 * canvas.unit, edge)


def _draw_rails(canvas: Canvas, points: Floats) -> None:
    if canvas.metre < 2.5 * canvas.unit:
        canvas.stroke(points, min(canvas.metre, 1.2 * canvas.unit), palette.RAIL)
        return
    along = np.gradient(points, axis=0)
    aside = _leftward(along) * _HALF_GAUGE_M * canvas.metre
    for rail in (points + aside, points - aside):
        canvas.stroke(rail, 0.7 * canvas.unit, palette.RAIL)


def _draw_bars(canvas: Canvas, line: _Seen, pitch_m: float, colour: str) -> None:
    """Stripes across a line: a zebra crossing, or the treads of steps."""
    for dash in _dashes(canvas, line.rings[0], pitch_m * canvas.metre):
        aside = _leftward(dash[1] - dash[0]) * line.width / 2
        canvas.fill([np.concatenate([dash + aside, dash[::-1] - aside])], colour)


def _dashes(canvas: Canvas, points: Floats, pitch: float) -> Floats:
    """The two ends of each dash in view; dashes and gaps are equally long."""
    along = np.concatenate([[0.0], np.cumsum(distances(points[:-1], points[1:]))])
    marks = np.arange(pitch / 2, along[-1], pitch)[:, None] + (-pitch / 4, pitch / 4)
    dashes = np.stack([np.interp(marks, along, axis) for axis in points.T], axis=-1)
    return np.asarray(dashes[canvas.shows(dashes.min(axis=1), dashes.max(axis=1))])


def _leftward(along: Floats) -> Floats:
    span = np.maximum(np.linalg.norm(along, axis=-1, keepdims=True), 1e-9)
    return np.asarray(along[..., ::-1] * (1, -1) / span)


def _draw_tunnels(canvas: Canvas, lines: list[_Seen]) -> None:
    """Dashed centre lines: at their full width, stacked tunnels would smear the streets above."""
    for line in lines:
        for dash in _dashes(canvas, line.rings[0], 9 * canvas.unit):
            canvas.stroke(dash, 1.2 * canvas.unit, palette.TUNNEL, capped=False)


def _draw_buildings(canvas: Canvas, buildings: list[_Seen]) -> None:
    is_close = canvas.metre > 0.4 * canvas.unit
    if is_close:
        fall = min(1.2 * canvas.metre, 3 * canvas.unit)
        for building in buildings:
            canvas.fill([ring + fall for ring in building.rings], palette.SHADOW)
    for building in buildings:
        roof = palette.ROOFS[building.index * 7919 % 31 % len(palette.ROOFS)]
        canvas.fill(building.rings, roof if is_close else palette.WALL)
        for ring in building.rings if is_close else ():
            canvas.stroke(ring, min(0.5 * canvas.metre, canvas.unit), palette.WALL)
