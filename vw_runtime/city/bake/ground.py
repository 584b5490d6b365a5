"""Buildings, water and open ground, with the passages and causeways that ways need cut out."""

import functools

import attrs
import numpy as np
import shapely

from vw_runtime.city.bake import tags as meaning
from vw_runtime.city.bake.geometry import (
    Geometries,
    Segments,
    array_of,
    flags,
    grown,
    less_pairs,
    lines_in,
    meeting,
    points_of,
    polygons_in,
    snapped,
    straight_lines,
    walls_of,
    without,
)
from vw_runtime.city.bake.outlines import Outline, shapes_of
from vw_runtime.city.bake.runs import Run, lines_of
from vw_runtime.city.bake.tags import Role
from vw_runtime.city.bake.tally import Tally
from vw_runtime.city.limits import WIDEST_BUILDING_M
from vw_runtime.city.mapdata import Tags
from vw_runtime.city.model import Flags, Floats, Ints, Surface

BODY_RADIUS_M = 0.3
KEEP_OFF_M = 0.55  # Ways are cut back this far from walls, so that tidying cannot make them touch.
_GRAZE_M = 1.5
_LONGEST_ABUTMENT_M = 30.0
_LEAST_AREA_M2 = 2.0
_OPEN_SIDED = ("roof", "canopy", "carport", "bridge")
_GREEN = {
    "leisure": ("park", "garden", "pitch", "playground", "common", "dog_park"),
    "landuse": ("grass", "meadow", "village_green", "recreation_ground", "cemetery", "forest"),
    "natural": ("grassland", "wood", "heath", "beach"),
}


@attrs.frozen(eq=False)
class Patch:
    polygon: shapely.Polygon
    surface: Surface
    level: int
    tags: Tags


def polygons_of(patches: list[Patch]) -> Geometries:
    return array_of(patch.polygon for patch in patches)


@attrs.frozen(eq=False, slots=False)
class Ground:
    buildings: list[Patch]
    areas: list[Patch]

    @functools.cached_property
    def solids(self) -> Geometries:
        """What nobody walks through at level 0."""
        water = [area for area in self.areas if area.surface == Surface.WATER]
        return polygons_of(self.buildings + water)

    @functools.cached_property
    def walls(self) -> Segments:
        a, b, _ = walls_of(self.solids)
        return Segments(a, b, np.zeros(len(a), np.int64))

    def grown_near(self, geometries: Geometries, by_m: float) -> Geometries:
        """The solids that come within `by_m` of the geometries, grown by that much."""
        near = np.unique(meeting(geometries, self.solids, by_m)[1])
        return np.asarray(grown(self.solids[near], by_m))

    def blocks(self, a: Floats, b: Floats, level: Ints) -> Flags:
        """Which straight walks, each starting in the open, would brush a wall or the water."""
        return np.asarray((level == 0) & self.walls.within(straight_lines(a, b), BODY_RADIUS_M))


def area_surface(tags: Tags) -> Surface | None:
    if meaning.is_set(tags, "building"):
        return Surface.BUILDING
    wet = tags.get("natural") == "water" or tags.get("landuse") in ("reservoir", "basin")
    if wet or tags.get("waterway") in ("riverbank", "dock"):
        return Surface.WATER
    surface = meaning.surface_of(tags) if meaning.is_area(tags) else None
    if surface is not None:
        return surface if surface in (Surface.PLATFORM, Surface.ROAD) else Surface.FOOTWAY
    if any(tags.get(key) in values for key, values in _GREEN.items()):
        return Surface.GRASS
    is_square = tags.get("place") == "square" or tags.get("amenity") == "marketplace"
    return Surface.FOOTWAY if is_square else None


