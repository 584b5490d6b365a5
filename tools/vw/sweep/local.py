"""Running a sweep in processes on this machine.

The standard library's pools cannot say which task ended a process, nor stop one that is running.
So each process has a pipe of its own, and one request at a time.
"""

import contextlib
import itertools
import multiprocessing
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Generator, Iterator
from multiprocessing.connection import Connection, wait

from vw.sweep.model import Delivery, Request, Result, Status
from vw_runtime import InputError

_TRIES = 2  # The first death may be the machine's doing.
_EXIT_WAIT_S = 5.0


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_locally(
    jobs: int, parcel: bytes, requests: Iterator[Request]
) -> Generator[Delivery, None, None]:
    with contextlib.ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="vw-sweep-"))
        first = list(itertools.islice(requests, jobs))
        lanes = [stack.enter_context(contextlib.closing(_Lane(parcel, scratch))) for _ in first]
        for lane, request in zip(lanes, first, strict=True):
            lane.give(request)
        while lanes:
            ready = wait([lane.pipe for lane in lanes])
            for lane in [lane for lane in lanes if lane.pipe in ready]:
                if delivery := lane.collect():
                    # First, so that the process does not wait while the ledger goes to disk.
                    if following := next(requests, None):
                        lane.give(following)
                    else:
                        lanes.remove(lane)
                    yield delivery


class _Lane:
    """A process, which is replaced if it dies."""

    def __init__(self, parcel: bytes, scratch: str) -> None:
        self._parcel, self._scratch = parcel, scratch
        self._start()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")  # A fork would copy other threads' locks.
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, self._scratch), daemon=True)
        self._process.start()
        self._has_parcel = False
        theirs.close()

    def give(self, request: Request, attempt: int = 1) -> None:
        self._request, self._attempt = request, attempt
        if self.pipe.closed:
            self._start()
        with contextlib.suppress(OSError):  # It has died, which `collect` will find.
            if not self._has_parcel:
                self.pipe.send_bytes(self._parcel)
                self._has_parcel = True
            self.pipe.send(request)

    def collect(self) -> Delivery | None:
        """None if the request has had to be given again."""
        try:
            answer: Delivery | InputError = self.pipe.recv()
        except (EOFError, OSError):
            return self._after_death()
        if isinstance(answer, InputError):
            raise answer
        return answer

    def _after_death(self) -> Delivery | None:
        self._process.join(_EXIT_WAIT_S)
        self.close()
        if self._attempt < _TRIES:
            self.give(self._request, self._attempt + 1)
            return None
        code = self._process.exitcode or 0
        how = f"signal {-code}" if code < 0 else f"exit code {code}"
        problem = f"its process ended in each of {_TRIES} tries, last with {how}"
        return Delivery(self._request.run, Result(Status.DIED, problems=[problem]))

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


def _serve(pipe: Connection, scratch: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches us too; the caller handles it.
    os.dup2(2, 1)  # What a plugin prints is not the sweep's result.
    tempfile.tempdir = scratch  # So its files are cleared, however this process ends.
    watch = threading.Thread(target=_end_with_caller, args=(scratch,), daemon=True)
    watch.start()
    with contextlib.suppress(EOFError, ConnectionError):  # The caller has gone.
        data = pipe.recv_bytes()
        from vw.sweep.parcel import Unwrapped
        from vw.sweep.worker import carry_out

        try:
            parcel = Unwrapped(data, beside_caller=True)
            while True:
                pipe.send(carry_out(parcel, pipe.recv()))
        except InputError as error:
            pipe.send(InputError(str(error)))
    watch.join()


def _end_with_caller(scratch: str) -> None:
    """A caller that is killed can neither stop a run, which may be endless, nor clear up."""
    if caller := multiprocessing.parent_process():
        caller.join()
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)
