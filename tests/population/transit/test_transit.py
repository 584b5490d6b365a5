import shutil

import attrs
import pytest

import vw
from population.transit.passengers import Passengers
from population.transit.system import Transit
from soak.observer import PopObserver
from tests.feeds import TIMES, street, write_feed
from tests.roads import CENTRE, crossroads
from vw.cli import main
from vw_runtime.motion.bodies import Bodies

SLICE = f"""
duration = 150
start = 2026-06-10T11:59:45
[city]
map = "street.osm"
centre = {{ lat = {CENTRE[0]}, lon = {CENTRE[1]} }}
gtfs = "feed"
[population]
ambient = false
"""
TRAIN = {
    "routes": "route_id,route_short_name,route_type\nr,S,2\n",
    "stop_times": TIMES + "t,12:00:00,12:00:10,p,1\nt,12:00:50,12:00:50,q,2\n",
}


@pytest.fixture
def scene(tmp_path):
    def load(at=(-150, -6), tuning=None, more="", **feed):
        street().write(tmp_path / "street.osm")
        write_feed(tmp_path / "feed", **feed)
        path = tmp_path / "scene.toml"
        path.write_text(f"{SLICE}[player]\nat = {list(at)}\nfacing = 0\n{more}")
        return vw.load_slice(path, tuning=tuning)

    return load


def pose(sim, name):
    poses = sim.poses()
    return poses[poses["name"] == name][0]


def place(sim, name="player"):
    bodies = sim.world.get(Bodies)
    return bodies.position(bodies.row_of[name])


def refusal(sim, command, **arguments):
    sim.do(command, **arguments)
    return sim.until("command.refused", within=0.1).reason


@pytest.mark.rule("T5")
def test_a_far_trip_keeps_its_timetable_with_no_vehicle(scene):
    with vw.Simulation(scene(tuning={"transit.body_within_m": 0})) as sim:
        sim.run(110)
        left = sim.journal.find("transit.departed")
        assert [(r.reason, r.fields["late_s"]) for r in left] == [("timetable", 0)] * 3
        assert [round(r.time) for r in left] == [35, 75, 105]
        assert not sim.journal.find("entity.spawned", kind="vehicle")


@pytest.mark.rule("T5")
def test_a_bus_stops_at_the_kerb_and_never_leaves_early(scene):
    with vw.Simulation(scene(at=(0, -6))) as sim:
        arrived = sim.until("transit.arrived", stop="Café", reason="driven")
        bus = pose(sim, "bus-1")
        assert (bus["x"], bus["speed"]) == (pytest.approx(-6, abs=1.5), 0)
        assert -3 < bus["y"] < -1
        assert arrived.fields["late_s"] < -8
        assert 0 <= sim.until("transit.departed", stop="Café").fields["late_s"] < 1


@pytest.mark.rule("T61")
def test_a_bus_comes_and_goes_unseen(scene):
    with vw.Simulation(scene(at=(0, -6), tuning={"transit.body_within_m": 60})) as sim:
        observer = PopObserver(sim)
        while sim.time < 130:
            sim.step()
            observer.look()
        assert sim.journal.find("entity.removed", entity="bus-1")
        assert observer.pops == []


@pytest.mark.rule("N3")
def test_a_rider_walks_in_by_a_door_is_carried_and_walks_out(scene):
    with vw.Simulation(scene()) as sim:
        sim.do("ride", to="café")
        was = place(sim)
        while not sim.journal.find("transit.alighted"):
            sim.step()
            here = place(sim)
            assert abs(here.x - was.x) < 0.6
            assert abs(here.y - was.y) < 0.1
            was = here
        assert sim.journal.find("transit.alighted")[0].fields["stop"] == "Café"
        assert -12 < was.x < 0
        assert was.y < pose(sim, "bus-1")["y"] - 1.25
        assert pose(sim, "player")["x"] == was.x


