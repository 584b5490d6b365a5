"""Compresses a recording's large rows on another thread, where the run may use one."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from vw_runtime.motion.threads import Threads

_Made = Sequence[Sequence[Any]]


class Packer:
    """It holds rows until told to forget them, so a failed commit loses none."""

    def __init__(self) -> None:
        self._jobs: list[tuple[str, Future[_Made]]] = []
        self._thread = ThreadPoolExecutor(1, "vw-packer") if Threads().may_use_two else None

    def start(self, table: str, make_rows: Callable[[], _Made]) -> None:
        """`make_rows` must read nothing that will change."""
        if self._thread:
            job = self._thread.submit(make_rows)
        else:
            job = Future()
            job.set_result(make_rows())
        self._jobs.append((table, job))

    @property
    def is_ready(self) -> bool:
        """Whether there are rows, and `rows` would not wait for any."""
        return bool(self._jobs) and self._jobs[-1][1].done()

    def rows(self, table: str) -> list[Sequence[Any]]:
        return [row for name, job in self._jobs if name == table for row in job.result()]

    def forget(self) -> None:
        self._jobs = []

    def close(self) -> None:
        if self._thread:
            self._thread.shutdown(wait=False)
