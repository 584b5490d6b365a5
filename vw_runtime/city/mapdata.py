"""What a bake starts from: OpenStreetMap's nodes, ways and relations, in metres.

A map file and the generated town both become one of these, so both get the same bake.
"""

import attrs

Tags = dict[str, str]
BUS_ROUTES = ("bus", "trolleybus")  # Values of a relation's `route`.


@attrs.frozen
class Way:
    id: int
    nodes: tuple[int, ...]  # May name nodes that a clipped extract lacks.
    tags: Tags


@attrs.frozen
class Member:
    type: str  # "node", "way" or "relation"
    id: int
    role: str


@attrs.frozen
class Relation:
    id: int
    members: tuple[Member, ...]
    tags: Tags


@attrs.define
class MapData:
    points: dict[int, tuple[float, float]] = attrs.Factory(dict)  # x east, y north
    node_tags: dict[int, Tags] = attrs.Factory(dict)  # Only the nodes that have any.
    ways: list[Way] = attrs.Factory(list)
    relations: list[Relation] = attrs.Factory(list)
    origin: tuple[float, float] | None = None  # Latitude and longitude of (0, 0), if on Earth.
    credit: str = ""
    box: tuple[float, float, float, float] | None = None  # Crop: west, south, east, north.
    radius_m: float | None = None  # Crop to this circle round (0, 0) instead.
    drive_on: str | None = None  # "left" or "right"; else as is usual at the origin.
