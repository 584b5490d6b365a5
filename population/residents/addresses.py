"""The doors that residents use: homes, and the places that they go to, with their hours."""

from typing import NamedTuple

import numpy as np

from population.residents.archetypes import KINDS
from vw_runtime.city.model import City
from vw_runtime.core.jit import Ints, Table
from vw_runtime.entities.venues_hours import joined_over_sunday_night, usual_hours

BLOCK_M = 200.0
HOME = -1  # As a kind.

_HOUSES = ("house", "detached", "semidetached_house", "terrace", "bungalow", "cabin", "farm")
_FLATS = ("apartments", "residential", "dormitory", "block")
_WORKPLACES = ("office", "commercial", "industrial", "warehouse", "public", "civic")
_PEOPLE_PER_HOUSE, _PEOPLE_PER_STOREY, _USUAL_STOREYS, _MOST_STOREYS = 2, 2, 3, 60
_THRESHOLD_M = 0.4

ADDRESS = np.dtype(
    [
        ("x", "f8"),  # The threshold: where someone stands just outside the door.
        ("y", "f8"),
        ("door", "i8"),
        ("node", "i8"),
        ("kind", "i8"),  # Of `KINDS`, or `HOME`.
        ("place", "i8"),  # Of the city's, or -1.
        ("first_hours", "i8"),
        ("end_hours", "i8"),
    ]
)


class Addresses(NamedTuple):
    """Get it by `city.derived(addresses_of)`. All can be walked to from each other."""

    rows: Table  # The homes block by block, then the places kind by kind.
    people: Ints  # For each home.
    hours: Ints  # (n, 2): opening and closing, in minutes from Monday 00:00.
    blocks: Ints  # (n, 2): the column and row of each square of homes.
    first_home: Ints  # For each block, with a last entry for the end.


def addresses_of(city: City) -> Addresses:
    doors = city.doors
    usable = np.flatnonzero(city.graph.nodes["component"][doors["node"]] == 0)
    buildings, firsts = np.unique(doors["building"][usable], return_index=True)
    front_doors, tags = usable[firsts], [city.buildings.tags[each] for each in buildings.tolist()]
    people = np.array(list(map(_people_in, tags)), np.int64)
    homes = _at_doors(city, front_doors[people > 0])
    squares = np.floor(np.column_stack([homes["x"], homes["y"]]) / BLOCK_M).astype(np.int64)
    order = np.lexsort(squares.T)
    squares = squares[order]
    starts = np.flatnonzero(np.diff(squares, axis=0, prepend=squares[:1] - 1).any(axis=1))
    at_work = np.array([each.get("building") in _WORKPLACES for each in tags], np.bool_)
    places, hours = _places(city, front_doors[at_work].tolist())
    rows = np.concatenate([homes[order], places])
    return Addresses(
        rows, people[people > 0][order], hours, squares[starts], np.append(starts, len(homes))
    )


def _people_in(tags: dict[str, str]) -> int:
    """Most maps leave the use of most buildings untold, and most buildings are homes."""
    use = tags.get("building")
    if use in _HOUSES:
        return _PEOPLE_PER_HOUSE
    if use not in _FLATS and (use != "yes" or "amenity" in tags or "shop" in tags):
        return 0
    told = tags.get("building:levels", "")
    usual = _USUAL_STOREYS if use == "apartments" else 1
    storeys = int(told[:3]) if told.isdecimal() else usual
    return _PEOPLE_PER_STOREY * min(storeys, _MOST_STOREYS)


def _at_doors(city: City, indices: Ints) -> Table:
    doors, rows = city.doors[indices], np.zeros(len(indices), ADDRESS)
    out_x, out_y = (city.graph.nodes[axis][doors["node"]] - doors[axis] for axis in "xy")
    share = _THRESHOLD_M / np.maximum(np.sqrt(out_x * out_x + out_y * out_y), _THRESHOLD_M)
    rows["x"], rows["y"] = doors["x"] + out_x * share, doors["y"] + out_y * share
    rows["door"], rows["node"], rows["kind"], rows["place"] = indices, doors["node"], HOME, -1
    return rows


def _places(city: City, workplace_doors: list[int]) -> tuple[Table, Ints]:
    components = city.graph.nodes["component"]
    usual = {kind: usual_hours(kind) for kind in KINDS}
    found = [
        (KINDS.index(p.kind), p.door, index, usual[p.kind] if p.hours is None else p.hours)
        for index, p in enumerate(city.places)
        if p.door >= 0 and p.kind in usual and components[p.node] == 0
    ]
    taken = {door for _, door, _, _ in found}
    office = KINDS.index("office")
    found += [(office, door, -1, usual["office"]) for door in workplace_doors if door not in taken]
    found.sort()
    hours: list[tuple[int, int]] = []
    spans = {}
    for week in dict.fromkeys(each[3] for each in found):
        spans[week] = len(hours), len(hours) + len(week)
        hours += joined_over_sunday_night(week)
    rows = _at_doors(city, np.array([each[1] for each in found], np.int64))
    columns = np.array([(kind, place, *spans[week]) for kind, _, place, week in found], np.int64)
    rows["kind"], rows["place"], rows["first_hours"], rows["end_hours"] = columns.reshape(-1, 4).T
    return rows, np.array(hours, np.int64).reshape(-1, 2)
