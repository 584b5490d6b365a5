import datetime

import numpy as np
import pytest

from population.traffic.cells import Cells
from population.traffic.demand import demand_now
from tests.population.traffic.conftest import FAR_AWAY, is_conserved, let_cells_run
from tests.scenes import simulate

pytestmark = pytest.mark.rule("T4")
SATURATED = {"traffic.deterred_from": 1e6, "traffic.trip_m": 1e9, "traffic.rank_ratio": 1.0}


def test_the_town_conserves_its_vehicles_and_drains_when_demand_stops(on_roads):
    sim = on_roads("town", FAR_AWAY)
    for _ in range(10):
        let_cells_run(sim, 60, demand=4.0)
        assert is_conserved(sim)
    cells = sim.world.get(Cells)
    assert cells.vehicles > 400
    let_cells_run(sim, 1800, demand=0.0)
    assert cells.vehicles == 0
    assert cells.entered == cells.left > 2000


def test_a_lane_passes_its_capacity_and_less_at_signals_and_less_again_without_power(on_roads):
    def an_hour_a_lane(sim, lanes):
        let_cells_run(sim, 300, demand=20.0)
        before = sim.world.get(Cells).left
        let_cells_run(sim, 1200, demand=20.0)
        return (sim.world.get(Cells).left - before) * 3 / lanes

    assert an_hour_a_lane(on_roads("street", FAR_AWAY, SATURATED), 2) == pytest.approx(1800, 0.1)
    sim = on_roads("signals", FAR_AWAY, SATURATED)
    assert an_hour_a_lane(sim, 4) == pytest.approx(1800 * 0.4, 0.1)
    sim.do("power_cut", at=[0, 0], radius_m=50)
    sim.step()
    assert an_hour_a_lane(sim, 4) == pytest.approx(1800 * 0.3, 0.1)


def test_a_jam_grows_behind_a_blockage_and_clears_when_it_goes(on_roads):
    sim = on_roads("street", FAR_AWAY)
    cells = sim.world.get(Cells)
    sim.do("block_road", at=[0, 0], seconds=700)
    sim.run(seconds=3)
    for _ in range(3):
        let_cells_run(sim, 180, demand=1.0)
        sim.do("measure_queue", at=[0, 0])
        sim.step()
    counts = sim.journal.find("queue.measured")
    assert [count.reason for count in counts] == ["first", "longer", "longer"]
    assert counts[-1].fields["length_m"] / counts[-1].fields["vehicles"] == pytest.approx(8, abs=1)
    let_cells_run(sim, 200, demand=1.0)
    sim.run(seconds=3)
    let_cells_run(sim, 600, demand=1.0)
    assert cells.vehicles < counts[-1].fields["vehicles"] / 2
    assert is_conserved(sim)


def test_queues_take_turns_at_a_full_road_and_it_passes_no_fewer(on_roads):
    def most_tries_and_passed(tuning):
        sim = on_roads("merge", FAR_AWAY, SATURATED | tuning)
        cells, most = sim.world.get(Cells), 0
        for _ in range(600):
            let_cells_run(sim, 2, demand=20.0)
            most = max(most, cells.loads["waited"].max())
        assert is_conserved(sim)
        return most, cells.left

    tries, passed = most_tries_and_passed({})
    tries_if_rude, passed_if_rude = most_tries_and_passed({"traffic.merge_after_s": 1e6})
    assert tries < 25 < 100 < tries_if_rude
    assert passed == pytest.approx(passed_if_rude, 0.1)


def test_nothing_enters_a_flooded_road(on_roads):
    sim = on_roads("signals", FAR_AWAY)
    sim.do("flood", at=[200, 0], radius_m=20, depth_m=1)
    sim.step()
    let_cells_run(sim, 600, demand=2.0)
    cells = sim.world.get(Cells)
    assert cells.vehicles > 10
    assert not cells.counts[cells.layout.cells["x"] > 20].any()


def test_a_packed_grid_with_no_way_out_does_not_lock(on_roads):
    sim = on_roads("grid", FAR_AWAY, {"traffic.deterred_from": 1e6})
    cells = sim.world.get(Cells)
    let_cells_run(sim, 600, demand=200.0)
    assert cells.vehicles > 0.5 * np.dot(
        cells.layout.links["holds"], cells.layout.links["cell_count"]
    )
    let_cells_run(sim, 3600, demand=0.0)
    assert cells.vehicles == 0


def test_demand_follows_the_hour_and_the_profile():
    def demand(hour, profile="urban"):
        city = {"walkable": "POLYGON ((0 0, 9 0, 9 9, 0 0))"}
        start = datetime.datetime(2026, 6, 12, hour, 15)
        return demand_now(simulate(city=city, start=start, population={"profile": profile}).world)

    assert demand(8) == pytest.approx(2 * demand(12))
    assert demand(3) < 0.01 * demand(12)
    assert demand(12, "village") == pytest.approx(0.1 * demand(12), 0.01)


@pytest.mark.parametrize("switch", ["traffic.ambient", "population.ambient"])
def test_either_switch_turns_traffic_off(on_roads, switch):
    sim = on_roads("street", tuning={switch: False})
    sim.run(seconds=1)
    assert not sim.world.get(Cells).entered
    assert "vehicle" not in sim.poses()["kind"]
