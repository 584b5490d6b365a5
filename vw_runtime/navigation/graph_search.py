"""A* on the pavement graph: the scale at which people cross a city.

Distances to a few landmarks on the city's rim bound the cost still to go far better than a
straight line does. They are plain lengths of the baked graph, so no cost or blockage voids them.
"""

import numpy as np

from vw_runtime.city.model import City, Surface
from vw_runtime.core.jit import Floats, Ints, Table, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.navigation.heap import drop_first, push

_RIM = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))
_LANDMARKS = len(_RIM)
_EVERYWHERE = -1
_VISIT = np.dtype([("stamp", "i8"), ("cost", "f8"), ("rest", "f8"), ("arrived_by", "i8")])


class GraphSearch:
    """Working space for one graph. A search touches only what it visits, and leaves no trace."""

    def __init__(self, city: City, landmarks: Floats) -> None:
        self._nodes, self._landmarks = city.graph.nodes, landmarks
        self._visits = np.zeros(len(self._nodes), _VISIT)
        room = len(city.graph.links) + 1
        self._keys, self._items = np.empty(room), np.empty(room, np.int64)
        self._stamp = 0

    def walk(
        self, links: Table, rates: Floats, start: int, goal: int, haste: float = 1.0
    ) -> tuple[Ints | None, int]:
        """The links of the cheapest walk, if there is one, and the nodes expanded.

        With a `haste` above 1 it is found sooner, and may cost up to that many times the cheapest.
        """
        self._stamp += 2
        count, work = search_graph(
            self._nodes,
            links,
            rates,
            self._landmarks,
            self._visits,
            self._keys,
            self._items,
            self._stamp,
            start,
            goal,
            haste,
        )
        return (None if count < 0 else self._items[:count][::-1].copy()), work

    def distances_m(self, links: Table, start: int) -> Floats:
        """The length of the walk to every node, or 0 where there is none."""
        self.walk(links, np.ones(len(Surface)), start, _EVERYWHERE)
        return np.where(self._visits["stamp"] > self._stamp, self._visits["cost"], 0.0)


def landmark_distances(city: City) -> Floats:
    """By node and landmark. Get it by `city.derived(landmark_distances)`."""
    nodes = city.graph.nodes
    distances = np.zeros((len(nodes), _LANDMARKS))
    main = np.flatnonzero(nodes["component"] == 0)
    search = GraphSearch(city, distances)
    for index, (east, north) in enumerate(_RIM if len(main) else ()):
        farthest = main[np.argmax(nodes["x"][main] * east + nodes["y"][main] * north)]
        distances[:, index] = search.distances_m(city.graph.links, int(farthest))
    return distances


@lean_kernel
def search_graph(
    nodes: Table,
    links: Table,
    rates: Floats,
    landmarks: Floats,
    visits: Table,
    keys: Floats,
    items: Ints,
    stamp: int,
    start: int,
    goal: int,
    haste: float,
) -> tuple[int, int]:
    """Write the walk's links to `items`, last first. Returns how many (or -1), and the work.

    A node is stamped `stamp` when this search has reached it, and one more when it is settled.
    """
    visits[start]["stamp"], visits[start]["cost"] = stamp, 0.0
    keys[0], items[0] = 0.0, start
    size, work = int(np.int64(1)), 0
    while size > 0 and items[0] != goal:
        node = items[0]
        size = drop_first(keys, items, size)
        if visits[node]["stamp"] > stamp:
            continue
        visits[node]["stamp"] = stamp + 1
        work += 1
        first = nodes[node]["first_link"]
        for index in range(first, first + nodes[node]["link_count"]):
            link = links[index]
            end = link["end"]
            visit = visits[end]
            cost = visits[node]["cost"] + link["length_m"] * rates[link["surface"]]
            if visit["stamp"] > stamp or cost == np.inf:
                continue
            if visit["stamp"] < stamp:
                rest = 0.0
                if goal != _EVERYWHERE:
                    here, there = nodes[end], nodes[goal]
                    rest = length(here["x"] - there["x"], here["y"] - there["y"])
                    for mark in range(_LANDMARKS):
                        rest = max(rest, abs(landmarks[end, mark] - landmarks[goal, mark]))
                visit["stamp"], visit["rest"] = stamp, rest * haste
            elif cost >= visit["cost"]:
                continue
            visit["cost"], visit["arrived_by"] = cost, index
            size = push(keys, items, size, cost + visit["rest"], end)
    if size == 0:
        return -1, work
    count, node = 0, goal
    while node != start:
        items[count] = visits[node]["arrived_by"]
        count, node = count + 1, links[items[count]]["start"]
    return count, work
