"""Puts what is mapped as walkable into the net: paths, minor roads, and ways across squares."""

import numpy as np
import shapely

from vw_runtime.city.bake.geometry import (
    grown,
    inside,
    polygons_in,
    snapped,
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
_RIM_STEP_M = 25.0
_WORTHWHILE_DETOUR = 1.4
_BROAD_M = 10.0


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
    """A walk round each square and platform, and walks across where those are much shorter."""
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
        cores = polygons_in(snapped(shapely.simplify(grown(open_ground, -_INSET_M), 0.7)))[0]
        for core in cores[shapely.area(cores) > 10.0]:
            a, b = _walks_over(shapely.segmentize(core, _RIM_STEP_M))
            net.add_segments(a, b, facts_of(surface, np.full(len(a), level), 2 * _INSET_M))


def _walks_over(core: shapely.Polygon) -> tuple[Floats, Floats]:
    a, b, _ = walls_of(np.array([core]))
    net = Net()
    net.add_segments(a, b, facts_of(0, np.zeros(len(a), np.int64), 0.0))
    walks, chosen = Walks(net), net.edges.tolist()
    chords, spokes = _chords(net, core), _spokes(net, core)
    chords = chords[~np.isin(chords, spokes).all(axis=1)]
    # The longest spokes come first, since they lead to the corners.
    for options, order in ((spokes, -1), (chords, 1)):
        lengths_m = distances(net.points[options[:, 0]], net.points[options[:, 1]])
        for index in np.argsort(order * lengths_m, kind="stable"):
            (start, end), length_m = options[index].tolist(), float(lengths_m[index])
            if end not in walks.within(start, _WORTHWHILE_DETOUR * length_m + 6.0):
                walks.join(start, end, length_m)
                chosen.append([start, end])
    starts, ends = np.array(chosen).T
    return net.points[starts], net.points[ends]


def _chords(rim: Net, core: shapely.Polygon) -> Ints:
    a, b, _ = walls_of(polygons_in(shapely.constrained_delaunay_triangles(core))[0])
    spots = rim.points.view(np.complex128).ravel()
    corners = np.searchsorted(spots, on_grid(np.hstack([a, b])).view(np.complex128))
    return np.unique(np.sort(corners, axis=1), axis=0)


def _spokes(rim: Net, core: shapely.Polygon) -> Ints:
    """From the middle of a broad square, which is added to the net, to the rim in sight of it."""
    corners = np.arange(len(rim.points))
    middle = on_grid(shapely.get_coordinates(core.centroid))
    if not core.contains(shapely.Point(middle[0]).buffer(_BROAD_M, quad_segs=2)):
        return np.empty((0, 2), np.int64)
    hub = np.repeat(rim.add_points(middle), len(corners))
    spokes = straight_lines(rim.points[hub], rim.points[corners])
    return np.column_stack([hub, corners])[shapely.covers(core.buffer(0.1), spokes)]
