"""The nodes, ways and relations of a file, the same whatever its format and order."""

import attrs

from vw_runtime.city.mapdata import Relation, Tags, Way
from vw_runtime.city.projection import is_on_earth
from vw_runtime.core.errors import InputError

UNITS_PER_DEGREE = 10_000_000  # OpenStreetMap's own precision.


@attrs.define
class Elements:
    """Overpass may list an element twice, once without its tags: the tags are kept."""

    positions: dict[int, tuple[int, int]] = attrs.Factory(dict)  # Latitude and longitude, in units.
    node_tags: dict[int, Tags] = attrs.Factory(dict)
    ways: dict[int, Way] = attrs.Factory(dict)
    relations: dict[int, Relation] = attrs.Factory(dict)

    def add_node(self, node: int, lat: float, lon: float, tags: Tags | None = None) -> None:
        if not is_on_earth(lat, lon):
            raise ValueError(f"node {node} is not on Earth (lat {lat}, lon {lon})")
        self.positions[node] = (round(lat * UNITS_PER_DEGREE), round(lon * UNITS_PER_DEGREE))
        if tags:
            self.node_tags[node] = tags

    def add_unnumbered_node(self, lat: float, lon: float) -> int:
        """Overpass gives members' shapes without node ids. Equal positions get equal ids."""
        if not is_on_earth(lat, lon):
            raise ValueError(f"a point is not on Earth (lat {lat}, lon {lon})")
        node = (round((lat + 190) * UNITS_PER_DEGREE) << 32) + round((lon + 180) * UNITS_PER_DEGREE)
        self.add_node(node, lat, lon)
        return node

    def add_way(self, way: Way) -> None:
        if way.nodes and (way.tags or way.id not in self.ways):
            self.ways[way.id] = way

    def add_member_way(self, way: int, nodes: list[int]) -> None:
        self.add_way(Way(way, tuple(nodes), {}))

    def add_relation(self, relation: Relation) -> None:
        if relation.tags or relation.id not in self.relations:
            self.relations[relation.id] = relation


def refuse_if_failed(remark: str) -> None:
    """Overpass reports a timeout only in a remark, after whatever data it had sent."""
    if "error" in remark.casefold():
        raise InputError(
            f"the download is incomplete: Overpass said {' '.join(remark.split())[:200]!r}; "
            "download it again with a smaller area or a longer timeout"
        )
