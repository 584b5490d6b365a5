"""Smart objects: what a city has to offer, and where people stand or sit to use it."""

from collections.abc import Iterator
from typing import ClassVar, Literal

import attrs
import numpy as np

from vw_runtime.city.model import FURNITURE_KINDS, City, Place, Surface
from vw_runtime.core.maths import direction, length
from vw_runtime.core.tuning import setting
from vw_runtime.entities.prop_sites import Furnishing
from vw_runtime.navigation.answers import Position
from vw_runtime.navigation.mesh import Mesh
from vw_runtime.navigation.mesh_queries import snap

BENCH = "bench"
NO_PLACE = -1
_CELL_M = 32.0
_NUDGE_M = 0.6  # How far a slot may move to find a footing.
_APART_M = 0.55
_STRIDE_M = 2.5
_IN_TRAFFIC = frozenset(map(int, (Surface.ROAD, Surface.CROSSING, Surface.RAIL)))


@attrs.frozen
class ObjectKind:
    """A sort of smart object. Each of the map's `places` of those kinds has one."""

    category: ClassVar[str] = "smart_object"

    name: str
    offers: tuple[str, ...]
    places: tuple[str, ...] = ()
    # A line runs along the wall from a door: ahead one way, and behind the other.
    layout: Literal["ahead", "behind", "ring"] = "ring"
    slots: int = setting(4, "How many can use one at once.", high=64)
    first_m: float = setting(1.0, "From it to its first slot; a ring's radius.", high=50)
    spacing_m: float = setting(0.8, "Between the slots of a line.", low=_APART_M, high=10)


_SHOPS = ("shop", "cafe", "restaurant")
OBJECT_KINDS = (
    ObjectKind(BENCH, ("sit",), (), "ahead", slots=2, first_m=0.0),
    ObjectKind("shelter", ("shelter",), ("shelter", "bus_stop", "tram_stop"), slots=6),
    ObjectKind("doorway", ("shelter",), (*_SHOPS, "hotel", "venue", "office"), "behind", slots=3),
    ObjectKind("counter", ("queue", "buy"), _SHOPS, "ahead", slots=5),
    ObjectKind("pub_door", ("smoke", "shelter"), ("pub",), "behind"),
    ObjectKind("sight", ("watch",), ("landmark",), slots=8, first_m=3.0),
)


@attrs.frozen
class SmartObject:
    name: str
    kind: str
    at: Position
    along: tuple[float, float] = (1.0, 0.0)  # The way that a line runs.
    place: int = NO_PLACE  # In `City.places`.
    is_prop: bool = False  # Then it has the prop's name.


Grid = dict[tuple[int, int], list[SmartObject]]


def cells_near(x: float, y: float, within_m: float) -> Iterator[tuple[int, int]]:
    for column in range(int((x - within_m) // _CELL_M), int((x + within_m) // _CELL_M) + 1):
        for row in range(int((y - within_m) // _CELL_M), int((y + within_m) // _CELL_M) + 1):
            yield column, row


@attrs.frozen
class MapObjects:
    """Get the map's objects of one kind by `city.derived(MapObjects(...))`."""

    kind: str
    places: tuple[str, ...]
    prop_spacing_m: float

    def __call__(self, city: City) -> Grid:
        grid: Grid = {}
        for each in (*self._benches(city), *self._at_places(city)):
            grid.setdefault((int(each.at.x // _CELL_M), int(each.at.y // _CELL_M)), []).append(each)
        return grid

    def _benches(self, city: City) -> Iterator[SmartObject]:
        if self.kind == BENCH:
            sites = city.derived(Furnishing(self.prop_spacing_m))
            spots = sites.grid.spots
            found = np.flatnonzero(spots["archetype"] == FURNITURE_KINDS.index(BENCH))
            for site, row in zip(found.tolist(), spots[found].tolist(), strict=True):
                yield bench_at(sites.names[site], row)

    def _at_places(self, city: City) -> Iterator[SmartObject]:
        first_at: dict[Position, int] = {}  # Places that share a door share what is beside it.
        for index, place in enumerate(city.places):
            if place.kind in self.places:
                first_at.setdefault(Position(place.x, place.y, place.level), index)
        for number, (at, index) in enumerate(first_at.items(), 1):
            along = _along_wall(city, city.places[index])
            yield SmartObject(f"{self.kind}-{number}", self.kind, at, along, index)


def bench_at(name: str, site: tuple[float, float, float, float, int, int, int]) -> SmartObject:
    x, y, east, north, level, *_ = site
    return SmartObject(name, BENCH, Position(x, y, level), (east, north), is_prop=True)


def _along_wall(city: City, place: Place) -> tuple[float, float]:
    if place.door < 0:
        return 1.0, 0.0
    door_x, door_y, *_ = city.doors[place.door].item()
    out_x, out_y = place.x - door_x, place.y - door_y
    out_m = length(out_x, out_y)
    return (-out_y / out_m, out_x / out_m) if out_m else (1.0, 0.0)


def lay_out(mesh: Mesh, thing: SmartObject, kind: ObjectKind) -> dict[int, Position]:
    """Its slots by number, less those with no footing. A line ends at the first of those."""
    slots: dict[int, Position] = {}
    for number in range(kind.slots):
        east, north = _offset(thing, kind, number)
        cell, x, y = snap(mesh, thing.at.x + east, thing.at.y + north, thing.at.level, _NUDGE_M)
        crowded = any(length(x - other.x, y - other.y) < _APART_M for other in slots.values())
        if cell >= 0 and not crowded and mesh.cells[cell]["surface"] not in _IN_TRAFFIC:
            slots[number] = Position(x, y, thing.at.level)
        elif kind.layout != "ring":
            break
    return slots


def is_handy(mesh: Mesh, start: Position, goal: Position) -> bool:
    """Whether the straight way crosses no road, and nothing wider than a stride."""
    east, north = goal.x - start.x, goal.y - start.y
    strides = int(length(east, north) / _STRIDE_M) + 1
    for stride in range(1, strides):
        x, y = start.x + east * stride / strides, start.y + north * stride / strides
        cell = snap(mesh, x, y, start.level, _STRIDE_M / 2.0)[0]
        if cell < 0 or mesh.cells[cell]["surface"] in _IN_TRAFFIC:
            return False
    return True


def _offset(thing: SmartObject, kind: ObjectKind, number: int) -> tuple[float, float]:
    if kind.layout == "ring":
        (east, north), out_m = direction(360.0 * number / kind.slots), kind.first_m
    else:
        (east, north), out_m = thing.along, kind.first_m + number * kind.spacing_m
        out_m *= -1.0 if kind.layout == "behind" else 1.0
    return east * out_m, north * out_m
