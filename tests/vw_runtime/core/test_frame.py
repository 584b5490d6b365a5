"""Phases, buckets and flags; physics; failures; statistics; commands."""

import gc
import sys

import attrs
import numpy as np
import pytest

from tests.vw_runtime.core.probes import (
    HOOKS,
    PHASE_OF,
    Probe,
    Script,
    doing,
    registry_of,
    scripted_world,
)
from vw_runtime import (
    Answer,
    Command,
    Contact,
    Entity,
    HookError,
    InputError,
    Order,
    Phase,
    Physics,
    RefusalError,
    System,
    Who,
    World,
    WorldError,
)


@attrs.define
class Weather(System):
    def control(self, world):
        world.get(Script).run("control", type(self).__name__, world)


@attrs.define
class Tide(Weather):
    runs_before = "weather"


@attrs.define
class Ball(Entity):
    steps_wanted: int = 1

    def physics(self, world):
        world.get(Script).run("physics", self.name, world)
        self.steps_wanted -= 1
        return Physics.NEEDS_ANOTHER_STEP if self.steps_wanted else Physics.DONE


@attrs.frozen
class Banish(Command):
    target: Who

    def apply(self, world, cause):
        if (handle := world.named(self.target)) is None:
            raise RefusalError("nobody", f"there is no {self.target}")
        world.remove(handle, cause=cause)


@pytest.mark.rule("W2")
def test_each_of_the_six_phases_finishes_for_everyone_before_the_next(world, add, script):
    add("ann", Phase.ALL)
    add("bob", Phase.ALL)
    world.step()
    assert script.take() == [(hook, name) for hook in HOOKS for name in ("ann", "bob")]


@pytest.mark.rule("W2")
def test_systems_run_in_their_declared_order_before_the_entities(script):
    world = scripted_world(script, Weather, Tide)
    world.add(Probe(name="ann"), Phase.CONTROL)
    world.step()
    assert [name for _, name in script.take()] == ["Tide", "Weather", "ann"]


def test_a_system_cannot_run_before_one_that_is_unknown():
    with pytest.raises(InputError, match=r"Tide\.runs_before: unknown earlier system 'weather'"):
        World(registry=registry_of(Tide))


@pytest.mark.rule("W2")
@pytest.mark.parametrize(("tuning", "hz"), [({}, 30), ({"world.hz": 60}, 60)])
def test_the_time_step_is_fixed_and_time_does_not_drift(tuning, hz):
    world = World(tuning=tuning)
    for _ in range(3 * hz):
        world.step()
    assert (world.frame, world.time, world.dt) == (3 * hz, 3.0, 1 / hz)
    assert world.clock.frames_in(0.1) == hz // 10


@pytest.mark.rule("W3")
@pytest.mark.parametrize("hook", HOOKS)
def test_an_entity_runs_only_in_the_phases_that_its_flags_name(world, add, script, hook):
    add("ann", PHASE_OF[hook])
    add("idle")
    world.step()
    assert script.take() == [(hook, "ann")]


@pytest.mark.rule("W3")
def test_entities_in_no_bucket_add_not_one_line_of_work_to_a_frame(world, add):
    def lines_in_a_frame():
        events, before = [], sys.gettrace()

        def note(frame, event, argument):
            events.append(event)
            return note

        gc.collect()  # Or another test's world might shut down while lines are counted.
        sys.settrace(note)
        try:
            world.step()
            world.frame_digests()
        finally:
            sys.settrace(before)
        return events.count("line")

    add("ann", Phase.ALL)
    lines_in_a_frame()  # The first fills caches.
    alone = lines_in_a_frame()
    for _ in range(500):
        add("")
    assert lines_in_a_frame() == alone > 0


@pytest.mark.rule("W3")
def test_a_bucket_runs_in_handle_order_whatever_its_history(world, add, script):
    zed, ann, max_ = add("zed"), add("ann"), add("max")
    for handle in (max_, zed, ann):
        world.enable(handle, Phase.CONTROL)
    world.disable(zed, Phase.CONTROL)
    world.enable(zed, Phase.CONTROL)
    world.step()
    assert [name for _, name in script.take()] == ["zed", "ann", "max"]


