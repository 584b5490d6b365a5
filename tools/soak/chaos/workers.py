"""Plays episodes in other processes, so that a crash or a hang in a kernel ends only that one."""

import faulthandler
import functools
import multiprocessing
import os
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from soak.chaos.episode import Episode, Failure, Tally, play
from soak.chaos.report import replay_command, summary

_HUNG_S = 600.0  # For one frame, which may have to compile kernels or bake a map.
_EPISODE_S = 90.0  # From its first frame. A few, with many crowds, would take most of an hour.
_TELL_EVERY = 10  # Episodes.
_MOST_BYTES = 4 << 30  # Of each worker's data.


def play_all(episodes: Iterator[Episode], seconds: float, jobs: int) -> Tally:
    """Until the episodes or the time run out, or Ctrl-C. Tells of each failure as it comes."""
    os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
    total, lock, stopped = Tally(), threading.Lock(), threading.Event()
    deadline = time.time() + seconds

    def work() -> None:
        worker = _new_worker()
        while time.time() < deadline and not stopped.is_set():
            with lock:
                if (episode := next(episodes, None)) is None:
                    break
            try:
                tally = worker.submit(_play_until, episode, deadline).result()
            except BrokenProcessPool:
                died = Failure(episode, 0, "the process died or hung", "Its stack is on stderr.")
                tally, worker = Tally(episodes=1, failures=[died]), _new_worker()
            with lock:
                _tell(tally, total)
                total.add(tally)
                if tally.episodes and total.episodes % _TELL_EVERY == 0:
                    print(summary(total), file=sys.stderr)
        worker.shutdown()

    with ThreadPoolExecutor(jobs) as threads:
        try:
            for job in [threads.submit(work) for _ in range(jobs)]:
                job.result()
        except KeyboardInterrupt:
            stopped.set()
    return total


def _tell(latest: Tally, earlier: Tally) -> None:
    for failure in latest.failures:
        if all(failure.kind != each.kind for each in earlier.failures):
            print(failure.details.rstrip(), file=sys.stderr)
        print(f"{failure.kind}: {replay_command(failure)}", file=sys.stderr)


def _new_worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), initializer=_guard)


def _guard() -> None:
    faulthandler.enable()
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_BYTES, _MOST_BYTES))


def _play_until(episode: Episode, deadline: float) -> Tally:
    first_frame_s = functools.cache(time.time)

    def is_over() -> bool:
        faulthandler.dump_traceback_later(_HUNG_S, exit=True)
        return time.time() >= min(deadline, first_frame_s() + _EPISODE_S)

    faulthandler.dump_traceback_later(_HUNG_S, exit=True)
    try:
        return Tally() if time.time() >= deadline else play(episode, is_over)
    finally:
        faulthandler.cancel_dump_traceback_later()
