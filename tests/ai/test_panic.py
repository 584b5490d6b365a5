import collections

import pytest

from tests.scenes import actor, box, distance, people, simulate, sketch, tasks_started

pytestmark = pytest.mark.rule("V11")


def frightened(x, y=0, *, by="gunshot", personality="timid", **scene):
    sim = sketch(actor("ann", x, y, personality=personality), trace=True, **scene)
    sim.do("stimulus", kind=by, at=(0, 0))
    sim.run(seconds=2)
    return sim


def perceived(sim):
    return [record.fields for record in sim.journal.find("event.perceived", entity="ann")]


def test_at_25_m_intensity_is_a_half_and_the_timid_flee_away_from_the_source():
    sim = frightened(25)
    assert perceived(sim)[0]["intensity"] == 0.5
    assert tasks_started(sim, "ann")[:2] == ["stand", "flee"]
    sim.run(seconds=5)
    assert distance(sim, "ann", (0, 0)) > 38


def test_at_50_m_people_only_startle():
    assert tasks_started(frightened(50), "ann") == ["stand", "startle"]


def test_fleeing_begins_at_an_intensity_of_a_quarter():
    assert "flee" in tasks_started(frightened(37.5), "ann")
    assert "flee" not in tasks_started(frightened(37.6), "ann")


def test_at_51_m_nothing_is_perceived_and_the_trace_says_why():
    sim = frightened(51)
    assert perceived(sim) == []
    assert sim.journal.find("event.missed", entity="ann")[0].reason == "too_far"


def test_even_a_stoic_at_80_m_flees_an_explosion():
    assert "flee" in tasks_started(frightened(80, by="explosion", personality="stoic"), "ann")


def test_behind_a_building_30_m_is_safe():
    sim = frightened(30, buildings=[box(10, -5, 15, 5)])
    assert perceived(sim) == []
    assert sim.journal.find("event.missed", entity="ann")[0].reason == "occluded"


@pytest.mark.parametrize(
    ("kind", "radius_m"),
    [("gunshot", 50), ("crash", 57.5), ("alarm", 62.5), ("monster", 75), ("explosion", 85)],
)
def test_each_kind_has_its_own_radius(kind, radius_m):
    assert perceived(frightened(10, by=kind))[0]["radius_m"] == radius_m


def test_indoors_the_radius_shrinks_further():
    sim = sketch(actor("ann", 0, 5), buildings=[box(10, -5, 15, 5)])
    sim.do("teleport", target="ann", to=(12, 0))
    sim.do("gunshot", at=(0, 0))
    sim.step()
    assert perceived(sim)[0]["radius_m"] == pytest.approx(50 * 0.55 * 0.8)


def test_a_latecomer_meets_a_radius_that_has_shrunk_with_age_and_meets_it_once():
    sim = frightened(90, personality="stoic")
    sim.run(seconds=28)
    sim.do("teleport", target="ann", to=(5, 0))
    sim.run(seconds=5)
    assert [fields["radius_m"] for fields in perceived(sim)] == [pytest.approx(25, abs=0.5)]


@pytest.mark.rule("E3", "L5")
def test_one_shot_in_a_crowd_gets_varied_responses_spread_over_time_in_every_tier():
    sim = simulate(seed=1, tuning={"lod.near_budget": 15, "lod.mid_budget": 15})
    sim.run(seconds=1)
    tiers = dict(sim.poses()[["name", "tier"]].tolist())
    sim.do("gunshot")
    sim.run(seconds=2)
    responses = sim.journal.find("task.started", reason="gunshot")
    tasks = collections.Counter(record.fields["task"] for record in responses)
    assert min(tasks["flee"], tasks["watch"], tasks["startle"]) >= 3
    assert len(sim.journal.find("event.ignored", reason="by_choice")) >= 3
    assert len({record.frame for record in responses}) > 15
    fled = [record.entity for record in responses if record.fields["task"] == "flee"]
    assert {tiers[name] for name in fled} == {"near", "mid", "far"}


def test_every_flight_ends_once_and_on_time_whatever_tiers_it_passes_through():
    only_witnesses = {
        "panic.sweep_every_s": 1000,
        "social.enabled": False,
        "urge.keep_away.weight": 0,
        "profile.urban.police_share": 0,  # They would go back to investigate.
    }
    sim = simulate(seed=2, tuning={**only_witnesses, "transit.most_agents": 0})
    sim.run(seconds=1)
    sim.do("explosion")
    sim.run(seconds=23)
    began = {r.entity: r.time for r in sim.journal.find("task.started", task="flee")}
    ended = sim.journal.find("task.ended", task="flee")
    assert sorted(record.entity for record in ended) == sorted(began)
    assert all(8.4 <= record.time - began[record.entity] <= 19.7 for record in ended)
    assert began.keys() & {r.entity for r in sim.journal.find("lod.changed", was="near")}
    stories = {tuple(tasks_started(sim, name)) for name in began}
    assert stories == {
        ("wander", "flee", "wander"),
        ("rest", "flee", "wander"),
        ("errand", "flee", "errand"),
    }
    pastimes = {"walk_to", "sit", "queue", "buy", "smoke", "watch"}
    public = [each for each in people(sim) if not each["name"].startswith("officer-")]
    assert {each["activity"] for each in public} - pastimes == {"stand", "wander", "rest", "errand"}


def test_a_later_stimulus_does_not_hide_an_earlier_one():
    sim = frightened(95, by="explosion", personality="stoic")
    sim.do("gunshot", at=(99, 0))
    sim.run(seconds=1)
    sim.do("teleport", target="ann", to=(20, 0))
    sim.run(seconds=1)
    assert [fields["stimulus"] for fields in perceived(sim)] == ["gunshot", "explosion"]
