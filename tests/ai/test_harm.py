import datetime

import numpy as np
import pytest

import ai
from tests.scenes import actor, box, distance, place, pose, simulate, sketch
from tests.vehicles.scenes import at_the_wheel, car, causes, hold_tier, refusal
from vw_runtime import InputError, RefusalError
from vw_runtime.entities import harm
from vw_runtime.entities.cabins import Cabins
from vw_runtime.entities.people import remove_person
from vw_runtime.entities.reservations import Reservations
from vw_runtime.motion.bodies import AMBIENT, Bodies
from vw_runtime.motion.driving.fleet import Fleet

DOWN = ("person.fell", "person.knocked_out", "person.died")


def row_of(sim, name):
    return sim.world.get(Bodies).row_of[name]


def fates(sim):
    return {r.entity: r.event for event in DOWN for r in sim.journal.find(event)}


@pytest.mark.rule("H1")
def test_a_hard_blow_fells_and_damage_adds_up_to_a_knock_out_and_to_death():
    sim, seen = sketch(actor("ann", 10, 0, personality="stoic"), synctest=True), []
    for damage in (0.1, 0.3, 0.3, 0.3):
        sim.do("hurt", target="ann", damage=damage, by="player")
        sim.step()
        seen.append(pose(sim, "ann")["activity"])
    assert seen == ["stand", "fallen", "unconscious", "dead"]
    (died,) = sim.journal.find("person.died", by="player")
    assert causes(sim, died) == ["person.hurt", "hurt"]


@pytest.mark.rule("H1")
def test_the_living_heal():
    sim = sketch(actor("ann", 10, 0, personality="stoic"), tuning={"harm.heal_s": 4})
    for _ in range(5):
        sim.do("hurt", target="ann", damage=0.25)
        sim.run(seconds=1)
    assert not fates(sim)


@pytest.mark.rule("H2")
def test_the_fallen_lie_still_then_carry_on_but_the_unconscious_forget_their_errand():
    sim = sketch(actor("ann", 10, 0, goal=[16, 0]), actor("bob", 10, 50, goal=[16, 50]))
    sim.run(seconds=1)
    harm.fall(sim.world, row_of(sim, "ann"), 2.0)
    harm.knock_out(sim.world, row_of(sim, "bob"), 2.0)
    lay_at = place(sim, "ann"), place(sim, "bob")
    sim.run(seconds=1.9)
    assert (place(sim, "ann"), place(sim, "bob")) == lay_at
    sim.until("walk.arrived", entity="ann", within=8)
    assert [each.reason for each in sim.journal.find("person.got_up")] == ["recovered", "woke"]
    assert (place(sim, "bob"), pose(sim, "bob")["activity"]) == (lay_at[1], "stand")


@pytest.mark.rule("H2")
def test_people_of_every_tier_go_down_notice_nothing_and_take_up_their_routine_again():
    sim = simulate(tuning={"harm.blast_damage": 0})
    sim.run(seconds=1)
    poses = sim.poses()
    walking = poses[(poses["activity"] == "wander") & (poses["speed"] > 1.0)]
    names = [str(walking[walking["tier"] == tier]["name"][0]) for tier in ("near", "mid", "far")]
    for name in names:
        sim.do("knock_out", target=name, seconds=2.0)
        sim.do("explosion", at=name)
    sim.step()
    lay_at = [place(sim, name) for name in names]
    sim.run(seconds=1.8)
    assert [place(sim, name) for name in names] == lay_at
    for name in names:
        assert not sim.journal.find("event.perceived", entity=name)
        assert sim.journal.find("task.ended", entity=name, reason="went_down", task="wander")
    sim.run(seconds=2.5)
    for name, at in zip(names, lay_at, strict=True):
        (resumed, *_) = sim.journal.find("task.started", entity=name, reason="resumed")
        assert causes(sim, resumed) == ["person.got_up", "person.knocked_out", "knock_out"]
        assert place(sim, name) != at


