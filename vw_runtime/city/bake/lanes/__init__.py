"""Makes the lane graph: streets, then junctions, then room for every body, then the tables."""

from vw_runtime.city.bake.lanes.tables import with_roads

__all__ = ["with_roads"]
