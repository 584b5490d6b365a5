import math

import pytest

from tests.vw_runtime.city.bake.plans import Plan, assert_sound, links_across, street, walk_m


def flyover(highway, **middle):
    plan = street(highway="footway")
    plan.way((0, -150), (0, -40), highway=highway)
    plan.way((0, -40), (0, 40), highway=highway, **middle)
    plan.way((0, 40), (0, 150), highway=highway)
    return plan.bake()


@pytest.mark.parametrize("highway", ["footway", "residential"])
@pytest.mark.parametrize(
    ("tags", "level"),
    [({"bridge": "yes"}, 1), ({"tunnel": "yes", "layer": -2}, -2), ({"layer": 1}, 1)],
)
def test_a_bridge_or_tunnel_joins_its_own_street_and_never_what_it_crosses(highway, tags, level):
    city = flyover(highway, **tags)
    assert set(links_across(city, (-20, 11), (20, 11))["level"]) == {level}
    assert walk_m(city, (4, -150), (4, 150)) < 320
    assert walk_m(city, (4, -150), (100, 0)) == math.inf
    assert_sound(city)


def test_ways_that_cross_on_one_level_are_joined_without_a_shared_node():
    assert walk_m(flyover("footway"), (0, -150), (100, 0)) == 250


def test_a_layer_that_crosses_nothing_stays_on_the_ground():
    assert set(street(layer=1).bake().graph.links["level"]) == {0}


def test_steps_up_to_a_road_bridge_reach_its_pavement():
    plan = Plan()
    plan.way((-100, 0), (0, 0), (100, 0), highway="primary", bridge="yes")
    plan.way((0, 0), (0, 60), highway="steps")
    assert walk_m(plan.bake(), (0, 60), (100, 5)) < 170


def test_indoor_ways_and_tunnels_with_no_way_in_are_left_out_and_reported():
    plan = street()
    plan.way((0, -50), (0, 50), highway="footway", indoor="yes")
    plan.way((20, -50), (20, 50), highway="footway", level=-1)
    city = plan.bake()
    assert len(links_across(city, (-50, 30), (50, 30))) == 0
    assert city.report.skipped["indoor ways"] == 1
    assert city.report.skipped["tunnels and bridges with no way in"] == 1
