import pytest

import vw
from ai.law.standing.compass import experience_of
from ai.law.standing.director import encounters_per_hour
from ai.law.wanted.ledger import wanted_of
from tests.scenes import box, distance, place, sketch

OFTEN = {"encounters.scale": 1e5, "encounters.draw_every_s": 0.25}
HASTE = {f"encounter.{kind}.speed": 10 for kind in ("plea", "ambush", "bounty_hunter")}


def scene(tuning=None, **more):
    return sketch(walkable=box(-30, -30, 30, 30), tuning=HASTE | (tuning or {}), **more)


def ending(sim, within=30):
    return sim.until("encounter.ended", within=within).reason


@pytest.mark.rule("C7")
def test_pleas_come_to_the_high_ambushes_to_the_low_and_hunters_in_proportion_to_the_bounty():
    sim, rates = scene(), []
    for honor, bounty in ((60, 0), (30, 50), (0, 100), (-30, 200), (-60, 0)):
        sim.do("set_honor", honor=honor)
        sim.do("set_bounty", bounty=bounty)
        sim.step()
        rates.append(tuple(encounters_per_hour(sim.world, "player").values()))
    assert rates == [(6, 0, 0), (3, 0, 2), (0, 0, 4), (0, 3, 8), (0, 6, 0)]


@pytest.mark.rule("C7")
def test_nothing_comes_to_the_neutral_nor_while_the_police_have_the_stage():
    sim = scene(OFTEN)
    sim.do("set_honor", honor=20)
    sim.run(seconds=1)
    sim.do("set_honor", honor=-100)
    sim.do("set_heat", heat=5)
    sim.run(seconds=1)
    assert sim.journal.find("encounter.begun") == []
    assert sim.why_not("player", "encounter.begun").verdict == "has_heat"


@pytest.mark.rule("C7")
def test_a_stranger_begs_the_honorable_for_help_and_is_helped_or_ignored():
    sim = scene(OFTEN | {"encounter.plea.stay_s": 2})
    sim.do("set_honor", honor=30)
    beggar = sim.until("bark.spoken", concept="plea", within=30).entity
    assert distance(sim, beggar, place(sim, "player")) <= 4
    twin = sim.fork()
    assert ending(twin) == "ignored"
    sim.do("deed", deed="help")
    assert ending(sim) == "helped"
    assert experience_of(sim.world, "player") == 20
    assert sim.until("bark.spoken", concept="thanks", within=1).entity == beggar
    sim.run(seconds=2)
    assert len(sim.journal.find("encounter.begun")) == 1


@pytest.mark.rule("C7")
def test_outlaws_beat_the_dishonorable_senseless_unless_they_are_fought_off():
    sim = scene(OFTEN | {"encounters.blow": 0.6})
    sim.do("set_honor", honor=-30)
    sim.until("encounter.met", kind="ambush", within=30)
    twin = vw.Simulation.restore(sim.snapshot())
    assert ending(sim) == "beaten"
    assert [each.entity for each in sim.journal.find("person.knocked_out")] == ["player"]
    for name in ("outlaw-1", "outlaw-2"):
        twin.do("knock_out", target=name)
    assert ending(twin) == "fought_off"
    assert experience_of(twin.world, "player") == 50


@pytest.mark.rule("C7")
def test_a_hunter_collects_the_bounty_unless_it_is_settled_first():
    sim = scene(OFTEN)
    sim.do("set_bounty", bounty=60)
    hunter = sim.until("encounter.met", kind="bounty_hunter", within=30).entity
    twin = sim.fork()
    assert ending(sim) == "arrested"
    assert sim.journal.find("person.arrested")[0].fields["by"] == hunter
    assert wanted_of(sim.world, "player").bounty == 0
    assert sim.until("bark.spoken", concept="officer_arrest", within=1).entity == hunter
    twin.do("set_bounty", bounty=0)
    assert ending(twin) == "no_bounty"


def test_those_who_cannot_catch_someone_give_up():
    sim = scene({"encounter.ambush.stay_s": 0.5, "encounter.ambush.meet_m": 25})
    sim.do("encounter", kind="ambush")
    assert ending(sim) == "got_away"
    assert sim.journal.find("person.hurt") == []
    assert sim.until("task.ended", task="accost", within=2).entity.startswith("outlaw")


def test_a_command_starts_one_encounter_at_a_time_and_it_survives_a_synctest():
    sim = scene(synctest=True)
    for kind in ("bounty_hunter", "plea", "ambush"):
        sim.do("encounter", kind=kind)
    sim.until("task.started", task="accost", within=3)
    sim.run(seconds=0.3)
    refusals = [each.reason for each in sim.journal.find("command.refused")]
    assert refusals == ["no_bounty", "in_encounter"]
