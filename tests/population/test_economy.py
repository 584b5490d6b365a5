import datetime
from typing import ClassVar

import attrs
import numpy as np
import pytest

from ai import Response, StimulusKind, Task, Worth
from population import Census
from population.budget import Demand, budget_for
from population.control_point import ControlPoint, Depth
from population.cull_verdicts import JUDGED, CullVerdict, in_cull_order
from population.density import PROFILES, population_field
from population.manager import Population
from population.ranges import Direction, ranges_for
from population.settings import PopulationSettings
from tests.scenes import actor, box, fade_in, people_within, pose, simulate, sketch, tasks_started
from vw_runtime import Registry
from vw_runtime.entities.ped import Ped, PedPool
from vw_runtime.entities.reservations import Reservations

URBAN = PROFILES[0]
LONG_STREET = box(-100, -60, 1500, 60)


def budget(settings=None, depth=Depth.OUTDOORS, opening_for_s=None, **facts):
    settings = settings or PopulationSettings()
    point = ControlPoint("p", (0, 0), (0, 0), (1, 0), 70, depth, opening_for_s=opening_for_s)
    demand = attrs.evolve(Demand(URBAN, 12.0, 1.0, 1.0, 0.0, 1e5, 1e6, 2348), **facts)
    return budget_for(demand, ranges_for(point, Direction(), settings), settings)


def street(**scene):
    sim = sketch(ambient=True, walkable=LONG_STREET, **scene)
    sim.run(seconds=1)
    return sim


def removal_of(sim, name):
    return [record.reason for record in sim.journal.find("entity.removed", entity=name)]


def some(sim, tier):
    poses = sim.poses()
    return poses["name"][(poses["tier"] == tier) & (poses["kind"] == "ped")].tolist()


@pytest.mark.rule("P14")
def test_urban_is_250_within_100_m_and_spacing_follows_from_the_count():
    assert budget().core == 250
    assert budget().spacing_m == pytest.approx(11.21, abs=0.01)
    names = {"urban", "downtown", "suburb", "village", "frontier", "station", "park", "match_day"}
    assert names <= {profile.name for profile in PROFILES}


@pytest.mark.rule("P11", "P14")
@pytest.mark.parametrize(
    ("changed", "core"),
    [
        (budget(PopulationSettings(hardware_throttle=0.4)), 100),
        (budget(speed=28.0), 175),
        (budget(memory_scale=0.5), 125),
        (budget(zone_scale=2.0), 500),
        (budget(depth=Depth.SHALLOW), 225),
        (budget(core_pavement_m=100.0), 50),
        (budget(hour=4.0), 2),
    ],
)
def test_each_input_of_the_budget_model_scales_the_target(changed, core):
    assert changed.core == core


@pytest.mark.rule("P11", "P12")
def test_opening_raises_both_allowances_and_the_tiers_cap_the_total():
    assert budget(opening_for_s=0.0).spawns == 10 * budget().spawns
    assert budget(opening_for_s=0.0).culls == 10 * budget().culls
    assert budget(capacity=1000).total < 1000


@pytest.mark.rule("P14")
def test_the_field_follows_the_hour_and_differs_by_archetype():
    civilians = [population_field(URBAN, hour, "civilian") for hour in (4, 6.5, 12, 23)]
    assert civilians[0] < 0.01 < civilians[1] < civilians[2] > civilians[3] > 0.3
    assert population_field(URBAN, 4, "police") == population_field(URBAN, 12, "police") > 0


@pytest.mark.rule("P14")
def test_at_four_in_the_morning_the_street_is_empty():
    sim = simulate(start=datetime.datetime(2026, 6, 12, 4, 0))
    sim.run(seconds=3)
    assert people_within(sim, 100) < 8


@pytest.mark.rule("P12", "P14")
@pytest.mark.parametrize(
    ("city", "profile", "target"),
    [("town", "urban", 250), ("town", "suburb", 60), ("maps/helsinki.osm.pbf", "urban", 250)],
)
def test_instant_fill_meets_the_target_and_it_holds_while_the_player_walks(
    city, profile, target, real_data
):
    place = {"map": city if city == "town" else str(real_data(city))}
    sim = simulate(city=place, population={"profile": profile}, cue=[{"time": 0, "do": "wander"}])
    fade_in(sim)
    assert people_within(sim, 100) == pytest.approx(target, rel=0.1)
    for _ in range(45):
        sim.run(seconds=2)
        assert people_within(sim, 100) == pytest.approx(target, rel=0.2)


