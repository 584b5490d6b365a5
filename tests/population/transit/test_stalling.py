import pytest

import population
import vw
from population.transit.track_walks import TrackWalks
from soak.observer import PopObserver
from tests.feeds import TIMES, street, write_feed
from tests.roads import CENTRE
from tests.scenes import distance, pose

SLICE = f"""
duration = 300
start = 2026-06-10T12:00:00
[city]
map = "street.osm"
centre = {{ lat = {CENTRE[0]}, lon = {CENTRE[1]} }}
gtfs = "feed"
[player]
at = [-118, 56]
facing = 0
[tuning]
world.hz = 10
population.hardware_throttle = 0.01
traffic.vehicles_per_km = 0
transit.boarding_share = 0.1
transit.lead_off_s = 2
transit.most_led = 3
transit.track_walk_mps = 4
"""
PLATFORM = (115, 56)


@pytest.fixture
def railway(tmp_path):
    street().write(tmp_path / "street.osm")
    write_feed(
        tmp_path / "feed",
        routes="route_id,route_short_name,route_type\nr,S,2\n",
        stop_times=TIMES + "t,11:58:00,11:58:00,far,1\nt,12:00:01,12:00:10,p,2\n"
        "t,12:00:40,12:00:50,q,3\n",
    )
    (tmp_path / "scene.toml").write_text(SLICE)
    return lambda **more: vw.Simulation(vw.load_slice(tmp_path / "scene.toml", **more))


def aboard(sim):
    return population.occupancy_of(sim.world, "train-1").count


@pytest.mark.rule("F2")
@pytest.mark.parametrize("is_cut", [True, False])
def test_a_far_train_without_power_stops_and_is_emptied(railway, is_cut):
    """In the control, the cut misses the track."""
    for seed in range(20):
        with railway(
            seed=seed, tuning={"transit.body_within_m": 0, "population.ambient": False}
        ) as sim:
            sim.run(seconds=11)
            load = aboard(sim)
            sim.do("power_cut", at=[-100, 60 if is_cut else 0], radius_m=50)
            sim.run(seconds=4)
            led = [
                (r.fields["load"], r.fields["stop"]) for r in sim.journal.find("transit.led_off")
            ]
            assert led == [(load, "Quay Halt")] * (is_cut and load > 0)
            assert aboard(sim) == (0 if is_cut else load)
            assert len(sim.journal.find("transit.stalled")) == is_cut


@pytest.mark.rule("F2")
def test_passengers_are_led_along_the_track_and_the_train_waits_for_them(railway):
    with railway() as sim:
        sim.do("ride")
        sim.until("transit.departed")
        sim.run(seconds=5)
        sim.do("power_cut", at=[0, 60], radius_m=300)
        assert sim.until("transit.led_off", within=30).fields["stop"] == "Quay Halt"
        stopped_x = pose(sim, "train-1")["x"]
        sim.run(seconds=7)
        walkers = list(sim.world.get(TrackWalks).walkers)
        assert walkers[:2] == ["train-1-conductor", "player"]
        assert (len(walkers), aboard(sim)) == (5, 0)
        twin = sim.fork()
        sim.run(seconds=1)
        twin.run(seconds=1)
        assert twin.world.digest() == sim.world.digest()
        sim.do("restore_power", at=[0, 60])
        observer = PopObserver(sim)
        for _ in range(1000):
            sim.run(seconds=0.1)
            observer.look()
            if sim.journal.find("transit.restarted"):
                break
            assert pose(sim, "train-1")["x"] == stopped_x
        arrived = sim.journal.find("transit.left_track", reason="arrived")
        assert sorted(record.entity for record in arrived) == sorted(walkers)
        assert distance(sim, "player", PLATFORM) < 10
        assert not observer.jumps
        assert sim.until("transit.arrived", within=60).fields["late_s"] > 30


def test_a_train_without_power_waits_at_its_platform(railway):
    with railway() as sim:
        sim.until("transit.arrived")
        sim.do("power_cut", at=[0, 60], radius_m=300, seconds=30)
        assert sim.until("transit.departed", within=60).fields["late_s"] > 15
        assert not sim.journal.find("transit.led_off")
