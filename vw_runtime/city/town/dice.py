"""Keyed draws for one subject at a time, so that a change to one block shifts no other."""

from collections.abc import Sequence
from typing import TypeVar

import attrs

from vw_runtime.core.draws import key_of, mix, unit

T = TypeVar("T")


@attrs.define
class Dice:
    key: int
    rolls: int = 0

    def about(self, subject: object) -> "Dice":
        return Dice(mix(self.key, key_of(str(subject))))

    def between(self, low: float, high: float) -> float:
        self.rolls += 1
        return low + (high - low) * unit(self.key, 0, self.rolls)

    def chance(self, share: float) -> bool:
        return self.between(0.0, 1.0) < share

    def pick(self, choices: Sequence[T]) -> T:
        return choices[int(self.between(0, len(choices)))]