@pytest.mark.rule("P12")
def test_instant_fill_has_an_attempt_cap_and_comes_again_with_a_teleport():
    sim = street(tuning={"population.fill_places": 40})
    first = len(sim.journal.find("entity.spawned", reason="instant_fill"))
    sim.do("teleport", to=(1000, 0))
    sim.step()
    assert sim.camera.faded
    assert 20 < first <= 40 < len(sim.journal.find("entity.spawned", reason="instant_fill")) <= 80


@pytest.mark.rule("P12")
def test_a_start_stays_faded_until_the_core_is_full_and_no_frame_does_it_all():
    sim = simulate(start="2026-06-12T08:00:00", tuning={"residents.scale": 5})
    fade_in(sim)
    assert sim.camera.faded
    assert people_within(sim, 100) == pytest.approx(sim.world.get(Census).target, rel=0.05)
    assert 0.1 < sim.time < 0.6
    for kind, most in (("ped", 40), ("vehicle", 24)):
        spawns = sim.journal.find("entity.spawned", kind=kind)
        frames = [record.frame for record in spawns if record.frame and record.reason != "keeper"]
        assert np.bincount(frames).max() == most
    sim.step()
    assert not sim.camera.faded


@pytest.mark.rule("P12")
def test_a_teleport_stays_faded_until_the_core_is_full_and_no_frame_does_it_all():
    sim = street()
    sim.do("teleport", to=(1000, 0))
    sim.step()
    cut_s, sim = sim.time, sim.fork()
    while sim.camera.faded:
        sim.step()
    faded_s = sim.time - cut_s
    assert people_within(sim, 100) == pytest.approx(250, rel=0.05)
    assert 0.1 < faded_s < 0.6
    for event, most in (("entity.spawned", 40), ("entity.removed", 60)):
        frames = [record.frame for record in sim.journal.find(event, from_time=cut_s)]
        assert np.bincount(frames).max() <= most


@pytest.mark.rule("P11")
def test_lowering_the_memory_multiplier_thins_the_street():
    sim = street()
    sim.do("set_memory", multiplier=0.4)
    sim.run(seconds=4)
    assert people_within(sim, 100) == pytest.approx(100, rel=0.1)


@pytest.mark.rule("P11", "P14")
def test_a_zone_has_a_profile_and_a_multiplier_of_its_own():
    sim = street()
    sim.do("set_zone", label="green", at=(1000, 0), profile="park", density=0.5)
    sim.do("teleport", to=(1000, 0))
    sim.step()
    assert people_within(sim, 100) == sim.world.get(Census).target == 40


@pytest.mark.rule("P7")
def test_nobody_in_a_no_delete_zone_is_culled_until_the_zone_goes():
    sim = street(trace=True)
    sim.do("set_zone", label="stage", at=(0, 0), radius_m=40, no_delete=True)
    sim.do("teleport", to=(1000, 0))
    sim.run(seconds=2)  # The culling after a teleport is spread over its opening.
    left = sim.poses()[(sim.poses()["x"] < 500) & (sim.poses()["kind"] == "ped")]
    assert len(left) > 20
    assert np.hypot(left["x"], left["y"]).max() < 40.2
    assert sim.journal.find("cull.refused", reason="no_delete_zone")
    sim.do("set_zone", label="stage")
    sim.run(seconds=1)
    assert all(removal_of(sim, name) for name in left["name"].tolist())


@pytest.mark.rule("P7")
def test_the_farthest_go_first_then_those_who_would_be_missed_then_the_kept():
    free, kept = CullVerdict.IN_RANGE, CullVerdict.KEPT
    judged = np.array(
        [(0, kept, 0, 400), (1, free, 1, 300), (2, free, 0, 90), (3, free, 0, 200)], JUDGED
    )
    assert in_cull_order(judged)["row"].tolist() == [3, 2, 1, 0]


@pytest.mark.rule("P7")
def test_a_surplus_is_taken_from_those_who_face_away():
    sim = street()
    before = sim.poses()
    sim.do("set_memory", multiplier=0.8)
    sim.run(seconds=0.2)
    gone = before[~np.isin(before["id"], sim.poses()["id"])]
    bearing = np.arctan2(-gone["y"], -gone["x"])
    assert len(gone) > 15
    assert np.mean(np.cos(np.radians(gone["heading"]) - bearing) > 0.75) < 0.05


@pytest.mark.rule("P7")
@pytest.mark.parametrize("culling", [True, False])
def test_surplus_police_are_culled_only_if_the_tuning_says_so(culling):
    tuning = {"profile.urban.police_share": 0.2, "population.cull_surplus_police": culling}
    assert (
        bool(street(tuning=tuning).journal.find("entity.removed", reason="surplus_police"))
        is culling
    )