@pytest.mark.rule("H2")
def test_going_down_frees_a_seat_and_drops_the_phone():
    sim = sketch(actor("ann", 10, 0))
    sim.do("sit", target="ann", at=(11, 0))
    sim.do("phone", target="ann")
    sim.until("seat.taken", within=5)
    sim.do("kill", target="ann")
    sim.step()
    ended = sim.journal.find("task.ended", reason="went_down")
    assert {each.fields["task"] for each in ended} == {"sit", "phone"}
    assert (sim.world.get(Reservations).holders, pose(sim, "ann")["overlay"]) == ({}, "none")


@pytest.mark.rule("H3")
@pytest.mark.parametrize(("command", "state"), [("knock_out", "unconscious"), ("kill", "dead")])
def test_what_someone_who_is_down_cannot_do_is_refused(command, state):
    sim = sketch(actor("ann", 10, 0))
    with pytest.raises(InputError, match="target"):
        sim.do(command)
    sim.do(command, target="player")
    for refused, arguments in (
        *((each, {}) for each in ("wander", "stand", "phone", "look", "enter_vehicle")),
        ("walk_to", {"to": (5, 5)}),
        ("gunshot", {"by": "player"}),
        ("hurt", {"target": "ann", "by": "player"}),
    ):
        assert refusal(sim, refused, **arguments) == state
    sim.do("teleport", to=(5, 5))
    sim.step()
    assert (place(sim, "player"), pose(sim, "player")["activity"]) == ((5, 5), state)


@pytest.mark.rule("H3")
def test_a_vehicle_stops_while_its_driver_is_down():
    sim = at_the_wheel()
    sim.do("drive_to", to=(90, 0))
    sim.run(seconds=2)
    sim.do("knock_out", target="player", seconds=4.0)
    sim.run(seconds=3)
    assert pose(sim, "car")["speed"] == 0.0
    assert refusal(sim, "steer", target="car", throttle=1) == "unconscious"
    sim.until("person.got_up", within=2)
    sim.do("steer", throttle=1)
    sim.run(seconds=1)
    assert pose(sim, "car")["speed"] > 1.0


@pytest.mark.rule("H3")
def test_a_dead_driver_does_not_become_pretend_and_drive_on():
    sim = sketch(car("car", 10, 0, occupied=True))
    sim.step()
    sim.do("kill", target="car-driver")
    sim.step()
    hold_tier(sim, sim.world.get(Fleet).row_of["car"], "mid")
    assert harm.is_dead(sim.world, row_of(sim, "car-driver"))
    assert refusal(sim, "drive_to", target="car", to=(50, 0)) == "no_driver"


@pytest.mark.rule("H3")
def test_an_unconscious_driver_stays_so_in_a_vehicle_that_is_no_longer_real():
    sim = simulate(tuning={"population.hardware_throttle": 0.1})
    sim.run(seconds=2)
    cabins, fleet = sim.world.get(Cabins).by_row, sim.world.get(Fleet)
    vehicle = max(fleet.row_of.values(), key=lambda row: fleet.cells.speed[row])
    assert fleet.cells.owner[vehicle] == AMBIENT
    hold_tier(sim, vehicle, "near")
    sim.step()
    name, driver = fleet.names[vehicle], cabins[vehicle].driver
    sim.do("knock_out", target=driver, seconds=6.0)
    sim.step()
    hold_tier(sim, vehicle, "mid")
    sim.run(seconds=5)
    assert harm.condition_of(sim.world, row_of(sim, driver)) is harm.Health.UNCONSCIOUS
    assert pose(sim, name)["speed"] == 0.0
    sim.until("person.got_up", entity=driver, within=2)
    sim.run(seconds=1)
    assert pose(sim, name)["speed"] > 0.0


@pytest.mark.rule("H3")
def test_a_killed_resident_stays_gone_where_a_culled_one_is_woken_again():
    sim = simulate(start=datetime.datetime(2026, 6, 12, 8), tuning={"harm.most_corpses": 0})
    sim.run(seconds=1)
    poses = sim.poses()
    far = poses[(poses["activity"] == "errand") & (np.hypot(poses["x"], poses["y"]) > 150)]
    names = far["name"][:10].tolist()
    for name in names[:5]:
        sim.do("kill", target=name)
    for name in names[5:]:
        remove_person(sim.world, row_of(sim, name), "surplus", None)
    sim.run(seconds=10)
    assert len(sim.journal.find("entity.removed", reason="surplus_corpses")) == 5
    back = set(names) & set(sim.poses()["name"].tolist())
    assert back
    assert back <= set(names[5:])


