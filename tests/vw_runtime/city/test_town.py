import collections
import functools
import itertools
import os
import subprocess
import sys

import pytest
import shapely

from vw_runtime.city.bake import bake
from vw_runtime.city.town import generate_town

town_of = functools.cache(generate_town)


@pytest.fixture(params=[1, 2, 7, -7])
def town(request):
    return town_of(request.param)


def having(town, **tags):
    return [way for way in town.ways if tags.items() <= way.tags.items()]


def nodes_having(town, **tags):
    return [each for each in town.node_tags.values() if tags.items() <= each.items()]


def line(town, way):
    return shapely.LineString([town.points[node] for node in way.nodes])


def polygon(town, way):
    return shapely.Polygon(line(town, way).coords)


def streets(town):
    return [way for way in town.ways if "highway" in way.tags and "area" not in way.tags]


def roads(town):
    return [way for way in streets(town) if "lanes" in way.tags]


def buildings(town):
    return [polygon(town, way) for way in town.ways if "building" in way.tags]


def reached(start, steps):
    onward = collections.defaultdict(list)
    for here, there in steps:
        onward[here].append(there)
    found, waiting = {start}, [start]
    while waiting:
        fresh = set(onward[waiting.pop()]) - found
        found |= fresh
        waiting += fresh
    return found


def test_a_seed_gives_the_same_town_in_another_process():
    code = "from vw_runtime.city.town import generate_town; print(generate_town(1))"
    environment = os.environ | {"PYTHONHASHSEED": "99", "PYTHONUTF8": "1"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment)
    is_same = printed.decode().strip() == str(town_of(1))
    assert is_same


def test_other_seeds_give_other_towns():
    one, two = (set(town_of(seed).points.values()) for seed in (1, 2))
    assert len(one & two) < len(one) / 20


def test_every_point_is_on_the_grid_and_on_the_map(town):
    values = [value for point in town.points.values() for value in point]
    assert all((value * 64).is_integer() for value in values)
    assert max(map(abs, values)) == 620
    assert (town.origin, town.credit) == (None, "")


def test_every_town_has_its_landmarks(town):
    assert having(town, leisure="park")
    assert having(town, water="pond")
    assert having(town, junction="roundabout")
    assert having(town, highway="pedestrian", name="High Street")
    assert having(town, amenity="police")
    assert having(town, oneway="yes")
    assert len(having(town, railway="platform")) == 2
    for building in ("apartments", "house", "retail", "office", "school"):
        assert having(town, building=building)
    stations = nodes_having(town, railway="station")
    assert [station["name"] for station in stations] == ["North Station", "South Station"]
    assert len(nodes_having(town, amenity="bench")) > 20
    assert len(nodes_having(town, highway="traffic_signals")) > 8


def test_businesses_have_their_own_names_and_opening_hours(town):
    pubs, cafes = nodes_having(town, amenity="pub"), nodes_having(town, amenity="cafe")
    shops = [tags for tags in town.node_tags.values() if "shop" in tags]
    assert min(len(pubs), len(cafes), len(shops)) >= 5
    every = pubs + cafes + shops
    assert all(tags["opening_hours"] for tags in every)
    assert len({tags["name"] for tags in every}) == len(every)


def test_market_square_is_open_for_thirty_metres_round_the_origin(town):
    middle = shapely.Point(0, 0).buffer(30)
    (square,) = having(town, name="Market Square")
    assert polygon(town, square).contains(middle)
    others = buildings(town) + [line(town, road) for road in roads(town)]
    assert not shapely.intersects(middle, others).any()


def test_every_gate_of_the_stadium_has_a_way_to_it(town):
    (stadium,) = [each for each in town.relations if each.tags.get("name") == "Town Stadium"]
    assert stadium.tags["building"] == stadium.tags["leisure"] == "stadium"
    (wall,) = [way for way in town.ways if way.id == stadium.members[0].id]
    gates = {node for node in wall.nodes if "entrance" in town.node_tags.get(node, {})}
    assert len(gates) >= 8
    assert gates <= {node for way in streets(town) for node in way.nodes}


def test_streets_cross_the_river_only_on_bridges(town):
    (river,) = having(town, water="river")
    wet = [way for way in streets(town) if line(town, way).intersects(polygon(town, river))]
    assert len(wet) >= 3
    assert all((way.tags.get("bridge"), way.tags.get("layer")) == ("yes", "1") for way in wet)


def test_ways_on_one_level_meet_only_at_shared_nodes(town):
    ways = [way for way in streets(town) + having(town, railway="rail") if "bridge" not in way.tags]
    lines = [line(town, way) for way in ways]
    for a, b in shapely.STRtree(lines).query(lines, "intersects").T:
        if a < b:
            shared = {town.points[node] for node in set(ways[a].nodes) & set(ways[b].nodes)}
            assert set(map(tuple, shapely.get_coordinates(lines[a] & lines[b]).tolist())) <= shared


def test_every_street_can_be_walked_to(town):
    steps = [step for way in streets(town) for step in itertools.pairwise(way.nodes)]
    steps += [step[::-1] for step in steps]
    assert reached(steps[0][0], steps) == {node for node, _ in steps}


def test_every_road_can_be_driven_to_and_from(town):
    steps = []
    for way in roads(town):
        steps += itertools.pairwise(way.nodes)
        if "oneway" not in way.tags and "junction" not in way.tags:
            steps += itertools.pairwise(way.nodes[::-1])
    every = {node for step in steps for node in step}
    assert reached(steps[0][0], steps) == every
    assert reached(steps[0][0], [step[::-1] for step in steps]) == every
    assert sum(620 in map(abs, town.points[node]) for node in every) >= 4


def test_the_roundabout_turns_anticlockwise(town):
    (roundabout,) = having(town, junction="roundabout")
    assert polygon(town, roundabout).exterior.is_ccw


def test_buildings_are_valid_and_stand_clear_of_streets_and_of_each_other(town):
    footprints = buildings(town)
    assert len(footprints) > 1000
    assert shapely.is_valid(footprints).all()
    cores = shapely.STRtree(shapely.buffer(footprints, -0.2))
    assert len(cores.query(cores.geometries, "intersects").T) == len(footprints)
    for way in streets(town):
        paved = line(town, way).buffer(float(way.tags["width"]) / 2, cap_style="flat")
        assert not len(cores.query(paved, "intersects")), way.tags


def test_the_baked_town_is_one_piece_with_its_landmarks_in_reach():
    city = bake(town_of(1))
    assert city.report.connected_share > 0.99
    components = {place.name: city.graph.nodes["component"][place.node] for place in city.places}
    for name in ("Market Square", "Town Stadium", "North Station", "South Station"):
        assert components[name] == 0
