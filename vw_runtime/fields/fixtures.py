"""The parts of a map that shape a field: cover from the rain, and pleasant places."""

from typing import NamedTuple

import numpy as np

from vw_runtime.city.model import City, Surface
from vw_runtime.city.tiles.format import ranges
from vw_runtime.core.jit import Ints, Table
from vw_runtime.fields.kinds import FIXTURE, FIXTURE_CELL_M, Field, bucket_of

COVER_M = {"shelter": 3.0, "bus_stop": 2.5, "tram_stop": 2.5, "station": 4.0}
AWNING_M = dict.fromkeys(("shop", "cafe", "restaurant", "pub", "hotel", "venue", "office"), 3.6)
_PASSAGES = ("building_passage", "passage")
_PLEASANT_M = 12.0


class Fixtures(NamedTuple):
    each: Table  # Once each; `bucketed` has one again for every cell that it reaches.
    bucketed: Table
    first: Ints

    def on(self, field: Field, value: float) -> Field:
        """The field, with this value at each fixture."""
        return field._replace(fixture_value=value, fixtures=self.bucketed, first_fixture=self.first)


def indexed(fixtures: Table) -> Fixtures:
    spans = []
    for axis in "xy":
        ends, reach_m = (fixtures[axis], fixtures[f"to_{axis}"]), fixtures["radius_m"]
        low = np.floor((np.minimum(*ends) - reach_m) / FIXTURE_CELL_M).astype(np.int64)
        high = np.floor((np.maximum(*ends) + reach_m) / FIXTURE_CELL_M).astype(np.int64)
        spans.append((low, high - low + 1))
    (west, columns), (south, rows) = spans
    counts = columns * rows
    which = np.repeat(np.arange(len(fixtures)), counts)
    step = ranges(np.zeros_like(counts), counts)
    count = len(which) + 1
    column, row = west[which] + step % columns[which], south[which] + step // columns[which]
    buckets = np.asarray(bucket_of(column, row, count))
    first = np.zeros(count + 1, np.int64)
    first[1:] = np.cumsum(np.bincount(buckets, minlength=count))
    return Fixtures(fixtures, fixtures[which[np.argsort(buckets, kind="stable")]], first)


def cover(city: City) -> Fixtures:
    """Covered ways, shelters, stops and shop awnings. Get it by `city.derived(cover)`."""
    found: list[tuple[float, ...]] = []
    reach_m = COVER_M | AWNING_M
    for place in city.places:
        if place.kind in reach_m and place.level == 0:
            found.append((place.x, place.y, place.x, place.y, reach_m[place.kind], 0))
    for index, tags in enumerate(city.lines.tags):
        covered = tags.get("covered", "no") != "no" or tags.get("tunnel") in _PASSAGES
        if covered and "highway" in tags and city.lines.rows["level"][index] == 0:
            half_m = max(float(city.lines.rows["width_m"][index]) / 2.0, 1.0)
            points = city.lines.rings(index)[0].tolist()
            found += [(*points[i], *points[i + 1], half_m, 0) for i in range(len(points) - 1)]
    return indexed(np.array(found, FIXTURE))


def pleasant_places(city: City) -> Fixtures:
    """The ways through public parks and beside water. Get it by `city.derived(pleasant_places)`."""
    nodes, links = city.graph.nodes, city.graph.links
    links = links[(links["start"] < links["end"]) & (links["level"] == 0)]
    links = links[~np.isin(links["surface"], (Surface.ROAD, Surface.CROSSING))]
    strips = np.zeros(len(links), FIXTURE)
    for axis in "xy":
        strips[axis], strips[f"to_{axis}"] = nodes[axis][links["start"]], nodes[axis][links["end"]]
    x, y = (strips["x"] + strips["to_x"]) / 2.0, (strips["y"] + strips["to_y"]) / 2.0
    strips["radius_m"], chosen = nodes["room_m"][links["start"]] + 2.0, np.zeros(len(links), bool)
    for index, tags in enumerate(city.areas.tags):
        if tags.get("access") in ("private", "no"):
            continue
        if tags.get("leisure") in ("park", "common", "garden", "playground"):
            chosen |= _inside(city.areas.rings(index), x, y)
        elif city.areas.rows["surface"][index] == Surface.WATER:
            rings = city.areas.rings(index)
            for east, north in ((1, 0), (0, 1), (-1, 0), (0, -1)):
                chosen |= _inside(rings, x + east * _PLEASANT_M, y + north * _PLEASANT_M)
    return indexed(strips[chosen])


def _inside(rings: list[Table], x: Table, y: Table) -> Table:
    (west, south), (east, north) = rings[0].min(axis=0), rings[0].max(axis=0)
    near = np.flatnonzero((x >= west) & (x <= east) & (y >= south) & (y <= north))
    inside, near_x, near_y = np.zeros(len(x), bool), x[near], y[near]
    for ring in rings if len(near) else ():
        for (x0, y0), (x1, y1) in zip(ring[:-1].tolist(), ring[1:].tolist(), strict=True):
            if y0 != y1:
                spans = (y0 > near_y) != (y1 > near_y)
                inside[near] ^= spans & (near_x < x0 + (near_y - y0) * (x1 - x0) / (y1 - y0))
    return inside
