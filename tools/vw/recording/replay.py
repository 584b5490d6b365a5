"""Re-simulating a recording from its commands: to verify it, and to recover trace records."""

import os
from collections import defaultdict
from collections.abc import Iterator

import attrs

from vw import assembly
from vw.difference import first_difference
from vw.errors import DivergenceError
from vw.recording.reader import Recording
from vw.script.story_checks import describe
from vw.slices.document import from_document
from vw.slices.loading import complete_registry
from vw.slices.names import Names
from vw.slices.source import Source
from vw.slices.values import Reader
from vw.story import to_row
from vw.version import SIMULATION_VERSION
from vw_runtime import InputError, Order, Record, Registry, World
from vw_runtime.core.progress import Progress, silently
from vw_runtime.core.records import MemoryStore, Query
from vw_runtime.core.tuning import Tuning

_RESHAPED = "the state has another digest; have systems or fields changed since it was recorded?"


@attrs.frozen
class Verification:
    frames: int
    digest: str  # Of the whole state after the last frame.
    finished: bool  # False if the run was stopped part-way.


def verify(
    path: str | os.PathLike[str], *, registry: Registry | None = None, progress: Progress = silently
) -> Verification:
    """Run a recording again from its slice. Raises `DivergenceError` at the first difference."""
    with Recording(path) as recording:
        recording.check_integrity()
        replay = Replay(recording, registry)
        stored = recording.story(Query())
        for records in replay.frames():
            frame = replay.world.frame
            for record in records:
                _compare_records(record, next(stored, None))
            progress("verifying", frame, recording.frames)
        return Verification(recording.frames, replay.world.digest(), recording.outcomes is not None)


def traced(
    recording: Recording, query: Query, registry: Registry | None, progress: Progress
) -> Iterator[Record]:
    """The matching story and trace records, from re-simulating after the nearest keyframe."""
    earlier = [f for f in recording.keyframe_digests() if f / recording.hz < (query.from_time or 0)]
    start = max(earlier, default=0)
    to_time = recording.seconds if query.to_time is None else min(query.to_time, recording.seconds)
    replay = Replay(recording, registry, keyframe=start, trace=True)
    for records in replay.frames():
        yield from filter(query.matches, records)
        total = max(1, round(to_time * recording.hz) - start)
        progress("tracing", min(replay.world.frame - start, total), total)
        if replay.world.time >= to_time:
            return


def _compare_records(replayed: Record, stored: Record | None) -> None:
    if stored is None or to_row(stored) != to_row(replayed):
        recorded = describe(stored) if stored else "missing"
        detail = f"record {replayed.id} is {describe(replayed)}, but was {recorded}"
        raise DivergenceError(replayed.frame, "story", detail)


class Replay:
    """A world that follows a recording. From keyframe 0, it is rebuilt from the slice."""

    def __init__(
        self,
        recording: Recording,
        registry: Registry | None,
        keyframe: int = 0,
        trace: bool = False,
    ) -> None:
        self._recording = recording
        self._keyframes = recording.keyframe_digests()
        self._city = recording.city()
        self._source = Source(str(recording.path))
        complete = complete_registry(registry)
        self._reader = Reader(complete, Names((), is_present=lambda name: True))
        self._records: list[Record] = []
        try:
            self._require_systems(complete)
            known = Tuning(complete)
            tuning = {key: value for key, value in recording.tuning.items() if key in known}
            document = recording.document | {"tuning": tuning}
            self._scene = from_document(document, self._source, complete, self._city)
            self.world = self._start(keyframe, trace)
        except InputError as error:
            raise InputError(f"{error}{self._code_note()}") from None

    def _require_systems(self, registry: Registry) -> None:
        have = ["world", "story", "entities", *registry.all("system")]
        missing = [name for name in self._recording.subsystems if name not in have]
        if missing and not self._code_note():
            raise InputError(
                f"{self._source.name}: this recording needs the system {missing[0]!r}; "
                "call vw.verify(path, registry=...) with the registry that recorded it"
            )

    def _start(self, keyframe: int, trace: bool) -> World:
        scene, city = self._scene, self._city
        world = self._restored(keyframe) if keyframe else assembly.empty_world(scene, city)
        world.journal.store = MemoryStore(1)
        world.journal.tracing = trace
        world.journal.subscribe(self._records.append)
        if not keyframe:
            assembly.add_cast(scene, world)
        return world

    def _restored(self, keyframe: int) -> World:
        return assembly.restore_world(self._recording.keyframe(keyframe), self._scene, self._city)

    def frames(self) -> Iterator[list[Record]]:
        """The records of the frame that the world is at, then of each later one, checked."""
        for first, block in self._recording.digests(self.world.frame):
            orders = self._orders(first, first + len(block) - 1)
            for frame, digests in enumerate(block, first):
                if frame > self.world.frame:
                    self.world.step(orders.get(frame, ()))
                self._check(digests)
                yield list(self._records)
                self._records.clear()

    def _orders(self, first: int, last: int) -> dict[int, list[Order]]:
        orders = defaultdict(list)
        with self._source.explaining():
            for frame, name, arguments, cause in self._recording.commands(first, last):
                with self._reader.at(f"the command of frame {frame}"):
                    command = self._reader.call(name, arguments).build(self.world.registry)
                orders[frame].append(Order(command, cause))
        return orders

    def _check(self, recorded: list[int]) -> None:
        frame, ours = self.world.frame, self.world.frame_digests()
        pairs = zip(self._recording.subsystems, recorded, strict=True)
        differing = [name for name, digest in pairs if ours.get(name) != digest]
        if differing:
            # The world's counts and the story follow from the systems, so blame those first.
            differing.sort(key=lambda name: name in ("world", "story"))
            detail = f"digests differ in {', '.join(differing)}{self._code_note()}"
            raise DivergenceError(frame, differing[0], detail)
        if frame in self._keyframes:
            self._check_keyframe(frame)

    def _check_keyframe(self, frame: int) -> None:
        stored = self._restored(frame)
        if self.world.digest() == self._keyframes[frame]:
            return
        found = first_difference(self.world, stored)
        detail = f"{found.path} is {found.left}, but was {found.right}" if found else _RESHAPED
        raise DivergenceError(
            frame, found.subsystem if found else "keyframe", detail + self._code_note()
        )

    def _code_note(self) -> str:
        recorded = self._recording.simulation_version
        if recorded == SIMULATION_VERSION:
            return ""
        return (
            f"; the code differs: it was recorded with simulation version {recorded}, "
            f"and this is version {SIMULATION_VERSION}"
        )
