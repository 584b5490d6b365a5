"""Random requests from inside every phase and between frames, checked against a plain model."""

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from tests.vw_runtime.core.probes import HOOKS, PHASE_OF, Probe, Script, scripted_world
from vw_runtime import Answer, Phase, World

FLAGS = st.one_of(st.just(Phase.ALL), st.integers(0, 63).map(Phase))
WHO = st.integers(0, 9)  # Counted back from the newest, the dead included.
REQUESTS = st.tuples(st.sampled_from(["add", "remove", "enable", "disable"]), WHO, FLAGS)
# In which hook, by which member of its bucket, what is asked, and whether control answers False.
DEEDS = st.tuples(st.sampled_from(HOOKS), WHO, st.lists(REQUESTS, max_size=4), st.booleans())


def name_at(who, count):
    return f"e{count - 1 - who % count}"


class Model:
    """What the rules say, with no buckets, handles or buffers."""

    def __init__(self):
        self.flags = {}
        self.added = 0
        self.marked, self.retired, self.calls, self.answers = [], [], [], []

    def ask(self, verb, who, flags):
        if verb == "add":
            self.flags[f"e{self.added}"] = flags
            self.added += 1
        else:
            self.answers.append(self._change(verb, name_at(who, self.added), flags))

    def _change(self, verb, name, flags):
        if name not in self.flags:
            return Answer.STALE_HANDLE
        if name in self.marked:
            return Answer.MARKED_FOR_REMOVAL
        if verb == "remove":
            self.marked.append(name)
        elif verb == "enable":
            self.flags[name] |= flags
        else:
            self.flags[name] &= ~flags
        return Answer.ACCEPTED

    def retire_marked(self):
        for name in self.marked:
            del self.flags[name]
            self.calls.append(("retire", name))
        self.retired += self.marked
        self.marked = []

    def bucket(self, hook):
        return [name for name, flags in self.flags.items() if PHASE_OF[hook] in flags]

    def step(self, plan):
        due = [(hook, name) for hook in HOOKS for name in self.bucket(hook)]
        for hook, name in due:
            if name not in self.marked:
                self.calls.append((hook, name))
                requests, leaves = plan.get((hook, name), ([], False))
                for request in requests:
                    self.ask(*request)
                if leaves:
                    self.flags[name] &= ~Phase.CONTROL
        self.retire_marked()
        self.calls += [("release", name) for name in self.retired]
        self.retired = []


class Subject:
    """A real world that is asked the same things."""

    def __init__(self):
        self.script = Script()
        self.world = scripted_world(self.script)
        self.handles, self.answers = {}, []

    def ask(self, verb, who, flags):
        if verb == "add":
            name = f"e{len(self.handles)}"
            handle = self.world.add(Probe(name=name), flags)
            assert all(handle > earlier for earlier in self.handles.values())
            self.handles[name] = handle
        else:
            handle = self.handles[name_at(who, len(self.handles))]
            arguments = (handle,) if verb == "remove" else (handle, flags)
            self.answers.append(getattr(self.world, verb)(*arguments))

    def step(self, plan):
        def action(requests, leaves):
            def act(world):
                for request in requests:
                    self.ask(*request)
                return False if leaves else None

            return act

        self.script.actions = {place: action(*deed) for place, deed in plan.items()}
        self.world.step()

    def move_to(self, twin):
        assert not any(twin.find(handle) for handle in self.handles.values())
        self.handles = {name: twin.named(name) or old for name, old in self.handles.items()}
        calls = self.script.take()
        self.world.shutdown()
        self.script.calls, self.world = calls, twin


class Churn(RuleBasedStateMachine):
    """One world runs unbroken; the other keeps being replaced by a copy of itself."""

    def __init__(self):
        super().__init__()
        self.model, self.unbroken, self.copied = Model(), Subject(), Subject()

    @initialize(first=st.lists(FLAGS, min_size=2, max_size=6))
    def populate(self, first):
        for flags in first:
            self.ask_between_frames(("add", 0, flags))

    @rule(request=REQUESTS)
    def ask_between_frames(self, request):
        for party in (self.model, self.unbroken, self.copied):
            party.ask(*request)
        self.model.retire_marked()

    @rule(deeds=st.lists(DEEDS, max_size=6))
    def run_a_frame(self, deeds):
        plan = {
            (hook, bucket[who % len(bucket)]): (requests, leaves and hook == "control")
            for hook, who, requests, leaves in deeds
            if (bucket := self.model.bucket(hook))
        }
        for party in (self.model, self.unbroken, self.copied):
            party.step(plan)

    @rule(by_fork=st.booleans())
    def carry_on_in_a_copy(self, by_fork):
        world, shared = self.copied.world, [self.copied.script]
        self.copied.move_to(
            world.fork()
            if by_fork
            else World.restore(world.snapshot(), registry=world.registry, shared=shared)
        )

    @invariant()
    def both_worlds_agree_with_the_model(self):
        for subject in (self.unbroken, self.copied):
            world = subject.world
            living = [(entity.name, world.phases(entity.handle)) for entity in world.entities()]
            assert living == list(self.model.flags.items())
            assert [n for n, h in subject.handles.items() if world.find(h)] == [*self.model.flags]
            assert subject.script.calls == self.model.calls
            assert subject.answers == self.model.answers
        counted = {hook: cost.calls for hook, cost in self.unbroken.world.statistics.phases.items()}
        assert counted == {hook: [h for h, _ in self.model.calls].count(hook) for hook in HOOKS}
        assert self.copied.world.digest() == self.unbroken.world.digest()
        assert self.copied.world.frame_digests() == self.unbroken.world.frame_digests()

    def teardown(self):
        for subject in (self.unbroken, self.copied):
            subject.script.actions.clear()
            subject.world.shutdown()
            released = [name for hook, name in subject.script.calls if hook == "release"]
            assert sorted(released) == sorted(subject.handles)


@pytest.mark.rule("W1", "W2", "W3", "W4", "W5", "W6", "W7", "W8", "W11", "D3")
def test_any_mix_of_requests_frames_and_forks_behaves_as_the_model_does():
    seeded = settings(
        max_examples=80,
        stateful_step_count=25,
        derandomize=True,
        deadline=None,
        suppress_health_check=[HealthCheck.too_slow],
    )
    run_state_machine_as_test(Churn, settings=seeded)
