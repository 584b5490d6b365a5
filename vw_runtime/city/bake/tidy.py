"""Takes out of the net what no walker needs: stubs, needless bends, tiny links and scraps."""

import itertools

import numpy as np
import shapely

from vw_runtime.city.bake.net import Net
from vw_runtime.city.bake.site import Site
from vw_runtime.city.bake.tally import Tally
from vw_runtime.city.model import Surface

_BEND_M = 0.2
_TINY_M = 1.0
_STUB_M = 2.5
_ROAD_STUB_M = 20.0
_SCRAP_M = 40.0


def straighten(net: Net) -> None:
    """Drops the nodes at which a way hardly bends."""
    chains = net.chains()
    if not chains:
        return
    nodes = np.fromiter(itertools.chain.from_iterable(nodes for nodes, _ in chains), np.int64)
    chain = np.repeat(np.arange(len(chains)), [len(nodes) for nodes, _ in chains])
    # The third coordinate carries each node's number through the simplification.
    numbered = np.column_stack([net.points[nodes], nodes])
    lines = np.asarray(shapely.linestrings(numbered, indices=chain))
    simple = shapely.simplify(lines, _BEND_M, preserve_topology=False)
    simple = np.where(shapely.is_closed(lines), lines, simple)
    xyz, chain = shapely.get_coordinates(simple, include_z=True, return_index=True)
    step = np.flatnonzero(chain[:-1] == chain[1:])
    net.facts = net.facts[[edges[0] for _, edges in chains]][chain[step]]
    net.edges = np.column_stack([xyz[step, 2], xyz[step + 1, 2]]).astype(np.int64)
    net.merge(np.arange(len(net.points)))


def drop_stubs(net: Net, site: Site) -> None:
    """Drops very short dead ends, and those that only lead from a pavement into the road."""
    degree, lengths_m = net.degrees(), net.lengths_m()
    stubs = []
    for nodes, edges in net.chains(alike=False):
        if degree[nodes[0]] == 1 and degree[nodes[-1]] > 2:
            stubs.append((nodes[0], edges))
        elif degree[nodes[-1]] == 1 and degree[nodes[0]] > 2:
            stubs.append((nodes[-1], edges[::-1]))
    xy = net.points[[tip for tip, _ in stubs]]
    in_road = site.in_carriageway(xy, net.facts["level"][[edges[0] for _, edges in stubs]])
    wanted = np.ones(len(net.edges), bool)
    for (_, edges), ends_in_road in zip(stubs, in_road, strict=True):
        if np.cumsum(lengths_m[edges])[-1] < (_ROAD_STUB_M if ends_in_road else _STUB_M):
            wanted[edges] = False
    net.keep(wanted)


def shrink_tiny_links(net: Net, site: Site) -> None:
    """Merges the two ends of tiny links, except where that would drag another link into a wall."""
    for attempt in range(4):
        lengths_m, degree = net.lengths_m(), net.degrees()
        tiny = np.flatnonzero(lengths_m < _TINY_M)
        # Roads are not redrawn from the net, so their nodes should stay on them.
        on_road = np.isin(np.arange(len(degree)), net.edges[net.facts["surface"] == Surface.ROAD])
        weight = (degree + 8 * on_road) * (-1 if attempt == 2 else 1)
        into, busy = np.arange(len(net.points)), set[int]()
        for a, b in net.edges[tiny[np.argsort(lengths_m[tiny], kind="stable")]].tolist():
            if a not in busy and b not in busy:
                busy.update((a, b))
                moved, staying = (a, b) if weight[a] < weight[b] else (b, a)
                into[moved] = staying
        changed = np.flatnonzero((into[net.edges] != net.edges).any(axis=1))
        a, b = into[net.edges[changed]].T
        blocked = site.ground.blocks(net.points[a], net.points[b], net.facts["level"][changed])
        pinned = net.edges[changed[blocked]].ravel()
        into[pinned] = pinned
        net.merge(into)


def drop_blocked(net: Net, site: Site) -> None:
    """The last word on walls and water: no edit before this one can leave a link in them."""
    a, b = net.ends()
    low = np.flatnonzero(net.facts["level"] == 0)
    hits = site.ground.walls.crossed(a[low], b[low], None)
    net.keep(~np.isin(np.arange(len(a)), low[hits.query]))


def drop_scraps(net: Net, tally: Tally) -> None:
    """Drops stranded pieces that are short or never reach the ground, but never the longest."""
    piece = net.components()[net.edges[:, 0]]
    length_m = np.bincount(piece, net.lengths_m())
    grounded = np.bincount(piece, net.facts["level"] == 0) > 0
    short = length_m < _SCRAP_M
    short[:1], grounded[:1] = False, True
    tally.skipped["short paths that join nothing"] += int((short & grounded).sum())
    tally.skipped["tunnels and bridges with no way in"] += int((~grounded).sum())
    net.keep((grounded & ~short)[piece])
