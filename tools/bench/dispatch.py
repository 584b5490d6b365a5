"""What a hook call costs: a whole frame against a bare loop and against Mesa."""

from pathlib import Path

import attrs

from bench.figures import Figure, mean_cpu_s
from vw_runtime import Entity, Phase, World

ENTITIES = 10_000


@attrs.define
class Counter(Entity):
    ticks: int = 0

    def control(self, world: World) -> None:
        self.ticks += 1


def world_of(active: int, idle: int = 0) -> World:
    world = World()
    for phases in [Phase.CONTROL] * active + [Phase.NONE] * idle:
        world.add(Counter(), phases)
    return world


def measure(_map: Path | None) -> list[Figure]:
    import mesa

    class CountingAgent(mesa.Agent):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__(model)
            self.ticks = 0

        def count(self) -> None:
            self.ticks += 1

    def bare_loop() -> None:
        for counter in counters:
            counter.control(world)

    world, model = world_of(ENTITIES), mesa.Model(rng=1)
    counters = [Counter() for _ in range(ENTITIES)]
    for _ in range(ENTITIES):
        CountingAgent()
    frames_s = mean_cpu_s(
        world.step, bare_loop, lambda: model.agents.do("count"), turns=40, calls=25
    )
    ours, bare, peer = (seconds / ENTITIES * 1e9 for seconds in frames_s)
    return [
        Figure(
            "hook dispatch, cost against a bare loop",
            ours / bare,
            "x",
            {"ours_ns": ours, "bare_ns": bare},
            at_most=1.3,
        ),
        Figure(
            "hook dispatch, speed against Mesa",
            peer / ours,
            "x",
            {"ours_ns": ours, "mesa_ns": peer},
            at_least=2.5,
        ),
    ]
