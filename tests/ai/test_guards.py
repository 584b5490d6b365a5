import math
from datetime import datetime

import pytest

from ai import StimulusKind, Threat
from ai.alert.wariness import Suspicions
from tests.scenes import actor, box, distance, place, sketch, tasks_started
from vw_runtime import InputError, Registry
from vw_runtime.entities.people import Activity
from vw_runtime.motion.bodies import Bodies

SEEDS = range(20)
YARD = box(-60, -60, 60, 60)
WALL = box(4, -10, 6, 10)
NIGHT = datetime(2026, 12, 10, 1)


def guard(name="gus", x=10, y=0, facing=180, **more):
    """By default he faces the player, who is at the origin."""
    return actor(name, x, y, **{"archetype": "guard", "facing": facing, **more})


def yard(*actors, **tables):
    return sketch(*(actors or [guard()]), **{"walkable": YARD, **tables})


def climbs(sim, name="gus"):
    return [(r.fields["to"], r.reason) for r in sim.journal.find("alert.changed", entity=name)]


def cell(sim, column, name="gus"):
    bodies = sim.world.get(Bodies)
    return getattr(bodies.cells, column)[bodies.row_of[name]]


def investigators(sim):
    return [record.entity for record in sim.journal.find("investigation.begun")]


def reasons(sim, event, name="gus"):
    return [record.reason for record in sim.journal.find(event, entity=name)]


@pytest.mark.rule("V7")
def test_a_noise_draws_a_guard_off_his_round_and_he_goes_back_to_it():
    sim = yard(guard(personality="stoic"))
    sim.do("patrol", target="gus", route=[[10, 6], [10, -6]])
    sim.do("noise", at=[18, 0])
    assert sim.until("alert.changed", within=2).fields["value"] == 24
    sim.until("investigation.ended", reason="nothing_found", within=15)
    assert 1.8 < distance(sim, "gus", (18, 0)) <= 2.2
    stops = [sim.until("walk.arrived", within=20).fields["y"] for _ in range(2)]
    assert stops == [6, -6]
    assert tasks_started(sim, "gus") == ["stand", "patrol", "investigate", "patrol"]
    assert climbs(sim) == [("curious", "hearing"), ("idle", "calmed")]
    assert "the command noise was given" in str(sim.why("gus", event="investigate"))


@pytest.mark.rule("V7")
def test_the_alert_go_nearer_and_a_sentry_returns_to_his_post():
    sim = yard(guard(facing=90))
    sim.do("gunshot", at=[18, 0])
    sim.until("investigation.ended", within=12)
    assert distance(sim, "gus", (18, 0)) <= 1.2
    sim.until("task.ended", task="return_to_post", reason="arrived", within=12)
    assert distance(sim, "gus", (10, 0)) < 0.3
    assert cell(sim, "facing_y") == pytest.approx(1)
    sim.run(25)
    assert [to for to, _ in climbs(sim)] == ["alert", "curious", "idle"]
    assert not sim.world.get(Suspicions).of


@pytest.mark.rule("V7")
def test_a_guard_gives_up_on_a_place_that_is_too_far_or_cannot_be_reached():
    far = yard(tuning={"guard.give_up_s": 3})
    far.do("tip_off", target="gus", about=[50, 50])
    assert far.until("alert.changed", reason="ally", within=1).fields["value"] == 48
    assert far.until("investigation.ended", within=4).reason == "timed_out"
    beyond = yard()
    beyond.do("tip_off", target="gus", about=[90, 0])
    assert beyond.until("investigation.ended", within=6).reason == "unreachable"


@pytest.mark.rule("V6")
def test_small_threats_add_up_but_nobody_fights_without_a_target():
    sim = yard()
    for _ in range(5):
        sim.do("noise", at=[20, 0])
        sim.run(0.3)
    sim.run(1.5)
    assert climbs(sim) == [("curious", "hearing"), ("alert", "hearing")]
    assert sim.why_not("gus", "hostile").verdict == "no_target"


