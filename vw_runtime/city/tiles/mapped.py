"""A baked city's standing room, level by level, within a window.

Ground is what the map draws: ways at their widths, and open areas. Narrow gaps between them are
closed. Buildings, water, streams and barriers are then taken out, with a body's radius to spare.
"""

from typing import Literal

import attrs
import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from vw_runtime.city.model import City, Flags, Floats, Ints, Surface
from vw_runtime.city.tiles.changes import APRON_M, Changes
from vw_runtime.city.tiles.format import Profile
from vw_runtime.city.tiles.greens import trim_greens
from vw_runtime.city.tiles.landings import from_the_ground, overrun, path_landings, road_landings
from vw_runtime.city.tiles.layers import (
    NOTHING,
    Geometries,
    Landing,
    Layer,
    Paint,
    geometries_of,
    grown,
    merged,
    polygons_in,
    solid,
)

_BROAD_M = 8.0  # A footway this wide joins another level across its width, as a road does.
_HALO_M = 6.0
_WIDEST_GAP_M = 2.0
_QUAY_M = 1.5
_WAY_THROUGH_M = 0.5  # Barriers keep this far from a link.
_CHANNEL_M = 0.15
_SCRAP_M2 = 4.0
_PAINT_ORDER = (
    Surface.STEPS,
    Surface.CROSSING,
    Surface.PLATFORM,
    Surface.QUAY_EDGE,
    Surface.FOOTWAY,
    Surface.ROAD,
    Surface.GRASS,
)
_FLOORS = (*_PAINT_ORDER, Surface.PAVEMENT)


@attrs.frozen(eq=False)
class Plan:
    """A city's buildings, areas and lines, in that order, indexed. Get it by `city.derived`."""

    shapes: Geometries
    surface: Ints
    level: Ints
    half_m: Floats  # 0 for polygons.
    abuts: Flags
    first_line: int
    tree: shapely.STRtree  # Of the boxes that the shapes fill.
    links: shapely.STRtree
    link_level: Ints
    landings: list[Landing]
    landing_tree: shapely.STRtree
    stranded_greens: int  # How many are left out.


def plan_of(city: City) -> Plan:
    lines = geometries_of(city.lines, closed=False)
    polygons = [geometries_of(each, closed=True) for each in (city.buildings, city.areas)]
    shapes = np.concatenate([*polygons, lines])
    rows = np.concatenate([city.buildings.rows, city.areas.rows, city.lines.rows])
    first_line, surface, half_m = len(shapes) - len(lines), rows["surface"], rows["width_m"] / 2
    surface[first_line:][[_is_out_of_bounds(tags) for tags in city.lines.tags]] = Surface.RAIL
    ways = city.lines.rows
    broad = (ways["surface"] == Surface.FOOTWAY) & (ways["width_m"] >= _BROAD_M)
    landings, abuts = road_landings(city, np.flatnonzero((ways["surface"] == Surface.ROAD) | broad))
    landings += path_landings(city, lines)
    boxes = shapely.bounds(shapes) + half_m[:, None] * [-1, -1, 1, 1]
    tree = shapely.STRtree(shapely.box(*boxes.T))
    is_way = np.isin(surface, _FLOORS) & (surface != Surface.GRASS)
    stranded = trim_greens(shapes, tree, rows, is_way, _WIDEST_GAP_M)
    links = city.graph.links[city.graph.links["start"] < city.graph.links["end"]]
    ends = city.graph.nodes[np.column_stack([links["start"], links["end"]])]
    return Plan(
        shapes=shapes,
        surface=surface,
        level=rows["level"],
        half_m=half_m,
        abuts=np.concatenate([np.zeros(first_line, np.bool_), abuts]),
        first_line=first_line,
        tree=tree,
        links=shapely.STRtree(np.asarray(shapely.linestrings(ends["x"], ends["y"]))),
        link_level=links["level"],
        landings=landings,
        landing_tree=shapely.STRtree([landing.region for landing in landings]),
        stranded_greens=stranded,
    )


def _is_out_of_bounds(tags: dict[str, str]) -> bool:
    """A motorway is no more ground than a railway is."""
    return tags.get("highway", "").startswith("motorway") and tags.get("foot", "no") == "no"


def mapped_layers(
    plan: Plan, window: BaseGeometry, profile: Profile, changes: Changes
) -> tuple[list[Layer], list[Landing]]:
    """Right within `window`, and meaningless outside it."""
    halo = grown(window, _HALO_M)
    found = np.sort(plan.tree.query(halo))
    gone = [*changes.demolished, *(plan.first_line + line for line in changes.breached)]
    found = found[~np.isin(found, gone)]
    levels = np.union1d(plan.level[found[np.isin(plan.surface[found], _FLOORS)]], [0]).tolist()
    layers = []
    for level in sorted(levels, key=from_the_ground):
        plots = plan.shapes[list(changes.demolished) if level == 0 else []]
        site = _Site(plan, found[plan.level[found] == level], level, halo)
        layers.append(site.layer(profile, grown(plots, APRON_M)))
    landings = [plan.landings[index] for index in np.sort(plan.landing_tree.query(halo))]
    return [_with_ways_out(plan, layer, landings) for layer in layers], landings


