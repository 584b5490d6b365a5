"""Heat, stars and bounty by value. The tests hand in the reports and sightings themselves."""

import pytest

from ai.knowledge.description import Description
from ai.knowledge.factions import POLICE, Factions, Tip
from ai.knowledge.observing.sightings import Sighting
from ai.law.crimes.kinds import Crime
from ai.law.manhunts import Manhunts
from ai.law.wanted.charges import charge, note_disturbance
from ai.law.wanted.custody import arrest, hold_contact, question
from tests.scenes import actor, box, distance, people, place, simulate, sketch, tasks_started
from tests.vehicles.scenes import at_the_wheel, causes, refusal
from vw import ExpectationError, InputError
from vw_runtime.motion.bodies import Bodies
from vw_runtime.navigation.answers import Position

NO_UNITS = {"police.respond": False}
AWAY = [60, 0]


def scene(*actors, tuning=(), **tables):
    sim = sketch(*actors, tuning=NO_UNITS | dict(tuning), **tables)
    sim.step()
    return sim


def filed(sim, about, at):
    tip = Tip(None, Description(), Position(*at), 1.0, about, kind="test")
    return sim.world.get(Factions).learn(sim.world, POLICE, tip, "witness", None, "direct")


def report(sim, kind, number=1, by="player", at=(0.0, 0.0)):
    entry, told = filed(sim, f"crime:{number}", at)
    return charge(sim.world, Crime(number, kind, by, None, Position(*at), told), entry, told)


def person(sim, name):
    bodies = sim.world.get(Bodies)
    return int(bodies.cells.id[bodies.row_of[name]])


def keep_in_sight(sim, manhunt, name, seconds):
    for _ in range(seconds * 2):
        at = Position(*place(sim, name))
        seen = Sighting(person(sim, name), at, Description(), 1.0, None, False, sim.frame)
        hold_contact(sim.world, manhunt, seen)
        sim.run(seconds=0.5)


def lie_low(sim):
    sim.do("teleport", to=AWAY)
    return sim.until("wanted.cooling", within=1)


@pytest.mark.rule("C6")
def test_each_crime_adds_its_bounty():
    sim, added = scene(), []
    for number, kind in enumerate(("trespass", "theft", "assault", "murder", "train_robbery")):
        before = sim.standing().bounty
        report(sim, kind, number)
        added.append(sim.standing().bounty - before)
    assert added == [5, 10, 15, 60, 120]


@pytest.mark.rule("C6")
def test_a_murder_then_a_train_robbery_in_a_region_of_one_and_a_half_gives_60_then_240():
    sim = scene()
    sim.do("bounty_region", at=[50, 0], radius_m=40, factor=9)
    sim.do("bounty_region", at=[50, 0], radius_m=10, factor=1.5)
    sim.step()
    report(sim, "murder", 1)
    report(sim, "train_robbery", 2, at=(55.0, 0.0))
    assert [each.fields["bounty"] for each in sim.journal.find("wanted.changed")] == [60, 240]


@pytest.mark.rule("C6")
def test_one_crime_is_one_charge_and_one_culprit_is_one_manhunt():
    sim = scene(actor("ann", 5, 0))
    first = report(sim, "theft")
    assert report(sim, "theft") is first
    assert sim.standing().bounty == 10
    assert report(sim, "assault", 2) is first
    assert (first.stars, first.severity) == (2, 0.6)
    assert [entry.id for entry in sim.world.get(Factions).entries(POLICE)] == [first.entry_id]
    assert report(sim, "theft", 3, by="ann") is not first


@pytest.mark.rule("C6")
def test_a_disturbance_has_no_stars_and_becomes_the_manhunt_for_a_crime_there():
    sim = scene()
    noise = note_disturbance(sim.world, *filed(sim, "shot", (10.0, 0.0)))
    assert (noise.has_suspect, noise.stars) == (False, 0)
    assert note_disturbance(sim.world, *filed(sim, "far", (90.0, 0.0))) is not noise
    assert report(sim, "murder") is noise
    assert (noise.has_suspect, noise.stars) == (True, 3)
    assert note_disturbance(sim.world, *filed(sim, "body", (5.0, 0.0))) is noise


@pytest.mark.rule("C9")
def test_stars_come_at_10_25_45_70_and_100():
    sim, stars = scene(), []
    for heat in (9.99, 10, 24.99, 25, 44.99, 45, 69.99, 70, 99.99, 100, 500):
        sim.do("set_heat", heat=heat)
        sim.step()
        stars.append(sim.standing().stars)
    assert stars == [0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5]


@pytest.mark.rule("C9")
def test_a_violent_crimes_heat_is_scaled():
    sim = scene(actor("ann", 5, 0), tuning={"crime.theft.heat": 20, "crime.assault.heat": 20})
    report(sim, "theft", 1, by="ann")
    report(sim, "assault", 2)
    assert (sim.standing("ann").heat, sim.standing().heat) == (20, pytest.approx(27))


