"""Adds the venues that a slice declares to its sketch, as places with doors."""

from collections.abc import Sequence

import attrs
import numpy as np

from vw.slices.model import SketchedVenue
from vw.slices.source import FieldError
from vw_runtime.city.model import City, Place
from vw_runtime.city.sight import inside_building, sight_grid
from vw_runtime.core.maths import length
from vw_runtime.navigation.overlay import gaps_m

_DOORSTEP_M = 1.0


def with_venues(city: City, venues: Sequence[SketchedVenue]) -> City:
    """The venues' doors are the last of the sketch's, in order."""
    first = len(city.doors) - len(venues)
    places = tuple(_place(city, venue, n, first + n) for n, venue in enumerate(venues))
    return attrs.evolve(city, places=places) if places else city


def _place(city: City, venue: SketchedVenue, index: int, door: int) -> Place:
    from vw_runtime.city.bake.hours import weekly_hours  # Its package is slow to load.

    hours = None if venue.hours is None else weekly_hours(venue.hours)
    if venue.hours is not None and hours is None:
        problem = f'cannot read {venue.hours!r} as opening hours; write "Mo-Sa 09:00-18:00"'
        raise FieldError(("city", "venues", index, "hours"), problem)
    x, y, level, _, node = city.doors[door].item()
    return Place(venue.name, venue.kind, *_doorstep(city, x, y), level, node, door, hours)


def _doorstep(city: City, x: float, y: float) -> tuple[float, float]:
    """Straight out from the door's wall."""
    sight = city.derived(sight_grid)
    x0, y0, x1, y1 = sight.walls[np.argmin(gaps_m(sight.walls.T, x, y))].tolist()
    scale = _DOORSTEP_M / length(x1 - x0, y1 - y0)
    east, north = (y1 - y0) * scale, (x0 - x1) * scale
    if inside_building(sight, x + east, y + north) >= 0:
        return x - east, y - north
    return x + east, y + north
