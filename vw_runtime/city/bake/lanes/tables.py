"""Lays out a map's roads, and writes them into the lane graph's tables."""

import itertools
from collections import Counter

import attrs
import numpy as np
import shapely

from vw_runtime.city.bake.lanes import curves, precedence
from vw_runtime.city.bake.lanes.carriageways import Arm, Carriageway
from vw_runtime.city.bake.lanes.junctions import Turn
from vw_runtime.city.bake.lanes.layout import Group, Layout
from vw_runtime.city.bake.lanes.movements import count_too_long, find_restrictions
from vw_runtime.city.bake.lanes.portals import find_portals
from vw_runtime.city.bake.lanes.room import Piece, make_room, pieces_of
from vw_runtime.city.bake.lanes.streets import Node, find_streets
from vw_runtime.city.bake.lanes.walkers import Zebras, find_crossings, stop_before_crossings
from vw_runtime.city.bake.runs import Run
from vw_runtime.city.bake.tally import Tally
from vw_runtime.city.graph import lowest_connected
from vw_runtime.city.mapdata import MapData
from vw_runtime.city.model import City, Floats, Table, on_grid, read_only
from vw_runtime.city.roads import model
from vw_runtime.city.roads.model import NONE, LaneGraph
from vw_runtime.city.roads.sides import usual_side


def with_roads(city: City, data: MapData, runs: list[Run], region: shapely.Polygon) -> City:
    tally = Tally(Counter(city.report.found), Counter(city.report.skipped))
    side = data.drive_on or usual_side(data.origin)
    streets, signalled = find_streets(data, runs, tally)
    graph, names = model.no_roads(), []
    if streets:
        layout = Layout(
            [Carriageway.along(street, 1j if side == "left" else -1j) for street in streets],
            find_portals(data, runs, streets, region),
            find_restrictions(data, streets, tally),
            tally,
        )
        make_room(layout)
        too_long = count_too_long(layout.restrictions, (arm.way for arm in layout.setbacks))
        tally.skipped["turn restrictions that span several junctions"] += too_long
        if layout.junctions:
            names = sorted({arm.way.street.kind.name for arm in layout.setbacks} - {""})
            graph = _tables(layout, signalled, _signs(data), names, Zebras.of(city.graph))
    report = tally.with_roads(city.report, graph)
    return attrs.evolve(city, roads=graph, road_names=tuple(names), drive_on=side, report=report)


def _signs(data: MapData) -> set[complex]:
    return {
        complex(*data.points[node])
        for node, tags in data.node_tags.items()
        if tags.get("highway") in ("give_way", "stop")
    }


def _tables(
    layout: Layout, signalled: set[Node], signs: set[complex], names: list[str], zebras: Zebras
) -> LaneGraph:
    lit = [g for g, each in layout.junctions.items() if each.turns and not signalled.isdisjoint(g)]
    stop_before_crossings(layout, [a for g in lit for a in layout.junctions[g].setbacks], zebras)
    pieces = list(pieces_of(layout))
    numbers = {group: number for number, group in enumerate(layout.junctions)}
    at_m = _measured(pieces)
    roads = _roads(layout, pieces, at_m, numbers, names)
    lanes, points = _lanes(pieces, at_m, roads, numbers), _points(pieces, at_m)
    lanes["first_point"] = np.flatnonzero(points["at_m"] == 0)
    lanes["point_count"] = np.diff(lanes["first_point"], append=len(points))
    junctions = _junctions(layout)
    usual = junctions["control"].copy()
    junctions["control"][[numbers[group] for group in lit]] = model.SIGNALS
    conflicts = _conflicts(pieces, at_m, lanes, junctions, signs)
    crossings = find_crossings(pieces, at_m, lanes, junctions, zebras)
    idle = junctions["stages"] == 1  # Signals with nobody to stop for.
    junctions["control"][idle], junctions["stages"][idle] = usual[idle], 0
    lanes["green"][idle[lanes["junction"]]] = 0
    lanes["crossing_count"] = np.bincount(crossings["lane"], minlength=len(lanes))
    for first, count in (
        ("first_conflict", "conflict_count"),
        ("first_crossing", "crossing_count"),
    ):
        lanes[first] = np.cumsum(lanes[count]) - lanes[count]
    return LaneGraph(*map(read_only, (junctions, roads, lanes, points, conflicts, crossings)))


def _measured(pieces: list[Piece]) -> list[Floats]:
    """How far along its lane each station is. The lanes of a road all have their mean length."""
    result = []
    for _, together in itertools.groupby(pieces, lambda piece: piece.turn or piece.lane[0]):
        own = [
            curves.along_m(piece.sweep[0]) + np.arange(len(piece.levels)) / 1e3
            for piece in together
        ]
        result += [on_grid(np.mean(own, axis=0))] * len(own)
    return result


def _junctions(layout: Layout) -> Table:
    rows = []
    for group, junction in layout.junctions.items():
        middle = sum(spot for spot, _ in group) / len(group)
        through = [arm for turn in junction.turns for arm in turn.movement.through]
        on_ring = any(arm.way.street.kind.is_ring for arm in (*junction.setbacks, *through))
        control = model.ROUNDABOUT if on_ring else model.PRIORITY
        level = min((int(arm.levels[-1]) for arm in junction.setbacks), key=abs)
        is_portal = group[0] in layout.portals
        x, y = on_grid((middle.real, middle.imag))
        rows.append((x, y, level, model.PORTAL if is_portal else control, 0))
    return np.array(rows, model.JUNCTION)


