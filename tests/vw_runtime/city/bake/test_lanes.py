import attrs
import numpy as np
import pytest
import shapely

from tests import lane_checks as checks
from tests.roads import RoadMap, circle, crossroads, ring, roundabout, straight
from vw_runtime.city.bake import bake
from vw_runtime.city.bake.lanes import curves
from vw_runtime.city.bake.lanes.walkers import Zebras
from vw_runtime.city.loading import load_map, load_town
from vw_runtime.city.roads.model import NONE, PORTAL, ROUNDABOUT, SIGNALS
from vw_runtime.city.roads.sides import usual_side
from vw_runtime.city.storage import city_from_bytes, city_to_bytes
from vw_runtime.core.errors import InputError

pytestmark = pytest.mark.rule("T1")

WEST, EAST, SOUTH, NORTH, MIDDLE = (-150, 0), (150, 0), (0, -150), (0, 150), (0, 0)


def street(**tags):
    """With a footway far off, since a map must have something to walk on."""
    plan = RoadMap()
    plan.way(WEST, EAST, **tags)
    plan.way((0, 100), (50, 100), highway="footway")
    return plan


def spot(graph, junction):
    return tuple(round(value) for value in graph.junctions[["x", "y"]][junction].tolist())


def eastward_and_westward(graph, column):
    found = {spot(graph, road["end"]): road[column] for road in graph.roads}
    return found.get(EAST, 0), found.get(WEST, 0)


def turns(graph):
    """By the far ends of the two roads that each joins."""
    roads, lanes = graph.roads, graph.lanes
    return {
        (
            spot(graph, roads["start"][lanes["road"][lane["source"]]]),
            spot(graph, roads["end"][lane["road"]]),
        ): number
        for number, lane in enumerate(lanes)
        if lane["junction"] != NONE
    }


def gives_way(graph, ours, theirs):
    numbers = turns(graph)
    conflicts = checks.rows(graph.conflicts, graph.lanes[numbers[ours]], "conflict")
    (conflict,) = conflicts[conflicts["other"] == numbers[theirs]]
    return bool(conflict["gives_way"])


def four_arms(gap_m=0):
    """Of equal rank. The northern arm starts `gap_m` east of the southern one."""
    plan, east = RoadMap(), (gap_m, 0)
    starts = {WEST: MIDDLE, SOUTH: MIDDLE, EAST: east, NORTH: east}
    ways = {end: plan.way(start, (end[0] / 10, end[1] / 10), end) for end, start in starts.items()}
    return plan, ways | {MIDDLE: gap_m and plan.way(MIDDLE, east)}


@pytest.mark.parametrize(
    ("tags", "lanes"),
    [
        ({}, (1, 1)),
        ({"lanes": 4}, (2, 2)),
        ({"lanes": 3, "lanes__backward": 2}, (1, 2)),
        ({"lanes": "many"}, (1, 1)),
        ({"oneway": "yes", "lanes": 3}, (3, 0)),
        ({"oneway": -1}, (0, 1)),
        ({"highway": "motorway"}, (2, 0)),
        ({"highway": "motorway", "oneway": "no"}, (1, 1)),
        ({"access": "private"}, (0, 0)),
        ({"access": "no", "motorcar": "yes"}, (1, 1)),
        ({"highway": "service", "service": "parking_aisle"}, (0, 0)),
        ({"highway": "residential", "sidewalk": "no"}, (0, 0)),
    ],
)
def test_tags_give_the_lanes_each_way(tags, lanes):
    assert eastward_and_westward(street(**tags).city().roads, "lane_count") == lanes


@pytest.mark.parametrize(
    ("tags", "km_per_hour"),
    [
        ({"maxspeed": 40}, (40, 40)),
        ({"maxspeed": "20 mph"}, (32, 32)),
        ({"maxspeed": "DE:zone30"}, (30, 30)),
        ({"maxspeed__type": "GB:nsl_single"}, (97, 97)),
        ({"maxspeed": 60, "maxspeed__backward": 30}, (60, 30)),
        ({"maxspeed": "signals", "highway": "residential"}, (30, 30)),
    ],
)
def test_tags_give_the_limit(tags, km_per_hour):
    limits = eastward_and_westward(street(**tags).city().roads, "limit_mps")
    assert tuple(round(limit * 3.6) for limit in limits) == km_per_hour


def test_a_road_closed_to_cars_is_kept_for_buses_if_they_may_use_it():
    roads = street(access="no", bus="yes").city().roads.roads
    assert roads[["buses_only", "main"]].tolist() == [(1, 1), (1, 1)]


@pytest.mark.parametrize(("side", "north"), [("left", 1), ("right", -1)])
def test_lanes_run_from_the_kerb_on_the_driving_side(side, north):
    graph = street(lanes=4).city(side).roads
    first, _ = eastward_and_westward(graph, "first_lane")
    assert [checks.points_of(graph, first + i)["y"][0] * north for i in (0, 1)] == [4.5, 1.5]


