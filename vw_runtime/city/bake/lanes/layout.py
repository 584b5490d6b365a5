"""The carriageways and junctions of a map, while room is being made for them."""

from collections import defaultdict

import attrs

from vw_runtime.city.bake.lanes.carriageways import Arm, Carriageway, mouth
from vw_runtime.city.bake.lanes.junctions import LONGEST_SETBACK, Junction, lay_junction
from vw_runtime.city.bake.lanes.movements import Movement, Restrictions, find_movements, main_roads
from vw_runtime.city.bake.lanes.streets import Node
from vw_runtime.city.bake.tally import Tally

Group = tuple[Node, ...]  # The nodes of one junction.

SHORTEST = 3  # Stations of road that keep two junctions' turns apart.
HOLDS_A_CAR = 7
_USUAL_SPAN_M = 30.0  # Of a junction's nodes,
WIDEST_SPAN_M = 90.0  # and when the only other choice is to close a street.
_LONGEST_INNER_M = 60.0
_LEAST_RING_M = 15.0  # A shorter part of a roundabout holds no car, however narrow it is.
NO_ROOM_FOR_LANE = "lanes with no room"
NO_ROOM_FOR_STREET = "streets with no room for a lane"


@attrs.define(eq=False)
class Layout:
    ways: list[Carriageway]
    portals: set[Node]
    restrictions: Restrictions
    tally: Tally
    groups: dict[Node, Group] = attrs.Factory(dict)  # Of the nodes that have been merged.
    swallowed: set[tuple[Node, Node]] = attrs.Factory(set)  # The ends of streets that were short.
    junctions: dict[Group, Junction] = attrs.Factory(dict)
    setbacks: dict[Arm, int] = attrs.Factory(dict)
    further: dict[Arm, int] = attrs.Factory(dict)  # Setbacks that clashes have called for.
    for_cars: set[Arm] = attrs.Factory(set)  # The main roads,
    for_buses: set[Arm] = attrs.Factory(set)  # and those with bus-only roads counted.
    _mouths: dict[tuple[Arm, ...], list[int]] = attrs.Factory(dict)
    _movements: dict[object, list[Movement]] = attrs.Factory(dict)
    _laid: dict[object, Junction] = attrs.Factory(dict)

    def group(self, node: Node) -> Group:
        return self.groups.get(node, (node,))

    def merge(self, a: Node, b: Node, span_m: float) -> bool:
        """Makes one junction of two, unless it would be wider than `span_m`."""
        ours, theirs = self.group(a), self.group(b)
        if ours == theirs:
            return True
        if a in self.portals or b in self.portals:
            return False
        if max(abs(p[0] - q[0]) for p in ours for q in theirs) > span_m:
            return False
        self.groups.update(dict.fromkeys(ours + theirs, ours + theirs))
        return True

    def replace(self, changes: dict[Carriageway, Carriageway | None]) -> None:
        """None closes a street."""
        self.ways = [new for way in self.ways if (new := changes.get(way, way))]

    def lay(self) -> None:
        """Lays every junction, and merges those with too little road between them."""
        while True:
            mouths = self._find_mouths()
            if not self._swallow(mouths, spare=2):
                self._lay_junctions(mouths)
                if not self._swallow(self.setbacks, spare=0):
                    return

    def is_inner(self, way: Carriageway) -> bool:
        a, b = way.street.nodes
        is_short = way.street.length_m < _LONGEST_INNER_M or (a, b) in self.swallowed
        return is_short and self.group(a) == self.group(b)

    def _find_mouths(self) -> dict[Arm, int]:
        at = defaultdict(list)
        for way in self.ways:
            for end in (0, 1):
                at[way.street.nodes[end]].append(Arm(way, end))
        mouths: dict[Arm, int] = {}
        for node, arms in at.items():
            if (key := tuple(arms)) not in self._mouths:
                self._mouths[key] = [min(mouth(arm, arms), LONGEST_SETBACK // 2) for arm in arms]
            own = [0] * len(arms) if node in self.portals else self._mouths[key]
            mouths.update(zip(arms, own, strict=True))
        return mouths

    def _swallow(self, setbacks: dict[Arm, int], spare: int) -> bool:
        """Deals with the streets that are too short, and tells whether there were any."""
        left = {way: _left(way, setbacks) - spare for way in self.ways if not self.is_inner(way)}
        changes: dict[Carriageway, Carriageway | None] = {}
        merged = False
        for way in sorted((w for w in left if left[w] < HOLDS_A_CAR), key=left.__getitem__):
            a, b = way.street.nodes
            is_ring, must = way.street.kind.is_ring, left[way] < SHORTEST
            if is_ring and not must:
                continue
            if is_ring and way.lane_count > 1 and way.street.length_m > _LEAST_RING_M:
                changes[way] = way.narrowed()  # Better than a roundabout with nowhere to wait.
                self.tally.skipped[NO_ROOM_FOR_LANE] += 1
            elif self.merge(a, b, WIDEST_SPAN_M if must else _USUAL_SPAN_M):
                self.swallowed.add((a, b))
                merged = True
            elif must and (a in self.portals or b in self.portals):
                changes.update(dict.fromkeys([way, *self._make_portals(a), *self._make_portals(b)]))
            elif must:
                meeting = (each for each in self.ways if not {a, b}.isdisjoint(each.street.nodes))
                least = min(meeting, key=lambda each: each.worth)
                self.tally.skipped[NO_ROOM_FOR_STREET] += least not in changes
                changes[least] = None
        self.replace(changes)
        return merged or bool(changes)

    def _make_portals(self, node: Node) -> list[Carriageway]:
        """Moves the map's edge in to a junction that is too near it. Gives the streets inside."""
        group = self.group(node)
        inner = [way for way in self.ways if way.street.nodes[0] in group and self.is_inner(way)]
        for each in group:
            self.groups.pop(each, None)
            self.portals.add(each)
        return inner

    def _lay_junctions(self, mouths: dict[Arm, int]) -> None:
        arms, inner = defaultdict(list), defaultdict(list)
        for way in self.ways:
            if self.is_inner(way):
                inner[self.group(way.street.nodes[0])].append(way)
            else:
                for arm in (Arm(way, 0), Arm(way, 1)):
                    arms[self.group(arm.node)].append(arm)
        movements, portals = {}, []
        for group, own in arms.items():
            if group[0] in self.portals:
                portals += own
                continue
            if (key := (*own, *inner[group])) not in self._movements:
                self._movements[key] = find_movements(own, inner[group], self.restrictions)
            movements[group] = self._movements[key]
        every = [movement for own in movements.values() for movement in own]
        self.for_cars = main_roads(every, portals, buses=False)
        self.for_buses = self.for_cars
        if any(way.street.kind.buses_only for way in self.ways):
            self.for_buses = self.for_cars | main_roads(every, portals, buses=True)
        self.junctions, self.setbacks = {}, {}
        for group, own in arms.items():
            kept = [each for each in movements.get(group, ()) if self._is_no_trap(each)]
            own_mouths = {arm: mouths[arm] for arm in own}
            if (recipe := (*own_mouths.items(), *kept)) not in self._laid:
                self._laid[recipe] = lay_junction(own_mouths, kept)
            self.junctions[group] = self._laid[recipe]
            for arm, setback in self.junctions[group].setbacks.items():
                self.setbacks[arm] = max(setback, self.further.get(arm, 0))

    def _is_no_trap(self, movement: Movement) -> bool:
        return movement.target.far in self.for_buses or movement.source not in self.for_buses


def _left(way: Carriageway, setbacks: dict[Arm, int]) -> int:
    return len(way.middle) - 1 - setbacks[Arm(way, 0)] - setbacks[Arm(way, 1)]
