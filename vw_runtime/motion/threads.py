"""The second core, for work that is independent. Results never depend on its use."""

import functools
import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import attrs

from vw_runtime.core.errors import InputError

THREADS_VARIABLE = "VW_THREADS"
T = TypeVar("T")


def _may_use_two() -> bool:
    """By `VW_THREADS`; without it, if numba's own limit and the process's cores allow."""
    given = os.environ.get(THREADS_VARIABLE, "")
    if given not in ("", "1", "2"):
        raise InputError(f"{THREADS_VARIABLE} is {given!r}; give 1 or 2")
    if given:
        return given == "2"
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return (cores or 1) > 1 and os.environ.get("NUMBA_NUM_THREADS") != "1"


@attrs.define
class Threads:
    """When one world uses two. It is no part of the state."""

    may_use_two: bool = attrs.Factory(_may_use_two)
    # Below these, handing over costs about as much as it saves.
    steered_from: int = 1500
    bodies_from: int = 8000


def side_by_side(here: Callable[[], object], there: Callable[[], object]) -> None:
    """Returns when both are done. If the other core is busy, both are done on this one."""
    handed = hand_over(_worker(os.getpid()), there)
    try:
        here()
    finally:
        if handed is None or handed.cancel():
            there()
        else:
            handed.result()


def hand_over(thread: ThreadPoolExecutor, work: Callable[[], T]) -> Future[T] | None:
    """None once the main thread has returned, after which Python's pools take no more work."""
    try:
        return thread.submit(work)
    except RuntimeError:
        return None


@functools.cache
def _worker(_process: int) -> ThreadPoolExecutor:
    """A forked process needs its own, since it inherits no threads."""
    return ThreadPoolExecutor(1, "vw-kernels")