def test_the_place_gives_the_driving_side():
    left = [(51.6, -3), (53.3, -6.3), (35.7, 139.7), (-33.9, 151.2), (28.6, 77.2), (-1.3, 36.8)]
    left += [(13.75, 100.5), (1.3, 103.8), (-6.2, 106.8), (22.3, 114.2), (-26.2, 28), (26.2, 127.7)]
    right = [(50.95, 1.86), (49.9, 1.08), (60.2, 24.9), (-23.5, -46.6), (35.2, 129.1), (25, 121.5)]
    right += [(16.8, 96.2), (11.6, 104.9), (34.5, 69.2), (-1.95, 30.06), (22.55, 114.1), None]
    assert {usual_side(place) for place in left} == {"left"}
    assert {usual_side(place) for place in right} == {"right"}


def test_a_baked_city_keeps_its_lanes_and_refuses_another_side(tmp_path):
    city = load_map(crossroads().write(tmp_path / "map.osm"), drive_on="left")
    (tmp_path / "baked").write_bytes(city_to_bytes(city))
    again = city_from_bytes(city_to_bytes(city), "baked")
    assert (again.drive_on, again.road_names) == ("left", ("High Street", "Mill Lane"))
    assert all(np.array_equal(a, b) for a, b in zip(again.roads, city.roads, strict=True))
    with pytest.raises(InputError, match="--drive-on right"):
        load_map(tmp_path / "baked", drive_on="right")


@pytest.mark.parametrize("gap_m", [0, 6])
def test_restrictions_hold_even_where_junctions_merge(gap_m):
    plan, ways = four_arms(gap_m)
    plan.restrict("no_right_turn", ways[WEST], MIDDLE, ways[SOUTH])
    plan.restrict("only_right_turn", ways[EAST], (gap_m, 0), ways[NORTH])
    plan.restrict("no_straight_on", ways[SOUTH], ways[MIDDLE] or MIDDLE, ways[NORTH])
    graph = plan.city().roads
    assert (graph.junctions["control"] != PORTAL).sum() == 1
    every = {
        (a, b) for a in (WEST, EAST, SOUTH, NORTH) for b in (WEST, EAST, SOUTH, NORTH) if a != b
    }
    assert every - set(turns(graph)) == {(WEST, SOUTH), (EAST, WEST), (EAST, SOUTH), (SOUTH, NORTH)}


def test_a_bridge_does_not_join_the_road_below_even_at_a_shared_node():
    plan = RoadMap()
    plan.way(WEST, MIDDLE, EAST)
    plan.way(SOUTH, MIDDLE, NORTH, bridge="yes")
    graph = plan.city().roads
    assert not turns(graph)
    assert sorted(checks.points_of(graph, lane)["level"][0] for lane in range(4)) == [0, 0, 1, 1]


def test_right_of_way_goes_by_rank_then_signs_then_straightness_then_from_the_right():
    assert gives_way(crossroads().city().roads, (SOUTH, NORTH), (WEST, NORTH))
    plan, _ = four_arms()
    equal = plan.city().roads
    assert gives_way(equal, (WEST, NORTH), (EAST, WEST))
    assert gives_way(equal, (WEST, EAST), (SOUTH, NORTH))
    plan.node((0, -15), highway="give_way")
    assert gives_way(plan.city().roads, (SOUTH, NORTH), (WEST, EAST))


def test_those_who_enter_a_roundabout_give_way_to_the_ring():
    graph = roundabout().city().roads
    assert (graph.junctions["control"] == ROUNDABOUT).sum() == 4
    on_ring = graph.roads["ring"][graph.lanes["road"][graph.lanes["source"]]] != NONE
    conflicts = graph.conflicts
    ours = np.repeat(on_ring, graph.lanes["conflict_count"])
    entering = conflicts[~ours & on_ring[conflicts["other"]]]
    assert len(entering)
    assert entering["gives_way"].all()


def test_signals_beside_a_junction_give_each_street_and_each_crossing_a_stage():
    plan, _ = four_arms()
    plan.node((-15, 0), highway="traffic_signals")
    graph = plan.city().roads
    green = {ends: graph.lanes["green"][lane] for ends, lane in turns(graph).items()}
    assert green[WEST, EAST] == green[EAST, SOUTH] != green[SOUTH, NORTH]
    over_west = graph.crossings[graph.crossings["lane"] == turns(graph)[WEST, EAST]]
    assert over_west["green"].tolist() == [green[SOUTH, NORTH]] * 2


def test_a_signalled_crossing_in_mid_block_has_a_stage_for_walkers_alone():
    graph = straight(crossing="traffic_signals").city().roads
    signalled = graph.crossings[graph.crossings["junction"] != NONE]
    assert graph.junctions[["control", "stages"]][signalled["junction"][0]].item() == (SIGNALS, 2)
    assert (set(graph.lanes["green"][signalled["lane"]]), set(signalled["green"])) == ({1}, {2})


