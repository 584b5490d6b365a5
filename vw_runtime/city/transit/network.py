"""Roads or rails as one-way ways, and the search for the ways that serve a row of stops."""

import heapq
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from vw_runtime.city.model import City, Floats, Ints, Table
from vw_runtime.city.transit.feed import Stop
from vw_runtime.core.maths import clamp, length

_MOST_BERTHS = 6
# Costs are in seconds of driving.
_COST_PER_M_FROM_STOP = 3.0
_WRONG_SIDE_COST = 45.0
_CRAMPED_COST = 30.0
_JUNCTION_COST = 2.0
_WORSE_THAN_BEST = 180.0
_LEAD_COST = 45.0
_BUS_ROOM_M = 14.0
_CLEAR_OF_LINE_M = 2.0
_BUS_REACH_M = 35.0


class Berth(NamedTuple):
    """Where a vehicle might stand to serve a stop."""

    way: int
    at_m: float
    side: int  # Of its doors: 1 is its left, and -1 its right.
    cost: float


class Chain(NamedTuple):
    """The best way found to a berth, back to the first stop."""

    berth: Berth
    cost: float
    ways: tuple[int, ...] = ()  # After the way of the berth before.
    before: "Chain | None" = None


class Network:
    """`kerb` is the side on which every berth has its doors, or 0 where it may be either."""

    def __init__(
        self,
        points: Table,
        spans: Ints,
        speeds: Floats,
        turns: Sequence[tuple[int, int]],
        usable: Ints,
        reach_m: float,
        kerb: int,
    ) -> None:
        self._points, self._spans, self._reach_m, self._kerb = points, spans, reach_m, kerb
        self.lengths_m: list[float] = points["at_m"][spans[:, 0] + spans[:, 1] - 1].tolist()
        self._speeds: list[float] = speeds.tolist()
        self._after: list[list[int]] = [[] for _ in spans]
        self._before: list[list[int]] = [[] for _ in spans]
        for source, target in turns:
            self._after[source].append(target)
            self._before[target].append(source)
        counts = spans[usable, 1] - 1
        self._way_of = np.repeat(usable, counts)
        starts = np.repeat(spans[usable, 0] - np.cumsum(counts) + counts, counts)
        starts += np.arange(len(starts))
        self._tails, self._heads = points[starts], points[starts + 1]
        self._west = np.minimum(self._tails["x"], self._heads["x"]) - reach_m
        self._east = np.maximum(self._tails["x"], self._heads["x"]) + reach_m
        self.crossings: dict[int, list[tuple[float, float]]] = {}  # Stretches of each way.
        self._berths: dict[Stop, list[Berth]] = {}

    def line(self, way: int) -> Table:
        first, count = self._spans[way].tolist()
        return self._points[first : first + count]

    def is_through(self, way: int) -> bool:
        """Whether there is a choice of ways at both its ends."""
        return len(self._before[way]) > 1 and len(self._after[way]) > 1

    def berths(self, stop: Stop) -> list[Berth]:
        if stop not in self._berths:
            best: dict[int, Berth] = {}
            for berth in sorted(self._every_berth(stop), key=lambda berth: berth.cost):
                best.setdefault(berth.way, berth)
            self._berths[stop] = [*best.values()][:_MOST_BERTHS]
        return self._berths[stop]

    def _every_berth(self, stop: Stop) -> Iterator[Berth]:
        near = np.flatnonzero((self._west <= stop.x) & (stop.x <= self._east))
        tails, heads = self._tails[near], self._heads[near]
        along_x, along_y = heads["x"] - tails["x"], heads["y"] - tails["y"]
        to_x, to_y = stop.x - tails["x"], stop.y - tails["y"]
        square = np.maximum(along_x * along_x + along_y * along_y, 1e-9)
        share = np.clip((to_x * along_x + to_y * along_y) / square, 0.0, 1.0)
        off_x, off_y = to_x - along_x * share, to_y - along_y * share
        gaps_m = np.sqrt(off_x * off_x + off_y * off_y)
        places_m = tails["at_m"] + (heads["at_m"] - tails["at_m"]) * share
        for index in np.flatnonzero(gaps_m <= self._reach_m).tolist():
            way, at_m = int(self._way_of[near[index]]), float(places_m[index])
            side = 1 if along_x[index] * to_y[index] > along_y[index] * to_x[index] else -1
            cost = float(gaps_m[index]) * _COST_PER_M_FROM_STOP
            if self._kerb:
                last_m = max(self.lengths_m[way] - _CLEAR_OF_LINE_M, self.lengths_m[way] / 2)
                at_m = clamp(at_m, min(_BUS_ROOM_M, last_m), last_m)
                at_m = self._off_crossings(way, at_m, last_m)
                cost += _WRONG_SIDE_COST * (side != self._kerb)
                cost += _CRAMPED_COST * (last_m < _BUS_ROOM_M)
            yield Berth(way, at_m, self._kerb or side, cost)

    def _off_crossings(self, way: int, at_m: float, last_m: float) -> float:
        """The nearest place for a bus's front at which it covers no crossing, if there is one."""
        barred = [(a - _CLEAR_OF_LINE_M, b + _BUS_ROOM_M) for a, b in self.crossings.get(way, ())]
        places_m = (at_m, *(end_m for ends in barred for end_m in ends))
        clear_m = [
            place_m
            for place_m in places_m
            if _BUS_ROOM_M <= place_m <= last_m and not any(a < place_m < b for a, b in barred)
        ]
        return min(clear_m, key=lambda place_m: abs(place_m - at_m), default=at_m)

    def begin(self, stop: Stop) -> list[Chain]:
        return [Chain(berth, berth.cost) for berth in self.berths(stop)]

    def extend(self, chains: list[Chain], stop: Stop, within_s: float) -> list[Chain]:
        """The chains that go on to each berth of `stop` that can be reached in the time."""
        found: dict[int, Chain] = {}
        berths = {berth.way: berth for berth in self.berths(stop)}
        heap: list[tuple[float, int, int, int]] = []
        for index, chain in enumerate(chains):
            way, at_m = chain.berth[:2]
            if way in berths and berths[way].at_m >= at_m:
                cost = chain.cost + (berths[way].at_m - at_m) / self._speeds[way]
                found[way] = Chain(berths[way], cost + berths[way].cost, (), chain)
            left = chain.cost + self._cost(way) - at_m / self._speeds[way]
            heap += [(left, after, -1, index) for after in self._after[way]]
        heapq.heapify(heap)
        limit, came_from = min(chain.cost for chain in chains) + within_s, dict[int, int]()
        while heap and heap[0][0] <= limit:
            cost, way, source, index = heapq.heappop(heap)
            if way in came_from:
                continue
            came_from[way] = source
            if berth := berths.get(way):
                whole = cost + berth.at_m / self._speeds[way] + berth.cost
                if way not in found or whole < found[way].cost:
                    found[way] = Chain(berth, whole, _back(came_from, way)[::-1], chains[index])
                limit = min(limit, whole + _WORSE_THAN_BEST)
            for after in self._after[way]:
                heapq.heappush(heap, (cost + self._cost(way), after, way, index))
        return [*found.values()]

    def lead(self, berth: Berth, toward: Stop | None, *, onward: bool) -> tuple[int, ...]:
        """The ways by which to come to a first berth or go on from a last, the nearest first.

        They make for the stop that is off the map, or else get as far away as they can.
        """
        links, tip = (self._after, -1) if onward else (self._before, 0)
        own_m = self.lengths_m[berth.way] - berth.at_m if onward else berth.at_m
        heap, came_from, ends = [(own_m / self._speeds[berth.way], berth.way, -1)], {}, []
        while heap:
            cost, way, source = heapq.heappop(heap)
            if way not in came_from:
                came_from[way] = source
                if cost >= _LEAD_COST or not links[way]:
                    ends.append(way)
                    continue
                for other in links[way]:
                    heapq.heappush(heap, (cost + self._cost(other), other, way))
        x, y = (toward.x, toward.y) if toward else self.line(berth.way)[-1 - tip].tolist()[:2]

        def distance_m(way: int) -> float:
            end = self.line(way)[tip]
            return length(end["x"] - x, end["y"] - y)

        last = (min if toward else max)(ends or [*came_from], key=distance_m)
        return _back(came_from, last)[-2::-1]

    def _cost(self, way: int) -> float:
        return self.lengths_m[way] / self._speeds[way] + _JUNCTION_COST * abs(self._kerb)

    def through(self, stops: Sequence[Stop]) -> Chain | None:
        chains = self.begin(stops[0])
        for stop in stops[1:]:
            chains = chains and self.extend(chains, stop, math.inf)
        return cheapest(chains) if chains else None


