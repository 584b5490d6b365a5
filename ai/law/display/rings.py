"""A ring round someone, labelled underneath, since their name goes above."""

from collections.abc import Iterator

from vw_runtime import Shape

HERE = ((0.0, 0.0),)
_TICK_M = 2.0


def ring(style: str, name: str, radius_m: float, label: str = "") -> Iterator[Shape]:
    yield Shape("circle", style, HERE, radius_m, follows=name)
    if label:
        tick = [(0.0, -radius_m), (0.0, -radius_m - _TICK_M)]
        yield Shape("line", style, tick, strength=0.0, label=label, follows=name)
