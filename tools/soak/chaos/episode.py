"""One seeded run of random commands. It ends at its first failure, or when its frames are up."""

import random
import re
import time
import traceback
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import attrs

import vw
from soak.chaos.loads import Load, scene_for
from soak.chaos.monkey import Monkey
from soak.integrity import Integrity
from vw.difference import first_difference
from vw_runtime import Record
from vw_runtime.core.display import Inspector, Overlay

_LENGTHS_S = (10, 20, 40, 90)
_RESTORE_EVERY = 200  # Frames, on average.
_COMPARED_FRAMES = (1, 5, 20, 60)
_WITH_THE_CITY = 0.1  # The share of restores that read the city again too, which is slow.
_READ_EVERY = 60


@attrs.frozen
class Episode:
    seed: int
    load: Load
    frames: int | None = None  # By default, the seed decides.


@attrs.frozen
class Failure:
    episode: Episode
    frame: int
    kind: str  # The same wherever one fault shows itself in one way.
    details: str


@attrs.define
class Tally:
    episodes: int = 0
    frames: int = 0
    restores: int = 0
    cpu_s: float = 0.0
    rejected: int = 0  # Drawn, but not legal.
    given: Counter[str] = attrs.Factory(Counter)
    refused: Counter[str] = attrs.Factory(Counter)
    events: Counter[str] = attrs.Factory(Counter)
    failures: list[Failure] = attrs.Factory(list)

    def add(self, other: "Tally") -> None:
        for name, value in attrs.asdict(other, recurse=False).items():
            setattr(self, name, getattr(self, name) + value)


class BreachError(Exception):
    """Its text reads `kind: details`."""


def play(
    episode: Episode,
    is_over: Callable[[], bool] = lambda: False,
    tell: Callable[[str], None] = lambda line: None,
) -> Tally:
    """`is_over` is asked before each frame, and `tell` hears each command and restore."""
    tally, began_s = Tally(episodes=1), time.process_time()
    try:
        _Run(episode, tally, tell).play(is_over)
    except Exception as error:
        tally.failures.append(Failure(episode, tally.frames, *_describe(error)))
    tally.cpu_s = time.process_time() - began_s
    return tally


def _describe(error: BaseException) -> tuple[str, str]:
    if isinstance(error, BreachError):
        return str(error).partition(": ")[0], str(error)
    root = error
    while root.__cause__ is not None:
        root = root.__cause__
    last = traceback.extract_tb(root.__traceback__)[-1]
    kind = f"{type(root).__name__} in {last.name} ({Path(last.filename).name})"
    return kind, f"{error}\n{''.join(traceback.format_exception(root, limit=-8))}"


class _Run:
    def __init__(self, episode: Episode, tally: Tally, tell: Callable[[str], None]) -> None:
        self._tally, self._tell = tally, tell
        self._dice = random.Random(f"episode {episode.seed}")
        sim = vw.Simulation(scene_for(episode.load, episode.seed))
        frames = self._dice.choice(_LENGTHS_S) * sim.world.clock.hz
        self._frames = frames if episode.frames is None else episode.frames
        self._monkey = Monkey(sim, episode.seed)
        self._original: vw.Simulation | None = None  # Of the latest restore, while compared.
        self._compared_until = 0
        self._adopt(sim)

    def _adopt(self, sim: vw.Simulation) -> None:
        self._sim, self._integrity = sim, Integrity(sim)
        sim.journal.subscribe(self._hear)

    def _hear(self, record: Record) -> None:
        self._monkey.targets.hear(record)
        self._tally.events[record.event] += 1
        if record.event == "command.refused":
            self._tally.refused[record.fields["command"]] += 1

    def play(self, is_over: Callable[[], bool]) -> None:
        while self._sim.frame < self._frames and not is_over():
            self._tally.frames += 1
            self._give_commands()
            if self._original is None and self._dice.randrange(_RESTORE_EVERY) == 0:
                self._restore()
            self._sim.step()
            for breach in self._integrity.look():
                raise BreachError(breach)
            if self._dice.randrange(_READ_EVERY) == 0:
                self._read()
            if self._original is not None:
                self._follow(self._original)
        self._sim.close()

    def _give_commands(self) -> None:
        for command, arguments in self._monkey.calls(self._sim):
            try:
                self._sim.do(command, **arguments)
            except vw.InputError:
                self._tally.rejected += 1
                continue
            if self._original is not None:
                self._original.do(command, **arguments)
            self._tally.given[command] += 1
            self._tell(f"frame {self._sim.frame + 1}: {command} {arguments}")

    def _restore(self) -> None:
        """The run goes on from the copy, with this frame's commands still waiting in it."""
        self._original = original = self._sim
        self._compared_until = original.frame + self._dice.choice(_COMPARED_FRAMES)
        self._tell(f"frame {original.frame}: restored")
        self._tally.restores += 1
        original.journal.unsubscribe(self._hear)
        is_whole = self._dice.random() < _WITH_THE_CITY
        self._adopt(vw.Simulation.restore(original.snapshot()) if is_whole else original.fork())

    def _follow(self, original: vw.Simulation) -> None:
        original.step()
        ours, theirs = self._sim.world, original.world
        is_last = ours.frame >= min(self._compared_until, self._frames)
        differs = ours.frame_digest_row() != theirs.frame_digest_row()
        if differs or (is_last and ours.digest() != theirs.digest()):
            found = first_difference(theirs, ours)
            if found is None:
                raise BreachError("a restore changed the order of state: the digests differ")
            part = re.sub(r"\[.*", "", found.place)
            raise BreachError(
                f"a restore diverged in {part}: {found.place} is {found.left}, but {found.right}"
            )
        if is_last:
            self._original = None
            original.close()

    def _read(self) -> None:
        """As a host would. The original is not read, so a read that changes anything is found."""
        sim, dice, registry = self._sim, self._dice, self._sim.world.registry
        names = sim.poses()["name"].tolist()
        sim.appearances()
        for overlay in dice.choices(list(registry.all(Overlay.category).values()), k=4):
            list(overlay.draw(sim.world) if overlay.draw else ())
        for inspector in dice.choices(list(registry.all(Inspector.category).values()), k=4):
            if inspector.rows:
                inspector.rows(sim.world)
            if inspector.once and names:
                inspector.once(sim.world, dice.choice(names))
