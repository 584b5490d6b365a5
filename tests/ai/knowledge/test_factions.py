import math

import pytest

import ai
from ai.knowledge.channels import Messages, Recipient, send
from ai.knowledge.description import Description, Trait, match
from ai.knowledge.factions import Factions, Tip
from ai.knowledge.signature import signature_of
from tests.scenes import actor, sketch
from tests.vehicles.scenes import causes, refusal
from vw_runtime import InputError, Registry
from vw_runtime.entities.people import remove_person
from vw_runtime.motion.bodies import Bodies
from vw_runtime.navigation.answers import Position


def scene(**tables):
    people = (actor("ann", 3, 0, personality="stoic"), actor("bob", 0, 3, personality="stoic"))
    return sketch(*people, **tables)


def tip(subject=None, at=(0, 0), confidence=1.0, about=None, seen_frame=None, **traits):
    description = Description(Trait(key, value) for key, value in traits.items())
    return Tip(subject, description, Position(*at), confidence, about, seen_frame=seen_frame)


def tell(sim, word, channel="direct", by="ann", faction="gang"):
    return send(sim.world, by, faction, channel, word, None)


def factions(sim):
    return sim.world.get(Factions)


def believed(sim, faction="gang"):
    return factions(sim).entries(faction)


def reasons(sim, event):
    return [record.reason for record in sim.journal.find(event)]


@pytest.mark.rule("K3")
def test_an_entry_holds_what_was_said_and_outlives_the_witness():
    sim = scene(player={"traits": {"coat": "red"}}, synctest=True)
    sim.do("send_word", by="ann", faction="gang", channel="direct", named=True, confidence=0.8)
    sim.do("remove", target="ann")
    sim.step()
    (entry,), (arrival,) = believed(sim), sim.journal.find("tip.arrived", entity="ann")
    assert (entry.subject, entry.source, entry.confidence) == ("player", "ann", 0.8)
    assert (entry.at, entry.record) == (Position(0, 0), arrival.id)
    assert entry.description == signature_of(sim.world, sim.world.get(Bodies).row_of["player"])
    assert causes(sim, arrival) == ["tip.sent", "send_word"]
    assert believed(sim, "guards") == []


@pytest.mark.rule("K3")
def test_tips_merge_per_person_and_list_strongest_first():
    sim = scene()
    tell(sim, tip("cy", (1, 1), 0.6, coat="red", hat="felt"))
    tell(sim, tip("di", (2, 2), 0.7, coat="red"))
    assert [entry.subject for entry in believed(sim)] == ["di", "cy"]
    tell(sim, tip("cy", (5, 5), 0.9, coat="blue", hair="fair"), by="bob")
    tell(sim, tip("di", (6, 6), 0.2))
    cy, di = believed(sim)
    assert (cy.id, cy.at, cy.confidence, cy.source) == (1, Position(5, 5), 0.9, "bob")
    assert cy.description.as_dict() == {"coat": "blue", "hair": "fair", "hat": "felt"}
    assert (di.at, di.confidence, str(di.description)) == (Position(6, 6), 0.7, "red coat")


@pytest.mark.rule("K3")
def test_a_stranger_is_known_by_the_matter_or_else_by_the_description():
    sim = scene()
    tell(sim, tip(coat="red"))
    tell(sim, tip(coat="blue"))
    tell(sim, tip("cy", coat="red"))
    tell(sim, tip(about="theft", coat="red"))
    tell(sim, tip(about="theft", hat="felt"))
    assert reasons(sim, "tip.arrived") == ["new", "new", "same_description", "new", "same_matter"]
    assert [(entry.subject, str(entry.description)) for entry in believed(sim)] == [
        *(("cy", "red coat"), (None, "blue coat"), (None, "red coat, felt hat"))
    ]


@pytest.mark.rule("K3")
def test_two_matters_become_one_entry_when_they_prove_to_be_one_person():
    sim = scene()
    tell(sim, tip("cy", about="theft", coat="red"))
    tell(sim, tip(about="murder", hat="felt"))
    tell(sim, tip("cy", about="murder"))
    tell(sim, tip(at=(9, 9), about="murder"))
    (entry,) = believed(sim.fork())
    assert factions(sim).entry(1) == factions(sim).entry(2) == entry
    assert (str(entry.description), entry.at) == ("red coat, felt hat", Position(9, 9))
    assert entry.is_about("theft")


