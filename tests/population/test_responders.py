"""Units that are called out come unseen, are handed over, and leave unseen."""

import math

import pytest

import vw
from soak.observer import PopObserver
from tests.scenes import actor, box, distance, mind, place, pose, simulate, sketch
from vw_runtime.entities.call_outs import AIR_LEVEL, UNIT_KINDS, unit_of
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.motion.driving.system import Driving

QUICK = {"responders.linger_s": 0}


def watched(sim):
    sim.run(0.2)  # Past the opening fade.
    return PopObserver(sim)


def watch(observer, until, within=120):
    """Run, with every frame checked for pops."""
    sim = observer.sim
    last = sim.time + within
    while not until():
        assert sim.time < last
        sim.step()
        observer.look()
    assert not observer.pops
    assert not observer.jumps


def call(observer, kind, to, number=1):
    sim = observer.sim
    sim.do("call_out", kind=kind, to=to)
    watch(observer, lambda: (unit := unit_of(sim.world, number)) and unit.state == "arrived")
    return unit_of(sim.world, number)


def send_home(observer, number=1):
    observer.sim.do("release_unit", unit=number)
    watch(observer, lambda: unit_of(observer.sim.world, number) is None)


def reasons(sim, event):
    return [record.reason for record in sim.journal.find(event)]


@pytest.mark.rule("C20")
def test_those_on_foot_set_out_unseen_and_can_walk_to_the_place():
    observer = watched(sketch(tuning=QUICK))
    sim, unit = observer.sim, call(observer, "foot_patrol", [0, 10])
    assert unit.members == ["officer-1", "officer-2"]
    (called,) = sim.journal.find("unit.called")
    for name in unit.members:
        assert sim.journal.find("entity.spawned", entity=name)[0].cause == called.id
        assert mind(sim, name) is not None
        assert distance(sim, name, (0, 10)) == pytest.approx(60, abs=13)
        assert sim.find_path(name, (0, 10))
    send_home(observer)
    assert sim.poses()["name"].tolist() == ["player"]


@pytest.mark.rule("C21")
def test_every_kind_comes_where_there_are_no_roads():
    sim = sketch()
    for kind in UNIT_KINDS:
        sim.do("call_out", kind=kind.name, to=[0, 10])
    sim.run(1)
    for number, kind in enumerate(UNIT_KINDS, 1):
        unit = unit_of(sim.world, number)
        assert len(unit.members) == kind.people
        assert unit.state == ("travelling" if kind.airborne else "arrived")
    drive = [kind for kind in UNIT_KINDS if kind.vehicle and not kind.airborne]
    assert reasons(sim, "unit.replaced") == ["no_road"] * len(drive)


@pytest.mark.rule("C20")
def test_they_come_from_ground_that_joins_the_place():
    ground = (
        "MULTIPOLYGON (((-3 -90, 3 -90, 3 9, -3 9, -3 -90)), ((9 -99, 99 -99, 99 9, 9 9, 9 -99)))"
    )
    observer = watched(sketch(walkable=ground))
    for number in (1, 2, 3):
        (name,) = call(observer, "marshal", [0, 5], number).members
        assert abs(place(observer.sim, name)[0]) < 3


@pytest.mark.rule("C20")
def test_they_walk_in_over_the_edge_of_a_sketch_that_is_wholly_in_view_and_out_again():
    sim = sketch(walkable=box(-5, -5, 5, 5), tuning=QUICK | {"archetype.marshal.walk_speed": 4})
    sim.do("set_camera", fov=360)
    observer = watched(sim)
    (name,) = call(observer, "marshal", [3, 0]).members
    assert reasons(sim, "unit.set_out") == ["beyond_edge"]
    assert max(map(abs, place(sim, name))) < 5
    send_home(observer)


@pytest.mark.rule("C20")
def test_they_use_a_door_where_everything_outdoors_is_in_view():
    city = {
        "walkable": box(-20, -20, 20, 20),
        "buildings": [box(-5, 10, 5, 20)],
        "doors": [[0, 10]],
    }
    observer = watched(simulate(city=city, population={"ambient": False}))
    call(observer, "village_watch", [0, 3])
    send_home(observer)
    assert reasons(observer.sim, "door.used") == ["out", "out", "in", "in"]


@pytest.mark.rule("C20")
def test_where_they_set_out_does_not_depend_on_who_is_about():
    def start(*actors):
        sim = sketch(*actors)
        sim.do("call_out", kind="marshal", to=[0, 10])
        return sim.until("unit.set_out", within=1).fields

    alone = start()
    assert start(actor("suspect", alone["x"], alone["y"])) == alone


@pytest.mark.rule("C20")
def test_a_place_with_no_ground_fails_the_call():
    sim = sketch()
    sim.do("call_out", kind="foot_patrol", to=[900, 0])
    assert sim.until("unit.failed", within=1).reason == "no_ground"
    assert unit_of(sim.world, 1).state == "failed"


@pytest.mark.rule("C20")
def test_the_dead_are_left_where_they_lie():
    sim = sketch(tuning=QUICK)
    sim.do("call_out", kind="marshal", to=[0, 10])
    sim.until("unit.delivered", within=1)
    sim.do("kill", target="marshal-1")
    assert sim.until("unit.failed", within=1).reason == "lost"
    sim.do("release_unit", unit=1)
    sim.run(1)
    assert unit_of(sim.world, 1) is None
    assert pose(sim, "marshal-1")["activity"] == "dead"


