import math

import numpy as np
import pytest

from soak.observer import PopObserver
from tests.scenes import actor, mind, pose, tasks_started
from tests.vehicles.scenes import ambient_car, car, hold_tier, refusal
from vw_runtime.entities.people import personality_of
from vw_runtime.entities.vehicles import Vehicle
from vw_runtime.motion.bodies import SCRIPT, Bodies
from vw_runtime.motion.driving import wheel
from vw_runtime.motion.driving.fleet import Fleet


def aboard(sim):
    bodies = sim.world.get(Bodies)
    return {
        name: (personality_of(sim.world, row).name, bodies.cells.walk_speed[row])
        for name, row in bodies.row_of.items()
        if bodies.cells.riding[row]
    }


@pytest.mark.rule("L8")
def test_occupants_are_real_only_in_a_real_vehicle_and_are_the_same_people_each_time(on_roads):
    sim = on_roads("straight")
    row, seen = ambient_car(sim, -200, -2, model="police"), []
    for tier in ("far", "near", "mid", "near"):
        hold_tier(sim, row, tier)
        sim.run(seconds=0.5)
        seen.append(aboard(sim))
        assert isinstance(sim.world.find(sim.world.named("car-1")), Vehicle) == (tier == "near")
        assert "ped" not in sim.poses()["kind"]
    assert list(seen[1]) == ["car-1-driver", "car-1-passenger-1"]
    assert seen == [{}, seen[1], {}, seen[1]]
    assert pose(sim, "car-1")["speed"] > 2


@pytest.mark.rule("L7")
def test_a_real_body_steers_close_to_its_lane_and_nothing_jumps_between_tiers(
    on_roads, monkeypatch
):
    offsets, track_lanes = [], wheel.track_lanes

    def measured(vehicles, *more):
        x, y, speed = vehicles[["x", "y", "speed"]][0].item()
        track_lanes(vehicles, *more)
        assert vehicles["speed"][0] == speed
        offsets.append((vehicles["x"][0] - x, vehicles["y"][0] - y))

    monkeypatch.setattr(wheel, "track_lanes", measured)
    sim = on_roads("ring")
    row = ambient_car(sim, 24, 0, speed=5.0)
    for tier in ("near", "mid", "near", "far", "near"):
        hold_tier(sim, row, tier)
        sim.run(seconds=2)
    assert 0 < np.hypot(*np.transpose(offsets)).max() <= 0.12
    assert np.abs(np.diff(offsets, axis=0)).max() < 0.1
    on_the_ring = math.degrees(math.atan(2.7 / (150 / math.tau)))
    assert sim.world.get(wheel.Wheel).steering_degrees(row) == pytest.approx(on_the_ring, abs=2)


@pytest.mark.rule("L7")
def test_a_car_whose_driver_is_removed_brakes_to_a_stand(on_roads):
    sim = on_roads("straight", car("taxi", -200, -5, goal=[200, -5]))
    sim.run(seconds=6)
    assert tasks_started(sim, "taxi-driver") == ["drive", "drive_to"]
    sim.do("remove", target="taxi-driver")
    sim.step()
    assert pose(sim, "taxi")["speed"] > 5
    sim.run(seconds=8)
    assert pose(sim, "taxi")["speed"] == 0


def test_a_named_driver_pulls_in_from_the_kerb_and_stops_at_the_goal(on_roads):
    taxi = car("taxi", -40, -9, facing=10, driver="ann", goal=[30, -5])
    sim = on_roads("straight", taxi, actor("ann", 0, 20))
    observer = PopObserver(sim, fastest_mps=4.0)
    while not sim.journal.find("drive.arrived") and sim.time < 30:
        sim.step()
        observer.look()
    assert pose(sim, "taxi")["x"] == pytest.approx(30, abs=1)
    assert not observer.jumps


@pytest.mark.rule("T53")
@pytest.mark.parametrize(
    ("personality", "task", "speeds"),
    [("timid", "speed_away", (14.5, 20)), ("stoic", "drive_to", (12, 14))],
)
def test_a_driver_answers_a_gunshot_by_personality(on_roads, personality, task, speeds):
    ann = actor("ann", 0, 20, personality=personality)
    sim = on_roads("straight", ann, car("taxi", -280, -5, driver="ann", goal=[280, -5]))
    sim.run(seconds=14)
    sim.do("gunshot", at="taxi")
    sim.run(seconds=5)
    assert tasks_started(sim, "ann")[-1] == task
    assert speeds[0] < pose(sim, "taxi")["speed"] < speeds[1]


