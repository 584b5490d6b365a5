"""Decides what the terraced buildings are: homes, offices, shops, pubs, or the police station."""

import attrs
import shapely
from shapely.geometry.base import BaseGeometry

from vw_runtime.city.mapdata import Tags
from vw_runtime.city.town.blocks import remoteness_m
from vw_runtime.city.town.dice import Dice
from vw_runtime.city.town.draft import Draft
from vw_runtime.city.town.geometry import Point, distance, middle
from vw_runtime.city.town.names import Names

_SHOP_HOURS = ("Mo-Sa 09:00-18:00", "Mo-Fr 10:00-19:00; Sa 10:00-16:00", "Mo-Su 09:00-20:00")
_PUB_HOURS = ("Mo-Su 11:00-23:00", "Mo-Th 16:00-24:00; Fr-Su 12:00-02:00")
_CAFE_HOURS = ("Mo-Su 08:00-18:00", "Mo-Fr 07:00-17:00; Sa-Su 09:00-16:00")
_TRADES = (  # Key, value, name, hours; the commoner trades are listed twice.
    *2 * [("amenity", "pub", "The {} {}", _PUB_HOURS)],
    *2 * [("amenity", "cafe", "{} {} Café", _CAFE_HOURS)],
    ("amenity", "restaurant", "{} {} Kitchen", ("Tu-Su 12:00-22:30",)),
    ("amenity", "pharmacy", "{} {} Pharmacy", _SHOP_HOURS),
    ("shop", "bakery", "{} {} Bakery", ("Mo-Sa 06:30-15:00",)),
    ("shop", "convenience", "{} {} Stores", ("Mo-Su 07:00-23:00", "24/7")),
    ("shop", "clothes", "{} {} Outfitters", _SHOP_HOURS),
    ("shop", "books", "{} {} Books", _SHOP_HOURS),
    ("shop", "florist", "{} {} Flowers", _SHOP_HOURS),
    ("shop", "hardware", "{} {} Hardware", _SHOP_HOURS),
    ("shop", "hairdresser", "{} {} Barbers", _SHOP_HOURS),
)
_OFFICES: tuple[tuple[Point, Tags], ...] = (
    ((0.0, 62.0), {"amenity": "townhall", "name": "Town Hall"}),
    ((190.0, -60.0), {"amenity": "police", "name": "Police Station", "opening_hours": "24/7"}),
    ((-40.0, -410.0), {"amenity": "fire_station", "name": "Fire Station"}),
    ((-65.0, 0.0), {"amenity": "library", "name": "Town Library", "opening_hours": _SHOP_HOURS[0]}),
)
_SHOPFRONT_M = 12.0  # From the middle of a shopping street.


@attrs.frozen
class _Premises:
    footprint: shapely.Polygon
    centre: Point
    building: str
    storeys: tuple[int, int]


@attrs.define
class Businesses:
    _draft: Draft
    _names: Names
    _shopping_streets: BaseGeometry
    _premises: list[_Premises] = attrs.Factory(list)

    def offer(
        self, footprints: list[shapely.Polygon], building: str, storeys: tuple[int, int]
    ) -> None:
        """Buildings that are homes of this kind unless a better use is found."""
        self._premises += [_Premises(each, middle(each), building, storeys) for each in footprints]

    def write(self, dice: Dice) -> None:
        for site, tags in _OFFICES:
            roomy = (each for each in self._premises if each.footprint.area > 140.0)
            chosen = min(roomy, key=lambda each: distance(each.centre, site))
            self._premises = [each for each in self._premises if each is not chosen]
            self._draft.area(chosen.footprint, {"building": "civic", "building:levels": "3"} | tags)
        shapely.prepare(self._shopping_streets)
        for premises in self._premises:
            self._let(premises, dice.about(premises.centre))

    def _let(self, premises: _Premises, dice: Dice) -> None:
        footprint, building = premises.footprint, premises.building
        is_prime = shapely.dwithin(self._shopping_streets, footprint, _SHOPFRONT_M)
        trade = max(0.8 - remoteness_m(premises.centre) / 400.0, 0.12) if is_prime else 0.03
        if dice.chance(trade) and shapely.contains_xy(footprint, *premises.centre):
            key, value, pattern, hours = dice.pick(_TRADES)
            name = self._names.business(pattern)
            self._draft.node(
                premises.centre, {key: value, "name": name, "opening_hours": dice.pick(hours)}
            )
            building = "retail" if dice.chance(0.5) else building
        elif building == "apartments" and dice.chance(0.3 if is_prime else 0.08):
            building = "office"
        storeys = dice.pick(range(premises.storeys[0], premises.storeys[1] + 1))
        self._draft.area(footprint, {"building": building, "building:levels": str(storeys)})
