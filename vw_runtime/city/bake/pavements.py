"""Generates pavements where none are drawn.

All the streets of a level, widened to the middle of their pavements, make one shape. Its outline
turns every corner and keeps out of every carriageway; the parts that should not exist are dropped.
"""

from collections import Counter

import numpy as np
import shapely

from vw_runtime.city.bake import tags as meaning
from vw_runtime.city.bake.geometry import (
    Geometries,
    Segments,
    cross,
    directions,
    dot,
    flags,
    least_per,
    points_of,
    polygons_in,
    snapped,
    walls_of,
    without,
)
from vw_runtime.city.bake.net import Net, facts_of
from vw_runtime.city.bake.runs import Run, lines_of
from vw_runtime.city.bake.site import Site
from vw_runtime.city.bake.tags import PAVEMENT_WIDTH_M, Role
from vw_runtime.city.graph import distances, lowest_connected
from vw_runtime.city.model import Flags, Floats, Ints, Surface

_OFF_WALLS_M = 0.9
_PIECE_M = 8.0
_VERGE_M = 7.0  # A parallel path this far beyond where a pavement would be is that pavement.
_MEDIAN_M = 20.0
_PARALLEL = 0.8
_SHORTEST_M = 25.0


def add_pavements(net: Net, site: Site) -> None:
    a, b, level = _outlines(site)
    middle, streets = (a + b) / 2, site.steps(_shapes_pavements)
    offset_m = (streets.width_m + PAVEMENT_WIDTH_M) / 2
    near = streets.segments.near(middle, level, offset_m.max(initial=0.0) + 1.0)
    near = near.where(least_per(near.query, near.distance_m - offset_m[near.segment]))
    a, b, level, middle = a[near.query], b[near.query], level[near.query], middle[near.query]
    run, centre = streets.run[near.segment], streets.segments.at(near)
    along = streets.segments.direction[near.segment]

    on_right = cross(along, middle - centre) < 0
    wanted = _paved_sides(site)[run, on_right.astype(np.int64)]
    wanted &= ~_closes_a_level(site, a, b, centre, along)
    wanted &= ~_has_mapped_twin(net, centre, middle, level, directions(a, b))
    wanted &= ~_on_tram_lines(site, middle, level, directions(a, b))
    wanted &= ~_in_median(site, run, centre, middle, level, along)

    pieces = Net()
    facts = facts_of(Surface.PAVEMENT, level, PAVEMENT_WIDTH_M, run)
    for each in np.unique(level):
        chosen = wanted & (level == each)
        pieces.add_segments(a[chosen], b[chosen], facts[chosen])
    _drop_scraps(pieces, site)
    nodes = net.add_points(pieces.points)
    net.add_edges(nodes[pieces.edges[:, 0]], nodes[pieces.edges[:, 1]], pieces.facts)


def _shapes_pavements(run: Run) -> bool:
    """A pavement does not turn aside for a slip road: it carries on over its mouth."""
    is_slip = run.tags.get("highway") == "motorway_link" and not any(meaning.paved_sides(run.tags))
    return run.role == Role.STREET and not is_slip


def _outlines(site: Site) -> tuple[Floats, Floats, Ints]:
    streets = [run for run in site.runs if _shapes_pavements(run)]
    starts, ends, levels = [np.empty((0, 2))], [np.empty((0, 2))], [np.empty(0, np.int64)]
    for level in sorted({run.level for run in streets}):
        shapes = _widened([run for run in streets if run.level == level], site)
        whole = polygons_in(shapely.simplify(shapely.union_all(shapes), 0.15))[0]
        if level == 0:
            whole = polygons_in(without(whole, site.ground.grown_near(shapes, _OFF_WALLS_M)))[0]
        a, b, _ = walls_of(shapely.segmentize(polygons_in(snapped(whole))[0], _PIECE_M))
        starts.append(a)
        ends.append(b)
        levels.append(np.full(len(a), level))
    return np.concatenate(starts), np.concatenate(ends), np.concatenate(levels)


