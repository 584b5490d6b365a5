"""A whole frame with 300 cars and nobody on foot, against a step of libsumo's 300 cars."""

import statistics
from pathlib import Path

import vw
from bench.figures import Figure, mean_cpu_s, rehearse
from vw_runtime import InputError

CARS = 300
SETTLING_S, TIMED_S = 20, 30
CARS_ALONE = {
    "population.hardware_throttle": 0,
    "props.spacing_m": 0,
    "traffic.range_m": 900,
    "traffic.wanted_in_range": CARS // 2,  # For each unit of demand, which is over 2 then.
    "traffic.vehicles_per_km": 6,
    "traffic.most_driven": CARS + CARS // 10,
}


def measure(map_path: Path | None) -> list[Figure]:
    if map_path is None:
        raise InputError("it needs a real map; give an OpenStreetMap file with --map")
    from bench import sumo_peer

    counts: list[tuple[int, int]] = []

    def count_cars() -> None:
        counts.append((int((sim.poses()["kind"] == "vehicle").sum()), sumo_peer.car_count()))

    scene = vw.load_slice("rush-hour", map=map_path, tuning=CARS_ALONE)
    rehearse(scene, SETTLING_S + TIMED_S)
    with vw.Simulation(scene) as sim, sumo_peer.running(map_path, cars=CARS):
        frames, steps = sim.world.clock.hz, round(1 / sumo_peer.STEP_S)
        sim.run(seconds=SETTLING_S)
        sumo_peer.step(steps * SETTLING_S)
        rivals = lambda: sim.run(seconds=1), lambda: sumo_peer.step(steps), count_cars
        ours_s, peer_s, _ = mean_cpu_s(*rivals, turns=TIMED_S)
    ours, theirs = map(statistics.fmean, zip(*counts, strict=True))
    step = {"ours_ms": ours_s / frames * 1e3, "libsumo_ms": peer_s / steps * 1e3}
    faster = step["libsumo_ms"] / step["ours_ms"]
    return [
        Figure("cars, count", ours, "cars", {"libsumo": theirs}, at_least=CARS),
        Figure("cars, speed a step against libsumo", faster, "x", step, at_least=5),
        Figure("cars, speed a simulated second", peer_s / ours_s, "x", {}),
    ]
