import collections

import attrs
import pytest

import vw
from ai.barks.catalogue import BUILT_IN, Catalogue, Line, built_in, read_lines
from ai.barks.lint import faults
from ai.barks.rules import RULES, BarkRule, Speaker, choose
from ai.memory import RESIDENTS_MEMORY, Fact, Memorable, Memories, recall
from ai.mood import Mood, mood_of
from tests.scenes import actor, box, simulate, sketch
from vw_runtime import Registry, StoryEvent
from vw_runtime.entities.backdrop import BACKDROPS, ERAS
from vw_runtime.motion.bodies import Bodies

CONCEPTS = [rule.name for rule in RULES]
OWN = "id,concept,era,mood,text\nrun.1,flee,modern,panicked,Sauve qui peut, café!\n"
OWN = OWN.replace("Sauve qui peut, café!", '"Sauve qui peut, café!"')
SLICE = f"""
duration = 4
barks = "lines.csv"
city.walkable = "{box(-50, -50, 50, 50)}"
population.ambient = false
actor = [{{ name = "ann", at = [5, 0], personality = "timid" }}]
cue = [{{ time = 0.1, do = "gunshot" }}]
"""


def line(name, **changes):
    usual = {"concept": "c", "era": "modern", "mood": "ambient", "text": name, "setting": "urban"}
    return Line(name, **usual | changes)


def frightened(**tables):
    sim = sketch(actor("ann", 5, 0, personality="timid"), **tables)
    sim.do("gunshot")
    return sim


def mood(sim):
    return mood_of(sim.world, sim.world.get(Bodies).row_of["ann"])


@pytest.mark.rule("V12")
def test_the_catalogue_is_filtered_by_zone_then_without_it_then_by_era_and_mood():
    lines = [line("pub", zone="pub"), line("street"), line("other", setting="period")]
    lines += [line("scared", mood="scared"), line("steam", era="steam")]

    def chosen(setting, zone, mood="ambient"):
        picks = (Catalogue(lines).select("c", "modern", setting, mood, zone, n) for n in range(6))
        return {pick and pick.id for pick in picks}

    assert chosen("urban", "pub") == {"pub"}
    assert chosen("urban", "park") == {"pub", "street"}
    assert chosen("frontier", "pub") == {"pub", "street", "other"}
    assert chosen("urban", "", "panicked") == {None}


@pytest.mark.rule("V12")
def test_the_size_of_the_seed_modulo_the_count_picks_the_line():
    catalogue = Catalogue(line(name) for name in "abc")
    picks = [catalogue.select("c", "modern", "urban", "ambient", "", n).id for n in (0, 4, -5)]
    assert picks == ["a", "b", "c"]


@pytest.mark.rule("V12")
def test_the_built_in_lines_pass_the_linter_and_cover_every_concept_in_every_era():
    lines = read_lines(BUILT_IN)
    assert list(faults(lines, 600, CONCEPTS)) == []
    assert {(each.concept, each.era) for each in lines} == {(c, e) for c in CONCEPTS for e in ERAS}


@pytest.mark.rule("V12")
def test_the_linter_names_each_fault():
    found = "\n".join(faults([line("a"), line("a")], 5000, ["flee"]))
    for words in ("'a' is given 2", "1 distinct", "era steam", "setting sci_fi", "concept 'c'"):
        assert words in found
    assert "modern" not in found


def test_the_rule_with_the_most_criteria_wins_unless_its_chance_fails():
    rules = BarkRule("plain", after=("fled",)), BarkRule("rich", ("fled",), ("panic",), chance=0.5)
    facts = {kind: Fact(kind, 0.0, 1) for kind in ("fled", "panic")}
    speaker = Speaker("panicked", "flee", facts, facts, lambda _: 0.0)
    assert choose(rules, speaker, lambda _: 0.4).name == "rich"
    assert choose(rules, speaker, lambda _: 0.6).name == "plain"
    assert choose(rules, attrs.evolve(speaker, recent={}), lambda _: 0.4).name == "plain"
    assert choose(rules, attrs.evolve(speaker, news={}), lambda _: 0.4) is None


