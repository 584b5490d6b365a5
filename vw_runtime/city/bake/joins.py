"""Short links that maps leave out: from loose ends, between levels, and to stranded pieces."""

import itertools
import math

import numpy as np
import shapely

from vw_runtime.city.bake.geometry import Contacts, directions, least_per, meeting, points_of
from vw_runtime.city.bake.ground import polygons_of
from vw_runtime.city.bake.net import NO_RUN, Net, Walks, facts_of
from vw_runtime.city.bake.site import Site
from vw_runtime.city.graph import distances
from vw_runtime.city.model import Floats, Ints, Surface

_WIDTH_M = 2.0
_PATH_REACH_M = 5.0
_PAVEMENT_REACH_M = 20.0
_ISLAND_REACH_M = 25.0
_RAMP_REACH_M = 16.0
_ON_DECK_M = 0.1
_BESIDE_PLATFORM_M = 3.0


def loose_ends(net: Net) -> tuple[Ints, Ints]:
    """The nodes that have one edge, and those edges."""
    tips = np.flatnonzero(net.degrees()[net.edges.ravel()] == 1)
    return net.edges.ravel()[tips], tips // 2


def join_levels(net: Net, site: Site) -> None:
    """Carries pavements on to the bridge or tunnel that their street leads to, and back."""
    nodes, own = loose_ends(net)
    spots, meeting_runs = site.ramp_spots, list(site.ramps.values())
    near = net.segments().near(spots, None, _RAMP_REACH_M)
    run = net.facts["run"].tolist()
    pairs = zip(near.query.tolist(), near.segment.tolist(), strict=True)
    near = near.where(np.array([run[edge] in meeting_runs[ramp] for ramp, edge in pairs], bool))
    ramps_at: dict[int, set[int]] = {}
    for ramp, edge in zip(near.query.tolist(), near.segment.tolist(), strict=True):
        ramps_at.setdefault(edge, set()).add(ramp)

    chosen = np.isin(own, near.segment)
    nodes, own = nodes[chosen], own[chosen]
    # Looking from just behind its tip, a path that ends mid-street prefers its own side.
    tips, behind = net.points[nodes], net.points[net.edges[own].sum(axis=1) - nodes]
    found = net.segments().near(tips + directions(tips, behind) * 0.25, None, _RAMP_REACH_M)
    level = net.facts["level"]
    found = found.where(level[found.segment] != level[own[found.query]])
    pairs = zip(own[found.query].tolist(), found.segment.tolist(), strict=True)
    share_a_ramp = [not ramps_at[ours].isdisjoint(ramps_at.get(edge, ())) for ours, edge in pairs]
    found = found.where(np.array(share_a_ramp, bool)).nearest()
    ours, theirs = level[own[found.query]], level[found.segment]
    link_level = np.where(np.abs(ours) > np.abs(theirs), ours, theirs)
    _link(net, site, nodes[found.query], _footed(net, nodes, found), link_level)


def join_decks(net: Net, site: Site) -> None:
    """Carries ways on to the square or platform, on another level, at which they end."""
    nodes, own = loose_ends(net)
    xy, facts = net.points[nodes], net.facts
    level, is_steps = facts["level"][own], facts["surface"][own] == Surface.STEPS
    found = net.segments().near(xy, None, _RAMP_REACH_M)
    found = found.where(facts["level"][found.segment] != level[found.query])
    target = facts[found.segment]
    arrives = is_steps[found.query] & (target["surface"] == Surface.PLATFORM)
    arrives &= found.distance_m < _BESIDE_PLATFORM_M
    decks = [a for a in site.ground.areas if a.surface in (Surface.FOOTWAY, Surface.PLATFORM)]
    polygons, tips = polygons_of(decks), points_of(xy)
    for deck, tip in zip(*meeting(polygons, tips, _ON_DECK_M), strict=True):
        # Steps that end under a street-level square lead indoors, not up to it.
        is_landing = is_steps[tip] and (
            decks[deck].level or decks[deck].surface == Surface.PLATFORM
        )
        if is_landing or shapely.dwithin(polygons[deck].boundary, tips[tip], _ON_DECK_M):
            on_deck = (target["run"] == NO_RUN) & (target["level"] == decks[deck].level)
            arrives |= on_deck & (found.query == tip)
    found = _footed(net, nodes, found.where(arrives))
    levels = facts["level"][found.segment]
    found = found.where(~site.bars(xy[found.query], _spots(net, found), levels)).nearest()
    _link(net, site, nodes[found.query], found, facts["level"][found.segment])


