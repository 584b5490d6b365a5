"""Kinds of ground that hill towns, stations and motorway junctions have."""

import math

import numpy as np
import pytest
import shapely

from tests.vw_runtime.city.bake.plans import (
    Plan,
    assert_sound,
    link_lines,
    links_across,
    street,
    walk_m,
)
from vw_runtime.city.model import Surface
from vw_runtime.core.errors import InputError


def sound(plan):
    city = plan.bake()
    assert_sound(city)
    return city


def terraces():
    """Two paths, too far apart for any gap to be closed."""
    plan = street(highway="footway")
    plan.way((-100, 80), (0, 80), (100, 80), highway="footway")
    return plan


@pytest.mark.parametrize(
    "tags",
    [
        {"highway": "elevator"},
        {"highway": "footway", "tunnel": "avalanche_protector"},
        {"highway": "footway", "tunnel": "yes", "indoor": "yes"},
        {"highway": "corridor", "tunnel": "yes"},
        {"highway": "steps", "conveying": "yes", "tunnel": "yes", "level": "-1;0"},
    ],
)
def test_lifts_galleries_and_public_tunnels_join_terraces(tags):
    plan = terraces()
    plan.way((0, 0), (0, 80), **tags)
    assert walk_m(sound(plan), (100, 0), (100, 80)) == 280


def test_switchback_steps_are_walked_flight_by_flight():
    plan = terraces()
    flights = [(12 * (turn % 2), 4 * turn) for turn in range(21)]
    plan.way(*flights, highway="steps")
    assert walk_m(sound(plan), (0, 0), (0, 80)) == pytest.approx(20 * math.hypot(12, 4))


@pytest.mark.parametrize("beyond", [{"bridge": "yes"}, {"tunnel": "yes"}])
def test_a_path_reaches_a_bridge_or_tunnel_that_starts_inside_a_lift_house(beyond):
    plan = terraces()
    plan.box(-5, 25, 5, 35, building="yes")
    plan.way((0, 0), (0, 30), highway="footway")
    plan.node((0, 30), highway="elevator")
    plan.way((0, 30), (0, 80), highway="footway", **beyond)
    assert walk_m(sound(plan), (100, 0), (100, 80)) == 280


@pytest.mark.parametrize("highway", ["footway", "service", "residential"])
def test_a_way_passes_under_a_building_on_a_higher_layer(highway):
    plan = street(highway=highway)
    plan.box(-20, -60, 20, 60, building="yes", layer=1)
    city = sound(plan)
    assert walk_m(city, (-100, 0), (100, 0)) < 220
    assert len(city.buildings) == 2


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"tunnel": "yes"}, {"tunnel": "yes"}),
        ({"tunnel": "yes", "layer": 1}, {"tunnel": "yes", "layer": -1}),
        ({"bridge": "yes", "layer": -1}, {"bridge": "yes", "layer": 1}),
        ({"bridge": "yes", "layer": 6}, {"bridge": "yes", "layer": 7}),
    ],
)
def test_tunnels_or_bridges_that_cross_with_no_shared_node_stay_apart(first, second):
    plan = Plan()
    for flip, tags in ((1, first), (-1, second)):
        a, b, c, d = ((along, 0)[::flip] for along in (-150, -50, 50, 150))
        plan.way(a, b, highway="footway")
        plan.way(b, c, highway="footway", **tags)
        plan.way(c, d, highway="footway")
    city = sound(plan)
    assert walk_m(city, (-150, 0), (150, 0)) == walk_m(city, (0, -150), (0, 150)) == 300
    assert walk_m(city, (-150, 0), (0, 150)) == math.inf


def test_no_gap_is_closed_over_a_cliff():
    plan = street(highway="footway")
    plan.way((-60, 15), (60, 15), highway="footway")
    assert walk_m(plan.bake(), (-100, 0), (60, 15)) < math.inf
    plan.way((-150, 8), (150, 8), natural="cliff")
    assert walk_m(sound(plan), (-100, 0), (60, 15)) == math.inf


@pytest.mark.parametrize("width_m", [2.5, 8])
def test_steps_from_a_subway_reach_an_island_platform(width_m):
    plan = street(highway="footway")
    plan.box(-60, 40 - width_m / 2, 60, 40 + width_m / 2, railway="platform")
    for y in (33, 47):
        plan.way((-200, y), (200, y), railway="rail")
    plan.way((0, 0), (0, 40), highway="footway", tunnel="yes")
    plan.way((0, 40), (10, 40), highway="steps", tunnel="yes")
    city = sound(plan)
    assert len(links_across(city, (40, 35), (40, 45)))
    assert walk_m(city, (100, 0), (58, 40)) < 220


def test_steps_reach_a_square_on_a_deck():
    plan = street(highway="footway")
    plan.way(
        *[(0, 40), (30, 40), (30, 80), (-30, 80), (-30, 40), (0, 40)],
        highway="pedestrian",
        area="yes",
        bridge="yes",
    )
    plan.way((0, 0), (0, 40), highway="steps")
    city = sound(plan)
    assert len(links_across(city, (-40, 70), (40, 70)))
    assert walk_m(city, (0, 0), (28, 78)) < 110


def test_a_broad_square_can_be_crossed_nearly_straight_in_any_direction():
    plan = Plan()
    plan.box(0, 0, 120, 90, highway="pedestrian", area="yes")
    city = sound(plan)
    nodes = city.graph.nodes
    spots = np.column_stack([nodes["x"], nodes["y"]])
    pairs = np.random.default_rng(2).choice(spots, (40, 2))
    detours = [walk_m(city, a, b) / math.dist(a, b) for a, b in pairs if math.dist(a, b) > 30]
    assert np.mean(detours) < 1.12
    middle = shapely.points(np.mgrid[10:111:5, 10:81:5].reshape(2, -1).T)
    assert shapely.distance(middle, shapely.multilinestrings(link_lines(city))).max() < 7


def test_a_pavement_carries_on_over_the_mouth_of_a_slip_road():
    plan = street(highway="primary")
    plan.way((0, 0), (90, 18), (200, 120), highway="motorway_link", oneway="yes")
    city = sound(plan)
    assert walk_m(city, (-60, 6), (95, 6)) < 1.02 * 200
    assert all(len(links_across(city, (x, 3), (x, 8))) for x in range(-50, 90, 10))


def test_a_wide_street_s_crossing_does_not_cover_those_beside_it():
    plan = street(highway="secondary")
    plan.way((0, -60), (0, 0), (0, 60), highway="pedestrian", width=16)
    for x in (-6, 6):
        plan.way((x, -5.25), (x, 5.25), highway="footway", footway="crossing")
    city = sound(plan)
    rows = city.lines.rows
    zebras = [
        shapely.LineString(city.lines.rings(i)[0]).buffer(rows["width_m"][i] / 2, cap_style="flat")
        for i in np.flatnonzero(rows["surface"] == Surface.CROSSING)
    ]
    assert shapely.area(zebras).sum() == pytest.approx(shapely.union_all(zebras).area, rel=0.02)
    assert max(zebra.bounds[3] for zebra in zebras) < 8


def test_a_one_way_lane_with_no_pavements_is_walked_along():
    plan = terraces()
    plan.way((0, 0), (0, 80), highway="residential", oneway="yes", sidewalk="no")
    assert walk_m(sound(plan), (100, 0), (100, 80)) == 280


def test_a_map_of_motorways_is_refused_as_that():
    with pytest.raises(InputError, match="only motorways"):
        street(highway="motorway").bake()
