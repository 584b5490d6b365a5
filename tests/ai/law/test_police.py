"""The police act on what they believe: dispatch, search, stops, cordons and checkpoints."""

import math

import pytest

import vw
from soak import law
from tests.scenes import actor, box, place, simulate, sketch

RED = {"coat": "red", "build": "tall"}
QUICK = {"report.call_s": 0.5, "report.call_spread": 0}
# A walled room, where nobody is seen, on either side of the street.
WALLS = [
    f"POLYGON (({x} 40, {x + 20} 40, {x + 20} 60, {x} 60, {x} 40), "
    f"({x + 1} 41, {x + 19} 41, {x + 19} 59, {x + 1} 59, {x + 1} 41))"
    for x in (-90, 10, 70)
]


def reported(*others, ann_m=10, crime="theft", tuning=None, **tables):
    """A thief at the origin has just been reported. The player only watches, from far off."""
    sim = sketch(
        actor("thief", 0, 0, traits=RED, personality="stoic"),
        actor("ann", 0, -ann_m, facing=90, personality="dutiful", traits={"coat": "grey"}),
        *others,
        player={"at": [0, -95], "facing": 270, "traits": {"coat": "white"}},
        tuning=QUICK | (tuning or {}),
        **tables,
    )
    sim.do("crime", crime=crime, by="thief")
    sim.until("crime.reported", within=5)
    return sim


def officers(sim):
    poses = sim.poses()
    return [(p["name"], p["x"], p["y"]) for p in poses if p["name"].startswith("officer")]


@pytest.mark.rule("C4", "C17")
def test_officers_come_on_foot_and_arrest_and_why_leads_back_to_the_crime():
    sim = reported()
    assert sim.until("unit.set_out", within=2).reason == "out_of_view"
    arrival = sim.until("police.arrived", within=30)
    story = str(sim.why(arrival.entity, event="police.arrived"))
    chain = ("crime.committed", "crime.witnessed", "crime.reported", "police.dispatched")
    assert [story.index(event) for event in chain] == sorted(story.index(event) for event in chain)
    assert sim.until("person.arrested", within=10).entity == "thief"
    assert sim.until("police.stood_down", within=1).reason == "called_off"
    assert len(sim.journal.find("police.dispatched")) == 1


@pytest.mark.rule("C4")
def test_officers_set_off_at_once_and_their_arrival_is_told_as_it_happens():
    sim = reported(buildings=WALLS)
    sim.do("teleport", target="thief", to=(20, 50))
    delivered = sim.until("unit.delivered", within=2)
    assert sim.until("task.started", task="hunt", within=1).frame <= delivered.frame + 1
    arrival, lead = sim.until("police.arrived", within=30), sim.journal.find("police.dispatched")[0]
    spots = [(each.fields["x"], each.fields["y"]) for each in (arrival, lead)]
    assert arrival.reason == "at_the_place"
    assert 2.2 < math.dist(*spots) <= 2.51


@pytest.mark.rule("C4")
def test_moving_the_suspect_unseen_changes_nothing_until_they_are_seen():
    """One hides too near to cool off, one in a safehouse, and one comes out at last."""
    start = reported(buildings=WALLS, tuning={"police.search_s": 20, "wanted.clear_beyond_m": 60})
    start.do("safehouse", at=[-80, 50])
    runs = [start.fork() for _ in range(3)]
    for sim, hideout in zip(runs, ([20, 50], [-80, 50], [80, 50]), strict=True):
        sim.do("teleport", target="thief", to=hideout)
    near, safe, bold = runs
    for second in range(60):
        if second == 25:
            bold.do("teleport", target="thief", to=[3, 3])
        for sim in runs:
            sim.run(seconds=1)
        assert officers(near) == officers(safe)
        assert officers(bold) == officers(near) or bold.journal.find("observer.sighted")
    assert safe.journal.find("wanted.changed", reason="safehouse")
    assert near.standing("thief").stars == 1
    (ended,), (also,) = (sim.journal.find("police.stood_down") for sim in (near, safe))
    assert (ended.reason, ended.frame) == ("gave_up", also.frame)
    assert bold.journal.find("person.arrested")


