"""Perception's cost as the crowd grows, and the worst frame after an explosion."""

import gc
import math
import time
from pathlib import Path

import vw
from bench import budget
from bench.figures import Figure
from vw.slices.document import from_document
from vw.slices.loading import complete_registry
from vw.slices.source import Source

CROWDS = (400, 4000)
SPACING_M = 4.0
AFTERMATH_S, BLASTS = 10, 3
_CHANNELS = ("neighbours", "earshot", "contagion", "hazards", "perception", "reflexes")


def _square_crowd(count: int) -> vw.Simulation:
    """People of the far tier, evenly spread, so that a larger crowd only covers more ground."""
    side = math.isqrt(count)
    half_m = side * SPACING_M / 2
    actors = [
        {"name": f"p{n}", "at": [n % side * SPACING_M - half_m, n // side * SPACING_M - half_m]}
        for n in range(count)
    ]
    west, east = -half_m - 80, half_m + 80
    ground = f"POLYGON (({west} {west}, {east} {west}, {east} {east}, {west} {east}, {west} {west}))"
    document = {
        "duration": 60,
        "city": {"walkable": ground},
        "population": {"ambient": False},
        "actor": actors,
    }
    return vw.Simulation(from_document(document, Source("crowd"), complete_registry(None)))


def _each_noticing_s(count: int) -> tuple[float, int]:
    """What it costs for each person who notices, when a blast reaches the whole crowd."""
    with _square_crowd(count) as settled:
        settled.run(seconds=0.5)
        reach = {"panic.base_radius_m": math.isqrt(count) * SPACING_M}
        with settled.fork(tuning=reach) as sim:
            before_s = budget.spent_s(sim, (*_CHANNELS, budget.ENTITIES))
            sim.do("gunshot", at=(0, 0))
            sim.run(seconds=4)
            noticed = len(sim.journal.find("event.perceived"))
            return (budget.spent_s(sim, (*_CHANNELS, budget.ENTITIES)) - before_s) / noticed, noticed


def _worst_frame_s(settled: vw.Simulation) -> tuple[float, int]:
    """Each frame's least CPU time over identical blasts, which leaves out the machine's noise."""
    runs = []
    for _ in range(1 + BLASTS):  # The first compiles.
        with settled.fork() as sim:
            sim.step()
            gc.collect()
            gc.freeze()
            sim.do("explosion")
            frames_s = []
            for _ in range(AFTERMATH_S * sim.world.clock.hz):
                started = time.process_time()
                sim.step()
                frames_s.append(time.process_time() - started)
            gc.unfreeze()
            runs.append(frames_s)
            noticed = len(sim.journal.find("event.perceived"))
    return max(map(min, zip(*runs[1:], strict=True))), noticed


def _growth() -> Figure:
    _each_noticing_s(CROWDS[0])
    (few_s, few), (many_s, many) = (_each_noticing_s(count) for count in CROWDS)
    measured = {"few_us": few_s * 1e6, "many_us": many_s * 1e6, "few": few, "many": many}
    return Figure("perception, cost each in ten times the crowd", many_s / few_s, "x", measured, at_most=1.5)


def measure(map_path: Path | None) -> list[Figure]:
    if map_path is None:
        return [_growth()]
    from bench import sumo_peer

    with vw.Simulation(vw.load_slice(budget.SLICE, map=map_path)) as sim:
        sim.run(seconds=budget.SETTLING_S)
        worst_s, noticed = _worst_frame_s(sim)
    with sumo_peer.running(map_path, walkers=budget.WALKERS, cars=budget.CARS):
        sumo_peer.step(round(budget.SETTLING_S / sumo_peer.STEP_S))
        steps, started = round(AFTERMATH_S / sumo_peer.STEP_S), time.process_time()
        sumo_peer.step(steps)
        step_s = (time.process_time() - started) / steps
    measured = {"ours_ms": worst_s * 1e3, "libsumo_ms": step_s * 1e3, "noticed": noticed}
    title = "perception, worst frame after an explosion"
    return [_growth(), Figure(title, worst_s / step_s, "steps", measured, at_most=1)]
