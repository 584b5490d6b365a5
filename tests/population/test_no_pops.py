import random

import numpy as np
import pytest

from population import Census
from soak.observer import PopObserver
from tests.scenes import box, fade_in, people_within, simulate, sketch
from vw_runtime.motion.bodies import Bodies

pytestmark = pytest.mark.rule("P5")


def tour(sim, rng):
    """Walks, spins, drives and teleports; yields once before each frame."""
    nodes = sim.city.graph.nodes
    x, y = sim.city.start
    central = nodes[(nodes["component"] == 0) & (nodes["level"] == 0)]
    central = central[np.hypot(central["x"] - x, central["y"] - y) < 300]

    sim.do("wander")
    yield from range(240)
    for frame in range(150):
        sim.do("look", facing=rng.uniform(0, 360) if frame > 100 else frame * 12)
        yield
    sim.do("look")
    sim.do("wander", speed=15)
    yield from range(360)
    sim.do("wander")
    for _ in range(2):
        node = central[rng.randrange(len(central))]
        sim.do("teleport", to=(float(node["x"]), float(node["y"])))
        yield from range(90)


@pytest.mark.parametrize("city", ["town", "maps/helsinki.osm.pbf"])
def test_an_independent_observer_sees_no_pops_in_a_full_street(city, real_data):
    sim = simulate(seed=3, city={"map": city if city == "town" else str(real_data(city))})
    observer, fewest = PopObserver(sim), 1000
    for _ in tour(sim, random.Random(5)):
        sim.step()
        observer.look()
        if sim.frame % 10 == 1 and not sim.camera.faded:
            fewest = min(fewest, people_within(sim, 100))
    assert observer.pops == []
    census = sim.world.get(Census)
    assert observer.changes >= census.spawned + census.culled > census.people + 500
    assert fewest >= 100


def test_the_observer_does_count_pops_when_spawning_in_view_is_allowed():
    sim = sketch(ambient=True, tuning={"population.spawn_in_view_m": 0})
    sim.run(seconds=1)
    observer = PopObserver(sim)
    for name in sim.poses()["name"][1:150]:
        sim.do("remove", target=str(name))
    for _ in range(60):
        sim.step()
        observer.look()
    assert {what for _, what, _ in observer.pops} == {"appeared", "vanished"}


@pytest.mark.parametrize("level", [-1, -2])
def test_nobody_pops_in_view_of_a_camera_below_the_street(level):
    """As on the ramp into a tunnel, where the other ranges shrink."""
    sim = sketch(ambient=True, player={"facing": 0, "fov": 120})
    fade_in(sim)
    for name in sim.poses()["name"][1:]:
        sim.do("remove", target=str(name))
    sim.step()
    bodies, observer = sim.world.get(Bodies), PopObserver(sim)
    for _ in range(60):
        bodies.cells.level[bodies.row_of["player"]] = level
        sim.step()
        observer.look()
    assert observer.changes > 100
    assert observer.pops == []


def test_people_appear_in_the_view_cone_only_behind_buildings():
    sim = sketch(
        ambient=True, buildings=[box(-40, 20, 0, 24)], player={"facing": 90, "fov": 90}, seed=2
    )
    fade_in(sim)
    for name in sim.poses()["name"][1:]:
        sim.do("remove", target=str(name))
    sim.run(seconds=4)
    spawns = [record.fields for record in sim.journal.find("entity.spawned", reason="ambient")]
    in_cone = [(s["x"], s["y"]) for s in spawns if abs(s["x"]) < s["y"] < 56]
    assert len(in_cone) > 3
    assert all(x < 0 and y > 24 for x, y in in_cone)


@pytest.mark.rule("P2")
def test_with_two_players_nobody_appears_in_the_view_of_either():
    players = [
        {"name": "one", "at": [-20, 0], "facing": 180},
        {"name": "two", "at": [20, 0], "facing": 0},
    ]
    sim = sketch(ambient=True, player=players, trace=True)
    fade_in(sim)
    for name in sim.poses()["name"][2:]:
        sim.do("remove", target=str(name))
    sim.step()
    observer = PopObserver(sim)
    for _ in range(120):
        sim.step()
        observer.look()
    assert observer.changes > 200
    assert observer.pops == []
    assert sim.journal.find("spawn.refused", reason="in_another_view")
