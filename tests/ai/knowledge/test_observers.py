from datetime import datetime

import pytest

from ai.knowledge.description import match
from ai.knowledge.factions import Factions
from ai.knowledge.observing import contact
from ai.knowledge.observing.system import Observers
from ai.knowledge.signature import signature_of
from tests.scenes import actor, box, distance, place, sketch
from tests.vehicles.scenes import car
from vw_runtime.motion.bodies import AMBIENT, Bodies

WALL = box(-20, 30, 20, 32)


def officer(x=10, y=0, name="ola", **more):
    """By default she faces the player, who is at the origin."""
    return actor(name, x, y, **{"archetype": "police", "facing": 180, **more})


def dress(sim, name, **traits):
    for key, value in traits.items():
        sim.do("set_trait", target=name, key=key, value=value)


def scene(*actors, **tables):
    sim = sketch(*actors, buildings=[WALL], **tables)
    dress(sim, "player", coat="red")
    return sim


def circulate(sim, at=(0, 0), **traits):
    """The police come to believe in a red coat."""
    traits = traits or {"coat": "red"}
    sim.do("send_word", by="player", channel="direct", traits=traits, at=list(at))
    sim.run(seconds=1)


def tips(sim, name="ola"):
    return sim.journal.find("tip.sent", entity=name)


def seen(sim, name="ola"):
    return sim.world.get(Observers).sightings(name)


def beliefs(sim, faction="police"):
    return sim.world.get(Factions).entries(faction)


@pytest.mark.rule("K7")
def test_an_observer_radios_the_police_every_two_seconds():
    sim = scene(actor("ola", 10, 0, facing=180), synctest=True)
    sim.do("observe", by="ola", subject="player")
    sim.run(seconds=5)
    first, second, third = tips(sim)
    assert (second.time - first.time, third.time - second.time) == pytest.approx((2, 2))
    assert (first.fields["faction"], first.fields["channel"]) == ("police", "radio")
    assert [entry.subject for entry in beliefs(sim)] == ["player"]


@pytest.mark.rule("K7")
@pytest.mark.parametrize(
    ("away_m", "subjects"), [(14.5, ["player"]), (14.6, [None]), (24.7, [None]), (24.8, [])]
)
def test_a_report_takes_a_quality_of_045_and_a_name_075(away_m, subjects):
    sim = scene(officer(away_m))
    sim.do("observe", by="ola", subject="player")
    sim.run(seconds=1)
    assert len(seen(sim)) == 1
    assert [tip.fields["subject"] for tip in tips(sim)] == subjects


@pytest.mark.rule("K7")
def test_on_demand_they_pass_both_gates_and_say_where_they_last_saw_the_subject():
    sim = scene(officer(30))
    sim.do("observe", by="ola", subject="player")
    sim.run(seconds=1)
    sim.do("report_sighting", by="ola")
    sim.do("teleport", to=[0, 40])
    sim.run(seconds=0.5)
    sim.do("report_sighting", by="ola")
    sim.run(seconds=0.1)
    assert [(tip.fields["x"], tip.fields["y"]) for tip in tips(sim)] == [(0, 0), (0, 0)]
    assert tips(sim)[0].fields["confidence"] < 0.45


def test_nobody_reports_on_demand_someone_they_have_never_seen():
    sim = scene(officer(0, 35))
    sim.do("report_sighting", by="ola")
    sim.run(seconds=0.1)
    assert [each.reason for each in sim.journal.find("command.refused")] == ["not_seen"]


@pytest.mark.rule("K8")
@pytest.mark.parametrize(("coat", "score"), [("red", 1), ("blue", 0), (None, 0)])
def test_a_shout_from_35_m_passes_on_the_coat_and_not_the_watch(coat, score):
    sim = scene(actor("gus", 35, 0, archetype="guard"), officer(-50, facing=0))
    sim.do("set_trait", target="player", key="watch", value="gold", observability=0.2)
    sim.do("report_sighting", by="gus", channel="shout")
    sim.run(seconds=1)
    (entry,) = beliefs(sim)
    assert (entry.subject, entry.description.as_dict()) == (None, {"coat": "red"})
    dress(sim, "player", coat=coat)
    sim.do("teleport", to=[-45, 0])
    sim.run(seconds=1)
    looks = signature_of(sim.world, sim.world.get(Bodies).row_of["player"])
    assert match(looks, entry.description).score == score
    assert [each.fit for each in seen(sim)] == [1] * score


