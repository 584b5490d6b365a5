"""Reads OpenStreetMap data in any of its usual forms into `MapData`."""

from vw_runtime.city.osm.reading import read_map

__all__ = ["read_map"]
