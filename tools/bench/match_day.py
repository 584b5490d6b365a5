"""The whole `match-day` slice against the clock, and the densities that its crowd reaches."""

import gc
import time
from pathlib import Path

import numpy as np

import vw
from bench.figures import Figure

LOOK_EVERY_S = 30
PATCH_M = 3.0


def measure(_map_path: Path | None) -> list[Figure]:
    spent_s, densest, most = 0.0, 0.0, 0
    with vw.Simulation(vw.load_slice("match-day")) as sim:
        sim.fork().run(seconds=2)  # Compiles the kernels.
        gc.collect()
        gc.freeze()
        while sim.time < sim.slice.duration and not sim.outcomes()[-1].passed:
            started = time.process_time()
            sim.run(seconds=LOOK_EVERY_S)
            spent_s += time.process_time() - started
            poses = sim.poses()
            poses = poses[poses["kind"] != "prop"]
            patches = np.column_stack(
                [poses["x"] // PATCH_M, poses["y"] // PATCH_M, poses["level"]]
            )
            heads = np.unique(patches, axis=0, return_counts=True)[1].max()
            densest, most = max(densest, heads / PATCH_M / PATCH_M), max(most, len(poses))
        gc.unfreeze()
        failed = sum(not outcome.passed for outcome in sim.outcomes())
        timing = {
            "simulated_s": sim.time,
            "frame_ms": spent_s / sim.frame * 1e3,
            "most_people": most,
        }
        return [
            Figure("match-day, speed against real time", sim.time / spent_s, "x", timing, 10),
            Figure("match-day, densest 3 m square", densest, "people/m2", {}, at_most=5),
            Figure("match-day, expectations failed", failed, "", {}, at_most=0),
        ]
