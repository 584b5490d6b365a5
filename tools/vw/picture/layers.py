"""Paints overlays. It knows the forms of shapes, and nothing of what they stand for."""

import numpy as np

from vw.picture import palette
from vw.picture.canvas import Canvas
from vw.picture.furniture import Key
from vw.picture.scene import Marks
from vw_runtime.city.model import Floats
from vw_runtime.core.display import Shape
from vw_runtime.core.maths import clamp

_FILL = {"area": 0.2, "sector": 0.16, "cell": 0.6}
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])
_MARK_UNITS = 4.5


def draw_layer(canvas: Canvas, layer: Marks) -> list[Key]:
    for shape in layer.shapes:
        if len(shape.points):
            _draw_shape(canvas, shape, palette.OVERLAY[layer.styles[shape.style]])
    return [
        Key(palette.OVERLAY[colour], style, layer.name, layer.forms[style])
        for style, colour in layer.styles.items()
        if style in layer.forms
    ]


def _draw_shape(canvas: Canvas, shape: Shape, colour: str) -> None:
    def faded(opacity: float) -> str:
        return f"{colour}{round(255 * opacity * clamp(shape.strength, 0.0, 1.0)):02x}"

    points, mark = canvas.place(shape.points), _MARK_UNITS * canvas.unit
    if shape.form in ("line", "area"):
        outlines = [np.concatenate([points, points[:1]]) if shape.form == "area" else points]
        if len(points) < 2 or not canvas.shows(points.min(axis=0), points.max(axis=0)):
            return
    else:
        reach = mark if shape.form in ("dot", "cross") else shape.radius_m * canvas.metre
        points = points[canvas.shows(points - reach, points + reach)]
        if shape.form == "dot":
            for x, y in points.tolist():
                canvas.disc(x, y, 0.7 * mark, faded(0.9))
            return
        outlines = [point + reach * each for point in points for each in _outlines(shape)]
    width = (1.8 if shape.form in ("line", "cross") else 1.2) * canvas.unit
    for outline in outlines:
        if shape.form in _FILL:
            canvas.fill([outline], faded(_FILL[shape.form]))
        if shape.form != "cell":
            canvas.pen.line(outline.ravel().tolist(), faded(0.85), round(width))


def _outlines(shape: Shape) -> list[Floats]:
    """About the origin, reaching 1, with y down."""
    if shape.form == "cross":
        return [0.8 * _SQUARE[[0, 2]], 0.8 * _SQUARE[[1, 3]]]
    if shape.form == "cell":
        return [1.0 * _SQUARE]
    if shape.form == "circle":
        return [arc(0.0, -360.0, 180)]
    edge = arc(shape.spread / 2 - shape.facing, -shape.spread, 90)
    inner = edge[::-1] * shape.inner_m / max(shape.radius_m, 1e-9)
    return [np.concatenate([edge, inner, edge[:1]])]


def arc(start: float, sweep: float, steps: int) -> Floats:
    angles = np.radians(np.linspace(start, start + sweep, steps + 1))
    return np.column_stack([np.cos(angles), np.sin(angles)])


def label_spots(shape: Shape) -> Floats:
    """Where a shape's label may go, in metres, the best first."""
    points = np.asarray(shape.points, np.float64)
    if shape.form in ("circle", "sector"):
        middle = shape.facing if shape.form == "sector" else 90.0
        along = np.concatenate([arc(middle, side * shape.spread / 2, 6) for side in (1, -1)])
        return np.asarray(points[0] + shape.radius_m * along)
    return points.mean(axis=0, keepdims=True) if shape.form in ("line", "area") else points[:1]