@pytest.mark.rule("V12")
@pytest.mark.parametrize("backdrop", BACKDROPS[:-1], ids=lambda each: each.name)
def test_someone_who_flees_cries_out_in_the_words_of_the_era(backdrop):
    sim = frightened(tuning={"scene.setting": backdrop.name})
    bark = sim.until("bark.spoken", entity="ann", within=3)
    assert built_in().by_id[bark.fields["line"]].era == backdrop.era
    assert bark.fields.keys() == {"concept", "line", "mood"}
    assert sim.journal.find(id=bark.cause)[0].fields["task"] == "flee"


def concepts(sim, name):
    return [record.fields["concept"] for record in sim.journal.find("bark.spoken", entity=name)]


def test_a_guard_challenges_an_intruder_calls_for_help_and_does_not_shrug_off_a_fight():
    sim = vw.Simulation(vw.load_slice("guard-post"))
    sim.run(seconds=60)
    said = ["suspicious", "give_up", "suspicious", "challenge", "call_allies"]
    assert concepts(sim, "rounds") == said
    cries = [record.fields["line"] for record in sim.journal.find("bark.spoken", entity="thief")]
    assert concepts(sim, "thief") == ["hurt", "hurt"]
    assert cries[0] != cries[1]


@pytest.mark.parametrize("metres", [2, 20, 35])
def test_a_shot_makes_nobody_challenge_and_no_civilian_talk_like_a_guard(metres):
    cast = actor("ann", metres, 0, personality="timid"), actor("gus", 0, 5, archetype="guard")
    sim = sketch(*cast, actor("cal", -metres, 0, personality="stoic"))
    sim.do("gunshot")
    sim.run(seconds=3)
    assert "challenge" not in concepts(sim, "gus")
    assert {*concepts(sim, "ann"), *concepts(sim, "cal")} <= {"flee", "noise", "rumour"}
    assert ("flee" in concepts(sim, "ann")) == bool(sim.journal.find("task.started", task="flee"))


@pytest.mark.parametrize("archetype", ["guard", None])
def test_whoever_comes_on_a_body_remarks_on_it(archetype):
    sort = {"archetype": archetype} if archetype else {"personality": "stoic"}
    sim = sketch(actor("ann", 28, 0), actor("bob", 60, 0, facing=180, **sort))
    sim.do("teleport", target="bob", to=(90, 90))
    sim.do("kill", target="ann")
    sim.run(seconds=2)
    sim.do("teleport", target="bob", to=(36, 0))
    sim.run(seconds=3)
    assert concepts(sim, "bob") == ["body"]


@pytest.mark.parametrize(
    ("define", "words"),
    [
        (lambda: BarkRule("mine", after="fled"), "must be a tuple"),
        (lambda: BarkRule("mine", moods=("scarred",)), "did you mean 'scared'"),
        (lambda: BarkRule("mine", field="rian"), "did you mean 'rain'"),
        (lambda: Memorable("task.startd", "mine"), "did you mean 'task.started'"),
        (lambda: Memorable("task.started", "{tasks}"), "did you mean 'task'"),
    ],
)
def test_a_misspelt_rule_or_memorable_is_an_error_before_the_run(define, words):
    def start():
        registry = Registry()
        registry.add(define())
        sketch(registry=registry)

    with pytest.raises(vw.InputError, match=words):
        start()


def test_why_not_says_that_the_catalogue_has_no_line():
    sim = frightened(tuning={"scene.setting": "mind_palace"})
    sim.run(seconds=3)
    assert "no line" in str(sim.why_not("ann", "bark.spoken"))


