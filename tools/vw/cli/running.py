"""`vw run`."""

import sys
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs

from population import Census
from vw.cli.cautions import Cautions
from vw.cli.exits import FAILED, tell
from vw.cli.lines import print_json, record_line
from vw.cli.reporting import reporting
from vw.cli.verifying import located_json
from vw.errors import DivergenceError
from vw.plugins import load_plugins
from vw.readying import get_ready
from vw.simulation import Simulation
from vw.slices.document import check_duration
from vw.slices.loading import complete_registry, load_slice
from vw.slices.model import Slice
from vw.slices.values import parse_setting
from vw.wording import printable
from vw_runtime import InputError, Record
from vw_runtime.core.progress import Progress
from vw_runtime.core.statistics import Statistics
from vw_runtime.core.tuning import Tuning


def load(
    name: str,
    map_name: str | None,
    seed: int | None,
    seconds: float | None,
    settings: Sequence[str],
    plugins: Sequence[str] = (),
) -> Slice:
    registry = load_plugins(*plugins)
    defaults = Tuning(complete_registry(registry))
    try:
        tuning = dict(parse_setting(assignment, defaults) for assignment in settings)
    except InputError as error:
        raise InputError(f"--set: {error}") from None
    try:
        check_duration(seconds or 0.0)
    except InputError as error:
        raise InputError(f"--seconds: {error}") from None
    return load_slice(
        name, map=map_name, seed=seed, duration=seconds, tuning=tuning, registry=registry
    )


@attrs.define
class _Tally:
    is_streaming: bool
    events: Counter[str] = attrs.Factory(Counter)

    def see(self, record: Record) -> None:
        if self.is_streaming:
            print(record_line(record), file=sys.stderr)
        if record.id is not None:
            self.events[record.event] += 1


def run(scene: Slice, record: Path | None, synctest: bool, log_level: str, as_json: bool) -> None:
    tally = _Tally(is_streaming=log_level != "off")
    cautions = Cautions()
    try:
        with reporting(bars=not tally.is_streaming) as progress:
            simulation = Simulation(
                scene,
                record,
                trace=log_level in ("trace", "debug"),
                synctest=synctest,
                progress=progress,
                listeners=[tally.see, cautions.see],
            )
            with simulation:
                summary = _simulate(simulation, cautions, progress)
    except DivergenceError as error:
        if as_json:
            print_json(located_json(error))
        raise
    summary |= {"events": dict(sorted(tally.events.items())), "synctest": synctest}
    summary["recording"] = record and printable(str(record))
    for warning in summary["warnings"]:
        tell(f"warning: {warning['message']}")
    (print_json if as_json else _print_summary)(summary)
    if not summary["passed"]:
        raise SystemExit(FAILED)


def _simulate(simulation: Simulation, cautions: Cautions, progress: Progress) -> dict[str, Any]:
    get_ready(simulation.world)
    began_s = time.perf_counter()
    frames = simulation.world.clock.frames_in(simulation.slice.duration)
    cautions.after_frame(simulation)
    while simulation.frame < frames:
        simulation.step()
        cautions.after_frame(simulation)
        progress("simulating", simulation.frame, frames)
    wall_s = time.perf_counter() - began_s
    outcomes, census = simulation.outcomes(), simulation.world.get(Census)
    return {
        "slice": Path(simulation.slice.source.name).stem,
        "seed": simulation.slice.seed,
        "frames": simulation.frame,
        "seconds": simulation.time,
        "wall_seconds": round(wall_s, 3),
        "digest": simulation.digest(),
        "passed": all(outcome.passed for outcome in outcomes),
        "expectations": [attrs.asdict(outcome) for outcome in outcomes],
        "warnings": [attrs.asdict(caution) for caution in cautions.at_end(simulation)],
        "population": attrs.asdict(census),
        "statistics": _statistics_json(simulation.world.statistics),
    }


def _statistics_json(statistics: Statistics) -> dict[str, Any]:
    physics = {answer.name.lower(): count for answer, count in statistics.physics.items()}
    return attrs.asdict(statistics) | {"physics": physics}


def _print_summary(summary: dict[str, Any]) -> None:
    people = "{people} ({near} near, {mid} mid, {far} far); {spawned} spawned, {culled} culled"
    lines = [
        "{slice}, seed {seed}: {seconds:g} s ({frames} frames) in {wall_seconds:.1f} s".format(
            **summary
        ),
        f"people     {people.format(**summary['population'])}",
        f"story      {sum(summary['events'].values())} records",
        f"digest     {summary['digest']}",
    ]
    if summary["synctest"]:
        lines.append("synctest   every frame matched a restored snapshot")
    if summary["recording"]:
        lines.append(f"recording  {summary['recording']}")
    for outcome in summary["expectations"]:
        lines.append(f"{'ok' if outcome['passed'] else 'FAILED':<11}{outcome['expectation']}")
        if not outcome["passed"]:
            lines.append(f"{'':<11}{outcome['explanation']}")
    print("\n".join(map(printable, lines)))
