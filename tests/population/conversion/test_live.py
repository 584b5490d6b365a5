"""Props that commands add to a sketch, where the player stands at the origin and faces north."""

import collections

import pytest

from population.conversion.verdict import BLOCKERS
from tests.scenes import actor, box, pose, sketch
from vw_runtime import Phase

PROP = "prop-1"
CLOSE, AHEAD, FAR_AHEAD, BEHIND = (0, -5), (0, 35), (0, 70), (0, -70)


def with_prop(at, *actors, real=False, **tables):
    sim = sketch(*actors, **tables)
    sim.do("add_prop", at=at)
    sim.run(seconds=0.2)
    if real and state(sim) != "real":
        sim.do("convert_prop", target=PROP, action="to_real")
        sim.step()
    return sim


def state(sim, name=PROP):
    return str(pose(sim, name)["representation"])


def entity(sim):
    return sim.world.find(sim.world.named(PROP))


def flag(name):
    return "flag_prop", {"target": PROP, "flag": name}


def verdicts(sim):
    return [(r.reason, r.fields["outcome"]) for r in sim.journal.find("prop.judged")]


# For each reason: where the prop is, what is asked for, and the command that gets in its way.
CAUSES = [
    ("data_missing", BEHIND, "to_real", ("set_assets", {"state": "missing", "archetype": "bench"})),
    ("changes_lifetime", BEHIND, "to_real", flag("changes_lifetime")),
    ("would_load", BEHIND, "to_real", ("set_assets", {"state": "on_disk", "model": 101})),
    ("not_in_memory", BEHIND, "to_real", ("set_assets", {"state": "loading", "model": 101})),
    ("unsafe_as_real", BEHIND, "to_real", flag("unsafe_as_real")),
    ("no_dummy", BEHIND, "to_dummy", flag("no_dummy")),
    ("invalid_group", BEHIND, "to_dummy", flag("invalid_group")),
    ("invalid_interior", BEHIND, "to_dummy", flag("invalid_interior")),
    ("pinned_real", BEHIND, "to_dummy", flag("pinned_real")),
    ("potentially_visible", (0, -35), "to_dummy", ("look", {"facing": 270})),
    ("needed_by_view", FAR_AHEAD, "to_dummy", ("set_view", {"view": "scope"})),
    ("needed_by_view", FAR_AHEAD, "to_dummy", ("set_view", {"view": "first_person"})),
    ("damaged_in_sight", FAR_AHEAD, "to_dummy", ("damage_prop", {"target": PROP})),
    ("needed_by_script", BEHIND, "to_dummy", flag("needed_by_script")),
    ("needed_by_script", BEHIND, "to_dummy", ("add_sphere", {"at": PROP, "radius_m": 2})),
    ("script_owned", BEHIND, "to_dummy", flag("script_owned")),
    ("procedural", BEHIND, "to_dummy", flag("procedural")),
    ("in_cutscene", BEHIND, "to_dummy", flag("in_cutscene")),
    ("network_denied", BEHIND, "to_dummy", flag("network_denied")),
    ("held_by_replay", BEHIND, "to_dummy", flag("held_by_replay")),
    ("carried", CLOSE, "to_dummy", ("carry_prop", {"target": PROP})),
    ("near_other_player", BEHIND, "to_dummy", ("add_player", {"name": "two", "at": (0, -60)})),
    ("temporary", BEHIND, "to_dummy", flag("temporary")),
    ("temporary", BEHIND, "to_real", flag("fragment")),
    ("put_off", BEHIND, "to_dummy", ("set_conversion", {"put_off": True})),
]


@pytest.mark.rule("R4")
@pytest.mark.parametrize(("reason", "at", "action", "cause"), CAUSES, ids=[c[0] for c in CAUSES])
def test_a_command_brings_about_each_blocker(reason, at, action, cause):
    sim = with_prop(at, real=action == "to_dummy")
    unhindered, before = sim.fork(), state(sim)
    sim.do(cause[0], **cause[1])
    for each in (sim, unhindered):
        each.do("convert_prop", target=PROP, action=action)
        each.step()
    assert verdicts(sim)[-1][0] == reason
    assert state(sim) == before != state(unhindered)


