import math

import attrs
import pytest

from population.manager import Population
from tests.scenes import actor, box, pose, sketch
from tests.vehicles.scenes import at_the_wheel, car, causes, refusal
from vw_runtime import Contact, InputError, Registry, System


@pytest.mark.rule("T50")
def test_the_player_walks_to_a_car_drives_it_and_gets_out():
    sim = sketch(car("car", 6, 0))
    sim.do("enter_vehicle")
    assert sim.until("vehicle.entered", within=8).fields["seat"] == "driver"
    sim.do("steer", throttle=1)
    sim.run(seconds=1)
    assert pose(sim, "player")[["x", "activity"]].item() == (pose(sim, "car")["x"], "drive")
    assert (sim.camera.x, sim.camera.y) == (pose(sim, "car")["x"], 0)
    assert refusal(sim, "leave_vehicle") == "vehicle_moving"
    sim.do("drive", throttle=0, brake=1)
    sim.run(seconds=1)
    sim.do("leave_vehicle")
    sim.step()
    assert pose(sim, "player")["y"] == pytest.approx(1.6)


def test_the_control_point_has_the_cars_velocity():
    sim = at_the_wheel()
    sim.do("steer", throttle=1)
    sim.run(seconds=2)
    (point,) = sim.world.get(Population).points
    assert point.vehicle == "car"
    assert point.velocity == pytest.approx((8, 0), abs=1)


@pytest.mark.rule("L7")
@pytest.mark.parametrize(("model", "wheelbase_m", "hz"), [("car", 2.7, 30), ("bus", 6.0, 60)])
def test_the_turning_circle_follows_from_wheelbase_and_steering(model, wheelbase_m, hz):
    sim = sketch(car("car", 0, 0, model=model, driver="player"), tuning={"world.hz": hz})
    sim.do("steer", throttle=0.3, steering=0.5)
    sim.run(seconds=1)
    before = pose(sim, "car")
    sim.run(seconds=2)
    after = pose(sim, "car")
    chord_m = math.dist((before["x"], before["y"]), (after["x"], after["y"]))
    radius_m = chord_m / 2 / math.sin(math.radians(after["heading"] - before["heading"]) / 2)
    assert radius_m == pytest.approx(math.hypot(wheelbase_m / 0.35, wheelbase_m / 2), rel=0.01)


@pytest.mark.parametrize("goal", [(30, 20), (-20, 0), (0, 3)])
def test_with_no_roads_a_vehicle_drives_straight_to_its_goal(goal):
    sim = sketch(car("van", 0, 0, model="van", goal=list(goal)), player={"at": [0, -30]})
    arrived = sim.until("drive.arrived", within=20)
    assert math.dist((arrived.fields["x"], arrived.fields["y"]), goal) <= 0.5
    assert arrived.fields["driver"] == "van-driver"


@pytest.mark.rule("T51")
def test_a_gentle_knock_stops_a_car_which_can_then_back_away():
    sim = at_the_wheel(buildings=[box(3.5, -9, 9, 9)])
    sim.do("steer", throttle=0.5)
    assert sim.until("vehicle.bumped", within=3).reason == "building"
    sim.run(seconds=2)
    assert 1.0 < pose(sim, "car")["x"] <= 1.25
    sim.do("steer", throttle=-1)
    sim.run(seconds=2)
    assert pose(sim, "car")["x"] < -4
    assert len(sim.journal.find("vehicle.bumped")) == 1


@pytest.mark.rule("T51")
def test_a_crash_is_a_stimulus_that_leads_back_to_the_command():
    sim = at_the_wheel(actor("ann", 20, 8, personality="timid"), buildings=[box(20, -5, 30, 5)])
    sim.do("steer", throttle=1)
    fled = sim.until("task.started", entity="ann", task="flee", within=8)
    assert causes(sim, fled) == ["event.perceived", "stimulus.raised", "vehicle.crashed", "steer"]
    assert sim.journal.find("event.perceived")[0].fields["radius_m"] == 57.5
    assert refusal(sim, "steer", throttle=-1) == "wrecked"


@pytest.mark.rule("T52")
def test_wrecks_empty_are_walked_round_and_are_cleared_only_out_of_view():
    other = car("other", 20, 0, facing=90, occupied=True)
    sim = at_the_wheel(other, synctest=True, tuning={"crash.clear_after_s": 4})
    sim.do("steer", throttle=1)
    assert sim.until("vehicle.left", entity="other-driver", within=8).reason == "crashed"
    assert [each.reason for each in sim.journal.find("vehicle.crashed")] == ["vehicle", "was_hit"]
    sim.until("event.perceived", entity="other-driver", within=1)
    assert max(abs(y) for _, y in sim.find_path((10, 0), (25, 0))) > 2.25
    sim.run(seconds=5)
    assert not sim.journal.find("entity.removed")
    sim.do("teleport", to=(-60, 0))
    sim.do("look", facing=180)
    sim.run(seconds=1)
    assert {each.entity for each in sim.journal.find(reason="cleared")} == {"car", "other"}
    assert len(sim.find_path((10, 0), (25, 0))) == 2


