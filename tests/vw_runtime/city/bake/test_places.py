import pytest

from tests.vw_runtime.city.bake.plans import assert_sound, street


def test_a_mapped_entrance_is_snapped_to_the_wall_and_is_the_only_door():
    plan = street()
    plan.box(0, 10, 30, 30, building="yes")
    plan.node((7, 11.5), entrance="main")
    city = plan.bake()
    assert city.doors[["x", "y", "building"]].tolist() == [(7, 10, 0)]
    assert_sound(city)


def test_a_building_without_an_entrance_gets_a_door_that_faces_the_street():
    plan = street()
    plan.box(0, 10, 10, 30, building="house")
    plan.box(20, 10, 25, 15, building="shed")
    city = plan.bake()
    assert city.doors[["x", "y"]].tolist() == [(5, 10)]
    assert city.graph.nodes["component"][city.doors["node"][0]] == 0


def test_each_shop_in_a_long_building_has_a_door_near_it():
    plan = street()
    plan.box(-60, 10, 60, 30, building="yes")
    plan.node((-50, 15), shop="bakery", name="Crumbs")
    plan.node((50, 15), amenity="pub", name="The Ship")
    city = plan.bake()
    door_x = {place.name: city.doors["x"][place.door] for place in city.places}
    assert door_x == pytest.approx({"Crumbs": -50, "The Ship": 50}, abs=6)
    assert [place.kind for place in city.places] == ["pub", "shop"]


def test_places_in_the_open_stand_on_the_nearest_path():
    plan = street()
    plan.node((30, 8), amenity="bench")
    plan.node((0, 900), amenity="bench")
    city = plan.bake()
    [bench] = city.places
    assert (bench.x, bench.y, bench.door) == pytest.approx((30, 4.25, -1), abs=0.8)
    assert city.report.skipped["places far from any path"] == 1


def test_a_street_name_is_one_place_however_many_ways_carry_it():
    plan = street(name="High Street")
    plan.way((100, 0), (180, 0), highway="residential", name="High Street")
    assert [(p.kind, p.name) for p in plan.bake().places] == [("street", "High Street")]


def test_the_start_is_on_the_main_piece_even_if_an_island_is_nearer():
    plan = street(highway="footway")
    plan.way((-300, 60), (0, 60), (0, 300), highway="footway")
    assert plan.bake().start == (0, 60)


@pytest.mark.rule("S1")
@pytest.mark.parametrize(
    ("tag", "hours"),
    [
        ("Mo-Tu 09:00-17:30", ((540, 1050), (1980, 2490))),
        ("Su 22:00-02:00", ((0, 120), (9960, 10080))),
        ("24/7", ((0, 10080),)),
        ("off", ()),
        ("ask at the bar", None),
    ],
)
def test_opening_hours_are_baked_as_minutes_of_the_week(tag, hours):
    plan = street()
    plan.box(0, 10, 30, 30, building="yes")
    plan.node((7, 15), amenity="pub", opening_hours=tag)
    assert [place.hours for place in plan.bake().places] == [hours]
