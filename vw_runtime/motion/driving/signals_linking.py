"""Signals with room for only a few vehicles between them work as one.

They share a cycle of equal *slots*, as many as the most stages that any of them has. Each one's
*plan* gives its stage in every slot, so that those who are let into a short road are let out of it.
"""

import math
from typing import NamedTuple

import attrs
import numpy as np

from vw_runtime.city.model import City
from vw_runtime.city.roads.model import NONE, LaneGraph
from vw_runtime.core.jit import Table

Plan = list[int]
_ROUNDS = 2  # In the second, each junction has seen all its neighbours' plans.
_WHOLE = 100  # Shares are whole numbers, so that every machine chooses alike.


class _Link(NamedTuple):
    """A short road, with the share of the turns into it, and out of it, that each stage lets go."""

    start: int
    end: int
    into: list[int]
    out_of: list[int]
    lanes: int


@attrs.frozen
class LinkedPlans:
    """For `City.derived`, so that a power cut need not work them out again."""

    within_m: float

    def __call__(self, city: City) -> dict[int, tuple[int, Plan]]:
        return _linked_plans(city.roads, self.within_m)


def _linked_plans(graph: LaneGraph, within_m: float) -> dict[int, tuple[int, Plan]]:
    """For each junction that is linked to another: the one that leads its group, and its plan."""
    stages, links = graph.junctions["stages"].tolist(), _links(graph, within_m)
    found: dict[int, tuple[int, Plan]] = {}
    for leader in sorted(links, key=lambda junction: (-stages[junction], junction)):
        if leader in found:
            continue
        group, plans = [leader], dict[int, Plan]()
        for member in group:
            near = {junction for link in links[member] for junction in (link.start, link.end)}
            group += sorted(near.difference(group))
        for member in group * _ROUNDS:
            choices = _choices(stages[member], stages[leader])
            flows = [_flow(links[member], plans | {member: plan}) for plan in choices]
            plans[member] = choices[flows.index(max(flows))]
        found |= {member: (leader, plans[member]) for member in group}
    return found


def _links(graph: LaneGraph, within_m: float) -> dict[int, list[_Link]]:
    """Under the junctions at both of their ends."""
    roads, stages, links = graph.roads, graph.junctions["stages"], dict[int, list[_Link]]()
    is_link = (stages[roads["start"]] > 0) & (stages[roads["end"]] > 0)
    is_link &= (roads["length_m"] < within_m) & (roads["start"] != roads["end"])
    turns = graph.lanes[graph.lanes["source"] != NONE]
    turns = turns[is_link[turns["road"]] | is_link[graph.lanes["road"][turns["source"]]]]
    sources = graph.lanes["road"][turns["source"]]
    for road in np.flatnonzero(is_link).tolist():
        start, end, lanes = roads[["start", "end", "lane_count"]][road].tolist()
        into = _shares(turns[turns["road"] == road], stages[start])
        link = _Link(start, end, into, _shares(turns[sources == road], stages[end]), lanes)
        for junction in (start, end):
            links.setdefault(junction, []).append(link)
    return links


def _shares(turns: Table, stages: int) -> list[int]:
    """A turn counts for its speed, which favours going straight on."""
    speeds = turns["limit_mps"].astype(np.int64)
    greens = [turns["green"] >> stage & 1 for stage in range(stages)]
    total = max(int(speeds.sum()), 1)  # portable: whole numbers
    return [_WHOLE * int(speeds @ green) // total for green in greens]  # portable: whole numbers


def _choices(stages: int, slots: int) -> list[Plan]:
    """The stages keep their order, and one of them is held through the slots that are spare."""
    plans = [sorted([*range(stages), *[held] * (slots - stages)]) for held in range(stages)]
    return [plan[first:] + plan[:first] for plan in plans for first in range(slots)]


def _flow(links: list[_Link], plans: dict[int, Plan]) -> int:
    """By the root, some green for every link is worth more than much for one."""
    total = 0
    for link in links:
        if link.start in plans and link.end in plans:
            slots = zip(plans[link.start], plans[link.end], strict=True)
            shares = [link.into[first] * link.out_of[second] for first, second in slots]
            total += link.lanes * math.isqrt(sum(shares))  # portable: whole numbers
    return total
