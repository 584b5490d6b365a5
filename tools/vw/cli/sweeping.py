"""`vw sweep`."""

import contextlib
import functools
import itertools
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from vw.cli.exits import CRASHED, FAILED, tell
from vw.cli.lines import print_json
from vw.cli.reporting import reporting
from vw.plugins import Plugin
from vw.slices.model import Slice
from vw.sweep.ledger import RATES, RUNS, Ledger
from vw.sweep.local import run_locally, usable_cores
from vw.sweep.model import Result, Run, Runner, Status, assignments
from vw.sweep.parcel import wrap
from vw.sweep.plan import Plan, read_seeds, read_values
from vw.sweep.rates import CONFIDENCE, Rate, pass_rates
from vw.sweep.sweeping import Sweep
from vw.sweep.tables import WHOLE_RUN, rate_fields, write_tables
from vw.wording import printable
from vw_runtime import InputError
from vw_runtime.core.tuning import Tuning

_MOST_FAILURES_SHOWN = 3


def choose_runner(jobs: int | None, scheduler: str | None) -> Runner:
    if scheduler is None:
        return functools.partial(run_locally, jobs or usable_cores())
    if jobs is not None:
        raise InputError("--jobs counts local processes, and --scheduler uses none; give only one")
    if not scheduler.strip():
        raise InputError("--scheduler: the address is empty; give one such as tcp://HOST:8786")
    try:
        from vw.sweep.cluster import run_on_cluster
    except ModuleNotFoundError as error:
        if error.name not in ("distributed", "dask"):
            raise
        raise InputError(
            '--scheduler needs Dask; run `pip install ".[cluster]"` in the clone of vw-runtime'
        ) from None
    return functools.partial(run_on_cluster, scheduler, tell)


def read_plan(scene: Slice, seeds: str | None, settings: Sequence[str]) -> Plan:
    chosen = [scene.seed] if seeds is None else read_seeds(seeds)
    return Plan(chosen, read_values(settings, Tuning(scene.registry)))


def run_command(name: str, scene: Slice, map_name: str | None, seconds: float | None) -> list[str]:
    path = scene.source.path
    is_bundled = path is None or (name == path.stem and not Path(name).is_file())
    words = ["vw", "run", name if is_bundled else str(path)]
    if map_name is not None:
        words += ["--map", scene.city.map]
    if seconds is not None:
        words += ["--seconds", str(seconds).removesuffix(".0")]
    for plugin in scene.registry.all(Plugin.category).values():
        words += ["--plugin", plugin.location]
    return words


def sweep(
    scene: Slice,
    plan: Plan,
    command: Sequence[str],
    runner: Runner,
    output: Path | None,
    keep: int | None,
    restart: bool,
    as_json: bool,
) -> None:
    began_s, name = time.perf_counter(), Path(scene.source.name).stem
    folder = (output or Path(f"sweep-{name}")).expanduser()
    expectations = [wanted.name or str(wanted) for wanted in scene.expectations]
    with reporting() as progress:
        parcel = wrap(scene, progress)
    with contextlib.closing(Ledger(folder, parcel.identity, restart=restart)) as ledger:
        whole = Sweep(plan, expectations, command, ledger, keep)
        if resumed := len(whole.settled()):
            tell(f"resuming: {resumed} of {plan.size} runs are in {folder} already")
        try:
            with reporting() as progress:
                whole.finish(parcel.data, runner, progress)
        except BaseException as error:
            if kept := len(_tabulate(whole)[0]):
                error.add_note(
                    f"{kept} of {plan.size} runs are kept in {folder}, and the same command resumes"
                    + (" if you leave out --restart" if restart else "")
                )
            raise
        results, rates = _tabulate(whole)
    summary = {"slice": name, "resumed": resumed, **_summarise(whole, results, rates)}
    summary["wall_seconds"] = round(time.perf_counter() - began_s, 3)
    if as_json:
        print_json(summary)
    else:
        print("\n".join(map(printable, _lines(summary, rates))))
    if not summary["passed"]:
        has_crashed = summary["counts"][Status.CRASHED] or summary["counts"][Status.DIED]
        raise SystemExit(CRASHED if has_crashed else FAILED)


def _tabulate(whole: Sweep) -> tuple[dict[Run, Result], list[Rate]]:
    results = whole.results()
    rates = list(pass_rates(results, whole.expectations))
    if results:
        write_tables(whole, results, rates)
    return results, rates


def _summarise(
    whole: Sweep, results: Mapping[Run, Result], rates: Sequence[Rate]
) -> dict[str, Any]:
    counts = Counter(result.status for result in results.values())
    failures = [
        _failure(whole, run, result)
        for run, result in results.items()
        if result.status is not Status.PASSED
    ]
    return {
        "runs": len(results),
        "passed": not failures,
        "counts": {status.value: counts[status] for status in Status},
        "confidence": CONFIDENCE,
        "rates": [{"setting": dict(rate.setting), **rate_fields(rate)} for rate in rates],
        "failures": failures,
        "runs_table": printable(str(whole.ledger.folder / RUNS)),
        "rates_table": printable(str(whole.ledger.folder / RATES)),
    }


def _failure(whole: Sweep, run: Run, result: Result) -> dict[str, Any]:
    recording = whole.ledger.recording_of(run)
    return {
        "seed": run.seed,
        "setting": dict(run.setting),
        "status": result.status.value,
        "digest": result.digest or None,
        "problems": result.problems,
        "report": printable(str(whole.ledger.file_of(run, ".txt"))),
        "recording": recording and printable(str(recording)),
        "command": printable(whole.command_for(run)),
    }


def _lines(summary: dict[str, Any], rates: Sequence[Rate]) -> list[str]:
    counts = ", ".join(f"{count} {status}" for status, count in summary["counts"].items() if count)
    runs = "1 run" if summary["runs"] == 1 else f"{summary['runs']} runs"
    lines = [f"{summary['slice']}: {runs} in {summary['wall_seconds']:.1f} s; {counts}"]
    width = max(len("passed"), 2 * len(str(rates[0].runs)) + 1)
    lines += ["", f"{'passed':>{width}}    rate    {CONFIDENCE:.0%} interval  expectation"]
    for setting, group in itertools.groupby(rates, lambda rate: rate.setting):
        lines += ["", "  ".join(assignments(setting))] if setting else []
        for rate in group:
            count, (low, high) = f"{rate.passed}/{rate.runs}", rate.interval
            shares = f"{rate.passed / rate.runs:6.1%}  {f'{low:.1%} - {high:.1%}':>14}"
            lines.append(f"{count:>{width}}  {shares}  {rate.expectation or WHOLE_RUN}")
    for failure in summary["failures"][:_MOST_FAILURES_SHOWN]:
        details = [*failure["problems"], failure["recording"] or failure["report"]]
        lines += ["", f"{failure['status'].upper():<11}{failure['command']}"]
        lines += [f"{'':<11}{detail}" for detail in details]
    unshown = len(summary["failures"]) - _MOST_FAILURES_SHOWN
    more = f" (with {unshown} more that did not pass)" if unshown > 0 else ""
    lines += ["", f"runs       {summary['runs_table']}{more}"]
    return [*lines, f"rates      {summary['rates_table']}"]
