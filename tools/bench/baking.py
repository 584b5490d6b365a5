"""How long a map takes to bake with its navmesh, and to load again from the cache."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.figures import Figure

_LOAD = """
import json, sys, time
from pathlib import Path
from vw_runtime.city.loading import load_map, load_town
from vw_runtime.city.tiles.format import PERSON
from vw_runtime.navigation.overlay import Mesher

wall_s, cpu_s = time.perf_counter(), time.process_time()
city = load_map(Path(sys.argv[1])) if sys.argv[1] else load_town(1)
Mesher(city, PERSON, {})
print(json.dumps({
    "wall_s": time.perf_counter() - wall_s,
    "cpu_s": time.process_time() - cpu_s,
    "graph_km": city.report.graph_length_m / 1000,
    "cells": len(city.tiles.cells),
    "share": city.report.walkable_connected_share,
}))
"""
# The time targets are for a city centre. A whole city has its own.
_CENTRE_KM = 150


def measure(map_path: Path | None) -> list[Figure]:
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-c", _LOAD, str(map_path or "")]
        variables = {**os.environ, "VW_CACHE_DIR": cache}
        runs = [
            subprocess.run(command, env=variables, check=True, capture_output=True) for _ in "12"
        ]
    cold, warm = (json.loads(run.stdout) for run in runs)
    is_centre, percent = cold["graph_km"] <= _CENTRE_KM, 100 * cold.pop("share")
    return [
        Figure(
            "bake, with the navmesh",
            cold.pop("wall_s"),
            "s",
            cold,
            at_most=15 if is_centre else 180,
        ),
        Figure(
            "load from the cache and stitch",
            warm["wall_s"],
            "s",
            {},
            at_most=0.2 if is_centre else None,
        ),
        Figure("walkable area in one piece", percent, "%", {}, at_least=97),
    ]
