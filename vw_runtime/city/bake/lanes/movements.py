"""Which road may follow which: through a junction's inner streets, and as restrictions allow."""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import attrs

from vw_runtime.city.bake.lanes.carriageways import Arm, Carriageway
from vw_runtime.city.bake.lanes.curves import bend_degrees
from vw_runtime.city.bake.lanes.streets import Node, Street
from vw_runtime.city.bake.tally import Tally
from vw_runtime.city.mapdata import MapData

_ABOUT_TURN_DEGREES = 140.0
_STRAIGHT_DEGREES = 35.0


class Movement(NamedTuple):
    source: Arm
    target: Arm  # The end at this junction of the road that it leaves by.
    through: tuple[Arm, ...]
    degrees: float  # Positive away from the kerb.

    @property
    def is_straight(self) -> bool:
        return abs(self.degrees) < _STRAIGHT_DEGREES


@attrs.frozen
class Restriction:
    only: bool
    ways: tuple[int, ...]  # From, any via ways, and to.
    spot: complex | None  # Its via node.


Restrictions = Mapping[int, list[Restriction]]  # By the way before the last.


def find_restrictions(data: MapData, streets: list[Street], tally: Tally) -> Restrictions:
    driven = {way for street in streets for way in street.ways}
    found = defaultdict(list)
    for relation in data.relations:
        tags = relation.tags
        rule = tags.get("restriction:motorcar", tags.get("restriction", ""))
        if not rule.startswith(("no_", "only_")) or "motorcar" in tags.get("except", ""):
            continue
        sources, via, targets = (
            [m.id for m in relation.members if m.role == role and m.type == "way"]
            for role in ("from", "via", "to")
        )
        nodes = [m.id for m in relation.members if m.role == "via" and m.type == "node"]
        spot = complex(*data.points[nodes[0]]) if nodes and nodes[0] in data.points else None
        chains = [(a, *via, b) for a in sources for b in targets if driven >= {a, *via, b}]
        if not chains or (spot is None and not via):
            tally.skipped["turn restrictions that are incomplete or off the roads"] += 1
            continue
        tally.found["turn restrictions"] += 1
        for ways in chains:
            if via or ways[0] != ways[1]:  # Nobody turns back where there is a way on.
                found[ways[-2]].append(Restriction(rule.startswith("only_"), ways, spot))
    return found


def count_too_long(restrictions: Restrictions, outer: Iterable[Carriageway]) -> int:
    """Those whose via ways hold a whole road: no turn can tell where a vehicle was before it."""
    whole = {way: set(each.street.ways) for each in outer for way in each.street.ways}
    return sum(
        any(way in whole and rule.ways[0] not in whole[way] for way in rule.ways[1:-1])
        for rules in restrictions.values()
        for rule in rules
    )


def _is_allowed(route: Sequence[Arm], onto: Arm, restrictions: Restrictions) -> bool:
    last = route[-1]
    for rule in restrictions.get(last.map_ways[-1], ()):
        if rule.spot is None:
            driven = [way for way, _ in itertools.groupby(w for arm in route for w in arm.map_ways)]
            applies = tuple(driven[1 - len(rule.ways) :]) == rule.ways[:-1]
            applies &= onto.map_ways[0] != driven[-1]
        else:
            applies = rule.spot == last.node[0]
        if applies and rule.only != (onto.map_ways[0] == rule.ways[-1]):
            return False
    return True


def find_movements(
    arms: Sequence[Arm], inner: Sequence[Carriageway], restrictions: Restrictions
) -> list[Movement]:
    """Every way from a road that arrives to one that leaves. Turning back is a last resort."""
    leaving = defaultdict(list)
    for arm in [*arms, *(Arm(way, end) for way in inner for end in (0, 1))]:
        if arm.far.lane_count:
            leaving[arm.node].append(arm.far)
    movements = []
    for source in arms:
        if not source.lane_count:
            continue
        found = list(_routes(source, leaving, inner, restrictions))
        onward = [
            each
            for each in found
            if abs(each.degrees) < _ABOUT_TURN_DEGREES
            or any(arm.way.street.kind.is_ring for arm in each.through)
        ]
        if not any(not each.target.way.street.kind.buses_only for each in onward):
            onward = found
            if source.far.lane_count and not inner and not found:
                onward = [Movement(source, source, (), 180.0)]
        movements += onward
    return movements


def _routes(
    source: Arm,
    leaving: Mapping[Node, list[Arm]],
    inner: Sequence[Carriageway],
    restrictions: Restrictions,
) -> Iterator[Movement]:
    seen: set[Arm] = set()
    queue: list[tuple[float, int, tuple[Arm, ...]]] = [(0.0, 0, (source,))]
    while queue:
        so_far_m, _, route = heapq.heappop(queue)
        for onto in leaving.get(route[-1].node, ()):
            if onto in seen or onto == route[-1].far or not _is_allowed(route, onto, restrictions):
                continue
            if onto.way in inner:
                seen.add(onto)
                heapq.heappush(
                    queue, (so_far_m + onto.way.street.length_m, len(seen), (*route, onto))
                )
                continue
            buses = [arm.way.street.kind.buses_only for arm in (*route, onto)]
            if buses[0] or buses[-1] or not any(buses):
                seen.add(onto)
                degrees = bend_degrees(source.heading(4), -onto.far.heading(4))
                yield Movement(source, onto.far, route[1:], -degrees * source.way.kerb.imag)


def main_roads(movements: list[Movement], portals: list[Arm], buses: bool) -> set[Arm]:
    """The longest set of roads that all lead to each other. Portals lead to all portals."""
    steps: list[tuple[Arm | None, Arm | None]] = [(m.source, m.target.far) for m in movements]
    steps += [(arm, None) for arm in portals if arm.lane_count]
    steps += [(None, arm.far) for arm in portals if arm.far.lane_count]
    ahead, behind = defaultdict(list), defaultdict(list)
    for a, b in steps:
        if buses or not (
            (a and a.way.street.kind.buses_only) or (b and b.way.street.kind.buses_only)
        ):
            ahead[a].append(b)
            behind[b].append(a)
    left = set(ahead)
    best: set[Arm] = set()
    best_m = 0
    for seed in ahead:
        if seed in left and len(left) > len(best) // 4:
            part = _reached(seed, ahead, left) & _reached(seed, behind, left)
            left -= part | {seed}
            roads = {road for road in part if road}
            # portable: whole numbers add up in any order
            if (length_m := sum(len(road.way.middle) for road in roads)) > best_m:
                best, best_m = roads, length_m
    return best


def _reached(
    seed: Arm | None, steps: Mapping[Arm | None, list[Arm | None]], among: set[Arm | None]
) -> set[Arm | None]:
    """In one step or more."""
    found: set[Arm | None] = set()
    todo = [seed]
    while todo:
        for road in steps.get(todo.pop(), ()):
            if road in among and road not in found:
                found.add(road)
                todo.append(road)
    return found
