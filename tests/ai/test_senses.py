"""Sight, hearing, the environment and the social channel, each against its control."""

import itertools

import attrs
import numpy as np
import pytest
import shapely

from ai import Archetype, Hazard, Position, Response, StimulusKind
from ai.decision import DecisionSettings, Situation, weigh
from ai.perception.contagion import SocialSettings, fright_of
from ai.perception.hearing import carries_m, hear, sound_left
from ai.perception.nearby import near
from ai.perception.senses import senses_of
from ai.perception.shapes import cones, earshots
from ai.perception.sight import Eyes, look
from ai.perception.walls import Screen, Walls, left_by, left_through
from ai.responses import RESPONSES
from tests.scenes import actor, box, distance, simulate, sketch, tasks_started
from tests.vw_runtime.city.bake.plans import street
from vw.frame import standard_registry
from vw_runtime import InputError
from vw_runtime.city.storage import city_to_bytes
from vw_runtime.entities.identity import PERSONALITIES
from vw_runtime.motion.bodies import Bodies

SEEDS = range(20)
WALL = box(10, -5, 12, 5)
ORIGIN = Position(0.0, 0.0)


def row(sim, name):
    return sim.world.get(Bodies).row_of[name]


def scene(*actors, **tables):
    sim = sketch(*actors, **tables)
    sim.step()
    return sim


def sight(x, y, *commands, archetype="civilian", **tables):
    """Ann, who faces east from (0, 1), looks for Bob."""
    ann = actor("ann", 0, 1, facing=0, archetype=archetype)
    sim = sketch(ann, actor("bob", x, y + 1), **tables)
    for command, arguments in commands:
        sim.do(command, **arguments)
    sim.step()
    return look(sim.world, row(sim, "ann"), row(sim, "bob"))


def field(name, value, at=(0, 0), radius_m=90):
    return "set_field", {"field": name, "value": value, "at": at, "radius_m": radius_m}


def noticed(sim, **fields):
    return sim.journal.find("event.perceived", **fields)


@pytest.mark.rule("V1")
@pytest.mark.parametrize(
    ("setting", "sees", "hears"),
    [
        *((setting, 1, 1) for setting in ("urban", "period", "steampunk")),
        ("frontier", 1.12, 1.18),
        ("hunter", 1.18, 1.25),
        ("sci_fi", 1.25, 0.9),
        ("mind_palace", 0.75, 0.75),
    ],
)
def test_senses_are_those_of_the_class_scaled_by_the_setting(setting, sees, hears):
    cast = actor("ann", 49.9 * hears, 0), actor("bob", 0, 50.1 * hears)
    elite = actor("eve", -90, -90, archetype="elite_guard")
    sim = scene(*cast, elite, tuning={"scene.setting": setting})
    ann, eve = (senses_of(sim.world, row(sim, name)) for name in ("ann", "eve"))
    assert (ann.sight_m, ann.alert_at) == pytest.approx((28 * sees, 60))
    assert (eve.sight_m, eve.alert_at) == pytest.approx((55 * sees, 42))
    sim.do("gunshot", at=(0, 0))
    sim.step()
    assert [record.entity for record in noticed(sim)] == ["ann"]


@pytest.mark.rule("V1")
@pytest.mark.parametrize(
    ("setting", "era"),
    [
        ("urban", "modern"),
        ("period", "1940s"),
        ("steampunk", "steam"),
        ("frontier", "1890s"),
        ("hunter", "medieval"),
        ("sci_fi", "future"),
        ("mind_palace", "neutral"),
    ],
)
def test_each_setting_but_the_mind_palace_has_an_era(setting, era):
    sim = sketch(tuning={"scene.setting": setting})
    assert set(sim.appearances()["body_language"]) == {era}


def test_an_archetype_of_no_known_class_is_refused():
    registry = standard_registry()
    registry.add(Archetype("spy", senses="gaurd"))
    with pytest.raises(InputError, match=r"archetype spy: .*did you mean 'guard'"):
        sketch(registry=registry)


@pytest.mark.rule("V2")
@pytest.mark.parametrize(
    ("x", "y", "reason"),
    [(28, 0, "seen"), (28.1, 0, "too_far"), (5, 8.6, "seen"), (5, 8.7, "outside_cone")],
)
def test_sight_needs_range_and_half_the_cone(x, y, reason):
    seen = sight(x, y)
    assert seen.reason == reason
    assert (seen.strength > 0) == (seen.numbers["value"] <= seen.numbers["limit"])


@pytest.mark.rule("V2")
def test_sight_needs_a_clear_line_and_weakens_with_distance():
    assert sight(20, 0, buildings=[WALL]).reason == "occluded"
    assert [sight(x, 0).strength for x in (14, 21, 28)] == pytest.approx([1, 0.7, 0.4])


