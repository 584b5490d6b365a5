"""Makes room: finds lanes on which bodies could touch with no rule to part them, and parts them.

A road gives way by stopping further back, moving aside, losing a lane or, at last, closing.
"""

from collections.abc import Iterator

import attrs
import numpy as np
import shapely

from vw_runtime.city.bake.geometry import Geometries, meeting
from vw_runtime.city.bake.lanes import curves
from vw_runtime.city.bake.lanes.carriageways import Carriageway
from vw_runtime.city.bake.lanes.curves import CLEAR_M, Path, Sweep
from vw_runtime.city.bake.lanes.junctions import LONGEST_SETBACK, Lane, Turn
from vw_runtime.city.bake.lanes.layout import (
    NO_ROOM_FOR_LANE,
    NO_ROOM_FOR_STREET,
    WIDEST_SPAN_M,
    Group,
    Layout,
)
from vw_runtime.city.model import Ints

_MOST_SHIFTS = 3
_SHIFT_M = 1.0


@attrs.frozen(eq=False)
class Piece:
    """A lane as it will be driven: a road's, or a turn."""

    sweep: Sweep
    levels: Ints
    lane: Lane  # For a turn, the one that it leads to.
    start: int
    turn: Turn | None = None
    group: Group = ()

    @property
    def way(self) -> Carriageway:
        return self.lane[0].way


def pieces_of(layout: Layout) -> Iterator[Piece]:
    """Roads' lanes in order of the junction that they leave, and then turns."""
    setbacks = layout.setbacks
    for junction in layout.junctions.values():
        for arm in junction.setbacks:
            road = arm.far
            kept = slice(setbacks[arm], len(arm.way.middle) - setbacks[road])
            for place, lane in enumerate(road.lanes):
                yield Piece(lane[:, kept], road.levels[kept], (road, place), kept.start)
    for group, junction in layout.junctions.items():
        for turn in junction.turns:
            kept = turn.stations(setbacks)
            yield Piece(
                turn.sweep[:, kept], turn.levels[kept], turn.target, kept.start, turn, group
            )


def make_room(layout: Layout) -> None:
    outlines: dict[object, shapely.Geometry] = {}
    suspects: set[object] = set()
    while True:
        layout.lay()
        pieces = list(pieces_of(layout))
        keys = [(piece.turn or piece.lane, piece.start, len(piece.levels)) for piece in pieces]
        fresh = [i for i, key in enumerate(keys) if key not in outlines or key in suspects]
        if not fresh:
            return
        rows = [row for i in fresh for row in pieces[i].sweep]
        owner = np.repeat(np.arange(len(fresh)), [len(pieces[i].sweep) for i in fresh])
        drawn = shapely.multilinestrings(curves.lines_along(rows), indices=owner)
        outlines.update(zip([keys[i] for i in fresh], np.asarray(drawn), strict=True))
        remedies, suspects = _Remedies(layout), set()
        for a, b in _near_pairs(pieces, np.array([outlines[key] for key in keys]), fresh):
            if remedies.part(pieces[a], pieces[b]):
                suspects |= {keys[a], keys[b]}
        if not suspects:
            return
        remedies.apply()


def _near_pairs(
    pieces: list[Piece], outlines: Geometries, fresh: list[int]
) -> Iterator[tuple[int, int]]:
    """Those with a fresh piece, and with no rule of their own that keeps them apart."""
    numbers: dict[object, int] = {}
    family, source, target = np.array(
        [
            [
                numbers.setdefault(key, len(numbers))
                for key in (p.group or p.way, p.turn.source if p.turn else p.lane, p.lane)
            ]
            for p in pieces
        ]
    ).T
    is_turn = np.array([piece.turn is not None for piece in pieces])
    west, south, east, north = shapely.bounds(outlines[fresh]).T
    boxes = shapely.box(west - CLEAR_M, south - CLEAR_M, east + CLEAR_M, north + CLEAR_M)
    query, b = meeting(boxes, shapely.envelope(outlines))
    a = np.array(fresh)[query]
    follows = (is_turn[a] != is_turn[b]) & ((source[a] == source[b]) | (target[a] == target[b]))
    wanted = (family[a] != family[b]) & ~follows & ((a < b) | ~np.isin(b, fresh))
    a, b = a[wanted], b[wanted]
    near = shapely.dwithin(outlines[a], outlines[b], CLEAR_M)
    return zip(a[near].tolist(), b[near].tolist(), strict=True)


