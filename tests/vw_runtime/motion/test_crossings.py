import math

import numpy as np
import pytest

from soak.traffic import struck
from tests import roads
from tests.driving import Street
from tests.scenes import actor, place, simulate, sketch
from vw_runtime.entities.vehicles import create_vehicle
from vw_runtime.motion.bodies import Bodies, Owner
from vw_runtime.motion.driving.conditions import GREEN
from vw_runtime.motion.driving.crossings import Crossings
from vw_runtime.motion.driving.crossings_map import HALF_WIDTH_M, crossing_map
from vw_runtime.motion.driving.crossings_state import Wait
from vw_runtime.motion.driving.crossings_sweep import way_off_path
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.motion.driving.signals import Signals
from vw_runtime.motion.driving.system import Driving
from vw_runtime.navigation.answers import Position

ROAD_HALF_WIDTH_M = 3.0


@pytest.fixture(scope="module")
def street(tmp_path_factory):
    """A two-way street, west to east, with a crossing at the origin."""
    folder = tmp_path_factory.mktemp("maps")

    def begin(crossing, *actors, **more):
        path = roads.straight(140, crossing=crossing).write(folder / f"{crossing}.osm")
        return simulate(
            city={"map": str(path), "centre": dict(zip(("lat", "lon"), roads.CENTRE, strict=True))},
            population={"ambient": False},
            player={"at": [-12, -5]},
            actor=list(actors),
            trace=True,
            **more,
        )

    return begin


def add_car(sim, name, x, speed):
    """Eastbound, with its front at `x`."""
    world, driving = sim.world, sim.world.get(Driving)
    lane, at_m, _ = driving.lane_near(world, x, -1.7)
    row = create_vehicle(world, name, "car", Owner.SCRIPT, Position(x, 0), "script", None)
    driving.place(world, row, lane, at_m, speed)


def watch(sim, seconds):
    """Steps, and gives everyone's place by name; nobody may be hit."""
    for _ in range(round(seconds * 10)):
        sim.run(0.1)
        poses = sim.poses()
        assert not struck(poses[poses["kind"] == "vehicle"], poses[poses["kind"] == "ped"])
        yield {pose["name"]: pose for pose in poses}


def waits(sim, name):
    return [record.reason for record in sim.journal.find("kerb.waited", entity=name)]


def walkers_have_green(sim):
    crossing = sim.city.roads.crossings[0]
    light = sim.world.get(Signals).conditions(sim.world).lights[crossing["junction"]]
    return light["aspect"] == GREEN and crossing["green"] >> light["stage"] & 1


def begin_the_vehicles_green(sim):
    sim.do("power_cut", at=[0, 0], radius_m=50, seconds=0.01)
    sim.run(0.2)
    while walkers_have_green(sim):
        sim.step()


SHORT_CYCLE = {"signals.green_s": 7, "signals.restart_s": 0}


@pytest.mark.rule("N5")
@pytest.mark.parametrize("tier", ["near", "mid", "far"])
def test_a_walker_waits_at_the_kerb_on_red_and_crosses_on_green(street, tier):
    with street("traffic_signals", actor("ann", 0, -6, tier=tier), tuning=SHORT_CYCLE) as sim:
        begin_the_vehicles_green(sim)
        sim.do("walk_to", target="ann", to=[0, 5])
        while not walkers_have_green(sim):
            assert place(sim, "ann")[1] < -ROAD_HALF_WIDTH_M
            waiting = sim.world.get(Crossings).waiting(sim.world)
            sim.step()
        assert waiting == {"ann": Wait.RED_LIGHT}
        sim.until("walk.arrived", entity="ann", within=9)
        assert waits(sim, "ann") == ["red_light"]
        assert sim.journal.find("kerb.left", entity="ann")[0].fields["waited_s"] > 8