@pytest.mark.rule("C4")
def test_a_suspect_who_runs_is_pursued_and_followed_by_radio_across_a_restore():
    sim = reported(walkable=box(-150, -100, 150, 100))
    begun = sim.until("pursuit.begun", within=30)
    away = 140 if place(sim, begun.entity)[0] < 0 else -140
    sim.do("walk_to", target="thief", to=[away, 0], speed=3)
    sim.run(seconds=3)
    twin = vw.Simulation.restore(sim.snapshot())
    for each in (sim, twin):
        assert abs(each.until("person.arrested", within=45).fields["x"]) > 20
    assert sim.journal.find("police.redirected")
    assert twin.digest() == sim.digest()


@pytest.mark.rule("C19")
def test_an_innocent_who_fits_is_stopped_once_and_the_suspect_in_another_coat_is_not():
    sim = reported(actor("baker", 5, 5, traits=RED), ann_m=25, tuning={"police.search_s": 10})
    sim.do("set_trait", target="thief", key="coat", value="blue")
    assert sim.until("police.stood_down", within=70).reason == "gave_up"
    asked = sim.journal.find("person.questioned")
    assert [(each.entity, each.reason) for each in asked] == [("baker", "innocent")]
    assert [each.entity for each in sim.journal.find("person.halted")] != []
    assert not sim.journal.find("person.halted", entity="thief")


@pytest.mark.rule("C4")
@pytest.mark.parametrize(("harm", "ending"), [("kill", "dead"), ("knock_out", "arrested")])
def test_the_unconscious_are_arrested_and_the_dead_only_identified(harm, ending):
    sim = reported()
    sim.do(harm, target="thief")
    assert sim.until("manhunt.called_off", within=30).reason == ending
    assert bool(sim.journal.find("person.questioned")) == (ending == "arrested")
    assert bool(sim.journal.find("body.identified", reason="suspect")) == (ending == "dead")


@pytest.mark.rule("C4")
def test_someone_who_fits_only_from_afar_neither_diverts_them_nor_prolongs_the_search():
    tuning = {"police.search_s": 40, "police.search_s_per_star": 0, "police.search_from_m": 40}
    sim = reported(actor("baker", 3, 3, traits=RED | {"build": "short"}), tuning=tuning)
    sim.do("remove", target="thief")
    glimpsed = sim.until("pursuit.ended", within=30)
    arrival = sim.until("police.arrived", within=10)
    assert (glimpsed.reason, arrival.reason) == ("lost_sight", "at_the_place")
    assert sim.until("police.stood_down", within=41).reason == "gave_up"


@pytest.mark.rule("C19")
def test_an_officer_who_saw_it_joins_in_before_the_patrol_has_come():
    sim = sketch(actor("pc", 8, 0, facing=180, archetype="police"))
    sim.do("crime", crime="theft")
    assert sim.until("police.joined", within=2).entity == "pc"
    assert sim.until("person.arrested", within=5).fields["by"] == "pc"


@pytest.mark.rule("K2", "K8")
@pytest.mark.parametrize(("coat", "stopped"), [("red", True), ("blue", False), (None, False)])
def test_a_checkpoint_goes_by_the_coat_that_a_guard_shouted_about(coat, stopped):
    guard = actor("guard", -35, 0, archetype="guard")
    sim = sketch(guard, actor("keeper", 9, 2), player={"at": [0, 0], "traits": {"coat": "red"}})
    sim.do("checkpoint", by="keeper", faction="guards")
    sim.do("report_sighting", by="guard", subject="player", faction="guards", channel="shout")
    sim.until("tip.arrived", within=1)
    sim.do("set_trait", key="coat", **({"value": coat} if coat else {}))
    sim.do("walk_to", to=[20, 0])
    check = sim.until("checkpoint.stopped" if stopped else "checkpoint.passed", within=6)
    assert (check.entity, check.fields["fit"]) == ("player", float(stopped))


