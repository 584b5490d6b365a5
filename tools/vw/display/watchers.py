"""Each watcher asks one definition about a world as it runs, and keeps only what changes."""

import math
from collections.abc import Mapping, Sequence
from typing import get_args

import attrs
import numpy as np

from vw.display.model import Plot, Shown
from vw_runtime import Chart, InputError, Inspector, Overlay, Shape, World
from vw_runtime.core.display import Form
from vw_runtime.core.errors import unknown_name

_FORMS = get_args(Form)
_NEVER_ASKED = object()


class OverlayWatcher:
    def __init__(self, overlay: Overlay) -> None:
        self.title, self.every_s = f"the overlay {overlay.name!r}", overlay.every_s
        self.shapes: list[Shown] = []
        self._overlay = overlay
        self._since: dict[Shape, int] = {}
        self._version: object = _NEVER_ASKED

    def ask(self, world: World, frame: int) -> None:
        overlay = self._overlay
        if overlay.version is not None:
            before, self._version = self._version, overlay.version(world)
            if before == self._version:
                return
        drawn = overlay.draw(world) if overlay.draw else ()
        shapes = [self._plain(shape) for shape in drawn if len(shape.points)]
        kept = {shape: self._since.pop(shape, frame) for shape in dict.fromkeys(shapes)}
        self.stop(frame)
        self._since = kept

    @property
    def showing(self) -> Mapping[Shape, int]:
        """What was drawn last, each with its first frame."""
        return self._since

    def stop(self, frame: int) -> None:
        self.shapes += [Shown(first, frame - 1, shape) for shape, first in self._since.items()]
        self._since = {}

    def _plain(self, shape: Shape) -> Shape:
        """Checked, to the centimetre, and sharing nothing with the world."""
        if shape.form not in _FORMS:
            raise InputError(unknown_name("form", shape.form, _FORMS))
        if shape.style not in self._overlay.styles:
            raise InputError(unknown_name("style", shape.style, self._overlay.styles))
        points = np.asarray(shape.points, np.float64).round(2)
        sizes = ("radius_m", "inner_m", "facing", "spread", "strength")
        numbers = {name: round(float(getattr(shape, name)), 2) for name in sizes}
        if points.shape[1:] != (2,) or not math.isfinite(points.sum() + sum(numbers.values())):
            raise InputError("a shape needs a list of (x, y) points, and finite numbers")
        return Shape(
            shape.form,
            shape.style,
            tuple(map(tuple, points.tolist())),
            label=str(shape.label),
            follows=shape.follows and str(shape.follows),
            **numbers,
        )


@attrs.frozen
class Said:
    """What an inspector's function says of someone from `frame` on."""

    frame: int
    name: str
    rows: Mapping[str, str]


class InspectorWatcher:
    def __init__(self, inspector: Inspector) -> None:
        self.title, self.every_s = f"the inspector {inspector.name!r}", inspector.every_s
        self.once: list[Said] = []
        self.changes: list[Said] = []
        self._inspector = inspector
        self._latest: dict[str, dict[str, str]] = {}

    def meet(self, world: World, frame: int, names: Sequence[str]) -> None:
        if (once := self._inspector.once) is not None:
            said = ((name, once(world, name)) for name in names)
            self.once += [Said(frame, name, as_text(rows)) for name, rows in said if rows]

    def ask(self, world: World, frame: int) -> None:
        if self._inspector.rows is not None:
            everyone = self._inspector.rows(world)
            self._note(frame, {str(name): as_text(rows) for name, rows in everyone.items()})

    def stop(self, frame: int) -> None:
        self._note(frame, {})
        if self._inspector.rows is not None:  # Then `once` gave defaults, which may now be wrong.
            self.once += [Said(frame, said.name, {}) for said in self.once]

    def _note(self, frame: int, now: dict[str, dict[str, str]]) -> None:
        for name in now | self._latest:
            if now.get(name) != self._latest.get(name):
                self.changes.append(Said(frame, name, now.get(name, {})))
        self._latest = now


def as_text(rows: Mapping[str, object]) -> dict[str, str]:
    return {str(label): str(value) for label, value in rows.items()}


class ChartWatcher:
    def __init__(self, chart: Chart) -> None:
        self.title, self.every_s = f"the chart {chart.name!r}", 1.0
        self._chart = chart
        self._values: dict[int, dict[str, float]] = {}
        self._limits: dict[int, dict[str, float]] = {}

    def ask(self, world: World, frame: int) -> None:
        chart = self._chart
        values, limits = chart.values(world), chart.limits(world) if chart.limits else {}
        self._values[frame], self._limits[frame] = _as_numbers(values), _as_numbers(limits)

    def stop(self, frame: int) -> None:
        """A plot ends with its last value."""

    def plot(self) -> Plot:
        chart, frames = self._chart, list(self._values)
        return Plot(chart.name, chart.unit, frames, columns(self._values), columns(self._limits))


def _as_numbers(values: Mapping[str, float]) -> dict[str, float]:
    if not all(map(math.isfinite, values.values())):
        raise InputError("a chart needs finite numbers")
    return {str(name): float(value) for name, value in values.items()}


def columns(samples: Mapping[int, Mapping[str, float]]) -> dict[str, list[float]]:
    """A series is 0 wherever a sample leaves it out."""
    names = dict.fromkeys(name for sample in samples.values() for name in sample)
    return {name: [sample.get(name, 0.0) for sample in samples.values()] for name in names}


Watcher = OverlayWatcher | InspectorWatcher | ChartWatcher