@pytest.mark.rule("K3")
def test_late_word_of_an_old_sight_does_not_undo_a_newer_one():
    sim = scene()
    sim.run(seconds=0.2)
    tell(sim, tip("cy", (9, 9), coat="blue"), by="bob")
    tell(sim, tip("cy", (1, 1), seen_frame=1, coat="red", hat="felt"))
    (entry,) = believed(sim)
    assert (entry.at, entry.source) == (Position(9, 9), "bob")
    assert str(entry.description) == "blue coat, felt hat"


@pytest.mark.rule("K3")
def test_entries_fade_unless_refreshed_and_are_dropped_below_a_threshold():
    sim = scene(tuning={"knowledge.half_life_s": 1.0})
    tell(sim, tip("cy", confidence=0.3))
    tell(sim, tip("di", confidence=0.3))
    sim.run(seconds=2)
    assert [entry.confidence for entry in believed(sim)] == pytest.approx([0.075, 0.075])
    tell(sim, tip("di", confidence=0.3))
    dropped = sim.until("belief.dropped", within=1.1)
    assert (dropped.entity, dropped.reason, dropped.fields["limit"]) == ("cy", "faded", 0.05)
    assert [(e.subject, e.confidence) for e in believed(sim)] == [("di", pytest.approx(0.15))]


@pytest.mark.rule("K3")
def test_a_faction_forgets_one_entry_or_all_on_request():
    sim = scene()
    for name in ("cy", "bob", "di", "ed"):
        tell(sim, tip(name))
    tell(sim, tip("cy"), faction="townsfolk")
    sim.do("forget", faction="gang", entry=1)
    sim.do("forget", faction="gang", subject="bob")
    sim.step()
    assert [entry.subject for entry in believed(sim)] == ["di", "ed"]
    assert refusal(sim, "forget", faction="gang", subject="bob") == "nothing_known"
    assert refusal(sim, "forget", faction="gang", entry=5) == "nothing_known"
    sim.do("forget", faction="gang")
    sim.step()
    assert (len(believed(sim)), len(believed(sim, "townsfolk"))) == (0, 1)
    assert reasons(sim, "belief.dropped") == ["asked"] * 4


@pytest.mark.rule("K2")
def test_a_faction_gives_its_best_fit_above_a_minimum():
    sim = scene()
    tell(sim, tip("cy", coat="red"))
    tell(sim, tip("di", confidence=0.5, coat="red", hat="felt"))
    tell(sim, tip("ed", coat="blue", hat="cloth"))

    def best(minimum, **traits):
        fit = factions(sim).best_fit("gang", tip(**traits).description, minimum)
        return fit and (fit.entry.subject, fit.match.score, fit.match.shared)

    assert best(0.5, coat="red", hat="felt") == ("di", 1.0, 2)
    assert best(0.5, coat="red", hat="cloth") == ("cy", 1.0, 1)
    assert best(0.2, coat="green", hat="cloth") == ("ed", 0.25, 2)
    assert best(0.25, coat="green", hat="cloth") is None
    assert best(0.0, scar="long") is None


@pytest.mark.rule("K4")
@pytest.mark.parametrize(
    ("channel", "delay_s", "error_m", "kept", "confidence"),
    [
        ("direct", 0, 0, 20, 1),
        ("shout", 0.5, 3, 15, 0.85),
        ("radio", 2, 6, 13, 0.75),
        ("in_person", 8, 15, 9, 0.6),
    ],
)
def test_a_channel_delays_blurs_and_weakens_word(channel, delay_s, error_m, kept, confidence):
    sim, traits = scene(), [Trait(f"key{n}", "value", 1 - n / 20) for n in range(20)]
    word = Tip("cy", Description(traits[::-1]), Position(10, 20), 0.8)
    sent = [tell(sim, word, channel, by=f"voice{n}") for n in range(100)]
    errors = [math.hypot(each.tip.at.x - 10, each.tip.at.y - 20) for each in sent]
    assert 0.95 * error_m <= max(errors) <= error_m
    assert min(errors) <= 0.3 * error_m
    while not believed(sim):
        sim.step()
    (entry,), arrival = believed(sim), sim.journal.find("tip.arrived")[0]
    assert arrival.time == pytest.approx(delay_s)
    assert entry.description.traits == tuple(traits[:kept])
    assert (entry.at, entry.confidence) == (sent[-1].tip.at, pytest.approx(0.8 * confidence))


