"""`rush-hour` with ten times the people in every tier, and as many vehicles as the roads hold."""

import collections
import functools
from pathlib import Path

import population
import vw
from bench.figures import Figure, mean_cpu_s, rehearse
from bench.processes import wall_s_and_peak_mb
from vw_runtime import InputError

SLICE = "rush-hour"
SETTLING_S, TIMED_S = 15, 30
TENFOLD = {
    "profile.rush_hour.people": 3000,
    "residents.scale": 10,
    "residents.most_awake": 2500,
    "population.core_most_per_m": 5,
    "population.outer_most_per_m": 1.5,
    "lod.near_budget": 480,
    "lod.mid_budget": 3000,
    "lod.far_budget": 20000,
    "population.fill_places": 25000,
    "population.places_per_cycle": 960,
    "population.spawns_per_cycle": 240,
    "population.culls_per_cycle": 360,
    "residents.search_work": 30000,
    "lod.promotions_per_ranking": 480,
    "traffic.vehicles_per_km": 38,
    "traffic.busiest_share": 1,
    "traffic.most_driven": 3000,
    "traffic.wanted_in_range": 660,
    "traffic.spawns_per_cycle": 240,
    "lod.vehicle_near_budget": 120,
    "lod.vehicle_mid_budget": 800,
}
# The least ratio of each count. A tier is a head or two short whenever someone has just left it.
_COUNTS = {
    **dict.fromkeys(("near", "mid", "far"), 9.9),
    **dict.fromkeys(("real_vehicles", "dummy_vehicles", "superdummy_vehicles")),
    "vehicles_in_cells": None,
}


def measure(map_path: Path | None) -> list[Figure]:
    if map_path is None:
        raise InputError("it needs a real map; give an OpenStreetMap file with --map")
    scenes = [vw.load_slice(SLICE, map=map_path, tuning=tuning) for tuning in ({}, TENFOLD)]
    rehearse(scenes[0], SETTLING_S + TIMED_S)
    heads: dict[str, list[float]] = collections.defaultdict(lambda: [0.0, 0.0])

    def count_heads() -> None:
        for side, sim in enumerate(sims):
            for name in _COUNTS:
                heads[name][side] += getattr(sim.world.get(population.Census), name) / TIMED_S

    with vw.Simulation(scenes[0]) as usual, vw.Simulation(scenes[1]) as loaded:
        sims, hz = (usual, loaded), usual.world.clock.hz
        for sim in sims:
            sim.run(seconds=SETTLING_S)
        seconds = (functools.partial(sim.run, 1) for sim in sims)
        usual_s, loaded_s, _ = mean_cpu_s(*seconds, count_heads, turns=TIMED_S)
    figures = []
    for name, (few, many) in heads.items():
        title, counts = f"load, {name.replace('_', ' ')}", {"loaded": many, "usual": few}
        figures.append(Figure(title, many / max(few, 1.0), "x", counts, at_least=_COUNTS[name]))
    frame_ms = {"loaded_ms": loaded_s / hz * 1e3, "usual_ms": usual_s / hz * 1e3}
    tuned = [f"--set={key}={value}" for key, value in TENFOLD.items()]
    _, peak_mb = wall_s_and_peak_mb("run", SLICE, "--map", map_path, *tuned)
    return [
        *figures,
        Figure("load, frame cost", loaded_s / usual_s, "x", frame_ms, at_most=12),
        Figure("load, peak memory", peak_mb, "MB", {}, at_most=1000),
    ]