@pytest.mark.rule("P8")
def test_someone_in_flight_outlives_the_cameras_interest_and_goes_afterwards():
    sim = street()
    sim.do("explosion")
    name = sim.until("task.started", task="flee", within=2).entity
    sim.do("teleport", to=(1200, 0))
    ended = sim.until("task.ended", entity=name, task="flee", within=25)
    assert ended.reason == "completed"
    assert sim.until("entity.removed", entity=name, within=2).reason.startswith("too_far")


@pytest.mark.rule("P7", "P8")
def test_only_pool_pressure_overrides_a_hold_and_it_says_so():
    sim = street(tuning={"lod.far_budget": 100, "lod.mid_budget": 100})
    sim.run(seconds=4)
    everyone = [*some(sim, "near"), *some(sim, "mid"), *some(sim, "far")]
    for name in everyone:
        sim.do("keep", target=name, seconds=30)
    sim.do("teleport", to=(1200, 0))
    sim.run(seconds=3)
    reasons = {reason for name in everyone for reason in removal_of(sim, name)}
    assert reasons == {"pool_pressure_over_task"}
    assert sim.world.get(Census).far <= 100


@attrs.define
class Loiter(Task):
    worth: ClassVar[Worth] = Worth.DELETABLE


@pytest.mark.rule("P7", "P8")
def test_the_deletable_go_when_unseen_and_not_before():
    registry = Registry()
    registry.add(Loiter, StimulusKind("lull"), Response("lull", "loiter"))
    sim = street(registry=registry, player={"facing": 90, "fov": 120})
    sim.do("stimulus", kind="lull")
    sim.run(seconds=2)
    loiterers = [record.entity for record in sim.journal.find("task.started", task="loiter")]
    gone = {record.entity for record in sim.journal.find("entity.removed", reason="deletable")}
    assert set() < gone < set(loiterers)


@pytest.mark.rule("P8")
def test_a_released_actor_joins_the_crowd_and_can_be_culled():
    sim = sketch(actor("ann", -50, 0), actor("bob", 900, 0), ambient=True, walkable=LONG_STREET)
    sim.run(seconds=1)
    sim.do("release", target="ann", deletable=True)
    sim.do("release", target="bob")
    sim.run(seconds=1)
    assert (removal_of(sim, "ann"), removal_of(sim, "bob")) == (
        ["deletable"],
        ["too_far_out_of_view"],
    )


@pytest.mark.rule("P8")
def test_someone_released_at_the_wheel_drives_on_and_strolls_only_once_out():
    sim = sketch(actor("ann", 5, 0))
    sim.do("add_vehicle", name="car", at=[8, 0], facing=0, driver="ann")
    sim.step()
    sim.do("release", target="ann")
    sim.run(seconds=1)
    assert tasks_started(sim, "ann")[-1] == "drive"
    sim.do("leave_vehicle", target="ann")
    sim.until("task.started", entity="ann", task="wander", within=1)


@pytest.mark.rule("P9", "W1")
def test_a_recycled_entity_has_a_new_handle_and_no_trace_of_its_former_life():
    sim = sketch(actor("ann", 5, 5, traits={"coat": "red"}, goal=[50, 5]))
    sim.run(seconds=1)
    handle = sim.world.named("ann")
    body = sim.world.find(handle)
    sim.do("remove", target="ann")
    sim.step()
    assert attrs.asdict(body) == attrs.asdict(Ped())
    sim.do("add_actor", name="bob", at=(9, 9))
    sim.step()
    assert sim.world.find(sim.world.named("bob")) is body
    assert sim.world.find(handle) is None


@pytest.mark.rule("P9", "P10", "P1")
def test_the_pool_is_bounded_and_its_overflow_is_destroyed_in_playback_but_not_in_a_pause():
    sim = street(tuning={"pool.size": 5})
    sim.do("set_population", mode="paused")
    for name in some(sim, "mid")[:40]:
        sim.do("remove", target=name)
    sim.step()
    pool = sim.world.get(PedPool)
    assert len(pool.spare) == 5
    sim.run(seconds=1)
    assert len(pool.to_delete) >= 35
    sim.do("set_population", mode="playback")
    sim.run(seconds=0.5)
    assert pool.to_delete == []


@pytest.mark.rule("P10")
def test_a_group_that_overdraws_a_cycle_is_paid_for_by_the_next_ones():
    sim = street(tuning={"population.opening_s": 0.1, "population.spawns_per_cycle": 5})
    sim.do("request_spawn", near=(-60, 0), count=20, radius_m=25)
    answer = sim.until("spawn.answered", within=1)
    assert (answer.reason, answer.fields["spawned"]) == ("met", 20)
    assert sim.world.get(Population).overdrawn == 20
    sim.run(seconds=0.8)
    assert sim.journal.find("entity.spawned", from_time=answer.time + 0.01) == []
    sim.until("entity.spawned", within=0.45)


