"""Puts what is mapped as walkable into the net: paths, minor roads, and ways across squares."""

import math

import numpy as np
import shapely

from vw_runtime.city.bake.geometry import (
    Geometries,
    flags,
    grown,
    inside,
    meeting,
    polygons_in,
    snapped,
    steps_of,
    straight_lines,
    walls_of,
    without,
)
from vw_runtime.city.bake.ground import KEEP_OFF_M, polygons_of
from vw_runtime.city.bake.net import Net, Walks, facts_of
from vw_runtime.city.bake.runs import lines_of
from vw_runtime.city.bake.site import Site
from vw_runtime.city.bake.tags import Role
from vw_runtime.city.bake.tally import Tally
from vw_runtime.city.graph import distances
from vw_runtime.city.model import Floats, Ints, Surface, on_grid

_INSET_M = 1.5
_NARROW_INSET_M = 0.75  # For a platform that has no room for the usual one.
_RIM_STEP_M = 25.0
_WORTHWHILE_DETOUR = 1.4
_LATTICE_M = 18.0
_MOST_LATTICE_POINTS = 400
_ROW_SHARE = 0.875  # Of the spacing: rows this far apart make nearly equal-sided triangles.


def add_paths(net: Net, site: Site, tally: Tally) -> None:
    steps = site.steps(lambda run: run.role == Role.WALKED)
    surface = np.array([run.surface for run in site.runs], np.int64)[steps.run]
    facts = facts_of(surface, steps.segments.level, steps.width_m, steps.run, mapped=True)
    net.add_segments(steps.segments.a, steps.segments.b, facts)
    _cut_back(net, site, tally)


def _cut_back(net: Net, site: Site, tally: Tally) -> None:
    """Removes whatever runs into a building or the water at ground level."""
    margins = site.ground.grown_near(straight_lines(*net.ends()), KEEP_OFF_M)
    a, b, _ = walls_of(polygons_in(margins)[0])
    hits = net.segments().crossed(a, b, np.zeros(len(a), np.int64))
    net.split(hits.segment, hits.share)
    a, b = net.ends()
    blocked = (net.facts["level"] == 0) & inside((a + b) / 2, margins)
    cut_runs = np.unique(net.facts["run"][blocked & (net.lengths_m() > 4 * KEEP_OFF_M)])
    tally.skipped["parts of ways inside buildings or water"] += len(cut_runs)
    net.keep(~blocked)


def add_squares(net: Net, site: Site) -> None:
    """A walk round each square and platform, and a lattice of walks across the broad ones."""
    areas = site.ground.areas
    paved = (Surface.FOOTWAY, Surface.PLATFORM)
    for surface, level in sorted({(a.surface, a.level) for a in areas if a.surface in paved}):
        polygons = polygons_of([a for a in areas if (a.surface, a.level) == (surface, level)])
        open_ground = polygons_in(shapely.union_all(polygons))[0]
        streets = [run for run in site.runs if run.role == Role.STREET and run.level == level]
        half_m = np.array([run.width_m / 2 for run in streets])
        open_ground = without(open_ground, shapely.buffer(lines_of(streets), half_m, quad_segs=2))
        if level == 0:
            open_ground = without(open_ground, site.ground.solids)
        cores = _add_walks(net, open_ground, surface, level, _INSET_M)
        if surface == Surface.PLATFORM:
            served = flags(len(open_ground), meeting(open_ground, cores)[0])
            _add_walks(net, open_ground[~served], surface, level, _NARROW_INSET_M)


def _add_walks(
    net: Net, ground: Geometries, surface: Surface, level: int, inset_m: float
) -> Geometries:
    """Returns the parts of the ground, less the inset, that were large enough to walk."""
    cores = polygons_in(snapped(shapely.simplify(grown(ground, -inset_m), 0.47 * inset_m)))[0]
    cores = cores[shapely.area(cores) > 10.0]
    for core in cores:
        a, b = _walks_over(shapely.segmentize(core, _RIM_STEP_M))
        net.add_segments(a, b, facts_of(surface, np.full(len(a), level), 2 * inset_m))
    return cores


def _walks_over(core: shapely.Polygon) -> tuple[Floats, Floats]:
    """The rim, the lattice, and those chords between corners that still save much."""
    rim_a, rim_b, _ = walls_of(np.array([core]))
    lattice_a, lattice_b = _lattice(core, rim_a)
    a, b = np.concatenate([rim_a, lattice_a]), np.concatenate([rim_b, lattice_b])
    net = Net()
    net.add_segments(a, b, facts_of(0, np.zeros(len(a), np.int64), 0.0))
    walks, chosen, chords = Walks(net), net.edges.tolist(), _chords(net, core)
    lengths_m = distances(net.points[chords[:, 0]], net.points[chords[:, 1]])
    for index in np.argsort(lengths_m, kind="stable"):
        (start, end), length_m = chords[index].tolist(), float(lengths_m[index])
        if end not in walks.within(start, _WORTHWHILE_DETOUR * length_m + 6.0):
            walks.join(start, end, length_m)
            chosen.append([start, end])
    starts, ends = np.array(chosen).T
    return net.points[starts], net.points[ends]


def _chords(net: Net, core: shapely.Polygon) -> Ints:
    a, b, _ = walls_of(polygons_in(shapely.constrained_delaunay_triangles(core))[0])
    spots = net.points.view(np.complex128).ravel()
    corners = np.searchsorted(spots, on_grid(np.hstack([a, b])).view(np.complex128))
    return np.unique(np.sort(corners, axis=1), axis=0)


def _lattice(core: shapely.Polygon, rim: Floats) -> tuple[Floats, Floats]:
    """Walks between evenly spread points well inside a square, and from them to its rim."""
    spacing_m = max(_LATTICE_M, float(math.ceil(math.sqrt(core.area / _MOST_LATTICE_POINTS))))
    west, south, east, north = core.bounds
    reach = int(max(east - west, north - south) / spacing_m) + 1
    column, row = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)
    xy = np.column_stack([column + row % 2 / 2, row * _ROW_SHARE]) * spacing_m
    xy = on_grid(xy + np.array([west + east, south + north]) / 2)
    inner = xy[shapely.contains_xy(grown(core, -spacing_m / 3), xy[:, 0], xy[:, 1])]
    if not len(inner):
        return inner, inner
    points = shapely.multipoints(np.concatenate([inner, rim]))
    lines = shapely.get_parts(
        shapely.normalize(shapely.delaunay_triangles(points, only_edges=True))
    )
    a, b, _ = steps_of(lines)
    ends = np.hstack([a, b]).view(np.complex128)
    wanted = np.isin(ends, inner.view(np.complex128)).any(axis=1)
    wanted &= shapely.covers(core.buffer(0.1), lines)
    return a[wanted], b[wanted]
