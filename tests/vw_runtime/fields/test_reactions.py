"""Each reaction to a field, against the same scene and seed without its cause."""

import math
from datetime import datetime

import numpy as np
import pytest

from ai.perception.sight import look
from tests.scenes import actor, box, distance, people, place, simulate, sketch
from vw import assembly
from vw_runtime.motion.bodies import Bodies

pytestmark = pytest.mark.rule("F2")

SEEDS = range(20)
NIGHT = datetime(2026, 1, 10, 18, 30)
QUICK = {"world.hz": 10}
SMALL_CROWD = {**QUICK, "profile.urban.people": 30, "profile.urban.outer_ratio": 0}
EMPTY_TOWN = {**QUICK, "population.ambient": False, "traffic.ambient": False}
PARK, QUAY = [-310.7, 214.9], [47, -216]


@pytest.fixture(autouse=True)
def one_city(monkeypatch):
    """A test's forty runs share a city, and all that is derived from it."""
    load, cities = assembly.load_city, []

    def load_once(*arguments):
        cities[:] = cities or [load(*arguments)]
        return cities[0]

    monkeypatch.setattr(assembly, "load_city", load_once)


def with_and_without(scene, cause, measure, seconds):
    """A measure for each seed, with the cause and without."""
    results = []
    for seed in SEEDS:
        for caused in (True, False):
            with scene(seed, [{"time": 0, **cause}] if caused else []) as sim:
                sim.run(seconds)
                results.append(measure(sim))
    return np.array(results[::2]), np.array(results[1::2])


def street(seed, cues, **tables):
    return sketch(ambient=True, seed=seed, cue=cues, tuning=SMALL_CROWD, **tables)


def count_within(sim, x, y, radius_m):
    poses = people(sim)
    return int((np.hypot(poses["x"] - x, poses["y"] - y) <= radius_m).sum())


@pytest.mark.rule("P14")
def test_rain_thins_the_street():
    rain = {"do": "set_weather", "rain": 1}
    wet, dry = with_and_without(street, rain, lambda sim: len(people(sim)), 0.3)
    assert (wet < 0.5 * dry).all()


@pytest.mark.rule("P14")
def test_a_power_cut_thins_the_streets_that_it_darkens_and_no_others():
    cut = {"do": "power_cut", "at": [60, 0], "radius_m": 55}

    def sides(sim):
        return count_within(sim, 60, 0, 55), count_within(sim, -60, 0, 55)

    dark, lit = with_and_without(lambda *a: street(*a, start=NIGHT), cut, sides, 0.3)
    east, west = dark.sum(axis=0) / lit.sum(axis=0)
    assert east < 0.5
    assert 0.8 < west < 1.25


def test_rain_fills_a_shelter():
    def scene(seed, cues):
        setting = [
            {"time": 0, "do": "add_object", "kind": "shelter", "at": [6, 0]},
            *({"time": 0, "do": "live_freely", "target": name} for name in ("ann", "bob")),
        ]
        cast = actor("ann", 4, 3), actor("bob", 8, -3)
        return sketch(*cast, seed=seed, cue=setting + cues, tuning=QUICK)

    def sheltering(sim):
        return int((people(sim)["activity"] == "shelter").sum())

    wet, dry = with_and_without(scene, {"do": "set_weather", "rain": 1}, sheltering, 6)
    assert wet.sum() >= 20  # Of 40. Others are still on their way.
    assert dry.sum() == 0


@pytest.mark.parametrize("field", ["heat", "water_depth"])
def test_nobody_is_drawn_to_a_shelter_in_heat_or_water(field):
    with sketch(actor("ann", 0, 3), tuning={**QUICK, "urge.shelter.weight": 5}) as sim:
        sim.do("add_object", kind="shelter", at=[10, 0])
        sim.do("set_field", field=field, value=0.3, at=[10, 0], radius_m=5, seconds=2)
        sim.do("live_freely", target="ann", roam=False)
        sim.do("set_weather", rain=1)
        assert sim.until("task.started", task="shelter", within=4).time >= 2


