"""Crossings: marks the mapped ones, and adds plausible ones at junctions and along long blocks."""

from collections import Counter, defaultdict

import numpy as np
import shapely

from vw_runtime.city.bake.geometry import (
    Contacts,
    Geometries,
    Segments,
    array_of,
    directions,
    dot,
    flags,
    left_of,
    lines_in,
    meeting,
    points_of,
    straight_lines,
)
from vw_runtime.city.bake.net import Net, facts_of
from vw_runtime.city.bake.site import Site
from vw_runtime.city.bake.tags import is_roundabout
from vw_runtime.city.bake.tally import Tally
from vw_runtime.city.graph import distances
from vw_runtime.city.model import Flags, Floats, Ints, Surface, on_grid

_WIDTH_M = 3.0
_REACH_M = 24.0  # From the middle of one carriageway to the pavement beyond the other.
_LONGEST_M = 36.0
_SETBACKS_M = (8.0, 12.0, 18.0)
_APART_M = 22.0
_BLOCK_M = 150.0
_NARROWEST_M = 2.5


def mark_crossings(net: Net, site: Site) -> None:
    """Whatever leads over the middle of a street is a crossing, however it is tagged."""
    a, b = net.ends()
    along = directions(a, b)
    streets = site.streets.segments
    hits = streets.crossed(a - along * 0.05, b + along * 0.05, net.facts["level"])
    across = np.abs(dot(along[hits.query], streets.direction[hits.segment])) < 0.9
    over = hits.query[across & (net.lengths_m()[hits.query] < _LONGEST_M)]
    net.facts["surface"][over] = Surface.CROSSING


def narrow_crowded_crossings(net: Net) -> None:
    """A wide street's crossing gives way to the crossings of the pavements alongside it."""
    edges = np.flatnonzero(net.facts["surface"] == Surface.CROSSING)
    zebras, width_m = net.segments(edges), net.facts["width_m"][edges]
    near = zebras.near((zebras.a + zebras.b) / 2, zebras.level, width_m)
    apart = (net.edges[edges[near.query], :, None] != net.edges[edges[near.segment], None]).all(
        (1, 2)
    )
    alongside = np.abs(dot(zebras.direction[near.query], zebras.direction[near.segment])) > 0.8
    near = near.where(apart & alongside & (width_m[near.query] >= width_m[near.segment]))
    room_m = np.maximum(2 * near.distance_m - width_m[near.segment], near.distance_m)
    np.minimum.at(width_m, near.query, on_grid(np.maximum(room_m, _NARROWEST_M)))
    net.facts["width_m"][edges] = width_m


def add_crossings(net: Net, site: Site, mapped_spots: Floats, tally: Tally) -> None:
    blocks, levels = _blocks(site)
    block, along_m = _candidates(blocks, mapped_spots)
    centre, behind, ahead = (
        shapely.get_coordinates(
            shapely.line_interpolate_point(blocks[block], np.maximum(0.0, along_m + step_m))
        )
        for step_m in (0.0, -1.0, 1.0)
    )
    level, sideways = levels[block], left_of(directions(behind, ahead))
    left, left_share, a, found_left = _kerbs(net, centre, sideways, level)
    right, right_share, b, found_right = _kerbs(net, centre, -sideways, level)
    span_m = distances(a, b)
    sound = found_left & found_right & (span_m > 2.0) & (span_m < _LONGEST_M)
    sound &= ~site.bars(a, b, level) & _cuts_cleanly(site, a, b, level)

    chosen = _spread_out(net, blocks, levels, np.flatnonzero(sound), block, centre, (a, b))
    edge = np.concatenate([left[chosen], right[chosen]])
    nodes = net.split(edge, np.concatenate([left_share[chosen], right_share[chosen]]))
    facts = facts_of(Surface.CROSSING, level[chosen], _WIDTH_M)
    net.add_edges(nodes[: len(chosen)], nodes[len(chosen) :], facts)
    tally.found["crossings generated"] += len(chosen)