def find_ground(
    outlines: list[Outline], sea: Geometries, runs: list[Run], region: shapely.Polygon, tally: Tally
) -> Ground:
    """The ground as it is mapped, before passages are cut."""
    standing, lying = [], []
    for outline in outlines:
        surface = area_surface(outline.tags)
        if surface is None:
            continue
        if reason := _left_out(outline.tags, surface):
            tally.skipped[reason] += 1
        elif surface != Surface.BUILDING:
            lying.append(outline)
        elif _span_m(outline) > WIDEST_BUILDING_M:  # Buildings are not cropped.
            tally.skipped[f"buildings over {WIDEST_BUILDING_M / 1000:g} km across"] += 1
        else:
            standing.append(outline)
    lying += [Outline(face, {"natural": "water", "water": "sea"}) for face in sea]
    lying += _unbanked_rivers(runs, lying)
    footprints = _without_overlaps(snapped(shapes_of(standing)), tally)
    return Ground(
        _patches(footprints, [outline.tags for outline in standing]),
        _patches(shapely.intersection(shapes_of(lying), region), [area.tags for area in lying]),
    )


def _span_m(outline: Outline) -> float:
    west, south, east, north = outline.shape.bounds
    return max(east - west, north - south)


def _left_out(tags: Tags, surface: Surface) -> str | None:
    if surface != Surface.BUILDING:
        is_shaft = tags.get("highway") == "elevator"
        if meaning.is_indoors(tags) or is_shaft or meaning.level_of(tags) < 0:
            return "areas indoors or underground"
        paved = surface in (Surface.FOOTWAY, Surface.PLATFORM)
        return "areas closed to walkers" if paved and not meaning.open_to_walkers(tags) else None
    storeys = max(meaning.numbers(tags, "building:levels"), default=0.0)
    if meaning.level_of(tags) < 0 or (meaning.layer_of(tags) < 0 and not storeys):
        return "underground buildings"
    raised = max(meaning.numbers(tags, "building:min_level"), default=0.0) >= 1
    raised |= max(meaning.numbers(tags, "min_height"), default=0.0) >= 2
    if raised or tags["building"] in _OPEN_SIDED or tags.get("location") in ("roof", "rooftop"):
        return "roofs and raised buildings"
    return None


def is_river(run: Run) -> bool:
    """Whether a waterway is wide enough to be an area."""
    return run.surface == Surface.WATER and run.level == 0 and run.width_m > 4.0


def _unbanked_rivers(runs: list[Run], lying: list[Outline]) -> list[Outline]:
    rivers = [run for run in runs if is_river(run)]
    banks = shapes_of([area for area in lying if area_surface(area.tags) == Surface.WATER])
    parts, river = lines_in(without(lines_of(rivers), banks))
    return [
        Outline(
            part.buffer(rivers[index].width_m / 2, quad_segs=2, cap_style="flat"),
            {**rivers[index].tags, "natural": "water"},
        )
        for part, index in zip(parts, river, strict=True)
    ]


def _without_overlaps(shapes: Geometries, tally: Tally) -> Geometries:
    """Where two buildings overlap, the larger keeps the ground."""
    rank = np.argsort(np.argsort(-shapely.area(shapes), kind="stable"), kind="stable")
    loser, winner = meeting(shapes, shapes)
    loser, winner = loser[rank[loser] > rank[winner]], winner[rank[loser] > rank[winner]]
    overlap = ~shapely.touches(shapes[loser], shapes[winner])
    shapes = less_pairs(shapes, shapes, loser[overlap], winner[overlap])
    gone = shapely.area(shapes) < _LEAST_AREA_M2
    tally.skipped["buildings that are tiny or inside another"] += int(gone.sum())
    return shapes


def _patches(shapes: Geometries, tags: list[Tags]) -> list[Patch]:
    simple, whole = polygons_in(shapes)
    polygons, part = polygons_in(snapped(simple))
    large = shapely.area(polygons) >= _LEAST_AREA_M2
    patches = []
    for polygon, index in zip(polygons[large], whole[part[large]], strict=True):
        surface = area_surface(tags[index])
        assert surface is not None
        level = 0 if surface in (Surface.BUILDING, Surface.WATER) else meaning.level_of(tags[index])
        patches.append(Patch(polygon, surface, level, tags[index]))
    return patches


