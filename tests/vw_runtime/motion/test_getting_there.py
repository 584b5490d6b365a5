"""Nobody passes through a wall, and nobody stays stuck."""

import random

import numpy as np
import pytest
import shapely
from shapely import affinity

from tests.scenes import actor, box, distance, place, simulate, sketch
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.steering import Steering

pytestmark = pytest.mark.rule("N5")

HOUSE = shapely.box(0, -5, 10, 5)


def still_walking(sim, count, within_s):
    while len(sim.journal.find("walk.arrived")) < count and sim.time < within_s:
        sim.run(seconds=5)
    arrived = {record.entity for record in sim.journal.find("walk.arrived")}
    return {f"p{n}": place(sim, f"p{n}") for n in range(count) if f"p{n}" not in arrived}


def walkers(trips, **more):
    return [actor(f"p{n}", *at, goal=list(to), **more) for n, (at, to) in enumerate(trips)]


def among_obstacles(seed, count):
    dice = random.Random(seed)
    corners = [(dice.uniform(-50, 45), dice.uniform(-50, 45)) for _ in range(70)]
    blocks = [
        shapely.box(x, y, x + dice.uniform(0.3, 14), y + dice.uniform(0.3, 5)) for x, y in corners
    ]
    blocks = [affinity.rotate(block, dice.uniform(0, 180)) for block in blocks]
    free = shapely.box(-55, -55, 55, 55).difference(shapely.union_all(blocks))
    ground = max(shapely.get_parts(free), key=shapely.area)
    roomy = max(shapely.get_parts(ground.buffer(-0.4)), key=shapely.area)
    points = [(dice.uniform(-55, 55), dice.uniform(-55, 55)) for _ in range(10 * count)]
    points = [point for point in points if shapely.contains_xy(roomy, *point)]
    return ground, list(zip(points[:count], points[count : 2 * count], strict=True))


@pytest.mark.parametrize("seed", range(3))
def test_random_walks_among_obstacles_all_arrive(seed):
    ground, trips = among_obstacles(seed, 40)
    sim = sketch(*walkers(trips, leave=True), walkable=ground.wkt, player={"at": [500, 500]})
    assert still_walking(sim, 40, within_s=240) == {}


def test_random_walks_in_helsinki_and_through_its_tunnels_all_arrive(real_data):
    city, dice = {"map": str(real_data("maps/helsinki.osm.pbf"))}, random.Random(1)
    nodes = simulate(city=city, population={"ambient": False}).city.graph.nodes
    nodes = nodes[nodes["component"] == 0]
    trips = [((-213.42, 110.27), (-180.75, 180.16)), ((-91.81, -129.73), (-97.39, 270.23))]
    for ends in (nodes, nodes[nodes["level"] != 0]) * 30:
        one = dice.choice(ends)
        other = dice.choice(nodes[np.hypot(nodes["x"] - one["x"], nodes["y"] - one["y"]) < 200])
        trips.append(dice.sample([one.item()[:2], other.item()[:2]], 2))
    people = walkers(trips, speed=2.5, leave=True)
    sim = simulate(city=city, population={"ambient": False}, actor=people)
    assert still_walking(sim, len(trips), within_s=500) == {}


def test_a_walker_whom_steering_fails_follows_its_route_exactly():
    ground = shapely.box(-5, -5, 15, 15).difference(shapely.box(-5, 2, 8, 15))
    never_at_a_wall = {"steering.wall_horizon_s": 1000, "steering.corner_room_m": 0}
    city = {"walkable": ground.wkt}
    sim = simulate(
        city=city, population={"ambient": False}, actor=[actor("ann", 2, -4, goal=[8.35, 5])],
        tuning=never_at_a_wall, synctest=True,
    )  # fmt: skip
    exact_frames = 0
    while not sim.journal.find("walk.arrived") and sim.time < 60:
        sim.step()
        exact_frames += sim.world.get(Steering).walkers["exact_m"].any()
        assert shapely.contains_xy(ground, *place(sim, "ann"))
    assert distance(sim, "ann", (8.35, 5)) < 0.2
    assert exact_frames > 0


def test_a_very_slow_walker_goes_all_the_way():
    sim = sketch(actor("ann", 5, 0, goal=[6, 0], speed=0.1))
    sim.until("walk.arrived", within=20)
    assert distance(sim, "ann", (6, 0)) < 0.16


def indoors(*cues, doors=([0, 0],), **more):
    city = {"walkable": box(-30, -30, 30, 30), "buildings": [HOUSE.wkt], "doors": list(doors)}
    return simulate(
        city=city, population={"ambient": False}, player={"at": [-5, 9]},
        actor=[actor("ann", 9, 4, **more)], cue=list(cues),
    )  # fmt: skip


def exit_used(sim, seconds):
    """Where she first stands outside the house, if she does."""
    while sim.time < seconds:
        sim.step()
        if not shapely.contains_xy(HOUSE, *place(sim, "ann")):
            return place(sim, "ann")
    return None


EVACUATE = {"time": 1, "do": "evacuate", "at": [9, 4], "radius_m": 3, "exits": [[18, 0]]}
SHOT = {"time": 1, "do": "gunshot", "at": [7, 4]}
WANDER = {"time": 1, "do": "wander", "target": "ann"}
LOCK = {"time": 0, "do": "lock_door", "at": [0, 0]}
ways_to_leave = pytest.mark.parametrize("cue", [EVACUATE, SHOT, WANDER], ids=lambda cue: cue["do"])


@ways_to_leave
@pytest.mark.parametrize("tier", ["near", "far"])
def test_someone_indoors_leaves_by_the_door(cue, tier):
    sim = indoors(cue, personality="timid", tier=tier)
    assert exit_used(sim, 15) == pytest.approx((0, 0), abs=0.7)


@ways_to_leave
@pytest.mark.parametrize("doors", [[[0, 0]], []], ids=["locked", "doorless"])
def test_someone_shut_in_stays_in(cue, doors):
    sim = indoors(*[LOCK] * len(doors), cue, doors=doors, personality="timid")
    assert exit_used(sim, 10) is None
    assert len(sim.journal.find("crowd.stranded")) == (cue is EVACUATE)


def obstacle(x, y, radius_m, seconds):
    return {
        "time": 1,
        "do": "place_obstacle",
        "at": [x, y],
        "radius_m": radius_m,
        "seconds": seconds,
    }


def test_a_walker_waits_for_an_obstacle_across_the_only_way_to_go():
    ann = actor("ann", 1, 1, goal=[9, 1])
    sim = sketch(ann, walkable=box(-2, 0, 12, 2), cue=[obstacle(6, 1, 1.5, 5)], synctest=True)
    assert sim.until("walk.arrived", within=20).time > 6


def test_an_obstacle_elsewhere_does_not_put_off_a_walks_failure():
    apart = shapely.box(-9, -9, 9, 9).union(shapely.box(20, -9, 30, 9))
    sim = sketch(actor("ann", 1, 1), walkable=apart.wkt, cue=[obstacle(-5, -5, 1, 99)])
    sim.run(seconds=2)
    sim.do("walk_to", target="ann", to=(25, 0))
    sim.run(seconds=1)
    assert "unreachable" in [each.reason for each in sim.journal.find("task.ended", entity="ann")]


def test_someone_under_an_obstacle_walks_out():
    sim = sketch(actor("ann", 15, 0, goal=[30, 0]), cue=[obstacle(16, 0, 5, 99)])
    sim.until("walk.arrived", within=30)
    bodies = sim.world.get(Bodies)
    assert bodies.cells.steered[bodies.row_of["ann"]]