@pytest.mark.rule("H4")
@pytest.mark.parametrize(("run_up_m", "fate"), [(5, "person.fell"), (70, "person.died")])
def test_a_vehicle_hurts_whom_it_hits_by_its_speed(run_up_m, fate):
    sim = at_the_wheel(actor("ann", run_up_m, 0, personality="stoic"))
    sim.do("steer", throttle=1)
    hurt = sim.until("person.hurt", reason="vehicle", by="player", within=15)
    assert (fates(sim), causes(sim, hurt)) == ({"ann": fate}, ["vehicle.hit_person", "steer"])


@pytest.mark.rule("H4")
def test_an_explosion_hurts_by_distance_but_not_through_a_wall():
    names = {"at": 0.5, "beside": 1.5, "near": 3.0, "clear": 4.5}
    others = [actor(name, 20 + gap_m, 0) for name, gap_m in names.items()]
    sim = sketch(*others, actor("behind", 18, 0), buildings=[box(18.5, -3, 19.5, 3)], trace=True)
    sim.do("explosion", at=(20, 0))
    sim.do("explosion")
    sim.step()
    assert fates(sim) == dict(zip(("near", "beside", "at"), DOWN, strict=True))
    assert sim.journal.find("person.hurt", entity="player", damage=0.28)
    spared = {each.entity: each.reason for each in sim.journal.find("person.spared")}
    assert spared == {"clear": "too_far", "behind": "behind_wall"}


@pytest.mark.rule("H5")
def test_a_body_is_seen_once_by_whoever_faces_it_and_a_blow_is_heard():
    sim = sketch(
        actor("ann", 20, 0),
        actor("facing", 26, 0, facing=180, personality="stoic"),
        actor("turned", 20, 6, facing=90, personality="stoic"),
        actor("timid", 20, -5, personality="timid"),
    )
    sim.do("kill", target="ann")
    sim.run(seconds=4)
    noticed = [(r.entity, r.fields["stimulus"]) for r in sim.journal.find("event.perceived")]
    assert noticed.count(("facing", "body")) == 1
    assert ("turned", "injury") in noticed
    assert ("turned", "body") not in noticed
    assert distance(sim, "timid", (20, 0)) > 8.0


@pytest.mark.rule("H5")
def test_over_20_seeds_people_react_to_a_body_in_the_open_and_not_to_one_behind_a_wall():
    def reacts(seed, buildings):
        crowd = actor("ann", 20, 0), actor("bob", 26, 0, facing=180)
        tuning = {"stimulus.injury.radius_factor": 0.01}
        sim = sketch(*crowd, buildings=buildings, seed=seed, tuning=tuning)
        sim.do("kill", target="ann")
        sim.run(seconds=1.5)
        return bool(sim.journal.find("task.started", reason="body"))

    assert 5 <= sum(reacts(seed, []) for seed in range(20)) < 20
    assert not any(reacts(seed, [box(22, -3, 23, 3)]) for seed in range(20))


@pytest.mark.rule("P7")
def test_surplus_corpses_are_culled_oldest_first_but_never_in_view():
    names = {"seen": 10, "oldest": -30, "older": -31, "scripted": -32, "newest": -33}
    crowd = [actor(name, x, 0) for name, x in names.items()]
    sim = sketch(*crowd, ambient=True, tuning={"harm.most_corpses": 2})
    sim.run(seconds=0.5)
    for name in names:
        harm.kill(sim.world, row_of(sim, name))
        if name != "scripted":
            sim.world.get(Bodies).cells.owner[row_of(sim, name)] = AMBIENT
    sim.run(seconds=1)
    culled = sim.journal.find("entity.removed", reason="surplus_corpses")
    assert [each.entity for each in culled] == ["oldest", "older"]


def test_a_plugin_hurts_someone_by_name():
    sim = sketch(actor("ann", 5, 0))
    told = ai.hurt(sim.world, "ann", 1.0, by="player")
    (died,) = sim.journal.find("person.died", entity="ann")
    assert (died.cause, died.fields["by"]) == (told, "player")
    with pytest.raises(RefusalError, match="anne"):
        ai.hurt(sim.world, "anne", 0.1)
