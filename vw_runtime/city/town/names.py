"""Invented names for streets and businesses, each used once in a town."""

import itertools

import attrs

from vw_runtime.city.town import network as grades
from vw_runtime.city.town.dice import Dice
from vw_runtime.city.town.network import Grade

_STREET_WORDS = (
    "Abbey Acorn Alder Anchor Ash Aspen Barley Beech Bell Birch Bramble Brewery Candle Castle Cedar"
    " Chapel Cherry Chestnut Cloth Clover Cooper Copper Corn Crown Dove Drapers Elder Elm Fern"
    " Ferry Finch Flax Forge Fountain Garden Glover Granary Guild Hawthorn Hazel Heather Heron"
    " Holly Honey Ivy Juniper Kiln Lantern Lark Laurel Lime Malt Maple Mason Meadow Mint Mulberry"
    " Oak Pear Pepper Plough Poplar Potter Priory Quarry Raven Rope Rose Rowan Saddler Salt Silver"
    " Sparrow Spring Swan Sycamore Thistle Vine Walnut Weaver Well Willow Wool Wren Yew"
)
_QUALITIES = (
    "Amber Blue Bright Copper Crooked Golden Green Hidden Jolly Little Lucky Merry Old Painted"
    " Quiet Red Silver Sleepy Velvet Wandering"
)
_EMBLEMS = (
    "Anchor Badger Barge Bell Compass Crane Drum Fiddle Fox Hare Heron Kettle Key Lantern Magpie"
    " Otter Owl Pike Plum Stag Thimble Wheel"
)


@attrs.define
class Names:
    _dice: Dice
    _used: set[str] = attrs.Factory(set)

    def street(self, grade: Grade, is_through: bool) -> str:
        if grade is grades.ALLEY:
            endings = ["Alley", "Passage"]
        elif grade is grades.LANE:
            endings = ["Walk", "Row"]
        else:
            endings = ["Street", "Lane", "Road", "Avenue"] if is_through else ["Close", "End"]
        return self._fresh("{} {}", _STREET_WORDS.split(), endings)

    def business(self, pattern: str) -> str:
        """`pattern` has a gap for a quality and one for an emblem, as in "The {} {}"."""
        return self._fresh(pattern, _QUALITIES.split(), _EMBLEMS.split())

    def _fresh(self, pattern: str, firsts: list[str], seconds: list[str]) -> str:
        drawn = (
            pattern.format(self._dice.pick(firsts), self._dice.pick(seconds))
            for _ in itertools.count()
        )
        name = next(name for name in drawn if name not in self._used)
        self._used.add(name)
        return name