def _roads(
    layout: Layout,
    pieces: list[Piece],
    at_m: list[Floats],
    junctions: dict[Group, int],
    names: list[str],
) -> Table:
    firsts = {p.lane[0]: i for i, p in enumerate(pieces) if not p.turn and p.lane[1] == 0}
    numbers: dict[Arm, int] = {road: number for number, road in enumerate(firsts)}
    named = {name: number for number, name in enumerate(names)}
    rows = []
    for road, first in firsts.items():
        kind = road.way.street.kind
        is_main = road in layout.for_buses
        rows.append(
            (
                junctions[layout.group(road.far.node)],
                junctions[layout.group(road.node)],
                numbers.get(road.far, NONE),
                first,
                road.lane_count,
                at_m[first][-1],
                kind.limits_mps[road.end],
                kind.rank,
                0 if kind.is_ring else NONE,
                kind.buses_only or (is_main and road not in layout.for_cars),
                is_main,
                named.get(kind.name, NONE),
            )
        )
    roads = np.array(rows, model.ROAD)
    circling = roads["ring"] != NONE
    ends = np.column_stack([roads["start"], roads["end"]])[circling]
    rings = lowest_connected(len(junctions), ends)[ends[:, 0]]
    roads["ring"][circling] = np.unique(rings, return_inverse=True)[1]
    return roads


def _lanes(
    pieces: list[Piece], at_m: list[Floats], roads: Table, junctions: dict[Group, int]
) -> Table:
    numbers = {piece.lane: number for number, piece in enumerate(pieces) if not piece.turn}
    count = len(numbers)
    lanes = np.zeros(len(pieces), model.LANE)
    along, turns = lanes[:count], lanes[count:]
    lanes["length_m"] = [each[-1] for each in at_m]
    along["road"] = np.repeat(np.arange(len(roads)), roads["lane_count"])
    along["junction"] = along["source"] = NONE
    along["limit_mps"] = roads["limit_mps"][along["road"]]
    turns["source"] = [numbers[piece.turn.source] for piece in pieces if piece.turn]
    turns["first_next"] = [numbers[piece.lane] for piece in pieces[count:]]
    turns["next_count"] = 1
    turns["road"] = along["road"][turns["first_next"]]
    turns["junction"] = [junctions[piece.group] for piece in pieces[count:]]
    turns["limit_mps"] = np.minimum(
        *(along["limit_mps"][turns[k]] for k in ("source", "first_next"))
    )
    sources, first, counts = np.unique(turns["source"], return_index=True, return_counts=True)
    along["first_next"][sources], along["next_count"][sources] = count + first, counts
    bending = [i for i, p in enumerate(pieces) if p.turn or p.way.street.kind.is_ring]
    allowed_mps = [curves.bend_limit_mps(pieces[i].sweep[0]) for i in bending]
    lanes["limit_mps"][bending] = np.minimum(lanes["limit_mps"][bending], allowed_mps)
    return lanes


def _points(pieces: list[Piece], at_m: list[Floats]) -> Table:
    """Only the stations that shape a lane, and those on each side of a change of level."""
    paths = [piece.sweep[0] for piece in pieces]
    xyz, lane = shapely.get_coordinates(
        curves.lines_along(paths), include_z=True, return_index=True
    )
    starts = np.cumsum([0, *map(len, paths)])
    levels = np.concatenate([piece.levels for piece in pieces])
    changes = np.flatnonzero(np.diff(levels))
    shaping = starts[lane] + xyz[:, 2].astype(np.int64)
    kept = np.unique(np.concatenate([shaping, changes, changes + 1, starts[:-1], starts[1:] - 1]))
    along_m = np.concatenate(at_m)
    kept = kept[np.isin(kept, starts) | (np.diff(along_m[kept], prepend=-1.0) > 0)]
    points = np.zeros(len(kept), model.POINT)
    points["x"], points["y"] = on_grid(curves.xy_of(np.concatenate(paths)[kept])).T
    points["at_m"], points["level"] = along_m[kept], levels[kept]
    return points


def _conflicts(
    pieces: list[Piece], at_m: list[Floats], lanes: Table, junctions: Table, signs: set[complex]
) -> Table:
    """The table of conflicts. Fills in the lanes' counts of them, and the signals' stages."""
    rows = []
    every = [(lane, piece.turn) for lane, piece in enumerate(pieces) if piece.turn]
    for junction, together in itertools.groupby(every, lambda pair: lanes["junction"][pair[0]]):
        own: dict[int, Turn] = dict(together)
        first, turns = min(own), list(own.values())
        found = precedence.find_conflicts([pieces[lane].sweep for lane in own])
        sources = dict.fromkeys(turn.movement.source for turn in turns)
        signed = {arm for arm in sources if precedence.has_sign(arm, signs)}
        at_signals = junctions["control"][junction] == model.SIGNALS
        stretches = {}
        for turn, other, start, end in found:
            along = at_m[first + turn]
            stretches[turn, other] = along[max(0, start - 1)], along[min(len(along) - 1, end + 1)]
        yields = {
            (a, b): precedence.gives_way(
                turns[a], turns[b], signed, at_signals, stretches[b, a][0] - stretches[a, b][0]
            )
            for a, b in stretches
            if turns[a].source != turns[b].source
        }
        for (a, b), stretch in stretches.items():
            gives_way = (a, b) in yields and (yields[a, b] or (a > b and not yields[b, a]))
            rows.append((first + b, *stretch, *stretches[b, a], gives_way))
        counts = np.bincount([a for a, _ in stretches], minlength=len(turns))
        lanes["conflict_count"][first : first + len(turns)] = counts
        if at_signals:
            stages = precedence.find_stages(turns, found)
            junctions["stages"][junction] = len(stages)
            stage_of = {road: number for number, stage in enumerate(stages) for road in stage}
            lanes["green"][list(own)] = [1 << stage_of[turn.movement.source] for turn in turns]
    return np.array(rows, model.CONFLICT)
