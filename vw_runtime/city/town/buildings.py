"""Fills the blocks: shops and flats in the middle, then terraces, houses, and fields."""

import attrs
import shapely
from shapely.geometry.base import BaseGeometry

from vw_runtime.city.mapdata import Tags
from vw_runtime.city.town import lots
from vw_runtime.city.town import network as grades
from vw_runtime.city.town.blocks import COUNTRY_M, OLD_TOWN_M, remoteness_m
from vw_runtime.city.town.businesses import Businesses
from vw_runtime.city.town.dice import Dice
from vw_runtime.city.town.draft import Draft
from vw_runtime.city.town.geometry import (
    Point,
    distance,
    grown,
    middle,
    moved,
    outline,
    parts,
    towards,
)
from vw_runtime.city.town.names import Names
from vw_runtime.city.town.plan import Plan

_FLATS_M = 310.0
_TERRACES_M = 410.0
_GARDENS = {"leisure": "garden", "access": "private"}
_FIELDS = ({"landuse": "meadow"}, {"natural": "wood"}, {"natural": "grassland"})


@attrs.frozen
class _Institution:
    """A building that has a block to itself."""

    near: Point
    half: list[Point]  # Its outline on one side of its long axis.
    tags: Tags


_INSTITUTIONS = (
    _Institution(
        (-95.0, 60.0),
        [(-21, 4), (-14, 4), (-14, 7), (4, 7), (4, 13), (13, 13), (13, 6), (19, 6), (22, 2)],
        {"building": "church", "amenity": "place_of_worship", "name": "Old Minster"},
    ),
    _Institution(
        (-150.0, -500.0),
        [(-24, 16), (-13, 16), (-13, 7), (13, 7), (13, 16), (24, 16)],
        {"building": "school", "amenity": "school", "name": "Wendside School"},
    ),
    _Institution(
        (60.0, 320.0),
        [(-25, 9), (-7, 9), (-7, 17), (7, 17), (7, 9), (25, 9)],
        {"building": "hospital", "amenity": "hospital", "name": "Town Infirmary"},
    ),
)


def build_up(
    draft: Draft,
    plan: Plan,
    blocks: list[shapely.Polygon],
    taken: list[BaseGeometry],
    names: Names,
    dice: Dice,
) -> None:
    lines = plan.network.lines
    strips = [line.strip() for line in lines]
    streets = shapely.union_all(
        [s for s, line in zip(strips, lines, strict=True) if line.is_street]
    )
    free = shapely.STRtree([*strips, *taken])
    plots = [plot for block in blocks for plot in _plots(block, free)]
    for institution in _INSTITUTIONS:
        plots.remove(_found(draft, institution, plots))
    shapely.prepare(streets)
    shopping = [line for line in lines if line.grade is grades.PRECINCT or line.grade.rank > 1]
    businesses = Businesses(draft, names, shapely.MultiLineString([s.points for s in shopping]))
    for plot in plots:
        _fill(draft, plot, streets, businesses, dice.about(middle(plot)))
    businesses.write(dice.about("businesses"))


def _plots(block: shapely.Polygon, strips: shapely.STRtree) -> list[shapely.Polygon]:
    """What is left of a block beside its streets, less any slivers."""
    near = strips.geometries[sorted(strips.query(block, "intersects"))]
    left = block - shapely.union_all(shapely.intersection(near, block.envelope))
    return parts((grown(grown(left, -4.0), 4.0) & left).simplify(0.15), 200.0)


def _found(
    draft: Draft, institution: _Institution, plots: list[shapely.Polygon]
) -> shapely.Polygon:
    """Build on the nearest plot with room, and return it."""
    shape = [(x, -y) for x, y in institution.half] + institution.half[::-1]
    for plot in sorted(plots, key=lambda plot: distance(middle(plot), institution.near)):
        edge = outline(parts(plot.simplify(3.0))[0].exterior)
        sides = zip(edge, [*edge[1:], edge[0]], strict=True)
        axis, centre = towards(*max(sides, key=lambda side: distance(*side))), middle(plot)
        footprint = [moved(centre, axis, ahead_m, left_m) for ahead_m, left_m in shape]
        if plot.contains(grown(shapely.Polygon(footprint), 2.0)):
            draft.area(plot, {"landuse": "grass"})
            draft.ring(footprint, institution.tags)
            return plot
    raise AssertionError(f"no plot has room for {institution.tags['name']}")


def _fill(
    draft: Draft, plot: shapely.Polygon, streets: BaseGeometry, businesses: Businesses, dice: Dice
) -> None:
    away_m = remoteness_m(middle(plot)) + dice.between(-35.0, 35.0)
    if away_m < OLD_TOWN_M:
        businesses.offer(lots.terraces(plot, 13.0, 13.0, 0.0, dice), "apartments", (3, 5))
    elif away_m < _FLATS_M:
        businesses.offer(lots.terraces(plot, 21.0, 12.0, 0.06, dice), "apartments", (3, 6))
    elif away_m < _TERRACES_M and plot.area < 14_000.0:
        draft.area(plot, _GARDENS)
        businesses.offer(lots.terraces(plot, 11.0, 9.0, 0.14, dice), "terrace", (2, 3))
    else:
        if away_m > COUNTRY_M or plot.area > 24_000.0:
            for field in lots.fields(plot, dice):
                draft.area(field, dice.pick(_FIELDS))
        else:
            draft.area(plot, _GARDENS)
        for house in lots.houses(plot, streets, 16.0 + max(away_m - 430.0, 0.0) / 22, dice):
            if dice.chance((COUNTRY_M + 70.0 - remoteness_m(middle(house))) / 110.0):
                draft.area(house, {"building": "house", "building:levels": dice.pick("122")})
