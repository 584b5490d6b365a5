"""A run's overlays, inspector rows and charts, as plain values."""

from collections.abc import Mapping, Sequence

import attrs

from vw_runtime.core.display import Colour, Shape


@attrs.frozen
class Shown:
    """A shape, from `first_frame` up to and including `last_frame`."""

    first_frame: int
    last_frame: int
    shape: Shape


@attrs.frozen
class Layer:
    name: str
    about: str
    styles: Mapping[str, Colour]
    shown: bool
    shapes: Sequence[Shown]  # By first frame. A shape that does not change is here once.


@attrs.frozen
class Rows:
    """What a section says of someone from `frame` until its next entry. Empty rows hide it."""

    frame: int
    section: str
    rows: Mapping[str, str]


@attrs.frozen
class Plot:
    name: str
    unit: str
    frames: Sequence[int]
    series: Mapping[str, Sequence[float]]  # A value for each of `frames`.
    limits: Mapping[str, Sequence[float]]  # Likewise, for some of the series.
    stacked: bool = False


@attrs.frozen
class Display:
    layers: Sequence[Layer] = ()
    rows: Mapping[str, Sequence[Rows]] = attrs.Factory(dict)  # By name, oldest first.
    plots: Sequence[Plot] = ()
    notes: Sequence[str] = ()  # What is missing, and why.
