"""How the population field, and deep water, bear on head counts and on where people appear."""

import numpy as np

from vw_runtime import World
from vw_runtime.city.model import City
from vw_runtime.core.draws import unit
from vw_runtime.core.jit import Ints, Table, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.entities.underfoot import UnderfootSettings
from vw_runtime.fields.kinds import WATER_DEPTH, Field, sample
from vw_runtime.fields.system import Fields
from vw_runtime.navigation.spots import SpotGrid, rows_near, spot_grid, spots_in_row

_SAMPLES_IN_ROW = 24  # Of the grid of spots, at most.


def turnout_in(world: World, x: float, y: float, inner_m: float, outer_m: float) -> float:
    """The mean of the population field along the pavements of a ring."""
    field = world.get(Fields).field(world, "population")
    if _is_even(field):
        return field.usual
    ring = (float(x), float(y), float(inner_m), float(outer_m))
    return _mean_in_ring(world.get(City).derived(spot_grid), field, ring)


def extra_attempts(world: World) -> int:
    """How many times as many places to draw, for `thinned` to leave enough of the ordinary."""
    field = world.get(Fields).field(world, "population")
    return 1 if _is_even(field) else min(round(_peak(field) / max(field.usual, 0.1)), 4) or 1


def thinned(world: World, places: Table, purpose: str) -> Table:
    """Keeps places in proportion to the population field, and none in deep water."""
    fields = world.get(Fields)
    people, water = fields.field(world, "population"), fields.field(world, WATER_DEPTH.name)
    if _is_even(people) and not len(water.patches):
        return places
    kept, stream = np.empty(len(places), np.int64), world.draws.stream(purpose)
    limits = (_peak(people), world.get(UnderfootSettings).deep_m)
    return places[kept[: _thin(places, people, water, limits, stream, kept)]]


def _is_even(field: Field) -> bool:
    return not (len(field.patches) or len(field.fixtures))


def _peak(field: Field) -> float:
    return float(field.patches["value"].max(initial=max(field.usual, field.fixture_value)))


@lean_kernel
def _mean_in_ring(grid: SpotGrid, field: Field, ring: tuple[float, float, float, float]) -> float:
    x, y, inner_m, outer_m = ring
    total = weight = 0.0
    first_row, last_row = rows_near(grid, y, outer_m)
    for row in range(first_row, last_row):
        first, last = spots_in_row(grid, row, x, y, outer_m)
        step = (last - first) // _SAMPLES_IN_ROW + 1
        for index in range(first, last, step):
            spot = grid.spots[index]
            if inner_m <= length(spot["x"] - x, spot["y"] - y) <= outer_m:
                total += step * sample(field, spot["x"], spot["y"])
                weight += step
    return total / weight if weight else field.usual


@lean_kernel
def _thin(
    places: Table, people: Field, water: Field, limits: tuple[float, float], stream: int, kept: Ints
) -> int:
    count, (peak, deep_m) = 0, limits
    for index in range(len(places)):
        x, y = places[index]["x"], places[index]["y"]
        is_dry = places[index]["level"] != 0 or sample(water, x, y) <= deep_m
        if is_dry and unit(stream, index, 0) * peak < sample(people, x, y):
            kept[count] = index
            count += 1
    return count
