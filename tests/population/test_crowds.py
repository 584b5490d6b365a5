"""Crowds that follow flow fields: released from a building, or evacuated."""

import numpy as np
import pytest
import shapely

import vw
from population.crowds.manager import Crowds
from tests.scenes import actor, box, pose, simulate, sketch, tasks_started
from vw_runtime.core.maths import direction
from vw_runtime.motion.flows import DELAY
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.mesh_queries import snap
from vw_runtime.navigation.piecework import finish

pytestmark = pytest.mark.rule("N6")

NO_BRAINS = {"lod.near_budget": 0, "lod.mid_budget": 0}
COUNTS = ("inside", "walking", "arrived", "diverted")


def yard(*actors, buildings=(), **tables):
    """80 m by 40 m, with the player out of the way."""
    tables.setdefault("player", {"at": [-38, 18]})
    return sketch(*actors, walkable=box(-40, -20, 40, 20), buildings=buildings, **tables)


def wall_with_gap(width_m):
    return [box(0, width_m / 2, 2, 20), box(0, -20, 2, -width_m / 2)]


def crowd_of(sim):
    poses = sim.poses()
    return poses[np.char.startswith(poses["name"], "crowd")]


def cleared(sim, within):
    fields = sim.until("crowd.cleared", within=within).fields
    return {name: fields[name] for name in COUNTS if fields[name]}


def test_the_count_is_conserved_and_matches_the_poses():
    sim = yard(tuning={"crowd.report_every_s": 2, **NO_BRAINS})
    sim.do("release_crowd", at=[-10, 0], count=120, to=[[20, 12], [20, -12]])
    for _ in range(20):
        fields = sim.until("crowd.progress").fields
        assert fields["walking"] == len(crowd_of(sim))
        assert fields["inside"] == 120 - len(sim.journal.find("door.used", reason="out"))
        assert fields["arrived"] == len(sim.journal.find("door.used", reason="in"))
        assert fields["diverted"] == 0
    assert cleared(sim, 60) == {"arrived": 120}
    assert 35 < len(sim.journal.find("door.used", place="[20, 12]")) < 85


def test_a_gate_lets_people_out_no_faster_than_its_width_allows():
    sim = yard(tuning={"crowd.open_width_m": 2, **NO_BRAINS})
    sim.do("release_crowd", at=[-30, 0], count=500, to=[[30, 0]])
    sim.run(seconds=20)
    assert 20 < len(crowd_of(sim)) <= 2 * 1.3 * 20


def test_stewards_can_let_people_out_more_slowly():
    sim = yard(tuning=NO_BRAINS)
    sim.do("release_crowd", at=[-30, 0], count=500, to=[[30, 0]], per_second=0.5)
    sim.run(seconds=21)
    assert len(crowd_of(sim)) == 10


def test_a_crowd_queues_at_a_gap_without_crushing_or_entering_a_wall():
    walls = wall_with_gap(3)
    sim = yard(buildings=walls, tuning={"crowd.open_width_m": 10, **NO_BRAINS})
    sim.do("release_crowd", at=[-15, 0], count=400, to=[[15, 0]])
    solid, densest = shapely.union_all(shapely.from_wkt(walls)), 0
    for _ in range(120):
        sim.run(seconds=0.5)
        people = crowd_of(sim)
        assert not shapely.intersects_xy(solid, people["x"], people["y"]).any()
        counts, *_ = np.histogram2d(people["x"], people["y"], (20, 10), ((-40, 20), (-15, 15)))
        densest = max(densest, counts.max() / 9)
    assert 2 < densest < 5
    assert 0.9 < len(sim.journal.find("door.used", reason="in", from_time=30)) / 30 / 3 < 1.9
    assert cleared(sim, 120) == {"arrived": 400}


def test_a_field_has_no_free_way_through_a_queue():
    sim = sketch(walkable=box(-20, -4, 50, 4))
    sim.do("release_crowd", at=[-10, 0], count=1, to=[[45, 0]])
    sim.run(seconds=0.5)
    flow = sim.world.get(Crowds).active[0].flow
    (xs, _), free_m = flow.places(), flow.costs[0, 0]
    queue = np.array([(point, 5.0) for point in np.flatnonzero((xs > 10) & (xs < 20))], DELAY)
    finish(flow.solving(queue))
    assert flow.costs[0, 0] - free_m > 45


