import numpy as np
import pytest

import vw
from population import Census
from population.traffic.cells import Cells
from population.traffic.keyhole import Sight, keyhole_ahead
from soak.observer import PopObserver
from soak.traffic import overlapping
from tests.population.traffic.conftest import FAR_AWAY, is_conserved, let_cells_run, vehicles
from vw_runtime.motion.driving.fleet import Fleet

NEAR = {"traffic.range_m": 150.0}


def watch(sim, observer, seconds):
    for _ in range(int(seconds * sim.world.clock.hz)):
        sim.step()
        observer.look()


@pytest.mark.rule("T4")
def test_a_queue_materialises_standing_and_dissolves_into_the_cells_it_came_from(on_roads):
    sim = on_roads("street", FAR_AWAY)
    cells = sim.world.get(Cells)
    sim.do("block_road", at=[0, 0])
    sim.run(seconds=3)
    let_cells_run(sim, 700, demand=1.0)
    queue = np.abs(cells.layout.cells["x"]) < 100
    before = cells.counts[queue].sum()
    sim.do("teleport", to=[0, 8])
    sim.step()
    seen = vehicles(sim)[np.abs(vehicles(sim)["x"]) < 100]
    assert len(seen) == pytest.approx(2 * 100 / 7.5, abs=3)
    assert before > 20
    assert seen["speed"].max() < 0.5
    assert (seen["x"] * np.cos(np.radians(seen["heading"])) < 0).all()  # None is past the barrier.
    assert not list(overlapping(vehicles(sim)))
    assert is_conserved(sim)
    sim.do("teleport", to=FAR_AWAY)
    sim.step()
    assert not len(vehicles(sim))
    assert cells.counts[queue].sum() == pytest.approx(before, abs=2)
    assert is_conserved(sim)


@pytest.mark.rule("T4")
def test_flowing_traffic_materialises_at_its_speed_with_somewhere_to_go(on_roads):
    sim = on_roads("street")
    assert np.median(vehicles(sim)["speed"]) == pytest.approx(50 / 3.6, 0.1)
    assert (sim.world.get(Fleet).rows["goal_road"] >= 0).all()
    assert sim.world.get(Cells).vehicles <= 3


@pytest.mark.rule("T4")
def test_a_queue_backs_out_of_the_cells_into_the_lanes(on_roads):
    """Only the western arm is driven. It leads to the junction, which is unwatched."""
    sim = on_roads("signals", [-300, 8], NEAR | {"traffic.stuck_s": 20.0})
    cells = sim.world.get(Cells)
    for end in ([30, 0], [0, 30], [0, -30]):
        sim.do("block_road", at=end)
    sim.do("look", facing=90)
    sim.do("set_traffic", demand=6)
    sim.run(seconds=110)
    eastbound = vehicles(sim)[np.abs(vehicles(sim)["heading"] - 180) > 90]
    standing = eastbound[eastbound["speed"] < 0.1]
    assert len(standing) >= 8
    assert standing["x"].max() > -20
    assert (cells.counts <= cells.layout.links["holds"][cells.layout.cells["road"]] + 1).all()
    assert not sim.world.get(Census).vehicles_lifted  # The blockages explain it.
    assert is_conserved(sim)


@pytest.mark.rule("P5")
def test_no_vehicle_pops_for_two_players_at_a_portal_spinning_and_teleporting(on_roads):
    players = [{"name": "ann", "at": [770, 8], "facing": 0}, {"name": "bob", "at": [-760, 8]}]
    sim = on_roads("street", player=players, tuning={"traffic.vehicles_per_km": 10.0})
    observer = PopObserver(sim)
    watch(sim, observer, 12)
    for turn in range(8):
        sim.do("look", target="bob", facing=turn * 135 % 360)
        sim.do("teleport", target="ann", to=[770 - 35 * turn - 300 * (turn > 4), 8])
        watch(sim, observer, 1.5)
    assert observer.pops == []
    assert observer.jumps == []
    assert observer.changes > 10
    assert sim.journal.find("entity.removed", reason="portal")
    assert is_conserved(sim)


@pytest.mark.rule("L7", "P4", "P5")
def test_at_30_metres_a_second_nothing_pops_and_tiers_change_smoothly(on_roads):
    sim = on_roads("highway", [-1100, -12], {"traffic.vehicles_per_km": 3.0})
    sim.do("add_vehicle", name="coupe", at=[-1100, -4], driver="player")
    sim.do("cruise", speed=30)
    sim.run(seconds=15)
    observer, dt, switches = PopObserver(sim), sim.world.dt, set()
    for _ in range(600):
        before = vehicles(sim)
        watch(sim, observer, dt * 1.01)
        after = vehicles(sim)
        _, old, new = np.intersect1d(before["id"], after["id"], return_indices=True)
        for was, now in zip(before[old], after[new], strict=True):
            if was["tier"] != now["tier"]:
                switches.add((was["representation"], now["representation"]))
                step_m = np.hypot(now["x"] - was["x"], now["y"] - was["y"])
                assert step_m == pytest.approx(now["speed"] * dt, abs=0.16)
                assert now["speed"] == pytest.approx(was["speed"], abs=8 * dt)
    assert len(switches) >= 4
    assert observer.pops == []
    assert observer.jumps == []
    (point,) = Sight.now(sim.world).points
    assert point.velocity[0] > 27
    assert keyhole_ahead(sim.world, point, 400.0).x - point.centre[0] > 80


