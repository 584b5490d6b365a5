"""Street furniture: the benches, bins and lamps that the map places out of doors."""

import numpy as np
import shapely

from vw_runtime.city.bake.geometry import meeting, points_of
from vw_runtime.city.bake.ground import Ground, polygons_of
from vw_runtime.city.mapdata import MapData
from vw_runtime.city.model import FURNITURE, FURNITURE_KINDS, Table, read_only

_TAGS = {
    "bench": ("amenity", "bench"),
    "bin": ("amenity", "waste_basket"),
    "lamp": ("highway", "street_lamp"),
}


def find_furniture(data: MapData, ground: Ground, region: shapely.Polygon) -> Table:
    found = [
        (*data.points[node], FURNITURE_KINDS.index(kind))
        for kind, (key, value) in _TAGS.items()
        for node, tags in data.node_tags.items()
        if tags.get(key) == value
    ]
    table = np.array(sorted(found), FURNITURE)
    table = table[shapely.intersects_xy(region, table["x"], table["y"])]
    points = points_of(np.column_stack([table["x"], table["y"]]))
    indoors, _ = meeting(points, polygons_of(ground.buildings), 0.0)
    return read_only(np.delete(table, indoors))