@pytest.mark.rule("V2")
@pytest.mark.parametrize(
    ("change", "reason", "range_m"),
    [
        (field("light", 0), "too_dark", 5.6),
        (field("visibility", 0.5), "obscured", 14),
        (field("smoke", 1, at=(10, 1), radius_m=3), "obscured", 2.8),
        (field("light", 0, radius_m=5), "seen", 28),  # From the dark, the lit are seen.
    ],
)
def test_light_visibility_and_smoke_scale_the_range(change, reason, range_m):
    seen = sight(20, 0, change)
    assert (seen.reason, seen.numbers["limit"]) == (reason, range_m)


@pytest.mark.rule("V2")
def test_when_rays_are_short_everybody_has_their_turn():
    world = scene(tuning={"sight.rays": 2}).world
    turns = ["".join(world.get(Eyes).turns(world, "abcde")) for _ in range(5)]
    assert turns == ["ab", "cd", "ea", "bc", "de"]


@pytest.mark.rule("V3")
def test_a_metre_of_brick_and_one_of_bulkhead_silence_what_open_air_carried():
    left = left_by(0.58, 1, 0.95) * left_by(0.82, 1, 0.95)
    assert left == pytest.approx(0.076, abs=0.0005)
    assert carries_m(50, left, 1, 0.12) < 0 < carries_m(50, 0.12, 1, 0.12)
    assert left_by(0.82, 10, 0.95) == pytest.approx(0.05)


@pytest.mark.rule("V3", "N2")
def test_walls_take_their_material_from_the_map_and_hedges_count_until_demolished(tmp_path):
    plan = street()
    for x, material in ((-60, "Concrete"), (-30, "wood"), (0, "cheese")):
        plan.box(x - 5, 10, x + 5, 20, building="yes", building__material=material)
    plan.box(25, 10, 35, 20, building="yes")
    plan.way((50, 15), (60, 15), barrier="hedge")
    plan.way((70, 15), (80, 15), barrier="fence")
    (tmp_path / "walls.vwcity").write_bytes(city_to_bytes(plan.bake()))
    sim = simulate(city={"map": str(tmp_path / "walls.vwcity")}, population={"ambient": False})

    def left(x):
        return sound_left(sim.world, Position(x, 0.0), Position(x, 30.0))

    stone, drywall, brick = (1 - 0.72 * 0.6) ** 2, (1 - 0.35 * 0.15) ** 2, (1 - 0.58 * 0.4) ** 2
    expected = [stone, drywall, brick, brick, 0.82, 1]
    assert [left(x) for x in (-60, -30, 0, 30, 55, 75)] == pytest.approx(expected)
    for x in (30, 55):
        sim.do("demolish", at=(x, 15))
    sim.until("barrier.demolished", within=1)
    assert [left(x) for x in (0, 30, 55)] == pytest.approx([brick, 1, 1])


@pytest.mark.rule("V3")
def test_every_wall_on_the_line_counts_once():
    chance = np.random.default_rng(1)
    blocks = [box(x, y, x + 31, y + 9) for x in range(-80, 60, 36) for y in range(-72, 72, 24)]
    world = scene(buildings=blocks).world
    grid = world.get(Walls).screens(world)[0].grid
    halving = Screen(grid, np.full(len(blocks), 0.5))
    outlines = shapely.union_all(shapely.boundary(shapely.from_wkt(blocks)))
    for ends in chance.uniform(-99, 99, (150, 4)):
        crossed = shapely.get_num_coordinates(outlines & shapely.LineString(ends.reshape(2, 2)))
        assert left_through(halving, *ends) == 0.5**crossed


@pytest.mark.rule("V3")
def test_a_listener_must_be_inside_the_radius_scaled_by_the_walls_and_their_gain():
    cast = actor("ann", 20, 0), actor("gus", 20, 1, archetype="guard")
    sim = scene(*cast, buildings=[WALL])
    ann, gus = (hear(sim.world, row(sim, name), ORIGIN, 30) for name in ("ann", "gus"))
    assert (ann.reason, ann.numbers["limit"]) == ("muffled", round(30 * ann.left, 2))
    assert gus.heard
    assert hear(sim.world, row(sim, "ann"), ORIGIN, 19).reason == "too_far"


@pytest.mark.rule("V3")
def test_without_the_bulkheads_the_shot_is_heard():
    def heard(seed, **walls):
        at = 14 + seed * 0.6
        sim = sketch(actor("ann", at, 0), seed=seed, trace=True, **walls)
        sim.do("gunshot", at=(0, 0))
        sim.step()
        return bool(noticed(sim)), [each.reason for each in sim.journal.find("event.missed")]

    steel = {"buildings": [WALL], "tuning": {"sound.untagged_material": "bulkhead"}}
    assert [heard(seed, **steel) for seed in SEEDS] == [(False, ["muffled"])] * 20
    assert all(heard(seed)[0] for seed in SEEDS)
    assert heard(0, buildings=[WALL])[0]  # Brick lets enough through.


