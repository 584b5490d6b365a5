"""Re-simulating a recording from its commands: to verify it, and to recover trace records."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Self

import attrs

from vw import assembly
from vw.difference import Encoded, first_difference, stored_state
from vw.diffing import diagnosis
from vw.diffing.hash_seeds import Ending, endings_elsewhere
from vw.errors import DivergenceError
from vw.plugins import reloadable, require_plugins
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
    hash_seeds: int  # How many other processes repeated it too.


def verify(
    path: str | os.PathLike[str],
    *,
    registry: Registry | None = None,
    hash_seeds: int = 3,
    progress: Progress = silently,
) -> Verification:
    """Run a recording again from its slice. Raises `DivergenceError` at the first difference.

    With a registry from `load_plugins`, it is also run in `hash_seeds` other processes.
    """
    plugins = [plugin.location for plugin in reloadable(registry)]
    hash_seeds = max(0, hash_seeds) if plugins else 0
    with Recording(path) as recording:
        recording.check_integrity()
        replay = Replay(recording, registry)
        ending = replay.follow(progress)
        error = ending.divergence
        others = endings_elsewhere(recording.path, plugins, hash_seeds)
        if error and (note := _version_note(recording)):
            raise diagnosis.other_code(error, note)
        if error and (fault := diagnosis.unrepeatable(replay, error, progress)):
            raise fault
        if fault := diagnosis.order_dependent(ending, others):
            raise fault
        if error:
            raise diagnosis.other_code(error, "")
        finished = recording.outcomes is not None
        return Verification(recording.frames, ending.digest, finished, hash_seeds)


def keyframe_state(recording: Recording, frame: int) -> Encoded:
    return stored_state(recording.keyframe(frame), str(recording.path))


def first_to_blame(subsystems: Sequence[str]) -> str:
    """The world's counts and the story follow from the systems, so those come first."""
    return min(subsystems, key=lambda name: name in ("world", "story"))


def _version_note(recording: Recording) -> str:
    if recording.simulation_version == SIMULATION_VERSION:
        return ""
    return (
        f"the code differs: it was recorded with simulation version "
        f"{recording.simulation_version}, and this is version {SIMULATION_VERSION}"
    )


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
        self._registry = registry
        self._agreed_keyframe = keyframe
        self._keyframes = recording.keyframe_digests()
        self._city = recording.city()
        self._source = Source(str(recording.path))
        complete = complete_registry(registry)
        require_plugins(recording.plugins, complete, f"{recording.path}: this recording")
        self._reader = Reader(complete, Names((), is_present=lambda name: True))
        self._records: list[Record] = []
        try:
            self._require_systems(complete)
            known = Tuning(complete)
            tuning = {key: value for key, value in recording.tuning.items() if key in known}
            document = recording.document | {"tuning": tuning}
            scene = from_document(document, self._source, complete, self._city)
            self._scene = attrs.evolve(scene, timetable=recording.timetable())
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
        try:
            yield from self._checked_frames()
        except DivergenceError as error:
            error.detail += self._code_note()
            raise

    def steps(self, last_frame: int) -> Iterator[int]:
        """The frame that the world is at, then each later one, unchecked."""
        orders = self._orders(self.world.frame + 1, last_frame)
        yield self.world.frame
        while self.world.frame < last_frame:
            self._records.clear()
            self.world.step(orders.get(self.world.frame + 1, ()))
            yield self.world.frame

    def follow(self, progress: Progress) -> Ending:
        """Check every frame and record. After a divergence, go on to the next keyframe."""
        stored = self._recording.story(Query())
        try:
            for records in self._checked_frames():
                for record in records:
                    _compare_records(record, next(stored, None))
                progress("verifying", self.world.frame, self._recording.frames)
        except DivergenceError as error:
            located = self._located(error, progress)
            return Ending(self.world.digest(), located)
        return Ending(self.world.digest(), None)

    def check_to_keyframe(self, progress: Progress) -> None:
        first, last = self.world.frame, self._next_keyframe()
        for _ in self.frames():
            if last is None or self.world.frame == last:
                return
            progress("checking", self.world.frame - first, last - first)

    def again(self) -> Self:
        """A new replay, from the last keyframe at which this one matched the recording."""
        return type(self)(self._recording, self._registry, self._agreed_keyframe)

    def _next_keyframe(self) -> int | None:
        return min((frame for frame in self._keyframes if frame >= self.world.frame), default=None)

    def _located(self, error: DivergenceError, progress: Progress) -> DivergenceError:
        keyframe = self._next_keyframe()
        if error.difference or keyframe is None:
            return error
        for frame in self.steps(keyframe):
            progress("locating", frame, max(1, keyframe))
        stored = keyframe_state(self._recording, keyframe)
        if (found := first_difference(self.world, stored, error.subsystem)) is None:
            return error
        values = f"{found.place} is {found.left}, but was {found.right}"
        detail = f"{error.detail}; at the keyframe of frame {keyframe}, {values}"
        return DivergenceError(error.frame, error.subsystem, detail, found)

    def _checked_frames(self) -> Iterator[list[Record]]:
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
            detail = f"digests differ in {', '.join(differing)}"
            raise DivergenceError(frame, first_to_blame(differing), detail)
        if frame in self._keyframes:
            self._check_keyframe(frame)

    def _check_keyframe(self, frame: int) -> None:
        stored = keyframe_state(self._recording, frame)
        if self.world.digest() == self._keyframes[frame]:
            self._agreed_keyframe = frame
            return
        if (found := first_difference(self.world, stored)) is None:
            raise DivergenceError(frame, "keyframe", _RESHAPED)
        detail = f"{found.place} is {found.left}, but was {found.right}"
        raise DivergenceError(frame, found.subsystem, detail, found)

    def _code_note(self) -> str:
        note = _version_note(self._recording)
        return note and f"; {note}"
