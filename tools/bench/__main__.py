"""Runs the benchmarks and prints each figure beside its target.

The exit code is 0 if every target holds, 1 if one is short, and 2 if a benchmark could not run.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import attrs

from bench import (
    avoidance,
    baking,
    barks,
    budget,
    buses,
    cars,
    chase,
    dispatch,
    frame,
    idle,
    load,
    match_day,
    paths,
    perception,
    reading,
    recording,
    scaling,
    startup,
    sweep,
    validation,
    viewer,
    walkers,
    wire,
)
from bench.figures import Figure
from vw_runtime.core.errors import InputError, unknown_name

BENCHMARKS: dict[str, Callable[[Path | None], list[Figure]]] = {
    "dispatch": dispatch.measure,
    "idle": idle.measure,
    "frame": frame.measure,
    "walkers": walkers.measure,
    "cars": cars.measure,
    "paths": paths.measure,
    "match-day": match_day.measure,
    "chase": chase.measure,
    "avoidance": avoidance.measure,
    "budget": budget.measure,
    "perception": perception.measure,
    "recording": recording.measure,
    "load": load.measure,
    "scaling": scaling.measure,
    "startup": startup.measure,
    "barks": barks.measure,
    "baking": baking.measure,
    "reading": reading.measure,
    "viewer": viewer.measure,
    "sweep": sweep.measure,
    "wire": wire.measure,
    "validation": validation.measure,
    "buses": buses.measure,
}


def _options(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/dev.py bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--map", type=Path, help="an OpenStreetMap file; `walkers` needs one")
    parser.add_argument("--json", action="store_true", help="print one JSON object a figure")
    options = parser.parse_args(words)
    for name in options.names:
        if name not in BENCHMARKS:
            parser.error(unknown_name("benchmark", name, BENCHMARKS))
    if options.map and not options.map.is_file():
        parser.error(f"{options.map}: no such file")
    return options


def main(words: list[str]) -> int:
    options = _options(words)
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"{machine}, Python {platform.python_version()}", file=sys.stderr)
    exit_code = 0
    for name in options.names or BENCHMARKS:
        try:
            figures = BENCHMARKS[name](options.map)
        except (InputError, subprocess.CalledProcessError) as error:
            said = getattr(error, "stderr", b"").decode(errors="replace")
            print(f"{name} did not run: {error}\n{said}".strip(), file=sys.stderr)
            exit_code = 2
            continue
        for figure in figures:
            fields = {"benchmark": name, **attrs.asdict(figure), "verdict": figure.verdict}
            print(json.dumps(fields) if options.json else figure.as_text(), flush=True)
            exit_code = max(exit_code, int(figure.verdict == "short"))
    return exit_code


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