def test_those_commands_cover_every_blocker():
    assert {cause[0] for cause in CAUSES} == {blocker.reason for blocker in BLOCKERS}


@pytest.mark.rule("R4")
@pytest.mark.parametrize(("facing", "reason"), [(180, "near_other_player"), (0, "clear")])
def test_another_players_sight_of_a_prop_counts(facing, reason):
    players = [{"name": "one"}, {"name": "two", "at": [40, -70], "facing": facing}]
    sim = with_prop(BEHIND, real=True, player=players)
    sim.do("convert_prop", target=PROP, action="to_dummy")
    sim.step()
    assert verdicts(sim)[-1][0] == reason


@pytest.mark.rule("R4")
def test_a_prop_waits_to_be_real_while_someone_has_its_name():
    sim = with_prop(CLOSE, actor(PROP, 9, 9), trace=True)
    assert verdicts(sim) == [("changes_lifetime", "deferred")]
    sim.do("remove", target=PROP)
    assert sim.until("prop.converted", within=2).entity == PROP


@pytest.mark.rule("R2", "R3", "R4")
def test_a_deferred_request_stands_against_a_second_and_is_retried():
    sim = with_prop(BEHIND, synctest=True)
    sim.do("set_assets", state="loading", archetype="bench")
    sim.do("convert_prop", target=PROP, action="to_real")
    sim.do("convert_prop", target=PROP, action="to_real")
    sim.run(seconds=0.5)
    sim.do("set_assets", state="loaded", archetype="bench")
    converted = sim.until("prop.converted", within=0.5)
    assert [why for why, _ in verdicts(sim)] == ["not_in_memory", "already_pending", "clear"]
    first, _, allowed = sim.journal.find("prop.judged")
    assert converted.fields["serial"] == first.fields["serial"]
    assert (converted.cause, allowed.cause) == (allowed.id, first.id)


@pytest.mark.rule("R4")
def test_a_refused_request_is_not_retried():
    sim = with_prop(BEHIND)
    sim.do("flag_prop", target=PROP, flag="unsafe_as_real")
    sim.do("convert_prop", target=PROP, action="to_real")
    sim.do("flag_prop", target=PROP, flag="unsafe_as_real", on=False)
    sim.run(seconds=1)
    assert (verdicts(sim), state(sim)) == ([("unsafe_as_real", "refused")], "dummy")


@pytest.mark.rule("R2")
def test_a_resolution_with_an_outdated_serial_is_dropped():
    sim = with_prop(BEHIND)
    sim.do("convert_prop", target=PROP, action="to_real")
    sim.do("cancel_conversion", target=PROP)
    sim.do("convert_prop", target=PROP, action="to_real")
    sim.step()
    (dropped,) = sim.journal.find("prop.resolution_dropped")
    (converted,) = sim.journal.find("prop.converted")
    assert converted.fields["serial"] == dropped.fields["serial"] + 1


@pytest.mark.rule("R5")
@pytest.mark.parametrize(
    ("at", "buildings", "reasons"),
    [
        (CLOSE, [], ["near"]),
        (AHEAD, [], ["potentially_visible"]),
        (AHEAD, [box(-9, 20, 9, 25)], []),
        (FAR_AHEAD, [], []),
    ],
)
def test_a_prop_is_real_when_near_or_visible_and_a_dummy_afterwards(at, buildings, reasons):
    sim = with_prop(at, buildings=buildings)
    sim.run(seconds=3)
    assert [record.reason for record in sim.journal.find("prop.converted")] == reasons
    sim.do("teleport", to=(90, -90))
    sim.run(seconds=3)
    assert (state(sim), entity(sim)) == ("dummy", None)


@pytest.mark.rule("R5")
def test_a_script_can_move_the_conversion_centre():
    sim = with_prop(BEHIND)
    sim.do("set_scene", conversion_centre=BEHIND)
    assert sim.until("prop.converted", within=1).reason == "near"