@attrs.define
class _Remedies:
    layout: Layout
    pushes: dict[Carriageway, Path] = attrs.Factory(dict)
    changes: dict[Carriageway, Carriageway | None] = attrs.Factory(dict)

    def part(self, a: Piece, b: Piece) -> bool:
        """Whether the two clash. If so, something is done about it."""
        if a.turn:
            a, b = b, a
        ours, theirs = (
            np.flatnonzero(curves.in_reach(p.sweep.ravel(), q.sweep)) for p, q in ((a, b), (b, a))
        )
        i, j = np.nonzero(curves.touching(a.sweep.ravel()[ours], b.sweep.ravel()[theirs]))
        i, j = ours[i], theirs[j]
        level = a.levels[i % len(a.levels)] == b.levels[j % len(b.levels)]
        if not level.any():
            return False
        i, j = i[level], j[level]
        away = a.sweep.ravel()[i] - b.sweep.ravel()[j]
        i, j = i % len(a.levels), j % len(b.levels)
        if a.turn:
            if not self.layout.merge(a.group[0], b.group[0], WIDEST_SPAN_M):
                self._give_up(a, b)
        elif not self._stop_short(a, i, b):
            movable = [(p, at, by) for p, at, by in ((a, i, away), (b, j, -away)) if _can_move(p)]
            for piece, stations, by in movable:
                self._push(piece, stations, by, 1 / len(movable))
            if not movable:
                self._give_up(a, b)
        return True

    def apply(self) -> None:
        shifted = {way: way.shifted(by) for way, by in self.pushes.items()}
        self.layout.replace({**shifted, **self.changes})

    def _stop_short(self, road: Piece, stations: Ints, other: Piece) -> bool:
        """Gives the end of a road to its junction, if the clash is with a turn close to there."""
        if not other.turn:
            return False
        arrives, layout = road.lane[0], self.layout
        first, last = road.start + int(stations.min()), road.start + int(stations.max())
        for arm, setback in ((arrives.far, last + 1), (arrives, len(road.way.middle) - first)):
            is_stuck = layout.group(arm.node) == other.group or not _can_move(road)
            if is_stuck and setback <= LONGEST_SETBACK and arm.node not in layout.portals:
                layout.further[arm] = max(setback, layout.further.get(arm, 0))
                return True
        return False

    def _push(self, piece: Piece, stations: Ints, away: Path, share: float) -> None:
        count = len(piece.way.middle)
        stations = piece.start + stations
        stations = stations if piece.lane[0].end else count - 1 - stations
        by = curves.units(away) * np.minimum((CLEAR_M - np.abs(away)) * share + 0.15, _SHIFT_M)
        pushes = self.pushes.setdefault(piece.way, np.zeros(count, np.complex128))
        for station, push in zip(stations.tolist(), by.tolist(), strict=True):
            if abs(push) > abs(pushes[station]):
                pushes[station] = push

    def _give_up(self, a: Piece, b: Piece) -> None:
        ways = [arm.way for p in (a, b) for arm in (p.turn.movement[:2] if p.turn else p.lane[:1])]
        if any(way in self.changes for way in ways):
            return
        wide = [p.way for p in (a, b) if not p.turn and max(p.way.street.kind.lanes) > 1]
        if wide:
            way = max(wide, key=lambda way: way.lane_count)
            self.changes[way] = way.narrowed()
            self.layout.tally.skipped[NO_ROOM_FOR_LANE] += 1
        else:
            self.changes[min(ways, key=lambda way: way.worth)] = None
            self.layout.tally.skipped[NO_ROOM_FOR_STREET] += 1


def _can_move(piece: Piece) -> bool:
    return not piece.turn and piece.way.shifts < _MOST_SHIFTS
