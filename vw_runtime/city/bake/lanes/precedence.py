"""Who goes first in a junction: its conflicts, who gives way in each, and its signals' stages."""

from typing import NamedTuple

import numpy as np

from vw_runtime.city.bake.lanes import curves
from vw_runtime.city.bake.lanes.carriageways import Arm
from vw_runtime.city.bake.lanes.curves import Sweep
from vw_runtime.city.bake.lanes.junctions import Turn
from vw_runtime.city.bake.lanes.movements import Movement

_SIGN_REACH_M = 30.0


class Conflict(NamedTuple):
    turn: int
    other: int
    first: int  # Stations of `turn`.
    last: int


def find_conflicts(sweeps: list[Sweep]) -> list[Conflict]:
    """Each is found from both sides."""
    if len(sweeps) < 2:
        return []
    parts = [curves.distinct(sweep) for sweep in sweeps]
    points, stations = (np.concatenate(column) for column in zip(*parts, strict=True))
    starts = np.cumsum([0, *(len(own) for own, _ in parts)])
    conflicts: list[Conflict] = []
    for turn, (own, own_stations) in enumerate(parts[:-1]):
        later = starts[turn + 1]
        hits, firsts = curves.touching(own, points[later:]), starts[turn + 1 : -1] - later
        ours, theirs = np.logical_or.reduceat(hits, firsts, axis=1), hits.any(axis=0)
        stretches = np.array(
            [
                np.where(ours, own_stations[:, None], len(points)).min(axis=0),
                np.where(ours, own_stations[:, None], -1).max(axis=0),
                np.minimum.reduceat(np.where(theirs, stations[later:], len(points)), firsts),
                np.maximum.reduceat(np.where(theirs, stations[later:], -1), firsts),
            ]
        )
        for other, (a, b, c, d) in enumerate(stretches.T.tolist(), turn + 1):
            if b >= 0:
                conflicts += Conflict(turn, other, a, b), Conflict(other, turn, c, d)
    return sorted(conflicts)


def has_sign(arm: Arm, signs: set[complex]) -> bool:
    """Whether a give-way or stop sign stands on the way in."""
    street = arm.way.street
    to_go_m = street.length_m - street.at_m if arm.end else street.at_m
    reach_m = _SIGN_REACH_M if street.kind.is_one_way else min(_SIGN_REACH_M, street.length_m / 2)
    return not signs.isdisjoint(street.points[(to_go_m > 0) & (to_go_m <= reach_m)].tolist())


def gives_way(
    ours: Turn, theirs: Turn, signed: set[Arm], at_signals: bool, nearer_m: float
) -> bool:
    """Of two turns from different lanes, true of one at most. False of both if nothing tells.

    Ours meets the conflict `nearer_m` sooner after its stop line than theirs does.
    """
    a, b = ours.movement, theirs.movement
    if a.source == b.source:
        return (_ease(a), _keeps_lane(ours), -ours.source[1]) < (
            _ease(b),
            _keeps_lane(theirs),
            -theirs.source[1],
        )
    circling = any(arm.way.street.kind.is_ring for arm in (*a.through, *b.through))
    from_outside = not any(each.source.way.street.kind.is_ring for each in (a, b))
    if circling and from_outside:
        return nearer_m > 0  # The other has come further, and so is on the ring.
    standings = [_standing(each, signed) for each in (a, b)]
    if standings[0] != standings[1] and not (at_signals and _are_opposed(a.source, b.source)):
        return standings[0] < standings[1]
    if _ease(a) != _ease(b):
        return _ease(a) < _ease(b)
    return 0 < curves.bend_degrees(a.source.heading(4), b.source.heading(4)) < 180


def _standing(movement: Movement, signed: set[Arm]) -> tuple[bool, int, bool, bool]:
    kind = movement.source.way.street.kind
    return kind.is_ring, kind.rank, not kind.is_slip, movement.source not in signed


def _ease(movement: Movement) -> int:
    """Straight on, then toward the kerb, then across the traffic."""
    return 2 if movement.is_straight else int(movement.degrees < 0)


def _keeps_lane(turn: Turn) -> bool:
    return turn.source[1] == turn.target[1]


def _are_opposed(a: Arm, b: Arm) -> bool:
    return (a.heading(4) * b.heading(4).conjugate()).real < -0.75


def find_stages(turns: list[Turn], conflicts: list[Conflict]) -> list[list[Arm]]:
    """The roads that have green together. Only a turn across oncoming traffic has to give way."""
    hostile = set()
    for conflict in conflicts:
        a, b = turns[conflict.turn].movement, turns[conflict.other].movement
        both_straight = a.is_straight and b.is_straight
        if a.source != b.source and (both_straight or not _are_opposed(a.source, b.source)):
            hostile.add((a.source, b.source))
    roads = dict.fromkeys(turn.movement.source for turn in turns)
    stages: list[list[Arm]] = []
    for road in sorted(roads, key=lambda arm: -arm.way.street.kind.rank):
        fitting = [stage for stage in stages if all((road, r) not in hostile for r in stage)]
        if fitting:
            fitting[0].append(road)
        else:
            stages.append([road])
    return stages
