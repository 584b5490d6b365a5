"""A whole frame of the `street` slice against a step of libsumo's walkers, on the same map."""

import statistics
from pathlib import Path

import vw
from bench.figures import Figure, mean_cpu_s, rehearse
from vw_runtime import InputError

WALKERS = 2000
SETTLING_S = 10
TIMED_S = 30


def measure(map_path: Path | None) -> list[Figure]:
    if map_path is None:
        raise InputError("it needs a real map; give an OpenStreetMap file with --map")
    from bench import sumo_peer

    our_counts: list[int] = []
    peer_counts: list[int] = []

    def count_heads() -> None:
        our_counts.append(int((sim.poses()["kind"] == "ped").sum()))
        peer_counts.append(sumo_peer.walker_count())

    def our_second() -> None:
        for _ in range(frames):
            sim.step()

    scene = vw.load_slice("street", map=map_path, tuning={"traffic.ambient": False})
    rehearse(scene, SETTLING_S + TIMED_S)
    with (
        vw.Simulation(scene) as sim,
        sumo_peer.running(map_path, walkers=WALKERS),
    ):
        frames, steps = sim.world.clock.hz, round(1 / sumo_peer.STEP_S)
        sim.run(seconds=SETTLING_S)
        sumo_peer.step(steps * SETTLING_S)
        ours_s, peer_s, _ = mean_cpu_s(
            our_second, lambda: sumo_peer.step(steps), count_heads, turns=TIMED_S
        )
    frame_ms, step_ms = ours_s / frames * 1e3, peer_s / steps * 1e3
    heads = {"libsumo": statistics.fmean(peer_counts)}
    return [
        Figure("walkers, head count", statistics.fmean(our_counts), "people", heads, WALKERS),
        Figure(
            "walkers, speed a step against libsumo",
            step_ms / frame_ms,
            "x",
            {"ours_ms": frame_ms, "libsumo_ms": step_ms},
            at_least=10,
        ),
        Figure(
            "walkers, speed a simulated second",
            peer_s / ours_s,
            "x",
            {"ours_ms": ours_s * 1e3, "libsumo_ms": peer_s * 1e3},
        ),
    ]