@pytest.mark.rule("W4")
@pytest.mark.parametrize("flags", [64, 65, -1, True, "control", None, Contact.WALL])
def test_unknown_flags_are_refused_where_they_are_requested(world, add, script, flags):
    def ask(world):
        for request in (world.enable, world.disable):
            with pytest.raises(InputError, match="no set of phases"):
                request(ann, flags)
        with pytest.raises(InputError, match="no set of phases"):
            add("bob", flags)

    ann = add("ann", Phase.PHYSICS)
    script.on("physics", "ann", ask)
    world.step()
    assert not script.actions
    assert world.phases(ann) is Phase.PHYSICS
    assert world.named("bob") is None


@pytest.mark.rule("W4")
def test_a_marked_entity_refuses_flag_changes(world, add, script):
    def ask(world):
        world.remove(ann)
        answers.extend([world.enable(ann, Phase.ALL), world.disable(ann, Phase.ALL)])

    ann, answers = add("ann", Phase.CONTROL), []
    script.on("control", "ann", ask)
    world.step()
    assert answers == [Answer.MARKED_FOR_REMOVAL] * 2


@pytest.mark.rule("W4")
def test_flag_changes_in_a_frame_wait_for_its_end(world, add, script):
    ann = add("ann", Phase.CONTROL | Phase.PHYSICS)
    swap = doing(lambda w: w.disable(ann, Phase.PHYSICS), lambda w: w.enable(ann, Phase.PRE_RENDER))
    script.on("control", "ann", swap)
    world.step()
    world.step()
    assert [hook for hook, _ in script.take()] == ["control", "physics", "control", "pre_render"]


@pytest.mark.rule("W4")
@pytest.mark.parametrize(
    ("requests", "runs"),
    [("enable enable", 1), ("enable disable", 0), ("disable enable", 1), ("disable disable", 0)],
)
def test_repeating_a_flag_change_is_harmless_and_the_last_wins(world, add, script, requests, runs):
    def ask(world):
        for request in requests.split():
            getattr(world, request)(ann, Phase.PHYSICS)

    ann = add("ann", Phase.CONTROL)
    script.on("control", "ann", ask)
    world.step()
    world.step()
    assert script.take().count(("physics", "ann")) == runs


@pytest.mark.rule("W5")
@pytest.mark.parametrize(
    ("answer", "stays"), [(False, False), (np.False_, False), (True, True), (None, True)]
)
def test_answering_false_leaves_the_control_bucket_and_no_other(world, add, script, answer, stays):
    add("ann", Phase.CONTROL | Phase.PHYSICS)
    script.on("control", "ann", lambda w: answer)
    world.step()
    world.step()
    hooks = [hook for hook, _ in script.take()]
    assert hooks == ["control", "physics", *["control"] * stays, "physics"]


@pytest.mark.rule("W5")
def test_removal_wins_over_leaving_the_control_bucket(world, add, script):
    ann = add("ann", Phase.ALL)
    script.on("control", "ann", lambda w: w.remove(ann) is not Answer.ACCEPTED)
    world.step()
    assert [hook for hook, _ in script.take()] == ["control", "retire", "release"]


@pytest.mark.rule("W9")
def test_substeps_really_run_in_rounds_and_all_three_answers_are_counted(world, add, script):
    world.add(Ball(3, name="a"), Phase.PHYSICS)
    world.add(Ball(2, name="b"), Phase.PHYSICS)
    add("c", Phase.PHYSICS)
    add("d", Phase.PHYSICS)
    script.on("physics", "d", lambda w: Physics.SKIPPED)
    world.step()
    assert "".join(name for _, name in script.take()) == "abcdaba"
    counts = {Physics.DONE: 3, Physics.NEEDS_ANOTHER_STEP: 3, Physics.SKIPPED: 1}
    assert (world.statistics.physics, world.statistics.physics_capped) == (counts, 0)


@pytest.mark.rule("W9")
@pytest.mark.parametrize(("tuning", "cap"), [({}, 4), ({"world.max_substeps": 2}, 2)])
def test_substeps_stop_at_the_cap(script, tuning, cap):
    world = scripted_world(script, tuning=tuning)
    world.add(Ball(100), Phase.PHYSICS)
    world.step()
    assert (len(script.take()), world.statistics.physics_capped) == (cap, 1)


@pytest.mark.rule("W9")
def test_a_physics_hook_cannot_give_any_other_answer(world, add, script):
    add("ann", Phase.PHYSICS)
    script.on("physics", "ann", lambda w: True)
    with pytest.raises(HookError, match="answers with Physics, not True"):
        world.step()