@pytest.mark.rule("K4")
def test_one_trait_always_gets_through():
    sim = scene(tuning={"channel.shout.traits_lost": 1.0})
    assert len(tell(sim, tip(coat="red"), "in_person").tip.description) == 1
    assert len(tell(sim, tip(coat="red", hat="felt"), "shout").tip.description) == 1
    assert len(tell(sim, tip(), "shout").tip.description) == 0


@pytest.mark.rule("K5")
@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("silence", "command"),
        ("knock_out", "knocked_out"),
        ("kill", "killed"),
        ("remove", "removed"),
    ],
)
def test_silencing_cancels_all_of_one_senders_word_up_to_the_last_frame(command, reason):
    sim = scene()
    due = tell(sim, tip("cy"), "shout").due_frame
    tell(sim, tip("di"), "radio", faction="townsfolk")
    tell(sim, tip("ed"), "shout", by="bob")
    while sim.frame < due - 1:
        sim.step()
    late, sim = sim.fork(), sim.fork()
    sim.do(command, target="ann")
    sim.step()
    assert reasons(sim, "tip.cancelled") == [reason, reason]
    assert causes_of_last(sim, "tip.cancelled")[-1] == command
    assert [entry.subject for entry in believed(sim)] == ["ed"]
    assert not sim.world.get(Messages).in_flight
    late.step()
    late.do(command, target="ann")
    late.step()
    assert [entry.subject for entry in believed(late)] == ["cy", "ed"]


def causes_of_last(sim, event):
    return causes(sim, sim.journal.find(event)[-1])


@pytest.mark.rule("K5")
def test_word_arrives_though_its_sender_is_culled_or_only_knocked_over():
    sim = scene()
    tell(sim, tip("cy"), "shout")
    tell(sim, tip("di"), "shout", by="bob")
    remove_person(sim.world, sim.world.get(Bodies).row_of["ann"], "out_of_range", None)
    sim.do("hurt", target="bob", damage=0.4)
    sim.run(seconds=0.5)
    assert sim.journal.find("person.fell", entity="bob")
    assert [entry.subject for entry in believed(sim)] == ["cy", "di"]
    assert refusal(sim, "silence", target="bob") == "nothing_in_flight"


@pytest.mark.rule("K5")
def test_the_unconscious_send_nothing():
    sim = scene()
    sim.do("knock_out", target="ann")
    assert refusal(sim, "send_word", by="ann") == "unconscious"
    tell(sim, tip("cy"))
    assert (reasons(sim, "tip.cancelled"), believed(sim)) == (["knocked_out"], [])


@pytest.mark.rule("K5")
def test_recipients_hear_how_each_message_ends_and_why_not_names_the_silencing():
    heard, registry = [], Registry()
    registry.add(
        Recipient(
            "test",
            lambda _world, message, entry, _record: heard.append((message.sender, entry.subject)),
            lambda _world, message, reason, _record: heard.append((message.sender, reason)),
        )
    )
    sim = scene(registry=registry)
    for name in ("ann", "bob"):
        sim.do("send_word", by=name, faction="gang", channel="shout", named=True)
    sim.step()
    sim.do("knock_out", target="ann")
    sim.run(seconds=0.5)
    assert heard == [("ann", "knocked_out"), ("bob", "player")]
    assert sim.why_not("ann", "tip.arrived").verdict == "knocked_out"


@pytest.mark.rule("K6")
def test_alert_rises_with_each_arrival_up_to_1():
    sim = scene()
    for _ in range(8):
        tell(sim, tip("cy"))
    changes = sim.journal.find("faction.alert_changed", faction="gang", reason="tip")
    assert [change.fields["to"] for change in changes] == [0.15, 0.3, 0.45, 0.6, 0.75, 0.9, 1.0]
    assert (factions(sim).alert("gang"), factions(sim).alert("guards")) == (1.0, 0.0)