@pytest.mark.rule("N3")
def test_shut_doors_refuse_the_way_in_and_out(scene):
    with vw.Simulation(scene(more='[[actor]]\nname = "ann"\nat = [-150, -8]\n')) as sim:
        assert refusal(sim, "alight") == "not_aboard"
        sim.until("transit.arrived")
        sim.do("board")
        sim.until("transit.departed")
        assert refusal(sim, "alight") == refusal(sim, "board", target="ann") == "doors_shut"
        sim.do("walk_to", to=[0, -6])
        assert sim.until("task.ended", task="walk_to", within=1).reason == "doors_shut"
        sim.until("transit.arrived")
        sim.do("walk_to", to=[0, -6])
        assert sim.until("transit.alighted", within=8).reason == "command"
        sim.until("walk.arrived", within=15)


@pytest.mark.rule("N3")
def test_a_rider_walks_about_in_the_vehicles_frame(scene):
    with vw.Simulation(scene()) as sim:
        sim.do("ride")
        sim.until("transit.departed")
        rider = sim.world.get(Passengers).by_name["player"]
        assert abs(rider.at[1]) > 0.3  # In a seat.
        bus = pose(sim, "bus-1")
        sim.do("walk_to", to=[float(bus["x"]) - 5, float(bus["y"])])
        sim.until("walk.arrived", within=12)
        bus = pose(sim, "bus-1")
        assert bus["speed"] > 1
        assert place(sim).x == pytest.approx(bus["x"] - 5, abs=0.3)


@pytest.mark.rule("H2", "H3")
def test_a_rider_who_is_down_passes_their_stop_and_is_carried_off_at_the_last(scene):
    with vw.Simulation(scene(more='[[actor]]\nname = "ann"\nat = [-150, -8]\n')) as sim:
        sim.do("ride", to="café")
        sim.until("transit.boarded")
        sim.do("kill", target="player")
        sim.do("kill", target="ann")
        sim.step()
        rider = sim.world.get(Passengers).by_name["player"]
        fell_at = rider.at
        assert refusal(sim, "alight") == refusal(sim, "ride", target="ann") == "dead"
        sim.until("transit.departed", stop="Café")
        assert rider.at == fell_at
        assert sim.until("transit.alighted").reason == "last_stop"


@pytest.mark.rule("S3", "T62")
def test_a_full_bus_leaves_people_behind(scene):
    tuning = {"vehicle_model.bus.seats": 2}
    with vw.Simulation(
        scene(more='[[actor]]\nname = "ann"\nat = [-153, -6]\n', tuning=tuning)
    ) as sim:
        sim.do("ride")
        sim.do("ride", target="ann")
        assert sim.until("transit.missed").reason == "full"
        assert sim.until("transit.departed").fields["load"] == 1


def test_there_is_no_ride_after_the_last_bus_or_to_nowhere(scene):
    with vw.Simulation(scene()) as sim:
        assert refusal(sim, "ride", to="Cafe") == "unknown_stop"
        sim.until("transit.departed")
        assert refusal(sim, "ride", start="West End") == "no_service"


@pytest.mark.rule("T5")
def test_a_train_runs_on_its_rails_and_carries_a_rider_to_the_end(scene):
    with vw.Simulation(scene(at=(-120, 56), **TRAIN)) as sim:
        sim.do("ride")
        sim.until("transit.boarded")
        train = pose(sim, "train-1")
        assert (train["x"], train["y"]) == pytest.approx((-120, 60), abs=0.1)
        assert sim.until("transit.alighted").reason == "last_stop"
        assert abs(place(sim).x - 120) < 30
        assert 54 < place(sim).y < 58.6


@pytest.mark.rule("T5")
def test_a_tram_stays_a_count_and_the_journal_says_why(scene):
    with vw.Simulation(scene(routes="route_id,route_type\nr,0\n")) as sim:
        assert sim.until("transit.unembodied").reason == "shares_street"
        assert sim.until("transit.arrived").reason == "timetable"


def test_a_bus_whose_driver_is_killed_stays_where_it_stops_when_the_player_leaves(scene):
    with vw.Simulation(scene()) as sim:
        sim.until("transit.departed")
        sim.do("kill", target="bus-1-driver")
        sim.do("teleport", to=(150, -6))
        sim.run(seconds=3)
        stopped_at = pose(sim, "bus-1")["x"]
        sim.run(seconds=10)
        assert pose(sim, "bus-1")["x"] == stopped_at
        assert sim.journal.find("transit.cancelled")