def test_police_do_nothing_until_there_is_something_to_look_for():
    sim = scene(officer())
    sim.run(seconds=1)
    assert not sim.world.get(Observers).posts
    circulate(sim)
    assert [each.subject for each in seen(sim)] == ["player"]


@pytest.mark.parametrize(
    ("where", "more", "reason"),
    [
        ((0, 35), {"facing": 270}, "occluded"),
        ((10, 0), {"facing": 0}, "outside_cone"),
        ((38, 0), {}, "no_fit"),
    ],
)
def test_the_trace_says_why_someone_was_not_picked_out(where, more, reason):
    sim = scene(officer(*where, **more), trace=True)
    circulate(sim)
    assert not seen(sim)
    assert {each.reason for each in sim.journal.find("observer.missed")} == {reason}


def test_the_dark_hides_a_coat():
    sim = scene(officer(20), start=datetime(2026, 12, 10, 1))
    circulate(sim)
    assert not seen(sim)


@pytest.mark.parametrize(("coat", "believed"), [("blue", "blue"), (None, "no")])
def test_a_coat_changed_in_view_changes_the_description(coat, believed):
    sim = scene(officer())
    sim.do("send_word", by="ola", channel="direct", traits={"coat": "red"}, named=True)
    sim.run(seconds=1)
    dress(sim, "player", coat=coat)
    sim.run(seconds=5)
    assert [entry.description.as_dict()["coat"] for entry in beliefs(sim)] == [believed]
    assert len(sim.journal.find("observer.sighted")) == len(seen(sim)) == 1


def test_a_coat_changed_out_of_view_is_a_disguise():
    sim = scene(officer())
    circulate(sim)
    sim.do("teleport", to=[0, 40])
    sim.run(seconds=0.5)
    dress(sim, "player", coat="blue")
    sim.do("teleport", to=[0, 0])
    sim.run(seconds=3)
    assert not seen(sim)
    assert [each.reason for each in sim.journal.find("observer.lost")] == ["out_of_sight"]


def look_alike(*more, **tables):
    sim = scene(officer(70, 0), actor("ina", 62, 0), *more, **tables)
    dress(sim, "ina", coat="red")
    return sim


def test_a_look_alike_moves_the_place_and_lends_neither_name_nor_traits():
    sim = look_alike()
    circulate(sim, at=(45, 0))
    sim.run(seconds=2.5)
    (entry,) = beliefs(sim)
    assert (entry.subject, str(entry.description)) == (None, "red coat")
    assert distance(sim, "ina", (entry.at.x, entry.at.y)) <= 6


def test_a_look_alike_who_could_not_have_got_there_is_not_reported():
    sim = look_alike()
    circulate(sim, at=(-90, 0))
    assert seen(sim)
    assert not tips(sim)


@pytest.mark.parametrize(("known", "reports"), [(3, 0), (4, 1)])
def test_police_who_are_passing_by_report_only_a_full_likeness(known, reports):
    sim = scene(officer())
    sim.step()
    bodies = sim.world.get(Bodies)
    bodies.cells.owner[bodies.row_of["ola"]] = AMBIENT
    looks = signature_of(sim.world, bodies.row_of["player"])
    circulate(sim, **{trait.key: trait.value for trait in looks.traits[:known]})
    sim.run(seconds=1.4)
    assert seen(sim)
    assert len(tips(sim)[:1]) == reports


def test_whoever_is_ruled_out_is_passed_over_by_every_officer():
    sim = look_alike(officer(70, 3, "pia"))
    circulate(sim)
    sim.world.get(Observers).rule_out(sim.world, seen(sim)[0])
    sim.run(seconds=1)
    assert seen(sim) == seen(sim, "pia") == []


def test_a_report_in_flight_does_not_revive_a_forgotten_entry():
    sim = scene(officer())
    circulate(sim)
    sim.do("forget")
    sim.run(seconds=3)
    assert beliefs(sim) == seen(sim) == []
    assert [each.reason for each in sim.journal.find("tip.cancelled")] == ["withdrawn"]


def test_an_officer_can_be_taken_off_watch():
    sim = scene(officer())
    sim.do("observe", by="ola", on=False)
    circulate(sim)
    assert not seen(sim)


