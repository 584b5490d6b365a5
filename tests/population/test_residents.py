import datetime
import math

import numpy as np
import pytest
import shapely

from ai.memory import recall
from population import day_of, whereabouts
from population.lod.manager import LodManager
from population.residents.manager import Residents
from soak.observer import PopObserver
from tests.scenes import distance, fade_in, place, simulate, tasks_started
from vw_runtime.entities.people import Activity
from vw_runtime.motion.bodies import NEAR, Bodies, Tier
from vw_runtime.motion.driving.crossings import Crossings

pytestmark = pytest.mark.rule("S2")
EIGHT = datetime.datetime(2026, 6, 10, 8)
FEW_VISITORS = {"population.core_most_per_m": 0.05, "population.outer_most_per_m": 0.02}


def morning(start=EIGHT, tuning=(), **tables):
    tuning = {**FEW_VISITORS, **dict(tuning)}
    return simulate(seed=4, start=start, tuning=tuning, **tables)


def now(sim, start=EIGHT):
    return start + datetime.timedelta(seconds=sim.time)


def awake(sim):
    return [str(name) for name in sim.poses()["name"] if name.startswith("resident-")]


def planned(sim, name):
    found = whereabouts(sim.world, name, now(sim))
    return found.x, found.y


def walk_now(sim, name):
    return next(walk for walk in day_of(sim.world, name).walks if walk.arrives > now(sim))


def someone(sim, least_s, most_s):
    """The nearest resident with so long left to walk."""
    left_s = {n: (walk_now(sim, n).arrives - now(sim)).total_seconds() for n in awake(sim)}
    names = [name for name, seconds in left_s.items() if least_s < seconds < most_s]
    return min(names, key=lambda name: distance(sim, name, place(sim, "player")))


def go_away(sim, name):
    nodes, (x, y) = sim.city.graph.nodes, place(sim, name)
    far = nodes[np.argmax(np.hypot(nodes["x"] - x, nodes["y"] - y) * (nodes["component"] == 0))]
    sim.do("teleport", to=(float(far["x"]), float(far["y"])))
    sim.run(seconds=1)
    assert name not in awake(sim)


def come_back(sim, name):
    found = whereabouts(sim.world, name)
    sim.do("teleport", to=(found.x + 4, found.y))
    sim.step()
    return found


@pytest.fixture(scope="module")
def street():
    sim = morning()
    sim.run(seconds=3)
    return sim


def test_the_opening_wakes_the_whole_core_where_their_days_say():
    sim = morning()
    fade_in(sim)
    total, (x, y) = sim.world.get(Residents).directory(sim.world).count, place(sim, "player")
    everyone = [f"resident-{n + 1}" for n in range(total)]
    found = {name: whereabouts(sim.world, name, now(sim)) for name in everyone}
    out = {name: (f.x, f.y) for name, f in found.items() if f.state == "walking"}
    in_core = {name for name, at in out.items() if math.dist(at, (x, y)) < 100}
    assert len(in_core) > 10
    assert set(awake(sim)) <= in_core
    for name in in_core - set(awake(sim)):  # Only on a crossing, or for want of room to stand.
        crowded = min(distance(sim, n, out[name]) for n in ["player", *awake(sim)]) < 3
        assert crowded or sim.world.get(Crossings).covers(sim.world, *out[name], 0)
    assert all(distance(sim, name, out[name]) < 1.5 for name in awake(sim))


def test_visitors_make_up_only_the_shortfall():
    sims = [simulate(start=EIGHT, tuning={"residents.scale": scale}) for scale in (0, 3)]
    for sim in sims:
        fade_in(sim)
    assert len(awake(sims[0])) == 0 < 30 < len(awake(sims[1]))
    assert len(sims[0].poses()) == len(sims[1].poses())


def test_follow_someone_leave_and_come_back_and_they_are_where_their_day_says(street):
    sim = street.fork()
    name = someone(sim, 120, 900)
    come_back(sim, name)
    sim.run(seconds=5)
    left_at, bound_for = place(sim, name), whereabouts(sim.world, name).address
    go_away(sim, name)
    sim.run(seconds=30)
    assert not sim.world.get(Residents).deviations.get(int(name.split("-")[1]) - 1)
    come_back(sim, name)
    assert distance(sim, name, planned(sim, name)) < 1.5 < 20 < distance(sim, name, left_at)
    assert whereabouts(sim.world, name).address == bound_for


def test_someone_who_was_hurt_remembers_it_after_being_dormant(street):
    sim = street.fork()
    name = someone(sim, 120, 900)
    sim.do("hurt", target=name, damage=0.01)
    sim.until("task.started", entity=name, task="errand", within=60)
    fact = recall(sim.world, name, "hurt")
    go_away(sim, name)
    sim = sim.fork()
    come_back(sim, name)
    sim.run(seconds=1)
    assert recall(sim.world, name, "hurt") == fact is not None


def test_one_errand_lasts_through_every_tier_and_ends_at_the_door_on_time(street):
    sim = street.fork()
    name = someone(sim, 40, 70)
    walk, bodies = walk_now(sim, name), sim.world.get(Bodies)
    for tier in ("far", "near", "mid", "far", "near"):
        force(sim, name, tier)
        sim.run(seconds=2)
        assert bodies.cells.steered[bodies.row_of[name]] == (tier == "near")
    entered = sim.until("door.used", entity=name, reason="in", within=90)
    (removed,) = sim.journal.find("entity.removed", entity=name)
    assert (removed.frame, removed.cause) == (entered.frame, entered.id)
    assert entered.fields["door"] == walk.end.door
    assert abs((now(sim) - walk.arrives).total_seconds()) < 15
    assert tasks_started(sim, name) == ["errand"]
    sim.run(seconds=5)
    assert whereabouts(sim.world, name).state == "indoors"


