import math

import pytest
import shapely

from tests.vw_runtime.city.bake.plans import Plan, areas, assert_sound, street, walk_m
from vw_runtime.city.model import Surface


def built_m2(city):
    return math.fsum(footprint.area for footprint in city.footprints())


def test_a_multipolygon_is_assembled_from_loose_ways_with_its_courtyard():
    plan = street()
    outer = [plan.way((0, 10), (40, 10), (40, 50)), plan.way((0, 10), (0, 50), (40, 50))]
    plan.multipolygon(outer, [plan.box(10, 20, 30, 40)], building="yes")
    assert built_m2(plan.bake()) == 1600 - 400


def test_a_clipped_outline_is_closed_and_a_crossed_one_mended():
    plan = street()
    plan.way((0, 10), (20, 10), (20, 30), None, (0, 30), (0, 10), building="yes")
    plan.way((40, 10), (60, 30), (60, 10), (40, 30), (40, 10), building="yes")
    city = plan.bake()
    assert built_m2(city) == 400 + 200
    assert_sound(city)


def test_overlapping_buildings_share_no_ground():
    plan = street()
    plan.box(0, 10, 30, 30, building="yes")
    plan.box(20, 10, 40, 30, building="yes")
    plan.box(5, 15, 10, 20, building="yes")
    assert sorted(footprint.area for footprint in plan.bake().footprints()) == [200, 600]


@pytest.mark.parametrize(
    "tags",
    [{"building": "roof"}, {"location": "underground"}, {"building__min_level": 2}, {"layer": -1}],
)
def test_roofs_and_cellars_block_nothing(tags):
    plan = street()
    plan.box(0, 10, 30, 30, **{"building": "yes", **tags})
    assert plan.bake().footprints() == []


@pytest.mark.parametrize(("tags", "open_"), [({"tunnel": "building_passage"}, True), ({}, False)])
def test_only_a_tagged_passage_takes_a_path_through_a_building(tags, open_):
    plan = Plan()
    plan.box(-15, -60, 15, 60, building="yes")
    plan.way((-100, 0), (-15, 0), highway="footway")
    plan.way((-15, 0), (15, 0), highway="footway", **tags)
    plan.way((15, 0), (100, 0), highway="footway")
    city = plan.bake()
    assert walk_m(city, (-100, 0), (100, 0)) == (200 if open_ else math.inf)
    assert len(city.footprints()) == (2 if open_ else 1)
    assert_sound(city)


def test_a_path_that_clips_a_corner_is_not_broken():
    plan = street(highway="footway")
    plan.way((0, -0.5), (20, 20), (-20, 20), (0, -0.5), building="yes")
    city = plan.bake()
    assert walk_m(city, (-100, 0), (100, 0)) == 200
    assert_sound(city)


@pytest.mark.parametrize(("tags", "crosses"), [({"bridge": "yes"}, True), ({}, False)])
@pytest.mark.parametrize("banks", [True, False])
def test_a_path_crosses_a_river_only_by_a_bridge_even_one_drawn_short(tags, crosses, banks):
    plan = Plan()
    plan.way((0, -100), (0, 100), waterway="river", width=40)
    if banks:
        plan.box(-20, -100, 20, 100, natural="water")
    plan.way((-100, 0), (-15, 0), highway="footway")
    plan.way((-15, 0), (15, 0), highway="footway", **tags)
    plan.way((15, 0), (100, 0), highway="footway")
    city = plan.bake()
    assert walk_m(city, (-100, 0), (100, 0)) == (200 if crosses else math.inf)
    assert_sound(city)


@pytest.mark.parametrize("east_end", [(100, -30), (90, -30)])
def test_the_sea_lies_to_the_right_of_the_coastline_even_if_that_is_clipped(east_end):
    plan = street()
    plan.way((-100, -30), east_end, natural="coastline")
    plan.box(-10, -80, 10, -60, natural="coastline")
    plan.node((0, -100))
    sea = areas(plan.bake(), Surface.WATER)
    assert shapely.contains_xy(sea, [50, 50, 0], [-50, -20, -70]).tolist() == [True, False, False]


def test_a_fence_has_a_gate_where_a_path_crosses_it():
    plan = street(highway="footway")
    plan.way((10, -30), (10, 30), barrier="fence")
    lines = plan.bake().lines
    fences = [lines.rings(i)[0] for i in range(len(lines)) if "barrier" in lines.tags[i]]
    assert shapely.MultiLineString(fences).distance(shapely.Point(10, 0)) == 0.75