def test_a_power_cut_shortens_sight():
    def scene(seed, cues):
        ranges_m = np.random.default_rng(seed).uniform(10, 14, 3).tolist()
        others = [actor(f"p{n}", range_m - 10, 4 + n) for n, range_m in enumerate(ranges_m)]
        cast = [actor("ann", -10, 5, facing=0), *others]
        return simulate(actor=cast, seed=seed, cue=cues, start=NIGHT, tuning=EMPTY_TOWN)

    def sights(sim):
        rows = sim.world.get(Bodies).row_of
        return [look(sim.world, rows["ann"], rows[f"p{n}"]).reason for n in range(3)]

    cut = {"do": "power_cut", "at": [0, 0], "radius_m": 80}
    dark, lit = with_and_without(scene, cut, sights, 0.1)
    assert (dark == "too_dark").all()
    assert (lit == "seen").all()


@pytest.mark.parametrize("at", [PARK, QUAY], ids=["park", "quay"])
def test_warm_days_fill_parks_and_quays(at):
    def scene(seed, cues):
        tuning = {**SMALL_CROWD, "residents.scale": 0, "traffic.ambient": False}
        return simulate(seed=seed, cue=cues, player={"at": at}, tuning=tuning)

    sun = {"do": "set_weather", "temperature_c": 27}
    warm, mild = with_and_without(scene, sun, lambda sim: count_within(sim, *at, 50), 0.2)
    assert warm.sum() > 1.5 * mild.sum()


def test_warm_days_bring_people_to_sit_out():
    def scene(seed, cues):
        free = {"time": 0, "do": "live_freely", "target": "ann", "roam": False}
        tuning = {**EMPTY_TOWN, "urge.bask.weight": 1}
        tables = {"actor": [actor("ann", *PARK)], "player": {"at": "Linden Park"}}
        return simulate(seed=seed, cue=[free, *cues], tuning=tuning, **tables)

    def sittings(sim):
        return len(sim.journal.find("task.started", task="bask"))

    warm, mild = with_and_without(scene, {"do": "set_weather", "temperature_c": 27}, sittings, 1.5)
    assert warm.sum() >= 12
    assert mild.sum() == 0


def test_people_sit_out_in_the_park_while_it_is_warm():
    cast, tuning = [actor("ann", *PARK)], {**QUICK, "urge.bask.weight": 5}
    tables = {"player": {"at": "Linden Park"}, "population": {"ambient": False}}
    with simulate(actor=cast, tuning=tuning, **tables) as sim:
        sim.do("live_freely", target="ann")
        sim.run(2)
        assert not sim.journal.find("task.started", task="bask")
        sim.do("set_weather", temperature_c=27)
        sat = sim.until("task.started", task="bask", within=5)
        assert sim.journal.find(id=sat.cause)[0].event == "weather.changed"
        sim.do("reset_weather")
        assert sim.until("task.ended", task="bask", within=2).reason == "passed"


def test_ice_causes_falls():
    def scene(seed, cues):
        cast = [actor(f"w{n}", 5, 3 * n, goal=[90, 3 * n], speed=3) for n in range(3)]
        tuning = {**QUICK, "underfoot.slips_per_min": 1}
        return sketch(*cast, seed=seed, cue=cues, tuning=tuning)

    def falls(sim):
        records = sim.journal.find("person.fell", reason="slipped")
        assert all(sim.journal.find(id=r.cause)[0].event == "weather.changed" for r in records)
        return len(records)

    frost = {"do": "set_weather", "temperature_c": -3, "wetness": 1}
    icy, clear = with_and_without(scene, frost, falls, 4)
    assert icy.sum() >= 8
    assert clear.sum() == 0


def test_water_slows_walkers():
    def scene(seed, cues):
        roam = {"time": 0, "do": "wander", "target": "ann"}
        return sketch(actor("ann", 20, 0), seed=seed, cue=[roam, *cues], tuning=QUICK)

    flood = {"do": "flood", "at": [0, 0], "radius_m": 90, "depth_m": 0.4}
    wet, dry = with_and_without(scene, flood, lambda sim: distance(sim, "ann", (20, 0)), 2)
    assert (wet > 0).all()
    assert (wet < 0.6 * dry).all()


@pytest.mark.parametrize("tier", ["near", "mid", "far"])
def test_water_slows_walkers_of_every_tier_until_it_is_drained(tier):
    with sketch(actor("ann", 20, 0), tuning=QUICK) as sim:
        bodies = sim.world.get(Bodies)
        sim.do("wander", target="ann", speed=1.5)
        sim.do("set_tier", target="ann", tier=tier)
        sim.do("flood", at=[0, 0], radius_m=90, depth_m=0.25)
        sim.run(2)
        assert bodies.cells.speed[bodies.row_of["ann"]] == pytest.approx(1.5 * 0.65, rel=0.05)
        sim.do("drain", at=[0, 0])
        sim.run(2)
        assert bodies.cells.speed[bodies.row_of["ann"]] == pytest.approx(1.5, rel=0.05)