@pytest.mark.rule("K6")
def test_alert_can_be_set_and_announces_its_decay_in_steps():
    sim = scene(tuning={"knowledge.alert_decay": 0.1})
    sim.do("set_faction_alert", faction="gang", level=0.4)
    sim.run(seconds=1)
    assert factions(sim).alert("gang") == 0.3
    sim.run(seconds=4)
    changes = sim.journal.find("faction.alert_changed")
    assert [(change.reason, change.fields["to"]) for change in changes] == [
        *(("set", 0.4), ("decayed", 0.2), ("decayed", 0.0))
    ]


@pytest.mark.rule("K6")
@pytest.mark.parametrize(("faction", "rung"), [("police", "curious"), ("guards", "alert")])
def test_a_guard_makes_more_of_a_report_while_their_own_faction_is_alert(faction, rung):
    sim = sketch(actor("guard", 35, 0, archetype="guard"))
    sim.do("set_faction_alert", faction=faction, level=0.5)
    sim.do("tip_off", target="guard", about=(50, 0))
    fields = sim.until("alert.changed", within=1).fields
    own = faction == "guards"
    assert (fields["to"], fields["value"]) == (rung, 72 if own else 48)
    assert fields.get("faction_alert") == (0.5 if own else None)


@pytest.mark.rule("K6")
def test_townsfolk_on_the_alert_are_likelier_to_run_from_a_shot():
    def odds_of_flight(faction):
        sim = sketch(actor("ann", 20, 0, personality="curious"))
        sim.do("set_faction_alert", faction=faction, level=1)
        sim.do("gunshot")
        sim.run(seconds=1.5)
        (decided,) = [r for r in sim.journal.find(entity="ann") if "odds" in r.fields]
        return decided.fields["odds"]["flee"]

    assert odds_of_flight("townsfolk") > odds_of_flight("gang")


@pytest.mark.rule("K8")
def test_a_shout_from_35_metres_passes_on_the_red_coat_and_not_the_watch():
    sim = sketch(actor("guard", 35, 0, archetype="guard"), player={"traits": {"coat": "red"}})
    sim.do("set_trait", key="watch", value="gold", observability=0.2)
    sim.do("send_word", by="guard", faction="gang", channel="shout")
    sim.until("tip.arrived", within=1)
    (entry,), player = believed(sim), sim.world.get(Bodies).row_of["player"]
    assert (entry.subject, entry.description.traits) == (None, (Trait("coat", "red", 0.9),))
    scores = []
    for coat in ({"value": "red"}, {}, {"value": "blue"}):
        sim.do("set_trait", key="coat", **coat)
        sim.step()
        scores.append(match(entry.description, signature_of(sim.world, player)).score)
    assert scores == [1, 0, 0]


def test_someone_can_tell_a_lie():
    sim = scene()
    lie = {"at": (50, 60), "traits": {"coat": "teal", "scar": "long"}}
    sim.do("send_word", by="ann", faction="gang", channel="direct", **lie)
    sim.step()
    (entry,) = believed(sim)
    assert entry.at == Position(50, 60)
    assert entry.description.traits == (Trait("coat", "teal", 0.9), Trait("scar", "long", 0.8))


@pytest.mark.parametrize(
    ("command", "arguments", "problem"),
    [
        ("send_word", {"by": "ann", "channel": "raido"}, "radio"),
        ("send_word", {"by": "ann", "faction": "polise"}, "police"),
        ("send_word", {"by": "ann", "confidence": 2}, "confidence"),
        ("send_word", {"by": "ann", "traits": {"": "red"}}, "empty"),
        ("set_faction_alert", {"level": -1}, "level"),
        ("forget", {"entry": 1, "subject": "ann"}, "not both"),
    ],
)
def test_a_bad_command_is_one_clear_error(command, arguments, problem):
    with pytest.raises(InputError, match=problem):
        scene().do(command, **arguments)


def test_a_plugin_adds_a_faction_a_channel_and_a_starter_trait():
    registry = Registry()
    registry.add(ai.Faction("guild"), ai.Channel("pigeon", delay_s=0.2, traits_lost=0.9))
    registry.add(ai.TraitKind("banner", ("gold",), 0.95))
    sim = scene(registry=registry, synctest=True)
    sim.do("send_word", by="ann", faction="guild", channel="pigeon")
    assert (
        sim.until("tip.arrived", faction="guild", within=1).fields["description"] == "gold banner"
    )