@pytest.mark.rule("V7")
def test_combat_cools_when_the_target_is_lost_and_nobody_knows_where_they_went():
    def track(hideout):
        sim = yard(buildings=[box(-40, -30, -36, 30)])
        sim.do("attack", victim="gus", damage=0)
        sim.run(0.5)
        sim.do("teleport", to=hideout)
        left = sim.until("combat.left", within=10)
        assert (left.reason, left.fields["value"]) == ("quiet", pytest.approx(8, abs=0.2))
        assert not sim.journal.find("investigation.begun")
        sim.until("investigation.ended", within=10)
        return climbs(sim)[:2], place(sim, "gus")

    assert track([-45, 5]) == track([-50, -10])
    assert track([-45, 5])[0] == [("hostile", "damage"), ("alert", "quiet")]


def test_a_guard_runs_down_a_suspect_and_subdues_them():
    sim = yard(guard(archetype="elite_guard"))
    sim.do("mark_suspect")
    sim.do("walk_to", to=[-50, 0], speed=2.5)
    assert sim.until("combat.left", within=25).reason == "target_down"
    assert [r.fields["by"] for r in sim.journal.find("person.knocked_out")] == ["gus"]
    assert climbs(sim)[:3] == [("curious", "sight"), ("alert", "sight"), ("hostile", "sight")]


def test_only_those_inside_a_restricted_area_are_trespassers():
    sim = yard(guard(), guard("ally", 0, 20, 90))
    sim.do("restrict_area", at=[0, 20], radius_m=19)
    sim.run(1)
    assert not sim.journal.find("person.sighted")
    sim.do("teleport", to=[0, 2])
    seen = sim.until("person.sighted", entity="gus", reason="trespasser", within=1)
    alert = sim.until("alert.changed", to="alert", within=3)
    assert alert.time - seen.time == pytest.approx(50 / 34, abs=0.2)


def test_a_guard_who_is_hurt_or_finds_a_body_is_alert():
    sim = yard(guard(), guard("tom", -50, 50, 90), actor("ann", -15, 0))
    sim.do("kill", target="ann")
    sim.do("hurt", target="tom", damage=0.1)
    sim.run(3)
    assert (climbs(sim), reasons(sim, "person.sighted")) == ([("alert", "sight")], ["body"])
    assert climbs(sim, "tom") == [("alert", "damage")]
    assert sim.journal.find("alert.changed", entity="tom")[0].fields["value"] == 65
    assert cell(sim, "activity") == Activity.INVESTIGATE


def test_a_guard_who_is_knocked_out_looks_into_it_on_waking_and_then_resumes_his_round():
    sim = yard(guard(facing=0), tuning={"harm.unconscious_s": 12})
    sim.do("patrol", target="gus", route=[[20, 0], [30, 0]])
    sim.do("attack", victim="gus", damage=0.8)
    sim.step()
    sim.do("teleport", to=[-59, -59])
    sim.until("person.got_up", within=16)
    sim.until("investigation.begun", within=2)
    sim.until("task.started", task="patrol", within=12)
    assert not sim.journal.find("reinforcements.called")


def test_a_knock_out_ends_a_fight_between_guards_for_good():
    sim = yard(guard(), guard("cop", 8, 0, 0, archetype="police"), tuning={"harm.unconscious_s": 4})
    sim.do("attack", victim="gus", by="cop")
    sim.run(50)
    assert len(sim.journal.find("person.knocked_out")) == 1
    assert sorted(r.reason for r in sim.journal.find("combat.left")) == ["target_down", "went_down"]
    assert not sim.world.get(Suspicions).of


def test_guards_who_see_an_attack_turn_on_the_attacker():
    sim = yard(guard(), guard("tom", -55, 0, 180), actor("ann", 0, 1))
    sim.do("attack", victim="ann")
    sim.run(2)
    assert climbs(sim) == [("hostile", "sight")]
    assert climbs(sim, "ann") == [("alert", "damage")]
    assert not climbs(sim, "tom")