@pytest.mark.rule("C9")
def test_driving_off_adds_six_once_and_the_police_learn_it_only_on_contact():
    sim = at_the_wheel(tuning=NO_UNITS)
    sim.step()
    manhunt = report(sim, "theft")
    sim.run(seconds=0.5)
    assert sim.standing().heat == 12
    sim.do("steer", throttle=1.0)
    sim.until("wanted.changed", reason="vehicle", within=3)
    sim.run(seconds=1)
    assert (sim.standing().heat, manhunt.heat) == (18, 12)
    keep_in_sight(sim, manhunt, "player", 1)
    assert manhunt.heat == sim.standing().heat > 18


@pytest.mark.rule("C9")
def test_contact_with_the_suspect_raises_heat_and_faster_at_more_stars():
    sim, gained = scene(actor("ann", 5, 0)), {}
    for heat in (10, 70):
        sim.do("set_heat", heat=heat)
        sim.step()
        (manhunt,) = sim.world.get(Manhunts).open.values()
        keep_in_sight(sim, manhunt, "player", 2)
        gained[heat] = sim.standing().heat - heat
    assert gained == pytest.approx({10: 0.6, 70: 1.2}, abs=0.03)
    sim.run(seconds=1)
    heat = sim.standing().heat
    keep_in_sight(sim, manhunt, "ann", 1)
    assert sim.standing().heat == heat


@pytest.mark.rule("C9")
def test_a_star_won_by_contact_is_told_and_is_the_cause_of_what_the_police_do_next():
    sim = scene(tuning={"crime.theft.heat": 24.9})
    manhunt = report(sim, "theft")
    keep_in_sight(sim, manhunt, "player", 1)
    (risen,) = sim.journal.find("wanted.changed", reason="contact")
    assert (risen.fields["stars"], manhunt.stars, manhunt.record) == (2, 2, risen.id)


@pytest.mark.rule("C11")
@pytest.mark.parametrize(
    ("safehouse", "seconds", "reason"),
    [({"owner": "ann"}, 90, "lay_low"), ({"owner": "player"}, 30, "safehouse")],
)
def test_heat_clears_after_90_s_away_or_30_in_a_safehouse(safehouse, seconds, reason):
    sim = scene(actor("ann", 5, 0))
    sim.do("safehouse", at=AWAY, **safehouse)
    manhunt = report(sim, "murder")
    began = lie_low(sim)
    assert sim.standing().clears_in_s == pytest.approx(seconds, abs=0.1)
    cleared = sim.until("wanted.changed", stars=0, within=91)
    assert (cleared.reason, cleared.time - began.time) == (reason, pytest.approx(seconds))
    assert (sim.standing().heat, sim.standing().bounty) == (0, 60)
    assert (manhunt.stars, manhunt.called_off) == (3, False)  # The police cannot know.


@pytest.mark.rule("C11")
def test_heat_stays_within_35_m_of_the_last_known_place():
    sim = scene(tuning={"wanted.clear_s": 1})
    report(sim, "theft")
    sim.do("teleport", to=[34.9, 0])
    sim.run(seconds=2)
    assert sim.standing().stars == 1
    sim.do("teleport", to=[35, 0])
    sim.until("wanted.changed", reason="lay_low", within=1.1)


@pytest.mark.rule("C11")
@pytest.mark.parametrize("reason", ["too_near", "seen", "heard", "charged"])
def test_the_time_starts_again(reason):
    wall = box(70, -5, 71, 5)
    officer = actor("pc", 75, 0, archetype="police")
    sim = scene(officer, buildings=[wall], tuning={"wanted.clear_s": 3})
    manhunt = report(sim, "theft")
    lie_low(sim)
    sim.run(seconds=2)
    if reason == "too_near":
        sim.do("teleport", to=[20, 0])
    elif reason == "seen":
        keep_in_sight(sim, manhunt, "player", 1)
    elif reason == "heard":
        sim.do("noise", by="player", loudness=10)
    else:
        report(sim, "theft", 2)
    sim.run(seconds=1.5)
    assert [each.reason for each in sim.journal.find("wanted.cooling_stopped")] == [reason]
    assert sim.standing().heat


@pytest.mark.rule("C11")
def test_a_noise_that_no_officer_hears_does_not_count():
    sim = scene(actor("ann", 65, 0), tuning={"wanted.clear_s": 2})
    report(sim, "theft")
    began = lie_low(sim)
    sim.do("noise", by="player")
    assert sim.until("wanted.changed", reason="lay_low", within=3).frame == began.frame + 60
    assert sim.journal.find("event.perceived", entity="ann")


@pytest.mark.rule("C11")
def test_a_fine_is_the_base_times_stars_squared_plus_the_bounty():
    sim = scene(tuning={"wanted.fine_base": 100})
    assert refusal(sim, "pay_off") == "not_wanted"
    manhunt = report(sim, "murder")
    assert sim.standing().fine == 100 * 3**2 + 60
    assert refusal(sim, "pay_off", funds=959) == "cannot_afford"
    sim.do("pay_off", funds=960)
    assert sim.until("fine.paid", within=1).fields["cost"] == 960
    assert (sim.standing().heat, sim.standing().bounty, manhunt.called_off) == (0, 0, True)
    assert report(sim, "murder") is None  # A late witness does not bring it back.
    assert not sim.world.get(Factions).entries(POLICE)


