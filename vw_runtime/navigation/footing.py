"""Puts the end of a path on the mesh: where it is, or a short, unobstructed step away."""

import numpy as np
import shapely

from vw_runtime.city.model import City, Surface
from vw_runtime.city.sight import SightGrid, building_at, is_clear
from vw_runtime.navigation.answers import Position
from vw_runtime.navigation.mesh import Mesh
from vw_runtime.navigation.mesh_queries import ANY_LEVEL, snap
from vw_runtime.navigation.mesh_search import Footing

_ROUNDING_M = 1e-6
_BESIDE_A_WALL_M = 0.5  # So close to the ground's mesh, a point means it and not a bridge above.
_IMPASSABLE = (Surface.BARRIER, Surface.WATER)


def find_footing(
    city: City, sight: SightGrid, mesh: Mesh, at: Position, within_m: float
) -> Footing | None:
    """Level 0 is also what users get by naming none, so it may mean a bridge or a tunnel."""
    x, y, level = float(at.x), float(at.y), int(at.level)
    west, south, east, north = city.bounds
    reach_m = within_m + east - west + north - south
    if not (west - reach_m < x < east + reach_m and south - reach_m < y < north + reach_m):
        return None  # Also what is not a number.
    footing = snap(mesh, x, y, level, _ROUNDING_M)
    if footing[0] >= 0:
        return footing
    other = ANY_LEVEL if level == 0 else level
    beside_m = min(_BESIDE_A_WALL_M, within_m)
    tries = ((level, beside_m), (other, beside_m), (level, within_m), (other, within_m))
    for wanted, radius_m in tries:
        footing = snap(mesh, x, y, wanted, radius_m)
        if footing[0] >= 0 and can_step(city, sight, at, footing, mesh.cells["level"][footing[0]]):
            return footing
    return None


def can_step(city: City, sight: SightGrid, at: Position, to: Footing, level: int) -> bool:
    """Whether nothing stands between a place and a footing on `level`."""
    x, y = float(at.x), float(at.y)
    if level != 0:  # Someone who names a building does not mean the tunnel under it.
        return at.level != 0 or level > 0 or building_at(sight, x, y) < 0
    if not is_clear(sight, x, y, to[1], to[2]):
        return False
    step = shapely.linestrings([(x, y), to[1:]])
    return not len(city.derived(_obstructions).query(step, "crosses"))


def _obstructions(city: City) -> shapely.STRtree:
    """What stops a walker but not sight: fences, banks, and the rim of a sketch's ground."""
    found = []
    for shapes in (city.areas, city.lines):
        stops = np.isin(shapes.rows["surface"], _IMPASSABLE) & (shapes.rows["level"] == 0)
        for index in np.flatnonzero(stops | city.sketched).tolist():
            found += [shapely.LineString(ring) for ring in shapes.rings(index)]
    return shapely.STRtree(found)
