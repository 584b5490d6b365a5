import pytest

from ai.law.crimes.means import seconds_on_foot
from ai.law.crimes.reports import Reports
from ai.law.crimes.settings import ReportSettings
from ai.law.manhunts import Manhunts
from ai.law.standing.honor import honor_of
from ai.law.wanted.ledger import wanted_of
from tests.scenes import actor, box, distance, pose, simulate, sketch, tasks_started
from tests.vehicles.scenes import at_the_wheel
from vw_runtime import InputError
from vw_runtime.entities.people import remove_person
from vw_runtime.motion.bodies import Bodies

QUICK = {
    "report.call_s": 0.3,
    "channel.radio.delay_s": 0.2,
    "report.disturbance_after_s": 0.1,
    "panic.most_delay_s": 0.2,
}
WALL = box(5, -30, 6, 30)


def facing_in(name="ann", x=10, y=0, personality="dutiful", **more):
    return actor(name, x, y, **{"personality": personality, "facing": 180, **more})


def victim(personality="stoic", **more):
    return actor("victim", 0, 1.5, personality=personality, facing=90, **more)


def street(*actors, tuning=None, **tables):
    return sketch(*actors, tuning=QUICK | (tuning or {}), **tables)


def commit(sim, crime="assault", target="victim", seconds=1):
    sim.do("crime", crime=crime, by="player", **({"target": target} if target else {}))
    sim.run(seconds=seconds)
    return sim


def told(sim, event, **where):
    return [(each.entity, each.reason) for each in sim.journal.find(event, **where)]


def wanted(sim):
    return wanted_of(sim.world, "player")


def manhunts(sim):
    return list(sim.world.get(Manhunts).open.values())


@pytest.mark.rule("C1")
@pytest.mark.parametrize(
    ("ann", "buildings", "why"),
    [
        (facing_in(), [WALL], "occluded"),
        (facing_in(x=20, facing=0), [], "outside_cone"),
        (facing_in(x=29), [], "too_far"),
    ],
)
def test_with_no_witness_a_crime_costs_honor_and_draws_attention_and_no_more(ann, buildings, why):
    sim = commit(street(victim(), ann, buildings=buildings, trace=True), "murder")
    assert honor_of(sim.world, "player") == -20
    assert sim.field("attention", (0, -25)) > 0  # Beyond what the victim's cry draws.
    assert (wanted(sim).heat, wanted(sim).bounty, manhunts(sim)) == (0, 0, [])
    assert sim.why_not("player", "wanted.changed").verdict == why
    assert sim.why_not("ann", "crime.witnessed").verdict == why


@pytest.mark.rule("C1")
def test_honor_falls_at_the_act_but_heat_and_bounty_wait_for_the_report():
    sim = commit(street(victim(), facing_in(), synctest=True), seconds=0.3)
    assert (honor_of(sim.world, "player"), wanted(sim).heat, wanted(sim).bounty) == (-8, 0, 0)
    sim.until("crime.reported", entity="ann", within=1)
    assert (wanted(sim).bounty, wanted(sim).stars) == (15, 1)
    chain = [link.event for link in sim.why("player", event="wanted.changed").chain]
    assert chain[1:-1] == ["crime.committed", "crime.witnessed", "report.started", "crime.reported"]


@pytest.mark.rule("C1", "L5")
def test_the_dutiful_report_the_timid_flee_and_the_stoic_ignore_in_every_tier():
    sorts = [(p, tier) for p in ("dutiful", "timid", "stoic") for tier in ("near", "mid", "far")]
    crowd = [facing_in(f"{p}-{t}", 10, 2 * i - 8, p, tier=t) for i, (p, t) in enumerate(sorts)]
    sim = street(victim(), *crowd)
    sim.run(seconds=0.5)
    commit(sim)
    for personality, tier in sorts:
        name = f"{personality}-{tier}"
        assert told(sim, "crime.witnessed", entity=name) == [(name, "saw")]
        assert bool(told(sim, "crime.reported", entity=name)) == (personality == "dutiful")
        assert ("flee" in tasks_started(sim, name)) == (personality == "timid")


