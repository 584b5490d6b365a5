"""Watches a world and commits it to a recording as it goes. It is also that world's journal store.

Rows gather in memory and are committed between frames, so the file always ends on a whole frame.
The heavy chores (taking a keyframe, packing it, packing the track, committing) get a frame each,
and the packing goes to another thread if it can.
"""

import contextlib
import functools
import heapq
import itertools
import struct
import time
import warnings
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import attrs
import zstandard

from vw.recording.file import RecordingError, RecordingFile, Rows
from vw.recording.header import header
from vw.recording.packer import Packer
from vw.recording.reader import Recording
from vw.recording.track_writer import TrackWriter
from vw.script.script import Outcome
from vw.slices.document import plain
from vw.slices.model import Slice
from vw.story import to_json, to_row
from vw_runtime import Order, Record, World
from vw_runtime.city.model import City
from vw_runtime.city.storage import city_to_bytes
from vw_runtime.core.journal import JournalSettings
from vw_runtime.core.records import Query
from vw_runtime.core.registry import registered_name
from vw_runtime.core.state import Capture
from vw_runtime.navigation.ground import Ground

_KEYFRAME_S = 60
_TRACK_BLOCK_S = 10
_SAMPLES_PER_S = 5
_SAMPLES_PER_FULL = 10
_MOST_WALL_S = 1.0
_MOST_RECORDS = 500  # So that a busy story is written in short commits.


@attrs.define
class _Batch:
    """What has happened since the last commit."""

    first_frame: int
    began_wall_s: float = attrs.Factory(time.monotonic)
    is_due: bool = False
    digests: list[bytes] = attrs.Factory(list)
    story: list[Record] = attrs.Factory(list)
    commands: list[tuple[Any, ...]] = attrs.Factory(list)
    costs: list[tuple[int, str]] = attrs.Factory(list)


