"""The roads of a map as streets, each from one node to the next."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator

import attrs
import numpy as np
import shapely

from vw_runtime.city.bake.lanes.curves import Path, along_m, bend_degrees
from vw_runtime.city.bake.lanes.rules import Kind, kind_of
from vw_runtime.city.bake.runs import Run
from vw_runtime.city.bake.tally import Tally
from vw_runtime.city.mapdata import BUS_ROUTES, MapData
from vw_runtime.city.model import Floats, Surface

Node = tuple[complex, int]  # The number tells apart the levels of a spot that they all pass.

_SHORT_M = 25.0  # A stretch this short takes the lanes and limit of the street that it continues.
_SHARP_DEGREES = 42.0
_SIGNALS_REACH_M = 30.0
_CROSSING_REACH_M = 20.0
_APART_M = 14.0


@attrs.frozen(eq=False)
class Street:
    points: Path  # The map's own.
    levels: tuple[int, ...]  # Of each step between them,
    ways: tuple[int, ...]  # and its way.
    nodes: tuple[Node, Node]
    kind: Kind
    at_m: Floats = attrs.field(init=False)

    @at_m.default
    def _measure(self) -> Floats:
        return along_m(self.points)

    @property
    def length_m(self) -> float:
        return float(self.at_m[-1])

    def turned(self) -> "Street":
        nodes = self.nodes[1], self.nodes[0]
        return Street(
            self.points[::-1], self.levels[::-1], self.ways[::-1], nodes, self.kind.turned()
        )

    def cut_at(self, vertices: list[int]) -> Iterator["Street"]:
        cuts = [0, *vertices, len(self.levels)]
        nodes = [self.nodes[0], *((complex(self.points[v]), 0) for v in vertices), self.nodes[1]]
        for (a, b), ends in zip(itertools.pairwise(cuts), itertools.pairwise(nodes), strict=True):
            yield Street(self.points[a : b + 1], self.levels[a:b], self.ways[a:b], ends, self.kind)


def find_streets(data: MapData, runs: list[Run], tally: Tally) -> tuple[list[Street], set[Node]]:
    """The streets, and the nodes that have signals."""
    streets = _chained(list(_pieces(_driven(data, runs, tally))))
    arms = Counter(node for street in streets for node in street.nodes)
    on_ring = {node for street in streets if street.kind.is_ring for node in street.nodes}
    lights = {
        complex(*data.points[node]): tags.get("highway") == "traffic_signals"
        for node, tags in data.node_tags.items()
        if "traffic_signals" in (tags.get("highway"), tags.get("crossing"))
    }
    signalled: set[Node] = set()
    result: list[Street] = []
    for street in streets:
        cuts: list[int] = []
        for vertex, spot in enumerate(street.points.tolist()):
            if spot not in lights:
                continue
            from_ends_m = street.at_m[vertex], street.length_m - street.at_m[vertex]
            reach_m = _SIGNALS_REACH_M if lights[spot] else _CROSSING_REACH_M
            near = [
                end
                for end in (0, 1)
                if from_ends_m[end] < (reach_m if arms[street.nodes[end]] > 2 else _APART_M / 2)
            ]
            if near:
                node = street.nodes[min(near, key=from_ends_m.__getitem__)]
                signalled.update([node] if lights[spot] or node not in on_ring else [])
            elif _is_apart(street, vertex, cuts):
                cuts.append(vertex)
                signalled.add((spot, 0))
        result += street.cut_at(sorted(_with_sharp_bends(street, cuts)))
    return result, signalled


def _driven(data: MapData, runs: list[Run], tally: Tally) -> list[tuple[Run, Kind]]:
    bus_ways = {
        member.id
        for relation in data.relations
        if relation.tags.get("route") in BUS_ROUTES
        for member in relation.members
        if member.type == "way"
    }
    kinds = [(r, kind_of(r, r.way in bus_ways)) for r in runs if r.surface == Surface.ROAD]
    tally.skipped.update(kind for _, kind in kinds if isinstance(kind, str))
    return [(run, kind) for run, kind in kinds if isinstance(kind, Kind)]


def _pieces(driven: list[tuple[Run, Kind]]) -> Iterator[Street]:
    """Runs, cut wherever they meet."""
    paths = [shapely.get_coordinates(run.line).view(np.complex128).ravel() for run, _ in driven]
    passing = defaultdict(set)
    for (run, _), path in zip(driven, paths, strict=True):
        for spot in path[1:-1].tolist():
            passing[spot].add(run.level)
    nodes = [
        [(spot, run.level if len(passing.get(spot, ())) > 1 else 0) for spot in path.tolist()]
        for (run, _), path in zip(driven, paths, strict=True)
    ]
    uses = Counter(itertools.chain.from_iterable(nodes))
    seen = set()
    for (run, kind), path, own in zip(driven, paths, nodes, strict=True):
        cuts = [0, *(v for v in range(1, len(own) - 1) if uses[own[v]] > 1), len(own) - 1]
        for a, b in itertools.pairwise(cuts):
            if (drawn := frozenset(own[a : b + 1])) not in seen and len(drawn) > 1:
                seen.add(drawn)
                levels, ways = (run.level,) * (b - a), (run.way,) * (b - a)
                yield Street(path[a : b + 1], levels, ways, (own[a], own[b]), kind)


def _chained(pieces: list[Street]) -> list[Street]:
    """Joins the pieces that only continue one another."""
    streets = dict.fromkeys(pieces)
    at = defaultdict(list)
    for piece in pieces:
        for node in piece.nodes:
            at[node].append(piece)
    for alike_only in (True, False):
        for node, meeting in at.items():
            if len(meeting) != 2 or meeting[0] is meeting[1]:
                continue
            a, b = meeting
            joined = _joined(
                a if a.nodes[1] == node else a.turned(),
                b if b.nodes[0] == node else b.turned(),
                alike_only,
            )
            if joined:
                del streets[a], streets[b]
                streets[joined] = None
                meeting.clear()
                for end in joined.nodes:
                    at[end][:] = [joined if each in (a, b) else each for each in at[end]]
    return list(streets)


def _joined(a: Street, b: Street, alike_only: bool) -> Street | None:
    short, long = sorted((a, b), key=lambda street: round(street.length_m, 6))
    uses = [(*map(bool, k.lanes), k.is_ring, k.buses_only) for k in (a.kind, b.kind)]
    if a.kind != b.kind and (alike_only or uses[0] != uses[1] or short.length_m > _SHORT_M):
        return None
    points, nodes = np.concatenate([a.points, b.points[1:]]), (a.nodes[0], b.nodes[1])
    return Street(points, a.levels + b.levels, a.ways + b.ways, nodes, long.kind)


def _with_sharp_bends(street: Street, cuts: list[int]) -> list[int]:
    """A sharp bend becomes a junction, where vehicles slow down and a bus may take both lanes."""
    if street.kind.is_ring or len(street.points) < 3:
        return cuts
    behind, ahead = (np.interp(street.at_m + by, street.at_m, street.points) for by in (-9, 9))
    steps = zip((street.points - behind).tolist(), (ahead - street.points).tolist(), strict=True)
    bends = [abs(bend_degrees(*pair)) for pair in steps]
    for vertex in sorted(range(1, len(bends) - 1), key=lambda v: -bends[v]):
        inside = _APART_M / 2 < street.at_m[vertex] < street.length_m - _APART_M / 2
        if bends[vertex] > _SHARP_DEGREES and inside and _is_apart(street, vertex, cuts):
            cuts = [*cuts, vertex]
    return cuts


def _is_apart(street: Street, vertex: int, cuts: list[int]) -> bool:
    return all(abs(street.at_m[vertex] - street.at_m[cut]) > _APART_M for cut in cuts)
