import json
import re
import subprocess
import sys

import attrs
import pytest

import vw
from tests.scenes import actor, box, sketch
from tests.vw.scenes import tamper
from vw_runtime import Command, InputError, Registry, StoryEvent, System, World
from vw_runtime.core.decisions import compared
from vw_runtime.core.records import Link, Reason

CAST = [
    actor("amy", 10, 0, personality="timid"),
    actor("bob", 0, 40),
    actor("cal", -10, 0, personality="stoic"),
    actor("dee", 5, 5),
    actor("eve", 95, 95),
    actor("fay", 0, -10),
]
CUES = [
    {"time": 0.2, "do": "suppress_tasks", "target": "dee"},
    {"time": 0.4, "do": "remove", "target": "fay"},
    {"time": 0.5, "do": "gunshot"},
    {
        "when": {"event": "task.started", "task": "flee"},
        "do": "teleport",
        "target": "amy",
        "to": [-95, -95],
    },
    {"time": 1, "do": "sit", "target": "fay", "at": [1, 1]},
]


def shot(**more):
    return sketch(*CAST, buildings=[box(-10, 20, 10, 30)], cue=CUES, **more)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    path = tmp_path_factory.mktemp("why") / "shot.vwr"
    with vw.Simulation(shot().slice, record=path) as sim:
        sim.run(6)
    return sim, path


def events(answer):
    return [record.event for record in answer.chain]


@pytest.mark.rule("Y1")
def test_why_leads_from_a_tier_change_through_a_cue_to_the_first_command(run):
    sim, path = run
    answer = vw.why(path, "amy", event="lod.changed")
    assert events(answer) == [
        *("command.received", "stimulus.raised", "event.perceived", "task.started"),
        *("command.received", "lod.changed"),
    ]
    assert str(answer) == str(sim.why("amy", event="lod.changed"))
    assert events(vw.why(path, "fay", at=0.9)) == ["command.received", "entity.removed"]
    assert vw.why(path, "fay", at=0.1).chain[-1].time <= 0.1


@pytest.mark.rule("Y2")
def test_each_link_shows_its_numbers_and_keys(run):
    text = str(vw.why(run[1], "amy", event="lod.changed"))
    assert "in range: 10 m < 50 m, panic.base_radius_m" in text
    assert "odds of flee 100%" in text
    assert "personality.timid.fear = 1" in text
    assert " m > 68 m, lod.near_radius_m = 60, lod.hysteresis_m = 8" in text


@pytest.mark.rule("Y3")
@pytest.mark.parametrize(
    ("entity", "what", "verdict"),
    [
        ("amy", "flee", "happened"),
        ("amy", "watch", "chose_otherwise"),
        ("bob", "flee", "occluded"),
        ("bob", "sit", "scripted"),
        ("bob", "walk.arrived", "never_started"),
        ("cal", "sit", "scripted"),
        ("cal", "gunshot", "by_choice"),
        ("dee", "flee", "suppressed"),
        ("eve", "gunshot", "too_far"),
        ("eve", "near", "too_far"),
        ("fay", "flee", "absent"),
        ("player", "flee", "is_player"),
        ("fay", "sit", "nobody_there"),
    ],
)
def test_why_not_names_the_link_that_broke_live_and_recorded(run, entity, what, verdict):
    sim, path = run
    answer = vw.why_not(path, entity, what)
    assert answer.verdict == verdict
    assert str(sim.why_not(entity, what)) == str(answer)


def test_a_time_chooses_the_attempt(run):
    assert vw.why_not(run[1], "amy", "near").verdict == "happened"
    assert vw.why_not(run[1], "amy", "near", at=6).verdict == "too_far"
    early = vw.why_not(run[1], "amy", "flee", at=0.2)
    assert (early.verdict, "It did happen at" in early.notes[0]) == ("never_started", True)


def test_why_takes_a_choice_and_a_clock_time(cli, run):
    result = cli("why", run[1], "amy", "--event", "flee", "--at", "0:05")
    assert "amy started the task flee" in result.out.splitlines()[0]
    assert not vw.why(run[1], "cal", event="flee").chain


def test_what_happened_once_says_that_it_has_since_changed(run):
    assert "from the near tier to the mid" in vw.why_not(run[1], "amy", "near").notes[0]
    assert not vw.why_not(run[1], "cal", "near").notes


def test_a_generated_name_that_nobody_had_is_pointed_out(run):
    assert "never mentions visitor-999" in str(vw.why_not(run[1], "visitor-999", "flee"))


