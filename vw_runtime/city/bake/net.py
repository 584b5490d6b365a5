"""The walking network while it is being built: points, and undirected edges that can be edited."""

import heapq
import math
from collections import defaultdict

import attrs
import numpy as np
import numpy.typing as npt

from vw_runtime.city.bake.geometry import Contacts, Segments, between, share_along
from vw_runtime.city.graph import components_by_length, distances, lowest_connected
from vw_runtime.city.model import Flags, Floats, Ints, Table, on_grid

NO_RUN = -1
FACTS = np.dtype(
    [
        ("surface", "i8"),
        ("level", "i8"),
        ("width_m", "f8"),
        ("run", "i8"),  # The way that the edge follows, or whose pavement it is.
        ("mapped", "?"),
    ]
)
_SAME_SPOT_M = 0.1
_FOOT_SPACING_M = 1.5


def facts_of(
    surface: npt.ArrayLike,
    level: Ints,
    width_m: npt.ArrayLike,
    run: npt.ArrayLike = NO_RUN,
    *,
    mapped: bool = False,
) -> Table:
    facts = np.zeros(len(level), FACTS)
    facts["surface"], facts["level"], facts["width_m"] = surface, level, width_m
    facts["run"], facts["mapped"] = run, mapped
    return facts


@attrs.define(eq=False)
class Net:
    """Points keep their numbers for good; edges are renumbered by every edit."""

    points: Floats = attrs.Factory(lambda: np.empty((0, 2)))
    edges: Ints = attrs.Factory(lambda: np.empty((0, 2), np.int64))
    facts: Table = attrs.Factory(lambda: np.empty(0, FACTS))

    def ends(self) -> tuple[Floats, Floats]:
        return self.points[self.edges[:, 0]], self.points[self.edges[:, 1]]

    def lengths_m(self) -> Floats:
        return distances(*self.ends())

    def degrees(self) -> Ints:
        return np.bincount(self.edges.ravel(), minlength=len(self.points))

    def components(self) -> Ints:
        return components_by_length(self.points, self.edges)

    def segments(self, chosen: Ints | slice = slice(None)) -> Segments:
        a, b = self.ends()
        return Segments(a[chosen], b[chosen], self.facts["level"][chosen])

    def add_points(self, xy: Floats) -> Ints:
        first = len(self.points)
        self.points = np.concatenate([self.points, on_grid(xy)])
        return np.arange(first, len(self.points))

    def add_edges(self, starts: Ints, ends: Ints, facts: Table) -> None:
        self.edges = np.concatenate([self.edges, np.column_stack([starts, ends])])
        self.facts = np.concatenate([self.facts, facts])

    def add_segments(self, a: Floats, b: Floats, facts: Table) -> None:
        """Adds edges that share a point wherever their ends coincide, whatever their levels."""
        spots = on_grid(np.concatenate([a, b])).view(np.complex128).ravel()
        unique, which = np.unique(spots, return_inverse=True)
        nodes = self.add_points(np.column_stack([unique.real, unique.imag]))[which]
        self.add_edges(nodes[: len(a)], nodes[len(a) :], facts)

    def keep(self, chosen: Flags | Ints) -> None:
        self.edges, self.facts = self.edges[chosen], self.facts[chosen]

    def footing(self, edge: Ints, share: Floats) -> tuple[Floats, Floats]:
        """The nearest shares and spots at which edges may be split without leaving tiny links."""
        a, b = self.points[self.edges[edge, 0]], self.points[self.edges[edge, 1]]
        slots = np.maximum(1.0, np.floor(distances(a, b) / _FOOT_SPACING_M))
        share = np.rint(share * slots) / slots
        return share, on_grid(between(a, b, share))

    def split(self, edge: Ints, share: Floats) -> Ints:
        """A node at each share of an edge, which is the edge's own end at 0 and 1."""
        nodes = self.edges[edge, (share > 0.5).astype(np.int64)]
        inner = (share > 0) & (share < 1)
        cuts, which = np.unique(edge[inner] + 1j * share[inner], return_inverse=True)
        cut = cuts.real.astype(np.int64)
        a, b = self.ends()
        made = self.add_points(between(a[cut], b[cut], cuts.imag))
        nodes[inner] = made[which]
        self._thread(cut, cuts.imag, made)
        return np.asarray(nodes)

    def merge(self, into: Ints) -> None:
        """Replaces each node by `into[node]`, and drops the loops and doubles that result."""
        self.edges = into[self.edges]
        self.keep(self.edges[:, 0] != self.edges[:, 1])
        pair = self.edges.min(axis=1) * len(self.points) + self.edges.max(axis=1)
        self.keep(np.sort(np.unique(pair, return_index=True)[1]))

    def weld(self) -> None:
        """Joins the edges of each level wherever they cross or touch."""
        self._merge_coincident()
        segments = self.segments()
        nodes, level = self._nodes_by_level()
        touch = segments.near(self.points[nodes], level, _SAME_SPOT_M)
        touch = touch.where((touch.share > 0) & (touch.share < 1))
        crossing = self._proper_crossings(segments)
        spots = segments.at(crossing)
        made = self.add_points(spots)
        other = crossing.query
        other_share = share_along(segments.a[other], segments.b[other], spots)
        self._thread(
            np.concatenate([touch.segment, crossing.segment, other]),
            np.concatenate([touch.share, crossing.share, other_share]),
            np.concatenate([nodes[touch.query], made, made]),
        )
        self._merge_coincident()

    def _proper_crossings(self, segments: Segments) -> Contacts:
        found = segments.crossed(segments.a, segments.b, segments.level)
        found = found.where(found.query < found.segment)
        ours, theirs = self.edges[found.query], self.edges[found.segment]
        return found.where((ours[:, :, None] != theirs[:, None, :]).all(axis=(1, 2)))

    def _nodes_by_level(self) -> tuple[Ints, Ints]:
        pairs = np.unique(self.edges.ravel() + 1j * np.repeat(self.facts["level"], 2))
        return pairs.real.astype(np.int64), pairs.imag.astype(np.int64)

    def _merge_coincident(self) -> None:
        nodes, level = self._nodes_by_level()
        xy = self.points[nodes]
        close = Segments(xy, xy, level).near(xy, level, _SAME_SPOT_M)
        pairs = np.column_stack([nodes[close.query], nodes[close.segment]])
        self.merge(lowest_connected(len(self.points), pairs))

    def _thread(self, edge: Ints, share: Floats, node: Ints) -> None:
        """Makes edges pass through nodes, in the order of their shares."""
        every = np.arange(len(self.edges))
        edge = np.concatenate([every, edge, every])
        share = np.concatenate([np.full(len(every), -1.0), share, np.full(len(every), 2.0)])
        order = np.lexsort((share, edge))
        edge, node = edge[order], np.concatenate([self.edges[:, 0], node, self.edges[:, 1]])[order]
        step = np.flatnonzero(edge[:-1] == edge[1:])
        self.edges = np.column_stack([node[step], node[step + 1]])
        self.facts = self.facts[edge[step]]

    def chains(self, *, alike: bool = True) -> list[tuple[list[int], list[int]]]:
        """The nodes and edges of each stretch between junctions; with `alike`, of equal facts."""
        tips = self.edges.ravel()  # Tip 2e is the start of edge e, and tip 2e + 1 its end.
        order = np.argsort(tips, kind="stable")
        first, second = order[self.degrees()[tips[order]] == 2].reshape(-1, 2).T
        if alike:
            same = self.facts[first // 2] == self.facts[second // 2]
            first, second = first[same], second[same]
        partners = np.full(len(tips), -1)
        partners[first], partners[second] = second, first
        partner, node_at = partners.tolist(), tips.tolist()
        seen = [False] * len(self.edges)
        chains = []
        for tip in [*np.flatnonzero(partners < 0).tolist(), *range(0, len(tips), 2)]:
            if seen[tip // 2]:
                continue
            nodes, edges = [node_at[tip]], []
            while tip >= 0 and not seen[tip // 2]:
                seen[tip // 2] = True
                edges.append(tip // 2)
                nodes.append(node_at[tip ^ 1])
                tip = partner[tip ^ 1]
            chains.append((nodes, edges))
        return chains


class Walks:
    """Walking distances over a net, to judge whether one more link would save much."""

    def __init__(self, net: Net) -> None:
        self._neighbours: defaultdict[int, list[tuple[int, float]]] = defaultdict(list)
        for (a, b), length_m in zip(net.edges.tolist(), net.lengths_m().tolist(), strict=True):
            self.join(a, b, length_m)

    def join(self, a: int, b: int, length_m: float) -> None:
        self._neighbours[a].append((b, length_m))
        self._neighbours[b].append((a, length_m))

    def within(self, start: int, limit_m: float) -> dict[int, float]:
        best, waiting = {start: 0.0}, [(0.0, start)]
        while waiting:
            walked_m, node = heapq.heappop(waiting)
            for other, length_m in self._neighbours[node]:
                total_m = walked_m + length_m
                if total_m <= limit_m and total_m < best.get(other, math.inf):
                    best[other] = total_m
                    heapq.heappush(waiting, (total_m, other))
        return best
