"""A sweep's results as CSV: a row for each run, and a row for each rate."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from vw.export.formats import FORMATS, Row, Sheet, save
from vw.sweep.ledger import RATES, RUNS
from vw.sweep.model import Result, Run, Status
from vw.sweep.rates import Rate
from vw.sweep.sweeping import Sweep

WHOLE_RUN = "the whole run"
_RATE_COLUMNS = ("expectation", "passed", "runs", "rate", "low", "high")


def write_tables(sweep: Sweep, results: Mapping[Run, Result], rates: Sequence[Rate]) -> None:
    folder, keys = sweep.ledger.folder, list(sweep.plan.values)
    headings = [f"{number}: {name}" for number, name in enumerate(sweep.expectations, 1)]
    columns = ["seed", *keys, "status", *headings, "digest", "wall_seconds"]
    columns += ["problem", "recording", "command"]
    runs = (_run_row(sweep, run, result, headings) for run, result in results.items())
    _write(folder / RUNS, Sheet(columns, runs))
    named = (
        dict(rate.setting) | rate_fields(rate) | {"expectation": rate.expectation or WHOLE_RUN}
        for rate in rates
    )
    _write(folder / RATES, Sheet([*keys, *_RATE_COLUMNS], named))


def rate_fields(rate: Rate) -> dict[str, Any]:
    shares = [round(share, 6) for share in (rate.passed / rate.runs, *rate.interval)]
    values = (rate.expectation, rate.passed, rate.runs, *shares)
    return dict(zip(_RATE_COLUMNS, values, strict=True))


def _run_row(sweep: Sweep, run: Run, result: Result, headings: Sequence[str]) -> Row:
    row: Row = {"seed": run.seed, **dict(run.setting), "status": result.status.value}
    row |= {"digest": result.digest, "wall_seconds": result.wall_s}
    row |= zip(headings, map(int, result.held), strict=False)
    if result.status is not Status.PASSED:
        recording = sweep.ledger.recording_of(run)
        row["problem"] = " | ".join(result.problems)
        row["recording"] = recording and recording.relative_to(sweep.ledger.folder).as_posix()
        row["command"] = sweep.command_for(run)
    return row


def _write(path: Path, sheet: Sheet) -> None:
    save(FORMATS["csv"](sheet, None, ""), "csv", path)
