"""Avoidance among walls against JuPedSim: two-way flow at one person a square metre."""

import math
import random
from collections.abc import Callable
from pathlib import Path

import shapely

from bench.experiments import Trip, staged
from bench.figures import Figure, mean_cpu_s
from vw_runtime.motion.steering import Steering

SIZES = (1000, 10_000)
SETTLING_FRAMES = 30
PILLAR_EVERY_M = 8
_RUN_OUT_M = 60.0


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


def _microseconds(people: int) -> tuple[float, float, float]:
    """For an agent-step: ours among pillars, JuPedSim's among them, and JuPedSim's without."""
    ground, trips = _scene(people)
    with staged(ground, trips, tuning={"walking.search_work": 10**9}) as sim:
        steering = sim.world.get(Steering)

        def ours() -> None:
            sim.world.clock.frame += 1
            steering.physics(sim.world)

        rivals = ours, _peer(ground, trips), _peer(shapely.Polygon(ground.exterior), trips)
        sim.run(seconds=SETTLING_FRAMES / 30)
        mean_cpu_s(rivals[2], turns=SETTLING_FRAMES)
        ours_s, among_s, open_s = mean_cpu_s(*rivals, turns=3, calls=6)
    return ours_s / people * 1e6, among_s / people * 1e6, open_s / people * 1e6


def measure(_map_path: Path | None) -> list[Figure]:
    figures, costs = [], []
    for people in SIZES:
        ours, among, in_the_open = _microseconds(people)
        measured = {"ours_us": ours, "jupedsim_us": in_the_open, "jupedsim_pillars_us": among}
        title = f"avoidance, {people:,} agents against JuPedSim"
        # Pillars slow JuPedSim's routing, not its avoidance, so its quicker figure is the fair one.
        figures.append(Figure(title, min(among, in_the_open) / ours, "x", measured, at_least=3))
        costs.append(ours)
    growth = Figure("avoidance, growth in cost an agent", costs[1] / costs[0], "x", {}, at_most=1.5)
    return [*figures, growth]
