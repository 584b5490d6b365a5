import numpy as np
import pytest
import shapely

from tests.scenes import actor, box, distance, people, simulate, sketch


def moved_m(before, now):
    """By those who are in both: residents go indoors even while the population is paused."""
    _, old, new = np.intersect1d(before["id"], now["id"], return_indices=True)
    return np.hypot(now["x"][new] - before["x"][old], now["y"][new] - before["y"][old])


def test_a_crowd_keeps_moving_smoothly_and_out_of_buildings():
    sim = simulate(seed=5)
    sim.run(seconds=8)
    sim.do("set_population", mode="paused")
    sim.do("explosion")
    buildings = shapely.STRtree(sim.city.footprints())
    first = before = people(sim)
    for frame in range(300):
        sim.step()
        now = people(sim)
        assert moved_m(before, now).max() < 5 / 30
        if frame % 30 == 0:
            outdoors = now[now["level"] == 0]
            assert not buildings.query(shapely.points(outdoors["x"], outdoors["y"]), "within").size
        before = now
    assert np.median(moved_m(first, now)) > 10


@pytest.mark.rule("W2")
def test_a_walk_takes_as_long_at_60_hz_as_at_30():
    def arrives_at(hz):
        sim = sketch(actor("ann", 4, 0, goal=[44, 0], speed=1.34), tuning={"world.hz": hz})
        return sim.until("walk.arrived", within=60).time

    assert arrives_at(60) == pytest.approx(arrives_at(30), abs=0.5)


def test_an_actor_who_is_to_leave_is_removed_on_arriving():
    sim = sketch(actor("ann", 4, 0, goal=[14, 0], leave=True))
    removal = sim.until("entity.removed", entity="ann", within=20)
    assert removal.reason == "left"
    assert sim.journal.find(id=removal.cause)[0].event == "walk.arrived"
    assert sim.world.named("ann") is None


def test_a_teleported_walker_carries_on_to_the_same_goal():
    sim = sketch(actor("ann", 4, 0, goal=[14, 0]))
    sim.run(seconds=1)
    sim.do("teleport", target="ann", to=(14, 20))
    sim.until("walk.arrived", within=30)
    assert distance(sim, "ann", (14, 0)) < 0.5


def test_a_goal_that_cannot_be_reached_ends_the_task_with_the_reason():
    sim = sketch(actor("ann", 4, 0, goal=[15, 15]), buildings=[box(10, 10, 20, 20)])
    assert sim.until("task.ended", task="walk_to", within=1).reason == "goal_not_walkable"