@pytest.mark.rule("K7")
@pytest.mark.parametrize(
    ("switches", "found", "filed"),
    [({}, 1, 1), ({"files_evidence": False}, 1, 0), ({"finds_evidence": False}, 0, 0)],
)
def test_a_body_nearby_is_found_once_and_filed_with_no_suspect(switches, found, filed):
    sim = scene(actor("ola", 60, 0, facing=180), actor("vic", 52, 0), actor("far", 40, 0))
    sim.do("observe", by="ola", faction="gang", **switches)
    for name in ("vic", "far"):
        sim.do("kill", target=name)
    sim.do("suppress_tasks", target="ola")
    sim.run(seconds=3.5)
    assert [each.fields["who"] for each in sim.journal.find("evidence.found")] == ["vic"] * found
    assert [(e.subject, len(e.description)) for e in beliefs(sim, "gang")] == [(None, 0)] * filed


def test_a_walker_stands_when_called_and_gives_a_name_only_at_arms_length():
    sim = look_alike()
    sim.do("walk_to", target="ina", to=[62, 25])
    circulate(sim)
    (sighting,) = seen(sim)
    assert not contact.within_reach(sim.world, "ola", sighting)
    assert contact.halt(sim.world, "ola", sighting)
    sim.run(seconds=1)
    x, y = place(sim, "ina")
    sim.do("teleport", target="ola", to=[x + 1.5, y])
    sim.run(seconds=2)
    assert distance(sim, "ina", (x, y)) < 0.1
    assert contact.within_reach(sim.world, "ola", sighting)
    sim.run(seconds=4)
    assert distance(sim, "ina", (x, y)) > 2


def test_a_runner_and_a_player_ignore_the_call():
    sim = scene(officer(8), actor("ina", 1, -4))
    dress(sim, "ina", coat="red")
    sim.do("walk_to", target="ina", to=[1, 25], speed=4)
    circulate(sim)
    assert [contact.halt(sim.world, "ola", each) for each in seen(sim)] == [False, False]


def test_an_officer_in_a_car_sees_all_round_and_a_driver_is_seen():
    sim = scene(officer(22, 2), car("patrol", 22, 0), car("getaway", 2, 0))
    sim.do("enter_vehicle", target="ola", vehicle="patrol")
    sim.do("enter_vehicle", vehicle="getaway")
    sim.run(seconds=5)
    bodies = sim.world.get(Bodies)
    assert bodies.cells.riding[bodies.row_of["ola"]]
    assert bodies.cells.facing_x[bodies.row_of["ola"]] > 0.9  # Away from the player.
    circulate(sim)
    assert [each.in_vehicle for each in seen(sim)] == [True]


def test_a_helicopter_sees_over_a_wall_by_night_and_gets_no_name():
    sim = scene(start=datetime(2026, 12, 10, 1))
    sim.do("call_out", kind="helicopter", to=[0, 33])
    pilot = sim.until("unit.delivered", within=60).entity
    sim.run(seconds=5)
    circulate(sim)
    assert [(each.subject, each.fit) for each in seen(sim, pilot)] == [(None, 1)]
    assert place(sim, pilot)[1] > 32
    assert tips(sim, pilot)


def test_a_body_whose_finder_is_silenced_is_filed_by_the_next():
    sim = scene(officer(60), officer(52, -60, "pia", facing=90), actor("vic", 52, 0))
    for name in ("ola", "pia"):
        sim.do("suppress_tasks", target=name)
    sim.do("kill", target="vic")
    sim.until("tip.sent", entity="ola", within=1)
    sim.do("silence", target="ola")
    sim.do("teleport", target="pia", to=[52, -8])
    assert sim.until("tip.arrived", kind="evidence", within=3).entity == "pia"


def test_a_car_can_be_reached_only_while_it_stands():
    sim = scene(officer(5, 2), car("getaway", 2, 0))
    sim.do("enter_vehicle", vehicle="getaway")
    sim.run(seconds=4)
    circulate(sim)
    (sighting,) = seen(sim)
    assert contact.within_reach(sim.world, "ola", sighting)
    sim.do("steer", throttle=1)
    sim.run(seconds=1)
    assert distance(sim, "player", (5, 2)) < 4
    assert not contact.within_reach(sim.world, "ola", sighting)
