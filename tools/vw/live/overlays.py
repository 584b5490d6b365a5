"""The viewer's overlays in a running city. Each is drawn once for all, and only while wanted."""

import math
from collections import deque
from collections.abc import Collection, Mapping

import attrs
import numpy as np
import orjson

from vw.display.marks import line_of, spot_of
from vw.display.model import Shown
from vw.display.watchers import OverlayWatcher
from vw.display.watching import describe_failure
from vw.live.chronicle import Chronicle, Entry, Point
from vw.live.protocol import ProtocolError, encode
from vw.story import place_of
from vw.viewer.display_parts import shape_row
from vw_runtime import Overlay, Shape, World
from vw_runtime.core.display import Mark
from vw_runtime.core.errors import unknown_name

OPEN_ENDED = 2**31 - 1  # The last frame of a shape that stays until it is replaced.
MOST_BYTES = 128 << 10  # Of a layer's shapes. Of a larger layer, a client gets the nearest.
BYTES_EARNED = 8 << 10  # By a client, each time that it is offered news.
_MOST_MARKS = 512
_SOONEST_S = 0.1
_MOVED_M = 40.0  # Before the nearest shapes are chosen again.


class Layer:
    def __init__(self, overlay: Overlay, world: World, chronicle: Chronicle) -> None:
        self.version = 0
        self._overlay, self._world, self._chronicle = overlay, world, chronicle
        self._watcher = OverlayWatcher(overlay)
        self._marks: deque[Shown] = deque(maxlen=_MOST_MARKS)
        self._last_id = self._check_frame = self._draw_frame = 0
        self._drawn: Mapping[Shape, int] = {}
        self._source: object = None  # The watcher makes a new mapping each time that it draws.
        self._rows: list[bytes] = []
        self._middles = np.empty((0, 2))  # Beside the rows. NaN for a shape that follows someone.
        self._bytes = 0
        self._note: str | None = None

    @property
    def is_too_large(self) -> bool:
        return self._bytes > MOST_BYTES

    def refresh(self) -> None:
        world = self._world
        if world.frame < self._check_frame or self._note:
            return
        self._check_frame = world.frame + world.clock.frames_in(_SOONEST_S)
        try:
            if self._redraw() | self._remark():
                drawn = [Shown(first, OPEN_ENDED, shape) for shape, first in self._drawn.items()]
                self._publish([*drawn, *self._marks])
        except Exception as error:  # Anyone's code: it must not end the run.
            self._note = f"{self._watcher.title} is missing: {describe_failure(error)}"
            self._publish([])

    def message(self, centre: Point) -> str:
        rows = self._rows
        if self.is_too_large:
            squares = np.nan_to_num(np.square(self._middles - centre).sum(axis=1))
            nearest = np.argsort(squares, kind="stable")
            fits = np.cumsum([len(rows[index]) for index in nearest.tolist()]) <= MOST_BYTES
            rows = [rows[index] for index in np.sort(nearest[fits]).tolist()]
        shapes = orjson.Fragment(b"[" + b",".join(rows) + b"]")
        name, frame = self._overlay.name, self._world.frame
        return encode("overlay", frame=frame, name=name, shapes=shapes, note=self._note)

    def _redraw(self) -> bool:
        world, watcher, before = self._world, self._watcher, self._drawn
        if world.frame < self._draw_frame:
            return False
        self._draw_frame = world.frame + world.clock.frames_in(watcher.every_s)
        watcher.ask(world, world.frame)
        watcher.shapes.clear()  # Its history, which only a recording's viewer needs.
        if watcher.showing is self._source:
            return False
        self._source, self._drawn = watcher.showing, dict(watcher.showing)
        return self._drawn != before

    def _remark(self) -> bool:
        """Whether a mark has come or gone."""
        world, chronicle, count = self._world, self._chronicle, len(self._marks)
        fresh = chronicle.since(self._last_id) if self._overlay.marks else []
        self._last_id = chronicle.last_id
        self._marks = deque((m for m in self._marks if m.last_frame >= world.frame), _MOST_MARKS)
        is_changed = len(self._marks) < count
        for mark in self._overlay.marks:
            stays = max(1, round(mark.stays_s * world.clock.hz))
            for entry in fresh:
                record, last = entry.record, entry.record.frame + stays - 1
                is_due = record.event == mark.event and last >= world.frame
                if is_due and record.fits(mark.where) and (shape := self._of(mark, entry)):
                    self._marks.append(Shown(record.frame, last, shape))
                    is_changed = True
        return is_changed

    def _of(self, mark: Mark, entry: Entry) -> Shape | None:
        if mark.form != "line":
            return spot_of(mark, entry.record, self._chronicle.tuning)
        start = place_of(entry.causes[0]) if entry.causes else None
        return line_of(mark, entry.record, start, entry.place)

    def _publish(self, shapes: list[Shown]) -> None:
        self._rows = [orjson.dumps(shape_row(shown)) for shown in shapes]
        self._bytes = sum(map(len, self._rows))
        self._middles = np.array([_middle(shown.shape) for shown in shapes]).reshape(-1, 2)
        self.version += 1


def _middle(shape: Shape) -> Point:
    return (math.nan, math.nan) if shape.follows else shape.points[len(shape.points) // 2]


@attrs.frozen
class _Sent:
    version: int
    centre: Point


class OverlayFeed:
    """One client's layers. Each is sent whole when it changes, as fast as the client earns it."""

    def __init__(self, layers: Mapping[str, Layer]) -> None:
        self._layers = layers
        self._sent: dict[str, _Sent | None] = {}  # The longest unsent first.
        self._credit = MOST_BYTES

    def choose(self, names: Collection[str]) -> None:
        for name in names:
            if name not in self._layers:
                raise ProtocolError("unknown_name", unknown_name("overlay", name, self._layers))
        self._sent = {name: self._sent.get(name) for name in names}

    def news(self, centre: Point) -> list[str]:
        self._credit, messages = min(MOST_BYTES, self._credit + BYTES_EARNED), []
        for name, sent in list(self._sent.items()):
            if self._credit <= 0:
                break
            layer = self._layers[name]
            layer.refresh()
            if (
                sent is None
                or sent.version != layer.version
                or (layer.is_too_large and math.dist(sent.centre, centre) > _MOVED_M)
            ):
                messages.append(layer.message(centre))
                self._credit -= len(messages[-1])
                del self._sent[name]
                self._sent[name] = _Sent(layer.version, centre)
        return messages
