"""What a benchmark reports, and the way that rivals are timed."""

import gc
import math
import time
from collections.abc import Callable, Mapping

import attrs

import vw


@attrs.frozen
class Figure:
    """A result and its target, with the measurements that it was worked out from."""

    title: str
    value: float
    unit: str
    measured: Mapping[str, float]
    at_least: float | None = None
    at_most: float | None = None

    @property
    def verdict(self) -> str | None:
        if self.at_least is None and self.at_most is None:
            return None
        low = -math.inf if self.at_least is None else self.at_least
        high = math.inf if self.at_most is None else self.at_most
        return "holds" if low <= self.value <= high else "short"

    def as_text(self) -> str:
        bounds = ((">=", self.at_least), ("<=", self.at_most))
        target = " ".join(f"{sign} {bound:g}" for sign, bound in bounds if bound is not None)
        measured = ", ".join(f"{name} {value:.4g}" for name, value in self.measured.items())
        result = f"{self.value:.2f} {self.unit}"
        return f"{self.title:46}{result:>16}  {target:8}{self.verdict or '':7}{measured}"


def rehearse(scene: vw.Slice, seconds: float) -> None:
    """Compile or load every kernel that a timed run will need."""
    with vw.Simulation(scene) as sim:
        sim.run(seconds=seconds)


def mean_cpu_s(*rivals: Callable[[], object], turns: int, calls: int = 1) -> list[float]:
    """Each rival's mean CPU seconds a call."""
    return mean_s(time.process_time, *rivals, turns=turns, calls=calls)


def mean_s(
    clock: Callable[[], float], *rivals: Callable[[], object], turns: int, calls: int
) -> list[float]:
    """They take turns, so all meet the same disturbances."""
    gc.collect()
    gc.freeze()  # As `vw run` does; and nobody pays for scanning a rival's objects.
    spent = [0.0] * len(rivals)
    for _ in range(turns):
        for index, call in enumerate(rivals):
            started = clock()
            for _ in range(calls):
                call()
            spent[index] += clock() - started
    gc.unfreeze()
    return [seconds / (turns * calls) for seconds in spent]
