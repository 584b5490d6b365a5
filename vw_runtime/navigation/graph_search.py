"""A* on the pavement graph: the scale at which people cross a city."""

import numpy as np

from vw_runtime.core.jit import Floats, Ints, Table, kernel
from vw_runtime.core.maths import length
from vw_runtime.navigation.heap import drop_first, push


@kernel
def search_graph(nodes: Table, links: Table, surface_costs: Floats, start: int, goal: int) -> Ints:
    """The links of the cheapest walk between two nodes of one component."""
    cost = np.full(len(nodes), np.inf)
    arrived_by = np.empty(len(nodes), np.int64)
    settled = np.zeros(len(nodes), np.bool_)
    keys, items = np.empty(len(links) + 1), np.empty(len(links) + 1, np.int64)
    cost[start] = 0.0
    size = push(keys, items, np.int64(0), 0.0, start)
    while size > 0 and items[0] != goal:
        node = items[0]
        size = drop_first(keys, items, size)
        if settled[node]:
            continue
        settled[node] = True
        first = nodes[node]["first_link"]
        for index in range(first, first + nodes[node]["link_count"]):
            link = links[index]
            end = link["end"]
            through = cost[node] + link["length_m"] * surface_costs[link["surface"]]
            if through < cost[end] and not settled[end]:
                cost[end], arrived_by[end] = through, index
                rest = length(
                    nodes[end]["x"] - nodes[goal]["x"], nodes[end]["y"] - nodes[goal]["y"]
                )
                size = push(keys, items, size, through + rest, end)
    count, node = 0, goal
    while node != start:
        count, node = count + 1, links[arrived_by[node]]["start"]
    walk, node = np.empty(count, np.int64), goal
    for index in range(count - 1, -1, -1):
        walk[index] = arrived_by[node]
        node = links[walk[index]]["start"]
    return walk
