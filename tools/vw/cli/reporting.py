"""Progress on standard error: bars on a terminal, and plain lines anywhere else."""

import contextlib
import sys
import time
from collections.abc import Iterator
from typing import Any, Protocol

from vw.wording import printable
from vw_runtime.core.progress import Progress

_QUIET_START_S = 0.5  # Quick work reports nothing.
_LINE_EVERY_S = 2.0
_REDRAW_EVERY_S = 0.1
COMPILING = "compiling kernels"


class _Display(Protocol):
    def __call__(self, stage: str, done: int, total: int) -> None:
        """A `total` of 0 is unknown."""

    def end(self, stage: str) -> None: ...


class _Lines:
    def __init__(self) -> None:
        self._next_s = time.monotonic() + _QUIET_START_S

    def __call__(self, stage: str, done: int, total: int) -> None:
        if (now_s := time.monotonic()) >= self._next_s or (stage == COMPILING and done == 1):
            self._next_s = now_s + _LINE_EVERY_S
            count = f"{done} of {total}" if total else done
            print(f"{printable(stage)}: {count}", file=sys.stderr, flush=True)

    def end(self, stage: str) -> None:
        """Lines that have been printed stay."""


class _Bars:
    """One bar for the stage in hand, and one for compiling, which interrupts other stages."""

    def __init__(self) -> None:
        from rich import console, progress

        self.bars = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            progress.TimeRemainingColumn(),
            console=console.Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._tasks: dict[str, progress.TaskID] = {}
        self._next_s = 0.0

    def __call__(self, stage: str, done: int, total: int) -> None:
        if stage not in self._tasks:
            for finished in [] if stage == COMPILING else list(self._tasks):
                self.end(finished)
            self._tasks[stage] = self.bars.add_task(printable(stage), total=total or None)
        elif time.monotonic() < self._next_s:
            return
        self._next_s = time.monotonic() + _REDRAW_EVERY_S
        self.bars.update(self._tasks[stage], completed=done)

    def end(self, stage: str) -> None:
        if stage in self._tasks:
            self.bars.remove_task(self._tasks.pop(stage))


@contextlib.contextmanager
def reporting(*, bars: bool = True) -> Iterator[Progress]:
    """Pass `bars=False` when other output would scroll through them."""
    with contextlib.ExitStack() as stack:
        display: _Display = _Lines()
        if bars and sys.stderr.isatty():
            display = terminal = _Bars()
            stack.enter_context(terminal.bars)
        if "numba" in sys.modules:
            stack.enter_context(_watching_compiler(display))
        yield display


def _watching_compiler(display: _Display) -> contextlib.AbstractContextManager[Any]:
    from numba.core import event

    class Listener(event.Listener):
        depth = kernels = 0  # A kernel's callees are compiled inside its own event.

        def on_start(self, _event: object) -> None:
            self.depth += 1
            if self.depth == 1:
                self.kernels += 1
                display(COMPILING, self.kernels, 0)

        def on_end(self, _event: object) -> None:
            self.depth -= 1
            if self.depth == 0:
                display.end(COMPILING)

    install: Any = event.install_listener
    watching: contextlib.AbstractContextManager[Any] = install("numba:compile", Listener())
    return watching
