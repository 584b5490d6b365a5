"""Leaves out greens that no way reaches, even over other greens: a field beyond a railway, say."""

import numpy as np
import shapely

from vw_runtime.city.graph import lowest_connected
from vw_runtime.city.model import Flags, Surface, Table
from vw_runtime.city.tiles.layers import Geometries, merged


def trim_greens(
    shapes: Geometries, tree: shapely.STRtree, rows: Table, is_way: Flags, gap_m: float
) -> int:
    """Changes `shapes`, and returns how many parts went. Water divides a green into parts."""
    greens = np.flatnonzero(rows["surface"] == Surface.GRASS)
    is_water = (rows["surface"] == Surface.WATER) & (rows["width_m"] == 0)
    dry = np.empty(len(greens), object)
    for index, green in enumerate(shapes[greens]):
        near = np.sort(tree.query(green))
        water = shapely.intersection(shapes[near[is_water[near]]], green.envelope)
        dry[index] = green.difference(merged(water[shapely.area(water) > 0]))
    parts, owner = shapely.get_parts(dry[~shapely.is_empty(dry)], return_index=True)
    owner = greens[~shapely.is_empty(dry)][owner]
    shapely.prepare(parts)
    boxes = shapely.bounds(parts) + np.array([-1, -1, 1, 1]) * gap_m
    pairs = tree.query(shapely.box(*boxes.T))
    same_level = rows["level"][owner[pairs[0]]] == rows["level"][pairs[1]]
    part, way = pairs[:, is_way[pairs[1]] & same_level]
    served = part[shapely.dwithin(parts[part], shapes[way], rows["width_m"][way] / 2 + gap_m)]
    group = lowest_connected(len(parts), shapely.STRtree(parts).query(parts, "dwithin", gap_m).T)
    reached = np.isin(group, group[served])
    shapely.destroy_prepared(parts)  # Threads cannot share a prepared geometry.
    for green in np.unique(owner[~reached]):
        shapes[green] = merged(parts[reached & (owner == green)])
    return int(np.count_nonzero(~reached))
