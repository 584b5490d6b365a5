"""The soak's judge of traffic can fail, and does not fail the innocent."""

import numpy as np
import pytest
import shapely
from shapely import affinity

from soak.traffic import _Streets, overlapping, struck
from tests.roads import RoadMap
from vw_runtime.entities.views import RAW_POSE


def poses(*rows):
    table = np.zeros(len(rows), RAW_POSE)
    for pose, row in zip(table, rows, strict=True):
        for column, value in ({"length": 4.5, "width": 1.8, "speed": 5} | row).items():
            pose[column] = value
    return table


def test_it_finds_the_overlaps_that_shapely_finds():
    chance = np.random.default_rng(1)
    table = poses(*({"length": chance.choice([4.5, 12])} for _ in range(80)))
    table["x"], table["y"], table["heading"] = chance.random((3, 80)) * [[70], [70], [360]]
    bodies = [
        affinity.rotate(shapely.box(x - long / 2, y - 0.9, x + long / 2, y + 0.9), heading)
        for x, y, long, heading in table[["x", "y", "length", "heading"]].tolist()
    ]

    def pairs(shapes):
        found = shapely.STRtree(shapes).query(shapes, "intersects").T.tolist()
        return {(first, second) for first, second in found if first < second}

    deep = pairs(shapely.buffer(bodies, -0.05))
    assert len(deep) > 20
    assert deep <= set(overlapping(table)) <= pairs(bodies)


def test_a_bridge_and_the_street_below_do_not_meet():
    assert overlapping(poses({}, {"level": 1})) == []


def test_only_a_moving_vehicle_strikes_someone():
    people = poses({"x": 0.5, "y": 2}, {"x": 2, "y": 0.5}, {"x": 50})
    assert struck(poses({"x": 50, "speed": 0}, {"heading": 90}), people) == [(1, 0)]


@pytest.mark.parametrize(("side", "kerb"), [("right", -1.5), ("left", 1.5)])
def test_it_knows_the_wrong_side_and_the_wrong_way(side, kerb):
    town = RoadMap()
    town.way((-100, 0), (100, 0))
    town.way((-100, 60), (100, 60), oneway="yes")
    cars = poses({"y": kerb}, {"y": -kerb}, {"y": 60}, {"y": 60, "heading": 180}, {"y": 30})
    by_a_road, lawful = _Streets(town.city(side)).judge(cars)
    assert by_a_road.tolist() == [True, True, True, True, False]
    assert lawful.tolist() == [True, False, True, False, False]