def cheapest(chains: list[Chain]) -> Chain:
    return min(chains, key=lambda chain: chain.cost)


def _back(came_from: dict[int, int], way: int) -> tuple[int, ...]:
    ways = []
    while way >= 0:
        ways.append(way)
        way = came_from[way]
    return tuple(ways)


def road_network(city: City) -> Network:
    """A way is a road of the lane graph, along its kerb lane."""
    roads, lanes = city.roads.roads, city.roads.lanes
    kerb_lanes, turns = lanes[roads["first_lane"]], lanes[lanes["source"] >= 0]
    pairs = np.column_stack([lanes["road"][turns["source"]], turns["road"]])
    pairs = np.unique(pairs[(roads["main"][pairs] != 0).all(axis=1)], axis=0)
    # A bus turns round in the road only where there is no other way on.
    has_choice = np.bincount(pairs[:, 0], minlength=len(roads))[pairs[:, 0]] > 1
    pairs = pairs[~(has_choice & (roads["back"][pairs[:, 0]] == pairs[:, 1]))]
    network = Network(
        city.roads.points,
        np.column_stack([kerb_lanes["first_point"], kerb_lanes["point_count"]]),
        roads["limit_mps"],
        pairs.tolist(),
        np.flatnonzero(roads["main"]),
        _BUS_REACH_M,
        kerb=1 if city.drive_on == "left" else -1,
    )
    crossings = city.roads.crossings[lanes["source"][city.roads.crossings["lane"]] < 0]
    for lane, from_m, to_m in crossings[["lane", "from_m", "to_m"]].tolist():
        network.crossings.setdefault(int(lanes["road"][lane]), []).append((from_m, to_m))
    return network
