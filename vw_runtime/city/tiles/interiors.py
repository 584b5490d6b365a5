"""Adds the inside of a building to the ground, with a doorway through the wall at each door."""

import attrs
import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from vw_runtime.city.graph import distances
from vw_runtime.city.model import City, Floats, Surface
from vw_runtime.city.tiles.layers import Layer, Paint, grown, merged

_DOOR_M = 1.0
_PORCH_M = 0.8
_FARTHEST_STEP_M = 2.0


def with_interior(layer: Layer, city: City, building: int, radius_m: float) -> Layer:
    shell, *holes = city.buildings.rings(building)
    footprint = shapely.Polygon(shell, holes)
    inside = grown(footprint, -radius_m)
    half_m = max(_DOOR_M / 2 - radius_m, 0.05)
    rooms, doorways = [layer.room, inside], []
    for door in np.flatnonzero(city.doors["building"] == building).tolist():
        at = np.array([city.doors["x"][door], city.doors["y"][door]])
        out = _outward(footprint, at)
        way = [at - out * radius_m, at + out * _PORCH_M]
        node = city.graph.nodes[city.doors["node"][door]]
        step = np.array([node["x"], node["y"]])
        if not city.sketched and distances(step, way[-1]) < _FARTHEST_STEP_M:
            way.append(step)
        if not inside.is_empty:
            way.insert(0, _nearest(inside, at - out * _PORCH_M))
        rooms.append(grown(shapely.LineString(way), half_m))
        sill = shapely.LineString([at - out * radius_m / 2, at + out * radius_m / 2])
        doorways.append(Paint(sill.buffer(_DOOR_M / 2, cap_style="flat"), Surface.INTERIOR, door))
    paints = [*doorways, Paint(footprint, Surface.INTERIOR), *layer.paints]
    return attrs.evolve(layer, room=merged(rooms), paints=paints)


def _nearest(geometry: BaseGeometry, point: Floats) -> Floats:
    return np.array(shapely.shortest_line(geometry, shapely.Point(point)).coords[0])


def _outward(footprint: shapely.Polygon, at: Floats) -> Floats:
    """Square to the wall, or splitting the angle at a corner."""
    around = footprint.intersection(shapely.Point(at).buffer(_PORCH_M / 2))
    away = at - np.array(around.centroid.coords[0])
    return np.asarray(away / max(float(distances(away, np.zeros(2))), 1e-9))