@pytest.mark.rule("T51")
def test_hitting_someone_is_told_once_and_is_a_stimulus():
    sim = at_the_wheel(actor("ann", 10, 0, personality="stoic"), actor("bob", 10, 1.5))
    sim.do("steer", throttle=1)
    sim.run(seconds=3)
    (hit,), (raised,) = sim.journal.find("vehicle.hit_person"), sim.journal.find("stimulus.raised")
    assert (hit.fields["person"], raised.cause) == ("ann", hit.id)


def test_a_vehicle_can_be_a_place_be_teleported_with_its_riders_and_be_removed():
    sim = at_the_wheel(actor("ann", 0, 9))
    sim.do("teleport", target="car", to=(60, 0))
    sim.step()
    assert (sim.camera.x, sim.camera.faded) == (60, True)
    sim.do("teleport", target="ann", to="car")
    sim.do("remove", target="car")
    sim.step()
    assert sim.poses()[["name", "x"]].tolist() == [("player", 60), ("ann", 60)]


@pytest.mark.rule("T50")
def test_commands_that_cannot_act_are_refused_with_reasons():
    sim = at_the_wheel(actor("ann", 0, 3), car("empty", 0, 20), buildings=[box(40, 40, 60, 60)])
    assert refusal(sim, "steer", target="ann") == "on_foot"
    assert refusal(sim, "drive_to", target="empty", to=(9, 9)) == "no_driver"
    assert refusal(sim, "cruise") == "no_lane_near"
    assert refusal(sim, "walk_to", to=(9, 9)) == "in_vehicle"
    assert refusal(sim, "enter_vehicle", target="ann", vehicle="player") == "no_vehicle"
    assert refusal(sim, "enter_vehicle", target="ann", seat="driver") == "seat_taken"
    assert refusal(sim, "add_vehicle", name="ann", at=(9, 9)) == "name_taken"
    assert refusal(sim, "add_vehicle", name="new", at=(50, 50)) == "not_drivable"
    sim.do("enter_vehicle", target="ann")
    assert sim.until("vehicle.entered", entity="ann", within=4).fields["seat"] == "passenger"
    assert refusal(sim, "steer", target="ann") == "not_driving"


@pytest.mark.parametrize(
    ("more", "message"),
    [({"model": "vann"}, "'van'"), ({"speed": 3}, "give goal"), ({"kind": "vehcle"}, "'vehicle'")],
)
def test_a_slip_in_a_vehicle_actor_gets_one_clear_error(more, message):
    with pytest.raises(InputError, match=message):
        sketch(car("car", 0, 0) | more)


def test_the_inspector_says_who_is_in_a_vehicle_and_how_fast_it_goes():
    sim = at_the_wheel()
    sim.do("steer", throttle=1)
    sim.run(seconds=1)
    inspector = sim.world.registry.find("inspector", "vehicle")
    assert inspector.once(sim.world, "car") | inspector.rows(sim.world)["car"] == {
        "model": "car",
        "driver": "player",
        "occupants": "player",
        "speed": "4 m/s",
        "steering": "0 degrees",
    }


@pytest.mark.rule("T50")
def test_a_vehicle_is_not_set_down_on_another_or_in_its_path():
    sim = at_the_wheel(car("beside", 0, 2), car("behind", -4.6, 0))
    assert refusal(sim, "add_vehicle", name="across", at=[0, -3], facing=90) == "no_room"
    assert refusal(sim, "teleport", target="beside", to=[4, 1]) == "no_room"
    assert pose(sim, "beside")[["x", "y"]].item() == (0, 2)
    sim.do("steer", throttle=1)
    sim.run(seconds=2)
    just_ahead = [float(pose(sim, "car")["x"]) + 5.5, 0]
    assert refusal(sim, "add_vehicle", name="ahead", at=just_ahead) == "no_room"


@pytest.mark.rule("L1")
def test_the_tier_that_a_vehicle_is_added_with_is_forced_through_the_manager():
    sim = sketch(car("car", 6, 0, tier="mid"))
    sim.run(seconds=1)
    changes = sim.journal.find("lod.changed", entity="car")
    assert [(each.reason, each.fields["tier"]) for each in changes] == [("forced", "mid")]


@pytest.mark.rule("W9")
def test_a_post_physics_hook_reads_what_a_steered_car_touches():
    felt = set()

    @attrs.define(eq=False)
    class Feeler(System):
        def post_physics(self, world):
            felt.update((name, world.contacts(world.named(name))) for name in ("car", "ann"))

    registry = Registry()
    registry.add(Feeler)
    ann = actor("ann", 5, 0, personality="stoic")
    sim = at_the_wheel(ann, buildings=[box(12, -9, 20, 9)], registry=registry)
    sim.do("steer", throttle=1)
    sim.until("vehicle.crashed", within=4)
    touches = {each for each in felt if each[1]}
    assert touches == {("car", Contact.BODY), ("ann", Contact.BODY), ("car", Contact.WALL)}


@pytest.mark.parametrize("model", ["train", "helicopter"])
def test_only_a_road_vehicle_can_be_added(model):
    assert refusal(sketch(), "add_vehicle", name="x", at=(0, 50), model=model) == "not_drivable"