def test_a_gap_narrower_than_the_raster_is_found():
    sim = yard(buildings=[box(0, 0.85, 2, 20), box(0, -20, 2, 0.15)], tuning=NO_BRAINS)
    sim.do("release_crowd", at=[-8, 5], count=20, to=[[10, 5]])
    assert cleared(sim, 90) == {"arrived": 20}


def test_a_crowd_fills_the_width_of_a_street_after_a_corner():
    sim = yard(buildings=[box(-40, -8, 0, 16)], tuning={"crowd.open_width_m": 8, **NO_BRAINS})
    sim.do("release_crowd", at=[10, 14], count=600, to=[[-35, -14]])
    sim.run(seconds=50)
    people = crowd_of(sim)
    across = people["y"][(people["x"] < -3) & (people["x"] > -20)]
    assert np.ptp(np.percentile(across, [5, 95])) > 5


def test_opposed_crowds_pass_each_other():
    sim = sketch(walkable=box(-25, -3, 25, 3), player={"at": [24, 2]}, tuning=NO_BRAINS)
    sim.do("release_crowd", at=[-15, 0], count=100, to=[[22, 0]])
    sim.do("release_crowd", at=[15, 0], count=100, to=[[-22, 0]])
    assert [cleared(sim, 150), cleared(sim, 60)] == [{"arrived": 100}] * 2


def test_people_keep_their_errand_through_tiers_and_a_fright():
    tuning = {"lod.near_radius_m": 6, "lod.mid_radius_m": 12, "lod.hysteresis_m": 1}
    sim = yard(player={"at": [-10, 3]}, tuning=tuning)
    sim.do("release_crowd", at=[-30, 0], count=30, to=[[25, 0]])
    sim.run(seconds=15)
    sim.do("gunshot", at=[-12, -4])
    assert cleared(sim, 150) == {"arrived": 30}
    assert sim.journal.find("lod.changed", was="near")
    fled = {record.entity for record in sim.journal.find("task.started", task="flee")}
    assert len(fled) > 5
    for name in fled:
        assert tasks_started(sim, name) == ["follow_crowd", "flee", "follow_crowd"]


def test_a_crowd_is_never_culled():
    tuning = {f"population.cull_{view}_m": 5 for view in ("in_view", "out_of_view")}
    sim = yard(ambient=True, tuning=tuning | {"profile.urban.people": 0, **NO_BRAINS})
    sim.do("release_crowd", at=[10, 0], count=60, to=[[30, 0]])
    assert cleared(sim, 60) == {"arrived": 60}


def test_someone_sent_elsewhere_counts_as_diverted():
    sim = yard(tuning=NO_BRAINS)
    sim.do("release_crowd", at=[0, 0], count=5, to=[[10, 0]])
    sim.run(seconds=3)
    sim.do("stand", target="crowd1-1")
    sim.do("remove", target="crowd1-2")
    assert cleared(sim, 30) == {"arrived": 3, "diverted": 2}


def test_a_panic_splits_by_the_exit_that_is_nearest_on_foot():
    xs = (-12, -6, 4, 12)
    cast = [actor(f"p{x}", x, 0) for x in xs]
    sim = yard(*cast, actor("far", 30, 15), buildings=[box(7, -18, 8, 18)])
    sim.do("evacuate", at=[0, 0], radius_m=15, exits=[[-20, 0], [20, 0]])
    sim.run(seconds=1.5)
    assert pose(sim, "p-6")["speed"] > 2.2
    assert cleared(sim, 20) == {"arrived": 4}
    used = {record.entity: record.fields["place"] for record in sim.journal.find("door.used")}
    assert [used[f"p{x}"] for x in xs] == ["[-20, 0]"] * 3 + ["[20, 0]"]
    assert tasks_started(sim, "far") == ["stand"]


def test_an_evacuation_leaves_out_the_dead_and_those_in_vehicles():
    sim = yard(actor("ann", -5, 0), actor("dead", 5, 5), actor("driver", 0, -5))
    sim.do("kill", target="dead")
    sim.do("add_vehicle", name="car", at=[0, -8], facing=0, driver="driver")
    sim.step()
    sim.do("evacuate", at=[0, 0], radius_m=10, exits=[[-15, 0]])
    assert cleared(sim, 20) == {"arrived": 1}
    assert tasks_started(sim, "driver")[-1] == "drive"


