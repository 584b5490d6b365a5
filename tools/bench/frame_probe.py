"""Runs a `vw` command line, and times each turn of its loop: python -m bench.frame_probe OUT ...

A turn lasts from one call of `Simulation.step` to the next. OUT gets a JSON row for each: its
seconds by the wall clock, and in CPU time.
"""

import json
import sys
import time
from itertools import pairwise
from pathlib import Path

from vw.cli import main
from vw.simulation import Simulation


def _timed(out: Path, words: list[str]) -> int:
    marks: list[tuple[float, float]] = []
    step = Simulation.step

    def marked_step(self: Simulation) -> None:
        marks.append((time.perf_counter(), time.process_time()))
        step(self)

    Simulation.step = marked_step  # type: ignore[method-assign]
    code = main(words)
    turns = [(end[0] - start[0], end[1] - start[1]) for start, end in pairwise(marks)]
    out.write_text(json.dumps(turns), encoding="utf-8")
    return code


if __name__ == "__main__":
    sys.exit(_timed(Path(sys.argv[1]), sys.argv[2:]))
