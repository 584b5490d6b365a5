"""Judges of routes that share no code with the search."""

import heapq
import math

import numpy as np
import shapely
import shapely.affinity

from vw_runtime.navigation.answers import Position
from vw_runtime.navigation.navigator import find_route


def route(sim, start, goal):
    return find_route(sim.world, Position(*start), Position(*goal))


def length_m(points):
    return float(np.hypot(*np.diff(np.asarray(points)[:, :2], axis=0).T).sum())


def cell_polygons(mesh):
    """The live cells' numbers, and their outlines."""
    live = np.concatenate([np.arange(*span) for span in mesh.tile_cells])
    first, counts = mesh.cells["first_edge"][live], mesh.cells["edge_count"][live]
    owners = np.repeat(np.arange(len(live)), counts)
    edges = mesh.edges[np.arange(counts.sum()) + (first - counts.cumsum() + counts)[owners]]
    return live, shapely.polygons(shapely.linearrings(edges["x0"], edges["y0"], indices=owners))


def metres_off(tree, points):
    """How much of a path lies outside the tree's polygons."""
    line = shapely.LineString(points[:, :2])
    near = tree.geometries[tree.query(line, "dwithin", 1e-6)]
    return line.difference(shapely.union_all(shapely.buffer(near, 1e-6, quad_segs=1))).length


def obstacle_scene(seed, across_m, count):
    """A square with blocks and thin walls strewn over it, at all angles."""
    random = np.random.default_rng(seed)
    obstacles = []
    for _ in range(count):
        x, y = random.uniform(0, across_m, 2)
        width, depth = random.uniform(0.1, 0.9, 2) * across_m / math.sqrt(count)
        if random.random() < 0.3:
            width, depth = width * 2, 0.2
        block = shapely.box(x - width / 2, y - depth / 2, x + width / 2, y + depth / 2)
        obstacles.append(shapely.affinity.rotate(block, random.choice([0, random.uniform(0, 90)])))
    ground = shapely.box(0, 0, across_m, across_m).difference(shapely.union_all(obstacles))
    return max(shapely.get_parts(ground), key=lambda part: part.area)


def points_in(room, count, seed):
    west, south, east, north = room.bounds
    tried = np.random.default_rng(seed).uniform((west, south), (east, north), (count * 20, 2))
    return tried[shapely.contains_xy(room, *tried.T)][:count]


def shortest_m(room, ends):
    """The true distances between some points of a polygon, by its visibility graph."""
    points = np.concatenate([ends, np.unique(shapely.get_coordinates(room), axis=0)])
    a, b = np.triu_indices(len(points), 1)
    ample = room.buffer(1e-6, join_style="mitre")
    shapely.prepare(ample)
    clear = shapely.covers(ample, shapely.linestrings(np.stack([points[a], points[b]], axis=1)))
    seen = [[] for _ in points]
    for i, j in zip(a[clear].tolist(), b[clear].tolist(), strict=True):
        gap_m = math.dist(points[i], points[j])
        seen[i].append((j, gap_m))
        seen[j].append((i, gap_m))
    return [_distances(seen, start) for start in range(len(ends))]


def _distances(seen, start):
    settled, waiting = {}, [(0.0, start)]
    while waiting:
        walked_m, node = heapq.heappop(waiting)
        if node not in settled:
            settled[node] = walked_m
            for other, gap_m in seen[node]:
                if other not in settled:
                    heapq.heappush(waiting, (walked_m + gap_m, other))
    return settled
