import pytest

import vw
from tests.vw.scenes import REMOVE_ANN, bells, ring

LOW = '{ event = "bell.rung", bell = "low" }'
HIGH = '{ event = "bell.rung", bell = "high" }'
ANSWER = f'[[cue]]\nwhen = {LOW}\ndo = "ring"\nbell = "high"\n'
LOW_HIGH = f"sequence = [{LOW}, {HIGH}]\n"


def frames_of(sim, bell):
    sim.run()
    return [record.frame for record in sim.journal.find("bell.rung", bell=bell) if record.id]


def test_a_timed_cue_acts_in_the_frame_of_its_time(simulate):
    assert frames_of(simulate(ring(2) + ring(0.1) + ring(0)), "low") == [1, 3, 60]


def test_a_cue_upon_an_event_fires_once_after_its_delay(simulate):
    assert frames_of(simulate(ring(1) + ring(2) + ANSWER + "delay = 0.5"), "high") == [45]


def test_a_repeating_cue_fires_for_each_event(simulate):
    assert frames_of(simulate(ring(1) + ring(2) + ANSWER + "repeat = true"), "high") == [31, 61]


def test_a_cued_command_is_caused_by_the_record_that_triggered_it(simulate):
    sim = simulate(ring(1) + ANSWER)
    low, high = sim.until("bell.rung", bell="low"), sim.until("bell.rung", bell="high")
    assert sim.journal.find(id=high.cause)[0].cause == low.id


def test_trace_records_trigger_no_cue_and_meet_no_expectation(simulate):
    more = ring(1) + ANSWER + f"repeat = true\n[[expect]]\ncount = {LOW}\nexactly = 1"
    sim = simulate(more, trace=True)
    assert frames_of(sim, "high") == [31]
    assert sim.journal.find("bell.rung", reason="swung")
    sim.check()


@pytest.mark.parametrize(
    ("cues", "expect"),
    [
        (ring(1) + ring(2, "high"), LOW_HIGH + "within = 1"),
        (ring(0) + ring(3) + ring(3.5, "high"), LOW_HIGH + "within = 1"),
        (ring(1), f"never = {HIGH}\ngiven = {LOW}"),
        (ring(1, more="strokes = 3"), f"count = {LOW}\nat_least = 3\nat_most = 3"),
        ("", f"count = {LOW}\nexactly = 0"),
        (ring(1) + ANSWER, f"event = {HIGH}\ncaused_by = {LOW}"),
        ("", 'actor = "ann"\nat = [10, 0.5]'),
        ("goal = [50, 0]\n", 'actor = "ann"\nat = [10, 0]\ntime = 0'),
        ("", 'head_count = "player"\nradius_m = 11\nexactly = 1\ntime = 2'),
    ],
)
def test_an_expectation_that_holds_passes(simulate, cues, expect):
    sim = simulate(f"{cues}[[expect]]\n{expect}")
    sim.run()
    assert [outcome.passed for outcome in sim.outcomes()] == [True]
    sim.check()


@pytest.mark.parametrize(
    ("cues", "expect", "explanation"),
    [
        ("", LOW_HIGH, "link 1 of 2, .* never happened; nothing like it"),
        (ring(1, "high") + ring(2), LOW_HIGH, "link 2 of 2, .* did not follow .* at 2.00 s"),
        (ring(1) + ring(2), LOW_HIGH, r"seen instead: bell.rung \(bell=low\) at 2.00 s"),
        (ring(1) + ring(3, "high"), LOW_HIGH + "within = 1", "too late: .* after 2.00 s"),
        (ring(2), f"sequence = [{LOW}]\nwithin = 1", "too late"),
        (ring(1), f"sequence = [{LOW}, {LOW}]", "link 2 of 2"),
        (ring(1) + ring(2), f"never = {LOW}", "happened 2 times, first as .* at 1.00 s"),
        ("", f"never = {HIGH}\ngiven = {LOW}", "the given .* never happened"),
        (ring(1), f"count = {LOW}\nat_least = 2", "only once"),
        (ring(1) + ring(2) + ring(3), f"count = {LOW}\nexactly = 1", "too many was .* 2.00 s"),
        (ring(1) + ring(2, "high"), f"event = {HIGH}\ncaused_by = {LOW}", "does not lead to"),
        (ring(1), f"event = {HIGH}\ncaused_by = {LOW}", "never happened"),
        ("", 'actor = "ann"\nat = "player"\nradius_m = 5', "10.00 m away"),
        ("", 'actor = "ann"\nat = [10, 0]\ntime = 9', "only reached 4.00 s"),
        (REMOVE_ANN, 'actor = "ann"\nat = [10, 0]', "not in the world"),
        ("", "head_count = [0, 0]\nradius_m = 9\nat_least = 1", "there were 0"),
    ],
)
def test_an_expectation_that_fails_says_which_link_broke(simulate, cues, expect, explanation):
    sim = simulate(f"{cues}[[expect]]\n{expect}")
    sim.run()
    with pytest.raises(vw.ExpectationError, match=explanation):
        sim.check()


@pytest.mark.parametrize(
    ("expect", "time"),
    [
        (f"never = {LOW}", 1),
        (f"count = {LOW}\nat_most = 1", 2),
        (f"count = {LOW}\nat_least = 3", 4),
        (LOW_HIGH + "within = 0.5", 3),
        (f"sequence = [{HIGH}, {LOW}]", 3),
        (f"event = {HIGH}\ncaused_by = {LOW}", 3),
        ("head_count = [0, 0]\nradius_m = 9\nat_least = 1\ntime = 1.5", 1.5),
    ],
)
def test_a_failure_has_the_time_of_what_decided_it_or_else_the_end(simulate, expect, time):
    sim = simulate(f"{ring(1)}{ring(2)}{ring(3, 'high')}[[expect]]\n{expect}")
    sim.run()
    assert [(outcome.passed, outcome.time) for outcome in sim.outcomes()] == [(False, time)]


@pytest.mark.rule("D3")
@pytest.mark.parametrize(
    "copy",
    [vw.Simulation.fork, lambda sim: vw.Simulation.restore(sim.snapshot(), registry=bells())],
    ids=["fork", "snapshot"],
)
def test_cues_checks_and_pending_commands_carry_over(simulate, copy):
    expects = f"[[expect]]\n{LOW_HIGH}[[expect]]\nevent = {HIGH}\ncaused_by = {LOW}\n"
    sim = simulate(ring(1) + ring(3) + ANSWER + "delay = 1\n" + expects)
    sim.run(1.5)
    sim.do("add_actor", name="cy", at=(3, 3))
    sim.do("ring", target="cy")
    twin = copy(sim)
    assert frames_of(twin, "low") == frames_of(sim, "low") == [30, 46, 90]
    assert frames_of(twin, "high") == [60]
    assert twin.journal.find() == sim.journal.find()
    assert (twin.digest(), twin.outcomes()) == (sim.digest(), sim.outcomes())
    twin.check()
