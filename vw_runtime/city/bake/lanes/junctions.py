"""A junction's turns, and how far back its roads must stop to be clear of them and each other."""

from collections.abc import Iterator

import attrs
import numpy as np

from vw_runtime.city.bake.lanes import curves
from vw_runtime.city.bake.lanes.carriageways import Arm
from vw_runtime.city.bake.lanes.curves import BUS_M, Path, Sweep
from vw_runtime.city.bake.lanes.movements import Movement
from vw_runtime.city.model import Ints

LONGEST_SETBACK = 36  # Stations.
_CHANGING_M = 55.0  # A street shorter than this leaves no room to change lanes.
_STRAY_M = 2.5

Lane = tuple[Arm, int]  # A road, and a place across it from the kerb.


@attrs.frozen(eq=False)
class Turn:
    movement: Movement
    source: Lane
    target: Lane
    sweep: Sweep  # Of its curve, with the roads' lanes for some way before and after.
    levels: Ints
    first: int  # The station that would be the source's last, if the lane were followed,
    last: int  # and the one that would be the target's first.

    def stations(self, setbacks: dict[Arm, int]) -> slice:
        before, after = setbacks[self.movement.source], setbacks[self.movement.target]
        return slice(self.first - before, self.last + after + 1)


@attrs.frozen(eq=False)
class Junction:
    turns: list[Turn]
    setbacks: dict[Arm, int]  # For each arm, how many stations short of its node the road ends.


def lay_junction(mouths: dict[Arm, int], movements: list[Movement]) -> Junction:
    turns = [
        _turn(movement, lanes, mouths)
        for source in mouths
        for movement, lanes in _lane_choices([m for m in movements if m.source == source])
    ]
    turns.sort(key=lambda turn: (list(mouths).index(turn.source[0]), turn.source[1]))
    return Junction(turns, _setbacks(mouths, turns))


def _lane_choices(movements: list[Movement]) -> Iterator[tuple[Movement, tuple[int, int]]]:
    """Shares out one road's lanes: turns go from their own side, and every lane has a way on."""
    if not movements:
        return
    source = movements[0].source
    count = source.lane_count
    for_all = [m for m in movements if not m.target.way.street.kind.buses_only] or movements
    ahead = min(
        for_all, key=lambda m: (not m.is_straight, -m.target.far.lane_count, abs(m.degrees))
    )
    is_short = source.way.street.length_m < _CHANGING_M
    for movement in movements:
        room = movement.target.far.lane_count
        inward = movement.degrees > (0 if movement is ahead else ahead.degrees)
        if movement is ahead and movement.is_straight:
            inward = False
        for step in range(count if is_short or movement is ahead else 1):
            lanes = step, min(step, room - 1)
            yield movement, (count - 1 - lanes[0], room - 1 - lanes[1]) if inward else lanes


def _turn(movement: Movement, lanes: tuple[int, int], mouths: dict[Arm, int]) -> Turn:
    source, target = movement.source, movement.target
    reach = LONGEST_SETBACK + BUS_M
    before = source.lanes[lanes[0]][0, -reach : -mouths[source]]
    after = target.far.lanes[lanes[1]][0, mouths[target] : reach]
    between = _curve(movement, before, after, lanes[0])[1:-1]
    inner = [arm.levels for arm in movement.through]
    passed = np.concatenate(
        [source.levels[-mouths[source] :], *inner, target.far.levels[: mouths[target]]]
    )
    levels = [
        source.levels[-reach : -mouths[source]],
        passed[np.arange(len(between)) * len(passed) // max(1, len(between))],
        target.far.levels[mouths[target] : reach],
    ]
    return Turn(
        movement,
        (source, lanes[0]),
        (target.far, lanes[1]),
        curves.sweep(np.concatenate([before, between, after])),
        curves.outlasting(np.concatenate(levels)),
        first=len(before) - 1 + mouths[source],
        last=len(before) + len(between) - mouths[target],
    )


def _curve(movement: Movement, before: Path, after: Path, place: int) -> Path:
    """One plain curve, unless that would stray from the junction's inner streets."""
    start, end = complex(before[-1]), complex(after[0])
    out, into = curves.unit(start - complex(before[-2])), curves.unit(complex(after[1]) - end)
    if (into * out.conjugate()).real < -0.75 and abs(end - start) < 6 and not movement.through:
        return curves.bulb(start, out, end)
    direct = curves.curve(start, out, end, into)
    inner = [arm for arm in movement.through if len(arm.way.middle) > 9]
    if not inner:
        return direct
    route = np.concatenate([arm.lanes[min(place, arm.lane_count - 1)][0, 4:-4] for arm in inner])
    astray_m = np.abs(route[:, None] - direct).min(axis=1).max()
    if astray_m < _STRAY_M:
        return direct
    points = np.concatenate([[start, start + 3 * out], route, [end - 3 * into, end]])
    return curves.unfolded(curves.resampled(curves.smoothed(curves.resampled(points), 4)))


def _setbacks(mouths: dict[Arm, int], turns: list[Turn]) -> dict[Arm, int]:
    """Each arm stops where none of its lanes is touched by another arm's, or another's turn."""
    stubs = [  # From the mouth outward.
        (arm, (road, place), lane[:, ::step][:, mouth:LONGEST_SETBACK])
        for arm, mouth in mouths.items()
        for road, step in ((arm, -1), (arm.far, 1))
        for place, lane in enumerate(road.lanes)
    ]
    near = {arm: min(mouth + BUS_M - 2, len(arm.way.middle) - 1) for arm, mouth in mouths.items()}
    parts = [turn.sweep[:, turn.stations(near)] for turn in turns] + [stub for *_, stub in stubs]
    points = np.concatenate([part.ravel() for part in parts])
    part_of = np.repeat(np.arange(len(parts)), [part.size for part in parts])
    setbacks = dict(mouths)
    for arm, lane, stub in stubs:
        own = [lane in (turn.source, turn.target) for turn in turns]
        own += [other.way is arm.way for other, *_ in stubs]
        others = ~np.array(own)[part_of] & curves.in_reach(points, stub)
        hits = curves.touching(stub.ravel(), points[others]).any(axis=1)
        clear_from = 0
        for station in np.flatnonzero(hits.reshape(stub.shape).any(axis=0)).tolist():
            if station < clear_from + 5:
                clear_from = station + 1
        setbacks[arm] = max(setbacks[arm], mouths[arm] + clear_from)
    return setbacks