@pytest.mark.rule("P10", "P5")
def test_a_request_in_plain_view_expires_and_does_not_hold_up_the_next():
    sim = street(player={"facing": 0})
    sim.do("request_spawn", near=(50, 0), radius_m=8, within_s=2)
    sim.do("request_spawn", near=(-50, 0), radius_m=8)
    sim.run(seconds=3)
    assert [record.reason for record in sim.journal.find("spawn.answered")] == ["met", "expired"]


@pytest.mark.rule("P10")
def test_bodyguards_have_a_count_and_a_budget_of_their_own():
    sim = street()
    for _ in range(2):
        sim.do("request_spawn", near=(-50, 0), count=5, archetype="guard", bodyguards=True)
    sim.run(seconds=1)
    assert [r.reason for r in sim.journal.find("spawn.answered")] == ["met", "over_own_budget"]
    assert sim.world.get(Census).bodyguards == 5


@pytest.mark.rule("P10", "E6")
def test_people_are_found_resting_on_benches_and_a_blast_frees_their_seats():
    sim = simulate(tuning={"profile.urban.resting_share": 0.2})
    fade_in(sim)
    seated = {r.entity for r in sim.journal.find("entity.spawned", reason="scenario_point")}
    assert set(sim.world.get(Reservations).holders.values()) == seated != set()
    sim.do("explosion")
    sim.run(seconds=2)
    fled = seated & {record.entity for record in sim.journal.find("task.started", task="flee")}
    assert fled
    assert not fled & set(sim.world.get(Reservations).holders.values())
    sim.run(seconds=20)
    assert fled <= {record.entity for record in sim.journal.find("task.started", task="wander")}


@pytest.mark.rule("D3")
def test_the_economy_survives_snapshots():
    sim = sketch(
        ambient=True, walkable=LONG_STREET, synctest=True, tuning={"population.profile": "village"}
    )
    sim.do("set_zone", label="stage", at=(0, 0), no_delete=True)
    sim.do("request_spawn", near=(0, 40), radius_m=5, count=30)
    sim.run(seconds=1)
    sim.do("teleport", to=(1000, 0))
    sim.run(seconds=1)
    assert sim.journal.find("entity.removed")


@pytest.mark.rule("P10")
def test_a_request_is_answered_behind_a_closed_gate_too():
    sim = sketch()
    sim.do("request_spawn", near=(-50, 0), within_s=1)
    assert sim.until("spawn.answered", within=2).reason == "expired"


@pytest.mark.rule("P10")
def test_those_who_were_asked_for_stay_in_a_street_that_wants_nobody():
    sim = street(start=datetime.datetime(2026, 6, 12, 4, 0))
    sim.do("request_spawn", near=(-60, 0), count=20, radius_m=25)
    sim.run(seconds=5)
    assert people_within(sim, 100) >= 20


@pytest.mark.rule("L5")
def test_when_a_player_leaves_their_share_of_every_tier_goes_in_that_frame():
    sim = street(player=[{"name": "a"}, {"name": "b", "at": [1200, 0]}])
    sim.run(seconds=4)
    sim.do("remove", target="b")
    sim.step()
    census = sim.world.get(Census)
    assert (census.near, census.mid) == (48, 300)
    assert census.far <= 2000


@pytest.mark.rule("P11", "P14")
def test_residents_keep_to_a_sparse_profile_and_to_the_memory_multiplier():
    morning = datetime.datetime(2026, 6, 12, 8, 0)
    sparse = simulate(seed=3, start=morning, population={"profile": "frontier"})
    sparse.step()
    assert people_within(sparse, 100) == 12
    sim = simulate(seed=3, start=morning)
    sim.run(seconds=5)
    sim.do("set_memory", multiplier=0)
    sim.run(seconds=20)
    beyond_sight = sim.world.get(Census).people - people_within(sim, 85)
    assert beyond_sight <= sim.tuning["population.surplus_people"]


@pytest.mark.rule("S2")
def test_a_released_resident_takes_up_their_errand_again():
    sim = simulate(seed=3, start=datetime.datetime(2026, 6, 12, 8, 0))
    name = sim.until("task.started", task="errand", within=5).entity
    sim.do("stand", target=name)
    sim.run(seconds=2)
    sim.do("release", target=name)
    assert (
        sim.until("task.started", entity=name, reason="released", within=1).fields["task"]
        == "errand"
    )
    sim.run(seconds=2)
    assert pose(sim, name)["speed"] > 0


def test_a_players_tier_cannot_be_set():
    sim = sketch()
    sim.do("set_tier", target="player", tier="far")
    assert sim.until("command.refused", within=1).reason == "is_a_player"