@pytest.mark.rule("C10")
@pytest.mark.parametrize(
    ("setting", "stars", "sent"),
    [
        ("urban", 1, {"patrol_car"}),
        ("urban", 3, {"patrol_car"}),
        ("urban", 4, {"patrol_car", "helicopter"}),
        ("urban", 5, {"patrol_car", "helicopter", "armour", "vtol"}),
        ("frontier", 2, {"marshal", "posse"}),
        ("hunter", 2, {"village_watch", "lords_guard"}),
        ("sci_fi", 4, {"trooper", "cruiser"}),
    ],
)
def test_the_force_fits_the_era_and_the_stars(setting, stars, sent):
    sim = sketch(tuning={"scene.setting": setting})
    sim.do("set_wanted", stars=stars)
    sim.run(seconds=1)
    called = sim.journal.find("unit.called")
    assert {each.fields["kind"] for each in called} == sent
    assert len(sim.journal.find("unit.set_out")) == len(called)


@pytest.mark.rule("C9", "C18")
@pytest.mark.parametrize("stars", [2, 3])
def test_from_three_stars_they_hold_the_ways_out_of_the_town(stars):
    sim = simulate(population={"ambient": False}, tuning={"traffic.ambient": False})
    sim.do("add_actor", name="thief", at="player", traits=RED)
    sim.do("set_trait", key="coat", value="white")
    sim.do("set_wanted", target="thief", stars=stars)
    sim.do("remove", target="thief")
    sim.run(seconds=45 if stars == 3 else 1)
    to = sim.journal.find("police.dispatched")[0].fields
    goals = [(each.fields["x"], each.fields["y"]) for each in sim.journal.find("unit.called")]
    posts = [goal for goal in goals if math.dist(goal, (to["x"], to["y"])) > 50]
    assert len(posts) == (2 if stars == 3 else 0)
    for post in posts:
        assert min(math.dist(post, at) for _, *at in officers(sim)) < 5
    assert not posts or math.dist(*posts) > 70


@pytest.mark.rule("C4")
def test_a_shot_that_was_only_heard_is_looked_into_and_nobody_is_stopped():
    tuning = QUICK | {"report.disturbance_after_s": 0.5, "police.disturbance_s": 2}
    sim = sketch(actor("ann", 10, 0, personality="dutiful"), tuning=tuning)
    sim.do("gunshot", at="player")
    assert sim.until("police.dispatched", within=6).reason == "disturbance"
    assert sim.until("police.stood_down", within=40).reason == "nothing_found"
    assert sim.journal.find("police.arrived")
    assert not sim.journal.find("pursuit.begun")


def test_why_not_says_that_the_police_are_switched_off():
    sim = reported(tuning={"police.respond": False})
    sim.run(seconds=1)
    assert not sim.journal.find("unit.called")
    assert sim.why_not("thief", "police.dispatched").verdict == "switched_off"


@pytest.mark.rule("C1", "C3", "C14")
@pytest.mark.parametrize(("ground", "seed"), [("sketch", 0), ("sketch", 1), ("town", 3)])
def test_a_trial_of_no_witness_no_heat(ground, seed):
    tally = law.Tally()
    law.trial(ground, seed, 2, tally)
    assert (tally.broken, tally.stops, len(tally.journeys_s)) == ([], 2, 1)


def test_a_trial_notices_police_who_never_come(monkeypatch):
    monkeypatch.setattr("ai.law.police.dispatcher.send_squads", lambda *_: None)
    monkeypatch.setattr(law, "_JOURNEY_S", 5.0)
    law.trial("sketch", 0, 1, tally := law.Tally())
    assert "0 dispatches" in tally.broken[0]