@pytest.mark.rule("C1")
def test_an_ordinary_crowd_does_some_of_everything_and_seldom_intervenes():
    crowd = [facing_in(f"p{i}", 6 + i // 10, i % 10 - 5, "ordinary") for i in range(150)]
    sim = street(*crowd)
    sim.do("crime", crime="assault")
    sim.step()
    choices = [each.fields["choice"] for each in sim.journal.find("crime.witnessed")]
    assert len(choices) == 150
    assert 0 < choices.count("intervene") < 12
    assert min(map(choices.count, ("report", "flee", "film", "ignore"))) > 12


@pytest.mark.rule("C1")
def test_one_witness_films_and_another_knocks_the_culprit_over():
    tuning = {f"personality.curious.{key}": 0 for key in ("fear", "calm", "reports", "intervenes")}
    tuning |= {"personality.ordinary.reports": 0, "personality.ordinary.intervenes": 1}
    both = facing_in("ann", 10, 3, "curious"), facing_in("bob", 4, 0, "ordinary")
    sim = commit(street(victim(), *both, tuning=tuning), seconds=2.5)
    assert "film" in tasks_started(sim, "ann")
    assert told(sim, "person.fell") == [("player", "shoved")]


@pytest.mark.rule("C1")
def test_police_who_see_it_need_no_report():
    sim = street(victim(), facing_in("pc", personality="stoic", archetype="police"))
    sim.do("crime", crime="theft", target="victim")
    sim.step()
    assert (told(sim, "crime.reported"), wanted(sim).bounty) == ([("pc", "police")], 10)


@pytest.mark.rule("C1")
def test_a_guard_who_sees_violence_fights_and_does_not_report():
    sim = commit(street(victim(), facing_in("sentry", archetype="guard")))
    assert told(sim, "report.declined", entity="sentry") == [("sentry", "is_guard")]
    assert sim.journal.find("alert.changed", entity="sentry", to="hostile")


@pytest.mark.rule("C12")
def test_a_conscious_victim_is_a_witness_even_with_their_back_turned():
    sim = street(victim("dutiful"))
    for _ in range(4):  # No number of assaults knocks them out.
        commit(sim, seconds=0.1)
    sim.until("crime.reported", entity="victim", within=1)
    assert told(sim, "crime.witnessed") == [("victim", "victim")] * 4


@pytest.mark.rule("C12")
def test_a_victim_who_is_knocked_out_reports_on_waking_and_a_sleeper_sees_nothing():
    sim = street(victim("dutiful"), facing_in())
    sim.do("knock_out", target="ann", seconds=1)
    sim.run(seconds=0.2)
    sim.do("knock_out", target="victim", seconds=1, by="player")
    sim.run(seconds=0.9)
    assert not told(sim, "crime.witnessed")
    sim.run(seconds=1.2)
    assert told(sim, "crime.witnessed") == [("victim", "woke")]
    assert told(sim, "crime.reported") == [("victim", "eyewitness")]


@pytest.mark.rule("C12")
@pytest.mark.parametrize("resumes", [False, True])
def test_a_caller_who_was_knocked_out_tries_again_only_if_the_tuning_says_so(resumes):
    sim = street(victim(), facing_in(), tuning={"witness.resume_on_waking": resumes})
    commit(sim, seconds=0.3).do("knock_out", target="ann", seconds=0.3)
    sim.run(seconds=1.5)
    assert told(sim, "report.cancelled") == [("ann", "knocked_out")]
    assert bool(told(sim, "crime.reported")) == resumes


@pytest.mark.rule("C13")
def test_several_reports_of_one_crime_make_one_charge_and_one_manhunt():
    sim = commit(street(victim("dutiful"), facing_in(), facing_in("bob", 12, 4)))
    assert len(told(sim, "crime.reported")) == 3
    assert (len(told(sim, "wanted.changed")), wanted(sim).bounty, len(manhunts(sim))) == (1, 15, 1)


@pytest.mark.rule("C14")
def test_a_report_lands_in_the_same_frame_whatever_becomes_of_the_witness_or_the_camera():
    sim = street(victim(), facing_in(), tuning={"report.call_s": 1.5})
    commit(sim, seconds=0.1)
    left, culled = sim.fork(), sim.fork()
    left.do("teleport", to=(-95, -95))
    left.do("look", facing=225)
    remove_person(culled.world, culled.world.get(Bodies).row_of["ann"], "out_of_range", None)
    far = street(victim(), facing_in(tier="far"), tuning={"report.call_s": 1.5})
    commit(far, seconds=0.1)
    landed = [each.until("crime.reported", within=3) for each in (sim, left, culled, far)]
    assert len({(each.frame, each.fields["x"], each.fields["y"]) for each in landed}) == 1


@pytest.mark.rule("C15")
def test_a_body_found_later_is_reported_with_no_suspect():
    sim = commit(street(victim(), facing_in(x=50), facing_in("bob", 50, 5)), "murder", seconds=0.2)
    sim.do("teleport", to=(-90, 90))
    sim.run(seconds=1.2)
    sim.do("teleport", target="ann", to=(6, 0))
    sim.do("teleport", target="bob", to=(6, 3))
    sim.run(seconds=2)
    assert sorted(told(sim, "crime.reported")) == [("ann", "body"), ("bob", "body")]
    assert [(each.has_suspect, each.stars) for each in manhunts(sim)] == [(False, 0)]
    assert (wanted(sim).heat, wanted(sim).bounty) == (0, 0)


@pytest.mark.rule("C15")
def test_an_officer_who_finds_a_body_opens_a_case_with_no_suspect():
    sim = street(victim(), facing_in("pc", 8, archetype="police"))
    sim.do("kill", target="victim")
    sim.until("crime.reported", entity="pc", reason="body", within=4)
    assert [each.has_suspect for each in manhunts(sim)] == [False]


@pytest.mark.rule("C1", "C16")
def test_someone_who_sees_only_a_later_blow_is_a_witness_to_the_one_crime():
    sim = street(victim(), facing_in(x=60))
    for ann_at in ([60, 0], [10, 0], [10, 0]):
        sim.do("teleport", target="ann", to=ann_at)
        sim.do("hurt", target="victim", damage=0.05, by="player")
        sim.run(seconds=1)
    assert len(sim.journal.find("crime.committed")) == 1
    assert told(sim, "crime.witnessed") == [("victim", "victim"), ("ann", "saw")]
    assert wanted(sim).bounty == 15


@pytest.mark.rule("C12")
def test_each_victim_of_one_instant_is_a_witness_on_waking():
    sim = street(victim(), facing_in(x=2))
    for name in ("victim", "ann"):
        sim.do("knock_out", target=name, by="player", seconds=1)
    sim.run(seconds=3)
    assert len(sim.journal.find("crime.committed")) == 1
    assert sorted(told(sim, "crime.witnessed")) == [("ann", "woke"), ("victim", "woke")]


@pytest.mark.rule("C16")
def test_a_beating_is_one_assault_and_a_killing_is_a_murder():
    sim = street(victim())
    for command in ("hurt", "hurt", "knock_out", "kill"):
        sim.do(command, target="victim", by="player")
        sim.run(seconds=0.1)
    assert [r.fields["crime"] for r in sim.journal.find("crime.committed")] == ["assault", "murder"]


@pytest.mark.rule("C16")
def test_the_witness_of_a_later_blow_reports_where_that_one_was_struck():
    sim = street(victim(), facing_in(x=70), tuning={"channel.radio.error_m": 0})
    sim.do("hurt", target="victim", by="player", damage=0.05)
    sim.run(seconds=0.5)
    sim.do("teleport", to=(60, 0))
    sim.do("hurt", target="victim", by="player", damage=0.05)
    report = sim.until("crime.reported", entity="ann", within=2)
    assert len(sim.journal.find("crime.committed")) == 1
    assert (report.fields["x"], report.fields["y"]) == (60, 0)


@pytest.mark.rule("C16")
def test_a_blast_is_one_crime_and_the_worst_that_it_did():
    sim = street(*(actor(f"p{x}", x, 0) for x in (23, 20, 22)))
    sim.do("explosion", at=(20, 0), by="player")
    sim.run(seconds=0.2)
    assert len(told(sim, "person.hurt")) == 3
    assert [r.fields["crime"] for r in sim.journal.find("crime.committed")] == ["murder"]


@pytest.mark.rule("C16")
def test_whom_a_driver_runs_over_is_a_witness_to_an_assault():
    sim = at_the_wheel(actor("ann", 5, 0, personality="dutiful"))
    sim.do("steer", throttle=1)
    sim.until("crime.committed", entity="player", crime="assault", within=5)
    assert told(sim, "crime.witnessed") == [("ann", "victim")]


@pytest.mark.rule("C16")
def test_robbing_a_shop_is_a_crime_that_the_street_can_see():
    shop = {"name": "Ada's", "door": [8, 4]}
    city = {"walkable": box(-40, -6, 40, 12), "buildings": [box(4, 4, 14, 12)], "venues": [shop]}
    sim = simulate(city=city, actor=[facing_in()], population={"ambient": False})
    sim.do("rob", at="Ada's")
    sim.until("crime.committed", crime="robbery", entity="player", within=0.1)
    assert told(sim, "crime.witnessed") == [("ann", "saw")]


@pytest.mark.rule("C16")
@pytest.mark.parametrize(
    ("by", "tuning"),
    [({}, {}), ({"by": "sentry"}, {}), ({"by": "player"}, {"crimes.from_acts": False})],
)
def test_a_blow_by_nobody_or_by_the_armed_or_with_the_rule_off_is_no_crime(by, tuning):
    sim = street(victim(), actor("sentry", 50, 50, archetype="guard"), tuning=tuning)
    sim.do("hurt", target="victim", **by)
    sim.run(seconds=0.1)
    assert told(sim, "person.hurt")
    assert not told(sim, "crime.committed")


@pytest.mark.rule("C2")
@pytest.mark.parametrize(
    ("reason", "x", "tables"),
    [
        ("no_authority", 10, {"tuning": {"report.authority": False}}),
        ("no_authority", 10, {"tuning": {"scene.setting": "mind_palace"}}),
        ("no_bounty", 10, {"tuning": {"crime.theft.bounty": 0}}),
        ("no_line_of_sight", 10, {"buildings": [WALL]}),
        ("too_far", 85.5, {}),
        (None, 85, {}),
    ],
)
def test_a_report_is_refused_with_its_reason(reason, x, tables):
    sim = commit(street(facing_in(x=x), **tables), "theft", "ann")
    assert told(sim, "report.refused") == ([("ann", reason)] if reason else [])
    assert sim.why_not("ann", "crime.reported").verdict == (reason or "happened")


@pytest.mark.rule("C2")
def test_a_command_has_a_witness_report_and_is_refused_for_anyone_else():
    sim = street(actor("thief", 8, 0), facing_in(x=60), player={"facing": 0})
    sim.do("report_crime")
    sim.do("crime", crime="theft", by="thief")
    sim.run(seconds=0.1)
    assert not told(sim, "crime.witnessed")  # A player does nothing unasked.
    sim.do("report_crime", target="ann")
    sim.do("report_crime")
    sim.do("report_crime")
    sim.run(seconds=1)
    assert [why for _, why in told(sim, "command.refused")] == ["no_crime", "already_reporting"]
    assert told(sim, "report.refused") == [("ann", "no_witness")]
    assert wanted_of(sim.world, "thief").bounty == 10


@pytest.mark.rule("C2")
@pytest.mark.parametrize("noise", ["gunshot", "explosion"])
def test_one_who_only_heard_reports_a_place_with_no_suspect_and_no_heat(noise):
    sim = street(facing_in(x=20, facing=0), facing_in("bob", 20, 5, "timid"))
    sim.do(noise, by="player")
    sim.run(seconds=1.2)
    (reported,) = sim.journal.find("crime.reported")
    assert (reported.entity, reported.reason) == ("ann", "disturbance")
    assert not reported.fields["description"]
    assert distance(sim, "player", (reported.fields["x"], reported.fields["y"])) <= 6
    assert ([each.has_suspect for each in manhunts(sim)], wanted(sim).heat) == ([False], 0)


@pytest.mark.rule("C3")
@pytest.mark.parametrize(
    ("authority_m", "band", "panic", "seconds"),
    [
        (50, "neutral", False, 120),
        (50, "low", False, 90),
        (50, "very_high", False, 150),
        (50, "neutral", True, 96),
        (400, "neutral", True, 180),
    ],
)
def test_the_time_on_foot(authority_m, band, panic, seconds):
    assert seconds_on_foot(ReportSettings(), authority_m, band, panic) == pytest.approx(seconds)
    assert seconds_on_foot(ReportSettings(foot_s=1), 0, band, panic) == 15


@pytest.mark.rule("C3")
def test_on_the_frontier_a_witness_flees_then_walks_to_the_marshal():
    marshal = actor("marshal", 10, 80, archetype="police", facing=90)
    tuning = {"scene.setting": "frontier", "reaction.flee_s": 0.5}
    sim = commit(street(victim(), facing_in(), marshal, tuning=tuning), seconds=3)
    (started,) = sim.journal.find("report.started", means="on_foot")
    assert started.fields["seconds"] == pytest.approx(90 + 0.6 * 80 + 8)
    assert [t for t in tasks_started(sim, "ann") if t != "stand"] == ["flee", "fetch_law"]
    assert pose(sim, "ann")["y"] > 1


@pytest.mark.rule("C3")
@pytest.mark.parametrize("means", ["phone", "on_foot"])
def test_a_report_can_be_stopped_in_any_frame_before_it_lands(means):
    tuning = {"report.means": means, "channel.in_person.delay_s": 0.2}
    tuning |= {"report.least_s": 0.3, "report.most_s": 0.3}
    sim = commit(street(victim(), facing_in(), tuning=tuning), seconds=0.05)
    (report,) = sim.world.get(Reports).pending.values()
    landed = sim.fork().until("crime.reported", within=2).frame
    stops = {
        "knock_out": "knocked_out",
        "kill": "killed",
        "remove": "removed",
        "silence": "command",
    }
    for frame in (report.started_frame - 1, report.send_frame, landed):
        while sim.frame < frame - 1:
            sim.step()
        for command, reason in stops.items():
            twin = sim.fork()
            twin.do(command, target="ann")
            while twin.frame <= landed:
                twin.step()
            assert told(twin, "report.cancelled") == [("ann", reason)]
            assert twin.journal.find("report.cancelled")[0].frame == frame
            assert not told(twin, "crime.reported") + told(twin, "tip.arrived")


@pytest.mark.rule("C3")
def test_why_not_names_what_stopped_the_report():
    sim = commit(street(victim(), facing_in(), trace=True), seconds=0.3)
    sim.do("knock_out", target="ann")
    sim.run(seconds=1)
    assert sim.why_not("player", "wanted.changed").verdict == "knocked_out"


def test_a_crime_that_cannot_be_is_refused():
    sim = street(victim())
    with pytest.raises(InputError, match="murder"):
        sim.do("crime", crime="murdr")
    sim.do("crime", crime="assault", target="player")
    for crime in ("murder", "assault", "looting"):
        sim.do("crime", crime=crime, target="victim")
    sim.step()
    assert [why for _, why in told(sim, "command.refused")] == ["same_person", "dead"]
    assert honor_of(sim.world, "player") == -23
