"""Random draws that are a pure function of seed, purpose, subject and index.

There is no generator to advance, so one more draw anywhere shifts no other. Keys are
non-negative 63-bit integers, mixed in 32-bit halves by multipliers below 2**31: no product
overflows, so Python, numpy and compiled kernels compute the same bits from the same code.
"""

import math
from collections.abc import Sequence

import attrs
import xxhash

_LOW_32 = 0xFFFFFFFF
_LOW_31 = 0x7FFFFFFF
_LOW_63 = 0x7FFFFFFFFFFFFFFF


def key_of(text: str) -> int:
    """The key of a name or a purpose; the same in every process."""
    return xxhash.xxh3_64_intdigest(text.encode()) & _LOW_63


def scramble(word: int) -> int:
    word = ((word ^ (word >> 16)) * 0x21F0AAAD) & _LOW_32
    word = ((word ^ (word >> 15)) * 0x735A2D97) & _LOW_32
    return word ^ (word >> 15)


def mix(key: int, value: int) -> int:
    """A new key that depends on every bit of both."""
    low = scramble(((key ^ value) + 0x3C6EF372) & _LOW_32)
    high = scramble((((key ^ value) >> 32) + low) & _LOW_32) & _LOW_31
    return (high << 32) | scramble((low + high) & _LOW_32)


def unit(stream: int, subject: int, index: int) -> float:
    """A draw in [0, 1) from a stream (see `Draws.stream`); kernels may call it."""
    return (mix(mix(stream, subject), index) >> 10) / 9007199254740992.0


def bell(stream: int, subject: int, index: int) -> float:
    """A near-normal draw with mean 0 and deviation 1, within +-3."""
    key = mix(mix(stream, subject), index)
    thirds = (key & 0x1FFFFF) + ((key >> 21) & 0x1FFFFF) + (key >> 42)
    return thirds / 1048576.0 - 3.0


@attrs.frozen
class Draws:
    """A seed's draws. Use an entity's name as the subject, and an index for repeated draws."""

    seed: int

    def stream(self, purpose: str) -> int:
        return key_of(f"{self.seed}/{purpose}")

    def unit(self, purpose: str, subject: str = "", index: int = 0) -> float:
        return unit(self.stream(purpose), key_of(subject), index)

    def between(
        self, low: float, high: float, purpose: str, subject: str = "", index: int = 0
    ) -> float:
        return low + (high - low) * self.unit(purpose, subject, index)

    def below(self, count: int, purpose: str, subject: str = "", index: int = 0) -> int:
        return int(self.unit(purpose, subject, index) * count)

    def bell(self, purpose: str, subject: str = "", index: int = 0) -> float:
        return bell(self.stream(purpose), key_of(subject), index)

    def weighted(
        self, weights: Sequence[float], purpose: str, subject: str = "", index: int = 0
    ) -> int | None:
        """The position of one weight, chosen in proportion; None if they are all 0."""
        left, chosen = self.unit(purpose, subject, index) * math.fsum(weights), None
        for position, weight in enumerate(weights):
            if weight > 0.0 and left >= 0.0:
                chosen, left = position, left - weight
        return chosen