def _blocks(site: Site) -> tuple[Geometries, Ints]:
    """The streets as lines from junction to junction, and their levels."""
    streets = site.streets.segments
    blocks, levels = [], []
    for level in np.unique(streets.level):
        steps = straight_lines(streets.a, streets.b)[streets.level == level]
        lines = lines_in(shapely.normalize(shapely.line_merge(shapely.multilinestrings(steps))))[0]
        blocks += list(lines)
        levels += [level] * len(lines)
    return array_of(blocks), np.array(levels, np.int64)


def _candidates(blocks: Geometries, mapped_spots: Floats) -> tuple[Ints, Floats]:
    """Blocks and distances along them at which to try a crossing, the most wanted first."""
    spots = points_of(mapped_spots)
    block, spot = meeting(blocks, spots, 0.1)
    along_m = shapely.line_locate_point(blocks[block], spots[spot])
    tries = list(zip(block.tolist(), along_m.tolist(), strict=True))
    tips = [(line.coords[0], line.coords[-1]) for line in blocks]
    arms = Counter(tip for pair in tips for tip in pair)
    lengths_m = shapely.length(blocks).tolist()
    for setback_m in _SETBACKS_M:
        for index, (length_m, (start, end)) in enumerate(zip(lengths_m, tips, strict=True)):
            if length_m > 2 * setback_m:
                ends = ((start, setback_m), (end, length_m - setback_m))
                tries += [(index, at_m) for tip, at_m in ends if arms[tip] > 2]
    for index, length_m in enumerate(lengths_m):
        parts = int(length_m / _BLOCK_M) + 1
        tries += [(index, length_m * part / parts) for part in range(1, parts)]
    table = np.array(tries).reshape(-1, 2)
    return table[:, 0].astype(np.int64), table[:, 1]


def _kerbs(
    net: Net, centre: Floats, outward: Floats, level: Ints
) -> tuple[Ints, Floats, Floats, Flags]:
    """The edge, share and spot first met on the way out from each centre, and whether any was."""
    segments = net.segments()
    hits = segments.crossed(centre, centre + outward * _REACH_M, level).nearest()
    hits = hits.where(_is_kerb(net, segments, hits, outward))
    edge, share = np.zeros(len(centre), np.int64), np.zeros(len(centre))
    spot, found = centre.copy(), np.zeros(len(centre), bool)
    edge[hits.query], found[hits.query] = hits.segment, True
    share[hits.query], spot[hits.query] = net.footing(hits.segment, hits.share)
    return edge, share, spot, found


def _is_kerb(net: Net, segments: Segments, hits: Contacts, outward: Floats) -> Flags:
    facing = np.abs(dot(outward[hits.query], segments.direction[hits.segment])) < 0.8
    return np.asarray(facing & (net.facts["surface"][hits.segment] != Surface.CROSSING))


def _cuts_cleanly(site: Site, a: Floats, b: Floats, level: Ints) -> Flags:
    """Whether a crossing meets every street squarely, and not in the middle of a junction."""
    streets = site.streets.segments
    hits = streets.crossed(a, b, level)
    slant = np.abs(dot(directions(a, b)[hits.query], streets.direction[hits.segment]))
    circling = site.flags_by_run(is_roundabout)[site.streets.run[hits.segment]]
    return ~flags(len(a), hits.query[(slant > 0.65) | circling])


def _spread_out(
    net: Net,
    blocks: Geometries,
    levels: Ints,
    tries: Ints,
    block: Ints,
    centre: Floats,
    ends: tuple[Floats, Floats],
) -> Ints:
    """The tries that have no other crossing of the same block nearby."""
    taken: defaultdict[int, list[Floats]] = defaultdict(list)
    known = net.segments(np.flatnonzero(net.facts["surface"] == Surface.CROSSING))
    for line, edge in zip(*meeting(blocks, straight_lines(known.a, known.b), 0.1), strict=True):
        if levels[line] == known.level[edge]:
            taken[line].append((known.a[edge] + known.b[edge]) / 2)
    spanned = defaultdict(list)
    for line, index in zip(*meeting(blocks, straight_lines(*ends)[tries]), strict=True):
        spanned[tries[index]].append(line)
    chosen = []
    for index in tries:
        others = np.array(taken[block[index]]).reshape(-1, 2)
        if not (distances(others, centre[index]) < _APART_M).any():
            chosen.append(index)
            for line in (block[index], *spanned[index]):
                taken[line].append(centre[index])
    return np.array(chosen, np.int64)
