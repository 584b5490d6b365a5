"""Shares of the frame budget, which is a tenth of libsumo's step for 300 cars and 2,000 walkers."""

from collections.abc import Iterable
from pathlib import Path

import vw
from bench.figures import Figure, mean_cpu_s, rehearse
from vw.frame import standard_registry
from vw_runtime import InputError, System

SLICE = "rush-hour"
CARS, WALKERS = 300, 2000
SETTLING_S, TIMED_S = 10, 30
_ROADS = ("driving", "signals", "crossings", "traffic", "dispatch", "responders")
_VEHICLES = ("transit", "passengers", "track_walks", "wheel", "cabins", "crashes", "wrecks")
ENTITIES = "entities"  # Stands for every entity's hooks, which are nearly all brains'.
_MINDS = (
    *("ai.", "population.keepers", "population.wildlife"),
    *(f"vw_runtime.entities.{name}" for name in ("stimuli", "harm", "appearance", "venues")),
)
_FIELDS = (
    "vw_runtime.fields.",
    *(f"vw_runtime.entities.{name}" for name in ("field", "fire", "underfoot")),
)


def _systems_in(modules: tuple[str, ...]) -> tuple[str, ...]:
    systems = standard_registry().all(System.category)
    return tuple(name for name, each in systems.items() if each.__module__.startswith(modules))


SHARES = {
    "walking and paths": (24, ("walking", "steering", "crowds", "errands")),
    "population, LOD, conversion": (16, ("population", "lod_manager", "converter", "residents")),
    "traffic": (12, (*_ROADS, *_VEHICLES)),
    "perception and brains": (32, (*_systems_in(_MINDS), ENTITIES)),
    "fields": (8, _systems_in(_FIELDS)),
}


def spent_s(sim: vw.Simulation, parts: Iterable[str]) -> float:
    """The time so far in these systems. `ENTITIES` is whatever the phases spent outside systems."""
    statistics = sim.world.statistics
    spent = {name: cost.seconds for name, cost in statistics.systems.items()}
    spent[ENTITIES] = sum(cost.seconds for cost in statistics.phases.values()) - sum(spent.values())
    return sum(spent[name] for name in parts)


def measure(map_path: Path | None) -> list[Figure]:
    if map_path is None:
        raise InputError("it needs a real map; give an OpenStreetMap file with --map")
    from bench import sumo_peer

    scene, steps = vw.load_slice(SLICE, map=map_path), round(1 / sumo_peer.STEP_S)
    rehearse(scene, SETTLING_S + TIMED_S)
    with vw.Simulation(scene) as sim, sumo_peer.running(map_path, walkers=WALKERS, cars=CARS):
        sim.run(seconds=SETTLING_S)
        sumo_peer.step(steps * SETTLING_S)
        before = {title: spent_s(sim, systems) for title, (_, systems) in SHARES.items()}
        rivals = lambda: sim.run(seconds=1), lambda: sumo_peer.step(steps)
        step_s = mean_cpu_s(*rivals, turns=TIMED_S)[1] / steps
        peer = {"libsumo_ms": step_s * 1e3, "cars": sumo_peer.car_count()}
        after = {title: spent_s(sim, systems) for title, (_, systems) in SHARES.items()}
    figures = []
    for title, (share, _) in SHARES.items():
        frame_s = (after[title] - before[title]) / (TIMED_S * sim.world.clock.hz)
        measured = {"ours_ms": frame_s * 1e3, **peer}
        percent = 100 * frame_s / (step_s / 10)
        figures.append(Figure(f"budget, {title}", percent, "%", measured, at_most=share))
    return figures
