"""How often expectations held, and how sure that is."""

import math
from collections.abc import Iterator, Mapping, Sequence
from statistics import NormalDist

import attrs

from vw.sweep.model import Result, Run, Setting, Status

CONFIDENCE = 0.95
_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


@attrs.frozen
class Rate:
    setting: Setting
    expectation: str | None  # None is the run as a whole.
    passed: int
    runs: int

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.passed, self.runs)


def wilson(passed: int, runs: int) -> tuple[float, float]:
    """Wilson's score interval, which keeps its width when every run passes or none does."""
    centre = passed + _Z**2 / 2
    reach = _Z * math.sqrt(passed * (runs - passed) / runs + _Z**2 / 4)
    low, high = (centre - reach) / (runs + _Z**2), (centre + reach) / (runs + _Z**2)
    return low if passed else 0.0, high if passed < runs else 1.0


def pass_rates(results: Mapping[Run, Result], expectations: Sequence[str]) -> Iterator[Rate]:
    """A run that did not reach its end has met no expectation."""
    by_setting: dict[Setting, list[Result]] = {}
    for run, result in results.items():
        by_setting.setdefault(run.setting, []).append(result)
    for setting, group in by_setting.items():
        for index, expectation in enumerate(expectations):
            held = sum(result.held[index] for result in group if result.held)
            yield Rate(setting, expectation, held, len(group))
        passed = sum(result.status is Status.PASSED for result in group)
        yield Rate(setting, None, passed, len(group))
