"""The panels in a picture's corners: caption, legend, scale bar and credit."""

import math
import textwrap

import attrs

from vw.display.signs import Outline
from vw.picture import palette
from vw.picture.canvas import Canvas

_MARGIN = 14
_PADDING = 11
_MOST_CAPTION_LINES = 4
_KEY_HEIGHT = 22


@attrs.frozen
class Key:
    """A line of the legend."""

    colour: str
    name: str
    amount: str
    form: str = "dot"  # Of its symbol, as for a shape,
    outline: Outline = ()  # unless it has this.


def draw_caption(canvas: Canvas, caption: str) -> None:
    """The first line is the title; any others are smaller."""
    unit, y = canvas.unit, (_MARGIN + _PADDING - 3) * canvas.unit
    room = canvas.size - 2 * (_MARGIN + _PADDING) * unit
    rows = []
    for index, paragraph in enumerate(caption.strip().splitlines()):
        size = 14 if index else 19
        for line in textwrap.wrap(paragraph, int(room / (0.56 * size * unit))):
            rows.append((*canvas.fitted(line, size, room), size))
    rows = rows[:_MOST_CAPTION_LINES]
    if not rows:
        return
    right = (_MARGIN + 2 * _PADDING) * unit + max(width for _, width, _ in rows)
    bottom = y + (sum(1.45 * size for _, _, size in rows) + _PADDING - 3) * unit
    canvas.panel((_MARGIN * unit, _MARGIN * unit, right, bottom))
    for text, _, size in rows:
        canvas.write((_MARGIN + _PADDING) * unit, y + 0.72 * size * unit, text, size, palette.INK)
        y += 1.45 * size * unit


def draw_legend(canvas: Canvas, keys: list[Key]) -> None:
    if not keys:
        return
    unit = canvas.unit
    most = max(int(0.7 * canvas.size / unit / _KEY_HEIGHT), 1)
    if len(keys) > most + 1:
        keys = [*keys[:most], Key(palette.WHITE, f"and {len(keys) - most} more", "")]
    names = [canvas.fitted(key.name, 14, 200 * unit) for key in keys]
    amounts = [canvas.fitted(key.amount, 14, 200 * unit) for key in keys]
    widest = max(width for _, width in names) + max(width for _, width in amounts)
    right, bottom = canvas.size - _MARGIN * unit, canvas.size - (_MARGIN + 16) * unit
    left = right - widest - (2 * _PADDING + 38) * unit
    top = bottom - (_KEY_HEIGHT * len(keys) + 14) * unit
    canvas.panel((left, top, right, bottom))
    for row, (key, (name, _), (amount, width)) in enumerate(zip(keys, names, amounts, strict=True)):
        x, y = left + (_PADDING + 6) * unit, top + (_KEY_HEIGHT * row + 18) * unit
        _draw_symbol(canvas, x, y, key)
        canvas.write(x + 15 * unit, y, name, 14, palette.INK)
        canvas.write(right - _PADDING * unit - width, y, amount, 14, palette.SOFT_INK)


def _draw_symbol(canvas: Canvas, x: float, y: float, key: Key) -> None:
    half, width, pen = 5.5 * canvas.unit, round(2 * canvas.unit), canvas.pen
    box = (x - half, y - half, x + half, y + half)
    if key.outline:
        pen.polygon([(x + 1.2 * half * a, y + 1.2 * half * b) for a, b in key.outline], key.colour)
    elif key.form == "dot":
        pen.ellipse(box, key.colour)
    elif key.form == "circle":
        pen.ellipse(box, None, key.colour, width)
    elif key.form == "line":
        pen.line((x - half, y, x + half, y), key.colour, width)
    elif key.form == "cross":
        pen.line(box, key.colour, width)
        pen.line((x - half, y + half, x + half, y - half), key.colour, width)
    else:
        pen.rectangle(box, key.colour + ("" if key.form == "cell" else "50"), key.colour, width)


def scale_bar_m(most_m: float) -> float:
    """The longest of 1, 2, 5, 10, 20... that fits."""
    decade = 10.0 ** math.floor(math.log10(most_m))
    return decade * max(step for step in (1, 2, 5) if step == 1 or decade * step <= most_m)


def draw_scale_bar(canvas: Canvas) -> None:
    unit, length_m = canvas.unit, scale_bar_m(canvas.size / canvas.metre / 6)
    words = f"{length_m / 1000:g} km" if length_m >= 1000 else f"{length_m:g} m"
    text, width = canvas.fitted(words, 13, canvas.size)
    left, y = (_MARGIN + _PADDING) * unit, canvas.size - (_MARGIN + 15) * unit
    right = left + length_m * canvas.metre
    canvas.panel((_MARGIN * unit, y - 15 * unit, right + width + 19 * unit, y + 15 * unit))
    top, bottom = y - 4 * unit, y + 3 * unit
    bar = [(left, top), (left, bottom), (right, bottom), (right, top)]
    canvas.pen.line(bar, palette.INK, round(1.5 * unit))
    canvas.write(right + 8 * unit, y, text, 13, palette.INK)


def draw_credit(canvas: Canvas, credit: str) -> None:
    if credit:
        unit, edge = canvas.unit, canvas.size
        text, width = canvas.fitted(credit, 11, edge - 12 * unit)
        canvas.panel((edge - width - 12 * unit, edge - 20 * unit, edge + 8 * unit, edge + 8 * unit))
        canvas.write(edge - width - 5 * unit, edge - 10 * unit, text, 11, palette.SOFT_INK)
