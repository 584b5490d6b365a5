import json

import attrs
import pytest

import vw
from tests.vw.scenes import SHOT, YARD, bells, ring
from vw_runtime import Command, Entity, Phase, Registry, Settings, setting

WALK = '[[actor]]\nname = "bob"\nat = [0, 10]\ngoal = [40, 10]\n'


@pytest.fixture
def record(write_slice, tmp_path):
    def run(name, more="", text=YARD, registry=None, **overrides):
        overrides.setdefault("duration", 2)
        scene = vw.load_slice(write_slice(more, text), registry=registry, **overrides)
        with vw.Simulation(scene, tmp_path / f"{name}.vwr") as sim:
            sim.run()
        return sim.recording

    return run


@attrs.frozen
class Winding(Settings):
    extra: int = setting(0, "Ticks gained in a frame.")


def clocks(step=1):
    """An entity that frame digests leave out, and whose count starts to matter at frame 20."""

    @attrs.define
    class Clock(Entity):
        digested_each_frame = False
        ticks: int = 0

        def control(self, world):
            self.ticks += step * (1 + (world.frame >= 20) * world.get(Winding).extra)

    @attrs.frozen
    class AddClock(Command):
        def apply(self, world, cause):
            world.add(Clock(name="ben"), Phase.CONTROL)

    registry = Registry()
    registry.add(Clock, AddClock, Winding)
    return registry


ADD_CLOCK = '[[cue]]\ntime = 0\ndo = "add_clock"\n'


@pytest.mark.rule("D5")
def test_two_recordings_of_one_run_are_the_same(record, cli):
    result = cli("diff", record("a", SHOT), record("b", SHOT))
    assert (result.code, "are the same" in result.out) == (0, True)


@pytest.mark.rule("D5")
def test_diff_names_the_input_the_frame_the_person_and_the_field(record, cli):
    left = record("a", SHOT, duration=3)
    right = record("b", SHOT, duration=3, tuning={"reaction.run_speed": 5.0})
    found = vw.diff(left, right)
    assert [attrs.astuple(change) for change in found.inputs] == [
        ("tuning", "reaction.run_speed", 3.8, 5.0)
    ]
    with vw.Simulation(vw.load_slice(left.with_name("yard.toml"))) as sim:
        fled = sim.until("task.started", entity="ann", task="flee")
    assert found.frame == found.difference_frame == fled.frame
    assert (found.difference.entity, found.difference.field[-5:]) == ("ann", "speed")
    assert float(found.difference.right) / float(found.difference.left) == pytest.approx(5 / 3.8)
    text, data = cli("diff", left, right), json.loads(cli("diff", left, right, "--json").out)
    assert (text.code, data["same"], data["frame"]) == (1, False, fled.frame)
    assert f"frame {fled.frame} " in text.out
    assert found.difference.place in text.out


@pytest.mark.rule("D5")
def test_a_field_outside_the_frame_digests_is_found_at_its_true_frame(record):
    registry = clocks()
    left, right = (
        record(f"{n}", ADD_CLOCK, registry=registry, tuning={"winding.extra": n}) for n in (1, 2)
    )
    found = vw.diff(left, right, registry=registry)
    assert (found.frame, found.difference_frame, found.note) == (20, 20, None)
    assert attrs.astuple(found.difference) == ("entities", "ben", "clock", "ticks", "20", "21")


@pytest.mark.rule("D5")
@pytest.mark.parametrize("registry", [None, clocks(2)], ids=["unregistered", "one_side_only"])
def test_when_the_code_has_changed_the_next_keyframes_are_compared(record, registry):
    runs = [record(f"{step}", ADD_CLOCK, registry=clocks(step)) for step in (1, 2)]
    found = vw.diff(*runs, registry=registry)
    assert (found.inputs, found.difference_frame) == ((), 60)
    assert attrs.astuple(found.difference) == ("entities", "ben", "clock", "ticks", "59", "118")
    assert "keyframes" in found.note


@pytest.mark.rule("D6")
def test_one_more_record_is_one_difference_though_it_renumbers_the_rest(record):
    later = ring(1, more="strokes = 3")
    left = record("a", later, registry=bells())
    found = vw.diff(left, record("b", ring(0.5, "high") + later, registry=bells()))
    assert [(told.side, told.record.event) for told in found.story.first] == [
        ("right", "command.received"),
        ("right", "bell.rung"),
    ]
    assert attrs.astuple(found.story.counts[0]) == ("bell.rung", 3, 4, 0, 1)
    assert (found.frame, found.inputs[-1].kind, found.inputs[-1].key) == (15, "command", "frame 15")


def test_someone_whom_only_one_run_has_is_named(record):
    found = vw.diff(record("a"), record("b", WALK))
    assert (found.frame, found.difference.entity, found.difference.left) == (0, "bob", "absent")


def test_a_longer_run_differs_only_in_its_length(record):
    found = vw.diff(record("a", SHOT), record("b", SHOT, duration=3))
    assert (found.same, found.frames, found.frame) == (False, (60, 90), None)
    assert ([change.key for change in found.inputs], found.story.first) == (["duration"], ())


def test_runs_at_different_rates_are_compared_by_inputs_and_story_alone(record):
    found = vw.diff(record("a"), record("b", tuning={"world.hz": 20}))
    assert (found.same, found.frame, found.inputs[0].key) == (False, None, "world.hz")
    assert "world.hz" in found.note


def test_another_city_is_an_input(record):
    found = vw.diff(record("a"), record("b", text=YARD.replace("8 -", "9 -")))
    assert {change.kind for change in found.inputs} == {"city"}


def test_a_file_that_is_no_recording_is_bad_input(record, cli):
    left = record("a")
    result = cli("diff", left, left.with_name("yard.toml"))
    assert (result.code, "not a recording" in result.err) == (2, True)
