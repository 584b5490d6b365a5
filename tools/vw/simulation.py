"""A slice being run: the one object that scripts, tests and the command line drive."""

import os
import weakref
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from ai.barks.system import catalogue_of
from vw import assembly
from vw.explain import breaks, causes
from vw.explain.answer import Explanation
from vw.explain.live import History
from vw.first_run import explain_compiling
from vw.inbox import Inbox
from vw.judging import Judged, judge, require_passed
from vw.outputs import output_path
from vw.recording.recorder import Recorder
from vw.script.script import Outcome, Script
from vw.slices.loading import complete_registry
from vw.slices.model import Call, Pattern, Slice
from vw.slices.source import Source
from vw.snapshots import read_snapshot, refusing_misfits, write_snapshot
from vw.standing import Standing, standing_of
from vw.story import RecentStory
from vw.synctest import Synctest
from vw.waiting import Wait
from vw_runtime import (
    Command,
    InputError,
    Record,
    RefusalError,
    Registry,
    Where,
    Who,
    World,
    WorldError,
)
from vw_runtime.city.model import City, Table
from vw_runtime.core.journal import Journal, JournalSettings
from vw_runtime.core.progress import Progress, silently
from vw_runtime.core.tuning import Tuning
from vw_runtime.entities import places, views
from vw_runtime.entities.appearance import Appearances
from vw_runtime.entities.cameras import target_row
from vw_runtime.fields.climate import Weather
from vw_runtime.fields.system import Fields
from vw_runtime.fields.weather import weather_of
from vw_runtime.motion.bodies import Bodies

explain_compiling()


