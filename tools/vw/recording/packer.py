"""Compresses a recording's large rows on another thread, where the run may use one."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

from vw_runtime.motion.threads import Threads, hand_over

_Made = Sequence[Sequence[Any]]


class _Job(NamedTuple):
    table: str
    make_rows: Callable[[], _Made]
    made: Future[_Made]


class Packer:
    """It holds rows until told to forget them, so a failed commit loses none."""

    def __init__(self) -> None:
        self._jobs: list[_Job] = []
        self._thread = ThreadPoolExecutor(1, "vw-packer") if Threads().may_use_two else None

    def start(self, table: str, make_rows: Callable[[], _Made]) -> None:
        """`make_rows` must change nothing, and read nothing that will change."""
        made = hand_over(self._thread, make_rows) if self._thread else None
        if made is None:
            made = Future()
            made.set_result(make_rows())
        self._jobs.append(_Job(table, make_rows, made))

    @property
    def is_ready(self) -> bool:
        """Whether there are rows, and all are made."""
        return bool(self._jobs) and all(job.made.done() for job in self._jobs)

    def rows(self, table: str) -> list[Sequence[Any]]:
        """It never waits: the collector may be finalising a dropped run on the packing thread."""
        jobs = [job for job in self._jobs if job.table == table]
        made = [job.made.result() if job.made.done() else job.make_rows() for job in jobs]
        return [row for rows in made for row in rows]

    def forget(self) -> None:
        self._jobs = []

    def close(self) -> None:
        if self._thread:
            self._thread.shutdown(wait=False)
