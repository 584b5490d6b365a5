"""The quickest way by road: A* over lanes, with landmarks for its estimate."""

import numpy as np

from vw_runtime.city.model import City
from vw_runtime.city.roads.model import PORTAL
from vw_runtime.core.jit import Floats, Ints, Table, helper, lean_kernel
from vw_runtime.motion.driving.scene import LEG

_NEVER_S = 1e9
_JUNCTION_S = 2.0  # What each turn costs beyond its length, and each change of lane.
_TURN_BACK_S = 30.0
_CHANGE_M = 30.0  # Of road, for each change of lane.
_COMPASS = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))
_NODE = np.dtype([("search", "i8"), ("cost_s", "f8"), ("parent", "i8"), ("done", "i8")])
_ENTRY = np.dtype([("priority", "f8"), ("lane", "i8")])


class Router:
    """Holds no state but scratch space, so the worlds that share a city share it too."""

    def __init__(self, city: City) -> None:
        self._roads, self._lanes = city.roads.roads, city.roads.lanes
        self._nodes = np.zeros(len(self._lanes), _NODE)
        self._heap = np.zeros(len(self._lanes) + 1, _ENTRY)
        self._found = np.zeros(len(self._lanes) + 1, np.int64)
        self._searches = 0
        self._no_delays = np.zeros(len(self._lanes))
        self._landmarks = np.zeros((len(self._lanes), 0))
        self._landmarks = self._measure_landmarks(city)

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
        scratch = self._nodes, self._heap, self._found, self._searches
        count, work = _search(graph, scratch, lane, left_m, goal, is_bus)
        return (self._found[:count][::-1].copy() if count else None), work

    def legs(self, roads: Ints, ends_at_kerb: bool) -> Table:
        legs = np.zeros(len(roads), LEG)
        legs["road"] = roads
        _choose_lanes(self._roads, self._lanes, legs, ends_at_kerb)
        return legs

    def _measure_landmarks(self, city: City) -> Floats:
        """The time to each lane from the main road that is furthest toward each compass point."""
        roads, junctions = self._roads, city.roads.junctions
        usable = roads[(roads["main"] != 0) & (junctions["control"][roads["end"]] != PORTAL)]
        starts, is_open = junctions[usable["start"]], np.zeros(len(roads), np.int64)
        compass = _COMPASS if len(usable) else ()
        times_s = np.zeros((len(self._lanes), len(compass)))
        for column, (east, north) in enumerate(compass):
            lane = usable["first_lane"][np.argmax(starts["x"] * east + starts["y"] * north)]
            self.search(int(lane), _NEVER_S, -1, True, is_open)
            reached = self._nodes["search"] == self._searches
            times_s[:, column] = np.where(reached, self._nodes["cost_s"], _NEVER_S)
        return times_s


@lean_kernel
def _search(
    graph: tuple[Table, Table, Floats, Ints, Floats],
    scratch: tuple[Table, Table, Ints, int],
    start: int,
    left_m: float,
    goal: int,
    is_bus: bool,
) -> tuple[int, int]:
    """A node is the start of a road's lane. Writes the roads to `found`, last first."""
    (roads, lanes, landmarks, closed, delays_s), (nodes, heap, found, search) = graph, scratch
    size = work = 0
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
                if size < len(heap):
                    at_least_s = _estimate(landmarks, after, roads[goal])
                    _push(heap, size, next_s + at_least_s, after)
                    size += 1
        while size and nodes[heap[0]["lane"]]["done"]:
            size -= 1
            _pop(heap, size)
        if size == 0:
            return 0, work
        lane = parent = heap[0]["lane"]
        if lanes[lane]["road"] == goal:
            break
        nodes[lane]["done"], left_m = 1, lanes[lane]["length_m"]
        cost_s = nodes[lane]["cost_s"] + left_m / lanes[lane]["limit_mps"]
    count = 0
    while lane >= 0:
        found[count], lane = lanes[lane]["road"], nodes[lane]["parent"]
        count += 1
    found[count] = lanes[start]["road"]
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


@helper
def _push(heap: Table, at: int, priority: float, lane: int) -> None:
    while at and heap[(at - 1) >> 1]["priority"] > priority:
        above = (at - 1) >> 1
        heap[at]["priority"], heap[at]["lane"] = heap[above]["priority"], heap[above]["lane"]
        at = above
    heap[at]["priority"], heap[at]["lane"] = priority, lane


@helper
def _pop(heap: Table, size: int) -> None:
    """`size` is the heap's without its top."""
    at, priority, lane = 0, heap[size]["priority"], heap[size]["lane"]
    while 2 * at + 1 < size:
        below = 2 * at + 1
        if below + 1 < size and heap[below + 1]["priority"] < heap[below]["priority"]:
            below += 1
        if heap[below]["priority"] >= priority:
            break
        heap[at]["priority"], heap[at]["lane"] = heap[below]["priority"], heap[below]["lane"]
        at = below
    heap[at]["priority"], heap[at]["lane"] = priority, lane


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
