"""How a system shows itself in the viewer and in pictures: as data, which they know how to draw.

The functions that these definitions hold only look at the world. They run when someone views a
run, never while it is recorded.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, Literal

import attrs

if TYPE_CHECKING:
    from vw_runtime.core.world import World

Colour = Literal["blue", "sky", "green", "yellow", "orange", "red", "purple", "grey", "ink"]
"""A place in the colour-blind-safe palette, which each theme fills in its own way."""


@attrs.frozen
class Shape:
    """One thing to draw. Metres, and degrees anticlockwise from east.

    A `line` or an `area` goes through `points`. Every other form is drawn once at each point: a
    `dot` or a `cross` at a fixed size on the screen; a `circle`; a `sector`, from `inner_m` out to
    `radius_m` and `spread` wide; a square `cell` that reaches `radius_m` from its middle.
    """

    form: Literal["dot", "cross", "line", "area", "circle", "sector", "cell"]
    style: str  # One of its overlay's `styles`.
    points: Sequence[tuple[float, float]]
    radius_m: float = 0.0
    inner_m: float = attrs.field(default=0.0, kw_only=True)
    facing: float = attrs.field(default=0.0, kw_only=True)
    spread: float = attrs.field(default=360.0, kw_only=True)
    strength: float = attrs.field(default=1.0, kw_only=True)  # From 0, unseen, to 1.
    label: str = attrs.field(default="", kw_only=True)
    # The points are then offsets from this entity, so the shape moves smoothly with it. If that
    # is a player, `facing` is an offset from their camera's.
    follows: str | None = attrs.field(default=None, kw_only=True)


@attrs.frozen
class Overlay:
    """A layer over the map. `draw` is asked every `every_s`, and its shapes stay until it is asked
    again. `styles` gives each entry of the legend its colour."""

    category: ClassVar[str] = "overlay"

    name: str
    about: str
    styles: Mapping[str, Colour] = attrs.field(hash=False)
    draw: Callable[["World"], Iterable[Shape]] | None = None
    every_s: float = attrs.field(default=1.0, kw_only=True)
    shown: bool = attrs.field(default=False, kw_only=True)  # Before anyone toggles it.


@attrs.frozen
class Inspector:
    """A section of the panel about someone. `rows` gives labels and values for everyone of whom
    it has something to say, by name; it is asked every `every_s`."""

    category: ClassVar[str] = "inspector"

    name: str
    rows: Callable[["World"], Mapping[str, Mapping[str, str]]]
    every_s: float = attrs.field(default=0.5, kw_only=True)


@attrs.frozen
class Chart:
    """Numbers over time. `values` is asked each second; `limits` gives some of them a budget."""

    category: ClassVar[str] = "chart"

    name: str
    unit: str
    values: Callable[["World"], Mapping[str, float]]
    limits: Callable[["World"], Mapping[str, float]] | None = None