def test_a_crowd_makes_small_talk_and_does_not_all_cry_out_at_once():
    sim = simulate(tuning={"traffic.ambient": False, "population.hardware_throttle": 0.3})
    sim.run(seconds=20)
    assert len(sim.journal.find("bark.spoken", reason="small_talk")) >= 2
    sim.do("explosion")
    sim.run(seconds=3)
    cries = collections.Counter(r.fields["concept"] for r in sim.journal.find("bark.spoken"))
    assert 1 <= cries["flee"] <= 2 < len(sim.journal.find("task.started", task="flee"))


@pytest.mark.rule("E10")
def test_mood_falls_from_panicked_through_scared_and_alerted_to_ambient():
    sim = frightened(
        tuning={"reaction.flee_s": 1, "mood.scared_for_s": 1, "decision.alert_for_s": 5}
    )
    sim.until("task.started", task="flee", within=3)
    moods = []
    for _ in range(60):  # Her suspicion takes some 20 s to ebb.
        moods.append(mood(sim))
        sim.run(seconds=0.5)
    assert list(dict.fromkeys(moods)) == sorted(Mood, reverse=True)


@pytest.mark.rule("S2")
@pytest.mark.parametrize(
    ("name", "kind", "kept"),
    [
        ("resident-7", "saw_crime", True),
        ("resident-7", "greeted_warm", True),
        ("resident-7", "sat", False),
        ("resident-expert", "hurt", False),
        ("visitor-7", "hurt", False),
    ],
)
def test_only_a_resident_to_whom_something_happened_keeps_their_facts(name, kind, kept):
    assert RESIDENTS_MEMORY.keeps(name, [kind]) is kept


@pytest.mark.rule("E10")
def test_memory_holds_the_latest_sixteen_facts_through_a_downshift_and_a_snapshot():
    registry = Registry()
    registry.add(StoryEvent("thing.seen", "A thing.", ("what",)), Memorable("thing.seen", "{what}"))
    sim = sketch(actor("ann", 5, 0), registry=registry)
    for what in [*range(16), 0, 16]:
        sim.world.journal.story("thing.seen", "ann", what=what)
    sim.do("set_tier", target="ann", tier="far")
    sim.step()
    twin = vw.Simulation.restore(sim.snapshot(), registry=registry)
    assert len(twin.world.get(Memories).facts["ann"]) == 16
    assert [bool(recall(twin.world, "ann", kind)) for kind in ("0", "1", "16")] == [
        True,
        False,
        True,
    ]
    twin.do("remove", target="ann")
    twin.step()
    assert recall(twin.world, "ann", "0") is None


@pytest.mark.rule("V12")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_a_slice_replaces_the_lines_and_then_needs_their_file_no_more(tmp_path, encoding):
    (tmp_path / "lines.csv").write_text(OWN.replace("\n", "\r\n\r\n"), encoding)
    (tmp_path / "own.toml").write_text(SLICE)
    sim = vw.Simulation(vw.load_slice(tmp_path / "own.toml"))
    (tmp_path / "lines.csv").unlink()
    twin = vw.Simulation.restore(sim.snapshot())
    assert twin.until("bark.spoken", within=3).fields["line"] == "run.1"
    assert twin.slice.barks[0].text == "Sauve qui peut, café!"


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (OWN.replace("modern", "moderne"), "line 2.*modern"),
        (OWN.replace("mood,", ""), "no column mood"),
        (OWN + OWN.splitlines()[1], "'run.1' is given twice"),
        ("", "no lines"),
    ],
)
def test_a_bad_catalogue_is_refused_with_its_place(tmp_path, text, problem):
    (tmp_path / "lines.csv").write_text(text)
    (tmp_path / "own.toml").write_text(SLICE)
    with pytest.raises(vw.InputError, match=problem):
        vw.load_slice(tmp_path / "own.toml")


def test_a_witness_cries_out_and_then_calls_the_law():
    sim = sketch(actor("ann", 8, 0, facing=180, personality="dutiful"))
    sim.do("crime", crime="trespass", by="player")
    sim.until("bark.spoken", entity="ann", concept="report", within=5)
    assert concepts(sim, "ann") == ["witness", "report"]