@pytest.mark.rule("W9")
def test_contacts_add_up_and_last_until_post_physics_ends(world, add, script):
    ann, seen = add("ann", Phase.ALL), []
    script.on("pre_physics", "ann", lambda w: w.touch(ann, Contact.GROUND))
    script.on("physics", "ann", lambda w: w.touch(ann, Contact.WALL))
    for hook in ("post_physics", "pre_render"):
        script.on(hook, "ann", lambda w: seen.append(w.contacts(ann)))
    world.step()
    assert seen == [Contact.GROUND | Contact.WALL, Contact.NONE]


@pytest.mark.rule("W9")
def test_a_contact_that_would_leak_into_the_next_frame_is_refused(world, add, script):
    ann = add("ann", Phase.ALL)
    script.on("pre_render", "ann", lambda w: w.touch(ann, Contact.WALL))
    with pytest.raises(HookError, match="cleared after post-physics"):
        world.step()


@pytest.mark.rule("W10")
@pytest.mark.parametrize("hook", HOOKS)
def test_an_exception_names_the_frame_the_phase_and_the_entity(world, add, script, hook):
    for name in ("ann", "bob", "cat"):
        add(name, Phase.ALL)
    world.step()
    script.on(hook, "bob", lambda w: 1 / 0)
    with pytest.raises(HookError, match=f"frame 2, phase {hook}, bob: ZeroDivision") as caught:
        world.step()
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


@pytest.mark.rule("W10")
def test_an_exception_in_a_system_names_the_system(script):
    script.on("control", "Weather", lambda w: 1 / 0)
    with pytest.raises(HookError, match="frame 1, phase control, system weather"):
        scripted_world(script, Weather).step()


@pytest.mark.rule("W10")
def test_a_failed_world_can_be_inspected_but_not_stepped_or_stored(world, add, script):
    ann = add("ann", Phase.PHYSICS)
    script.on("physics", "ann", doing(lambda w: add("bob"), lambda w: 1 / 0))
    with pytest.raises(HookError):
        world.step()
    assert world.find(ann).name == "ann"
    assert [record.entity for record in world.journal.find("entity.spawned")] == ["ann", "bob"]
    for refused in (world.step, world.snapshot):
        with pytest.raises(WorldError, match="stopped part-way"):
            refused()


@pytest.mark.rule("W11")
def test_phases_and_systems_are_counted_and_timed(script):
    world = scripted_world(script, Weather)
    world.add(Probe(), Phase.CONTROL | Phase.PHYSICS)
    world.add(Probe(), Phase.CONTROL)
    for _ in range(3):
        world.step()
    phases, weather = world.statistics.phases, world.statistics.systems["weather"]
    assert [phases[hook].calls for hook in HOOKS] == [6, 0, 3, 0, 0, 0]
    assert world.statistics.frames == weather.calls == 3
    assert phases["control"].seconds >= weather.seconds > 0


@pytest.mark.rule("W11")
def test_timings_are_no_part_of_the_state(world):
    before = world.snapshot(), world.frame_digests()
    world.statistics.phases["control"].seconds += 5
    assert (world.snapshot(), world.frame_digests()) == before


@pytest.mark.rule("D4")
def test_a_command_acts_before_any_hook_and_is_the_cause_of_what_follows(world, add, script):
    add("ann", Phase.ALL)
    world.step([Order(Banish("ann"))])
    (received,) = world.journal.find("command.received")
    assert received.fields == {"command": "banish", "arguments": {"target": "ann"}}
    assert [record.event for record in world.journal.find(cause=received.id)] == ["entity.removed"]
    assert script.take() == [("retire", "ann"), ("release", "ann")]


@pytest.mark.rule("D4")
def test_a_refused_command_is_journalled_with_its_reason_and_the_frame_goes_on(world, add):
    ann = add("ann")
    world.step([Order(Banish("bob")), Order(Banish("ann"))])
    (refused,) = world.journal.find("command.refused")
    assert (refused.entity, refused.reason) == ("bob", "nobody")
    assert world.find(ann) is None


def test_the_scheduler_alone_loads_neither_numba_nor_shapely(run_python):
    script = """
        import sys, vw_runtime
        vw_runtime.World().fork().step()
        print([name for name in ("numba", "shapely") if name in sys.modules])
    """
    assert run_python(script) == "[]"
