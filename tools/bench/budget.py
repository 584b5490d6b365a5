"""Shares of the frame budget, which is a tenth of libsumo's step for 300 cars and 2,000 walkers."""

from pathlib import Path

import vw
from bench.figures import Figure, mean_cpu_s, rehearse
from vw_runtime import InputError

SLICE = "rush-hour"
CARS, WALKERS = 300, 2000
SETTLING_S, TIMED_S = 10, 30
_ROADS = ("driving", "signals", "crossings", "traffic", "dispatch")
_VEHICLES = ("transit", "passengers", "wheel", "cabins", "crashes", "wrecks")
SHARES = {
    "walking and paths": (24, ("walking", "steering", "crowds", "errands")),
    "population, LOD, conversion": (16, ("population", "lod_manager", "converter", "residents")),
    "traffic": (12, (*_ROADS, *_VEHICLES)),
}


def measure(map_path: Path | None) -> list[Figure]:
    if map_path is None:
        raise InputError("it needs a real map; give an OpenStreetMap file with --map")
    from bench import sumo_peer

    scene, steps = vw.load_slice(SLICE, map=map_path), round(1 / sumo_peer.STEP_S)
    rehearse(scene, SETTLING_S + TIMED_S)
    with vw.Simulation(scene) as sim, sumo_peer.running(map_path, walkers=WALKERS, cars=CARS):
        sim.run(seconds=SETTLING_S)
        sumo_peer.step(steps * SETTLING_S)
        costs = sim.world.statistics.systems
        before = {name: cost.seconds for name, cost in costs.items()}
        rivals = lambda: sim.run(seconds=1), lambda: sumo_peer.step(steps)
        step_s = mean_cpu_s(*rivals, turns=TIMED_S)[1] / steps
        peer = {"libsumo_ms": step_s * 1e3, "cars": sumo_peer.car_count()}
    figures = []
    for title, (share, systems) in SHARES.items():
        spent_s = sum(costs[name].seconds - before[name] for name in systems)
        frame_s = spent_s / (TIMED_S * sim.world.clock.hz)
        measured = {"ours_ms": frame_s * 1e3, **peer}
        percent = 100 * frame_s / (step_s / 10)
        figures.append(Figure(f"budget, {title}", percent, "%", measured, at_most=share))
    return figures
