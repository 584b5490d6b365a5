"""The lane graph as the cell model sees it: roads cut into cells, and which road leads to which."""

from typing import NamedTuple

import attrs
import numpy as np

from population.traffic.settings import TrafficSettings
from vw_runtime.city.model import City
from vw_runtime.city.roads.model import NONE, PORTAL, SIGNALS, LaneGraph
from vw_runtime.core.jit import Floats, Ints, Row, Table, helper

_FEWEST_HELD = 2  # For each lane of a cell. With less, a short road would be a bottleneck.
_BALANCING_ROUNDS, _BALANCING_RATE = 80, 0.2
_RECOVERY = 1.04  # Each round, so that an early overload deters nobody for good.
_SECONDS_AN_HOUR = 3600.0

LINK = np.dtype(  # Row for row with the roads.
    [
        ("first_cell", "i8"),
        ("cell_count", "i8"),
        ("cell_m", "f8"),
        ("holds", "i8"),  # Vehicles in one cell, at a standstill.
        ("first_lane", "i8"),
        ("lanes", "i8"),
        ("limit_mps", "f8"),
        ("passes", "f8"),  # The most vehicles that leave a cell in a step.
        ("end_share", "f8"),  # Of that, what its junction lets through.
        ("signals", "i8"),  # Its junction, if that has any; or NONE.
        ("per_s", "f8"),  # Its flow at a demand of 1.
        ("sets_out", "f8"),  # The flow that its own parking and portal would keep up.
        ("from_portal", "i8"),
        ("to_portal", "i8"),
        ("first_turn", "i8"),
        ("turn_count", "i8"),
        ("turn_in", "i8"),  # A turn that leads into it; or NONE.
    ]
)
CELL = np.dtype([("road", "i8"), ("x", "f8"), ("y", "f8")])
TURN = np.dtype(  # Sorted by `source`.
    [
        ("source", "i8"),
        ("road", "i8"),
        ("weight", "f8"),
        ("next_in", "i8"),  # Another turn into the same road; or NONE.
    ]
)


class Layout(NamedTuple):
    links: Table
    cells: Table
    turns: Table


@attrs.frozen
class LayoutMaker:
    """For `City.derived`, so that worlds with one city and one tuning share a layout."""

    settings: TrafficSettings

    def __call__(self, city: City) -> Layout:
        links = _links(city.roads, self.settings)
        turns = _turns(city.roads, links, self.settings)
        links["turn_count"] = np.bincount(turns["source"], minlength=len(links))
        links["first_turn"] = _firsts(links["turn_count"])
        _chain_turns_in(links, turns)
        _avoid_bottlenecks(links, turns, self.settings)
        return Layout(links, _cells(city.roads, links), turns)


@helper
def cell_at(link: Row, at_m: float) -> int:
    return int(link["first_cell"] + max(min(int(at_m / link["cell_m"]), link["cell_count"] - 1), 0))


def _firsts(counts: Ints) -> Ints:
    return np.cumsum(counts) - counts


