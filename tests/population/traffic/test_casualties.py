import pytest

from soak.traffic import struck
from tests.population.traffic.conftest import vehicles
from vw_runtime.motion.driving.system import Driving


@pytest.mark.rule("T21")
@pytest.mark.parametrize(
    ("harm", "x", "tier"), [("kill", -20, "near"), ("knock_out", -20, "far"), ("kill", 0, "near")]
)
def test_traffic_goes_round_someone_who_lies_in_a_lane_or_on_a_crossing(on_roads, harm, x, tier):
    ann = {"name": "ann", "at": [x, -1.6]}
    sim = on_roads("zebra", [0, 30], {"traffic.ambient": False}, actor=[ann])
    sim.do("set_tier", target="ann", tier=tier)
    sim.run(seconds=0.5)
    assert not sim.world.get(Driving).blockages(sim.world)
    sim.do(harm, target="ann")
    sim.do("add_vehicle", name="coupe", at=[x - 30, -1.6], occupied=True)
    sim.do("cruise", target="coupe")
    for _ in range(150):
        sim.run(seconds=0.2)
        poses = sim.poses()
        assert not struck(vehicles(sim), poses[poses["name"] == "ann"])
    assert vehicles(sim)["x"][0] > x + 15
    assert len(sim.world.get(Driving).blockages(sim.world)) == 1
    sim.do("remove", target="ann")
    sim.step()
    assert not sim.world.get(Driving).blockages(sim.world)
