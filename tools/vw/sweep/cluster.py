"""Running a sweep on a Dask cluster, whose workers share no files with the caller.

The scheduler imports this module to read its tasks, so the simulation is imported only by workers.
"""

import concurrent.futures as futures
import contextlib
import threading
import time
from collections.abc import Callable, Generator, Iterator
from typing import TYPE_CHECKING, Any

import distributed

from vw.sweep.code import own_fingerprint
from vw.sweep.model import Delivery, Request, Result, Status
from vw_runtime import InputError

if TYPE_CHECKING:
    from vw.sweep.parcel import Unwrapped

_DASK: Any = distributed  # Most of its client has no types.
_REQUESTS_PER_WORKER = 2  # One in hand, and one to start on while the first travels home.
_COUNT_WORKERS_EVERY_S = 1.0
_DEPOT_OF = "vw-sweep-of-"
_SAME_VERSION = "install the version that you run here on the scheduler and on every worker"


class _Depot(distributed.WorkerPlugin):
    """The parcel on each worker. The scheduler hands it to those that join later, too."""

    def __init__(self, parcel: bytes, fingerprint: str) -> None:
        self._parcel, self._fingerprint = parcel, fingerprint

    def setup(self, worker: distributed.Worker) -> None:
        self._address = worker.address
        self._unwrapped: Unwrapped | None = None
        self._one_at_a_time = threading.Lock()  # Threads would only take turns at the interpreter.

    def carry_out(self, request: Request) -> Delivery:
        _require_same_code(self._address, own_fingerprint(), self._fingerprint)
        from vw.sweep import parcel, worker

        with self._one_at_a_time:
            if self._unwrapped is None:
                self._unwrapped = parcel.Unwrapped(self._parcel, beside_caller=False)
            return worker.carry_out(self._unwrapped, request)

    def teardown(self, worker: distributed.Worker) -> None:
        if self._unwrapped is not None:
            self._unwrapped.close()


def sweep_run(depot: str, request: Request) -> Delivery | str:
    """The task. A refusal comes back as text, since it is no fault for the worker to log."""
    try:
        delivery: Delivery = _DASK.get_worker().plugins[depot].carry_out(request)
    except InputError as error:
        return str(error)
    return delivery


def _abandoned_depots(dask_scheduler: Any) -> list[str]:
    """A sweep that was killed could not take its parcel back."""
    depots = (name for name in dask_scheduler.worker_plugins if name.startswith(_DEPOT_OF))
    return [name for name in depots if name.removeprefix(_DEPOT_OF) not in dask_scheduler.clients]


def _require_same_code(worker: str, theirs: str, ours: str) -> None:
    if theirs != ours:
        raise InputError(
            f"the worker {worker} has another version of vw-runtime, so its runs may differ; "
            f"{_SAME_VERSION}"
        )


def run_on_cluster(
    address: str, tell: Callable[[str], None], parcel: bytes, requests: Iterator[Request]
) -> Generator[Delivery, None, None]:
    try:
        # A client that is given an unknown scheme prints a traceback as it is collected.
        _DASK.comm.get_address_host_port(address)
        client = _DASK.Client(address, set_as_default=False, name="vw-sweep")
    except (OSError, ValueError) as error:
        raise InputError(
            f"--scheduler: no Dask scheduler answers at {address} ({error}); "
            "give the address that `dask scheduler` printed, such as tcp://HOST:8786"
        ) from None
    with contextlib.closing(client), contextlib.closing(_Cluster(client, address, tell)) as cluster:
        cluster.stock(parcel)
        suspects = []
        for request, delivery in cluster.carry_out(requests, alone=False):
            if delivery is None:
                suspects.append(request)
            else:
                yield delivery
        # Dask blames every task that a dying worker held, so each gets a hearing on its own.
        for request, delivery in cluster.carry_out(iter(suspects), alone=True):
            died = Result(Status.DIED, problems=["each worker that took it died"])
            yield delivery or Delivery(request.run, died)


class _Cluster:
    def __init__(self, client: Any, address: str, tell: Callable[[str], None]) -> None:
        self._client, self._address, self._tell = client, address, tell
        self._depot = _DEPOT_OF + client.id
        self._workers = -1
        self._count_due_s = 0.0

    def stock(self, parcel: bytes) -> None:
        with self._explaining():
            for worker, theirs in self._client.run(own_fingerprint).items():
                _require_same_code(worker, theirs, own_fingerprint())
            for depot in self._client.run_on_scheduler(_abandoned_depots):
                self._remove(depot)
            self._client.register_plugin(_Depot(parcel, own_fingerprint()), name=self._depot)

    def carry_out(
        self, requests: Iterator[Request], *, alone: bool
    ) -> Iterator[tuple[Request, Delivery | None]]:
        """No delivery means that Dask gave the request up, as too many workers died holding it."""
        executor = self._client.get_executor(pure=False)
        out: dict[futures.Future[Delivery | str], Request] = {}
        while True:
            with self._explaining():
                self._count_workers()
                room = 1 if alone else _REQUESTS_PER_WORKER * max(1, self._workers)
                while len(out) < room and (request := next(requests, None)):
                    out[executor.submit(sweep_run, self._depot, request)] = request
            if not out:
                return
            done, _ = futures.wait(out, _COUNT_WORKERS_EVERY_S, futures.FIRST_COMPLETED)
            for future in done:
                yield out.pop(future), self._answer(future)

    def _answer(self, future: futures.Future[Delivery | str]) -> Delivery | None:
        with self._explaining():
            try:
                answer = future.result()
            except distributed.KilledWorker:
                return None
        if isinstance(answer, str):
            raise InputError(answer)
        return answer

    def _count_workers(self) -> None:
        if time.monotonic() < self._count_due_s:
            return
        self._count_due_s = time.monotonic() + _COUNT_WORKERS_EVERY_S
        threads = self._client.nthreads()
        if len(threads) == self._workers:
            return
        self._workers = len(threads)
        if not threads:
            self._tell(f"waiting for workers; start some with `dask worker {self._address}`")
            return
        hint = "; each does one run at a time, so start them with --nthreads 1 --nworkers CORES"
        self._tell(f"workers: {len(threads)}{hint if max(threads.values()) > 1 else ''}")

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            is_cut_off = isinstance(error, OSError | futures.CancelledError)
            if is_cut_off or self._client.status != "running":
                raise InputError(f"lost the scheduler at {self._address}, or a worker") from None
            if isinstance(error, ImportError) or isinstance(error.__cause__, ImportError):
                lack = error.__cause__ or error
                raise InputError(f"the cluster lacks code ({lack}); {_SAME_VERSION}") from None
            raise

    def close(self) -> None:
        if self._client.status == "running":
            self._remove(self._depot)

    def _remove(self, depot: str) -> None:
        with contextlib.suppress(OSError, ValueError):  # Cut off, or it is not there.
            self._client.unregister_worker_plugin(depot)
