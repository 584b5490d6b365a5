"""Reads the PBF format, and notices where it can that a file was cut short between blocks."""

import osmium

from vw_runtime.city import limits
from vw_runtime.city.mapdata import BUS_ROUTES, Member, Relation, Tags, Way
from vw_runtime.city.osm.elements import Elements
from vw_runtime.core.errors import InputError

_MEMBER_TYPES = {"n": "node", "w": "way", "r": "relation"}
_FULL_BLOCK = 8000  # The usual writers start a new block after this many elements.


def read_pbf(content: bytes) -> Elements:
    if len(content) > limits.MOST_PBF_BYTES:
        raise InputError(
            f"it takes {len(content) >> 20:,} MiB, and a PBF may take "
            f"{limits.MOST_PBF_BYTES >> 20}; {limits.CUT_IT_DOWN}"
        )
    elements = Elements()
    try:
        for item in osmium.FileProcessor(osmium.io.FileBuffer(content, "pbf")):
            if not isinstance(item, osmium.osm.Changeset) and item.visible:
                _add(elements, item)
    except (RuntimeError, ValueError) as error:
        raise InputError(
            f"the PBF data is damaged or cut short ({error}); download it again"
        ) from error
    if _stops_early(elements):
        raise InputError(
            "the PBF data ends before the ways that its nodes belong to, so it was probably "
            "cut short; download it again"
        )
    return elements


def _add(elements: Elements, item: object) -> None:
    if isinstance(item, osmium.osm.Node):
        location = item.location
        if location.valid():
            elements.add_node(item.id, location.lat, location.lon, _tags(item.tags))
    elif isinstance(item, osmium.osm.Way):
        elements.add_way(Way(item.id, tuple(node.ref for node in item.nodes), _tags(item.tags)))
    elif isinstance(item, osmium.osm.Relation):
        tags = _tags(item.tags)
        # Routes have most of a city's members, and a bake uses only those of buses.
        is_idle = tags.get("type") == "route" and tags.get("route") not in BUS_ROUTES
        listed = () if is_idle else item.members
        members = tuple(Member(_MEMBER_TYPES[m.type], m.ref, m.role) for m in listed)
        elements.add_relation(Relation(item.id, members, tags))


def _tags(tags: osmium.osm.TagList) -> Tags:
    return {tag.k: tag.v for tag in tags} if len(tags) else {}


def _stops_early(elements: Elements) -> bool:
    """Nodes come first, then ways, then relations. An untagged node exists only for its way."""
    if elements.relations or len(elements.ways) % _FULL_BLOCK:
        return False
    used = {node for way in elements.ways.values() for node in way.nodes}
    return any(node not in used and node not in elements.node_tags for node in elements.positions)
