"""A simulation that remembers how it got here, so that it can be pinned and run again."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import orjson
import xxhash

from vw.goldens.model import Candidate, Checkpoint, GivenCommand
from vw.simulation import Simulation
from vw.slices.document import from_document, plain
from vw.slices.loading import complete_registry
from vw.slices.model import Call, Slice
from vw.slices.source import Source
from vw.story import to_json
from vw_runtime import Record, Registry
from vw_runtime.core.tuning import Value

_IDLE = "-"


class Tracked(Simulation):
    def __init__(self, scene: Slice, /, record: Path | None = None, **options: Any) -> None:
        self.records: list[Record] = []
        self.orders: list[GivenCommand] = []
        self.forks: list[Tracked] = []
        self.each_second: list[Checkpoint] = []
        self.running_digests: dict[str, int] = {}
        self.idle: dict[str, int] = {}  # The subsystems whose digest is still that of frame 0.
        listeners = [self._hear, *options.pop("listeners", ())]
        super().__init__(scene, record, listeners=listeners, **options)
        self._digest_frame()

    def _enqueue(self, call: Call) -> None:
        super()._enqueue(call)
        given = orjson.loads(to_json(plain(call.arguments)))
        self.orders.append(GivenCommand(self.frame, call.command, given))

    def step(self) -> None:
        super().step()
        self._digest_frame()

    def fork(self) -> Self:
        twin = super().fork()
        twin.records, twin.orders = list(self.records), list(self.orders)
        twin.each_second, twin.running_digests = list(self.each_second), self.running_digests
        twin.forks, twin.idle = [], self.idle
        twin.journal.subscribe(twin._hear)
        self.forks.append(twin)
        return twin

    @classmethod
    def restore(cls, data: bytes, **options: Any) -> Any:
        """A snapshot does not say how it came about, so what it gives is not tracked."""
        return Simulation.restore(data, **options)

    def checkpoint(self) -> Checkpoint:
        """Four digits say which subsystem differs; the final state's digest says whether any."""
        words = (
            _IDLE if self.frame and name in self.idle else f"{digest & 0xFFFF:04x}"
            for name, digest in self.running_digests.items()
        )
        return Checkpoint(self.frame, " ".join(words))

    def follow(self, orders: Sequence[GivenCommand], frames: int) -> Iterator[None]:
        """Give `orders` as they were given before; yields after each frame."""
        waiting = list(reversed(orders))
        while self.frame < frames:
            while waiting and waiting[-1].frame <= self.frame:
                _, command, arguments = waiting.pop()
                self.do(command, **arguments)
            self.step()
            yield

    def _hear(self, record: Record) -> None:
        if record.id is not None:
            self.records.append(record)

    def _digest_frame(self) -> None:
        digests = self.world.frame_digests()
        before = self.idle if self.running_digests else digests
        self.idle = {name: digest for name, digest in before.items() if digests[name] == digest}
        self.running_digests = {
            name: xxhash.xxh3_64_intdigest(b"%d" % digest, self.running_digests.get(name, 0))
            for name, digest in digests.items()
        }
        if self.frame % self.world.clock.hz == 0:
            self.each_second.append(self.checkpoint())


def restart(candidate: Candidate, tuning: Mapping[str, Value], own: Registry | None) -> Tracked:
    """The candidate's slice at frame 0, with another tuning."""
    document = candidate.document | {"tuning": tuning}
    return Tracked(from_document(document, Source(candidate.golden.slice), complete_registry(own)))