def test_a_bus_that_is_removed_is_cancelled_and_its_rider_is_left(scene):
    with vw.Simulation(scene()) as sim:
        sim.do("ride")
        sim.until("transit.departed")
        sim.do("remove", target="bus-1")
        assert sim.until("transit.cancelled", within=1).reason == "vehicle_lost"
        assert not sim.world.get(Transit).runs
        assert not sim.world.get(Passengers).by_name
        assert pose(sim, "player")["speed"] == 0


@pytest.mark.rule("T60")
def test_recordings_and_snapshots_need_no_feed(scene, tmp_path):
    with vw.Simulation(scene(), record=tmp_path / "bus.vwr") as sim:
        sim.do("ride", to="Café")
        sim.until("transit.boarded")
        shutil.rmtree(tmp_path / "feed")
        with vw.Simulation.restore(sim.snapshot()) as twin:
            for each in (sim, twin):
                each.until("transit.departed")
            assert twin.digest() == sim.digest()
    assert main(["verify", str(tmp_path / "bus.vwr")]) == 0


def test_a_recording_never_replaces_a_file_of_its_feed(scene, tmp_path):
    with pytest.raises(vw.InputError):
        vw.Simulation(scene(), record=tmp_path / "feed" / "stops.txt")


@pytest.mark.rule("T5", "T62")
def test_at_a_watched_stop_passengers_are_people_who_wait_board_and_alight(scene):
    tuning = {"population.ambient": True, "traffic.ambient": False, "transit.boarding_share": 0.1}
    times = TIMES + "t,11:00:00,,far,1\nt,12:00:05,12:00:15,w,2\nt,12:01:00,,m,3\n"
    with vw.Simulation(scene(tuning=tuning, stop_times=times)) as sim:
        sim.until("transit.arrived")
        run = sim.world.get(Transit).runs["bus-1"]
        before = run.load + len(sim.journal.find("transit.alighted"))
        before -= len(sim.journal.find("transit.boarded"))
        left = sim.until("transit.departed")
        waited, on, off = (
            {record.entity for record in sim.journal.find(f"transit.{what}")}
            for what in ("awaited", "boarded", "alighted")
        )
        assert on
        assert off
        assert on <= waited
        assert left.fields["load"] == before + len(on) - len(off)
        present = set(sim.poses()["name"])
        assert off <= present
        assert not on & present


@pytest.mark.rule("T5")
def test_newports_buses_keep_their_timetable(real_data, tmp_path):
    path = tmp_path / "newport.toml"
    path.write_text(
        f"""duration = 420
        start = 2023-06-06T08:48:00
        population.ambient = false
        tuning.transit.body_within_m = 5000
        [city]
        map = '{real_data("maps/newport.osm.pbf")}'
        gtfs = '{real_data("gtfs/newport.zip")}'
        centre = {{ lat = 51.5887, lon = -2.99558 }}
        radius_m = 500"""
    )
    with vw.Simulation(vw.load_slice(path)) as sim:
        sim.run()
        left = sim.journal.find("transit.departed", reason="driven")
    assert len(left) >= 5
    assert all(0 <= record.fields["late_s"] <= 120 for record in left)


@pytest.mark.rule("T63")
def test_signals_hurry_round_to_a_late_bus(scene, tmp_path):
    times = TIMES + "t,12:00:00,,w,1\nt,12:00:10,,e,2\n"
    plan = scene(stop_times=times, tuning={"signals.green_s": 600})
    crossroads(signals=True, arm_m=350).write(tmp_path / "street.osm")
    favoured = 0
    for seed in range(4):  # The lights begin at another stage with each.
        with vw.Simulation(attrs.evolve(plan, seed=seed)) as sim:
            sim.until("transit.arrived", stop="East End", within=90)
            favoured += len(sim.journal.find("transit.favoured"))
    assert favoured
