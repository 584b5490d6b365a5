"""Simulating a recording again, with watchers looking on."""

import traceback
from collections.abc import Sequence
from pathlib import Path

from vw.display.watchers import InspectorWatcher, Watcher
from vw.errors import DivergenceError
from vw.recording.reader import Recording
from vw.recording.replay import Replay
from vw_runtime import HookError, InputError, Record, Registry, World
from vw_runtime.core.display import Mark
from vw_runtime.core.progress import Progress
from vw_runtime.core.records import Query
from vw_runtime.entities.views import raw_poses

_WARM_UP_S = 1.0


def describe_failure(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({Path(place.filename).name}, line {place.lineno})"


class Watch:
    """`marks` are those that need trace records."""

    def __init__(
        self,
        recording: Recording,
        frames: range,
        watchers: Sequence[Watcher],
        marks: Sequence[Mark],
    ) -> None:
        self.traces: list[Record] = []
        self.notes: list[str] = []
        self._recording, self._frames, self._marks = recording, frames, marks
        self._watchers = list(watchers)

    def run(self, registry: Registry | None, progress: Progress) -> None:
        recording, first, last = self._recording, self._frames[0], self._frames[-1]
        traced_frames, reached = self._traced_frames(), first - 1
        # Early enough for the trace marks that still show, and for derived state to be made again.
        since = first - max([_WARM_UP_S, *(mark.stays_s for mark in self._marks)]) * recording.hz
        start = max(f for f in recording.keyframe_digests() if f < since or f == 0)
        wanted = {mark.event for mark in self._marks}
        try:
            replay = Replay(recording, registry, start, trace=start in traced_frames)
            world = replay.world
            for records in replay.frames():
                self.traces += [record for record in records if record.event in wanted]
                if world.frame >= first:
                    self._ask(world, records)
                    reached = world.frame
                progress("gathering", world.frame - start, max(1, last - start))
                if world.frame == last:
                    break
                world.journal.tracing = world.frame + 1 in traced_frames
        except (InputError, DivergenceError, HookError) as error:
            self._note_loss(reached + 1, error)
        for watcher in self._watchers:
            watcher.stop(reached + 1)

    def _traced_frames(self) -> range | dict[int, None]:
        if any(mark.traced_after is None for mark in self._marks):
            return range(self._frames.stop)
        queries = [Query(mark.traced_after) for mark in self._marks]
        frames = [record.frame for query in queries for record in self._recording.story(query)]
        return dict.fromkeys(frame + later for frame in frames for later in (0, 1))

    def _ask(self, world: World, records: Sequence[Record]) -> None:
        frame, is_first = world.frame, world.frame == self._frames[0]
        appeared = [r.entity for r in records if r.event == "entity.spawned" and r.entity]
        if is_first:
            appeared = list(dict.fromkeys([*raw_poses(world)[1], *appeared]))
        for watcher in tuple(self._watchers):
            try:
                if appeared and isinstance(watcher, InspectorWatcher):
                    watcher.meet(world, frame, appeared)
                if is_first or frame % max(1, world.clock.frames_in(watcher.every_s)) == 0:
                    watcher.ask(world, frame)
            except Exception as error:  # Anyone's code: it must not cost the whole page.
                self._watchers.remove(watcher)
                watcher.stop(frame)
                self.notes.append(
                    f"From {world.time:.1f} s, {watcher.title} is missing: "
                    f"{describe_failure(error)}"
                )

    def _note_loss(self, frame: int, error: Exception) -> None:
        cause = str(error).replace(str(self._recording.path), self._recording.path.name)
        self.notes.append(
            f"From {frame / self._recording.hz:.1f} s, overlays, rows and charts show only what "
            f"the story tells, because the run could not be simulated again: {cause}"
        )
