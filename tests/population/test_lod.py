from typing import ClassVar

import attrs
import numpy as np
import pytest

import vw
from ai import Response, StimulusKind, Task, Worth
from population import Census
from tests.scenes import actor, box, mind, place, pose, simulate, sketch
from vw_runtime import Phase, Registry
from vw_runtime.motion.bodies import Bodies

LONG_STREET = box(-100, -30, 900, 30)


def tier(sim, name):
    return str(pose(sim, name)["tier"])


def changes(sim, name):
    return [(r.fields["tier"], r.reason) for r in sim.journal.find("lod.changed", entity=name)]


def ranked(*actors, **scene):
    sim = sketch(*actors, walkable=LONG_STREET, **scene)
    sim.run(seconds=3)
    return sim


@pytest.mark.rule("L5")
@pytest.mark.parametrize("city", ["town", "maps/helsinki.osm.pbf"])
def test_rush_hour_fills_every_tier_within_its_budget(city, real_data):
    with vw.Simulation(
        vw.load_slice("rush-hour", map=city if city == "town" else real_data(city))
    ) as sim:
        sim.run(seconds=15)
        census = sim.world.get(Census)
        assert 40 <= census.near <= 48
        assert 280 <= census.mid <= 300
        assert 1900 <= census.far <= 2000


@pytest.mark.rule("L1")
def test_a_tier_can_be_forced_beyond_the_budget_blocked_and_given_back():
    sim = ranked(actor("ann", 10, 0), actor("bob", 20, 0), tuning={"lod.near_budget": 1})
    sim.do("set_tier", target="bob", tier="near")
    sim.run(seconds=3)
    assert (tier(sim, "ann"), tier(sim, "bob")) == ("near", "near")
    sim.do("set_tier", target="ann", tier="blocked")
    sim.do("set_tier", target="bob", tier="auto")
    sim.do("teleport", to=(800, 0))
    sim.run(seconds=1)
    assert (tier(sim, "ann"), tier(sim, "bob")) == ("near", "far")


@pytest.mark.rule("L2")
def test_hovering_at_a_threshold_causes_no_flips():
    sim = ranked(actor("ann", 59, 0), tuning={"lod.settle_s": 0})
    for step in range(40):
        sim.do("teleport", target="ann", to=(59 + 4 * (step % 2), 0))
        sim.run(seconds=0.5)
    assert changes(sim, "ann") == [("near", "came_near")]


@pytest.mark.rule("L2")
def test_promotions_come_in_batches_nearest_first():
    people = [actor(f"p{n}", 400 + n, 0) for n in range(9)]
    sim = ranked(*people, tuning={"lod.promotions_per_ranking": 3, "camera.cut_beyond_m": 999})
    sim.do("teleport", to=(300, 0))
    sim.run(seconds=2)
    records = sim.journal.find("lod.changed", tier="mid")
    assert [record.entity for record in records] == [f"p{n}" for n in range(9)]
    assert (
        np.unique([record.frame for record in records], return_counts=True)[1].tolist() == [3] * 3
    )


@pytest.mark.rule("L2", "L5")
def test_the_overflow_drops_a_tier():
    people = [actor(f"p{n}", 10 + n, 0) for n in range(5)]
    sim = ranked(*people, tuning={"lod.near_budget": 2, "lod.mid_budget": 2})
    assert [tier(sim, f"p{n}") for n in range(5)] == ["near", "near", "mid", "mid", "far"]


@pytest.mark.rule("L5")
def test_each_player_has_budgets_of_their_own():
    players = [{"name": "a", "at": [0, 0]}, {"name": "b", "at": [800, 0]}]
    sim = ranked(ambient=True, player=players)
    poses = sim.poses()
    near = poses[(poses["tier"] == "near") & (poses["kind"] == "ped")]
    assert ((near["x"] < 400).sum(), (near["x"] > 400).sum()) == (48, 48)


@pytest.mark.rule("L5")
def test_mid_walkers_slow_down_in_a_crowd_and_far_ones_do_not():
    def mean_speed(mid_budget):
        tuning = {
            "lod.near_budget": 0,
            "lod.mid_budget": mid_budget,
            "population.spacing_share": 0.04,
        }
        sim = sketch(
            walkable=box(-25, -1.5, 25, 1.5),
            ambient=True,
            tuning=tuning | {"population.core_most_per_m": 5},
        )
        sim.run(seconds=5)
        return sim.poses()["speed"][1:].mean()

    assert mean_speed(300) < mean_speed(0) - 0.05