def _links(graph: LaneGraph, settings: TrafficSettings) -> Table:
    roads, links = graph.roads, np.zeros(len(graph.roads), LINK)
    starts, ends = graph.junctions[roads["start"]], graph.junctions[roads["end"]]
    shortest_m = np.maximum(roads["limit_mps"] * settings.step_s, settings.least_cell_m)
    links["cell_count"] = np.maximum(roads["length_m"] // shortest_m, 1)
    links["first_cell"] = _firsts(links["cell_count"])
    links["cell_m"] = roads["length_m"] / links["cell_count"]
    links["first_lane"], links["lanes"] = roads["first_lane"], roads["lane_count"]
    in_a_lane = np.maximum(links["cell_m"] // settings.jam_spacing_m, _FEWEST_HELD)
    links["holds"] = in_a_lane * links["lanes"]
    links["limit_mps"] = roads["limit_mps"]
    links["signals"] = np.where(ends["control"] == SIGNALS, roads["end"], NONE)
    links["passes"] = links["lanes"] * settings.lane_per_h * settings.step_s / _SECONDS_AN_HOUR
    links["end_share"] = _end_shares(graph, settings)
    links["from_portal"] = starts["control"] == PORTAL
    links["to_portal"] = ends["control"] == PORTAL
    wanted = _per_m(roads, settings) * links["lanes"] * links["limit_mps"]
    capacity = links["passes"] * links["end_share"] / settings.step_s
    links["per_s"] = links["sets_out"] = np.minimum(wanted, capacity * settings.busiest_share)
    return links


def _end_shares(graph: LaneGraph, settings: TrafficSettings) -> Floats:
    """A road's share of the green; without signals, less if it must give way wherever it goes."""
    ends, inner = graph.junctions[graph.roads["end"]], graph.lanes[graph.lanes["junction"] != NONE]
    source, green = graph.lanes["road"][inner["source"]], np.zeros(len(ends), np.int64)
    np.bitwise_or.at(green, source, inner["green"])
    stages = np.maximum(np.bitwise_count(green), 1) / np.maximum(ends["stages"], 1)
    yielded = np.concatenate([[0], np.cumsum(graph.conflicts["gives_way"])])
    first, last = inner["first_conflict"], inner["first_conflict"] + inner["conflict_count"]
    has_priority = np.bincount(source, yielded[last] == yielded[first], len(ends)) > 0
    unsignalled = np.where(has_priority | (ends["control"] == PORTAL), 1.0, settings.give_way_share)
    return np.where(ends["control"] == SIGNALS, settings.green_share * stages, unsignalled)


def _per_m(roads: Table, settings: TrafficSettings) -> Floats:
    by_rank = [settings.service_share, 1.0]
    while len(by_rank) <= roads["rank"].max():
        by_rank.append(by_rank[-1] * settings.rank_ratio)
    per_m: Floats = np.array(by_rank)[roads["rank"]] * settings.vehicles_per_km / 1000.0
    return np.where((roads["main"] != 0) & (roads["buses_only"] == 0), per_m, 0.0)


def _turns(graph: LaneGraph, links: Table, settings: TrafficSettings) -> Table:
    """Choosing a road in proportion to its wanted flow keeps each road near that flow."""
    inner = graph.lanes[graph.lanes["junction"] != NONE]
    pairs = np.unique(graph.lanes["road"][inner["source"]] * len(links) + inner["road"])
    turns = np.zeros(len(pairs), TURN)
    turns["source"], turns["road"] = np.divmod(pairs, len(links))
    turns_back = graph.roads["back"][turns["source"]] == turns["road"]
    share = np.where(turns_back, settings.u_turn_share, 1.0)
    turns["weight"] = links["per_s"][turns["road"]] * share
    return turns[turns["weight"] > 0.0]


def _chain_turns_in(links: Table, turns: Table) -> None:
    latest, earlier = [NONE] * len(links), []
    for index, road in enumerate(turns["road"].tolist()):
        earlier.append(latest[road])
        latest[road] = index
    links["turn_in"], turns["next_in"] = latest, earlier


def _avoid_bottlenecks(links: Table, turns: Table, settings: TrafficSettings) -> None:
    """One-way streets funnel traffic, and drivers know where. Turns toward a road that would be
    overloaded lose weight, and fewer set out toward it, until the flows settle."""
    count, source, to = len(links), turns["source"], turns["road"]
    parks = np.minimum(links["cell_m"] * links["cell_count"] / settings.trip_m, 1.0)
    most = links["passes"] * links["end_share"] / settings.step_s * settings.busiest_share
    weights, flows, overload = turns["weight"], links["per_s"], np.zeros(count)
    for _ in range(_BALANCING_ROUNDS):
        shares = weights / np.bincount(source, weights, count)[source]
        going_on = (1.0 - parks)[source] * shares
        setting_out = links["sets_out"] * (parks + links["from_portal"])
        flows = setting_out + np.bincount(to, flows[source] * going_on, count)
        ahead = np.bincount(source, going_on * overload[to], count)
        overload = np.maximum(np.clip(flows / most - 1.0, 0.0, 2.0), ahead)
        weights /= 1.0 + _BALANCING_RATE * overload[to]
        eased = links["sets_out"] * _RECOVERY / (1.0 + _BALANCING_RATE * overload)
        links["sets_out"] = np.minimum(eased, links["per_s"])
    links["per_s"] = flows


def _cells(graph: LaneGraph, links: Table) -> Table:
    """Each cell's place is its middle, on the lane at the kerb."""
    cells = np.zeros(links["cell_count"].sum(dtype=np.int64), CELL)
    cells["road"] = np.repeat(np.arange(len(links)), links["cell_count"])
    own = links[cells["road"]]
    middle_m = (np.arange(len(cells)) - own["first_cell"] + 0.5) * own["cell_m"]
    lanes, points = graph.lanes[own["first_lane"]], graph.points
    before, last = lanes["first_point"].copy(), lanes["first_point"] + lanes["point_count"] - 2
    going = np.arange(len(cells))
    while len(going):
        passed = points["at_m"][before[going] + 1] < middle_m[going]
        going = going[passed & (before[going] < last[going])]
        before[going] += 1
    start, end = points[before], points[before + 1]
    share = (middle_m - start["at_m"]) / np.maximum(end["at_m"] - start["at_m"], 1e-9)
    for axis in "xy":
        cells[axis] = start[axis] + (end[axis] - start[axis]) * share
    return cells