@pytest.mark.rule("C11")
def test_nobody_pays_twice_in_900_s():
    sim = scene(tuning={"wanted.pay_cooldown_s": 1})
    assert scene().tuning["wanted.pay_cooldown_s"] == 900
    report(sim, "theft")
    sim.do("pay_off")
    sim.step()
    report(sim, "theft", 2)
    sim.run(seconds=28 / 30)
    assert refusal(sim, "pay_off") == "paid_recently"
    sim.do("pay_off")
    sim.step()
    assert len(sim.journal.find("fine.paid")) == 2


@pytest.mark.rule("C11")
def test_only_questioning_tells_the_police_who_is_wanted():
    sim = scene(actor("ann", 5, 0), tuning={"wanted.clear_s": 0.5})
    manhunt = report(sim, "theft")

    def ask(name):
        return question(sim.world, manhunt, "pc", person(sim, name))

    assert (ask("ann"), ask("player")) == (False, True)
    lie_low(sim)
    sim.until("wanted.changed", stars=0, within=1)
    assert (manhunt.called_off, ask("player"), manhunt.called_off) == (False, False, True)
    reasons = [each.reason for each in sim.journal.find("person.questioned")]
    assert reasons == ["innocent", "wanted", "no_longer_wanted"]


@pytest.mark.rule("C11")
def test_an_arrest_settles_everything_and_holds_an_actor_until_let_go():
    sim = scene(actor("ann", 5, 0, goal=[50, 0]))
    manhunt = report(sim, "murder", by="ann")
    assert question(sim.world, manhunt, "pc", person(sim, "ann"))
    arrest(sim.world, manhunt, "pc", person(sim, "ann"))
    held = sim.until("task.started", task="in_custody", within=1)
    assert causes(sim, held)[:3] == ["person.arrested", "person.questioned", "wanted.changed"]
    assert (sim.standing("ann").fine, manhunt.called_off) == (0, True)
    sim.run(seconds=1)
    assert place(sim, "ann")[0] < 5.5
    sim.do("let_go", target="ann")
    sim.until("task.started", task="walk_to", within=1)
    assert refusal(sim, "let_go", target="ann") == "not_in_custody"


@pytest.mark.rule("C11")
def test_an_arrested_player_is_taken_out_of_the_car_and_held_for_a_moment():
    sim = at_the_wheel(tuning=NO_UNITS | {"wanted.player_custody_s": 1})
    sim.step()
    arrest(sim.world, report(sim, "theft"), "pc", person(sim, "player"))
    sim.until("task.ended", task="in_custody", reason="completed", within=1.5)
    assert sim.journal.find("vehicle.left", entity="player", reason="arrested")
    assert tasks_started(sim, "player")[-1] == "stand"


@pytest.mark.rule("C11")
def test_a_passer_by_with_no_brain_stands_while_held_and_then_walks_on():
    sim = simulate(tuning=NO_UNITS | {"wanted.custody_s": 1})
    sim.run(seconds=1)
    walkers = people(sim)
    name = str(walkers[(walkers["tier"] == "far") & (walkers["speed"] > 1)]["name"][0])
    at = place(sim, name)
    arrest(sim.world, None, "pc", person(sim, name))
    sim.until("task.ended", task="in_custody", reason="completed", within=2)
    assert distance(sim, name, at) < 0.2
    sim.run(seconds=2)
    assert distance(sim, name, at) > 0.5


def test_heat_and_its_places_survive_a_snapshot_at_any_frame():
    sim = scene(tuning={"wanted.clear_s": 1}, synctest=True)
    sim.do("safehouse", at=AWAY)
    sim.do("bounty_region", at=AWAY, radius_m=5, factor=2)
    sim.do("set_bounty", bounty=7)
    sim.do("set_wanted", stars=1)
    lie_low(sim)
    sim.until("wanted.changed", reason="safehouse", bounty=7, within=1)


def test_a_slice_can_expect_someones_standing():
    cue = [{"time": 0, "do": "set_wanted", "stars": 2}]
    holds = {"person": "player", "stars": 2, "heat": [20, 30], "band": "neutral", "time": 0.1}
    sim = scene(cue=cue, expect=[holds, {"person": "player", "stars": [3, 5], "bounty": 0}])
    sim.run(seconds=0.2)
    assert [outcome.passed for outcome in sim.outcomes()] == [True, False]
    with pytest.raises(ExpectationError, match="player had stars=2 bounty=0"):
        sim.check()


@pytest.mark.parametrize(
    ("tables", "problem"),
    [
        ({"expect": [{"person": "player"}]}, "give at least one of stars"),
        ({"expect": [{"person": "player", "heat": [5, 1]}]}, "could never pass"),
        ({"tuning": {"wanted.star_3": 20}}, "must each be above the one before"),
        ({"cue": [{"time": 0, "do": "set_wanted", "stars": 6}]}, "stars"),
    ],
)
def test_bad_input_gets_one_clear_error(tables, problem):
    with pytest.raises(InputError, match=problem):
        scene(**tables)
