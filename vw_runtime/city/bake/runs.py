"""A map's ways as runs: unbroken, classified lines inside the region, each on one level."""

import itertools
from collections.abc import Iterator, Sequence

import attrs
import numpy as np
import shapely

from vw_runtime.city.bake import tags as meaning
from vw_runtime.city.bake.geometry import Geometries, array_of, lines_in, meeting
from vw_runtime.city.bake.tags import Role
from vw_runtime.city.bake.tally import Tally
from vw_runtime.city.mapdata import MapData, Tags, Way
from vw_runtime.city.model import Surface, on_grid

_UNBUILT = ("proposed", "construction", "planned", "abandoned", "razed", "disused")
_MOST_STACKED = 4


@attrs.frozen(eq=False)
class Run:
    line: shapely.LineString
    tags: Tags
    surface: Surface
    role: Role
    level: int
    width_m: float
    way: int


def lines_of(runs: Sequence[Run]) -> Geometries:
    return array_of(run.line for run in runs)


def stretches(way: Way, data: MapData) -> Iterator[list[tuple[float, float]]]:
    """The parts of a way between the nodes that the map lacks."""
    for present, nodes in itertools.groupby(way.nodes, data.points.__contains__):
        if present:
            points = [point for point, _ in itertools.groupby(data.points[n] for n in nodes)]
            if len(points) > 1:
                yield points


def find_runs(data: MapData, region: shapely.Polygon, tally: Tally) -> list[Run]:
    runs = []
    for way in data.ways:
        surface = meaning.surface_of(way.tags)
        if reason := _left_out(way, surface):
            tally.skipped[reason] += 1
        elif surface is not None and not (_is_closed(way) and meaning.is_area(way.tags)):
            runs += _runs_of(way, surface, data, tally)
    return _cropped(runs, region, tally)


def _is_closed(way: Way) -> bool:
    return len(way.nodes) > 3 and way.nodes[0] == way.nodes[-1]


def _left_out(way: Way, surface: Surface | None) -> str | None:
    tags = way.tags
    if (surface is not None or "highway" in tags) and meaning.is_indoors(tags):
        return "indoor ways"
    if surface is None:
        if tags.get("highway") in _UNBUILT:
            return "ways not built or no longer there"
        return "highways of a kind that is not used" if "highway" in tags else None
    if surface == Surface.WATER and meaning.level_of(tags) < 0:
        return "streams in culverts"
    for_feet = surface not in (Surface.ROAD, Surface.RAIL, Surface.BARRIER, Surface.WATER)
    return "paths closed to walkers" if for_feet and not meaning.open_to_walkers(tags) else None


def _runs_of(way: Way, surface: Surface, data: MapData, tally: Tally) -> list[Run]:
    parts = list(stretches(way, data))
    if not parts:
        tally.skipped["ways whose nodes are not in the file"] += 1
    tags = way.tags
    role, level = meaning.role_of(tags, surface), meaning.level_of(tags)
    width_m = float(on_grid(meaning.width_m(tags, surface)))
    return [
        Run(shapely.LineString(part), tags, surface, role, level, width_m, way.id) for part in parts
    ]


def _cropped(runs: list[Run], region: shapely.Polygon, tally: Tally) -> list[Run]:
    lines = lines_of(runs)
    cut = ~shapely.covers(region, lines)
    lines[cut] = shapely.transform(shapely.intersection(lines[cut], region), on_grid)
    parts, whole = lines_in(lines)
    tally.skipped["ways outside the crop"] += len(runs) - len(np.unique(whole))
    return [
        attrs.evolve(runs[index], line=part) if cut[index] else runs[index]
        for part, index in zip(parts, whole, strict=True)
        if part.length > 0
    ]


def with_layers_settled(runs: list[Run], solids: Geometries) -> list[Run]:
    """Moves a way with a layer, but no bridge or tunnel, off the ground if it crosses something."""
    routes = [i for i, run in enumerate(runs) if run.level == 0 and run.role != Role.OTHER]
    layered = [i for i in routes if meaning.layer_of(runs[i].tags)]
    layered = [i for i in layered if runs[i].tags.get("tunnel") != "building_passage"]
    lines = lines_of(runs)
    moved = {
        layered[i]
        for i, solid in zip(*meeting(lines[layered], solids), strict=True)
        if shapely.intersection(lines[layered[i]], solids[solid]).length > 2.0
    }
    for i, j in zip(*meeting(lines[layered], lines[routes]), strict=True):
        ours, theirs = runs[layered[i]], runs[routes[j]]
        apart = abs(meaning.layer_of(ours.tags)) > abs(meaning.layer_of(theirs.tags))
        if apart and set(ours.line.coords).isdisjoint(theirs.line.coords):
            moved.add(layered[i])
    return [
        attrs.evolve(run, level=meaning.layer_of(run.tags)) if index in moved else run
        for index, run in enumerate(runs)
    ]


def with_stacks_parted(runs: list[Run]) -> list[Run]:
    """Of two tunnels or bridges that cross on one level but do not meet, moves one a level out."""
    runs = list(runs)
    ways = [
        i for i, run in enumerate(runs) if run.role != Role.OTHER or run.surface == Surface.ROAD
    ]
    ways = [i for i in ways if runs[i].level]
    lines = lines_of(runs)[ways]
    a, b = meeting(lines, lines)
    crossing = (a < b) & shapely.crosses(lines[a], lines[b])
    pairs = [(ways[i], ways[j]) for i, j in zip(a[crossing], b[crossing], strict=True)]
    pairs = [(i, j) for i, j in pairs if _pass_each_other(runs[i], runs[j])]
    for _ in range(_MOST_STACKED):
        for i, j in pairs:
            if (level := runs[i].level) == runs[j].level:
                out = 1 if level > 0 else -1
                first, second = (out * meaning.tagged_layer(runs[each].tags) for each in (i, j))
                moved = i if first > second else j
                runs[moved] = attrs.evolve(runs[moved], level=level + out)
    return runs


def _pass_each_other(a: Run, b: Run) -> bool:
    """Ways given the same layer are one deck, or one hall, that lacks a node."""
    unlayered = a.level < 0 and "layer" not in a.tags and "layer" not in b.tags
    differ = meaning.tagged_layer(a.tags) != meaning.tagged_layer(b.tags)
    return (unlayered or differ) and set(a.line.coords).isdisjoint(b.line.coords)