@attrs.frozen(eq=False)
class _Site:
    """The shapes of one level that come near a window."""

    plan: Plan
    found: Ints
    level: int
    halo: BaseGeometry

    def layer(self, profile: Profile, plots: Geometries) -> Layer:
        floors = {surface: merged(self._shapes(surface)) for surface in _FLOORS}
        if len(plots):
            floors[Surface.FOOTWAY] = merged([floors[Surface.FOOTWAY], *plots])
        if not floors[Surface.GRASS].is_empty:
            tracks = grown(self._shapes(Surface.RAIL), _WIDEST_GAP_M / 2)
            floors[Surface.GRASS] = floors[Surface.GRASS].difference(merged(tracks))
        water = self._shapes(Surface.WATER, lines=False)
        blocks = [self._shapes(Surface.BUILDING), water, self._barriers()]
        if not profile.takes_steps:
            blocks.append(polygons_in(self._flights()))
        closed = grown(merged(list(floors.values())), _WIDEST_GAP_M / 2, 2.0)
        room = grown(closed, -_WIDEST_GAP_M / 2 - profile.radius_m, 2.0)
        if room.is_empty:
            return Layer(self.level, NOTHING, [], Surface.PAVEMENT)
        shapely.prepare(closed)
        near = np.concatenate(blocks)
        near = near[shapely.intersects(closed, near)]
        room = room.difference(merged(grown(near, profile.radius_m, 1.2)))
        parts = polygons_in(self._with_links(room) if profile.squeezes else room)
        scraps = (shapely.area(parts) < _SCRAP_M2) & shapely.contains_properly(self.halo, parts)
        floors[Surface.QUAY_EDGE] = merged(grown(water, _QUAY_M)).difference(floors[Surface.ROAD])
        floors[Surface.GRASS] = grown(floors[Surface.GRASS], _WIDEST_GAP_M / 2)
        # What is left bare is pavement, so that a closed gap beside one is not a cell of its own.
        paints = [
            Paint(floors[each].difference(floors[Surface.PAVEMENT]), each)
            for each in _PAINT_ORDER
            if not floors[each].is_empty
        ]
        return Layer(self.level, solid(parts[~scraps]), paints, Surface.PAVEMENT)

    def _with_links(self, room: BaseGeometry) -> BaseGeometry:
        """Opens a channel along any link that square corners have shaved off the room."""
        found = np.sort(self.plan.links.query(self.halo))
        links = self.plan.links.geometries[found[self.plan.link_level[found] == self.level]]
        links = shapely.intersection(links, grown(self.halo, -_HALO_M / 2))
        shapely.prepare(room)
        astray = links[~shapely.covers(room, links) & ~shapely.is_empty(links)]
        return merged([room, *grown(astray, _CHANNEL_M / 2)]) if len(astray) else room

    def _shapes(self, surface: Surface, *, lines: bool = True, polygons: bool = True) -> Geometries:
        plan = self.plan
        own = self.found[plan.surface[self.found] == surface]
        own = own[np.where(own >= plan.first_line, lines, polygons)]
        shapes, half_m, abuts = plan.shapes[own], plan.half_m[own], plan.abuts[own]
        plain = (half_m > 0) & ~abuts
        cap: Literal["flat", "round"] = (
            "flat" if surface in (Surface.BARRIER, Surface.WATER) else "round"
        )
        shapes[plain] = shapely.buffer(
            shapes[plain],
            half_m[plain],
            quad_segs=2,
            cap_style=cap,
            join_style="mitre",
            mitre_limit=1.2,
        )
        for index in np.flatnonzero(abuts):
            shapes[index] = overrun(shapes[index]).buffer(half_m[index], 2, cap_style="flat")
        large = shapely.length(shapes) > self.halo.length / 2
        shapes[large] = shapely.intersection(shapes[large], self.halo)
        return polygons_in(shapes)

    def _barriers(self) -> Geometries:
        streams = self._shapes(Surface.WATER, polygons=False)
        barriers = np.concatenate([self._shapes(Surface.BARRIER), streams])
        barrier, link = self.plan.links.query(barriers, "dwithin", _WAY_THROUGH_M)
        own = self.plan.link_level[link] == self.level
        for index in np.unique(barrier[own]):
            ways = self.plan.links.geometries[np.sort(link[own & (barrier == index)])]
            barriers[index] = shapely.difference(
                barriers[index], merged(grown(ways, _WAY_THROUGH_M))
            )
        return polygons_in(barriers)

    def _flights(self) -> BaseGeometry:
        """Steps, but for where they only lap over another way."""
        ways = [self._shapes(each, polygons=False) for each in _FLOORS if each != Surface.STEPS]
        return merged(self._shapes(Surface.STEPS)).difference(merged(np.concatenate(ways)))


def _with_ways_out(plan: Plan, layer: Layer, landings: list[Landing]) -> Layer:
    """A landing's rim leads to its outer level. Notch that, where an inner way must leave too."""
    notches = []
    for inner in sorted({each.inner for each in landings if each.outer == layer.level}):
        own = [e.region for e in landings if (e.inner, e.outer) == (inner, layer.level)]
        rim = merged(own).boundary
        links = np.sort(plan.links.query(rim, "dwithin", _WAY_THROUGH_M))
        ways, levels = plan.links.geometries[links], plan.link_level[links]
        leaving = merged(grown(ways[levels == inner], _WAY_THROUGH_M))
        kept = merged(grown(ways[levels == layer.level], _WAY_THROUGH_M / 2))
        notch = solid(grown(rim, _WAY_THROUGH_M / 4).intersection(leaving))
        notches.append(notch.difference(kept).difference(merged(own)))
    return attrs.evolve(layer, room=layer.room.difference(merged(notches))) if notches else layer
