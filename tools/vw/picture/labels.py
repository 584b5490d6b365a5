"""Names people, shapes and a few places, the most important first, so that no two overlap."""

import collections

import numpy as np

from vw.picture import palette
from vw.picture.canvas import Canvas
from vw.picture.figures import figure_radius
from vw.picture.layers import label_spots
from vw.picture.scene import Scene
from vw_runtime.city.model import City, Floats

_LANDMARKS = ("stadium", "station", "square", "park", "police", "hospital", "worship", "school")
_MOST_PLACES = 16
_MOST_OF_A_KIND = 4
_PLACES_APART = 220  # In units, so that names spread over the picture.
_MINOR_PLACES_WITHIN_M = 400.0  # A wider view names only landmarks.


def draw_labels(canvas: Canvas, scene: Scene) -> None:
    named = [figure for figure in scene.people if figure.label]
    points = canvas.place(np.reshape([(figure.x, figure.y) for figure in named], (-1, 2)))
    for figure, point in zip(named, points, strict=True):
        gap = figure_radius(canvas, figure) * 1.5 + 4 * canvas.unit
        # A name that lay over the next figure would be read as theirs.
        across, down = (points - point).T / canvas.unit
        side = -1 if np.any((across > 0) & (across < 60) & (np.abs(down) < 14)) else 1
        _label_beside(canvas, point, gap, figure.label, 14, side)
    for shape in (shape for layer in scene.layers for shape in layer.shapes):
        if shape.label and len(shape.points):
            spots = canvas.place(label_spots(shape))
            for spot in spots[canvas.shows(spots, spots)]:
                if shape.form in ("dot", "cross"):
                    _label_beside(canvas, spot, 8 * canvas.unit, shape.label, 12)
                elif _label(canvas, spot, shape.label, 12, palette.INK):
                    break


def label_places(canvas: Canvas, city: City, scene: Scene) -> None:
    is_close = canvas.size / canvas.metre / 2 <= _MINOR_PLACES_WITHIN_M
    ranks = {kind: rank for rank, kind in enumerate(_LANDMARKS)}
    places = [place for place in city.places if place.name and (is_close or place.kind in ranks)]
    places.sort(key=lambda place: (ranks.get(place.kind, len(ranks)), place.kind != "street"))
    points = canvas.place(np.reshape([(place.x, place.y) for place in places], (-1, 2)))
    crowd = canvas.place(np.reshape([(each.x, each.y) for each in scene.people], (-1, 2)))
    named: dict[str, Floats] = {}
    kinds: collections.Counter[str] = collections.Counter()
    for index in np.flatnonzero(canvas.shows(points, points)):
        place, point = places[index], points[index]
        if kinds[place.kind] == _MOST_OF_A_KIND:
            continue
        size = 14 if place.kind in ranks else 12
        apart = _PLACES_APART * canvas.unit / (2 if place.kind in ranks else 1)
        if place.name in named or any(np.linalg.norm(point - p) < apart for p in named.values()):
            continue
        spot = _emptiest(canvas, point, crowd)
        if _label(canvas, spot, place.name, size, palette.SOFT_INK):
            named[place.name] = point
            kinds[place.kind] += 1
        if len(named) == _MOST_PLACES:
            return


def _emptiest(canvas: Canvas, point: Floats, crowd: Floats) -> Floats:
    """The point, or one just above or below it if a name there would hide fewer people."""
    spots = point + np.array([(0, 0), (0, -22), (0, 22)]) * canvas.unit
    hidden = (np.abs(crowd - spots[:, None]) < np.array([55, 14]) * canvas.unit).all(axis=2)
    return np.asarray(spots[hidden.sum(axis=1).argmin()])


def _label_beside(
    canvas: Canvas, point: Floats, gap: float, words: str, size: float, side: int = 1
) -> None:
    """On the right if `side` is 1 and on the left if it is -1, or else wherever there is room."""
    across = side * (gap + canvas.fitted(words, size, 260 * canvas.unit)[1] / 2)
    up = gap + 8 * canvas.unit
    clear = up + 2.0 * size * canvas.unit  # Of a name that is there already.
    for shift in ((across, 0), (-across, 0), (0, -up), (0, up), (0, -clear), (0, clear)):
        if _label(canvas, point + shift, words, size, palette.INK):
            return


def _label(canvas: Canvas, centre: Floats, words: str, size: float, colour: str) -> bool:
    text, width = canvas.fitted(words, size, 260 * canvas.unit)
    x, y = centre.tolist()
    across, up = width / 2 + 3 * canvas.unit, 0.7 * size * canvas.unit
    is_free = canvas.claim((x - across, y - up, x + across, y + up))
    if is_free:
        canvas.write(x - width / 2, y, text, size, colour, halo=2)
    return is_free
