"""Avoidance among walls against JuPedSim: two-way flow at one person a square metre.
And the same on two threads against one."""

import math
import random
import time
from collections.abc import Callable
from pathlib import Path

import shapely

import vw
from bench.experiments import Trip, staged
from bench.figures import Figure, mean_cpu_s, mean_s
from vw_runtime.motion.steering import Steering
from vw_runtime.motion.threads import Threads
from vw_runtime.motion.walking import Walking

SIZES = (1000, 10_000)
SETTLING_FRAMES = 30
PILLAR_EVERY_M = 8
_RUN_OUT_M = 60.0
_TURNS, _CALLS = 10, 6


def _scene(people: int) -> tuple[shapely.Polygon, list[Trip]]:
    """A walled hall with a grid of pillars; everyone is heading for one of its two ends."""
    side, draw = math.ceil(math.sqrt(people)), random.Random(1)
    corners = [at + 0.4 for at in range(PILLAR_EVERY_M // 2, side, PILLAR_EVERY_M)]
    pillars = [shapely.box(x, y, x + 0.2, y + 0.2).exterior for x in corners for y in corners]
    hall = shapely.box(-_RUN_OUT_M, -0.6, side + _RUN_OUT_M, side - 0.4)
    trips = []
    for index in range(people):
        x, y = (at + draw.uniform(-0.1, 0.1) for at in divmod(index, side))
        trips.append(((x, y), (draw.choice([2 - _RUN_OUT_M, side + _RUN_OUT_M - 2]), y)))
    return shapely.Polygon(hall.exterior, pillars), trips


def _peer(ground: shapely.Polygon, trips: list[Trip]) -> Callable[[], object]:
    import jupedsim

    model = jupedsim.CollisionFreeSpeedModel()
    simulation = jupedsim.Simulation(model=model, geometry=ground, dt=1 / 30)
    west, south, east, north = ground.bounds
    ends = {}
    for eastward, x in ((False, west), (True, east - 1)):
        stage = simulation.add_exit_stage(shapely.box(x, south, x + 1, north))
        ends[eastward] = stage, simulation.add_journey(jupedsim.JourneyDescription([stage]))
    for start, goal in trips:
        stage, journey = ends[goal[0] > start[0]]
        simulation.add_agent(
            jupedsim.CollisionFreeSpeedModelAgentParameters(
                position=start, stage_id=stage, journey_id=journey, radius=0.2, desired_speed=1.34
            )
        )
    step: Callable[[], object] = simulation.iterate
    return step


def _ours(sim: vw.Simulation, threads: int) -> Callable[[], None]:
    steering = sim.world.get(Steering)
    sim.world.get(Walking).threads = Threads(may_use_two=threads == 2, steered_from=0)

    def step() -> None:
        sim.world.clock.frame += 1
        steering.physics(sim.world)

    return step


def _against_jupedsim(sim: vw.Simulation, ground: shapely.Polygon, trips: list[Trip]) -> Figure:
    """On one thread, since that is what JuPedSim has."""
    rivals = _ours(sim, 1), _peer(ground, trips), _peer(shapely.Polygon(ground.exterior), trips)
    mean_cpu_s(rivals[2], turns=SETTLING_FRAMES)
    ours, among, in_the_open = (
        seconds / len(trips) * 1e6 for seconds in mean_cpu_s(*rivals, turns=3, calls=6)
    )
    measured = {"ours_us": ours, "jupedsim_us": in_the_open, "jupedsim_pillars_us": among}
    title = f"avoidance, {len(trips):,} agents against JuPedSim"
    # Pillars slow JuPedSim's routing, not its avoidance, so its quicker figure is the fair one.
    return Figure(title, min(among, in_the_open) / ours, "x", measured, at_least=3)


def _two_threads_against_one(sim: vw.Simulation, people: int) -> Figure:
    """In wall time, so it needs two idle cores. It has a target only where two are the default."""
    is_default = people >= Threads().steered_from
    with sim.fork() as first, sim.fork() as second:
        rivals = _ours(first, 1), _ours(second, 2)
        spent_s = mean_s(time.perf_counter, *rivals, turns=_TURNS, calls=_CALLS)
    one_ms, two_ms = (seconds * 1e3 for seconds in spent_s)
    title = f"avoidance, {people:,} agents on two threads"
    measured = {"one_ms": one_ms, "two_ms": two_ms}
    return Figure(title, one_ms / two_ms, "x", measured, at_least=1 if is_default else None)


def measure(_map_path: Path | None) -> list[Figure]:
    figures, threaded = [], []
    for people in SIZES:
        ground, trips = _scene(people)
        with staged(ground, trips, tuning={"walking.search_work": 10**9}) as sim:
            sim.run(seconds=SETTLING_FRAMES / 30)
            threaded.append(_two_threads_against_one(sim, people))
            figures.append(_against_jupedsim(sim, ground, trips))
    few_us, many_us = (figure.measured["ours_us"] for figure in figures)
    growth = Figure("avoidance, growth in cost an agent", many_us / few_us, "x", {}, at_most=1.5)
    return [*figures, growth, *threaded]
