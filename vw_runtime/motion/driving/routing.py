"""The quickest way by road: A* over lanes, with landmarks for its estimate."""

import numpy as np

from vw_runtime.city.model import City
from vw_runtime.city.roads.model import PORTAL
from vw_runtime.core.jit import Floats, Ints, Table, helper, lean_kernel
from vw_runtime.motion.driving.scene import LEG
from vw_runtime.navigation.heap import drop_first, push

_NEVER_S = 1e9
_JUNCTION_S = 2.0  # What each turn costs beyond its length, and each change of lane.
_TURN_BACK_S = 30.0
_CHANGE_M = 30.0  # Of road, for each change of lane.
_COMPASS = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))
_NODE = np.dtype([("search", "i8"), ("cost_s", "f8"), ("parent", "i8"), ("done", "i8")])


class Router:
    """One world's working space. Kernels let other threads run, so worlds cannot share it."""

    def __init__(self, city: City, landmarks: Floats) -> None:
        self._roads, self._lanes, self._landmarks = city.roads.roads, city.roads.lanes, landmarks
        self._nodes = np.zeros(len(self._lanes), _NODE)
        room = len(self._lanes) + 1
        self._keys, self._items = np.empty(room), np.empty(room, np.int64)
        self._searches = 0
        self._no_delays = np.zeros(len(self._lanes))

    def search(
        self,
        lane: int,
        left_m: float,
        goal: int,
        is_bus: bool,
        closed: Ints,
        delays_s: Floats | None = None,
    ) -> tuple[Ints | None, int]:
        """The roads from `lane`, of which `left_m` is ahead, through at least one junction to the
        road `goal`; and the work done."""
        self._searches += 1
        delays_s = self._no_delays if delays_s is None else delays_s
        graph = self._roads, self._lanes, self._landmarks, closed, delays_s
        scratch = self._nodes, self._keys, self._items, self._searches
        count, work = _search(graph, scratch, lane, left_m, goal, is_bus)
        return (self._items[:count][::-1].copy() if count else None), work

    def legs(self, roads: Ints, ends_at_kerb: bool) -> Table:
        legs = np.zeros(len(roads), LEG)
        legs["road"] = roads
        _choose_lanes(self._roads, self._lanes, legs, ends_at_kerb)
        return legs

    def times_s(self, lane: int) -> Floats:
        """From the end of a lane to the start of every other, with all roads open."""
        self.search(lane, _NEVER_S, -1, True, np.zeros(len(self._roads), np.int64))
        return np.where(self._nodes["search"] == self._searches, self._nodes["cost_s"], _NEVER_S)


def landmark_times(city: City) -> Floats:
    """The time to each lane from the main road that is furthest toward each compass point.
    Get it by `city.derived(landmark_times)`."""
    junctions, roads, lanes, *_ = city.roads
    usable = roads[(roads["main"] != 0) & (junctions["control"][roads["end"]] != PORTAL)]
    starts, compass = junctions[usable["start"]], _COMPASS if len(usable) else ()
    unguided = Router(city, np.zeros((len(lanes), 0)))
    times_s = np.zeros((len(lanes), len(compass)))
    for column, (east, north) in enumerate(compass):
        lane = usable["first_lane"][np.argmax(starts["x"] * east + starts["y"] * north)]
        times_s[:, column] = unguided.times_s(int(lane))
    return times_s


@lean_kernel
def _search(
    graph: tuple[Table, Table, Floats, Ints, Floats],
    scratch: tuple[Table, Floats, Ints, int],
    start: int,
    left_m: float,
    goal: int,
    is_bus: bool,
) -> tuple[int, int]:
    """A node is the start of a road's lane. Writes the roads to `items`, last first."""
    (roads, lanes, landmarks, closed, delays_s), (nodes, keys, items, search) = graph, scratch
    size, work = int(np.int64(0)), 0
    lane, parent, cost_s = start, -1, 0.0
    while True:
        work += 1
        road = roads[lanes[lane]["road"]]
        for way in range(road["first_lane"], road["first_lane"] + road["lane_count"]):
            if way != lane and abs(way - lane) > changes_possible(left_m):
                continue
            first = lanes[way]["first_next"]
            for turn in range(first, first + lanes[way]["next_count"]):
                onto, after = lanes[turn]["road"], lanes[turn]["first_next"]
                if closed[onto] or (roads[onto]["buses_only"] and not is_bus and onto != goal):
                    continue
                next_s = cost_s + _JUNCTION_S * (1 + abs(way - lane)) + delays_s[turn]
                next_s += lanes[turn]["length_m"] / lanes[turn]["limit_mps"] + delays_s[after]
                next_s += _TURN_BACK_S if onto == road["back"] else 0.0
                node = nodes[after]
                if node["search"] == search and (node["done"] or node["cost_s"] <= next_s):
                    continue
                node["search"], node["cost_s"] = search, next_s
                node["parent"], node["done"] = parent, 0
                if size < len(keys):
                    at_least_s = _estimate(landmarks, after, roads[goal])
                    size = push(keys, items, size, next_s + at_least_s, after)
        while size and nodes[items[0]]["done"]:
            size = drop_first(keys, items, size)
        if size == 0:
            return 0, work
        lane = parent = items[0]
        if lanes[lane]["road"] == goal:
            break
        nodes[lane]["done"], left_m = 1, lanes[lane]["length_m"]
        cost_s = nodes[lane]["cost_s"] + left_m / lanes[lane]["limit_mps"]
    count = 0
    while lane >= 0:
        items[count], lane = lanes[lane]["road"], nodes[lane]["parent"]
        count += 1
    items[count] = lanes[start]["road"]
    return count + 1, work


@helper
def changes_possible(length_m: float) -> int:
    return int(length_m / _CHANGE_M)


@helper
def _estimate(landmarks: Floats, lane: int, goal: Table) -> float:
    """By the triangle inequality, no way from the lane to the goal is quicker."""
    most_s = 0.0
    for column in range(landmarks.shape[1]):
        goal_s = _NEVER_S
        for end in range(goal["first_lane"], goal["first_lane"] + goal["lane_count"]):
            goal_s = min(goal_s, landmarks[end, column])
        most_s = max(most_s, goal_s - landmarks[lane, column])
    return most_s


@lean_kernel
def _choose_lanes(roads: Table, lanes: Table, legs: Table, ends_at_kerb: bool) -> None:
    """Working backward, a lane is good if it leads to one from which a good one can be reached."""
    within_reach = 0
    for index in range(len(legs) - 1, -1, -1):
        road, good, possible = roads[legs[index]["road"]], 0, 0
        if index == len(legs) - 1:
            good = 1 if ends_at_kerb else (1 << road["lane_count"]) - 1
        else:
            onto = legs[index + 1]["road"]
            for side in range(road["lane_count"]):
                lane = lanes[road["first_lane"] + side]
                for turn in range(lane["first_next"], lane["first_next"] + lane["next_count"]):
                    if lanes[turn]["road"] == onto:
                        possible |= 1 << side
                        after = lanes[turn]["first_next"] - roads[onto]["first_lane"]
                        good |= (within_reach >> after & 1) << side
        legs[index]["good"] = within_reach = good if good else possible
        for _ in range(min(changes_possible(road["length_m"] / 2.0), road["lane_count"])):
            within_reach |= within_reach << 1 | within_reach >> 1
