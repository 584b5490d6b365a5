"""Tiny hand-drawn maps, and questions to ask of their bakes."""

import heapq
import math

import numpy as np
import shapely

from vw_runtime.city.bake import bake
from vw_runtime.city.mapdata import MapData, Member, Relation, Way
from vw_runtime.city.model import Surface


def _tags(tags):
    return {key.replace("__", ":"): str(value) for key, value in tags.items()}


class Plan:
    """Ways share a node wherever they name the same point. In tags, `a__b` means `a:b`."""

    def __init__(self):
        self.data = MapData()
        self._ids = {}

    def node(self, point, **tags):
        node = self._ids.setdefault(point, len(self._ids) + 1)
        self.data.points[node] = point
        if tags:
            self.data.node_tags[node] = _tags(tags)
        return node

    def way(self, *points, **tags):
        """A point of None is a node that the file lacks."""
        nodes = tuple(0 if point is None else self.node(point) for point in points)
        self.data.ways.append(Way(len(self.data.ways) + 1, nodes, _tags(tags)))
        return len(self.data.ways)

    def box(self, west, south, east, north, **tags):
        corners = [(west, south), (east, south), (east, north), (west, north)]
        return self.way(*corners, corners[0], **tags)

    def multipolygon(self, outer, inner=(), **tags):
        members = [Member("way", way, "outer") for way in outer]
        members += [Member("way", way, "inner") for way in inner]
        number, tags = len(self.data.relations) + 1, {"type": "multipolygon", **_tags(tags)}
        self.data.relations.append(Relation(number, tuple(members), tags))

    def bake(self):
        return bake(self.data)


def street(**tags):
    """A plan with one street along the x axis."""
    plan = Plan()
    plan.way((-100, 0), (0, 0), (100, 0), **{"highway": "residential", **tags})
    return plan


def positions(city):
    return np.column_stack([city.graph.nodes["x"], city.graph.nodes["y"]])


def link_lines(city):
    xy, links = positions(city), city.graph.links
    return shapely.linestrings(np.stack([xy[links["start"]], xy[links["end"]]], axis=1))


def links_across(city, a, b):
    """One link for each stretch that crosses the line from `a` to `b`."""
    links = city.graph.links
    crossing = shapely.intersects(link_lines(city), shapely.LineString([a, b]))
    return links[crossing & (links["start"] < links["end"])]


def areas(city, surface):
    chosen = np.array(city.areas.polygons(), object)[city.areas.rows["surface"] == surface]
    return shapely.union_all(chosen)


def walk_m(city, a, b):
    """The walking distance between the nodes nearest to two points."""
    start, goal = (int(np.argmin(np.hypot(*(positions(city) - p).T))) for p in (a, b))
    waiting, done = [(0.0, start)], set()
    while waiting:
        walked_m, node = heapq.heappop(waiting)
        if node == goal:
            return walked_m
        if node not in done:
            done.add(node)
            for link in city.graph.links[city.graph.links["start"] == node]:
                heapq.heappush(waiting, (walked_m + link["length_m"], int(link["end"])))
    return math.inf


def assert_sound(city):
    """What every bake promises, checked without the bake's own geometry."""
    nodes, links, xy = city.graph.nodes, city.graph.links, positions(city)
    assert links["length_m"].min() > 0
    assert (links["start"][links["back"]] == links["end"]).all()
    for points in (xy, city.buildings.points, city.areas.points, city.lines.points):
        assert (points * 64 == np.rint(points * 64)).all()
    _assert_walkers_keep_clear(city)
    _assert_links_lie_on_lines(city)
    footprints = np.array(city.footprints(), object)
    assert shapely.is_valid(footprints).all()
    doors = shapely.points(np.column_stack([city.doors["x"], city.doors["y"]]))
    outlines = shapely.boundary(footprints[city.doors["building"]])
    assert (shapely.distance(doors, outlines) < 0.02).all()
    assert (shapely.distance(doors, shapely.points(xy[city.doors["node"]])) < 2).all()
    assert all(tuple(xy[place.node]) == (place.x, place.y) for place in city.places)
    assert 0 in nodes["component"][(xy == city.start).all(axis=1)]


def _assert_walkers_keep_clear(city):
    solids = shapely.STRtree([*city.footprints(), *shapely.get_parts(areas(city, Surface.WATER))])
    room_m, links = city.graph.nodes["room_m"], city.graph.links
    assert not solids.query(link_lines(city)[links["level"] == 0], "intersects").size
    roomy = links[(links["level"] == 0) & (room_m[links["start"]] + room_m[links["end"]] > 0)]
    angle = np.random.default_rng(1).uniform(0, 2 * math.pi, len(room_m))
    strayed = positions(city) + np.column_stack([np.cos(angle), np.sin(angle)]) * room_m[:, None]
    walks = shapely.linestrings(np.stack([strayed[roomy["start"]], strayed[roomy["end"]]], axis=1))
    assert not solids.query(walks, "dwithin", 0.299).size


def _assert_links_lie_on_lines(city):
    rows, links = city.lines.rows, city.graph.links
    lines = np.array([shapely.LineString(city.lines.rings(i)[0]) for i in range(len(rows))])
    middles = shapely.centroid(link_lines(city))
    link, line = shapely.STRtree(lines).query(middles, "dwithin", 2.0)
    on = shapely.distance(middles[link], lines[line]) <= rows["width_m"][line] / 2
    on &= (rows["level"][line] == links["level"][link]) & (rows["surface"][line] < Surface.WATER)
    assert len(np.unique(link[on])) == len(links)