class Recorder:
    def __init__(self, wanted: Path, world: World) -> None:
        self._wanted = wanted
        self._world = world
        self._file: RecordingFile | None = None
        self._is_writing = False
        self._batch = _Batch(0)
        self._compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)
        self._tiles_written = 0
        self._track = TrackWriter()
        self._packer = Packer()
        self._captured: tuple[int, Capture] | None = None  # A keyframe that is not packed yet.
        self._spent_s: dict[str, float] = {}  # By phase, up to the last whole second.
        self._frames_per_sample = max(1, world.clock.hz // _SAMPLES_PER_S)
        # Trace records are never written: each waits here with the id of the record before it.
        self._traces: deque[tuple[int, Record]] = deque(
            maxlen=world.get(JournalSettings).keep_records
        )

    @property
    def path(self) -> Path:
        return self._file.path if self._file else self._wanted

    def begin(self, scene: Slice, city: City) -> None:
        """Create the file, once set-up has succeeded."""
        self._observe_frame()
        self._capture()
        meta = header(scene, self._world)
        rows = {**self._all_rows(), **_meta_rows(meta), "city": [(city_to_bytes(city),)]}
        rows["timetable"] = [(scene.timetable.to_bytes(),)]
        self._file = RecordingFile(self._wanted, rows)
        self._tiles_written = len(rows["tiles"])
        self._packer.forget()
        self._captured = None
        self._batch, self._is_writing = _Batch(1), True

    def note_orders(self, frame: int, orders: Sequence[Order]) -> None:
        for position, order in enumerate(orders):
            name = registered_name(type(order.command))
            arguments = to_json(plain(attrs.asdict(order.command, recurse=False)))
            self._batch.commands.append((frame, position, name, arguments, order.cause))

    def after_frame(self) -> None:
        self._observe_frame()
        frame, hz = self._world.frame, self._world.clock.hz
        if frame % hz == 0:
            self._note_costs()
        batch = self._batch
        if frame % (_KEYFRAME_S * hz) == 0:
            self._capture()
        elif frame % (_TRACK_BLOCK_S * hz) == 1 < frame:
            self._packer.start("track", self._track.rows)
            self._track = self._track.successor()
        elif self._captured:
            self._packer.start("keyframes", functools.partial(_keyframe_rows, self._captured))
            self._captured = None
        elif batch.is_due or time.monotonic() - batch.began_wall_s >= _MOST_WALL_S:
            self._commit(self._rows() | (self._packed() if self._packer.is_ready else {}))
        self._batch.is_due = self._packer.is_ready or len(self._batch.story) >= _MOST_RECORDS

    def finish(self, outcomes: Sequence[Outcome]) -> None:
        """End a run that went well: the file takes the name that was asked for."""
        if self._file is None or not self._is_writing:
            return
        self._commit(self._rows() | {"keyframes": _keyframe_rows(self._captured)})
        self._capture()
        self._track.sample(self._world, is_full=True)
        self._commit({**self._all_rows(), **_meta_rows({"outcomes": plain(outcomes)})})
        self._is_writing = False
        self._packer.close()
        self._file.finish()

    def abandon(self, error: BaseException | None = None) -> None:
        """End any other run: keep what there is, where it is, and note that on `error`."""
        if self._file is None or not self._is_writing:
            return
        self._is_writing = False
        self._packer.close()
        with contextlib.closing(self._file), contextlib.suppress(RecordingError):
            self._commit(self._all_rows())
        note = f"the run so far is recorded in {self.path}"
        if self.path != self._wanted:
            note = f"{self._wanted} is unchanged; {note}"
        if error is not None:
            error.add_note(note)
        elif self.path != self._wanted:
            warnings.warn(f"a simulation was not closed, so {note}", stacklevel=1)

    def _observe_frame(self) -> None:
        frame = self._world.frame
        digests = self._world.frame_digest_row()
        self._batch.digests.append(struct.pack(f"<{len(digests)}Q", *digests))
        if frame % self._frames_per_sample == 0:
            every = self._frames_per_sample * _SAMPLES_PER_FULL
            is_full = frame % every == 0 or frame < every  # Most people appear in the opening.
            self._track.sample(self._world, is_full=is_full)

    def _note_costs(self) -> None:
        before = self._spent_s
        self._spent_s = {name: cost.seconds for name, cost in self._world.statistics.phases.items()}
        spent_s = {name: round(s - before.get(name, 0.0), 6) for name, s in self._spent_s.items()}
        self._batch.costs.append((self._world.frame, to_json(spent_s)))

    def _capture(self) -> None:
        world = self._world
        self._captured = world.frame, Capture(*world.encode_state(), world.tuning).detached()

    def _packed(self) -> dict[str, list[Sequence[Any]]]:
        return {table: self._packer.rows(table) for table in ("keyframes", "track")}

    def _all_rows(self) -> Rows:
        """With whatever was waiting for a later frame."""
        packed = self._packed()
        packed["keyframes"] += _keyframe_rows(self._captured)
        packed["track"] += self._track.rows()
        return self._rows() | packed

    def _rows(self) -> dict[str, Sequence[Sequence[Any]]]:
        batch = self._batch
        rows: dict[str, Sequence[Sequence[Any]]] = {
            "story": [to_row(record) for record in batch.story],
            "commands": batch.commands,
            "costs": batch.costs,
            "tiles": [*self._world.get(Ground).built.items()][self._tiles_written :],
        }
        if batch.digests:
            block = self._compressor.compress(b"".join(batch.digests))
            rows["digests"] = [(batch.first_frame, self._next_frame() - 1, block)]
        return rows

    def _next_frame(self) -> int:
        return self._batch.first_frame + len(self._batch.digests)

    def _commit(self, rows: Rows) -> None:
        if self._file is not None:
            self._file.write(rows)
            self._tiles_written += len(rows["tiles"])
            self._batch = _Batch(self._next_frame())
            if "track" in rows:
                self._packer.forget()

    def keep(self, record: Record) -> None:
        if record.id is None:
            self._traces.append((self._world.journal.last_id, record))
        else:
            self._batch.story.append(record)

    def find(self, query: Query) -> Iterator[Record]:
        story = ((record.id or 0, record) for record in self._story(query, 0))
        traces = (trace for trace in self._traces if query.matches(trace[1]))
        return (record for _, record in heapq.merge(story, traces, key=lambda pair: pair[0]))

    def newest(self, count: int) -> list[Record]:
        return list(self._story(Query(), max(0, self._world.journal.last_id - count)))

    def _story(self, query: Query, after_id: int) -> Iterator[Record]:
        unwritten = (r for r in self._batch.story if (r.id or 0) > after_id and query.matches(r))
        if self._file is None:
            yield from unwritten
            return
        with Recording(self.path) as recording:
            yield from itertools.chain(recording.story(query, after_id), unwritten)


def _keyframe_rows(captured: tuple[int, Capture] | None) -> list[tuple[int, str, bytes]]:
    if captured is None:
        return []
    frame, capture = captured
    return [(frame, capture.digest(), capture.snapshot())]


def _meta_rows(meta: dict[str, Any]) -> Rows:
    return {"meta": [(key, to_json(value)) for key, value in meta.items()]}
