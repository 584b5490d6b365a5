import re

import numpy as np
import pytest
import shapely
from shapely import affinity

from vw_runtime.city.model import Surface
from vw_runtime.city.sight import is_clear, sight_grid
from vw_runtime.city.sketch import sketch_city
from vw_runtime.core.errors import InputError

SQUARE = shapely.box(-60, -60, 60, 60)
HUT = shapely.box(5.123, -5, 8, 5)


def two_rooms(width_m):
    gate = shapely.box(-1, 1.3, 1, 1.3 + width_m)
    return shapely.box(-9, -5, -0.2, 5) | shapely.box(0.2, -5, 9, 5) | gate


def corridor(points, width_m):
    return shapely.LineString(points).buffer(width_m / 2, cap_style="flat", join_style="mitre")


def rubble(seed):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(-20, 20, (40, 1, 2)) + rng.uniform(-4, 4, (40, 3, 2))
    return shapely.box(-20, -20, 20, 20) - shapely.union_all(shapely.polygons(corners))


PASSABLE = {
    "square": SQUARE - HUT,
    "gate": two_rooms(0.5),
    "turned gate": affinity.rotate(two_rooms(0.5), 37),
    "corner gap": shapely.box(-9, -9, 9, 9)
    - shapely.box(-9, -9, 0, 0)
    - shapely.box(0.36, 0.36, 9, 9),
    "bend": corridor([(0, 2), (22, 2), (22, 21)], 1.0),
    "zigzag": corridor([(0, 0), (13, 11), (15, -9), (40, 3)], 0.6),
    "cupboard": shapely.box(0.2, 0.2, 1, 1),
    "pillar": SQUARE - shapely.Point(4, 4).buffer(0.2),
}
SCENES = PASSABLE | {f"rubble {seed}": rubble(seed) for seed in range(4)}


def points_of(city):
    return np.column_stack([city.graph.nodes["x"], city.graph.nodes["y"]])


def lines_of(city):
    points, links = points_of(city), city.graph.links
    return shapely.linestrings(np.stack([points[links["start"]], points[links["end"]]], axis=1))


def test_the_ground_is_what_was_drawn_less_the_buildings():
    city = sketch_city(SQUARE.wkt, [HUT.wkt])
    assert city.sketched
    assert city.footprints() == [HUT]
    assert shapely.union_all(city.areas.polygons()).equals(SQUARE - HUT)
    assert set(city.areas.rows["surface"]) == {Surface.FOOTWAY}


def test_buildings_block_sight_and_holes_do_not():
    for city, clear in (
        (sketch_city(SQUARE.wkt, [HUT.wkt]), False),
        (sketch_city((SQUARE - HUT).wkt, []), True),
    ):
        assert is_clear(city.derived(sight_grid), 0.0, 0.0, 20.0, 0.0) == clear


def test_buildings_alone_stand_on_ground_that_reaches_past_them_and_the_origin():
    far = shapely.MultiPolygon([shapely.box(200, 0, 210, 9), shapely.box(220, 0, 230, 9)])
    city = sketch_city(None, [far.wkt])
    assert len(city.buildings) == 2
    assert city.bounds == (-100, -100, 330, 109)


@pytest.mark.parametrize("name", PASSABLE)
def test_the_graph_is_connected_wherever_a_person_fits(name):
    assert set(sketch_city(PASSABLE[name].wkt, []).graph.nodes["component"]) == {0}


def test_a_gap_narrower_than_a_person_is_no_way_through():
    assert set(sketch_city(two_rooms(0.45).wkt, []).graph.nodes["component"]) == {0, 1}


@pytest.mark.parametrize("name", SCENES)
def test_links_and_the_room_beside_them_keep_clear_of_walls(name):
    ground = SCENES[name]
    city = sketch_city(ground.wkt, [])
    lines, room_m = lines_of(city), city.graph.nodes["room_m"][city.graph.links["start"]]
    gaps_m = shapely.distance(lines, ground.boundary)
    assert shapely.contains_xy(ground, *points_of(city).T).all()
    assert (gaps_m > 0.22).all()
    assert (gaps_m - room_m > 0.2499)[room_m > 0].all()


@pytest.mark.parametrize("name", SCENES)
def test_every_piece_of_standing_room_is_in_plain_reach_of_one_part_of_the_graph(name):
    ground = SCENES[name]
    city = sketch_city(ground.wkt, [])
    nodes, passable = points_of(city), ground.buffer(-0.22)
    shapely.prepare(passable)
    for piece in shapely.get_parts(ground.buffer(-0.2499)):
        reached = []
        for spot in shapely.get_coordinates(piece.segmentize(3))[::3]:
            near = np.flatnonzero(np.linalg.norm(nodes - spot, axis=1) < 6)
            lines = shapely.linestrings([(spot, nodes[node]) for node in near])
            reached.append(
                set(city.graph.nodes["component"][near[shapely.covers(passable, lines)]])
            )
        assert set.intersection(*reached)


def test_open_ground_can_be_left_in_eight_directions():
    nodes = sketch_city(SQUARE.wkt, []).graph.nodes
    inner = nodes[(abs(nodes["x"]) < 50) & (abs(nodes["y"]) < 50)]
    assert len(inner) == 25 * 25
    assert set(inner["link_count"]) == {8}
    assert set(inner["room_m"]) == {2.0}


def test_a_huge_scene_gets_a_coarser_lattice():
    assert len(sketch_city(shapely.box(-9e3, -9e3, 9e3, 9e3).wkt, []).graph.nodes) < 25_000


def test_the_start_is_the_origin_or_the_nearest_standable_point():
    assert sketch_city(SQUARE.wkt, []).start == (0, 0)
    assert sketch_city(SQUARE.wkt, [shapely.box(-9, -9, 2, 9).wkt]).start == (2.26, 0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "expected a WKT POLYGON"),
        ("LINESTRING (0 0, 1 1)", "expected a WKT POLYGON"),
        ("POLYGON ((0 0, 9 0, 9 9", "not valid WKT"),
        ("POLYGON ((0 0, 9 0, 9 9, 0 9))", "closed"),
        ("POLYGON EMPTY", "empty"),
        ("POLYGON ((0 0, 9 9, 9 0, 0 9, 0 0))", "Self-intersection[4.5 4.5]"),
        ("POLYGON ((0 0, nan 0, 9 9, 0 0))", "not finite"),
        ("POLYGON ((0 0, 1e999 0, 9 9, 0 0))", "not finite"),
        ("POLYGON Z ((0 0 1, 9 0 1, 9 9 1, 0 0 1))", "Z or M"),
        ("POLYGON ((0 0, 1e9 0, 9 9, 0 0))", "1e+09 m from the origin"),
    ],
)
def test_a_bad_polygon_is_refused_with_its_key_and_the_cause(text, cause):
    with pytest.raises(InputError, match=rf"^walkable: .*{re.escape(cause)}"):
        sketch_city(text, [])
    with pytest.raises(InputError, match=rf"^buildings\[1\]: .*{re.escape(cause)}"):
        sketch_city(None, [HUT.wkt, text])


def test_ground_wholly_built_over_is_refused():
    with pytest.raises(InputError, match=r"^walkable: there is nowhere to stand"):
        sketch_city(HUT.wkt, [SQUARE.wkt])
