"""The soak's drain can pass, and can fail."""

import pytest

from soak.__main__ import Plan, soak
from soak.invariants import ambient_vehicles


@pytest.mark.parametrize("is_blocked", [False, True])
def test_a_drain_stops_demand_and_fails_unless_the_roads_empty(is_blocked, on_roads):
    sim = on_roads("street", [0, 150], {"traffic.vehicles_per_km": 5.0})
    if is_blocked:
        sim.do("block_road", at=[0, 0])
    broken = soak(sim, Plan(minutes=0, drain=4))
    assert [line.partition(":")[0] for line in broken] == ["not drained"] * is_blocked
    assert bool(ambient_vehicles(sim)) == is_blocked