@pytest.mark.rule("V8")
def test_allies_in_range_take_the_level_the_place_and_the_target():
    near, far = guard("near", 10, 39, 90), guard("far", 10, -41, 270)
    sim = yard(guard(), near, far, guard("cop", 20, 0, 0, archetype="police"))
    sim.do("attack", victim="gus", damage=0)
    told = sim.until("alert.changed", entity="near", within=1)
    assert [told.fields[part] for part in ("to", "target", "x", "y")] == ["hostile", "player", 0, 0]
    sim.run(1)
    assert not climbs(sim, "far") + climbs(sim, "cop")
    assert not sim.journal.find("word.received", entity="gus")
    assert sim.why_not("far", "word.received", at=0.1).verdict == "too_far"


@pytest.mark.rule("V8")
def test_a_guard_does_not_call_again_until_his_cooldown_is_over():
    sim = yard(guard(x=55, facing=0), tuning={"alert.quiet_s": 1, "alert.call_cooldown_s": 3})
    for _ in range(3):
        sim.do("attack", victim="gus", damage=0)
        sim.run(1.6)
    assert len(sim.journal.find("combat.entered")) == 3
    assert len(sim.journal.find("reinforcements.called")) == 2
    assert reasons(sim, "reinforcements.withheld") == ["cooling_down"]


@pytest.mark.rule("V8")
def test_a_ring_of_fifty_guards_who_call_each_other_settles():
    spots = [
        (25 * math.cos(n * math.tau / 50), 25 * math.sin(n * math.tau / 50)) for n in range(50)
    ]
    ring = [guard(f"g{n}", x, y, n * 7.2) for n, (x, y) in enumerate(spots)]
    sim = yard(
        *ring, tuning={"alert.call_cooldown_s": 0, "alert.call_radius_m": 10, "world.hz": 10}
    )
    sim.do("attack", victim="g0", damage=0)
    sim.step()
    sim.do("teleport", to=[500, 500])
    sim.run(70)
    for event in ("combat.entered", "reinforcements.called", "combat.left"):
        assert sorted(r.entity for r in sim.journal.find(event)) == sorted(g["name"] for g in ring)
    assert not sim.world.get(Suspicions).of
    assert all(cell(sim, "activity", g["name"]) == Activity.STAND for g in ring)
    assert max(distance(sim, g["name"], g["at"]) for g in ring) < 1


@pytest.mark.rule("V9")
@pytest.mark.parametrize(("urgency", "rung"), [(0.8, "alert"), (0.7, "curious")])
def test_a_shout_reaches_eighty_metres_and_an_urgent_one_alerts_even_a_civilian(urgency, rung):
    sim = sketch(actor("ann", 80, 0), guard(x=-81))
    sim.do("shout", urgency=urgency)
    sim.run(0.2)
    assert (climbs(sim, "ann"), climbs(sim)) == ([(rung, "ally")], [])
    assert sim.why_not("gus", "alert.changed").verdict == "too_far"


def test_a_lookout_shouts_what_he_sees_and_guards_go_there():
    sim = yard(guard("kit", archetype="lookout"), guard(x=55, facing=0))
    sim.do("mark_suspect")
    begun = sim.until("investigation.begun", entity="gus", within=2)
    assert (begun.reason, begun.fields["x"]) == ("ally", 0)
    sim.run(2)
    assert reasons(sim, "reinforcements.withheld", "kit") == ["may_not_call"]
    assert len(sim.journal.find("warning.shouted")) == 1


@pytest.mark.rule("V5")
@pytest.mark.parametrize("command", ["mark_suspect", "gunshot"])
def test_time_to_alert_depends_on_neither_the_tick_rate_nor_the_timeslice(command):
    def time_to_alert(hz, think_hz):
        slices = dict.fromkeys(("lod.near_think_hz", "lod.distant_think_hz"), think_hz)
        sim = yard(guard(x=20), tuning={"world.hz": hz, **slices})
        sim.run(0.9)
        sim.run(0.1 - sim.world.dt)
        sim.do(command)
        sim.until("alert.changed", to="alert", within=5)
        return sim.time

    times = [time_to_alert(hz, think_hz) for hz in (30, 60) for think_hz in (1, 5, 30)]
    assert max(times) - min(times) <= 1 / 30