def test_a_hairpin_that_passes_over_one_link_twice_has_two_crossings():
    zebras = Zebras.of(straight(crossing="traffic_signals").city().graph)
    link = int(np.flatnonzero(zebras.marked)[0])
    a, b = (complex(*xy) for xy in shapely.get_coordinates(zebras.lines[link]))
    out = (a + b) / 2 + (b - a) / abs(b - a) * (np.arange(-8, 9) * 1j - 1)
    hairpin = np.concatenate([out, out[::-1] + (b - a) / abs(b - a) * 2])
    found = zebras.across([hairpin], [np.zeros(len(hairpin), np.int64)])
    assert [(first, last) for _, zebra, first, last in found if zebra == link] == [(8, 8), (25, 25)]


def test_a_dead_end_has_a_u_turn_and_a_one_way_trap_is_left_out():
    plan, _ = four_arms()
    plan.way((15, 0), (15, -15), (45, -45), highway="residential")
    plan.way((0, 15), (-40, 40), highway="residential", oneway="yes")
    plan.way((-40, 40), (-40, 25), highway="service")
    city = plan.city()
    graph = city.roads
    assert [spot(graph, road["end"]) for road in graph.roads if not road["main"]] == [(-40, 40)]
    assert any(start == end for start, end in turns(graph))
    assert 0.9 < city.report.road_connected_share < 1
    checks.assert_well_formed(graph)


def awkward():
    """Carriageways drawn too close, an acute fork, a hairpin, and a roundabout too small."""
    plan = RoadMap()
    plan.way((-150, 0), (-60, 0), (150, 0), oneway="yes", lanes=2)
    plan.way((150, 4), (-150, 4), oneway="yes", lanes=2)
    plan.way((-60, 0), (20, -12), (60, -40), (60, -150), oneway="yes")
    rim = [(x, y + 80) for x, y in circle(7, 12)]
    plan.way(*rim, junction="roundabout")
    plan.way(rim[0], (60, 80), (66, 86), (30, 110), (30, 150))
    plan.way(rim[6], (-150, 80))
    return plan


@pytest.mark.rule("T10")
@pytest.mark.parametrize(
    "plan", [ring(lanes=2), crossroads(True, 2), roundabout(25, 2), awkward()], ids=range(4)
)
def test_buses_touch_only_where_a_conflict_says_so(plan):
    city = plan.city()
    checks.assert_well_formed(city.roads)
    assert city.report.road_connected_share == 1
    assert not [reason for reason in city.report.skipped if "no room" in reason]
    assert not checks.overlaps(city.roads, checks.BUS)


def test_the_overlap_check_notices_conflicts_that_are_too_short():
    graph = crossroads().city().roads
    conflicts = graph.conflicts.copy()
    conflicts["from_m"] += 4
    assert checks.overlaps(graph._replace(conflicts=conflicts), checks.CAR)


def test_the_order_of_the_data_does_not_matter():
    data = awkward().data
    turned = attrs.evolve(data, ways=data.ways[::-1], points=dict(reversed(data.points.items())))
    assert city_to_bytes(bake(turned)) == city_to_bytes(bake(data))


@pytest.mark.rule("T10")
@pytest.mark.parametrize("name", ["town", "helsinki.osm.pbf"])
def test_a_whole_map_has_signals_wide_roads_and_room_for_every_car(name, real_data):
    city = load_town(1) if name == "town" else load_map(real_data(f"maps/{name}"))
    graph = city.roads
    checks.assert_well_formed(graph)
    assert city.report.road_connected_share > 0.97
    assert city.report.found["junctions with signals"] > 5
    assert graph.roads["lane_count"].max() > 1
    assert not checks.overlaps(graph, checks.CAR)
    cars, *_, level = checks.bodies(graph, checks.CAR, step_m=4)
    assert not shapely.STRtree(city.footprints()).query(cars[level == 0], "intersects").size


def test_a_two_way_road_is_not_moved_so_far_that_a_lane_changes_sides():
    plan = street(highway="trunk", lanes=2)
    plan.way((0, -5), (150, -5), highway="residential")  # It has a U-turn where it ends.
    graph = plan.city().roads
    eastward = [road for road in graph.roads if spot(graph, road["start"]) == WEST]
    assert checks.points_of(graph, eastward[0]["first_lane"])["y"].max() < 0.5


def test_a_fold_is_cut_short_and_one_that_stays_tight_is_taken_slowly():
    fold = curves.resampled(np.array([-20 + 12j, 0, -20]))
    rounded = curves.unfolded(fold)
    assert (rounded[0], rounded[-1]) == (fold[0], pytest.approx(fold[-1]))
    assert curves.bend_limit_mps(fold) < 2 < curves.bend_limit_mps(rounded)