def with_passages(ground: Ground, runs: list[Run], tally: Tally) -> Ground:
    """Cuts buildings and water back from the ways that plainly get through or past them."""
    routes = [run for run in runs if run.role != Role.OTHER or run.surface == Surface.ROAD]
    low = [run for run in routes if run.level == 0]
    dead_ends = _dead_ends([run for run in routes if run.role != Role.OTHER])
    walked = lines_of([run for run in low if run.role == Role.WALKED])

    footprints = polygons_of(ground.buildings)
    through = [run for run in low if run.role == Role.STREET or meaning.is_passage(run.tags)]
    beneath = [run for run in low if run.role == Role.WALKED and not meaning.is_passage(run.tags)]
    beneath = [run for run in beneath if meaning.layer_of(run.tags) <= 0]
    above = [each for each in ground.buildings if "layer" in each.tags]
    above = [each for each in above if meaning.layer_of(each.tags) > 0]
    passages = np.concatenate(
        [_corridors(through, footprints), _corridors(beneath, polygons_of(above))]
    )
    tally.found["passages through buildings"] += len(passages)
    cuts = np.concatenate([passages, _grazes(walked, footprints, dead_ends, array_of([]))])
    buildings = _cut(ground.buildings, cuts)

    water = [area for area in ground.areas if area.surface == Surface.WATER]
    dry = [area for area in ground.areas if area.surface != Surface.WATER]
    over = [run for run in low if run.role == Role.STREET or _stands_in_water(run.tags)]
    bridges = lines_of([run for run in routes if run.level > 0])
    cuts = np.concatenate(
        [
            _corridors(over, polygons_of(water)),
            _grazes(walked, polygons_of(water), dead_ends, shapely.boundary(bridges)),
            polygons_of([area for area in dry if _stands_in_water(area.tags)]),
        ]
    )
    return Ground(buildings, _cut(water, cuts) + dry)


def _stands_in_water(tags: Tags) -> bool:
    built = tags.get("man_made") in ("pier", "breakwater")
    return built or any(meaning.is_set(tags, key) for key in ("ford", "embankment", "floating"))


def _cut(patches: list[Patch], cuts: Geometries) -> list[Patch]:
    before = polygons_of(patches)
    after = without(before, cuts)
    result = []
    for patch, shape in zip(patches, after, strict=True):
        result += [patch] if shape is patch.polygon else _patches(array_of([shape]), [patch.tags])
    return result


def _dead_ends(runs: list[Run]) -> Geometries:
    lines = lines_of(runs)
    points, uses = np.unique(shapely.get_coordinates(lines), axis=0, return_counts=True)
    tips = shapely.get_coordinates(shapely.boundary(lines))
    once = set(map(tuple, points[uses == 1].tolist()))
    return points_of(tips[[tuple(tip) in once for tip in tips.tolist()]])


def _corridors(runs: list[Run], solids: Geometries) -> Geometries:
    """The ground that each way takes up where its middle is in a solid."""
    lines = lines_of(runs)
    solid, line = meeting(solids, lines)
    parts, pair = lines_in(shapely.intersection(lines[line], solids[solid]))
    half_m = np.array(
        [max(1.0, run.width_m / 2) + (run.role == Role.STREET) * 1.5 for run in runs]
    )[line[pair]]
    return np.asarray(shapely.buffer(parts, half_m, cap_style="square", join_style="mitre"))


def _grazes(
    lines: Geometries, solids: Geometries, dead_ends: Geometries, bridge_ends: Geometries
) -> Geometries:
    """Room for the paths that only clip a solid's edge, or that wade out to the end of a bridge."""
    solids = solids[np.unique(meeting(solids, lines, 1.5 * KEEP_OFF_M)[0])]
    margins = grown(solids, KEEP_OFF_M)
    solid, line = meeting(margins, lines)
    pieces = lines_in(shapely.intersection(lines[line], margins[solid]))[0]
    pieces = lines_in(shapely.line_merge(shapely.union_all(pieces)))[0]
    deep = flags(len(pieces), meeting(grown(solids, -_GRAZE_M), pieces)[1])
    abuts = flags(len(pieces), meeting(pieces, bridge_ends)[0])
    stops = flags(len(pieces), meeting(pieces, dead_ends)[0])
    passes = ~stops & (~deep | (abuts & (shapely.length(pieces) < _LONGEST_ABUTMENT_M)))
    return np.asarray(shapely.buffer(pieces[passes], 0.9, quad_segs=2))
