"""Tiny road maps. `.city()` bakes one, and `.write(path)` saves it for a slice's `city.map`.

In `city()`, and in a slice whose centre is `CENTRE`, coordinates are as drawn here.
"""

import math
from xml.sax.saxutils import quoteattr

from vw_runtime.city.bake import bake
from vw_runtime.city.mapdata import MapData, Member, Relation, Way
from vw_runtime.city.projection import to_degrees

CENTRE = (50.0, 10.0)  # Where they drive on the right.


class RoadMap:
    def __init__(self):
        self.data = MapData(origin=CENTRE)
        self._ids = {}

    def node(self, point, **tags):
        node = self._ids.setdefault(point, len(self._ids) + 1)
        self.data.points[node] = point
        if tags:
            self.data.node_tags[node] = tags
        return node

    def way(self, *points, highway="secondary", **tags):
        """In a tag's key, `__` stands for a colon."""
        tags = {key.replace("__", ":"): str(value) for key, value in tags.items()}
        nodes = tuple(self.node(point) for point in points)
        self.data.ways.append(Way(len(self.data.ways) + 1, nodes, {"highway": highway, **tags}))
        return len(self.data.ways)

    def restrict(self, kind, source, via, target):
        """`via` is a point or a way."""
        middle = ("way", via) if isinstance(via, int) else ("node", self.node(via))
        members = (
            Member("way", source, "from"),
            Member(*middle, "via"),
            Member("way", target, "to"),
        )
        tags = {"type": "restriction", "restriction": kind}
        self.data.relations.append(Relation(len(self.data.relations) + 1, members, tags))

    def city(self, drive_on=None):
        self.data.drive_on = drive_on
        return bake(self.data)

    def write(self, path):
        lines = ['<osm version="0.6">']
        for node, point in self.data.points.items():
            lat, lon = to_degrees(CENTRE, *point)
            tags = _xml(self.data.node_tags.get(node, {}))
            lines.append(f'<node id="{node}" lat="{lat:.7f}" lon="{lon:.7f}">{tags}</node>')
        for way in self.data.ways:
            nodes = "".join(f'<nd ref="{node}"/>' for node in way.nodes)
            lines.append(f'<way id="{way.id}">{nodes}{_xml(way.tags)}</way>')
        for each in self.data.relations:
            members = "".join(
                f'<member type="{m.type}" ref="{m.id}" role="{m.role}"/>' for m in each.members
            )
            lines.append(f'<relation id="{each.id}">{members}{_xml(each.tags)}</relation>')
        path.write_text("\n".join([*lines, "</osm>"]), encoding="utf-8")
        return path


def _xml(tags):
    return "".join(f"<tag k={quoteattr(key)} v={quoteattr(value)}/>" for key, value in tags.items())


def circle(radius_m, count):
    """Anticlockwise from the east, and closed."""
    angles = [math.tau * (step % count) / count for step in range(count + 1)]
    return [(round(radius_m * math.cos(a), 3), round(radius_m * math.sin(a), 3)) for a in angles]


def ring(length_m=230, lanes=1, km_per_hour=50):
    """A one-way loop round the origin."""
    plan = RoadMap()
    plan.way(*circle(length_m / math.tau, 72), oneway="yes", lanes=lanes, maxspeed=km_per_hour)
    return plan


def straight(length_m=400, lanes=1, km_per_hour=50, one_way=False, crossing=None):
    """West to east between portals. `crossing`, at the origin, is "marked" or "traffic_signals"."""
    plan = RoadMap()
    tags = {"oneway": "yes", "lanes": lanes} if one_way else {"lanes": 2 * lanes}
    points = (-length_m / 2, 0), (0, 0), (length_m / 2, 0)
    plan.way(*points, maxspeed=km_per_hour, name="High Street", **tags)
    if crossing:
        plan.node((0, 0), highway="crossing", crossing=crossing)
    return plan


def crossroads(signals=False, lanes=1, arm_m=150, km_per_hour=50):
    """Four two-way arms that end in portals. High Street, west to east, outranks Mill Lane."""
    plan = RoadMap()
    tags = {"lanes": 2 * lanes, "maxspeed": km_per_hour}
    plan.way((-arm_m, 0), (0, 0), (arm_m, 0), name="High Street", **tags)
    plan.way((0, -arm_m), (0, 0), (0, arm_m), highway="tertiary", name="Mill Lane", **tags)
    if signals:
        plan.node((0, 0), highway="traffic_signals")
    return plan


def roundabout(radius_m=20, lanes=1, arm_m=150):
    """Anticlockwise, with four two-way arms that end in portals."""
    plan = RoadMap()
    rim = circle(radius_m, 24)
    plan.way(*rim, junction="roundabout", lanes=lanes, maxspeed=30)
    for inner, outer in zip(rim[:-1:6], circle(arm_m, 4), strict=False):
        plan.way(inner, outer, lanes=2, maxspeed=50)
    return plan
