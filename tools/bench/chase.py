"""`rush-hour` with the police on the player's heels, against `rush-hour` as it is.

The chase is held at three stars: contact adds no heat, and a player who is caught or lies low
is wanted again within a second.
"""

from pathlib import Path

import vw
from bench.figures import Figure, mean_cpu_s

SLICE = "rush-hour"
STARS = 3
RUNNING = 5.5  # In m/s: faster than an officer, or it would be all arrests and no chase.
SETTLING_S, TIMED_S = 10, 90
_STEADY = {"wanted.contact_heat": 0.0, "wanted.contact_heat_per_star": 0.0}


class Chase:
    def __init__(self, sim: vw.Simulation) -> None:
        self.sim = sim
        sim.do("wander", speed=RUNNING)

    def run_a_second(self) -> None:
        if self.sim.standing().stars != STARS:
            self.sim.do("set_wanted", stars=STARS)
        self.sim.run(seconds=1)


def measure(map_path: Path | None) -> list[Figure]:
    scene = vw.load_slice(SLICE, map=map_path, tuning=_STEADY)
    with vw.Simulation(scene) as usual:
        usual.run(seconds=SETTLING_S)
        with usual.fork() as rehearsed:  # Compiles or loads every kernel.
            rehearsal = Chase(rehearsed)
            for _ in range(TIMED_S):
                rehearsal.run_a_second()
        with usual.fork() as hunted, usual.fork() as running:
            running.do("wander", speed=RUNNING)
            peers = lambda: usual.run(seconds=1), lambda: running.run(seconds=1)
            spent_s = mean_cpu_s(Chase(hunted).run_a_second, *peers, turns=TIMED_S)
        chase, walk, run = (seconds / usual.world.clock.hz * 1e3 for seconds in spent_s)
    measured = {"chase_ms": chase, "usual_ms": walk, "running_ms": run}
    return [
        Figure("a three-star chase against rush-hour", chase / walk, "x", measured, at_most=1.5),
        Figure("the same, against running with no police", chase / run, "x", {}),
    ]
