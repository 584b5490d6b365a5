"""A sweep on two cores, in local processes and on a Dask cluster, against a plain serial loop."""

import csv
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import vw
from bench.figures import Figure, rehearse

SLICE = "gunshot"
RUNS = 96
CORES = 2
_SERIAL = """
import gc, sys, vw
name, city, runs = sys.argv[1:]
for seed in range(int(runs)):
    with vw.Simulation(vw.load_slice(name, map=city, seed=seed)) as sim:
        if not seed:
            gc.freeze()
        sim.run()
    print(sim.digest())
"""


def _timed(*words: str) -> tuple[float, str]:
    started = time.perf_counter()
    done = subprocess.run([sys.executable, *words], capture_output=True)
    if done.returncode not in (0, 1):  # A sweep exits with 1 if any seed fails.
        done.check_returncode()
    return time.perf_counter() - started, done.stdout.decode()


def _sweep(city: str, folder: Path, *where: str) -> tuple[float, list[str]]:
    swept = ("--map", city, "--seeds", f"0..{RUNS - 1}", "--keep", "0", "-o", str(folder))
    wall_s, _ = _timed("-m", "vw", "sweep", SLICE, *swept, *where)
    with (folder / "runs.csv").open(encoding="utf-8", newline="") as table:
        return wall_s, [row["digest"].removeprefix("'") for row in csv.DictReader(table)]


def measure(map_path: Path | None) -> list[Figure]:
    from bench.dask_cluster import loopback_cluster  # The other benchmarks do without Dask.

    city = str(map_path or "town")
    scene = vw.load_slice(SLICE, map=city)
    rehearse(scene, scene.duration)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sweeps = {"2 local processes": _sweep(city, folder / "local", "--jobs", str(CORES))}
        serial_s, printed = _timed("-c", _SERIAL, SLICE, city, str(RUNS))
        with loopback_cluster(folder, CORES) as cluster:
            sweeps["2 Dask workers"] = _sweep(city, folder / "dask", "--scheduler", cluster.address)
    figures, differing = [], 0
    for where, (wall_s, digests) in sweeps.items():
        times = {"serial_s": serial_s, "sweep_s": wall_s}
        title = f"sweep on {where} against serial"
        figures.append(Figure(title, serial_s / wall_s, "x", times, at_least=1.7))
        differing += sum(a != b for a, b in zip(digests, printed.split(), strict=True))
    return [*figures, Figure("digests unlike serial", differing, "runs", {"of": RUNS}, at_most=0)]
