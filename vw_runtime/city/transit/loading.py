"""The one way in to a timetable. It is cached by the content of the feed and of the city."""

import datetime
import functools
from collections.abc import Callable
from pathlib import Path

import xxhash

from vw_runtime.city.cache import cached, digest_of
from vw_runtime.city.model import City
from vw_runtime.city.storage import city_to_bytes
from vw_runtime.city.transit.tables import open_tables
from vw_runtime.city.transit.timetable import Timetable, timetable_from_bytes
from vw_runtime.core import spreadsheets
from vw_runtime.core.errors import InputError


def load_feed(path: Path, city: City, first_day: datetime.date, days: int) -> Timetable:
    if city.origin is None:
        raise InputError(
            f"{path}: a feed needs a real map, and this city has no latitude and longitude; "
            "give a map file, or leave out gtfs"
        )
    with open_tables(path) as tables:

        def build() -> Timetable:
            from vw_runtime.city.transit.gtfs import read_journeys
            from vw_runtime.city.transit.laying import lay

            return lay(read_journeys(tables, city, first_day, days), city)

        return _cached(f"feed {tables.digest()} {first_day} {days}", city, build)


def load_town_lines(city: City, days: int) -> Timetable:
    def build() -> Timetable:
        from vw_runtime.city.transit.laying import lay
        from vw_runtime.city.transit.town import town_journeys

        return lay([*town_journeys(city, days)], city)

    return _cached(f"town {days}", city, build)


def _cached(recipe: str, city: City, build: Callable[[], Timetable]) -> Timetable:
    key = f"{_sources_hash()} {xxhash.xxh3_128_hexdigest(city_to_bytes(city))} {recipe}"
    return cached("timetables", key, build, Timetable.to_bytes, timetable_from_bytes)


@functools.cache
def _sources_hash() -> str:
    return digest_of([*sorted(Path(__file__).parent.glob("*.py")), Path(spreadsheets.__file__)])