@pytest.mark.rule("L3")
def test_speed_does_not_depend_on_the_tier():
    tiers = ("near", "mid", "far")
    people = [actor(t, 5, 5 * n, goal=[80, 5 * n], speed=1.4, tier=t) for n, t in enumerate(tiers)]
    sim = sketch(*people)
    sim.run(seconds=30)
    assert np.ptp([place(sim, name)[0] for name in tiers]) < 0.1


@pytest.mark.rule("L3")
def test_far_brains_take_turns_and_none_waits_longer_than_the_known_worst_step():
    sim = ranked(*(actor(f"p{n}", 500 + n, 0) for n in range(60)))
    thinking, longest_s = [], 0.0
    for _ in range(90):
        sim.step()
        waits = [sim.frame - mind(sim, f"p{n}").last_frame for n in range(60)]
        thinking.append(waits.count(0))
        longest_s = max(longest_s, (max(waits) + 1) / 30)
    assert max(thinking) < 10
    assert longest_s == sim.world.get(Census).worst_step_s == 1.0


@pytest.mark.rule("L3", "L6")
def test_a_downshift_leaves_the_buckets_and_keeps_identity_place_and_errand():
    sim = simulate(seed=8)
    sim.run(seconds=3)
    name = sim.until("lod.changed", was="near", tier="mid", within=20).entity
    assert sim.world.phases(sim.world.named(name)) is Phase.NONE
    before, bodies = pose(sim, name), sim.world.get(Bodies)
    sim.do("set_tier", target=name, tier="near")
    sim.step()
    assert pose(sim, name)["id"] == before["id"]
    assert np.hypot(*(np.array(place(sim, name)) - (before["x"], before["y"]))) < 0.2
    assert bodies.cells.speed[bodies.row_of[name]] > 0
    assert len(sim.journal.find("task.started", entity=name)) == 1


@pytest.mark.rule("L4")
def test_upkeep_can_run_every_frame_while_the_brain_keeps_its_timeslice():
    sim = ranked(actor("ann", 500, 0), tuning={"lod.upkeep_every_frame": True})
    full_updates = 0
    for _ in range(60):
        sim.step()
        assert mind(sim, "ann").last_frame == sim.frame
        full_updates += mind(sim, "ann").unthought_s == 0
    assert full_updates == 2


@pytest.mark.rule("L6")
@pytest.mark.parametrize(
    ("role", "radius_m", "reason"),
    [
        ("named", 18, "named_radius"),
        ("generic", 30, "generic_radius"),
        ("ambient", 60, "came_near"),
    ],
)
def test_the_promotion_radius_is_by_role_and_the_promoted_need_none(role, radius_m, reason):
    sim = ranked(actor("in", radius_m - 1, 0, role=role), actor("out", radius_m + 1, 0, role=role))
    assert (changes(sim, "in"), tier(sim, "out")) == ([("near", reason)], "mid")
    sim.do("teleport", target="in", to=(55, 0))
    sim.run(seconds=3)
    assert tier(sim, "in") == "near"


@attrs.define
class Haggle(Task):
    worth: ClassVar[Worth] = Worth.KEEP


@pytest.mark.rule("L6", "P8")
def test_the_critical_and_the_engaged_need_no_radius_and_displace_the_least_important():
    registry = Registry()
    registry.add(Haggle, StimulusKind("offer"), Response("offer", "haggle"))
    people = [
        actor("ann", 5, 0), actor("bob", 9, 0), actor("spy", 700, 0, role="critical"),
        actor("trader", 500, 0, personality="dutiful"),
    ]  # fmt: skip
    sim = ranked(*people, registry=registry, tuning={"lod.near_budget": 3})
    sim.do("stimulus", kind="offer", at="trader")
    sim.run(seconds=3)
    assert changes(sim, "spy") == [("near", "mission_critical")]
    assert changes(sim, "trader") == [("near", "mid_interaction")]
    assert changes(sim, "bob")[-1] == ("mid", "over_budget")
    assert tier(sim, "ann") == "near"