def test_wanderers_keep_out_of_deep_water():
    def scene(seed, cues):
        spots = {"ann": (10, 8), "bob": (-10, 8), "cy": (0, -13)}
        roam = [{"time": 0, "do": "wander", "target": name, "speed": 4} for name in spots]
        roam.append({"time": 0, "do": "set_tier", "target": "cy", "tier": "far"})
        cast = (actor(name, *at) for name, at in spots.items())
        ground = {"walkable": box(-16, -16, 16, 16), "player": {"at": [15, 15]}}
        return sketch(*cast, seed=seed, cue=roam + cues, tuning=QUICK, **ground)

    def times_in_it(sim):
        count = 0
        for _ in range(16):
            sim.run(0.5)
            count += sum(distance(sim, name, (0, 0)) < 9 for name in ("ann", "bob", "cy"))
        return count

    flood = {"do": "flood", "at": [0, 0], "radius_m": 9, "depth_m": 0.6}
    flooded, dry = with_and_without(scene, flood, times_in_it, 0.1)
    assert flooded.sum() == 0
    assert dry.sum() > 50


@pytest.mark.parametrize(("depth_m", "goes_round"), [(0.5, False), (0.51, True)])
def test_a_walk_goes_round_water_above_half_a_metre(depth_m, goes_round):
    with sketch(actor("ann", 12, 20, goal=[28, 20], speed=3), tuning=QUICK) as sim:
        sim.do("flood", at=[20, 20], radius_m=4, depth_m=depth_m)
        nearest_m = math.inf
        for _ in range(30):
            sim.run(0.5)
            nearest_m = min(nearest_m, distance(sim, "ann", (20, 20)))
        assert (nearest_m > 4) == goes_round
        assert sim.journal.find("walk.arrived", entity="ann")


def test_someone_caught_in_deep_water_wades_out_and_nobody_is_sent_into_it():
    cast = actor("ann", 21, 20, goal=[30, 20], speed=3), actor("bob", 0, 20, goal=[20, 20])
    with sketch(*cast, tuning=QUICK) as sim:
        sim.do("flood", at=[20, 20], radius_m=6, depth_m=2)
        sim.until("walk.arrived", entity="ann", within=12)
        assert sim.journal.find("task.ended", entity="bob", task="walk_to")
        assert distance(sim, "bob", (20, 20)) > 6


def test_wanderers_caught_in_deep_water_make_for_the_edge():
    spots = {f"w{n}": (40 + 4 * n, 3 * n) for n in range(-2, 3)}
    with sketch(*(actor(name, *at) for name, at in spots.items()), tuning=QUICK) as sim:
        sim.do("flood", at=[40, 0], radius_m=20, depth_m=1)
        for name in spots:
            sim.do("wander", target=name, speed=4)
        sim.run(35)
        assert all(distance(sim, name, (40, 0)) > 20 for name in spots)


@pytest.mark.parametrize("radius_m", [145, 900])
def test_a_flood_over_everything_traps_nobody_for_good(radius_m):
    with sketch(actor("ann", 5, 0), tuning=QUICK) as sim:
        sim.do("wander", target="ann")
        sim.do("flood", at=[0, 0], radius_m=radius_m, depth_m=1, seconds=3)
        sim.run(3.5)
        assert distance(sim, "ann", (5, 0)) > 0.5
        sim.do("walk_to", target="ann", to=[8, 0])
        sim.until("walk.arrived", entity="ann", within=10)


def test_a_walker_stops_at_the_edge_of_a_flood_too_wide_to_go_round():
    with sketch(actor("ann", 5, 0, goal=[30, 0]), tuning=QUICK) as sim:
        sim.do("flood", at=[510, 0], radius_m=500, depth_m=1)
        stopped = sim.until("walker.stopped", entity="ann", within=6)
        assert stopped.cause == sim.journal.find("command.received", command="flood")[0].id
        sim.run(2)
        assert 8 < place(sim, "ann")[0] < 10
