"""The city's `Shapes`. Paths are drawn from the finished net, so every link lies on a line."""

from collections.abc import Iterator

import numpy as np
import shapely

from vw_runtime.city.bake.geometry import lines_in, straight_lines, without
from vw_runtime.city.bake.ground import Patch, polygons_of
from vw_runtime.city.bake.net import NO_RUN, Net
from vw_runtime.city.bake.runs import Run, lines_of
from vw_runtime.city.bake.site import Site, is_fence
from vw_runtime.city.bake.tags import kept
from vw_runtime.city.model import Shapes, Surface, on_grid
from vw_runtime.city.shapes import Shape, make_shapes

_GATE_M = 1.5


def patch_shapes(patches: list[Patch]) -> Shapes:
    rings, patch = shapely.get_rings(polygons_of(patches), return_index=True)
    ends = np.cumsum(shapely.get_num_coordinates(rings))
    points = np.split(shapely.get_coordinates(rings) + 0.0, ends)
    first = np.searchsorted(patch, np.arange(len(patches) + 1)).tolist()
    return make_shapes(
        Shape(points[first[index] : first[index + 1]], each.surface, each.level, 0, kept(each.tags))
        for index, each in enumerate(patches)
    )


def line_shapes(net: Net, site: Site) -> Shapes:
    whole = [run for run in site.runs if run.surface in (Surface.ROAD, Surface.RAIL)]
    routes = [_shape(run, run.line) for run in whole]
    return make_shapes([*routes, *_paths(net, site.runs), *_fences(net, site)])


def _shape(run: Run, line: shapely.LineString) -> Shape:
    points = on_grid(shapely.get_coordinates(line))
    return Shape([points], run.surface, run.level, run.width_m, kept(run.tags))


def _paths(net: Net, runs: list[Run]) -> Iterator[Shape]:
    """One line for each unbroken stretch of like edges, however many others join it."""
    drawn = net.facts["surface"] != Surface.ROAD
    kinds, kind = np.unique(net.facts[drawn], return_inverse=True)
    apart, tips = np.unique(net.edges[drawn] * len(kinds) + kind[:, None], return_inverse=True)
    points = net.points[apart // max(1, len(kinds))]
    separate = Net(points, tips.reshape(-1, 2), net.facts[drawn])
    facts = separate.facts.tolist()
    for nodes, edges in separate.chains():
        surface, level, width_m, run, mapped = facts[edges[0]]
        tags = {} if run == NO_RUN else kept(runs[run].tags)
        if not mapped:
            tags = {"generated": "yes", **{key: tags[key] for key in ("name",) if key in tags}}
        yield Shape([points[nodes]], Surface(surface), level, width_m, tags)


def _fences(net: Net, site: Site) -> Iterator[Shape]:
    """Barriers and streams, with a gate or a culvert wherever a link crosses."""
    a, b = net.ends()
    crossing = np.unique(site.fences.crossed(a, b, net.facts["level"]).query)
    fences = [run for run in site.runs if is_fence(run)]
    for level in sorted({run.level for run in fences}):
        own = [run for run in fences if run.level == level]
        links = crossing[net.facts["level"][crossing] == level]
        gates = shapely.buffer(straight_lines(a[links], b[links]), _GATE_M / 2, quad_segs=1)
        for line, index in zip(*lines_in(without(lines_of(own), gates)), strict=True):
            if line.length > _GATE_M / 4:
                yield _shape(own[index], line)
