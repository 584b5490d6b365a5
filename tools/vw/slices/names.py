"""Which people and places a slice or a command may name."""

import re
import unicodedata
from collections.abc import Callable, Collection

import attrs

from vw.slices.model import LatLon
from vw_runtime import InputError
from vw_runtime.city.model import City
from vw_runtime.core.errors import unknown_name
from vw_runtime.core.vocabulary import generated_like, may_be_generated

_FARTHEST_OFF_MAP_M = 1000.0
_OCCUPANT = re.compile(r"-(driver|passenger-[1-8])$")  # Named after their vehicle.


def _as_spelt_in(known: Collection[str], name: str) -> str:
    """An accent may be typed as part of its letter or after it; the two look the same."""
    if name in known:
        return name
    composed = unicodedata.normalize("NFC", name)
    return min((k for k in known if unicodedata.normalize("NFC", k) == composed), default=name)


@attrs.frozen
class Names:
    """Without a city, places are taken on trust: they are checked again once there is one."""

    cast: Collection[str]
    city: City | None = None
    is_present: Callable[[str], bool] = lambda name: False
    stems: Collection[str] = ()  # Of the names that a run generates.

    def person(self, name: str) -> str:
        name = _as_spelt_in(self.cast, name)
        if not self._is_person(name):
            raise InputError(unknown_name("actor", name, self._people_like(name)))
        return name

    def named_place(self, name: str) -> str:
        name = _as_spelt_in(self.cast, name)
        if self.city is None or self._is_person(name):
            return name
        on_map = [place.name for place in self.city.places if place.name]
        name = _as_spelt_in(on_map, name)
        if name.casefold() not in map(str.casefold, on_map):
            raise InputError(
                unknown_name("actor or place", name, [*self._people_like(name), *on_map])
            )
        return name

    def on_earth(self, point: LatLon) -> LatLon | tuple[float, float]:
        if self.city is None:
            return point
        if self.city.origin is None:
            raise InputError("this city has no latitude and longitude; give [x, y] in metres")
        from vw_runtime.city.projection import to_metres  # pyproj is slow to load.

        x, y = to_metres(self.city.origin, point.lat, point.lon)
        west, south, east, north = self.city.bounds
        if not max(west - x, x - east, south - y, y - north) <= _FARTHEST_OFF_MAP_M:
            lat, lon = self.city.origin
            raise InputError(
                f"this is far off the map, whose centre is lat = {lat:.5f}, lon = {lon:.5f}; "
                "are lat and lon swapped?"
            )
        return float(x), float(y)

    def _is_person(self, name: str) -> bool:
        return self._has(name) or self._has(_OCCUPANT.sub("", name))

    def _has(self, name: str) -> bool:
        return name in self.cast or self.is_present(name) or may_be_generated(name, self.stems)

    def _people_like(self, name: str) -> list[str]:
        return [*self.cast, *generated_like(name, self.stems)]