@pytest.mark.parametrize("what", ["flee", "sit", "entity.spawned"])
def test_a_resident_who_never_woke_is_said_to_be_dormant(run, what):
    answer = vw.why_not(run[1], "resident-5", what)
    assert (answer.verdict, "dormant" in answer.summary) == ("absent", True)
    assert "dormant" in str(vw.why(run[1], "resident-5"))


def test_the_trace_of_one_entity_has_the_refusals_that_why_not_sees(cli, run):
    result = cli("log", run[1], "--trace", "--entity", "eve", "--to", "1", "--json")
    seen = {(r["event"], r["reason"]) for r in map(json.loads, result.out.splitlines())}
    assert {("lod.refused", "too_far"), ("entity.spawned", "script")} <= seen


def test_a_full_tier_is_over_budget_and_a_full_batch_is_not_its_turn():
    sim = sketch(actor("amy", 5, 0), actor("bob", 9, 0), tuning={"lod.near_budget": 1})
    sim.run(3)
    answer = sim.why_not("bob", "near")
    assert answer.verdict == "over_budget"
    assert answer.decided_by == "2 people > 1 people, lod.near_budget"
    sim = sketch(tuning={"lod.promotions_per_ranking": 1})
    sim.run(0.2)
    for name, x in (("amy", 5), ("bob", 9)):
        sim.do("add_actor", name=name, at=[x, 0])
    sim.until("lod.changed", entity="amy", within=2)
    assert sim.why_not("bob", "near").verdict == "not_its_turn"


def test_a_reaction_is_outranked_by_a_greater_one_or_expires_in_the_queue():
    sim = sketch(actor("amy", 10, 0, personality="timid"))
    sim.do("explosion")
    sim.run(2)
    sim.do("gunshot", at="amy")
    sim.run(2)
    answer = sim.why_not("amy", "gunshot")
    assert answer.verdict == "outranked"
    assert answer.decided_by == "80 < 90, response.gunshot.flee.priority = 80"
    quick = {
        "panic.most_delay_s": 0.15,
        "stimulus.gunshot.expires_s": 0.1,
        "lod.near_think_hz": 0.1,
    }
    sim = sketch(actor("amy", 10, 0), tuning=quick)
    sim.do("explosion")
    sim.do("gunshot")
    sim.run(11)
    assert sim.why_not("amy", "gunshot").verdict == "expired"


@pytest.mark.rule("Y1")
def test_a_cull_leads_back_to_the_teleport_and_a_prop_says_why_it_is_a_dummy():
    sim = vw.Simulation(vw.load_slice("street"))
    sim.run(0.5)
    poses = sim.poses()
    away_m = abs(poses["x"] - sim.camera.x) + abs(poses["y"] - sim.camera.y)
    prop = poses["name"][(poses["kind"] == "prop") & (away_m > 100)][0]
    assert sim.why_not(str(prop), "real").verdict == "too_far"
    farthest = poses[away_m.argmax()]
    sim.do("teleport", to=[float(farthest["x"]), float(farthest["y"])])
    name = sim.until("entity.removed", reason="too_far_out_of_view", within=3).entity
    answer = sim.why(name)
    assert answer.chain[0].fields["command"] == "teleport"
    assert re.search(r"m > [\d.]+ m, population.cull_out_of_view_m", answer.decided_by)
    assert sim.why_not(name, "entity.removed", at=0.4).verdict in ("in_range", "in_view")
    sim.run(0.5)
    arrivals = [r for r in sim.journal.find("entity.spawned", from_time=0.52) if r.reason != "door"]
    occupants = [record for record in arrivals if record.reason == "vehicle_real"]
    assert {r.cause for r in arrivals if r not in occupants} == {answer.chain[0].id}
    tier_changes = [sim.journal.find(id=record.cause)[0] for record in occupants]
    assert {record.cause for record in tier_changes} <= {answer.chain[0].id}
    removed = {record.entity for record in sim.journal.find("entity.removed")}
    sitter = next(r.entity for r in sim.journal.find("seat.freed") if r.entity in removed)
    assert sim.why(sitter).chain[-1].event == "entity.removed"


@attrs.frozen
class Steal(Command):
    def apply(self, world, cause):
        crime = world.journal.story("theft.done", "player", cause=cause)
        report = world.journal.story("theft.told", "amy", cause=crime)
        world.journal.trace(
            "unit.held", "bob", "over_budget", report, **compared(3, 2, unit="cars")
        )


@attrs.define(eq=False)
class Police(System):
    pass


