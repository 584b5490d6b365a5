import collections

import numpy as np
import pytest
import shapely

from population import Census
from population.control_point import Depth
from population.manager import Population
from tests.scenes import actor, box, fade_in, people, people_within, simulate, sketch


@pytest.fixture(scope="module")
def street():
    sim = simulate(seed=1, cue=[{"time": 0, "do": "wander"}])
    sim.run(seconds=30)
    return sim


def point(sim):
    while not sim.world.get(Population).points:
        sim.step()
    return sim.world.get(Population).points[0]


@pytest.mark.rule("P1")
@pytest.mark.parametrize("mode", ["paused", "disabled", "playback"])
def test_a_closed_gate_stops_spawning_and_names_its_reason(mode):
    sim = sketch(ambient=True)
    sim.do("set_population", mode=mode)
    sim.run(seconds=1)
    assert people_within(sim, 500) == 0
    sim.do("set_population", mode="open")
    sim.run(seconds=1)
    assert people_within(sim, 500) > 50
    assert [record.reason for record in sim.journal.find("population.gated")] == [mode, "open"]


@pytest.mark.rule("P1")
def test_with_no_focus_nobody_is_spawned_or_culled():
    sim = sketch(ambient=True)
    fade_in(sim)
    sim.do("remove", target="player")
    before = sim.world.get(Census).people
    sim.run(seconds=1)
    assert sim.journal.find("population.gated")[-1].reason == "no_focus"
    assert sim.world.get(Census).people == before > 0


@pytest.mark.rule("P1")
def test_consecutive_faded_frames_are_counted():
    sim = sketch()
    sim.do("set_camera", faded=True)
    sim.run(seconds=1)
    assert sim.world.get(Census).faded_frames == 30
    sim.do("set_camera", faded=False)
    sim.step()
    assert sim.world.get(Census).faded_frames == 0


@pytest.mark.rule("P1", "P3")
def test_a_scripts_multipliers_last_one_frame(street):
    sim = street.fork()
    sim.do("scale_ranges", cull_range=0.5)
    sim.run(seconds=1)
    culls = sim.journal.find("entity.removed", from_time=30.01)
    assert {record.frame for record in culls if record.fields["limit"] < 300} == {901}


@pytest.mark.rule("P1")
def test_over_the_cap_the_flag_is_up_until_the_surplus_has_been_culled():
    sim = sketch(ambient=True)
    sim.run(seconds=2)
    census = sim.world.get(Census)
    assert not census.over_cap
    sim.do("set_memory", multiplier=0.5)
    sim.run(seconds=0.3)
    assert census.over_cap
    sim.run(seconds=8)
    assert not census.over_cap
    assert sim.journal.find("entity.removed", reason="surplus")


@pytest.mark.rule("P2")
def test_the_control_point_takes_position_from_the_player_and_facing_from_the_camera():
    sim = sketch(player={"at": [3, 4], "fov": 60})
    sim.do("walk_to", to=(50, 4), speed=2)
    sim.do("look", facing=180)
    sim.do("set_camera", vehicle="car")
    sim.run(seconds=6)
    assert point(sim).centre == pytest.approx((sim.camera.x, sim.camera.y), abs=0.1)
    assert point(sim).facing == (-1, 0)
    assert point(sim).velocity[0] > 1
    assert (point(sim).fov, point(sim).in_vehicle) == (60, True)


@pytest.mark.rule("P2")
def test_a_script_can_move_the_conversion_centre_alone():
    sim = sketch()
    sim.do("set_scene", conversion_centre=(30, 30))
    sim.step()
    assert (point(sim).centre, point(sim).conversion_centre) == ((0, 0), (30, 30))


@pytest.mark.rule("P2")
def test_inside_a_building_the_control_point_is_indoors():
    sim = sketch(buildings=[box(10, 10, 20, 20)])
    sim.do("teleport", to=(15, 15))
    sim.step()
    assert point(sim).depth is Depth.SHALLOW


@pytest.mark.rule("P6")
def test_people_are_put_down_outdoors_and_apart_each_with_an_identity_of_their_own():
    sim = simulate(seed=4)
    fade_in(sim)
    spawns = sim.journal.find("entity.spawned", kind="ped")
    places = shapely.points([(record.fields["x"], record.fields["y"]) for record in spawns])
    assert len({record.entity for record in spawns}) == len(spawns) >= 250
    assert not shapely.STRtree(sim.city.footprints()).query(places, "within").size
    assert shapely.STRtree(places).query(places, "dwithin", 0.98).shape[1] == len(places)


@pytest.mark.rule("P6")
def test_a_place_found_out_of_view_is_refused_if_the_camera_has_turned_to_it():
    sim = sketch(ambient=True, trace=True, player={"facing": 0, "fov": 120})
    fade_in(sim)
    for name in sim.poses()["name"][1:]:
        sim.do("remove", target=str(name))
    sim.run(seconds=0.2)
    sim.do("look", facing=180)
    turned = sim.time
    sim.run(seconds=0.2)
    refused = sim.journal.find("spawn.refused", reason="in_view", from_time=turned + 0.01)
    assert refused
    assert all(record.fields["x"] < 9 for record in refused)  # The sidewall reaches that far back.


@pytest.mark.rule("P6")
def test_a_cull_gives_the_distance_the_limit_and_its_tuning_key(street):
    cull = street.journal.find("entity.removed", reason="too_far_out_of_view")[0]
    assert cull.fields["key"] == "population.cull_out_of_view_m"
    assert cull.fields["value"] >= cull.fields["limit"] >= 400
    assert cull.entity not in street.poses()["name"]


@pytest.mark.rule("P6")
def test_actors_are_never_culled():
    sim = sketch(actor("ann", 900, 0), walkable=box(-50, -20, 950, 20), ambient=True)
    sim.run(seconds=2)
    assert "ann" in sim.poses()["name"]


@pytest.mark.rule("P13")
def test_everyone_has_a_task_from_the_frame_in_which_they_spawn(street):
    records = street.journal.find("entity.spawned")
    spawned = {r.id: r.frame for r in records if r.fields["kind"] != "vehicle"}
    tasked = {r.cause: r.frame for r in street.journal.find("task.started", reason="spawned")}
    assert spawned == tasked
    assert "none" not in people(street)["activity"]


def test_tiers_keep_to_their_budgets_and_only_the_near_have_brains(street):
    poses = street.poses()
    peds = poses[poses["kind"] == "ped"]
    counts = collections.Counter(peds["tier"].tolist())
    assert (counts["near"], counts["mid"]) == (48, 300)
    metres = np.hypot(peds["x"] - street.camera.x, peds["y"] - street.camera.y)
    walking = np.isin(peds["activity"], ("wander", "errand"))  # A pastime keeps someone near.
    assert (
        metres[(peds["tier"] == "near") & walking].max() < metres[peds["tier"] == "mid"].min() + 9
    )
    for name, tier in peds[["name", "tier"]].tolist():
        entity = street.world.find(street.world.named(name))
        assert (entity is None) == (tier == "far")
        assert (entity is not None and entity.brain is not None) == (tier == "near")


@pytest.mark.rule("D2")
def test_an_actor_far_away_changes_nobody_elses_life():
    def crowd(*actors):
        sim = simulate(seed=2, actor=list(actors), cue=[{"time": 2, "do": "gunshot"}])
        sim.run(seconds=6)
        poses = sim.poses()
        return sorted(poses[poses["name"] != "stranger"][["name", "x", "y", "tier"]].tolist())

    assert crowd() == crowd({"name": "stranger", "at": "Town Stadium"})