@pytest.mark.rule("L7")
def test_budgets_beat_radii_and_a_forced_tier_is_beyond_them(on_roads):
    budgets = {"lod.vehicle_near_budget": 1, "lod.vehicle_mid_budget": 2}
    sim = on_roads("street", tuning=budgets | {"traffic.vehicles_per_km": 60.0})
    sim.do("block_road", at=[0, 0])
    sim.run(seconds=15)
    census = sim.world.get(Census)
    assert (census.real_vehicles, census.dummy_vehicles) == (1, 2)
    name = str(vehicles(sim)["name"][np.argmin(np.abs(np.abs(vehicles(sim)["x"]) - 300))])
    sim.do("set_tier", target=name, tier="near")
    sim.run(seconds=1)
    assert census.real_vehicles == 2
    sim.do("set_tier", target=name, tier="auto")
    sim.until("lod.changed", entity=name, reason="moved_away", within=3)


@pytest.mark.rule("L7")
def test_hovering_at_a_threshold_flips_no_vehicle(on_roads):
    sim = on_roads("street", [0, 40], {"traffic.ambient": False, "lod.settle_s": 0.0})
    sim.do("add_vehicle", name="coupe", at=[0, -2])
    for step in range(6):
        sim.do("teleport", to=[0, 42 + 14 * (step % 2)])
        sim.run(seconds=0.7)
    assert not sim.journal.find("lod.changed", entity="coupe", was="near")
    sim.do("teleport", to=[0, 80])
    sim.until("lod.changed", entity="coupe", tier="mid", reason="moved_away", within=1)


@pytest.mark.rule("T40")
def test_the_last_resort_is_unseen_journalled_counted_and_conserved(on_roads):
    """Lights that stay red for minutes explain nothing."""
    tuning = {"traffic.stuck_s": 5.0, "signals.green_s": 600.0, "traffic.vehicles_per_km": 15.0}
    sim = on_roads("signals", [40, 40], tuning)
    sim.do("look", facing=225)
    sim.do("set_camera", fov=170)
    observer = PopObserver(sim)
    watch(sim, observer, 20)
    sim.do("look", facing=45)
    watch(sim, observer, 6)
    lifted = sim.journal.find("entity.removed", reason="stuck")
    assert len(lifted) == sim.world.get(Census).vehicles_lifted > 0
    assert all(record.fields["value"] >= 5.0 for record in lifted)
    assert observer.pops == []
    assert is_conserved(sim)


@pytest.mark.rule("T4")
def test_a_vehicle_that_a_script_takes_leaves_the_ledger_and_is_never_dissolved(on_roads):
    sim = on_roads("street")
    kept, gone = vehicles(sim)["name"][:2].tolist()
    sim.do("cruise", target=kept)
    sim.do("remove", target=gone)
    sim.do("teleport", to=FAR_AWAY)
    sim.run(seconds=1)
    assert vehicles(sim)["name"].tolist() == [kept]
    sim.do("count_traffic")
    assert sim.until("traffic.counted", reason="balanced", within=1).fields["awake"] == 0


@pytest.mark.rule("T41")
def test_an_emergency_vehicle_sets_out_unseen_and_stops_at_the_place(on_roads):
    sim = on_roads("signals", [60, 8], {"population.ambient": False})
    sim.do("look", facing=180)
    sim.do("request_vehicle", service="ambulance", to="player")
    observer = PopObserver(sim)
    watch(sim, observer, 1)
    (answer,) = sim.journal.find("dispatch.answered", reason="met")
    assert observer.changes
    assert not observer.pops
    sim.until("dispatch.ended", entity=answer.entity, reason="arrived", within=120)
    sim.run(seconds=2)
    (ambulance,) = vehicles(sim)
    assert abs(ambulance["x"] - 60) < 8
    assert ambulance["speed"] < 0.01


@pytest.mark.rule("T41")
def test_a_request_that_cannot_be_met_is_answered(on_roads):
    sim = on_roads("grid", tuning={"traffic.spawn_out_of_view_m": 1000.0})
    sim.run(seconds=0.5)
    sim.do("request_vehicle", to="player", within_s=1)
    sim.until("dispatch.answered", reason="expired", within=2)
    sim.do("request_vehicle", to=FAR_AWAY)
    sim.until("command.refused", reason="no_road", within=1)


def test_traffic_survives_snapshots(on_roads):
    sim = on_roads("signals", [-300, 8], NEAR, synctest=True)
    sim.do("block_road", at=[100, 0])
    sim.do("request_vehicle", to="player")
    sim.run(seconds=3)
    twin = sim.fork()
    for each in (sim, twin):
        each.do("teleport", to=[300, 8])
        each.run(seconds=3)
    assert sim.digest() == twin.digest()


@pytest.mark.rule("T4")
def test_the_bridge_jam_slice_passes_whole():
    with vw.Simulation(vw.load_slice("bridge-jam")) as sim:
        sim.run()
        sim.check()
