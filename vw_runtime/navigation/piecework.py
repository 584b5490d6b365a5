"""Work that is too long for one frame, as a generator that yields the size of each piece done.

It is paced by work and never by time, so it takes the same frames in every run.
"""

from collections.abc import Generator, Iterator
from typing import TypeVar

T = TypeVar("T")
Piecework = Generator[int, None, T]
PIECE = 16_384  # The most points that a kernel is given at a time.


def work_on(job: Iterator[int], budget: int) -> bool:
    """Do pieces until the budget is spent. Returns whether the job is finished."""
    for size in job:
        budget -= size
        if budget <= 0:
            return False
    return True


def finish(job: Iterator[int]) -> None:
    for _ in job:
        pass