@pytest.mark.rule("R5")
def test_the_nearest_become_real_first_and_the_farthest_dummies_within_separate_budgets():
    tuning = {"conversion.to_real_per_cycle": 3, "conversion.to_dummy_per_cycle": 2}
    sim = sketch(tuning={**tuning, "conversion.linger_s": 0})
    sim.step()
    for metres in range(9, 0, -1):
        sim.do("add_prop", at=(metres, 0))
    sim.run(seconds=1)
    sim.do("teleport", to=(-35, 0))
    sim.run(seconds=1)
    for after, order, budget in (("real", range(9, 0, -1), 3), ("dummy", range(1, 10), 2)):
        records = sim.journal.find("prop.converted", after=after)
        assert [record.entity for record in records] == [f"prop-{number}" for number in order]
        assert max(collections.Counter(record.frame for record in records).values()) == budget


@pytest.mark.rule("R5")
@pytest.mark.parametrize(("key", "real"), [("scan_per_cycle", [2, 4, 5]), ("most_real", [2, 2, 2])])
def test_the_scan_and_the_number_of_real_props_are_bounded(key, real):
    sim = sketch(tuning={f"conversion.{key}": 2})
    sim.step()
    for metres in range(5):
        sim.do("add_prop", at=(metres, 0))
    for count in real:
        sim.run(seconds=0.2)
        assert len(sim.journal.find("prop.converted")) == count


@pytest.mark.rule("R5")
@pytest.mark.parametrize("trace", [False, True])
def test_the_schedulers_refusals_are_only_in_the_trace(trace):
    sim = with_prop(CLOSE, trace=trace)
    sim.do("flag_prop", target=PROP, flag="pinned_real")
    sim.do("teleport", to=(90, 90))
    sim.run(seconds=3)
    refusals = sim.journal.find("prop.judged", reason="pinned_real")
    assert {record.id for record in refusals} == ({None} if trace else set())
    assert state(sim) == "real"


@pytest.mark.rule("R1")
@pytest.mark.parametrize(("at", "updates"), [(CLOSE, 30), (AHEAD, 5)])
def test_a_struck_prop_rattles_on_its_timeslice_then_leaves_the_control_bucket(at, updates):
    sim = with_prop(at)
    sim.do("damage_prop", target=PROP)
    sim.step()
    seen = {entity(sim).rattling_s}
    for _ in range(30):
        sim.step()
        seen.add(entity(sim).rattling_s)
    assert (len(seen) - 1, min(seen)) == (updates, pytest.approx(1.0))
    assert sim.world.phases(entity(sim).handle) == Phase.CONTROL
    sim.run(seconds=1.5)
    assert sim.world.phases(entity(sim).handle) == Phase.NONE


@pytest.mark.rule("R1")
def test_a_dummys_phase_flags_are_its_own():
    sim = with_prop(BEHIND)
    sim.do("draw_dummy", target=PROP, on=False)
    for action, drawn in (("to_real", True), ("to_dummy", False)):
        sim.do("convert_prop", target=PROP, action=action)
        sim.step()
        assert (PROP in sim.poses()["name"]) == drawn


def test_a_carried_prop_follows_the_player_and_stays_where_it_is_put_down():
    sim = with_prop(CLOSE, synctest=True)
    sim.do("carry_prop", target=PROP)
    sim.do("teleport", to=(10, 0))
    sim.run(seconds=0.1)
    sim.do("carry_prop", target=PROP, on=False)
    sim.do("teleport", to=(20, 0))
    sim.run(seconds=0.1)
    assert pose(sim, PROP)[["x", "y"]].item() == (10, 0)


@pytest.mark.parametrize("at", [CLOSE, BEHIND])
def test_a_removed_prop_is_gone_for_good(at):
    sim = with_prop(at, synctest=True)
    sim.do("remove", target=PROP)
    sim.do("damage_prop", target=PROP)
    sim.run(seconds=0.3)
    assert (sim.poses()["name"].tolist(), entity(sim)) == (["player"], None)
    assert [record.reason for record in sim.journal.find("command.refused")] == ["not_a_prop"]


def test_removing_a_real_props_entity_through_the_world_removes_the_prop():
    sim = with_prop(CLOSE)
    sim.world.remove(entity(sim).handle)
    sim.run(seconds=0.3)
    assert sim.poses()["name"].tolist() == ["player"]
