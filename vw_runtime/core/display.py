"""How a system shows itself in the viewer and in pictures: as data, which they know how to draw.

The functions that these definitions hold only look at the world. They run when someone views a
run, never while it is recorded. `Mark`s and `StoryRow`s hold no code, so a recording keeps them,
and they show even when its run cannot be simulated again.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, Literal, get_args

import attrs

from vw_runtime.core.errors import InputError, unknown_name

if TYPE_CHECKING:
    from vw_runtime.core.world import World

Colour = Literal["blue", "sky", "green", "yellow", "orange", "red", "purple", "grey", "ink"]
"""A place in the colour-blind-safe palette, which each theme fills in its own way."""

Form = Literal["dot", "cross", "line", "area", "circle", "sector", "cell"]


@attrs.frozen
class Shape:
    """One thing to draw. Metres, and degrees anticlockwise from east.

    A `line` or an `area` goes through `points`. Every other form is drawn once at each point: a
    `dot` or a `cross` at a fixed size on the screen; a `circle`; a `sector`, from `inner_m` out to
    `radius_m` and `spread` wide; a square `cell` that reaches `radius_m` from its middle.
    """

    form: Form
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
class Mark:
    """A shape for each record of an event: at its `x` and `y`, or else following its entity.
    A `line` goes there from the `x` and `y` of the record's cause.

    `label` and each factor of `radius` may have `{entity}`, `{reason}` and `{field}` gaps.
    """

    event: str
    form: Literal["dot", "cross", "circle", "cell", "line"]
    style: str  # For any reason that `by_reason` leaves out.
    by_reason: Mapping[str, str] = attrs.field(factory=dict, kw_only=True, hash=False)
    # The values that the reason or a field must have.
    where: Mapping[str, Sequence[str]] = attrs.field(factory=dict, kw_only=True, hash=False)
    stays_s: float = attrs.field(default=3.0, kw_only=True)
    label: str = attrs.field(default="", kw_only=True)
    # Metres, as a product of numbers, fields and tuning keys.
    radius: Sequence[float | str] = attrs.field(default=(), kw_only=True)
    # For a trace event: trace only the frame of each such story record and the next, to save time.
    traced_after: str | None = attrs.field(default=None, kw_only=True)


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
    marks: Sequence[Mark] = attrs.field(default=(), kw_only=True)
    # For what seldom changes: this is asked instead, and `draw` only when its answer is new.
    version: Callable[["World"], object] | None = attrs.field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        for colour in self.styles.values():
            self._require("colour", colour, get_args(Colour))
        for mark in self.marks:
            self._require("form", mark.form, get_args(attrs.fields(Mark).form.type))
            for style in (mark.style, *mark.by_reason.values()):
                self._require("style", style, self.styles)

    def _require(self, what: str, given: str, known: Collection[str]) -> None:
        if given not in known:
            raise InputError(f"overlay {self.name}: {unknown_name(what, given, known)}")


@attrs.frozen
class StoryRow:
    """Each record of an event sets a row of its entity. `label` and `value` have gaps, and `where`
    filters, as in a `Mark`. With `replaces`, it is set only if that is its value now."""

    event: str
    label: str
    value: str
    where: Mapping[str, Sequence[str]] = attrs.field(factory=dict, kw_only=True, hash=False)
    replaces: str | None = attrs.field(default=None, kw_only=True)


@attrs.frozen
class Inspector:
    """A section of the panel about someone. `rows` gives labels and values for everyone of whom
    it has something to say, by name; it is asked every `every_s`.

    `once` is asked about each name when it appears. For one label, `rows` outranks `story`, which
    outranks `once`; so `rows` need only speak of the few who are out of the ordinary.
    """

    category: ClassVar[str] = "inspector"

    name: str
    rows: Callable[["World"], Mapping[str, Mapping[str, str]]] | None = None
    every_s: float = attrs.field(default=0.5, kw_only=True)
    once: Callable[["World", str], Mapping[str, str]] | None = attrs.field(
        default=None, kw_only=True
    )
    story: Sequence[StoryRow] = attrs.field(default=(), kw_only=True)


@attrs.frozen
class Chart:
    """Numbers over time. `values` is asked each second; `limits` gives some of them a budget."""

    category: ClassVar[str] = "chart"

    name: str
    unit: str
    values: Callable[["World"], Mapping[str, float]]
    limits: Callable[["World"], Mapping[str, float]] | None = None
