"""Crowds against measurements of real people, and the RiMEA cases: docs/validation.md."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from bench import experiments
from bench.figures import Figure
from bench.real_data import real_data

Curve = Sequence[tuple[float, float]]  # Of speed against density.
Runs = dict[str, dict[str, str]]

DENSITIES = (0.5, 0.8, 1.1, 1.35, 1.6, 1.85, 2.05, 2.4, 2.7, 3.0)
WIDTHS_M = (1.2, 1.8, 3.0, 5.0)
_TOLERANCE_MPS = 0.15


def measured_runs() -> Runs:
    with real_data("crowd/measured.csv").open(encoding="utf-8") as file:
        return {run["run"].removesuffix(".txt"): run for run in csv.DictReader(file)}


def measured_curve(runs: Runs) -> Curve:
    one_way = [run for name, run in runs.items() if name.startswith("uo-")]
    return sorted((float(run["density_per_m2"]), float(run["speed_m_s"])) for run in one_way)


def simulated_curve(width_m: float) -> Curve:
    return [experiments.filled_corridor(width_m, density) for density in DENSITIES]


def measure(_: Path | None) -> list[Figure]:
    runs = measured_runs()
    return [*_corridors(measured_curve(runs)), *_bottlenecks(runs), _two_way(runs), *_rimea()]


def _corridors(real: Curve) -> Iterator[Figure]:
    for width_m in WIDTHS_M:
        curve = simulated_curve(width_m)
        errors = [speed - float(np.interp(at, *np.transpose(real))) for at, speed in curve]
        peak = max(density * speed for density, speed in curve)
        measured = {"from": min(errors), "to": max(errors), "peak people/(m s)": peak}
        title = f"error of speed, in a corridor of {width_m:g} m"
        yield Figure(title, max(map(abs, errors)), "m/s", measured, at_most=_TOLERANCE_MPS)


def _bottlenecks(runs: Runs) -> Iterator[Figure]:
    for exit_cm in (120, 95, 70):
        real = runs[f"uo-180-180-{exit_cm:03}"]
        tracks = experiments.gated_corridor(1.8, exit_cm / 100, int(real["people"]))
        first_s, last_s, flow = tracks.middle_half(0, 0)
        measured = {
            "real": float(real["flow_per_s"]),
            "people/m2": tracks.density_and_speed((-2, -0.9, 2, 0.9), first_s, last_s)[0],
            "real people/m2": float(real["density_per_m2"]),
        }
        yield Figure(f"flow to an exit of {exit_cm / 100:g} m", flow, "people/s", measured)
    flow, real_flow = experiments.gate().middle_half(1, 0)[2], runs["040_c_56_h-"]["flow_per_s"]
    yield Figure("flow through a gate of 0.5 m", flow, "people/s", {"real": float(real_flow)})


def _two_way(runs: Runs) -> Figure:
    real, each_way = runs["bi_corr_400_b_03"], 80
    tracks = experiments.two_way(4, each_way)
    first_s, last_s, _ = tracks.middle_half(0, 0)
    density, speed = tracks.density_and_speed((-2, 0, 2, 4), first_s, last_s)
    measured = {
        "people/m2": density,
        "lane order": experiments.lane_order(tracks, each_way, first_s, last_s),
        "real": float(real["speed_m_s"]),
        "real people/m2": float(real["density_per_m2"]),
    }
    return Figure("speed in a two-way corridor of 4 m", speed, "m/s", measured)


def _rimea() -> Iterator[Figure]:
    alone = experiments.walk(experiments.boxes((-2, 0, 44, 2)), [((0, 1), (42, 1))], 60, speed=1.33)
    seconds = float(alone.crossing_times(0, 40)[0])
    yield Figure("RiMEA 1: 40 m", seconds, "s", {}, at_least=26, at_most=34)

    four, two = (experiments.room_with_exits(walls).seconds for walls in ([-1, 1], [1]))
    times = {"four exits, s": four, "two, s": two}
    yield Figure("RiMEA 9: half the exits", two / four, "x", times, at_least=1.6, at_most=2.4)

    rooms = experiments.two_rooms()
    first, last = (rooms.density_and_speed((x, -1.5, x + 2, 1.5), 30, 60)[0] for x in (8, 23))
    yield Figure("RiMEA 12: before the corridor", first, "people/m2", {}, at_least=2.5)
    yield Figure("RiMEA 12: before the exit", last, "people/m2", {}, at_most=1.3)

    ways = ("short", "corner", "long")
    short, corner, long = (experiments.corner_or_straight(way).seconds for way in ways)
    yield Figure("RiMEA 15: round a corner", corner, "s", {}, at_least=short, at_most=long)
