"""How long a user waits: for help, for a first run with empty caches, and for a frame after."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench.figures import Figure

WARM_STARTS = 5
# Leaves at once, as the interpreter's teardown comes after the first frame.
_FIRST_FRAME = """
import os, sys, vw
vw.Simulation(vw.load_slice("street", map=sys.argv[1])).step()
os._exit(0)
"""
_LIBRARIES_ALONE = "import os, numba, shapely; os._exit(0)"


def _wall_s(cache: str, *command: str | Path) -> float:
    started = time.perf_counter()
    variables = {**os.environ, "VW_CACHE_DIR": cache}
    variables.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    subprocess.run(command, env=variables, check=True, capture_output=True)
    return time.perf_counter() - started


def measure(map_path: Path | None) -> list[Figure]:
    city = map_path or "town"
    vw = sys.executable, "-m", "vw"
    with tempfile.TemporaryDirectory() as cache:
        record = Path(cache, "street.vwr")
        run: list[str | Path] = [*vw, "run", "street", "--map", city, "--record", record]
        cold_s, again_s = _wall_s(cache, *run), _wall_s(cache, *run)
        turns = [
            (
                _wall_s(cache, sys.executable, "-c", _FIRST_FRAME, city),
                _wall_s(cache, sys.executable, "-c", _LIBRARIES_ALONE),
                _wall_s(cache, *vw, "--help"),
                _wall_s(cache, sys.executable, "-c", "import typer"),
            )
            for _ in range(WARM_STARTS)
        ]
    warm_s, imports_s, help_s, typer_s = map(statistics.fmean, zip(*turns, strict=True))
    cold = {"second_run_s": again_s, "ratio": cold_s / again_s}
    warm = {"library_imports_s": imports_s, "ratio": warm_s / imports_s}
    helping = {"typer_import_s": typer_s, "ratio": help_s / typer_s}
    return [
        Figure("vw --help", help_s, "s", helping, at_most=0.3),
        Figure("warm start to the first frame", warm_s, "s", warm, at_most=2),
        Figure("cold first run", cold_s, "s", cold, at_most=90),
    ]
