"""Whether entities in no bucket cost anything: the same frame with and without a crowd of them."""

from pathlib import Path

from bench.dispatch import world_of
from bench.figures import Figure, mean_cpu_s

ACTIVE = 100
IDLE = 100_000


def measure(_map: Path | None) -> list[Figure]:
    crowded, alone = mean_cpu_s(
        world_of(ACTIVE, IDLE).step, world_of(ACTIVE).step, turns=100, calls=1000
    )
    measured = {"with_us": crowded * 1e6, "without_us": alone * 1e6}
    title = f"frame cost with {IDLE:,} idle entities added"
    return [Figure(title, crowded / alone, "x", measured, at_most=1.05)]
