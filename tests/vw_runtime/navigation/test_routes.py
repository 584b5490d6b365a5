import itertools
import math

import numpy as np
import pytest
import shapely

import vw
from tests.scenes import box, simulate, sketch
from tests.vw_runtime.city.bake.plans import Plan
from tests.vw_runtime.navigation.routes import (
    cell_polygons,
    length_m,
    metres_off,
    obstacle_scene,
    points_in,
    route,
    shortest_m,
)
from vw_runtime.city.model import Surface
from vw_runtime.city.storage import city_to_bytes
from vw_runtime.city.tiles.building import with_tiles
from vw_runtime.navigation.answers import Position
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.navigator import find_route, graph_route
from vw_runtime.navigation.overlay import Obstacle

pytestmark = pytest.mark.rule("N4")

EMPTY = {"ambient": False}


@pytest.fixture
def on_plan(tmp_path):
    def start(plan, **tables):
        path = tmp_path / "plan.vwcity"
        path.write_bytes(city_to_bytes(with_tiles(plan.bake())))
        return simulate(city={"map": str(path)}, population=EMPTY, **tables)

    return start


@pytest.fixture(scope="module")
def town():
    return simulate(population=EMPTY)


def reason(sim, start, goal):
    with pytest.raises(vw.NoPathError) as raised:
        route(sim, start, goal)
    return raised.value.reason


def random_nodes(sim, count):
    main = np.flatnonzero(sim.city.graph.nodes["component"] == 0)
    return np.random.default_rng(3).choice(main, (count, 2)).tolist()


def random_ends(sim, count):
    places = sim.city.graph.nodes[["x", "y", "level"]].tolist()
    return [(places[a], places[b]) for a, b in random_nodes(sim, count)]


def road_with_a_crossing():
    """An 8 m road along the x axis, whose only crossing is at x = 0."""
    plan = Plan()
    plan.way((-70, 0), (0, 0), (70, 0), highway="secondary", sidewalk="separate")
    for y in (-5.25, 5.25):
        plan.way((-70, y), (0, y), (70, y), highway="footway", footway="sidewalk")
    plan.way((0, -5.25), (0, 0), (0, 5.25), highway="footway", footway="crossing")
    return plan


def in_the_road(points):
    return shapely.LineString(points[:, :2]).intersection(shapely.box(-99, -3.9, 99, 3.9))


def test_open_ground_is_crossed_in_one_straight_line_over_any_number_of_tiles():
    found = route(sketch(), (-93.75, -62.5), (93.75, 62.5))
    assert found.points.tolist() == [[-93.75, -62.5, 0], [93.75, 62.5, 0]]
    assert found.work > 0


def test_a_route_to_where_one_stands_has_both_its_ends():
    assert route(sketch(), (3, 4), (3, 4)).points.tolist() == [[3, 4, 0]] * 2


@pytest.mark.parametrize(("across_m", "count"), [(20, 8), (60, 20), (250, 30), (600, 40)])
def test_routes_average_within_2_percent_of_the_shortest_and_keep_off_walls(across_m, count):
    ground = obstacle_scene(across_m, across_m, count)
    sim = sketch(walkable=ground.wkt)
    # Eroded by less than any mesh is, so that no route can be shorter than its truth.
    room = max(shapely.get_parts(ground.buffer(-0.22, quad_segs=1)), key=lambda part: part.area)
    ends = points_in(room.buffer(-0.4), 10, seed=1)
    true_m, ratios = shortest_m(room, ends), []
    for i, j in itertools.permutations(range(len(ends)), 2):
        points = route(sim, ends[i], ends[j]).points
        assert room.covers(shapely.LineString(points[:, :2]))
        ratios.append(length_m(points) / true_m[i][j])
    assert min(ratios) > 1 - 1e-9
    assert np.mean(ratios) < 1.02


