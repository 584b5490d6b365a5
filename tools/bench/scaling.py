"""The frame's cost should follow what is near the player, not the size of the city."""

import contextlib
import functools
import os
from pathlib import Path

import vw
from bench.figures import Figure, mean_cpu_s
from vw_runtime import InputError

SETTLING_S, TIMED_S = 20, 60
# A metre is the closest that props are generated, which gives nearly ten times as many.
TENFOLD = {"residents.scale": 10, "props.spacing_m": 1}


def measure(map_path: Path | None) -> list[Figure]:
    if map_path is None:
        raise InputError("it needs a real map; give an OpenStreetMap file with --map")
    scenes = {
        "usual": vw.load_slice("rush-hour", map=map_path),
        "tenfold residents and props": vw.load_slice("rush-hour", map=map_path, tuning=TENFOLD),
    }
    if large_map := os.environ.get("VW_LARGE_MAP"):
        scenes["a whole city"] = vw.load_slice("rush-hour", map=large_map)
    with contextlib.ExitStack() as stack:
        sims = [stack.enter_context(vw.Simulation(scene)) for scene in scenes.values()]
        for sim in sims:
            sim.run(seconds=SETTLING_S)
        seconds = mean_cpu_s(*(functools.partial(sim.run, 1) for sim in sims), turns=TIMED_S)
        figures = []
        for title, sim, spent_s in list(zip(scenes, sims, seconds, strict=True))[1:]:
            kinds, hz = sim.poses()["kind"], sim.world.clock.hz
            measured = {"ms": spent_s / hz * 1e3, "usual_ms": seconds[0] / hz * 1e3}
            measured |= {f"{kind}s": int((kinds == kind).sum()) for kind in ("ped", "prop")}
            ratio = spent_s / seconds[0]
            figures.append(Figure(f"scaling, {title}", ratio, "x", measured, at_most=1.25))
        return figures
