"""Fire: each reaction against its control. The reactions read fields, and never the fire."""

import datetime
import math

import numpy as np
import pytest

from population.residents.asking import whereabouts
from population.residents.directory import name_of
from tests.scenes import actor, box, distance, place, pose, simulate, sketch
from vw_runtime.fields.system import Fields

pytestmark = pytest.mark.rule("F2")

SEEDS = range(20)
QUICK = {"world.hz": 10, "fire.grows_s": 0.1, "social.enabled": False}
CURIOUS_ACTORS = {"hazard.smoke.ambient_only": False}
TIERS = ("near", "mid", "far")


def yard(*actors, tuning=(), **tables):
    tables |= {"player": {"at": [-38, 38]}, "tuning": QUICK | dict(tuning)}
    return sketch(*actors, walkable=box(-40, -40, 40, 40), **tables)


def with_and_without(sim, seconds, **fire):
    control = sim.fork()
    sim.do("fire", **{"at": [0, 0], **fire})
    sim.run(seconds=seconds)
    control.run(seconds=min(seconds, 3))  # Long enough for any reaction to begin.
    return sim, control


def heat(sim, x, y):
    return sim.world.get(Fields).at(sim.world, "heat", x, y)


def test_a_fire_grows_dies_down_and_leaves_the_fields_as_they_were():
    sim = yard(tuning={"fire.grows_s": 4})
    sim.do("fire", at=[0, 0], seconds=10)
    heats = []
    for _ in range(11):
        sim.run(seconds=1)
        heats.append(heat(sim, 5, 0))
    assert heats[0] == heats[-1] == 0.0
    assert heats[2] < heats[5] > heats[8] > 0.0
    assert sim.journal.find("fire.ended", reason="burnt_out")
    assert not sim.world.get(Fields).untold


def test_only_the_fire_that_is_named_is_put_out():
    sim = yard()
    for command, x in (("fire", -20), ("fire", 20), ("put_out", 18), ("put_out", 18), ("fire", 99)):
        sim.do(command, at=[x, 0])
    sim.run(seconds=2)
    assert (heat(sim, -20, 0), heat(sim, 20, 0)) == (1.0, 0.0)
    refusals = [record.reason for record in sim.journal.find("command.refused")]
    assert refusals == ["nothing_to_end", "off_the_map"]


@pytest.mark.parametrize("seed", SEEDS)
def test_heat_repels_every_tier_and_hurts_whoever_stays(seed):
    cast = [actor(tier, 8, 2 * n, tier=tier, personality="stoic") for n, tier in enumerate(TIERS)]
    sim = yard(*cast, actor("stuck", -3, 0), seed=seed, tuning={"stimulus.injury.radius_factor": 0})
    sim.do("suppress_tasks", target="stuck", on=True)
    sim.step()
    sim, control = with_and_without(sim, 7)
    for tier in TIERS:
        assert heat(sim, *place(sim, tier)) < sim.tuning["fire.shunned_heat"]
        assert distance(control, tier, (0, 0)) < 9.0
    assert {each.entity for each in sim.journal.find("person.hurt", reason="fire")} == {"stuck"}
    assert not control.journal.find("person.hurt")


def test_strollers_keep_out_of_the_heat_without_having_to_flee():
    strayed, blind = [0, 0], {"hazard.fire.from_value": 0.99}
    for seed in SEEDS:
        cast = [actor(f"p{n}", 17 * (-1) ** n, n - 2, tier="far") for n in range(4)]
        sim = yard(*cast, seed=seed, tuning=blind)
        runs = [sim, sim.fork()]
        sim.do("fire", at=[0, 0])
        for index, run in enumerate(runs):
            run.run(seconds=1.1)
            for each in cast:
                run.do("wander", target=each["name"], speed=6)
            for _ in range(8):
                run.run(seconds=1)
                strayed[index] += sum(distance(run, each["name"], (0, 0)) < 11 for each in cast)
    assert strayed[0] == 0
    assert strayed[1] >= 10


