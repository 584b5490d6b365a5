"""Collects a town's nodes, ways and relations. Ways that pass through one point share its node."""

from collections.abc import Sequence

import attrs
import shapely

from vw_runtime.city.mapdata import MapData, Member, Relation, Tags, Way
from vw_runtime.city.town.geometry import Point, outline, snap


@attrs.define
class Draft:
    mirrored: bool  # East for west.
    data: MapData = attrs.Factory(MapData)
    _ids: dict[Point, int] = attrs.Factory(dict)

    def node(self, point: Point, tags: Tags | None = None) -> int:
        x, y = point = snap(point)
        node = self._ids.setdefault(point, len(self._ids) + 1)
        self.data.points[node] = (0.0 - x if self.mirrored else x, y)
        if tags:
            self.data.node_tags.setdefault(node, {}).update(tags)
        return node

    def way(self, points: Sequence[Point], tags: Tags) -> int:
        nodes = tuple(self.node(point) for point in points)
        self.data.ways.append(Way(len(self.data.ways) + 1, nodes, dict(tags)))
        return len(self.data.ways)

    def ring(self, points: Sequence[Point], tags: Tags) -> int:
        """A closed way that turns the same way as `points`, mirrored or not."""
        closed = [*points, points[0]]
        return self.way(closed[::-1] if self.mirrored else closed, tags)

    def area(self, polygon: shapely.Polygon, tags: Tags) -> None:
        holes = sorted(outline(ring) for ring in polygon.interiors)
        if holes:
            self.multipolygon(outline(polygon.exterior), holes, tags)
        else:
            self.ring(outline(polygon.exterior), tags)

    def multipolygon(self, outer: list[Point], holes: list[list[Point]], tags: Tags) -> None:
        members = (
            Member("way", self.ring(outer, {}), "outer"),
            *(Member("way", self.ring(hole, {}), "inner") for hole in holes),
        )
        relations = self.data.relations
        relations.append(Relation(len(relations) + 1, members, {"type": "multipolygon", **tags}))