def test_no_route_across_the_town_leaves_the_mesh_at_any_scale(town):
    tree = shapely.STRtree(cell_polygons(town.world.get(Ground).mesh)[1])
    routes = [route(town, *ends).points for ends in random_ends(town, 30)]
    assert min(map(length_m, routes)) < 250 < 600 < max(map(length_m, routes))
    assert [metres_off(tree, points) for points in routes] == [0] * len(routes)


def test_the_graph_spares_a_far_search_most_of_its_work(town):
    unguided = simulate(population=EMPTY, tuning={"navigation.mesh_within_m": 1e6})
    far = [ends for ends in random_ends(town, 40) if math.dist(*ends) > 400]
    ours, theirs = ([route(sim, *ends) for ends in far] for sim in (town, unguided))
    assert sum(each.work for each in ours) < sum(each.work for each in theirs) / 2
    ours_m, theirs_m = (sum(length_m(each.points) for each in all_) for all_ in (ours, theirs))
    assert ours_m < 1.05 * theirs_m


def test_an_answer_does_not_depend_on_what_was_asked_before(town):
    ends, twin = random_ends(town, 20), town.fork()
    forwards = [route(town, *each) for each in ends]
    backwards = [route(twin, *each) for each in reversed(ends)][::-1]
    assert [(r.points.tolist(), r.work) for r in forwards] == [
        (r.points.tolist(), r.work) for r in backwards
    ]


def test_people_use_a_crossing_that_is_near(on_plan):
    found = route(on_plan(road_with_a_crossing()), (8, -5.25), (8, 5.25))
    west, _, east, _ = in_the_road(found.points).bounds
    assert -1.5 < west <= east < 1.5


def test_people_cross_the_road_squarely_when_the_crossing_is_far(on_plan):
    found = route(on_plan(road_with_a_crossing()), (30, -5.25), (65, 5.25))
    assert in_the_road(found.points).bounds[0] > 29
    assert in_the_road(found.points).length < 8.5


@pytest.mark.rule("N1")
def test_the_cost_of_the_road_is_a_tunable(on_plan):
    sim = on_plan(road_with_a_crossing(), tuning={"navigation.road_cost": 1})
    assert length_m(route(sim, (8, -5.25), (8, 5.25)).points) == pytest.approx(10.5)


def test_an_end_beside_a_wall_is_reached_by_a_short_straight_step():
    points = route(sketch(buildings=[box(10, -5, 20, 5)]), (0, 3), (9.95, 0)).points
    assert points[-1].tolist() == [9.95, 0, 0]
    assert 0.15 < length_m(points[-2:]) < 0.3


def test_an_end_on_a_verge_snaps_unless_a_fence_or_too_much_ground_is_between(on_plan):
    plan = Plan()
    plan.way((-50, 0), (50, 0), highway="footway")
    plan.way((-50, -2), (50, -2), barrier="fence")
    sim = on_plan(plan)
    assert route(sim, (0, 3), (20, 0)).points[0].tolist() == [0, 3, 0]
    assert reason(sim, (0, -3), (20, 0)) == "start_not_walkable"
    assert reason(sim, (20, 0), (0, 9)) == "goal_not_walkable"


@pytest.mark.parametrize("goal", [(10.1, 0), (100.2, 0), (1e300, 0), (math.nan, 0)])
def test_no_end_snaps_through_a_wall_or_from_outside_the_ground(goal):
    assert reason(sketch(buildings=[box(10, -5, 20, 5)]), (0, 0), goal) == "goal_not_walkable"


def test_separate_pieces_are_unreachable():
    apart = shapely.MultiPolygon([shapely.box(-9, -9, 9, 9), shapely.box(20, -9, 40, 9)])
    assert reason(sketch(walkable=apart.wkt), (0, 0), (30, 0)) == "unreachable"