def force(sim, name, tier):
    row = sim.world.get(Bodies).row_of[name]
    sim.world.get(LodManager).force(sim.world, row, Tier[tier.upper()], None)


@pytest.mark.parametrize("near_budget", [48, 0])
def test_the_frightened_resume_their_errand_and_are_late_even_when_dormant(near_budget):
    sim = morning(tuning={"lod.near_budget": near_budget})
    sim.run(seconds=3)
    name = someone(sim, 200, 900)
    walk = walk_now(sim, name)
    come_back(sim, name)
    sim.run(seconds=1)
    ahead = whereabouts(sim.world, name, now(sim) + datetime.timedelta(seconds=10))
    sim.do("explosion", at=(ahead.x, ahead.y))
    sim.until("task.started", entity=name, task="errand", reason="resumed", within=60)
    sim.run(seconds=5)
    assert tasks_started(sim, name) == ["errand", "flee", "errand"]
    go_away(sim, name)
    late = come_back(sim, name)
    assert (late.state, late.address) == ("walking", walk.end)
    assert late.late_s > 10
    assert (
        distance(sim, name, (late.x, late.y)) < 1.5 < 10 < distance(sim, name, planned(sim, name))
    )


def test_someone_frightened_near_their_goal_still_gets_there(street):
    sim = street.fork()
    name = someone(sim, 5, 25)
    door = walk_now(sim, name).end.door
    x, y = place(sim, name)
    sim.do("explosion", at=(x + 5, y))  # Beyond its blast.
    assert sim.until("door.used", entity=name, reason="in", within=120).fields["door"] == door
    assert tasks_started(sim, name) == ["errand", "flee", "errand"]


def test_the_removed_stay_away_and_the_scripted_stay_out(street):
    sim = street.fork()
    gone, taken = someone(sim, 120, 900), someone(sim, 3, 15)
    sim.do("remove", target=gone)
    sim.do("teleport", target=taken, to=taken)
    sim.until("task.started", entity=taken, task="stand", within=40)
    come_back(sim, gone)
    assert gone not in awake(sim)
    assert [whereabouts(sim.world, n).state for n in (gone, taken)] == ["removed", "scripted"]


def test_nobody_goes_in_at_a_locked_door(street):
    sim = street.fork()
    name = someone(sim, 3, 15)
    door = walk_now(sim, name).end
    sim.do("lock_door", at=(door.x, door.y))
    sim.until("task.started", entity=name, task="wander", within=40)
    assert not sim.journal.find("door.used", entity=name, reason="in")


@pytest.mark.rule("P5")
@pytest.mark.parametrize("city", ["town", "maps/helsinki.osm.pbf"])
def test_they_use_doors_in_view_and_never_pop_or_cross_a_wall(city, real_data):
    sim = morning(
        city={"map": city if city == "town" else str(real_data(city))},
        tuning={"residents.scale": 10},
        player={"fov": 360},
    )
    sim.run(seconds=1)
    observer, bodies, seen = PopObserver(sim), sim.world.get(Bodies), []
    for frame in range(900):
        sim.step()
        observer.look()
        if frame % 15 == 0:
            seen.append(bodies.rows[bodies.rows["routine"] == Activity.ERRAND])
    assert observer.pops == []
    assert observer.doors_seen > 0
    assert len(set(awake(sim))) == len(awake(sim))
    rows = np.concatenate(seen)
    near = rows["tier"] == NEAR
    assert rows["steered"][near].mean() > 0.97
    assert rows["steered"][~near].mean() < 0.01
    points = shapely.points(rows[rows["level"] == 0][["x", "y"]].tolist())
    assert not shapely.STRtree(sim.city.footprints()).query(points, "within").size


def test_the_observer_counts_a_removal_away_from_the_door_that_is_claimed(street):
    sim = street.fork()
    name = someone(sim, 120, 900)
    come_back(sim, name)
    sim.do("set_camera", fov=360)
    sim.run(seconds=2)
    observer, door = PopObserver(sim), walk_now(sim, name).end
    sim.do("remove", target=name)
    sim.step()
    sim.journal.story("door.used", name, "in", door=door.door, x=door.x, y=door.y)
    observer.look()
    assert [pop[1:] for pop in observer.pops] == [("vanished", name)]


def test_a_restored_world_wakes_and_walks_the_same_residents():
    sim = morning(synctest=True)
    sim.run(seconds=0.3)
    sim.do("explosion", at=awake(sim)[0])
    sim.run(seconds=1)
    assert len(awake(sim)) > 50


@pytest.mark.rule("F2")
@pytest.mark.parametrize(("depth_m", "stays_in"), [(0.5, False), (0.6, True)])
def test_nobody_leaves_a_door_into_deep_water(depth_m, stays_in):
    town = morning().world
    name = next(n for n in map("resident-{}".format, range(1, 99)) if day_of(town, n).walks)
    walk = day_of(town, name).walks[0]
    door = [walk.start.x, walk.start.y]
    sim = morning(start=walk.leaves - datetime.timedelta(seconds=2), player={"at": door})
    sim.do("flood", at=door, radius_m=10, depth_m=depth_m)
    sim.run(seconds=5)
    assert bool(sim.journal.find("resident.stayed_in", entity=name)) == stays_in
    assert (name in awake(sim)) != stays_in
    found = whereabouts(sim.world, name)
    assert ((found.state, found.address) == ("indoors", walk.start)) == stays_in
