"""The footprints that fit a plot: terraces round its edge, houses along its streets, or fields."""

import itertools

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from vw_runtime.city.model import GRID_M
from vw_runtime.city.town.dice import Dice
from vw_runtime.city.town.geometry import (
    Point,
    blend,
    distance,
    grown,
    is_corner,
    moved,
    outline,
    parts,
    rectangle,
    snap,
    spaced,
    tangent,
)

_SMALLEST_M2 = 40.0
_SETBACK_M = 5.0
_FIELD_M = 110


def terraces(
    plot: shapely.Polygon, front_m: float, depth_m: float, gaps: float, dice: Dice
) -> list[shapely.Polygon]:
    """Buildings wall to wall round a courtyard; `gaps` is the share of lots left open."""
    cores = parts(grown(plot, -_SETBACK_M))
    seeds = [seed for core in cores for seed in _lot_centres(outline(core.exterior), front_m, dice)]
    if len(seeds) < 2:
        return []
    cells = shapely.voronoi_polygons(
        shapely.MultiPoint(list(dict.fromkeys(seeds))), extend_to=plot, ordered=True
    )
    bands = [plot - grown(plot, -depth_m * share) for share in (0.85, 1.0, 1.25)]
    kept = [cell for cell in shapely.get_parts(cells) if not dice.chance(gaps)]
    lots = shapely.intersection(np.array(kept), np.array([dice.pick(bands) for _ in kept]))
    rounded = shapely.set_precision(shapely.simplify(lots, 0.05), GRID_M)
    return [part for lot in rounded for part in parts(lot, _SMALLEST_M2)]


def _lot_centres(ring: list[Point], front_m: float, dice: Dice) -> list[Point]:
    """One in each corner, so that corner buildings are square, and others spread between."""
    corners = [index for index in range(len(ring)) if is_corner(ring, index)] or [0]
    centres: list[Point] = []
    for start, end in itertools.pairwise([*corners, corners[0] + len(ring)]):
        side = spaced((ring + ring)[start : end + 1], front_m)
        if not centres or distance(centres[-1], side[0]) > front_m / 2:
            centres.append(side[0])
        for here, ahead in itertools.pairwise(side[1:]):
            centres.append(snap(blend(here, ahead, dice.between(-0.25, 0.25))))
    return centres


def houses(
    plot: shapely.Polygon, streets: BaseGeometry, gap_m: float, dice: Dice
) -> list[shapely.Polygon]:
    """Detached houses behind front gardens, wherever the plot's edge is one of `streets`."""
    edge = outline(plot.exterior)
    walk = spaced([*edge, edge[0]], 3.0)
    on_street = shapely.dwithin(streets, shapely.points(walk), 0.5)
    room = grown(plot, -2.0)
    shapely.prepare(room)
    built: list[shapely.Polygon] = []
    centres: list[Point] = []
    for index in np.flatnonzero(on_street).tolist():
        axis = tangent(walk, index)
        centre = moved(walk[index], axis, 0.0, 9.5)
        if any(distance(centre, other) < gap_m for other in reversed(centres)):
            continue
        house = shapely.Polygon(_house(centre, axis, dice))
        if room.contains(house) and not shapely.dwithin(house, np.array(built, object), 2.0).any():
            built.append(house)
            centres.append(centre)
    return built


def fields(plot: shapely.Polygon, dice: Dice) -> list[shapely.Polygon]:
    """A patchwork, with a strip of rough ground between the pieces."""
    west, south, east, north = (round(edge) for edge in plot.bounds)
    seeds = [
        snap((x + dice.between(-35, 35), y + dice.between(-35, 35)))
        for x in range(west, east + _FIELD_M, _FIELD_M)
        for y in range(south, north + _FIELD_M, _FIELD_M)
    ]
    cells = shapely.voronoi_polygons(shapely.MultiPoint(seeds), extend_to=plot, ordered=True)
    return [part for cell in cells.geoms for part in parts(grown(cell, -1.0) & plot, 60.0)]


def _house(centre: Point, axis: Point, dice: Dice) -> list[Point]:
    front_m, depth_m = dice.between(9.0, 13.5), dice.between(7.5, 10.0)
    centre = moved(centre, axis, 0.0, dice.between(-1.0, 1.5))
    corners = rectangle(centre, axis, front_m, depth_m)
    if dice.chance(0.55):
        return corners
    wing_m, back = dice.between(3.0, 5.0), corners[2]
    wing = [moved(back, axis, ahead, left) for ahead, left in ((0, wing_m), (-5, wing_m), (-5, 0))]
    return [*corners[:2], *wing, corners[3]]
