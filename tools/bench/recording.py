"""What recording adds to a frame of `rush-hour`."""

import tempfile
from pathlib import Path

import vw
from bench.figures import Figure, mean_cpu_s

SLICE = "rush-hour"
SETTLING_S, TIMED_S, TURN_S = 60, 240, 2  # Whole numbers of keyframes.


def measure(map_path: Path | None) -> list[Figure]:
    scene = vw.load_slice(SLICE, map=map_path, duration=SETTLING_S + TIMED_S)
    with vw.Simulation(scene) as rehearsal:
        rehearsal.run()  # So that neither side pays for the tiles and routes that both use.
    with (
        tempfile.TemporaryDirectory() as folder,
        vw.Simulation(scene) as plain,
        vw.Simulation(scene, record=Path(folder) / "run.vwr") as recorded,
    ):
        plain.run(seconds=SETTLING_S)
        recorded.run(seconds=SETTLING_S)
        rivals = lambda: plain.run(seconds=TURN_S), lambda: recorded.run(seconds=TURN_S)
        plain_s, recorded_s = mean_cpu_s(*rivals, turns=TIMED_S // TURN_S)
        to_ms = 1e3 / (TURN_S * plain.world.clock.hz)
    measured = {"plain_ms": plain_s * to_ms, "recorded_ms": recorded_s * to_ms}
    added = 100 * (recorded_s / plain_s - 1)
    return [Figure("recording, added to a frame", added, "%", measured, at_most=25)]
