"""The cost of choosing a line from ten times the built-in catalogue."""

from functools import partial
from pathlib import Path

import attrs

from ai.barks.catalogue import Catalogue, built_in
from bench.figures import Figure, mean_cpu_s

COPIES, CHOICES = 10, 10_000


def _choose(catalogue: Catalogue) -> None:
    for seed in range(CHOICES):
        catalogue.select("chatter", "modern", "urban", "ambient", "school", seed)


def measure(map_path: Path | None) -> list[Figure]:
    lines = built_in().by_id.values()
    large = Catalogue(attrs.evolve(x, id=f"{x.id}.{n}") for x in lines for n in range(COPIES))
    usual_s, large_s = mean_cpu_s(partial(_choose, built_in()), partial(_choose, large), turns=50)
    measured = {"lines": len(large.by_id), "choice_us": large_s / CHOICES * 1e6}
    return [Figure("barks, ten times the lines", large_s / usual_s, "x", measured, at_most=1.1)]
