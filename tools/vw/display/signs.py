"""The signs that show what people are doing, in pictures and in the viewer alike.

Each has a shape of its own, so that none is told from another by colour alone.
"""

from collections.abc import Mapping, Sequence

import attrs

from vw_runtime.core.display import Colour
from vw_runtime.core.maths import direction

Outline = Sequence[tuple[float, float]]  # About the origin, reaching about 1, with y down.


@attrs.frozen
class Sign:
    name: str
    column: str  # Of a pose,
    words: tuple[str, ...]  # and its values that call for this sign.
    colour: Colour
    outline: Outline
    covers: bool = False  # Drawn in place of the person; otherwise behind them.


def _round(corners: int, *radii: float) -> Outline:
    """Corners at even angles from the top, at each of the radii in turn."""
    ways = (direction(360.0 * index / corners - 90.0) for index in range(corners))
    sizes = (radii[index % len(radii)] for index in range(corners))
    return [(round(x * r, 3), round(y * r, 3)) for (x, y), r in zip(ways, sizes, strict=True)]


def _mirrored(*right: tuple[float, float]) -> Outline:
    """From the right half, top to bottom."""
    return [*right, *((-x, y) for x, y in reversed(right))]


def _doing(name: str, words: str, colour: Colour, outline: Outline, covers: bool = False) -> Sign:
    return Sign(name, "activity", tuple(words.split()), colour, outline, covers)


_CROSS = _mirrored((0, -0.3), (0.6, -0.9), (0.9, -0.6), (0.3, 0), (0.9, 0.6), (0.6, 0.9), (0, 0.3))
_PLUS = _mirrored((0.3, -1), (0.3, -0.3), (1, -0.3), (1, 0.3), (0.3, 0.3), (0.3, 1))
_HOUSE = _mirrored((0, -1.15), (1, -0.2), (0.7, -0.2), (0.7, 0.8))
_SHIELD = _mirrored((0.8, -0.8), (0.8, 0.3), (0, 1.15))
_EYE = _mirrored((0, -0.65), (0.6, -0.5), (1.25, 0), (0.6, 0.5), (0, 0.65))
_BOWL = _mirrored((1.1, -0.3), (0.9, 0.4), (0.4, 0.85))
_ROOF = _mirrored((0.5, -0.8), (1.2, 0.2), (0, 0.2))

SIGNS = (  # From the top layer to the bottom.
    _doing("dead", "dead", "ink", _CROSS, covers=True),
    _doing("unconscious", "unconscious", "purple", _mirrored((1.1, -0.35), (1.1, 0.35)), True),
    _doing("fallen", "fallen", "orange", _mirrored((0.8, -0.8), (0.15, 0), (0.8, 0.8)), True),
    _doing("fighting", "fight", "red", _round(10, 1.35, 0.6)),
    _doing("investigating", "investigate", "orange", _round(3, 1.3)),
    _doing("patrolling", "patrol", "ink", _SHIELD),
    _doing("watching", "watch", "orange", _EYE),
    _doing("sheltering", "shelter", "ink", _ROOF),
    _doing("keeping shop", "keep_shop", "red", _HOUSE),
    _doing("queueing or buying", "queue buy", "yellow", _round(4, 1.15)),
    _doing("sitting", "sit rest", "grey", _BOWL),
    _doing("smoking", "smoke", "grey", _PLUS),
    Sign("on the phone", "overlay", ("phone",), "ink", _mirrored((0.35, -1.1), (0.35, 1.1))),
    Sign("umbrellas", "overlay", ("umbrella",), "purple", _round(16, 1.1, 0.9)),
)
_BY_WORD = {(sign.column, word): sign for sign in SIGNS for word in sign.words}


def signs_of(words: Mapping[str, str]) -> tuple[Sign, ...]:
    """For a pose's words, the lowest first. Older recordings have no overlay."""
    found = (_BY_WORD.get((column, words.get(column, ""))) for column in ("overlay", "activity"))
    return tuple(sign for sign in found if sign is not None)