@pytest.mark.rule("T53")
def test_a_driver_sleeps_until_a_crash_stops_them_for_a_while(on_roads):
    sim = on_roads("straight", tuning={"response.crash.pull_up.weight": 1e6})
    hold_tier(sim, ambient_car(sim, -200, -5, speed=5.0), "near")
    sim.run(seconds=3)
    assert mind(sim, "car-1-driver").last_frame <= 1
    sim.do("stimulus", kind="crash", at="car-1")
    sim.until("task.ended", task="pull_up", within=10)
    assert pose(sim, "car-1")["speed"] == 0
    sim.run(seconds=2)
    assert pose(sim, "car-1")["speed"] > 1


@pytest.mark.rule("T50")
def test_taking_a_standing_ambient_car_turns_its_driver_out_with_no_pop(on_roads):
    sim = on_roads("straight", player=(0, -10))
    row, cells = ambient_car(sim, 0, -5, speed=2.0), sim.world.get(Fleet).cells
    assert refusal(sim, "enter_vehicle", vehicle="car-1") == "vehicle_moving"
    cells.held[row] = 1
    sim.run(seconds=2)
    sim.do("enter_vehicle")
    observer = PopObserver(sim)
    for _ in range(150):
        sim.step()
        observer.look()
    assert sim.journal.find("vehicle.left", entity="car-1-driver")[0].reason == "turned_out"
    assert (cells.owner[row], list(aboard(sim))) == (SCRIPT, ["player"])
    assert observer.doors_seen
    assert not observer.pops
    sim.do("cruise")
    sim.run(seconds=3)
    assert pose(sim, "car-1")["speed"] > 2


def test_the_players_car_cruises_at_a_given_speed_whatever_the_limit(on_roads):
    quick = {"vehicle_model.car.acceleration": 5, "driving.acceleration": 5}
    sim = on_roads("straight", car("car", -290, -5, driver="player"), tuning=quick)
    sim.do("cruise", speed=30)
    sim.run(seconds=12)
    assert pose(sim, "car")["speed"] == pytest.approx(30, abs=1)


@pytest.mark.rule("T52")
def test_traffic_goes_round_a_wreck(on_roads):
    sim = on_roads(
        "straight",
        car("car", 0, -5, driver="player"),
        car("van", 25, -5, model="van"),
        car("taxi", -100, -5, goal=[80, -5]),
    )
    sim.do("steer", throttle=1)
    sim.until("drive.arrived", entity="taxi", within=45)
    assert [each.entity for each in sim.journal.find("vehicle.crashed")] == ["car", "van"]


@pytest.mark.rule("T51")
def test_a_steered_car_takes_the_level_of_a_bridge_and_misses_what_is_under_it(on_roads):
    under = car("under", 0, 0, facing=90)
    sim = on_roads("bridge", car("car", -40, -2, facing=0, driver="player"), under, player=(-40, 4))
    sim.do("steer", throttle=1)
    levels = []
    for _ in range(6):
        sim.run(seconds=1)
        levels.append(pose(sim, "car")["level"])
    assert levels == [0, 0, 0, 1, 1, 0]
    assert not sim.journal.find("vehicle.crashed")


@pytest.mark.rule("T51")
def test_a_steered_car_stops_at_the_waters_edge(on_roads):
    sim = on_roads("bridge", car("car", 60, 0, facing=90, driver="player"))
    sim.do("steer", throttle=1)
    crash = sim.until("vehicle.crashed", within=5)
    assert (crash.reason, crash.fields["y"]) == ("water", pytest.approx(6, abs=0.6))


def test_steering_ends_a_trip_and_a_teleport_does_not(on_roads):
    sim = on_roads("straight", car("car", -200, -5, driver="player", goal=[100, -5]))
    sim.run(seconds=2)
    sim.do("teleport", target="car", to=(85, -5))
    sim.until("drive.arrived", within=15)
    sim.do("cruise")
    sim.run(seconds=2)
    sim.do("steer", brake=1)
    sim.run(seconds=2)
    assert tasks_started(sim, "player")[-2:] == ["cruise", "drive"]
    assert pose(sim, "car")["speed"] == 0
