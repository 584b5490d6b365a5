import attrs
import pytest

from ai import Agent, Archetype, Event, Finish, MoveTo, Personality, Response, Task, Tree, Wait
from ai.bridge import Bridge, BridgeVerdict, judge
from ai.decision import DecisionSettings, Situation, weigh
from ai.intelligence import Mind
from ai.responses import RESPONSES
from ai.slots import Slot, SlotState, Source
from ai.tasks.routine import Phone
from tests.scenes import actor, distance, mind, place, sketch, tasks_started
from vw.frame import standard_registry
from vw_runtime import InputError, Registry
from vw_runtime.entities.identity import PERSONALITIES
from vw_runtime.entities.reservations import Reservations
from vw_runtime.entities.stimuli import StimulusKind
from vw_runtime.navigation.answers import Position


def ann(*others, personality="timid", scene=None, **more):
    sim = sketch(actor("ann", 10, 0, personality=personality, **more), *others, **(scene or {}))
    sim.step()
    return sim


def event(kind="gunshot", priority=70, expires_frame=1000):
    return Event(kind, Position(0.0, 0.0), priority, expires_frame, intensity=0.8, key=1)


def agent_of(sim):
    ped = sim.world.find(sim.world.named("ann"))
    return Agent(sim.world, ped, ped.brain)


def active(sim):
    slots = mind(sim, "ann").trees.slots
    return {s.tree.value: s.task_name for s in slots if s.state is SlotState.ACTIVE}


def ignored(sim):
    return [record.reason for record in sim.journal.find("event.ignored", entity="ann")]


@pytest.mark.rule("E1")
def test_a_control_step_runs_its_stages_in_order_and_turns_an_event_into_a_task(monkeypatch):
    stages = [
        "upkeep", "update_inventory", "run_intelligence",
        "list_nearby", "update_state", "scan", "make_decision", "handle_event", "run_tasks",
        "update_post_task_state", "update_inventory", "wrap_up",
    ]  # fmt: skip
    sim, ran = ann(), []

    def watched(name, stage):
        return lambda *arguments, **more: (ran.append(name), stage(*arguments, **more))[1]

    for name in set(stages):
        monkeypatch.setattr(Mind, name, watched(name, getattr(Mind, name)))
    mind(sim, "ann").inbox.append(event())
    mind(sim, "ann").control_step(agent_of(sim), full=True)
    assert ran == stages
    assert active(sim)["primary"] == "flee"


@pytest.mark.rule("E1")
def test_what_a_task_asks_to_hold_is_in_hand_in_the_same_step():
    sim = ann()
    sim.do("phone", target="ann", seconds=1)
    sim.step()
    assert mind(sim, "ann").item == "phone"
    sim.run(seconds=1)
    assert mind(sim, "ann").item is None


@pytest.mark.rule("E2")
def test_scanning_only_adds_candidates():
    sim = ann()
    mind(sim, "ann").inbox.append(event())
    mind(sim, "ann").scan()
    assert mind(sim, "ann").events == [event()]
    assert active(sim) == {"primary": "stand"}


@pytest.mark.rule("E2")
def test_the_candidate_with_the_highest_priority_is_taken_and_the_other_can_expire():
    sim = ann(scene={"tuning": {"lod.near_think_hz": 0.2}})
    sim.run(seconds=6)
    mind(sim, "ann").events += [event("alarm", 50, sim.frame), event("explosion", 90)]
    mind(sim, "ann").control_step(agent_of(sim), full=True)
    sim.run(seconds=6)
    assert sim.journal.find("task.started", task="flee")[0].reason == "explosion"
    assert ignored(sim) == ["expired"]


@pytest.mark.rule("E3")
def test_doing_nothing_is_a_verdict_with_a_reason_and_a_cause():
    sim = ann(personality="stoic")
    sim.do("gunshot")
    record = sim.until("event.ignored", within=2)
    assert (record.entity, record.reason) == ("ann", "by_choice")
    assert sim.journal.find(id=record.cause)[0].event == "event.perceived"
    assert tasks_started(sim, "ann") == ["stand"]


@pytest.mark.rule("E3")
@pytest.mark.parametrize(
    ("change", "more_afraid"),
    [
        ({"intensity": 0.9}, True),
        ({"alertness": 1.0}, True),
        ({"share_fleeing_nearby": 0.5}, True),
        ({"by_ally": True}, False),
        ({"covered": True}, False),
        ({"enclosed": True}, False),
    ],
)
def test_the_situation_weighs_on_fear(change, more_afraid):
    def fear(**facts):
        situation = Situation(**{"intensity": 0.5, **facts})
        return weigh(RESPONSES[:1], PERSONALITIES[0], situation, DecisionSettings())[0]

    assert fear(**change) != fear()
    assert (fear(**change) > fear()) == more_afraid