def test_those_with_no_way_to_an_exit_say_so():
    sim = yard(actor("ann", -5, 0), actor("bob", 5, 0), buildings=[box(0, -20, 2, 20)])
    sim.do("evacuate", at=[0, 0], radius_m=10, exits=[[15, 0]])
    assert cleared(sim, 20) == {"arrived": 1, "diverted": 1}
    assert [record.entity for record in sim.journal.find("crowd.stranded")] == ["ann"]
    assert pose(sim, "ann")["activity"] == "stand"


@pytest.mark.parametrize(("to", "reason"), [([20, 0], "unreachable"), ([90, 0], "not_walkable")])
def test_a_release_that_cannot_arrive_is_refused(to, reason):
    sim = yard(buildings=[box(0, -20, 2, 20)])
    sim.do("release_crowd", at=[-10, 0], count=5, to=[to])
    assert sim.until("command.refused", within=1).reason == reason


def test_a_crowd_waits_inside_while_all_its_gates_are_covered():
    sim = yard(tuning=NO_BRAINS)
    sim.do("release_crowd", at=[-10, 0], count=60, to=[[10, 0]])
    sim.run(0.5)
    sim.do("place_obstacle", at=[0, 0], radius_m=30, seconds=3)
    sim.run(1)
    inside = sim.world.get(Crowds).active[0].inside
    sim.run(1)
    assert sim.world.get(Crowds).active[0].inside == inside > 0
    assert cleared(sim, 90)["arrived"] >= inside


def test_a_release_needs_somewhere_to_go():
    with pytest.raises(vw.InputError, match="to"):
        yard().do("release_crowd", at=[0, 0], count=5, to=[])


def test_a_fork_rebuilds_the_same_fields_queues_included():
    tuning = {"flow.reroute_every_s": 4, "crowd.open_width_m": 10, "lod.near_budget": 5}
    sim = yard(buildings=wall_with_gap(2), tuning=tuning)
    sim.do("release_crowd", at=[-8, 0], count=200, to=[[15, 0]])
    sim.run(seconds=13.1)
    twin = sim.fork()
    for each in (sim, twin):
        each.run(seconds=5)
    assert twin.digest() == sim.digest()


def test_rerouting_is_spread_over_frames_and_a_fork_takes_it_up_where_it_was():
    tuning = {"flow.reroute_every_s": 4, "flow.points_a_frame": 1, "flow.choose_every_s": 0.03}
    sim = yard(buildings=wall_with_gap(2), tuning=tuning | NO_BRAINS | {"crowd.open_width_m": 10})
    sim.do("release_crowd", at=[-8, 0], count=200, to=[[15, 9], [15, -9]])
    sim.run(seconds=4)
    (crowd,), twins = sim.world.get(Crowds).active, []
    while crowd.next_delays is not None:
        twins.append(sim.fork())
        sim.step()
    assert len(twins) >= 4
    assert len(crowd.delays)
    for twin in twins:
        twin.run(seconds=sim.time - twin.time)
        assert twin.digest() == sim.digest()


def test_a_crowd_takes_a_way_that_a_demolition_opens():
    sim = yard(buildings=[box(0, -20, 2, 17)], tuning=NO_BRAINS)
    sim.do("release_crowd", at=[-10, -15], count=10, to=[[10, -15]])
    sim.run(seconds=2)
    sim.do("demolish", at=[1, 0])
    assert cleared(sim, 25) == {"arrived": 10}
    assert sim.world.get(Ground).version == 1


def test_the_stadium_empties_by_all_its_doors_and_everyone_stays_on_the_mesh():
    sim = simulate(population={"ambient": False}, tuning=NO_BRAINS)
    sim.do("release_crowd", at="Town Stadium", count=150, to=["North Station", "South Station"])
    mesh, levels = sim.world.get(Ground).mesh, set()
    for _ in range(26):
        sim.run(seconds=8)
        for x, y, level, heading in crowd_of(sim)[["x", "y", "level", "heading"]].tolist():
            # The level was set before this frame's step, which may have been on to a bridge.
            back_x, back_y = np.multiply(direction(heading), -0.1).tolist()
            here, before = (snap(mesh, x + s * back_x, y + s * back_y, level, 0.01) for s in (0, 1))
            assert here[0] >= 0 or before[0] >= 0
            levels.add(level)
    doors = {record.fields["door"] for record in sim.journal.find("door.used", reason="out")}
    assert len(doors) == 16
    assert levels == {0, 1}
