"""The whole frame of `rush-hour`: its mean and 99th percentile against libsumo's step, and its
worst under `vw run --record`, left alone and after each kind of upset."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import vw
from bench.figures import Figure, mean_cpu_s, rehearse
from vw_runtime import InputError
from vw_runtime.core.jit import Floats
from vw_runtime.navigation.ground import Ground

SLICE = "rush-hour"
CARS, WALKERS = 300, 2000
SETTLING_S, TIMED_S = 10, 30
RECORDED_S = 245  # Four keyframes.
UPSET_S = 20
_SYSTEMS_SHOWN = 20
_WORLD = "(world, digests)"
_UPSETS = {
    "blast": 'do = "explosion"\nat = "player"',
    "fire": 'do = "fire"\nat = {wall}',
    "power cut": 'do = "power_cut"\nat = "player"\nradius_m = 5000\nseconds = 10',
    "flood": 'do = "flood"\nat = "player"\nradius_m = 100\ndepth_m = 0.8\nseconds = 10',
    "demolition": 'do = "demolish"\nat = {wall}',
}


def measure(map_path: Path | None) -> list[Figure]:
    if map_path is None:
        raise InputError("it needs a real map; give an OpenStreetMap file with --map")
    return [*_against_libsumo(map_path), *_worst_frames(map_path)]


def _against_libsumo(map_path: Path) -> list[Figure]:
    from bench import sumo_peer

    scene, steps = vw.load_slice(SLICE, map=map_path), round(1 / sumo_peer.STEP_S)
    frames_s: list[float] = []
    spent_s: list[dict[str, float]] = []

    def run_a_second() -> None:
        for _ in range(sim.world.clock.hz):
            began_cpu_s, began_s = time.process_time(), time.perf_counter()
            sim.step()
            frames_s.append(time.process_time() - began_cpu_s)
            sim.world.frame_digest_row()
            spent_s.append(_totals_s(sim, spent_s[-1]["all"] + time.perf_counter() - began_s))

    rehearse(scene, SETTLING_S + TIMED_S)
    with vw.Simulation(scene) as sim, sumo_peer.running(map_path, walkers=WALKERS, cars=CARS):
        sim.run(seconds=SETTLING_S)
        sim.world.frame_digest_row()  # The first loads a kernel.
        sumo_peer.step(steps * SETTLING_S)
        spent_s.append(_totals_s(sim, 0.0))
        step_s = mean_cpu_s(run_a_second, lambda: sumo_peer.step(steps), turns=TIMED_S)[1] / steps
    parts = _parts_ms(spent_s)
    _print_profile(parts)

    def share(title: str, ours_ms: float, of_ms: float, at_most: float) -> Figure:
        measured = {"ours_ms": ours_ms, "libsumo_ms": step_s * 1e3}
        return Figure(f"frame, {title}", 100 * ours_ms / of_ms, "%", measured, at_most=at_most)

    frames_ms, step_ms = np.array(frames_s) * 1e3, step_s * 1e3
    return [
        share("mean, of libsumo's step", frames_ms.mean(), step_ms, 10),
        share("99th percentile, of libsumo's step", np.percentile(frames_ms, 99), step_ms, 33.3),
        share("world and digests, of the budget", parts[_WORLD].mean(), step_ms / 10, 8),
    ]


def _totals_s(sim: vw.Simulation, all_s: float) -> dict[str, float]:
    statistics = sim.world.statistics
    phases_s = sum(cost.seconds for cost in statistics.phases.values())
    systems = {name: cost.seconds for name, cost in statistics.systems.items()}
    return {"all": all_s, "phases": phases_s, **systems}


def _parts_ms(totals_s: list[dict[str, float]]) -> dict[str, Floats]:
    """What each part took in each frame."""
    parts = {name: np.diff([each[name] for each in totals_s]) * 1e3 for name in totals_s[0]}
    whole, phases = parts.pop("all"), parts.pop("phases")
    return parts | {"(entities)": phases - sum(parts.values()), _WORLD: whole - phases}


def _print_profile(parts: dict[str, Floats]) -> None:
    ranked = sorted(parts.items(), key=lambda part: -part[1].mean())
    others = np.sum([each for _, each in ranked[_SYSTEMS_SHOWN:]], axis=0)
    ranked[_SYSTEMS_SHOWN:] = [(f"({len(ranked) - _SYSTEMS_SHOWN} others)", others)]
    print(f"{'ms a frame':20}{'mean':>8}{'p99':>8}{'worst':>8}", file=sys.stderr)
    for name, each in ranked:
        figures = each.mean(), np.percentile(each, 99), each.max()
        print(f"{name:20}" + "".join(f"{ms:8.3f}" for ms in figures), file=sys.stderr)


def _worst_frames(map_path: Path) -> list[Figure]:
    scene = vw.load_slice(SLICE, map=map_path)
    with vw.Simulation(scene) as sim:
        hz, wall = sim.world.clock.hz, _wall_nearest_player(sim)

    def worst(title: str, turns_ms: Floats, first: int, last: int | None = None) -> Figure:
        wall_ms, cpu_ms = turns_ms[first - 1 : last].T
        measured = {"frame": first + int(wall_ms.argmax()), "worst_cpu_ms": cpu_ms.max()}
        return Figure(f"frame, recorded, {title}", wall_ms.max(), "ms", measured, at_most=1e3 / hz)

    _recorded(map_path, "", SETTLING_S + UPSET_S)  # So that no timed run compiles.
    turns_ms = _recorded(map_path, "", RECORDED_S)
    figures = [worst("the first", turns_ms, 1, 1), worst("the worst of the rest", turns_ms, 2)]
    for name, command in _UPSETS.items():
        cue = f"\n[[cue]]\ntime = {SETTLING_S}\n{command.format(wall=wall)}\n"
        for _ in ("rehearsed", "timed"):
            turns_ms = _recorded(map_path, cue, SETTLING_S + UPSET_S)
        figures.append(worst(f"the worst after a {name}", turns_ms, SETTLING_S * hz))
    return figures


def _wall_nearest_player(sim: vw.Simulation) -> list[float]:
    """The middle of a wall of a building that has a door."""
    sight = sim.world.get(Ground).sight
    walls = sight.walls[np.isin(sight.owners, sim.city.doors["building"])]
    middles = (walls[:, :2] + walls[:, 2:]) / 2
    away = middles - (sim.camera.x, sim.camera.y)
    nearest: list[float] = middles[np.square(away).sum(axis=1).argmin()].tolist()
    return nearest


def _recorded(map_path: Path, cue: str, seconds: float) -> Floats:
    """Each frame's wall and CPU milliseconds, in a new process."""
    text = (Path(vw.__file__).with_name("bundled") / f"{SLICE}.toml").read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        scene, times, record = (Path(folder, name) for name in ("a.toml", "a.json", "a.vwr"))
        scene.write_text(text.partition("[[expect]]")[0] + cue, encoding="utf-8")
        words = ["run", scene, "--map", map_path, "--seconds", seconds, "--record", record]
        command = [sys.executable, "-m", "bench.frame_probe", times, *words, "--json"]
        ran = subprocess.run(list(map(str, command)), check=True, capture_output=True)
        if "command.refused" in json.loads(ran.stdout)["events"]:
            raise InputError(f"this map's city refused the cue {cue!r}")
        return np.array(json.loads(times.read_bytes()), np.float64) * 1e3