def test_a_wall_hides_and_muffles_and_a_turned_back_only_hides():
    walled, turned = guard("walled", 22, 0), guard("turned", 0, 22, 90)
    for seed in SEEDS:
        sim = yard(guard(x=-22, facing=0), walled, turned, buildings=[WALL], seed=seed)
        sim.do("mark_suspect")
        sim.run(0.8)
        assert investigators(sim) == ["gus"]
        sim.do("mark_suspect", on=False)
        sim.do("noise")
        sim.run(1.3)
        assert investigators(sim) == ["gus", "turned"]
    assert sim.why_not("walled", "investigate", at=0.7).verdict == "occluded"
    assert sim.why_not("turned", "investigate", at=0.7).verdict == "outside_cone"
    assert sim.why_not("walled", "investigate").verdict == "muffled"


def test_in_the_dark_only_a_guard_who_is_close_sees():
    for seed in SEEDS:
        sim = yard(guard(x=-22, facing=0), guard("close", 4, 0), start=NIGHT, seed=seed)
        sim.do("mark_suspect")
        sim.run(0.8)
        assert investigators(sim) == ["close"]
    assert sim.why_not("gus", "investigate").verdict == "too_dark"


def test_a_police_officer_with_no_brain_climbs_the_ladder_and_is_given_one():
    sim = sketch(guard("cop", 90, 0, archetype="police"))
    sim.do("release", target="cop")
    sim.run(3)
    assert sim.world.find(sim.world.named("cop")).brain is None
    sim.do("gunshot", at=[95, 0])
    assert sim.until("lod.changed", entity="cop", within=3).reason == "mid_interaction"
    sim.until("investigation.ended", reason="nothing_found", within=10)


def test_a_stimulus_of_your_own_alerts_guards_if_it_has_a_threat():
    registry = Registry()
    registry.add(StimulusKind("glass"), Threat("glass", weight=3.0), StimulusKind("birdsong"))
    sim = yard(registry=registry)
    sim.do("stimulus", kind="birdsong", at=[12, 0])
    sim.run(1.5)
    assert not climbs(sim)
    sim.do("stimulus", kind="glass", at=[12, 0])
    sim.run(1.5)
    assert climbs(sim) == [("alert", "hearing")]


@pytest.mark.rule("V10")
def test_a_host_can_subscribe_to_what_minds_do():
    sim = yard(guard(), actor("ann", 0, 20, personality="timid"), actor("bob", -50, 50))
    heard = set()
    sim.journal.subscribe(lambda record: heard.add(record.fields.get("task", record.event)))
    sim.do("sit", target="bob", at=[-50, 51])
    sim.do("walk_to", to=[1, 0])
    sim.do("gunshot")
    sim.do("mark_suspect")
    sim.run(12)
    assert heard >= {
        *("alert.changed", "combat.entered", "combat.left", "reinforcements.called"),
        *("investigation.begun", "investigation.ended", "flee", "walk.arrived", "seat.taken"),
        "bark.spoken",
    }


@pytest.mark.parametrize(
    ("command", "arguments", "reason"),
    [
        ("attack", {"victim": "player"}, "same_person"),
        ("mark_suspect", {"on": False}, "not_a_suspect"),
        ("open_area", {"at": [0, 0]}, "not_restricted"),
        ("tip_off", {"target": "player", "about": [0, 0]}, "is_a_player"),
    ],
)
def test_a_command_that_makes_no_sense_is_refused(command, arguments, reason):
    sim = yard()
    sim.do(command, **arguments)
    assert sim.until("command.refused", within=1).reason == reason


def test_a_round_needs_two_stops_and_leaves_out_one_that_cannot_be_reached():
    sim = yard()
    with pytest.raises(InputError, match="route"):
        sim.do("patrol", target="gus", route=[[0, 5]])
    sim.do("patrol", target="gus", route=[[200, 0], [12, 0]])
    sim.until("patrol.skipped", within=1)
    assert sim.until("walk.arrived", within=9).fields["x"] == 12
