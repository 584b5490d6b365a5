"""Kittiwakes, as a function of seed and time. They come and go by flying over the map's edge."""

import datetime
from collections.abc import Iterator

from population.wildlife import haunts
from population.wildlife.settings import FIRST_KITTIWAKE_ID, WildlifeSettings
from vw_runtime import World
from vw_runtime.city.model import City
from vw_runtime.core.clock import Calendar
from vw_runtime.core.draws import unit
from vw_runtime.core.maths import direction, length
from vw_runtime.entities.animals import Animal

_DAY_S = 86_400.0
_STRAGGLE_DAYS = 14.0  # Each comes up to this late, and goes up to this early.


def kittiwakes(world: World) -> Iterator[Animal]:
    """Each visit is a flight in, a sit on the nest and a flight out."""
    settings, city = world.get(WildlifeSettings), world.get(City)
    stream, start = world.draws.stream("kittiwakes"), world.get(Calendar).start
    west, south, east, north = city.bounds
    sea_m = length(east - west, north - south) + settings.gull_range_m
    flight_s = sea_m / settings.flight_speed
    visit_s = settings.nest_s + 2.0 * flight_s
    clock_s = (start - datetime.datetime.min).total_seconds() + world.time
    for bird, (x, y) in enumerate(city.derived(haunts.ledges)[: settings.kittiwakes].tolist()):
        into_s = (clock_s + unit(stream, bird, 0) * visit_s) % visit_s
        if not _in_season(clock_s - into_s, unit(stream, bird, 1), settings):
            continue
        seaward, leaving_s = 360.0 * unit(stream, bird, 2), into_s - flight_s - settings.nest_s
        out_m = max(flight_s - into_s, leaving_s, 0.0) * settings.flight_speed
        to_x, to_y = direction(seaward)
        facing = seaward if leaving_s > 0.0 else (seaward + 180.0) % 360.0
        at, speed = (x + to_x * out_m, y + to_y * out_m), settings.flight_speed * (out_m > 0.0)
        yield Animal(FIRST_KITTIWAKE_ID + bird, f"kittiwake-{bird + 1}", *at, facing, speed)


def _in_season(clock_s: float, lateness: float, settings: WildlifeSettings) -> bool:
    """A season may run over the new year."""
    date = datetime.date.fromordinal(max(int(clock_s // _DAY_S), 0) + 1)
    into_days = (date.timetuple().tm_yday - settings.nest_from_day) % 366
    season_days = (settings.nest_to_day - settings.nest_from_day) % 366
    margin_days = lateness * min(_STRAGGLE_DAYS, season_days / 4.0)
    return margin_days <= into_days < season_days - margin_days