def join_loose_ends(net: Net, site: Site) -> None:
    """Links each loose end to the nearest thing that is otherwise a long way round."""
    nodes, own = loose_ends(net)
    xy, level = net.points[nodes], net.facts["level"][own]
    far = (net.facts["surface"][own] == Surface.PAVEMENT) | site.in_carriageway(xy, level)
    found = net.segments().near(xy, level, np.where(far, _PAVEMENT_REACH_M, _PATH_REACH_M))
    found = _allowed(net, site, nodes, level, found.where(found.segment != own[found.query]))
    chosen = _shortcuts(net, nodes, found)
    _link(net, site, nodes[chosen.query], chosen, level[chosen.query])


def _shortcuts(net: Net, nodes: Ints, found: Contacts) -> Contacts:
    walks, edges, lengths_m = Walks(net), net.edges.tolist(), net.lengths_m().tolist()
    order = np.lexsort((found.distance_m, found.query)).tolist()
    query, segment = found.query.tolist(), found.segment.tolist()
    gaps_m, shares = found.distance_m.tolist(), found.share.tolist()
    chosen = []
    for end, group in itertools.groupby(order, query.__getitem__):
        options, node = list(group), int(nodes[end])
        walked = walks.within(node, _long_way_m(gaps_m[options[-1]]))
        for option in options:
            (a, b), length_m = edges[segment[option]], lengths_m[segment[option]]
            to_a_m, to_b_m = shares[option] * length_m, (1 - shares[option]) * length_m
            round_m = min(walked.get(a, math.inf) + to_a_m, walked.get(b, math.inf) + to_b_m)
            if round_m > _long_way_m(gaps_m[option]):
                walks.join(node, a, gaps_m[option] + to_a_m)
                walks.join(node, b, gaps_m[option] + to_b_m)
                chosen.append(option)
                break
    return found.where(np.array(chosen, np.int64))


def _long_way_m(gap_m: float) -> float:
    return 3.0 * gap_m + 15.0


def join_islands(net: Net, site: Site) -> None:
    """Joins separate pieces by the shortest links across open ground."""
    component = net.components()
    nodes = np.unique(net.edges[net.facts["level"] == 0])
    nodes = nodes[component[nodes] > 0]
    level = np.zeros(len(nodes), np.int64)
    found = net.segments().near(net.points[nodes], level, _ISLAND_REACH_M)
    found = found.where(component[nodes[found.query]] != component[net.edges[found.segment, 0]])
    found = _allowed(net, site, nodes, level, found)
    ours, theirs = component[nodes[found.query]], component[net.edges[found.segment, 0]]
    best = least_per(ours * len(component) + theirs, found.distance_m)
    joined_to: dict[int, int] = {}
    chosen = []
    for option in best[np.argsort(found.distance_m[best], kind="stable")]:
        a, b = _root(joined_to, int(ours[option])), _root(joined_to, int(theirs[option]))
        if a != b:
            joined_to[max(a, b)] = min(a, b)
            chosen.append(option)
    found = found.where(np.array(chosen, np.int64))
    _link(net, site, nodes[found.query], found, level[found.query])


def _root(joined_to: dict[int, int], piece: int) -> int:
    while piece in joined_to:
        piece = joined_to[piece]
    return piece


def _footed(net: Net, nodes: Ints, found: Contacts) -> Contacts:
    share, spots = net.footing(found.segment, found.share)
    gaps_m = distances(net.points[nodes[found.query]], spots)
    return Contacts(found.query, found.segment, share, gaps_m)


def _spots(net: Net, found: Contacts) -> Floats:
    return net.footing(found.segment, found.share)[1]


def _allowed(net: Net, site: Site, nodes: Ints, level: Ints, found: Contacts) -> Contacts:
    found = _footed(net, nodes, found)
    starts = net.points[nodes[found.query]]
    return found.where(~site.bars(starts, _spots(net, found), level[found.query]))


def _link(net: Net, site: Site, starts: Ints, to: Contacts, level: Ints) -> None:
    crosses = site.crosses_street(net.points[starts], _spots(net, to), level)
    surface = np.where(crosses, Surface.CROSSING, Surface.FOOTWAY)
    ends = net.split(to.segment, to.share)
    net.add_edges(starts, ends, facts_of(surface, level, _WIDTH_M))
    into = np.arange(len(net.points))
    touching = to.distance_m < 0.1
    into[np.maximum(starts, ends)[touching]] = np.minimum(starts, ends)[touching]
    net.merge(into[into])
