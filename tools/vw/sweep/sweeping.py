"""A sweep in progress: which runs are still to do, and noting each as it comes in."""

import contextlib
import shlex
from collections.abc import Iterator, Sequence

import attrs

from vw.sweep.ledger import Ledger
from vw.sweep.model import Delivery, Request, Result, Run, Runner, Status, assignments
from vw.sweep.plan import Plan
from vw.wording import printable
from vw_runtime.core.progress import Progress


@attrs.define
class Sweep:
    plan: Plan
    expectations: Sequence[str]
    run_command: Sequence[str]  # `vw run`, with all but a run's seed and setting.
    ledger: Ledger
    most_recordings: int | None = None
    _recordings: int = attrs.field(default=0, init=False)

    def results(self) -> dict[Run, Result]:
        """Of those runs in the plan that are in the ledger, in the plan's order."""
        known = self.ledger.results()
        return {run: known[name] for run in self.plan.runs() if (name := run.name) in known}

    def settled(self) -> set[Run]:
        return {run for run, result in self.results().items() if result.status is not Status.DIED}

    def finish(self, parcel: bytes, runner: Runner, progress: Progress) -> None:
        settled = self.settled()
        if len(settled) == self.plan.size:
            return
        self._recordings = sum(self.ledger.recording_of(run) is not None for run in settled)
        requests: Iterator[Request] = (
            Request(run, self._has_room()) for run in self.plan.runs() if run not in settled
        )
        progress("runs", len(settled), self.plan.size)
        with contextlib.closing(runner(parcel, requests)) as deliveries:
            for done, delivery in enumerate(deliveries, len(settled) + 1):
                self._note(delivery)
                progress("runs", done, self.plan.size)

    def _has_room(self) -> bool:
        return self.most_recordings is None or self._recordings < self.most_recordings

    def _note(self, delivery: Delivery) -> None:
        if not self._has_room():
            delivery = attrs.evolve(delivery, recording=None)
        self._recordings += delivery.recording is not None
        result, report = delivery.result, None
        if result.status is not Status.PASSED:
            problems = "\n".join(map(printable, result.problems))
            report = f"{self.command_for(delivery.run)}\n\n{problems}\n\n{result.traceback}"
        self.ledger.add(delivery, report)

    def command_for(self, run: Run) -> str:
        """What repeats the run, in a POSIX shell and from any folder."""
        settings = [word for each in assignments(run.setting) for word in ("--set", each)]
        return shlex.join([*self.run_command, "--seed", str(run.seed), *settings])