@pytest.mark.rule("C20")
def test_a_unit_that_is_not_out_is_refused():
    sim = sketch()
    sim.do("release_unit", unit=4)
    assert sim.until("command.refused", within=1).reason == "no_unit"


@pytest.mark.rule("C22")
def test_an_aircraft_hovers_follows_and_leaves():
    observer = watched(sketch(tuning=QUICK))
    sim, unit = observer.sim, call(observer, "cruiser", [0, 10])
    sim.do("redirect_unit", unit=1, to=[60, 60])
    sim.run(10)
    craft = pose(sim, unit.vehicle)
    assert math.dist((craft["x"], craft["y"]), (60, 60)) == pytest.approx(15, abs=0.5)
    assert craft["speed"] < 0.5
    assert craft["level"] == pose(sim, "pilot-1")["level"] == AIR_LEVEL
    send_home(PopObserver(sim, within_m=390))
    assert sim.poses()["name"].tolist() == ["player"]


@pytest.mark.rule("C22")
def test_the_crew_of_an_aircraft_that_is_removed_go_with_it():
    sim = sketch(tuning=QUICK)
    sim.do("call_out", kind="helicopter", to=[0, 10])
    sim.run(0.1)
    sim.do("remove", target="helicopter-1")
    sim.run(1)
    assert reasons(sim, "unit.failed") == ["lost"]
    assert sim.poses()["name"].tolist() == ["player"]


@pytest.fixture(scope="module")
def car_on_its_way():
    sim = simulate(population={"ambient": False}, tuning=QUICK)
    sim.do("call_out", kind="patrol_car", to=[68, 0])
    sim.until("unit.set_out", by="road", within=5)
    sim.run(2)
    return sim


@pytest.mark.rule("C21")
def test_a_crew_drive_to_the_kerb_drive_on_and_leave(car_on_its_way):
    sim = car_on_its_way.fork()
    observer, unit = PopObserver(sim), unit_of(sim.world, 1)
    watch(observer, lambda: unit.state == "arrived")
    assert all(distance(sim, name, (68, 0)) < 25 for name in unit.members)
    assert all(pose(sim, name)["activity"] == "stand" for name in unit.members)
    ahead = [68, 130] if pose(sim, unit.vehicle)["heading"] < 180 else [30, -150]
    sim.do("redirect_unit", unit=1, to=ahead, by_car=True)
    watch(observer, lambda: unit.state == "travelling", within=1)
    watch(observer, lambda: unit.state == "arrived")
    assert len(sim.journal.find("vehicle.entered")) == 2
    assert distance(sim, "officer-1", ahead) < 80
    send_home(observer)
    assert not {"police-1", "officer-1", "officer-2"} & set(sim.poses()["name"])


@pytest.mark.rule("C21")
def test_a_crew_whose_car_is_lost_are_handed_over_on_foot(car_on_its_way):
    sim = car_on_its_way.fork()
    sim.do("remove", target="police-1")
    assert sim.until("unit.delivered", within=1).reason == "car_lost"
    assert sim.find_path("officer-1", (68, 0))


@pytest.mark.rule("C21")
def test_a_crew_whose_car_stands_get_out(car_on_its_way):
    sim = car_on_its_way.fork()
    sim.world.get(Driving).hold(sim.world.get(Fleet).row_of["police-1"], True)
    delivered = sim.until("unit.delivered", within=40)
    assert (delivered.reason, delivered.fields["key"]) == ("stuck", "responders.patience_s")
    assert pose(sim, "officer-2")["activity"] == "stand"


@pytest.mark.rule("C21")
def test_a_crew_who_cannot_walk_on_are_replaced(car_on_its_way):
    sim = car_on_its_way.fork()
    sim.do("flood", at="police-1", radius_m=15, depth_m=2)
    sim.world.get(Driving).hold(sim.world.get(Fleet).row_of["police-1"], True)
    assert sim.until("unit.replaced", within=40).reason == "stranded"
    assert sim.until("unit.delivered", within=1).reason == "on_foot"
    assert unit_of(sim.world, 1).members == ["officer-3", "officer-4"]
    assert sim.find_path("officer-3", (68, 0))


@pytest.mark.rule("C21")
def test_a_driver_who_is_knocked_out_stays_in_the_car(car_on_its_way):
    sim = car_on_its_way.fork()
    sim.do("knock_out", target="officer-1")
    delivered = sim.until("unit.delivered", within=10)
    assert (delivered.reason, delivered.entity) == ("car_lost", "officer-2")
    assert [record.entity for record in sim.journal.find("vehicle.left")] == ["officer-2"]


@pytest.mark.rule("C20")
def test_units_survive_a_snapshot(car_on_its_way):
    sim = car_on_its_way.fork()
    for kind in ("helicopter", "posse"):
        sim.do("call_out", kind=kind, to="player")
    sim.run(0.5)
    sim.do("release_unit", unit=2)
    sim.run(0.1)
    twin = vw.Simulation.restore(sim.snapshot())
    sim.run(2)
    twin.run(2)
    assert twin.digest() == sim.digest()