@pytest.mark.rule("E3")
def test_people_flee_less_from_an_allys_shot_and_more_from_a_second_one():
    registry = standard_registry()
    registry.add(Archetype("rebel", group="rebels"))

    def fled(archetype, shots):
        rebels = [actor(f"g{n}", n % 10 - 5, 10 + n // 10, archetype="rebel") for n in range(100)]
        scene = {"tuning": {"decision.herd_gain": 0, "reaction.watch_s": 0.1}}
        sim = sketch(
            actor("gunman", 0, 5, archetype=archetype), *rebels, registry=registry, **scene
        )
        for _ in range(shots):
            before = sim.time
            sim.do("gunshot", by="gunman")
            sim.run(seconds=1.5)
        stayed = sim.journal.find("event.ignored", reason="by_choice", from_time=before)
        return 1 - len(stayed) / 100

    assert fled("rebel", 1) + 0.15 < fled("civilian", 1) < fled("civilian", 2)


@pytest.mark.rule("E4")
def test_the_bridge_skips_an_identical_task_and_never_overwrites_an_active_slot():
    def slot(seconds, state=SlotState.PENDING, source="alarm"):
        return Slot(Tree.SECONDARY, 40, Phone(seconds), Source(source), state)

    assert judge(slot(1), None) is BridgeVerdict.APPLY
    assert judge(slot(1), slot(1)) is BridgeVerdict.IDENTICAL
    assert judge(slot(1), slot(2)) is BridgeVerdict.APPLY
    assert judge(slot(1), slot(1, source="crash")) is BridgeVerdict.APPLY
    assert judge(slot(1), slot(2, SlotState.ACTIVE)) is BridgeVerdict.SLOT_ACTIVE


@pytest.mark.rule("E4")
def test_a_second_shot_leaves_a_flight_alone_and_the_bridge_counts_both():
    sim = ann()
    for _ in range(2):
        sim.do("gunshot")
        sim.run(seconds=1.5)
    assert tasks_started(sim, "ann") == ["stand", "flee"]
    assert ignored(sim) == ["slot_active"]
    assert (sim.world.get(Bridge).passes, sim.world.get(Bridge).applications) == (2, 1)


@pytest.mark.rule("E4")
def test_a_slice_can_retune_the_response_table():
    sim = ann(scene={"tuning": {"response.gunshot.flee.priority": 20}}, goal=[10, 50])
    sim.do("gunshot")
    sim.run(seconds=2)
    assert ignored(sim) == ["outranked"]


@attrs.define
class Wave(Task):
    waves: int = attrs.field(default=0, eq=False)

    def advance(self, agent):
        self.waves += 1
        return Finish() if self.waves == 3 else Wait(agent.world.frame + 10)


@pytest.mark.rule("E4", "D3")
def test_a_users_stimulus_response_and_task_run_like_the_built_in_ones():
    registry = Registry()
    registry.add(Wave, StimulusKind("hello"), Response("hello", "wave", Tree.SECONDARY))
    tuning = {"personality.curious.calm": 0, "stimulus.hello.radius_factor": 0.3}
    sim = ann(
        personality="curious", scene={"registry": registry, "tuning": tuning, "synctest": True}
    )
    sim.do("stimulus", kind="hello")
    began = sim.until("task.started", task="wave", within=2)
    assert sim.until("task.ended", task="wave", within=2).frame == began.frame + 20


@pytest.mark.rule("E5", "E6")
def test_four_trees_run_side_by_side_so_one_can_phone_while_walking():
    sim = ann(goal=[60, 0])
    sim.do("phone", target="ann")
    sim.run(seconds=5)
    assert active(sim) == {
        "primary": "walk_to", "secondary": "phone", "movement": "move_to", "motion": "pace"
    }  # fmt: skip
    assert place(sim, "ann")[0] > 13


@pytest.mark.rule("E5")
def test_a_slot_remembers_its_source_event_and_how_it_ended():
    sim = ann()
    sim.do("gunshot", by="player")
    sim.until("task.started", task="flee", within=2)
    slot = mind(sim, "ann").trees.active(Tree.PRIMARY)
    assert slot.source == Source("gunshot", 70, sim.world.named("player"))
    assert slot.source.tag == sim.journal.find("event.perceived")[0].id
    assert mind(sim, "ann").trees.at(Tree.PRIMARY, 10).state is SlotState.PENDING
    sim.until("task.ended", task="flee", within=20)
    assert slot.state is SlotState.COMPLETED


@pytest.mark.rule("E6")
def test_an_errand_resumes_after_a_flight_and_still_arrives():
    sim = ann(goal=[10, 30])
    sim.do("gunshot")
    sim.until("walk.arrived", entity="ann", within=120)
    assert tasks_started(sim, "ann")[:4] == ["stand", "walk_to", "flee", "walk_to"]
    assert distance(sim, "ann", (10, 30)) < 0.5


@pytest.mark.rule("E6")
def test_a_gunshot_gets_a_sitter_up_and_frees_the_seat():
    sim = ann(actor("bob", 90, 0, personality="stoic"))
    sim.do("sit", target="ann", at=(12, 0))
    sim.until("seat.taken", entity="ann", within=10)
    sim.do("sit", target="bob", at=(12, 0))
    assert sim.until("task.ended", entity="bob", task="sit", within=1).reason == "seat_taken"
    sim.do("gunshot")
    assert sim.until("task.ended", entity="ann", task="sit", within=2).fields["by"] == "flee"
    assert sim.world.get(Reservations).holders == {}
    sim.run(seconds=25)
    assert active(sim) == {"primary": "stand"}


@pytest.mark.rule("E6")
def test_removal_frees_a_seat():
    sim = ann()
    sim.do("sit", target="ann", at=(12, 0))
    sim.step()
    assert sim.world.get(Reservations).holders
    sim.do("remove", target="ann")
    sim.step()
    assert sim.world.get(Reservations).holders == {}


@pytest.mark.rule("E6")
def test_a_startle_halts_a_walker_without_ending_the_errand():
    sim = sketch(actor("ann", 45, 0, personality="timid", goal=[45, 20]))
    sim.do("gunshot")
    sim.until("task.ended", task="startle", within=4)
    assert sim.poses()["speed"][1] < 0.2
    sim.until("walk.arrived", within=30)
    assert tasks_started(sim, "ann")[:3] == ["stand", "walk_to", "startle"]


@pytest.mark.rule("E7")
def test_without_a_full_update_time_passes_and_tasks_advance_but_no_event_is_chosen():
    sim = ann(scene={"tuning": {"lod.near_think_hz": 0.1, "lod.near_radius_m": 60}})
    sim.run(seconds=12)
    brain = mind(sim, "ann")
    while brain.unthought_s > 0 or brain.last_frame != sim.frame:
        sim.step()
    brain.events.append(event(expires_frame=9999))
    sim.do("phone", target="ann", seconds=2)
    sim.until("task.ended", task="phone", within=3)
    assert brain.unthought_s == pytest.approx(2, abs=0.1)
    assert len(brain.events) == 1
    sim.until("task.started", task="flee", within=10)


@pytest.mark.rule("E7")
def test_while_tasks_are_suppressed_events_queue_and_nothing_runs():
    sim = ann(goal=[10, 50])
    sim.do("suppress_tasks", target="ann")
    sim.do("gunshot")
    sim.run(seconds=2)
    assert len(mind(sim, "ann").events) == 1
    assert sim.world.get(Bridge).passes == 0
    assert distance(sim, "ann", (10, 0)) < 0.2
    waiting = sim.fork()
    waiting.run(seconds=4)
    assert ignored(waiting) == ["suppressed"]
    sim.do("suppress_tasks", target="ann", on=False)
    sim.until("task.started", task="flee", within=1)


@pytest.mark.rule("E7")
def test_a_reaction_takes_as_long_at_any_timeslice():
    def reacts_at(think_hz):
        sim = ann(scene={"tuning": {"lod.near_think_hz": think_hz}})
        sim.run(seconds=3)
        sim.do("gunshot")
        return sim.until("task.started", task="flee", within=2).frame

    assert reacts_at(30) == reacts_at(0.5)


@attrs.define
class StepAside(Task):
    def start(self, agent):
        agent.delegate(Tree.MOVEMENT, MoveTo((14.0, 3.0)))

    def advance(self, agent):
        return agent.delegated_result or Wait()


@pytest.mark.rule("E6")
def test_two_tasks_of_one_priority_share_the_legs_and_both_finish():
    registry = Registry()
    registry.add(StepAside, StimulusKind("hey"), Response("hey", "step_aside", Tree.SECONDARY, 30))
    sim = ann(personality="dutiful", goal=[10, 20], scene={"registry": registry})
    sim.do("stimulus", kind="hey")
    sim.until("task.ended", task="step_aside", reason="arrived", within=15)
    sim.until("walk.arrived", within=30)


@pytest.mark.rule("E6")
def test_the_story_ends_every_task_that_it_starts():
    sim = ann(goal=[13, 0])
    sim.until("walk.arrived", within=10)
    sim.do("sit", target="ann", at=(14, 0))
    sim.until("seat.taken", within=10)
    sim.do("remove", target="ann")
    sim.step()
    ended = [record.fields["task"] for record in sim.journal.find("task.ended", entity="ann")]
    assert ended == tasks_started(sim, "ann") == ["stand", "walk_to", "stand", "sit"]
    assert len(sim.journal.find("seat.freed")) == 1


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (Response("alarm", "wacth"), "did you mean 'watch'"),
        (Response("alram", "phone"), "did you mean 'alarm'"),
        (Response("alarm", "walk_to"), "WalkTo needs 'goal'"),
    ],
)
def test_a_response_that_could_never_work_is_refused_at_the_start(response, message):
    registry = Registry()
    registry.add(response)
    with pytest.raises(InputError, match=message):
        sketch(registry=registry)


@pytest.mark.rule("D3")
def test_a_personality_survives_a_restore_in_which_registration_has_another_order():
    def registry(*personalities):
        made = Registry()
        made.add(*personalities)
        return made

    jumpy, placid = Personality("jumpy", fear=1.0), Personality("placid", calm=1.0)
    sim = ann(personality="jumpy", scene={"registry": registry(jumpy, placid)})
    restored = type(sim).restore(sim.snapshot(), registry=registry(placid, jumpy))
    restored.do("gunshot")
    restored.until("task.started", task="flee", within=2)
