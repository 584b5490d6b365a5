"""Reads OSM JSON as Overpass and the main API write it, with or without `out geom`."""

from typing import Any

import orjson

from vw_runtime.city.mapdata import Member, Relation, Way
from vw_runtime.city.osm.elements import Elements, refuse_if_failed
from vw_runtime.core.errors import InputError


def read_json(content: bytes) -> Elements:
    try:
        document = orjson.loads(content)
    except orjson.JSONDecodeError as error:
        raise InputError(
            f"line {error.lineno}: the JSON is damaged or cut short; download it again"
        ) from error
    if not isinstance(document.get("elements"), list):
        kind = "GeoJSON" if "features" in document else "JSON with no list of elements"
        raise InputError(f"this is {kind}, not OSM data; export the area as raw OSM data")
    refuse_if_failed(str(document.get("remark", "")))
    elements = Elements()
    for index, item in enumerate(document["elements"]):
        try:
            _add(elements, item)
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
            raise InputError(
                f"elements[{index}] is not an OSM element ({cause}); export the map again"
            ) from error
    return elements


def _add(elements: Elements, item: dict[str, Any]) -> None:
    number = int(item["id"])
    tags = {key: str(value) for key, value in item.get("tags", {}).items() if value is not None}
    kind = item["type"].strip().lower()
    if kind == "node" and "lat" in item:
        elements.add_node(number, float(item["lat"]), float(item["lon"]), tags)
    elif kind == "way":
        elements.add_way(Way(number, tuple(_nodes(elements, item)), tags))
    elif kind == "relation":
        members = []
        for member in item.get("members", ()):
            members.append(Member(member["type"], int(member["ref"]), member.get("role", "")))
            elements.add_member_way(members[-1].id, _nodes(elements, member))
        elements.add_relation(Relation(number, tuple(members), tags))


def _nodes(elements: Elements, way: dict[str, Any]) -> list[int]:
    shape = way.get("geometry", ())
    if "nodes" not in way:
        return [elements.add_unnumbered_node(at["lat"], at["lon"]) for at in shape if at]
    nodes = [int(node) for node in way["nodes"]]
    for node, at in zip(nodes, shape, strict=False):
        if at:
            elements.add_node(node, at["lat"], at["lon"])
    return nodes
