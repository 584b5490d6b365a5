"""How large a map, a sketch or a feed may be: docs/limits.md, as code."""

MOST_MAP_BYTES = 1 << 30  # Once it is decompressed.
MOST_PBF_BYTES = 256 << 20  # About 25 million nodes.
WIDEST_CITY_M = 50_000.0
WIDEST_BUILDING_M = 5_000.0
MOST_SKETCH_POINTS = 100_000
MOST_TABLE_BYTES = 8 << 30  # Of one file of a feed, unzipped.
MOST_DEPARTURES = 1_000_000  # Of the trips that touch the map, on all the days of a run.

CUT_IT_DOWN = "cut out the part that you need, as with `osmium extract --bbox`"