def test_an_unknown_material_is_refused():
    with pytest.raises(InputError, match="did you mean 'brick'"):
        sketch(tuning={"sound.untagged_material": "brik"})


def bystanders(seed, *commands, seconds=7, **tables):
    """Ann hears a shot and runs east, past six who face her from out of earshot."""
    far = [
        actor(f"far{n}", 53 + n, 9 if n % 2 else -9, facing=180, personality="timid")
        for n in range(6)
    ]
    sim = sketch(actor("ann", 35, 0, personality="timid"), *far, seed=seed, **tables)
    for command, arguments in commands:
        sim.do(command, **arguments)
    sim.do("gunshot", at=(0, 0))
    sim.run(seconds=seconds)
    return sim


def ran(sim):
    return {record.entity for record in sim.journal.find("task.started", task="flee")} - {"ann"}


@pytest.mark.rule("V4")
def test_seeing_a_runner_frightens_but_only_close_by_in_the_dark_and_not_with_the_channel_off():
    assert sum(bool(ran(bystanders(seed))) for seed in SEEDS) >= 15
    assert not any(ran(bystanders(seed, tuning={"social.enabled": False})) for seed in SEEDS)
    dark = [noticed(bystanders(seed, field("light", 0)), hand=1) for seed in SEEDS]
    assert sum(map(bool, dark)) <= 10
    assert all(record.fields["value"] <= 28 * 0.2 for records in dark for record in records)


@pytest.mark.rule("V4")
def test_second_hand_flight_is_traced_back_to_the_shot_and_survives_a_synctest():
    sim = bystanders(1, synctest=True)
    flight = sim.journal.find("task.started", task="flee", reason="panic")[0]
    chain = sim.why(flight.entity, id=flight.id).chain
    assert [(record.event, record.entity) for record in chain][-5:] == [
        ("stimulus.raised", None),
        ("event.perceived", "ann"),
        ("task.started", "ann"),
        ("event.perceived", flight.entity),
        ("task.started", flight.entity),
    ]


@pytest.mark.parametrize(
    ("commands", "tuning", "words"),
    [
        ((), {"social.enabled": False}, "switched off"),
        ((field("light", 0),), {}, "too dark"),
    ],
)
def test_why_not_says_what_kept_the_panic_from_someone(commands, tuning, words):
    sim = bystanders(1, *commands, seconds=5, tuning=tuning)
    assert words in str(sim.why_not("far0", "panic"))


@pytest.mark.rule("V4")
def test_panic_dies_out_even_in_an_endless_line_of_the_timid():
    line = [actor(f"p{n}", 30 + 4 * n, 0, facing=180, personality="timid") for n in range(60)]
    sim = sketch(*line, walkable=box(-10, -3, 500, 3))
    sim.do("gunshot", at=(0, 0))
    sim.run(seconds=55)
    caught = noticed(sim, reason="saw_running")
    assert 2 <= max(record.fields["hand"] for record in caught) <= 3
    assert len({record.entity for record in caught}) == len(caught)
    assert not noticed(sim, entity="p59")
    assert "flee" not in sim.poses()["activity"]
    assert fright_of(SocialSettings(), 3) < SocialSettings().least_intensity


@pytest.mark.rule("V4")
def test_a_hazard_is_felt_once_on_entering_and_fled_from_its_centre():
    registry = standard_registry()
    registry.add(StimulusKind("glare"), Hazard("glare", "attention", 0.5))
    registry.add(Response("glare", "flee", drive="fear"))
    cast = [actor(name, x, 0, personality="timid") for name, x in (("ann", 24), ("bob", 5))]
    stays = actor("sam", 20, 1, personality="stoic")
    sim = sketch(*cast, stays, registry=registry, tuning={"social.enabled": False})
    sim.do("set_field", field="attention", value=1, at=(20, 0), radius_m=20, fades=True)
    sim.run(seconds=5)
    assert sorted(record.entity for record in noticed(sim, reason="felt")) == ["ann", "sam"]
    assert noticed(sim, entity="ann")[0].fields["intensity"] == pytest.approx(0.7)
    assert distance(sim, "ann", (20, 0)) > 10
    assert "too mild" in str(sim.why_not("bob", "glare"))


@pytest.mark.rule("V4")
@pytest.mark.parametrize(("command", "stimulus"), [("flood", "water"), ("power_cut", "blackout")])
def test_people_in_the_street_feel_water_and_a_power_cut(command, stimulus):
    sim = simulate(seed=1)
    sim.run(seconds=0.5)
    assert not noticed(sim)
    sim.do(command, at="player", radius_m=60, **({"depth_m": 0.2} if command == "flood" else {}))
    sim.run(seconds=2)
    started = sim.journal.find("task.started", reason=stimulus)
    assert command in str(sim.why(started[0].entity, id=started[0].id))


