"""Perception's cost as the crowd grows, and the worst frame after an explosion."""

import gc
import math
import time
from pathlib import Path

import shapely

import vw
from bench import budget
from bench.figures import Figure
from vw.slices.document import from_document
from vw.slices.loading import complete_registry
from vw.slices.source import Source
from vw_runtime.entities.identity import identity_of
from vw_runtime.entities.people import Activity, create_person, start_routine
from vw_runtime.motion.bodies import Bodies, Kind, Owner
from vw_runtime.navigation.answers import Position

CROWDS = (400, 4000)
SPACING_M = 4.0
AFTERMATH_S, BLASTS = 10, 3
_CHANNELS = ("nearby_grid", "earshot", "contagion", "hazards", "perception", "reflexes")


def _square_crowd(count: int) -> vw.Simulation:
    """People stand evenly, so a larger crowd only covers more ground. A shot reaches all."""
    side = math.isqrt(count)
    half_m = side * SPACING_M / 2
    document = {
        "duration": 60,
        "city": {"walkable": shapely.Point(0, 0).buffer(half_m + 80, cap_style="square").wkt},
        "population": {"ambient": False},
        "tuning": {"panic.base_radius_m": 2 * half_m, "lod.near_budget": 0, "lod.mid_budget": 0},
    }
    sim = vw.Simulation(from_document(document, Source("crowd"), complete_registry(None)))
    for n in range(count):
        at = Position(n % side * SPACING_M - half_m, n // side * SPACING_M - half_m)
        who = identity_of(sim.world, f"person-{n}", "civilian")
        row, born = create_person(sim.world, who, Kind.PED, at, "command", None)
        sim.world.get(Bodies).cells.owner[row] = Owner.EVENT
        start_routine(sim.world, row, Activity.STAND, "spawned", born)
    return sim


def _each_noticing_s(count: int) -> tuple[float, int]:
    """The channels' and the decision maker's time, for each person who notices a shot."""
    with _square_crowd(count) as sim:
        sim.run(seconds=0.5)
        gc.collect()
        gc.freeze()
        before_s = budget.spent_s(sim, _CHANNELS)
        sim.do("gunshot", at=(0, 0))
        sim.run(seconds=5)
        gc.unfreeze()
        noticed = len(sim.journal.find("event.perceived"))
        return (budget.spent_s(sim, _CHANNELS) - before_s) / noticed, noticed


def _worst_frame_s(settled: vw.Simulation) -> tuple[float, int]:
    """Each frame's least CPU time over identical blasts, which leaves out the machine's noise."""
    runs = []
    for _ in range(1 + BLASTS):  # The first compiles.
        with settled.fork() as sim:
            sim.run(seconds=2)  # A fork first rebuilds its caches.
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
    return Figure(
        "perception, cost each in ten times the crowd", many_s / few_s, "x", measured, at_most=1.5
    )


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
