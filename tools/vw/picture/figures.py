"""Paints props, trails, people and vehicles."""

import collections

import numpy as np

from vw.display.signs import SIGNS, Sign
from vw.picture import palette
from vw.picture.canvas import Canvas
from vw.picture.furniture import Key
from vw.picture.scene import Figure, Scene
from vw_runtime.city.model import Floats
from vw_runtime.core.maths import clamp, direction

_EMPHASIS = {"player": 1.6, "actor": 1.3, "far": 0.8}
_TRAILS_REACH_M = 60.0
_SIGN_SIZE, _IN_SIGN_SIZE = 1.9, 0.65  # Of a figure's radius.


def draw_props(canvas: Canvas, scene: Scene) -> list[Key]:
    """Squares, so that nobody takes them for people."""
    half = clamp(0.6 * canvas.metre, 1.2 * canvas.unit, 4 * canvas.unit)
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * half
    keys = []
    for group, colour in palette.PROPS.items():
        if own := [(prop.x, prop.y) for prop in scene.props if prop.group == group]:
            centres = canvas.place(own)
            for centre in centres[canvas.shows(centres - half, centres + half)]:
                canvas.fill([centre + square], colour)
            keys.append(Key(colour, f"{group} props", f"{len(own):,}", "cell"))
    return keys


def draw_people(canvas: Canvas, scene: Scene, colours: dict[str, str]) -> list[Key]:
    """The legend counts everyone in the scene, in view or not."""
    for trail in scene.trails:
        if len(trail.points) > 1 and canvas.nears(*trail.points[-1], _TRAILS_REACH_M):
            colour = colours[trail.group] + "b0"
            canvas.stroke(canvas.place(trail.points), 1.5 * canvas.unit, colour, capped=False)
    near = (each for each in scene.people if canvas.nears(each.x, each.y, each.length_m + 1))
    rank = {group: index for index, group in enumerate(colours)}
    for figure in sorted(near, key=lambda figure: -rank[figure.group]):
        draw = _draw_vehicle if figure.group == "vehicle" else _draw_figure
        draw(canvas, figure, colours[figure.group])
    counts = collections.Counter(figure.group for figure in scene.people)
    counts.update(sign.name for figure in scene.people for sign in figure.signs)
    return [
        Key(colour, group, f"{counts[group]:,}", "cell" if group == "vehicle" else "dot")
        for group, colour in colours.items()
    ] + [
        Key(palette.OVERLAY[sign.colour], sign.name, f"{count:,}", outline=sign.outline)
        for sign in SIGNS
        if (count := counts[sign.name])
    ]


def figure_radius(canvas: Canvas, figure: Figure) -> float:
    """True to life when close enough, and never too small to see."""
    symbol = clamp(1.3 * canvas.metre, 2.4 * canvas.unit, 4.5 * canvas.unit)
    return max(symbol * _EMPHASIS.get(figure.group, 1.0), 0.25 * canvas.metre)


def _draw_vehicle(canvas: Canvas, figure: Figure, colour: str) -> None:
    """A rectangle of its true size, if that can be seen, with a windscreen towards the front."""
    centre = canvas.place((figure.x, figure.y))
    half_length = max(figure.length_m / 2 * canvas.metre, 3.5 * canvas.unit)
    half_width = max(figure.width_m / 2 * canvas.metre, 1.7 * canvas.unit)
    axes = np.array([direction(figure.heading + turn) for turn in (0, 90)]) * (1, -1)
    edge, screen = 0.9 * canvas.unit, half_length - 0.9 * half_width
    for back, front, side, paint in (
        (-half_length - edge, half_length + edge, half_width + edge, palette.WHITE),
        (-half_length, half_length, half_width, colour),
        (screen - 0.5 * half_width, screen, 0.8 * half_width, palette.WATER),
    ):
        corners = np.array([(back, -side), (front, -side), (front, side), (back, side)])
        canvas.fill([centre + corners @ axes], paint)


def _draw_sign(canvas: Canvas, centre: Floats, reach: float, sign: Sign) -> None:
    corners = centre + reach * np.array([*sign.outline, sign.outline[0]])
    canvas.stroke(corners, 1.8 * canvas.unit, palette.WHITE)
    canvas.fill([corners], palette.OVERLAY[sign.colour])


def _draw_figure(canvas: Canvas, figure: Figure, colour: str) -> None:
    """A drop that points where the person faces, on the signs of what they are doing."""
    centre, radius = canvas.place((figure.x, figure.y)), figure_radius(canvas, figure)
    for sign in figure.signs:
        _draw_sign(canvas, centre, radius * _SIGN_SIZE, sign)
    if any(sign.covers for sign in figure.signs):
        return
    radius *= _IN_SIGN_SIZE if figure.signs else 1.0
    turns = np.array([direction(figure.heading + turn) for turn in (-55, 0, 55)]) * (1, -1)
    for size, paint in ((radius + 0.9 * canvas.unit, palette.WHITE), (radius, colour)):
        canvas.disc(centre[0], centre[1], size, paint)
        if radius > 3 * canvas.unit:
            canvas.fill([centre + turns * size * np.array([[1.0], [1.75], [1.0]])], paint)
