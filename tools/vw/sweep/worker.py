"""Carrying out one request, in whichever process it lands."""

import functools
import gc
import tempfile
import time
import traceback
from pathlib import Path

import attrs

from vw.sweep.model import Delivery, Request, Result, Run, Status
from vw.sweep.parcel import Unwrapped
from vw_runtime import InputError
from vw_runtime.motion.walking import Walking


def carry_out(parcel: Unwrapped, request: Request) -> Delivery:
    """Recording slows a run, and most runs pass. So only a failure is recorded, by running again.

    Raises `InputError` if the run cannot be set up, which is the sweep's fault and not the seed's.
    """
    _freeze_once("libraries")
    result = _simulate(parcel, request.run, None)
    gc.collect()  # A world is full of cycles, so several dead ones would otherwise pile up.
    _freeze_once("the kernels that the first run loaded")
    if result.status is Status.PASSED or not request.records_failure:
        return Delivery(request.run, result)
    with tempfile.TemporaryDirectory(prefix="vw-sweep-") as folder:
        path = Path(folder, "run.vwr")
        again = _simulate(parcel, request.run, path)
        recording = path.read_bytes() if path.exists() else None
    gc.collect()
    if (again.status, again.digest) != (result.status, result.digest):
        doubt = f"it did not repeat: the recorded run {again.status}, in another state"
        result = attrs.evolve(result, problems=[*result.problems, f"{doubt}; try --synctest"])
    return Delivery(request.run, result, recording)


@functools.cache
def _freeze_once(_what: str) -> None:
    gc.freeze()  # Or each full collection would walk all of numba's objects.


def _simulate(parcel: Unwrapped, run: Run, record: Path | None) -> Result:
    began_s, simulation = time.perf_counter(), None
    try:
        with parcel.start(run, record) as simulation:
            simulation.world.get(Walking).threads.may_use_two = False  # Other runs have the cores.
            simulation.run()
    except (Exception, SystemExit) as error:
        if simulation is None and isinstance(error, InputError):
            raise InputError(f"{run}: {error}") from None
        when = "in set-up" if simulation is None else f"at {simulation.time:.2f} s"
        return Result(
            Status.CRASHED,
            wall_s=round(time.perf_counter() - began_s, 3),
            problems=[_storable(f"{type(error).__name__} {when}: {error}")],
            traceback=_storable("".join(traceback.format_exception(error))),
        )
    outcomes = simulation.outcomes()
    problems = [f"{each.expectation}: {each.explanation}" for each in outcomes if not each.passed]
    return Result(
        Status.FAILED if problems else Status.PASSED,
        simulation.digest(),
        round(time.perf_counter() - began_s, 3),
        [bool(outcome.passed) for outcome in outcomes],
        problems,
    )


def _storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