@pytest.mark.rule("N5")
def test_a_crowd_waits_on_red_but_those_who_flee_do_not(street):
    crowd = [actor(f"fan{i}", i % 3 - 1, -5 - i // 3 * 0.5) for i in range(6)]
    with street("traffic_signals", *crowd, tuning={"signals.restart_s": 0}) as sim:
        begin_the_vehicles_green(sim)
        sim.do("evacuate", at=[0, -5], radius_m=4, exits=[[0, 5]])
        sim.run(3)
        assert all(place(sim, each["name"])[1] < -ROAD_HALF_WIDTH_M for each in crowd)
        sim.do("gunshot", at=[0, -9])
        in_use = sim.world.get(Signals).conditions(sim.world).crossing_in_use
        assert any(in_use.all() for _ in watch(sim, 4))
        assert not walkers_have_green(sim)


def test_a_stewarded_crowd_crosses_on_red(street):
    tuning = {"signals.restart_s": 0, "crossings.stewarded": True}
    with street("traffic_signals", actor("fan", 0, -5), tuning=tuning) as sim:
        begin_the_vehicles_green(sim)
        sim.do("evacuate", at=[0, -5], radius_m=4, exits=[[0, 5]])
        sim.run(2)
        assert place(sim, "fan")[1] > -ROAD_HALF_WIDTH_M
        assert not walkers_have_green(sim)


@pytest.mark.rule("T31")
def test_a_walker_lets_pass_a_car_that_cannot_stop_and_the_next_gives_way(street):
    with street("marked", actor("ann", 0, -4.5)) as sim:
        sim.step()
        add_car(sim, "first", -20, 13.0)
        add_car(sim, "second", -55, 13.0)
        sim.do("walk_to", target="ann", to=[0, 5])
        sim.run(1)
        twin = sim.fork()
        for seen in watch(sim, 5.5):
            if abs(seen["ann"]["y"]) < ROAD_HALF_WIDTH_M:
                assert seen["second"]["x"] < -3 < 3 < seen["first"]["x"]
        assert waits(sim, "ann") == ["traffic"]
        assert seen["ann"]["y"] > 0
        assert seen["second"]["speed"] < 3
        twin.run(5.5)
        assert twin.digest() == sim.digest()
        assert not sim.journal.find("walker.leapt")


@pytest.mark.rule("T32")
def test_a_stream_of_walkers_lets_a_waiting_car_go(street):
    stream = [actor(f"w{i}", 1 + 2 * i, -4.6, goal=[2 + i, 4.8]) for i in range(20)]
    with street("marked", *stream, tuning={"crossings.vehicle_patience_s": 2}) as sim:
        sim.run(3)
        add_car(sim, "taxi", -14, 3.0)
        assert any(seen["taxi"]["x"] > 5 for seen in watch(sim, 20))
        assert sim.journal.find("kerb.waited", reason="letting_vehicles_go")
        assert not sim.journal.find("walker.leapt")


@pytest.mark.rule("T31")
def test_someone_put_right_in_front_of_a_car_leaps_clear(street):
    with street("marked", actor("ann", 0, -6)) as sim:
        sim.step()
        add_car(sim, "taxi", -1, 13.0)
        sim.do("teleport", target="ann", to=[-0.7, -1.5])
        assert sim.world.get(Crossings).covers(sim.world, 0, -1.5, 0)
        assert not sim.world.get(Crossings).covers(sim.world, 0, -6, 0)
        places = np.array([(0, -1.5, 0), (0, -6, 0), (0, 0, 1)], "f8,f8,i8")
        places.dtype.names = "x", "y", "level"
        assert sim.world.get(Crossings).clear_of(sim.world, places).tolist() == places[1:].tolist()
        *_, seen = watch(sim, 1)
        assert abs(seen["ann"]["y"] - seen["taxi"]["y"]) > 1
        assert sim.journal.find("walker.leapt", entity="ann", vehicle="taxi")


@pytest.mark.rule("T31")
def test_someone_who_waits_in_the_lane_beside_a_crossing_steps_aside_in_time(street):
    with street("traffic_signals", actor("ann", 0, -6, tier="far"), tuning=SHORT_CYCLE) as sim:
        begin_the_vehicles_green(sim)
        sim.do("walk_to", target="ann", to=[0, 5])
        sim.run(2)
        put(sim, "ann", 2.6, -1.7)
        sim.run(0.5)
        assert sim.world.get(Crossings).waiting(sim.world) == {"ann": Wait.RED_LIGHT}
        add_car(sim, "taxi", -25, 13.0)
        *_, seen = watch(sim, 3)
        assert seen["taxi"]["x"] > 5
        assert not sim.journal.find("walker.leapt")


def city_of(plan, folder, *actors):
    path = plan.write(folder / "map.osm")
    return simulate(
        city={"map": str(path), "centre": dict(zip(("lat", "lon"), roads.CENTRE, strict=True))},
        population={"ambient": False},
        player={"at": [60, -4.5]},
        actor=list(actors),
    )


def put(sim, name, x, y):
    bodies = sim.world.get(Bodies)
    bodies.cells.x[bodies.row_of[name]], bodies.cells.y[bodies.row_of[name]] = x, y


@pytest.mark.rule("T33")
@pytest.mark.parametrize("off_m", [-0.6, 0.0, 0.6])
def test_someone_on_a_bend_steps_off_the_path_of_a_car_and_not_along_it(off_m):
    street = Street(roads.ring(length_m=90, km_per_hour=25).city())
    graph, car = street.city.roads, street.add(*street.lane(14, 0, 90), 6.0)
    vehicle, path = street.fleet.rows[car], street.driving.paths[car]
    street.run(0.2)
    x, y = 0.0, 90 / math.tau + off_m
    gap_m, east, north, *_ = way_off_path(vehicle, path, graph.lanes, graph.points, x, y, 40.0)
    assert gap_m < 0
    assert abs(east) < 0.2
    assert north * off_m >= 0


@pytest.mark.rule("T33")
def test_a_far_walker_on_a_footway_that_runs_in_a_lane_steps_aside(tmp_path):
    plan = roads.straight(140, crossing="marked")
    plan.way((15, -12), (15, -1.7), (55, -1.7), (55, -12), highway="footway")
    with city_of(plan, tmp_path, actor("ann", 45, -1.7, tier="far")) as sim:
        sim.do("wander", target="ann")
        sim.run(0.5)
        assert abs(place(sim, "ann")[1] + 1.7) < 1
        add_car(sim, "taxi", 8, 13.0)
        *_, seen = watch(sim, 4)
        assert seen["taxi"]["x"] > seen["ann"]["x"]
        assert not sim.journal.find("walker.leapt")


@pytest.mark.rule("T31")
def test_someone_who_turns_on_to_the_edge_of_a_crossing_before_a_car_stops_there(street):
    with street("marked", actor("ann", 0, -5, tier="far")) as sim:
        sim.do("walk_to", target="ann", to=[0, 5])
        sim.run(0.2)
        add_car(sim, "taxi", -9, 10.0)
        boxes = sim.city.derived(crossing_map).boxes
        put(sim, "ann", 0, boxes["y"].min() - HALF_WIDTH_M + 0.05)
        sim.run(0.2)
        assert sim.world.get(Crossings).waiting(sim.world) == {"ann": Wait.TRAFFIC}
        *_, seen = watch(sim, 3)
        assert seen["taxi"]["x"] > 5


@pytest.mark.rule("T33")
def test_a_dodge_and_a_run_together_are_no_faster_than_a_sprint():
    with sketch(actor("ann", 0, -0.8, tier="near")) as sim:
        row = create_vehicle(
            sim.world, "taxi", "car", Owner.SCRIPT, Position(-4, 0), "script", None
        )
        sim.world.get(Fleet).cells.speed[row] = 10.0
        bodies, speeds = sim.world.get(Bodies), []
        sim.do("walk_to", target="ann", to=[60, -0.8], speed=5.0)
        for _ in range(60):
            x, y = place(sim, "ann")
            sim.world.get(Fleet).cells.x[row] = x - 4
            sim.world.get(Fleet).cells.y[row] = y + 0.8
            sim.step()
            speeds.append(np.hypot(*np.subtract(place(sim, "ann"), (x, y))) * sim.world.clock.hz)
        assert bodies.cells.speed[bodies.row_of["ann"]] + 0.1 < max(speeds) < 5.51


@pytest.mark.rule("T33")
@pytest.mark.parametrize("start", [(10, -6), (13, -6), (0, 0.1)])
def test_a_near_walker_goes_round_a_standing_bus(start):
    goal = [20 - start[0], -start[1]]
    with sketch(actor("ann", *start, goal=goal, tier="near")) as sim:
        create_vehicle(sim.world, "coach", "bus", Owner.SCRIPT, Position(10, 0), "script", None)
        for seen in watch(sim, 22):
            off = np.abs([seen["ann"]["x"] - 10, seen["ann"]["y"]])
            assert (off > [seen["coach"]["length"] / 2, seen["coach"]["width"] / 2]).any()
        assert sim.journal.find("walk.arrived", entity="ann")