def police():
    registry = Registry()
    registry.add(
        Steal,
        Police,
        StoryEvent("theft.done", "."),
        StoryEvent("theft.told", ".", follows=[Link("theft.done", anyone=True)]),
        StoryEvent("unit.sent", ".", follows=[Link("theft.told", anyone=True)]),
        StoryEvent(
            "unit.held", ".", reasons=("over_budget",), trace_only=True, instead_of="unit.sent"
        ),
    )
    return registry


@pytest.mark.rule("Y4")
def test_a_plugin_is_explained_across_entities_and_from_its_story_when_not_loaded(tmp_path):
    path = tmp_path / "theft.vwr"
    with vw.Simulation(sketch(*CAST[:2]).slice, record=path, registry=police()) as sim:
        sim.do("steal")
        sim.run(0.2)
    answer = vw.why_not(path, "bob", "unit.sent", registry=police())
    assert (answer.verdict, answer.decided_by) == ("over_budget", "3 cars > 2 cars")
    assert [record.entity for record in answer.chain] == [None, "player", "amy", "bob"]
    without = vw.why_not(path, "bob", "unit.sent")
    assert (without.verdict, events(without)[-1]) == ("unknown", "theft.told")
    assert "cannot be simulated again" in str(without)


@pytest.mark.rule("Y5")
def test_asking_and_tracing_change_nothing():
    plain, traced = shot(), shot(trace=True)
    traced.journal.watched = "eve"
    for sim in (plain, traced):
        sim.run(2)
    plain.why_not("eve", "near")
    assert traced.journal.find("lod.refused")
    assert plain.digest() == traced.digest()


def test_a_fork_explains_what_follows_it_and_says_what_it_cannot():
    sim = shot()
    sim.run(3)
    twin = sim.fork()
    assert "trace=True" in str(twin.why_not("bob", "flee"))
    twin.do("gunshot")
    twin.run(0.2)
    assert twin.why_not("bob", "flee").verdict == "occluded"


@pytest.mark.rule("Y6")
def test_a_failed_wait_or_expectation_shows_the_broken_link():
    fled = {"event": "task.started", "entity": "bob", "task": "flee"}
    sim = shot(expect=[{"sequence": [fled]}])
    with pytest.raises(vw.ExpectationError, match=r"occluded: 40 m > 27\.5 m"):
        sim.until(**fled, within=1)
    with pytest.raises(vw.ExpectationError, match="did not reach bob"):
        sim.check()
    assert "occluded" in sim.outcomes()[0].explanation


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["why", "amu"], "'amy'"),
        (["why", "amy", "--at", "99"], "after the end"),
        (["why", "amy", "--at", "nan"], "0 or more"),
        (["why", "amy", "--id", "9999"], "no record 9999"),
        (["why", "amy", "--event", "task.startd"], "'task.started'"),
        (["why-not", "amy", "fleee"], "'flee'"),
        (["why-not", "amy", "event.missed"], "trace"),
    ],
)
def test_a_slip_is_an_error_with_a_hint(cli, run, arguments, hint):
    result = cli(arguments[0], run[1], *arguments[1:])
    assert (result.code, hint in result.err) == (2, True)


def test_the_commands_print_text_or_json(cli, run):
    assert cli("why", run[1], "fay").out == f"{vw.why(run[1], 'fay')}\n"
    answer = json.loads(cli("why-not", run[1], "cal", "flee", "--json").out)
    assert (answer["verdict"], answer["chain"][-1]["event"]) == ("by_choice", "event.ignored")


def test_an_answer_from_the_story_loads_no_simulation(run):
    code = (
        "import sys, vw; vw.why_not(sys.argv[1], 'cal', 'flee'); assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, run[1]], check=True)


def test_a_recording_of_other_code_is_explained_from_its_story(run, tmp_path):
    path = tmp_path / "old.vwr"
    path.write_bytes(run[1].read_bytes())
    changed = "json_set(value, '$.\"panic.base_radius_m\"', 5.0)"
    tamper(path, f"UPDATE meta SET value = {changed} WHERE key = 'tuning'")
    answer = vw.why_not(path, "bob", "flee")
    assert events(answer)[-1] == "stimulus.raised"
    assert "the code differs" in str(answer)


def test_a_near_miss_of_a_usual_reason_is_refused_unless_registered():
    registry = Registry()
    with pytest.raises(InputError, match="'surplus'"):
        World(registry=registry).journal.find("entity.removed", reason="surplas")
    registry.add(Reason("surplas"))
    assert World(registry=registry).journal.find("entity.removed", reason="surplas") == []


def test_a_misspelt_link_is_refused():
    registry = Registry()
    registry.add(StoryEvent("ghost.seen", ".", follows="entity.removd"))
    with pytest.raises(InputError, match=r"ghost\.seen.*'entity\.removed'"):
        World(registry=registry)