@pytest.mark.parametrize("tier", ["near", "far"])
def test_smoke_draws_a_ring_of_onlookers_outside_the_heat(tier):
    onlookers = 0
    for seed in SEEDS[::2] if tier == "near" else SEEDS[1::2]:
        spots = [(26, 0), (0, 26), (-26, 0), (0, -26)]
        cast = [actor(f"p{n}", *at, tier=tier, facing=45) for n, at in enumerate(spots)]
        sim, control = with_and_without(yard(*cast, seed=seed, tuning=CURIOUS_ACTORS), 13)
        assert not control.journal.find("task.started", task="look_on")
        for record in sim.journal.find("task.started", task="look_on"):
            at = pose(sim, record.entity)
            assert 17 < math.hypot(at["x"], at["y"]) < 24
            inward = math.degrees(math.atan2(-at["y"], -at["x"]))
            if at["speed"] == 0.0:  # The slowest are still on their way.
                assert math.cos(math.radians(at["heading"] - inward)) > 0.99
                onlookers += 1
    assert 20 <= onlookers < 40  # Most, but not all.
    assert "the command fire was given" in str(sim.why(record.entity, event="look_on"))


def test_heat_that_no_fire_made_repels_too():
    sim = yard(actor("ann", 2, 0))
    sim.world.get(Fields).lay(sim.world, "heat", 0.5, (0.0, 0.0, 5.0), None, None)
    sim.until("task.started", task="flee", within=3)


def pub(seed, tuning=(), **more):
    city = {
        "walkable": box(-25, -25, 25, 25),
        "buildings": [box(-8, -4, 8, 4)],
        "doors": [[-8, 0]],
        "venues": [{"name": "The Cat", "door": [8, 0], "kind": "restaurant"}],
    }
    tables = {"population": {"ambient": False}, "player": {"at": [-24, 24]}, "seed": seed}
    tuning = QUICK | {"crowd.muster_m": 10} | dict(tuning)
    return simulate(city=city, tuning=tuning, **tables, **more)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_burning_building_is_emptied_by_its_cool_door(seed):
    sim, control = with_and_without(pub(seed), 3, at=[6, 0], radius_m=3)
    (alarm,) = sim.journal.find("building.alarmed")
    assert alarm.fields["customers"] > 0
    grown = [record for record in sim.journal.find("door.used", crowd=1) if record.time > 1.1]
    assert {record.fields["x"] < 0 for record in grown} == {True}
    assert not control.journal.find("door.used", crowd=1)


def test_those_who_escape_stay_in_the_street_and_it_survives_a_snapshot():
    sim = pub(1)
    sim.do("fire", at=[6, 0], radius_m=3)
    sim.run(seconds=3)
    twin = sim.fork()
    cleared = sim.until("crowd.cleared", within=60).fields
    assert cleared["arrived"] == sim.journal.find("building.alarmed")[0].fields["customers"]
    assert np.char.startswith(sim.poses()["name"], "crowd").sum() == cleared["arrived"]
    twin.until("crowd.cleared", within=60)
    assert twin.digest() == sim.digest()


@pytest.mark.rule("N6")
def test_nobody_comes_out_until_the_fields_are_built_a_piece_a_frame():
    sim = pub(1, {"flow.points_a_frame": 1})
    sim.do("fire", at=[6, 0], radius_m=3)
    alarm = sim.until("building.alarmed", within=3)
    sim.run(seconds=0.5)
    twin = sim.fork()
    assert sim.until("door.used", within=5).frame > alarm.frame + 10
    twin.run(seconds=sim.time - twin.time)
    assert twin.digest() == sim.digest()


def test_residents_come_out_of_a_burning_home_as_themselves():
    night = datetime.datetime(2026, 6, 10, 4)
    sim = simulate(start=night, population={"ambient": False}, tuning={"traffic.ambient": False})
    home = whereabouts(sim.world, name_of(0))
    assert home.state == "indoors"
    sim.do("fire", at=[home.x, home.y], radius_m=3)
    sim.until("door.used", entity=name_of(0), reason="out", within=20)
    sim.run(seconds=2)
    out = whereabouts(sim.world, name_of(0))
    assert (out.state, out.address) == ("evacuated", home.address)
    assert (out.x, out.y) == pytest.approx(place(sim, name_of(0)))
    sim.do("kill", target=name_of(0))
    sim.run(seconds=1.1)
    assert whereabouts(sim.world, name_of(0)).state == "removed"
