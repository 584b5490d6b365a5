import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench import experiments as ex
from tests.scenes import actor, box, distance, place, simulate, sketch
from vw_runtime.motion.bodies import Bodies, Mode
from vw_runtime.motion.orca import escape, permitted_velocity
from vw_runtime.motion.walking import Walking

metres = st.floats(-3, 3)


def least_gap(to, closing, horizon_s):
    times = np.linspace(0, horizon_s, 2001)[:, None]
    return np.linalg.norm(np.array(to) - times * np.array(closing), axis=1).min()


@pytest.mark.rule("N5")
@settings(derandomize=True, deadline=None)
@given(
    st.tuples(metres, metres).filter(lambda to: math.hypot(*to) > 0.5), st.tuples(metres, metres)
)
def test_the_orca_change_leads_exactly_to_a_graze(to, closing):
    x, y, change = escape(*to, *closing, 0.42, 1.0)
    after = (closing[0] + x * change, closing[1] + y * change)
    assert least_gap(to, after, 1.0) == pytest.approx(0.42, abs=2e-3)


def test_the_linear_program_finds_the_nearest_permitted_velocity_or_lets_one_stand():
    corner = np.array([[-1.0, 0.0, -0.5], [0.0, 1.0, 0.2]])
    assert permitted_velocity(corner, 2, 2.0, 1.0, 0.0) == pytest.approx((0.5, 0.2))
    crushed = np.array([[0.0, 1.0, 0.3], [0.0, -1.0, 0.3]])
    assert permitted_velocity(crushed, 2, 2.0, 1.0, 0.4) == pytest.approx((1.0, 0.0))


@pytest.mark.rule("N5")
def test_two_walkers_head_on_pass_without_touching_each_on_their_right():
    tracks = ex.walk(ex.boxes((-9, -5, 9, 5)), [((-6, 0), (6, 0)), ((6, 0), (-6, 0))], 15)
    gaps = np.linalg.norm(tracks.xy[:, 0] - tracks.xy[:, 1], axis=1)
    assert np.nanmin(gaps) > 0.41
    assert tracks.xy[np.nanargmin(gaps), 0, 1] < 0
    assert tracks.left_behind == 0


@pytest.mark.rule("N5")
def test_walkers_whose_ways_cross_change_speed_more_than_direction():
    trips = [((-6, 0), (8, 0)), ((0, -6.1), (0, 8))]
    tracks = ex.walk(ex.boxes((-9, -9, 9, 9)), trips, 8, speed=1.3)
    steps = np.diff(tracks.xy[5:], axis=0) / ex.SAMPLE_S
    slowing = max(1.3 - steps[:, 0, 0].min(), 1.3 - steps[:, 1, 1].min())
    veering = max(np.abs(steps[:, 0, 1]).max(), np.abs(steps[:, 1, 0]).max())
    assert slowing > veering > 0


def test_a_walker_goes_round_someone_who_stands_and_does_not_move_them():
    sim = sketch(actor("ann", -6, 0, goal=[6, 0]))
    nearest_m = 9.0
    while not sim.journal.find("walk.arrived") and sim.time < 15:
        sim.step()
        nearest_m = min(nearest_m, distance(sim, "ann", (0, 0)))
    assert distance(sim, "ann", (6, 0)) < 0.2
    assert nearest_m > 0.41
    assert place(sim, "player") == (0, 0)


def test_someone_standing_in_a_gate_delays_a_walker_but_does_not_stop_them():
    ground = ex.boxes((-9, -3, -1, 3), (-2, -0.35, 2, 0.35), (1, -3, 9, 3))
    sim = sketch(actor("ann", -6, 0, goal=[6, 0]), walkable=ground.wkt)
    assert 10 < sim.until("walk.arrived", within=60).time < 17


def test_many_with_one_goal_gather_round_it():
    starts = ex.spread((20, -5, 30, 5), 30, seed=1)
    sim = sketch(*(actor(f"p{n}", *start, goal=[10, 0]) for n, start in enumerate(starts)))
    sim.run(seconds=45)
    assert len(sim.journal.find("walk.arrived")) == 30
    assert max(distance(sim, f"p{n}", (10, 0)) for n in range(30)) < 3.5


@pytest.mark.rule("N4")
def test_searches_wait_their_turn_within_the_frames_budget():
    walkers = [actor(f"p{n}", n, 5, goal=[n, 50]) for n in range(30)]
    sim = sketch(*walkers, tuning={"walking.search_work": 600})
    waiting = []
    for _ in range(3):
        sim.step()
        waiting.append(len(sim.world.get(Walking).requests))
    assert waiting == [20, 10, 0]


@pytest.mark.rule("N3")
def test_a_walk_into_a_building_builds_its_interior_and_uses_its_door():
    city = {"walkable": box(-30, -30, 30, 30), "buildings": [box(5, -5, 15, 5)], "doors": [[10, 5]]}
    sim = simulate(
        city=city, population={"ambient": False}, actor=[actor("ann", 0, -8, goal=[10, -2])],
        synctest=True,
    )  # fmt: skip
    sim.until("walk.arrived", within=40)
    sim.do("walk_to", target="ann", to=(20, 0))
    sim.until("walk.arrived", within=40)
    assert [record.reason for record in sim.journal.find("door.used")] == ["in", "out"]
    assert len(sim.journal.find("interior.opened")) == 1


@pytest.mark.rule("N5")
@pytest.mark.parametrize("city", ["town", "maps/helsinki.osm.pbf"])
def test_in_a_street_the_near_are_steered_keep_apart_and_keep_moving(city, real_data):
    place = {"map": city if city == "town" else str(real_data(city))}
    sim = simulate(seed=6, city=place, cue=[{"time": 0, "do": "wander"}])
    sim.run(seconds=3)
    steered, gaps, speeds = [], [], []
    for _ in range(60):
        sim.run(seconds=1)
        rows = sim.world.get(Bodies).rows
        near = rows[(rows["kind"] > 0) & (rows["tier"] == 0)]
        steered.append(near["steered"].mean())
        # Some sit on benches, and some wait at kerbs.
        speeds.append(near["speed"][(near["mode"] != Mode.STILL) & (near["held"] == 0)])
        apart = np.hypot(near["x"] - near["x"][:, None], near["y"] - near["y"][:, None])
        gaps.append(np.sort(apart + 9 * (near["level"] != near["level"][:, None]))[:, 1])
    assert np.mean(steered) > 0.97
    assert np.mean(np.concatenate(gaps) < 0.3) < 0.02
    assert np.mean(np.concatenate(speeds) < 0.2) < 0.02
