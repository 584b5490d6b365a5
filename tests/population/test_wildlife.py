"""Gulls, kittiwakes, cows and pigeons."""

import datetime

import numpy as np
import pytest
import shapely

from population.wildlife.gulls import Gulls
from soak.observer import PopObserver
from tests.scenes import actor, box, simulate, sketch
from vw_runtime.city.model import Surface
from vw_runtime.motion.bodies import Bodies

pytestmark = pytest.mark.rule("S4")


def animals(sim, kind=""):
    poses = sim.poses()
    return poses[(poses["kind"] == "animal") & np.char.startswith(poses["name"], kind)]


def yard(*actors, tuning=(), **tables):
    tuning = {"world.hz": 10, **dict(tuning)}
    return sketch(*actors, walkable=box(-20, -20, 20, 20), tuning=tuning, **tables)


def town(tuning, **tables):
    tuning = {"traffic.ambient": False, "world.hz": 10, **tuning}
    return simulate(population={"ambient": False}, tuning=tuning, **tables)


def ground_of(city, surface):
    polygons = np.array(city.areas.polygons())
    return shapely.union_all(polygons[city.areas.rows["surface"] == surface])


@pytest.mark.parametrize("seed", range(20))
def test_a_gull_takes_food_unless_someone_stands_by_it(seed):
    sim = yard(actor("ann", -10, 1), seed=seed, tuning={"wildlife.food_lasts_s": 17})
    sim.do("drop_food", at=[10, 0])
    sim.do("drop_food", at=[-10, 0])
    sim.run(seconds=18)
    assert [record.fields["x"] for record in sim.journal.find("food.taken")] == [10]
    assert [(r.fields["x"], r.reason) for r in sim.journal.find("food.left")] == [(-10, "guarded")]


def test_a_gull_comes_and_goes_far_from_the_camera_and_survives_a_snapshot():
    sim, seen = yard(), []
    assert not len(animals(sim))
    sim.do("drop_food", at=[10, 0])
    for frame in range(330):
        sim.step()
        sim = sim.fork() if frame % 100 == 50 else sim
        seen += [np.hypot(gull["x"], gull["y"]) for gull in animals(sim, "gull")]
    assert min(seen[0], seen[-1]) > 140
    assert min(seen) <= 10
    assert not len(animals(sim))


@pytest.mark.rule("P10")
def test_gulls_have_their_own_count_and_stay_outdoors():
    sim = yard(buildings=[box(5, 5, 15, 15)], tuning={"wildlife.gulls": 1})
    for at in ([10, 10], [-5, 0], [-6, 0]):
        sim.do("drop_food", at=at)
    sim.step()
    assert [record.reason for record in sim.journal.find("food.left")] == ["indoors", "no_gull"]
    assert len(animals(sim, "gull")) == 1


def test_cows_keep_to_the_grass_and_stand_tail_to_the_wind():
    sim = town({"wildlife.cows": 30})
    grass, water = (ground_of(sim.city, each) for each in (Surface.GRASS, Surface.WATER))
    for wind_from in range(0, 360, 18):
        sim.do("set_weather", wind_from=wind_from)
        sim.step()
        herd = animals(sim, "cow")
        assert len(herd) == 30
        assert np.median(np.cos(np.radians(herd["heading"] - wind_from))) < -0.9
        points = shapely.points(herd["x"], herd["y"])
        assert shapely.contains(grass, points).all()
        assert not shapely.dwithin(water, points, 1.0).any()


def test_nothing_jumps():
    sim = town({"wildlife.cows": 10, "wildlife.pigeons": 10, "wildlife.graze_s": 20})
    sim.do("walk_to", to=[20, 1])
    first = before = animals(sim)
    for _ in range(210):
        sim.step()
        now = animals(sim)
        assert np.hypot(now["x"] - before["x"], now["y"] - before["y"]).max() < 0.7
        before = now
    assert (first["x"] != now["x"]).all()


@pytest.mark.parametrize("flight_mps", [3, 11, 30])
def test_the_observer_holds_fliers_to_their_own_speed_and_people_to_theirs(flight_mps):
    tuning = {"wildlife.kittiwakes": 40, "wildlife.flight_speed": flight_mps}
    sim = town(tuning, start=datetime.datetime(2026, 6, 10, 12))
    sim.do("add_actor", name="ann", at=sim.city.start)
    sim.do("drop_food", at=sim.city.start)
    sim.step()
    observer = PopObserver(sim)
    for _ in range(10):
        sim.step()
        observer.look()
    assert animals(sim, "kittiwake")["speed"].max() == flight_mps
    assert observer.jumps == []
    sim.world.get(Gulls).about[0].out_m -= 0.1 * flight_mps * sim.world.dt
    bodies = sim.world.get(Bodies)
    bodies.cells.x[bodies.row_of["ann"]] += 8 * sim.world.dt
    sim.step()
    observer.look()
    assert [name for _, name in observer.jumps] == ["ann", "gull-1"]


def test_kittiwakes_nest_by_water_in_summer_and_are_away_in_winter():
    june, december = (
        town({"wildlife.kittiwakes": 40}, start=datetime.datetime(2026, month, 10, 12))
        for month in (6, 12)
    )
    birds = animals(june, "kittiwake")
    sitting = birds[birds["speed"] == 0]
    assert 25 < len(sitting) < len(birds) == 40
    water = ground_of(june.city, Surface.WATER)
    assert shapely.dwithin(water, shapely.points(sitting["x"], sitting["y"]), 70).all()
    assert not len(animals(december))


def test_pigeons_heed_people_and_touch_no_state():
    with_them, without = (yard(tuning={"wildlife.pigeons": count}) for count in (12, 0))
    for sim in (with_them, without):
        sim.do("walk_to", to=[1, 0])
        for _ in range(20):
            sim.step()
            sim.poses()
    assert with_them.digest() == without.digest()
    undisturbed = yard(tuning={"wildlife.pigeons": 12}, player={"at": [0, 0]})
    undisturbed.do("teleport", to=[19, 19])
    undisturbed.run(seconds=2)
    shy, bold = (animals(sim, "pigeon") for sim in (with_them, undisturbed))
    assert np.hypot(shy["x"] - 1, shy["y"]).min() > np.hypot(bold["x"] - 1, bold["y"]).min()
