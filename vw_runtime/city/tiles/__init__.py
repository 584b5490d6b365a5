"""The navmesh's tiles. `format`, `borders` and `changes` need no shapely; the rest builds tiles."""
