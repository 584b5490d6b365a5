"""Whom and where a random command is about. Those who are busy are the most worth disturbing."""

import collections
import math
import random
from collections.abc import Callable

import numpy as np

import vw
from vw_runtime import Record, World
from vw_runtime.entities.cabins import Cabins
from vw_runtime.entities.call_outs import CallOuts
from vw_runtime.entities.cameras import Cameras
from vw_runtime.entities.people import Activity
from vw_runtime.entities.props import Props
from vw_runtime.entities.reservations import Reservations
from vw_runtime.motion.bodies import NEAR, SCRIPT, Bodies
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.motion.ownership import Ownership

Point = tuple[float, float]

_REMEMBERED = 8  # Of each event, and of places.
_FARTHEST_M = 1e9  # That a command accepts.


def _people_with(column: str, value: int) -> Callable[[World], list[str]]:
    def find(world: World) -> list[str]:
        bodies = world.get(Bodies)
        rows = np.flatnonzero((bodies.rows[column] == value) & (bodies.rows["id"] != 0))
        return [bodies.names[row] for row in rows.tolist()]

    return find


def _props(world: World) -> list[str]:
    props = world.get(Props)
    return [props.names[site] for site in props.rows["site"][: props.count].tolist()]


def _lease_holders(world: World) -> list[str]:
    peers, names = world.get(Ownership).peers, world.get(Bodies).names
    return [*peers, *(names[row] for peer in peers.values() for row in peer.rows() if names[row])]


def _in_units(world: World) -> list[str]:
    units = world.get(CallOuts).units.values()
    return [name for unit in units for name in (*unit.members, unit.vehicle) if name]


GROUPS: dict[str, Callable[[World], list[str]]] = {
    "player": lambda world: [rig.name for rig in world.get(Cameras).rigs],
    "actor": _people_with("owner", SCRIPT),
    "near": _people_with("tier", NEAR),
    "anyone": lambda world: sorted(world.get(Bodies).row_of),
    "keeper": _people_with("activity", Activity.KEEP_SHOP),
    "driver": lambda world: [c.driver for c in world.get(Cabins).by_row.values() if c.driver],
    "rider": lambda world: [n for c in world.get(Cabins).by_row.values() for n in c.riders],
    "slot holder": lambda world: list(world.get(Reservations).holders.values()),
    "lease holder": _lease_holders,
    "unit": _in_units,
    "vehicle": lambda world: sorted(world.get(Fleet).row_of),
    "cabin": lambda world: [world.get(Fleet).names[row] for row in world.get(Cabins).by_row],
    "prop": _props,
    "entity": lambda world: [entity.name for entity in world.entities()],
}


class Targets:
    """Give `hear` every record, so that callers, witnesses and the departed can be picked."""

    def __init__(self, dice: random.Random) -> None:
        self._dice = dice
        self._in_the_news: dict[str, collections.deque[str]] = {}  # By event.
        self._picked: collections.deque[str] = collections.deque(maxlen=3)
        self._places: collections.deque[Point] = collections.deque(maxlen=_REMEMBERED)

    def hear(self, record: Record) -> None:
        if record.entity is not None and record.id is not None:
            latest = self._in_the_news.setdefault(record.event, collections.deque(maxlen=2))
            latest.append(record.entity)

    def who(self, sim: vw.Simulation, group: str | None = None) -> str:
        """Often someone who was just picked, so that commands pile up on one person."""
        dice = self._dice
        names = GROUPS[group](sim.world) if group else []
        while not names:
            chance = dice.random()
            if chance < 0.25:
                names = list(self._picked)
            elif chance < 0.5 and self._in_the_news:
                names = list(dice.choice(list(self._in_the_news.values())))
            elif chance < 0.65:
                names = sim.cast or ["player"]
            else:
                names = dice.choice(list(GROUPS.values()))(sim.world)
        self._picked.append(name := dice.choice(names))
        return name

    def where(self, sim: vw.Simulation, *, is_awkward: bool) -> Point | str:
        dice, city, chance = self._dice, sim.city, self._dice.random()
        if is_awkward:
            return self._awkward_point(sim)
        if chance < 0.2:
            return self.who(sim)
        if chance < 0.35 and self._places:
            return dice.choice(self._places)
        x, y = dice.choice([(each.x, each.y) for each in sim.cameras] or [city.start])
        if chance < 0.55 and city.places:
            some = dice.choices(city.places, k=12)
            place = min(some, key=lambda each: math.dist((each.x, each.y), (x, y)))
            self._places.append((float(place.x), float(place.y)))
            return place.name if place.name and dice.random() < 0.5 else self._places[-1]
        table = city.doors if chance < 0.65 else city.graph.nodes
        if chance < 0.8 and len(table):
            rows = table[[dice.randrange(len(table)) for _ in range(12)]]
            x, y = rows[["x", "y"]][np.hypot(rows["x"] - x, rows["y"] - y).argmin()].item()
        else:
            spread_m = dice.choice((2, 10, 40))
            x, y = (_within_reach(each + dice.uniform(-spread_m, spread_m)) for each in (x, y))
        self._places.append((x, y))
        return x, y

    def _awkward_point(self, sim: vw.Simulation) -> Point:
        """In a building or a river, on the map's corner, just off it, or as far off as may be."""
        dice, (west, south, east, north) = self._dice, map(float, sim.city.bounds)
        anywhere = dice.uniform(west, east), dice.uniform(south, north)
        corner = dice.choice((west, east)), dice.choice((south, north))
        far = dice.choice((-1, 1)) * _FARTHEST_M, dice.choice((-1, 0, 1)) * _FARTHEST_M
        off = [(east + 30.0, anywhere[1]), (anywhere[0], south - 5000.0), far]
        return dice.choice([anywhere, anywhere, anywhere, corner, (0.0, 0.0), *off])


def _within_reach(metres: float) -> float:
    return round(min(max(metres, -_FARTHEST_M), _FARTHEST_M), 2)