class Simulation:
    """`record` names a `.vwr` file to write. `registry` holds your own types. `trace` adds trace
    records to the journal. `synctest` checks every frame against a restored snapshot. `progress`
    hears of baking and of `run`. `listeners` are called with each record, from the first on."""

    slice: Slice
    world: World
    _progress: Progress
    _recorder: Recorder | None
    _synctest: Synctest | None
    _script: Script
    _story: RecentStory | Recorder

    def __init__(
        self,
        scene: Slice,
        /,
        record: str | os.PathLike[str] | None = None,
        *,
        registry: Registry | None = None,
        trace: bool = False,
        synctest: bool = False,
        progress: Progress = silently,
        listeners: Iterable[Callable[[Record], None]] = (),
    ) -> None:
        if not isinstance(scene, Slice):
            raise InputError(f"Simulation takes a slice, not {scene!r}; use vw.load_slice(...)")
        path = None if record is None else output_path(record, assembly.input_files(scene))
        scene, city = self._assemble(scene, complete_registry(scene.registry, registry), progress)
        self._adopt(scene, assembly.empty_world(scene, city), None, [])
        self._progress = progress
        self.journal.tracing = trace
        for listener in listeners:
            self.journal.subscribe(listener)
        if path is not None:
            self.journal.store = self._recorder = self._story = Recorder(path, self.world)
        assembly.add_cast(scene, self.world)
        self._script.after_frame(self.world)
        if synctest:
            self._synctest = Synctest(self.world)
        if self._recorder is not None:
            self._recorder.begin(scene, city)
            weakref.finalize(self, self._recorder.abandon)

    def _assemble(self, scene: Slice, registry: Registry, progress: Progress) -> tuple[Slice, City]:
        """All reading of maps and feeds is here, so a subclass can bring its own."""
        city = assembly.load_city(scene, progress)
        return assembly.bind(scene, city, registry), city

    def _adopt(
        self,
        scene: Slice,
        world: World,
        carried: Any,
        story: list[Record],
        origin: bytes | None = None,
    ) -> None:
        """Take charge of a new world, or of one that was restored from the snapshot `origin`."""
        self.slice, self.world = scene, world
        self._history = History(scene, world, origin)
        self._script = Script(scene, world, carried and carried["script"])
        self._inbox = Inbox(scene, world, carried)
        self._keep_records = world.get(JournalSettings).keep_records
        self._story = RecentStory(self._keep_records, story, world.journal.last_id)
        world.journal.store, world.journal.check_entity = self._story, self._inbox.names.person
        self._progress = silently
        self._recorder = self._synctest = None
        self._unread: list[Record] = []  # The rest of the frame in which `until` last stopped.
        self._is_closed = self._has_failed = False
        self._final: tuple[str, list[Judged]] | None = None
        self._last_poses: tuple[Table, list[str]] | None = None

    @property
    def frame(self) -> int:
        return self.world.frame

    @property
    def time(self) -> float:
        return self.world.time

    @property
    def journal(self) -> Journal:
        return self.world.journal

    @property
    def tuning(self) -> Tuning:
        return self.world.tuning

    @property
    def city(self) -> City:
        return self.world.get(City)

    @property
    def cast(self) -> list[str]:
        """The names of players and actors, whether or not they are in the world now."""
        return sorted(self._inbox.cast)

    @property
    def cameras(self) -> list[views.Camera]:
        return views.cameras(self.world)

    @property
    def camera(self) -> views.Camera:
        if not self.cameras:
            raise WorldError("there is no camera, since no player is in the world")
        return self.cameras[0]

    @property
    def recording(self) -> Path | None:
        """Where the recording is now: beside an older file of its name, until the run is closed."""
        return self._recorder.path if self._recorder else None

    def poses(self) -> Table:
        """All that a renderer would draw, as a numpy structured array."""
        return views.poses(self.world)

    def appearances(self) -> Table:
        """How to animate each person in `poses`, as a numpy structured array."""
        return self.world.get(Appearances).read(self.world)

    def bark_text(self, record: Record) -> str:
        """The words of a `bark.spoken` record, which holds only the id of its line."""
        if not isinstance(record, Record) or record.event != "bark.spoken":
            raise InputError(f"bark_text takes a bark.spoken record, not {record!r}")
        return catalogue_of(self.world).by_id[record.fields["line"]].text

    @property
    def weather(self) -> Weather:
        return weather_of(self.world)

    def field(self, name: str, at: Any) -> float:
        """The value of a field, such as `"light"`, at a place or where someone is."""
        name = self._inbox.read("field", name, str, "name")
        place = places.locate(self.world, self._inbox.read("field", at, Where, "at"))
        return self.world.get(Fields).at(self.world, name, place.x, place.y)

    def standing(self, name: str | None = None) -> Standing:
        """Someone's heat, stars, bounty, honor and compass; by default, the first player's."""
        name = self._inbox.read("standing", name, Who | None, "name")
        try:
            row = target_row(self.world, name)
        except RefusalError as refusal:
            raise InputError(refusal.detail) from None
        return standing_of(self.world, self.world.get(Bodies).names[row])

    def find_path(self, start: Any, goal: Any) -> list[tuple[float, float]]:
        """The points of a walk between two places. Raises `NoPathError` with the reason."""
        start = self._inbox.read("find_path", start, Where, "start")
        goal = self._inbox.read("find_path", goal, Where, "goal")
        return places.find_path(self.world, start, goal)

    def do(self, command: str | Command, /, **arguments: Any) -> None:
        """Check a command now, and carry it out at the start of the next frame."""
        self._require_open("command")
        self._enqueue(self._inbox.checked(command, arguments))

    def _enqueue(self, call: Call) -> None:
        """Every checked command passes here, so a subclass can note it."""
        self._inbox.put(call)
        self._unread = []

    def _keep_no_orders(self) -> None:
        """For a run with no end, whose commands would pile up. Its recording still has them."""
        self._history.keep_no_orders()

    def step(self) -> None:
        """Run one frame: the cues that are due, then the commands given with `do`."""
        self._require_open("step")
        world, recorder = self.world, self._recorder
        if self._has_failed:
            raise WorldError("cannot step a simulation that an exception stopped part-way")
        try:
            self._has_failed = True  # Until the frame is through.
            orders = self._script.cues.take(world.frame + 1) + self._inbox.take()
            self._unread = []
            if orders:
                self._history.note_orders(world.frame + 1, orders)
                if recorder:
                    recorder.note_orders(world.frame + 1, orders)
            world.step(orders)
            self._script.after_frame(world)
            if recorder:
                recorder.after_frame()
            if self._synctest:
                self._synctest.after_frame(orders)
            self._has_failed = False
        except BaseException as error:
            if recorder:
                recorder.abandon(error)
            raise

    def run(self, seconds: float | None = None) -> None:
        """Run for `seconds` more, or else to the end of the slice's duration."""
        frames = self._frames_in(seconds, "run", "seconds")
        for done in range(1, frames + 1):
            self.step()
            self._progress("simulating", done, frames)

    def until(self, event: str, *, within: float | None = None, **fields: Any) -> Record:
        """Step until a matching story record is written, and return it.

        Raises `ExpectationError` after `within` seconds, or else at the end of the slice.
        """
        given = {name: value for name, value in fields.items() if value is not None}
        wait = Wait(self._inbox.read("until", {"event": event, **given}, Pattern), self.time)
        last_frame = self.frame + self._frames_in(within, "until", "within")
        for record in self._unread:
            wait.see(record)
        self.journal.subscribe(listener := wait.see)
        try:
            while wait.found is None and self.frame < last_frame:
                self.step()
        finally:
            self.journal.unsubscribe(listener)
        self._unread = wait.unread
        if wait.found is None:
            story = self._story.newest(self._keep_records)
            raise wait.failure(self.time, story, self._history.broken_link(wait.pattern))
        return wait.found

    def why(
        self,
        entity: str,
        *,
        at: float | None = None,
        event: str | None = None,
        id: int | None = None,
    ) -> Explanation:
        """The causes of the last record about `entity` by the time `at`, or of the one chosen."""
        self.journal.find(entity=entity)  # Refuses a misspelt name.
        return causes.why(self._history.evidence(), entity, at, event, id)

    def why_not(
        self, entity: str, what: str, *, at: float | None = None, event: str | None = None
    ) -> Explanation:
        """The link that broke on the way to `what`: an event, or a choice that one declares."""
        self.journal.find(entity=entity)
        evidence = self._history.evidence()
        return breaks.why_not(evidence, entity, evidence.terms.goal(what, event), at)

    def _frames_in(self, seconds: float | None, method: str, argument: str) -> int:
        clock = self.world.clock
        if seconds is None:
            return max(0, clock.frames_in(self.slice.duration) - clock.frame)
        if self._inbox.read(method, seconds, float, argument) < 0:
            raise InputError(f"{method}: {argument}: must be 0 or more, not {seconds}")
        return clock.frames_in(seconds)

    def outcomes(self) -> list[Outcome]:
        """How each of the slice's expectations stands now."""
        return [outcome for outcome, _ in self._judged()]

    def _judged(self) -> list[Judged]:
        return self._final[1] if self._final else judge(self._script, self.world, self._history)

    def unfired_cues(self) -> dict[int, str]:
        """Why each cue that has not acted yet has not, by its index in the slice."""
        return self._script.cues.unfired()

    def check(self) -> None:
        """Raise `ExpectationError`, with the explanation, unless every expectation holds."""
        require_passed(self._judged(), self.slice.source.name)

    def digest(self) -> str:
        """A hex digest of the world's whole state."""
        return self._final[0] if self._final else self.world.digest()

    def _repr_html_(self) -> str | None:
        """What a notebook shows. After an exception, the world is in no state to be shown."""
        from vw.notebook import cell_html

        if self._has_failed:
            return None
        is_over = self._is_closed or self.time >= self.slice.duration
        poses = self._last_poses or views.raw_poses(self.world)
        outcomes = self.outcomes() if is_over else ()
        return cell_html(self, self._history.orders_from_start, outcomes, poses)

    def fork(self) -> Self:
        """An independent, unrecorded simulation in the same state, with the story so far."""
        twin = type(self).__new__(type(self))
        story = self._story.newest(self._keep_records)
        origin = self.world.snapshot()
        world = assembly.restore_world(origin, self.slice, self.city)
        twin._adopt(self.slice, world, self._carried(), story, origin)
        twin.journal.tracing = self.journal.tracing
        return twin

    def snapshot(self) -> bytes:
        """Everything that `restore` needs, the city included."""
        story = self._story.newest(self._keep_records)
        return write_snapshot(self.slice, self.world, self._carried(), story)

    @classmethod
    def restore(cls, data: bytes, *, registry: Registry | None = None) -> Self:
        """Continue from `snapshot()`. Pass the same `registry`, if the run had one."""
        with refusing_misfits(), Source("restore").explaining():
            stored, restored = read_snapshot(data, registry), cls.__new__(cls)
            restored._adopt(stored.scene, stored.world, stored.carried, stored.story, stored.origin)
        return restored

    def _carried(self) -> Mapping[str, Any]:
        return {"script": self._script.progress(), **self._inbox.progress()}

    def close(self) -> None:
        """Finish the recording and release the world. The journal, digest and checks remain."""
        if self._is_closed:
            return
        self._is_closed = True
        try:
            if not self._has_failed:
                self._final = self.world.digest(), self._judged()
                self._last_poses = views.raw_poses(self.world)
                if self._recorder:
                    self._recorder.finish(self.outcomes())
        except BaseException as error:
            if self._recorder:
                self._recorder.abandon(error)
            raise
        finally:
            self.world.shutdown()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        # A failed assertion is a finished run, whose recording is the one that is wanted.
        finished = error is None or isinstance(error, AssertionError)
        if self._recorder and not finished:
            self._recorder.abandon(error)
        self.close()

    def _require_open(self, action: str) -> None:
        if self._is_closed:
            raise WorldError(f"cannot {action} a simulation that is closed")
