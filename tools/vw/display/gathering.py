"""From a recording to its display."""

import contextlib
from collections.abc import Collection, Iterator

from vw.display import sections
from vw.display.declared import Definitions, from_header
from vw.display.marks import Marker
from vw.display.model import Display, Layer, Plot, Rows
from vw.display.watchers import ChartWatcher, InspectorWatcher, OverlayWatcher, Watcher, columns
from vw.display.watching import Watch, describe_failure
from vw.recording.reader import Recording
from vw.slices.loading import complete_registry
from vw_runtime import InputError, Registry
from vw_runtime.core.errors import unknown_name
from vw_runtime.core.progress import Progress, silently


def gather(
    recording: Recording,
    registry: Registry | None = None,
    *,
    frames: range | None = None,
    overlays: Collection[str] | None = None,
    progress: Progress = silently,
) -> Display:
    """By default all of the run. With `overlays`, only those layers, and no rows or plots."""
    notes: list[str] = []
    wanted = _definitions(recording, registry, overlays, notes)
    frames = _within(recording, frames)
    drawing = {name: OverlayWatcher(each) for name, each in wanted.overlays.items()}
    inspecting = {name: InspectorWatcher(each) for name, each in wanted.inspectors.items()}
    charting = [ChartWatcher(chart) for chart in wanted.charts.values()]
    watchers: list[Watcher] = [drawing[name] for name, each in wanted.overlays.items() if each.draw]
    watchers += [*inspecting.values(), *charting]
    marks = [mark for overlay in wanted.overlays.values() for mark in overlay.marks]
    traced = [mark for mark in marks if mark.event in recording.trace_only]
    watch = Watch(recording, frames, watchers, traced)
    if watchers or traced:
        watch.run(registry, progress)
    notes += watch.notes

    layers, marker = [], Marker(recording, frames)
    for name, overlay in wanted.overlays.items():
        shapes = drawing[name].shapes
        for mark in overlay.marks:
            with _noting(f"A mark of {drawing[name].title}", notes):
                shapes += marker.shapes(mark, watch.traces)
        shapes.sort(key=lambda shown: shown.first_frame)
        layers.append(Layer(name, overlay.about, overlay.styles, overlay.shown, shapes))

    plots = [watcher.plot() for watcher in charting]
    plots += [_frame_cost(recording, frames)] if overlays is None else []
    rows = _rows(recording, wanted, inspecting, frames, notes)
    return Display(layers, rows, [plot for plot in plots if plot.series], notes)


def _definitions(
    recording: Recording, registry: Registry | None, only: Collection[str] | None, notes: list[str]
) -> Definitions:
    stored = Definitions()
    with _noting("What the recording says of its own overlays", notes):
        stored = from_header(recording.meta)
    known = stored.updated(complete_registry(registry))
    if only is None:
        return known
    for name in only:
        if name not in known.overlays:
            raise InputError(unknown_name("overlay", name, known.overlays))
    return Definitions({name: each for name, each in known.overlays.items() if name in only})


def _within(recording: Recording, frames: range | None) -> range:
    if frames is None:
        return range(recording.frames + 1)
    ends = (frames[0], frames[-1]) if frames else (frames.start, frames.start)
    first, last = (min(max(frame, 0), recording.frames) for frame in sorted(ends))
    return range(first, last + 1)


def _rows(
    recording: Recording,
    wanted: Definitions,
    watchers: dict[str, InspectorWatcher],
    frames: range,
    notes: list[str],
) -> dict[str, list[Rows]]:
    by_name: dict[str, list[Rows]] = {}
    for section, inspector in wanted.inspectors.items():
        story = []
        with _noting(f"What the story tells {watchers[section].title}", notes):
            story = list(sections.told(recording, inspector.story, frames[-1]))
        for name, rows in sections.merged(inspector, watchers[section], story, frames):
            by_name.setdefault(name, []).append(rows)
    return {name: sorted(rows, key=lambda each: each.frame) for name, rows in by_name.items()}


def _frame_cost(recording: Recording, frames: range) -> Plot:
    """Without the first second, in which loading the kernels would dwarf the rest."""
    costs = recording.costs(max(frames[0], recording.hz + 1), frames[-1])
    series = {
        phase.replace("_", "-"): [round(1000 * second / recording.hz, 3) for second in seconds]
        for phase, seconds in columns(costs).items()
    }
    return Plot("frame cost", "ms", list(costs), series, {}, stacked=True)


@contextlib.contextmanager
def _noting(what: str, notes: list[str]) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # A faulty definition must not cost the whole page.
        notes.append(f"{what} is missing: {describe_failure(error)}")
