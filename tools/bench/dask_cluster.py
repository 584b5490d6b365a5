"""A real `dask scheduler` and `dask worker` processes, on free ports of loopback."""

import collections
import contextlib
import os
import re
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path

import attrs
import distributed

from vw_runtime.core.files import cache_folder

_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
_START_TIMEOUT_S = 300


@attrs.frozen
class Cluster:
    address: str
    workers: list[subprocess.Popen[str]]
    homes: list[Path]


@contextlib.contextmanager
def loopback_cluster(
    folder: Path, workers: int, variables: Mapping[str, str] | None = None
) -> Iterator[Cluster]:
    """Each worker has its own folder and cache. Only compiled kernels are shared, to save time."""
    with contextlib.ExitStack() as stack:

        def start(home: Path, *words: str, is_heard: bool = False) -> subprocess.Popen[str]:
            (home / "cache").mkdir(parents=True)
            if kernels := cache_folder("kernels"):
                (home / "cache" / "kernels").symlink_to(kernels)
            own = {"VW_CACHE_DIR": str(home / "cache"), "TMPDIR": str(home)}
            log = stack.enter_context((home / "log").open("w"))
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *words, *_LOOPBACK],
                cwd=home,
                env={**os.environ, **own, **(variables or {})},
                stdout=log,
                stderr=subprocess.PIPE if is_heard else log,
                text=True,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        address = _address_of(
            start(folder / "scheduler", "scheduler", "--port", "0", is_heard=True)
        )
        homes = [folder / f"worker-{number}" for number in range(workers)]
        started = [
            start(home, "worker", address, "--nthreads", "1", "--no-nanny") for home in homes
        ]
        with distributed.Client(address, set_as_default=False) as client:  # type: ignore[no-untyped-call]
            client.wait_for_workers(workers, _START_TIMEOUT_S)
        yield Cluster(address, started, homes)


def _address_of(scheduler: subprocess.Popen[str]) -> str:
    log = scheduler.stderr or ()
    for line in log:
        if found := re.search(r"Scheduler at: +(tcp://127\.0\.0\.1:\d+)", line):
            # A full pipe would stop the scheduler.
            threading.Thread(target=collections.deque, args=(log, 0), daemon=True).start()
            return found[1]
    raise OSError("`dask scheduler` ended before it gave its address")