def _widened(streets: list[Run], site: Site) -> Geometries:
    """Streets end square where they go on at another level, and round everywhere else."""
    lines = lines_of(streets)
    half_m = np.array([(run.width_m + PAVEMENT_WIDTH_M) / 2 for run in streets])
    uses = Counter(map(tuple, shapely.get_coordinates(lines).tolist()))
    tips = np.concatenate([shapely.get_coordinates(shapely.get_point(lines, i)) for i in (0, -1)])
    rounded = [uses[x, y] > 1 or (x, y) not in site.ramps for x, y in tips.tolist()]
    return np.concatenate(
        [
            shapely.buffer(lines, half_m, quad_segs=3, cap_style="flat"),
            shapely.buffer(points_of(tips[rounded]), np.tile(half_m, 2)[rounded], quad_segs=3),
        ]
    )


def _paved_sides(site: Site) -> Flags:
    """For each run, whether its left and its right may be paved. No roundabout's inside is."""
    sides = np.zeros((len(site.runs), 2), bool)
    for index, run in enumerate(site.runs):
        if run.role == Role.STREET:
            sides[index] = meaning.paved_sides(run.tags)
    circling = site.flags_by_run(meaning.is_roundabout)
    run_of, along = site.streets.run, site.streets.segments.direction
    bends = circling[run_of[1:]] & (run_of[:-1] == run_of[1:])
    turns_left = cross(along[:-1], along[1:])[bends] > 0
    sides[circling, 0 if 2 * turns_left.sum() > len(turns_left) else 1] = False
    return sides


def _closes_a_level(site: Site, a: Floats, b: Floats, centre: Floats, along: Floats) -> Flags:
    """The pieces of outline that run across a street where it changes level."""
    ramps, ground = site.ramp_spots, np.zeros(len(a), np.int64)
    near = Segments(a, b, ground).near(ramps, None, 2 * _PIECE_M)
    start, end = a[near.segment], b[near.segment]
    in_line = np.abs(cross(directions(start, end), ramps[near.query] - start)) < 0.3
    # At a bridge's end the outline may follow the water's edge instead.
    at_ramp = flags(len(a), Segments(centre, centre, ground).near(ramps, None, 2.5).segment)
    across = np.abs(dot(directions(a, b), along)) < 0.5
    return np.logical_or(flags(len(a), near.segment[in_line]), at_ramp & across)


def _has_mapped_twin(net: Net, centre: Floats, middle: Floats, level: Ints, along: Floats) -> Flags:
    surface = net.facts["surface"]
    paths = net.segments(np.flatnonzero(~np.isin(surface, (Surface.ROAD, Surface.STEPS))))
    beyond = middle + directions(centre, middle) * _VERGE_M
    hits = paths.crossed(centre, beyond, level)
    parallel = np.abs(dot(along[hits.query], paths.direction[hits.segment])) > _PARALLEL
    return flags(len(centre), hits.query[parallel])


def _on_tram_lines(site: Site, middle: Floats, level: Ints, along: Floats) -> Flags:
    rails = site.steps(lambda run: run.tags.get("railway") == "tram").segments
    near = rails.near(middle, level, PAVEMENT_WIDTH_M / 2)
    parallel = np.abs(dot(along[near.query], rails.direction[near.segment])) > _PARALLEL
    return flags(len(middle), near.query[parallel])


def _in_median(
    site: Site, run: Ints, centre: Floats, middle: Floats, level: Ints, along: Floats
) -> Flags:
    """The pieces between the two halves of a dual carriageway."""
    one_way = site.flags_by_run(meaning.is_one_way)
    streets = site.streets
    beyond = middle + directions(centre, middle) * _MEDIAN_M
    hits = streets.segments.crossed(middle, beyond, level)
    opposed = dot(along[hits.query], streets.segments.direction[hits.segment]) < -_PARALLEL
    paired = opposed & one_way[run[hits.query]] & one_way[streets.run[hits.segment]]
    hits = hits.where(paired)
    across = streets.segments.at(hits)
    open_ground = ~site.ground.blocks(middle[hits.query], across, level[hits.query])
    return flags(len(run), hits.query[open_ground])


def _drop_scraps(pieces: Net, site: Site) -> None:
    """Drops short leftovers, as at the corners of mapped pavements, unless they serve a bridge."""
    stretch = lowest_connected(len(pieces.points), pieces.edges)[pieces.edges[:, 0]]
    length_m = np.bincount(stretch, distances(*pieces.ends()))
    at_ramps = stretch[pieces.segments().near(site.ramp_spots, None, _PIECE_M).segment]
    pieces.keep((length_m[stretch] >= _SHORTEST_M) | np.isin(stretch, at_ramps))
