import math

import pytest

from tests.vw_runtime.city.bake.plans import Plan, assert_sound, links_across, street, walk_m
from vw_runtime.city.model import Surface

NORTH_SIDE, SOUTH_SIDE = ((41, 0.5), (41, 20)), ((41, -0.5), (41, -20))


def surfaces_across(city, a, b):
    return links_across(city, a, b)["surface"].tolist()


def test_a_bare_street_gets_a_pavement_on_each_side_and_nobody_on_its_centre_line():
    city = street().bake()
    assert surfaces_across(city, (41, -20), (41, 20)) == [Surface.PAVEMENT] * 2
    assert surfaces_across(city, (41, -3), (41, 3)) == []
    assert_sound(city)


@pytest.mark.parametrize(
    ("tags", "north", "south"),
    [
        ({"sidewalk": "left"}, 1, 0),
        ({"sidewalk": "right"}, 0, 1),
        ({"sidewalk__left": "separate"}, 0, 1),
        ({"sidewalk": "both", "foot": "no"}, 1, 1),
    ],
)
def test_sidewalk_tags_choose_the_sides(tags, north, south):
    city = street(**tags).bake()
    assert len(links_across(city, *NORTH_SIDE)) == north
    assert len(links_across(city, *SOUTH_SIDE)) == south


def test_a_pavement_drawn_as_its_own_way_is_not_doubled_even_if_nothing_says_so():
    plan = street()
    plan.way((-100, 8), (100, 8), highway="footway")
    city = plan.bake()
    assert surfaces_across(city, *NORTH_SIDE) == [Surface.FOOTWAY]
    assert surfaces_across(city, *SOUTH_SIDE) == [Surface.PAVEMENT]
    assert city.report.connected_share == 1


@pytest.mark.parametrize(
    "tags", [{"highway": "service"}, {"highway": "living_street"}, {"sidewalk": "no"}]
)
def test_shared_streets_are_walked_along_their_middle(tags):
    assert surfaces_across(street(**tags).bake(), (41, -20), (41, 20)) == [Surface.ROAD]


def test_a_junction_gets_a_crossing_on_every_arm():
    plan = street()
    plan.way((0, -100), (0, 0), (0, 100), highway="residential")
    city = plan.bake()
    for arm in ((20, 0), (-20, 0), (0, 20), (0, -20)):
        assert surfaces_across(city, (0, 0), arm) == [Surface.CROSSING]
    assert walk_m(city, (4, 4), (-4, -4)) < 40


def test_a_mapped_crossing_node_becomes_a_crossing():
    plan = Plan()
    plan.node((20, 0), highway="crossing")
    plan.way((-60, 0), (20, 0), (60, 0), highway="primary")
    city = plan.bake()
    assert surfaces_across(city, (-50, 0), (50, 0)) == [Surface.CROSSING]
    assert surfaces_across(city, (19, 0), (21, 0)) == [Surface.CROSSING]


def test_a_path_drawn_to_the_centre_line_stops_at_the_pavement():
    plan = Plan()
    plan.way((-60, 0), (0, 0), (60, 0), highway="residential")
    plan.way((0, 0), (0, 80), highway="footway")
    city = plan.bake()
    assert surfaces_across(city, (-5, 2), (5, 2)) == []
    assert walk_m(city, (0, 80), (60, 4)) < 145


def test_a_dual_carriageway_has_no_pavements_in_its_median():
    plan = Plan()
    plan.way((-100, -8), (100, -8), highway="primary", oneway="yes")
    plan.way((100, 8), (-100, 8), highway="primary", oneway="yes")
    city = plan.bake()
    assert len(links_across(city, (41, -30), (41, 30))) == 2
    assert len(links_across(city, (41, -8), (41, 8))) == 0


@pytest.mark.parametrize("turn", [1, -1])
def test_nobody_walks_on_a_roundabout_whichever_way_it_turns(turn):
    angles = [turn * math.pi * step / 8 for step in range(16)]
    ring = [(round(12 * math.cos(a)), round(12 * math.sin(a))) for a in angles]
    plan = Plan()
    plan.way(*ring, ring[0], highway="tertiary", junction="roundabout")
    for x, y in ring[::4]:
        plan.way((x, y), (8 * x, 8 * y), highway="tertiary")
    city = plan.bake()
    assert len(links_across(city, (-8, -8), (8, 8))) == 0
    assert city.report.connected_share == 1


def test_pavements_squeeze_past_buildings_that_stand_close_to_the_street():
    plan = street()
    plan.box(-20, 3.5, 20, 20, building="yes")
    city = plan.bake()
    assert walk_m(city, (-20, 4), (20, 4)) < 46
    assert city.footprints()[0].area == 40 * 16.5
    assert_sound(city)


def test_a_square_can_be_crossed():
    plan = Plan()
    plan.box(-40, -40, 40, 40, highway="pedestrian", area="yes")
    assert walk_m(plan.bake(), (-40, -40), (40, 40)) < 125


@pytest.mark.parametrize(("between", "connected"), [({}, True), ({"barrier": "wall"}, False)])
def test_a_path_that_stops_just_short_is_joined_unless_a_wall_is_in_the_way(between, connected):
    plan = street(highway="footway")
    plan.way((0, 3), (0, 80), highway="footway")
    plan.way((-100, 2), (100, 2), **between)
    report = plan.bake().report
    assert (report.connected_share == 1) == connected
    assert [island.length_m for island in report.longest_islands] == ([] if connected else [77])


@pytest.mark.parametrize(
    ("tags", "width_m"),
    [({"width": "7,5"}, 7.5), ({"lanes": 4}, 12), ({"width": "25'"}, 7.625), ({"width": "?"}, 6)],
)
def test_a_road_is_a_line_with_its_width_and_the_tags_that_traffic_needs(tags, width_m):
    lines = street(maxspeed=30, source="survey", **tags).bake().lines
    assert lines.rows["surface"][0] == Surface.ROAD
    assert lines.rows["width_m"][0] == width_m
    assert lines.tags[0]["maxspeed"] == "30"
    assert "source" not in lines.tags[0]


def test_stray_capitals_and_spaces_are_ignored_in_keywords_and_kept_in_names():
    untidy = street(highway="Residential ", sidewalk=" LEFT", name="High Street").bake()
    assert surfaces_across(untidy, *NORTH_SIDE) == [Surface.PAVEMENT]
    assert surfaces_across(untidy, *SOUTH_SIDE) == []
    assert {"highway": "residential", "name": "High Street"} in untidy.lines.tags