def test_a_hazard_on_no_known_field_is_refused():
    registry = standard_registry()
    registry.add(Hazard("alarm", "smok"))
    with pytest.raises(InputError, match=r"hazard alarm: .*did you mean 'smoke'"):
        sketch(registry=registry)


def test_those_who_are_down_perceive_nothing():
    sim = scene(actor("ann", 5, 0, facing=0, personality="timid"), actor("bob", 9, 0, facing=180))
    sim.do("knock_out", target="ann")
    sim.do("gunshot", at=(0, 0))
    sim.run(seconds=0.1)
    ann, bob = row(sim, "ann"), row(sim, "bob")
    assert not noticed(sim, entity="ann")
    assert hear(sim.world, ann, ORIGIN, 50).reason == look(sim.world, ann, bob).reason == "is_down"
    assert look(sim.world, bob, ann).reason == "seen"


@pytest.mark.rule("E3")
@pytest.mark.parametrize("archetype", ["guard", "police"])
def test_the_armed_do_not_run_from_a_shot_however_timid(archetype):
    sim = sketch(actor("gus", 10, 0, archetype=archetype, personality="timid"))
    sim.do("gunshot", at=(0, 0))
    sim.run(seconds=2)
    assert noticed(sim, entity="gus")
    assert "flee" not in tasks_started(sim, "gus")


@pytest.mark.rule("E3")
def test_where_the_fear_field_is_high_people_are_likelier_to_run():
    def odds_of_fleeing(*commands):
        sim = sketch(actor("ann", 30, 0))
        for command, arguments in (*commands, ("gunshot", {"at": (0, 0)})):
            sim.do(command, **arguments)
        sim.run(seconds=1.5)
        records = [*sim.journal.find("task.started"), *sim.journal.find("event.ignored")]
        return next(each.fields["odds"]["flee"] for each in records if "odds" in each.fields)

    assert odds_of_fleeing(field("fear", 1)) > odds_of_fleeing() + 0.05


@pytest.mark.rule("E3")
def test_a_duty_is_never_shirked():
    options = [RESPONSES[0], attrs.evolve(RESPONSES[1], drive="duty")]
    for who in PERSONALITIES:
        assert weigh(options, who, Situation(0.5), DecisionSettings()) == [0, 1, 0]


def test_the_grid_finds_exactly_who_is_near_even_where_it_wraps_round():
    spots = [(x + 512 * far, y) for far in (0, 1) for x in range(-18, 18, 5) for y in (-7, 1, 9)]
    cast = [actor(f"p{n}", *spot) for n, spot in enumerate(spots)]
    sim = scene(*cast, walkable=box(-30, -30, 560, 30))
    bodies = sim.world.get(Bodies)
    places = bodies.rows["x"] + 1j * bodies.rows["y"]
    for one, radius_m in itertools.product(range(len(places)), (8.0, 21.0, 600.0)):
        within = np.flatnonzero(abs(places - places[one]) <= radius_m).tolist()
        assert near(sim.world, one, radius_m) == [other for other in within if other != one]


def test_a_crowd_takes_a_shot_in_a_few_at_a_time_and_reacts_no_later_for_it():
    def run(most):
        crowd = [actor(f"p{n}", 5 + n, 0, personality="timid") for n in range(8)]
        sim = sketch(*crowd, tuning={"panic.most_per_frame": most})
        sim.do("gunshot", at=(0, 0))
        sim.run(seconds=1.5)
        fled = {each.entity: each.frame for each in sim.journal.find("task.started", task="flee")}
        return len({record.frame for record in noticed(sim)}), fled

    assert run(3) == (3, run(32)[1])


def test_the_overlays_stop_at_the_walls():
    steel = {"sound.untagged_material": "bulkhead"}
    sim = sketch(actor("ann", 0, 1, facing=0), buildings=[WALL], tuning=steel)
    sim.do("gunshot", at=(0, 0))
    sim.step()
    (heard,), (seen,) = (
        [shapely.Polygon(shape.points) for shape in draw(sim.world)] for draw in (earshots, cones)
    )
    spots = shapely.points([(8, 0), (20, 0), (18, 18), (-45, 0)])
    assert heard.contains(spots).tolist() == [True, False, True, True]
    assert seen.contains(spots).tolist() == [True, False, True, False]


def test_unheard_shots_and_a_waiting_crowd_survive_a_synctest():
    crowd = [actor(f"p{n}", 80, n) for n in range(4)]
    sim = sketch(*crowd, synctest=True, tuning={"panic.most_per_frame": 1})
    for x in (-80, -70, 70):
        sim.do("gunshot", at=(x, 0))
    sim.run(seconds=0.2)
    assert len(noticed(sim)) == 4