def test_a_point_that_lies_only_on_a_bridge_finds_it_and_one_under_it_does_not(on_plan):
    plan = Plan()
    plan.way((-60, 0), (60, 0), (60, -60), (0, -60), (0, -40), highway="footway")
    plan.way((0, -40), (0, 40), highway="footway", bridge="yes")
    sim = on_plan(plan)
    over = route(sim, (-20, 0), (0, 20)).points
    assert over[-1].tolist() == [0, 20, 1]
    assert length_m(over) > 250
    assert route(sim, (-20, 0), (0, 0)).points.tolist() == [[-20, 0, 0], [0, 0, 0]]


def house():
    plan = Plan()
    plan.way((-50, 0), (50, 0), highway="footway")
    plan.box(-10, 6, 10, 20, building="house")
    return plan


def test_asking_for_a_path_indoors_changes_nothing(on_plan):
    sim = on_plan(house())
    before = sim.digest(), sim.snapshot()
    path = sim.find_path((40, 0), (5, 15))
    assert (sim.digest(), sim.snapshot()) == before
    assert reason(sim, (40, 0), (5, 15)) == "goal_not_walkable"
    assert sim.world.get(Ground).open_interior(sim.world, 5.0, 15.0)
    assert route(sim, (40, 0), (5, 15)).points[:, :2].tolist() == [list(each) for each in path]


def test_a_locked_door_is_named_as_the_reason(on_plan):
    sim = on_plan(house())
    sim.world.get(Ground).set_locked(sim.world, 0, True, None)
    with pytest.raises(vw.NoPathError, match="door_locked"):
        sim.find_path((40, 0), (5, 15))


def test_a_cow_goes_round_a_gap_that_a_person_takes():
    sim = sketch(buildings=[box(10, -30, 12, -0.5), box(10, 0.5, 12, 30)])
    ends = Position(0, 0), Position(20, 0)
    assert length_m(find_route(sim.world, *ends).points) == pytest.approx(20)
    assert length_m(find_route(sim.world, *ends, "cow").points) > 60
    with pytest.raises(vw.InputError, match="did you mean 'cow'"):
        find_route(sim.world, *ends, "cows")


def test_a_walk_on_the_graph_is_the_cheapest_there_is(town):
    links = town.city.graph.links
    rates = np.ones(len(Surface))
    rates[[Surface.ROAD, Surface.CROSSING, Surface.STEPS]] = 4.0, 1.2, 1.5
    costs = links["length_m"] * rates[links["surface"]]
    for start, goal in random_nodes(town, 5):
        best, before = np.full(len(town.city.graph.nodes), np.inf), None
        best[start] = 0.0
        while not np.array_equal(best, before):
            before = best.copy()
            np.minimum.at(best, links["end"], best[links["start"]] + costs)
        walk, _ = graph_route(town.world, start, goal)
        assert [start, *links["end"][walk]] == [*links["start"][walk], goal]
        assert costs[walk].sum() == pytest.approx(best[goal])


def test_both_scales_go_round_an_obstacle_and_fail_when_every_way_is_blocked(on_plan):
    plan = Plan()
    plan.way((0, 0), (400, 0), highway="footway")
    plan.way((0, 0), (0, 50), (400, 50), (400, 0), highway="footway")
    sim = on_plan(plan)
    nodes, ground = sim.city.graph.nodes[["x", "y"]].tolist(), sim.world.get(Ground)
    ends = nodes.index((0, 0)), nodes.index((400, 0))
    ground.place_obstacle(sim.world, Obstacle(200.0, 0.0, 0, 3.0, 999))
    assert len(graph_route(sim.world, *ends)[0]) == 3
    assert length_m(route(sim, (0, 0), (400, 0)).points) > 490
    ground.place_obstacle(sim.world, Obstacle(200.0, 50.0, 0, 3.0, 999))
    assert reason(sim, (0, 0), (400, 0)) == "unreachable"
    with pytest.raises(vw.NoPathError, match="unreachable"):
        graph_route(sim.world, *ends)
