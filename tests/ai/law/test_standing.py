import pytest

import vw
from ai.barks.catalogue import built_in
from ai.law.standing.compass import CompassSettings, compass_of, experience_of
from ai.law.standing.honor import band_of, honor_of
from tests.scenes import actor, box, simulate, sketch
from vw_runtime import InputError

LIGHT, DARK = ("cop", "family", "paragon"), ("triad", "outsider", "renegade")


def do(sim, command, **arguments):
    sim.do(command, **arguments)
    sim.step()


def shop(**tables):
    venues = [{"name": "Store", "door": [5, 0]}]
    city = {"walkable": box(-40, -40, 40, 40), "buildings": [box(5, -5, 15, 5)], "venues": venues}
    return simulate(city=city, population={"ambient": False}, **tables)


def greetings(sim):
    return [(each.entity, each.fields["greeting"]) for each in sim.journal.find("greeting.given")]


@pytest.mark.rule("C5")
def test_assault_loot_and_help_give_minus_8_11_and_7_and_mercy_makes_up_for_cruelty():
    sim, seen = sketch(), []
    for deed in ("assault", "loot", "help", "cruelty", "mercy"):
        do(sim, "deed", deed=deed)
        seen.append(honor_of(sim.world, "player"))
    assert seen == [-8, -11, -7, -19, -7]
    assert [each.fields["honor"] for each in sim.journal.find("honor.changed")] == seen


@pytest.mark.rule("C5")
def test_the_same_acts_cost_the_same_as_crimes_though_nobody_reports_them():
    sim = sketch(actor("ann", 1, 0, personality="stoic"), actor("bob", 0, 1, personality="stoic"))
    do(sim, "kill", target="bob")
    for crime, victim in (("assault", "ann"), ("looting", "bob"), ("cruelty", "ann")):
        do(sim, "crime", crime=crime, by="player", target=victim)
    assert [each.fields["honor"] for each in sim.journal.find("honor.changed")] == [-8, -11, -23]


@pytest.mark.rule("C5")
def test_the_bands_meet_where_the_rule_says():
    sim = sketch()
    edges = {-60: "very_low", -59.9: "low", -20.1: "low", -20: "neutral", 20: "neutral"}
    for honor, band in (edges | {20.1: "high", 59.9: "high", 60: "very_high"}).items():
        do(sim, "set_honor", honor=honor)
        assert band_of(sim.world, "player") == band


@pytest.mark.rule("C5")
@pytest.mark.parametrize(("deed", "sign"), [("mercy", 1), ("cruelty", -1)])
def test_honor_stops_at_a_hundred_and_is_each_persons_own(deed, sign):
    sim = sketch(actor("ann", 20, 0))
    do(sim, "set_honor", honor=95 * sign, target="ann")
    do(sim, "deed", deed=deed, by="ann")
    assert (honor_of(sim.world, "ann"), honor_of(sim.world, "player")) == (100 * sign, 0)
    assert sim.journal.find("honor.changed")[-1].fields["change"] == 5 * sign


@pytest.mark.parametrize(
    ("command", "arguments", "words"),
    [
        ("deed", {"deed": "mercey"}, "mercy"),
        ("set_honor", {"honor": 101}, "100"),
        ("set_compass", {"score": "humanty", "value": 1}, "humanity"),
        ("set_compass", {"score": "cop", "value": 2}, "value"),
    ],
)
def test_bad_input_is_refused(command, arguments, words):
    with pytest.raises(InputError, match=words):
        sketch().do(command, **arguments)


@pytest.mark.rule("C7")
@pytest.mark.parametrize(
    ("honor", "greeting", "price"),
    [
        (-60, "hostile", 10),
        (-30, "wary", 10),
        (0, "plain", 10),
        (30, "warm", 9),
        (60, "admiring", 8),
    ],
)
def test_the_band_sets_the_greeting_and_the_price(honor, greeting, price):
    sim = shop(actor=[actor("ann", 0, 3, facing=270)])
    do(sim, "set_honor", honor=honor)
    bark = sim.until("bark.spoken", entity="ann", within=1)
    assert greetings(sim) == [("ann", greeting)]
    assert built_in().by_id[bark.fields["line"]].concept == f"greet_{greeting}"
    do(sim, "buy", at="Store")
    assert sim.journal.find("purchase.made")[0].fields["price"] == price


@pytest.mark.rule("C7")
def test_the_discount_holds_for_someone_who_queues_of_their_own_accord():
    tuning = {"urge.buy.weight": 1000, "life.buy_s": 1, "life.most_idle": 1}
    sim = shop(actor=[actor("ann", 2, 0)], player={"at": [-9, 0]}, tuning=tuning)
    sim.do("set_honor", honor=60, target="ann")
    sim.do("live_freely", target="ann", roam=False)
    assert sim.until("purchase.made", entity="ann", within=15).fields["price"] == 8


def test_nothing_is_bought_from_afar_or_at_night():
    sim = shop(player={"at": [-30, 0]})
    do(sim, "buy", at="Store")
    night = shop(start="2026-06-10T03:00:00")
    do(night, "buy", at="Store")
    refusals = [each.journal.find("command.refused")[0].reason for each in (sim, night)]
    assert refusals == ["out_of_reach", "venue_shut"]


@pytest.mark.rule("C7")
def test_those_near_who_see_someone_with_a_standing_greet_them_in_turn_and_once():
    seeing = actor("ann", 3, 0, facing=180), actor("bob", 0, 3, facing=270)
    sim = sketch(*seeing, actor("away", -3, 0, facing=180), actor("far", 0, -9, facing=90))
    sim.run(seconds=1)
    assert greetings(sim) == []
    do(sim, "set_honor", honor=70)
    sim.run(seconds=14)
    assert greetings(sim) == [("ann", "admiring"), ("bob", "admiring")]
    first, second = sim.journal.find("greeting.given")
    assert second.time - first.time == pytest.approx(4, abs=0.3)
    assert sim.why_not("away", "greeting.given").verdict == "outside_cone"


@pytest.mark.rule("C8")
@pytest.mark.parametrize(("scores", "sign"), [(LIGHT, 1), (DARK, -1)])
def test_all_light_and_all_dark_reach_the_ends_of_the_compass(scores, sign):
    sim = sketch()
    assert compass_of(sim.world, "player") == 0
    for score in scores:
        sim.do("set_compass", score=score, value=1)
    for score in ("case_rating", "humanity"):
        sim.do("set_compass", score=score, value=max(sign, 0))
    sim.do("set_honor", honor=100 * sign)
    do(sim, "award_experience", points=100)
    assert (compass_of(sim.world, "player"), experience_of(sim.world, "player")) == (sign, 150)


@pytest.mark.rule("C8")
def test_the_compass_is_the_weighted_mean_of_light_less_dark():
    sim = sketch(tuning={"axis.allegiance.weight": 3, "axis.humanity.weight": 0})
    for score, value in {"cop": 0.9, "triad": 0.2, "case_rating": 0.25, "humanity": 1}.items():
        sim.do("set_compass", score=score, value=value)
    do(sim, "set_honor", honor=40)
    assert compass_of(sim.world, "player") == pytest.approx((3 * 0.7 - 0.5 + 0.4) / 7)


@pytest.mark.rule("C8")
@pytest.mark.parametrize("sign", [1, -1])
def test_experience_is_multiplied_from_magnitudes_of_four_and_seven_tenths(sign):
    multipliers = [CompassSettings().multiplier(sign * each) for each in (0.39, 0.4, 0.69, 0.7)]
    assert multipliers == [1, 1.25, 1.25, 1.5]


def gated(only_if, **trigger):
    return {"do": "award_experience", "points": 1, "only_if": only_if, **trigger}


@pytest.mark.rule("C8")
def test_a_cue_is_gated_on_the_band_and_the_compass():
    gates = {"band": "high"}, {"band": ["low", "very_low"]}, {"compass_from": 0.05}
    gates += {"compass_to": 0.04}, {"who": "ann", "band": "high"}
    sim = sketch(actor("ann", 20, 0), cue=[gated(gate, time=0.1) for gate in gates])
    sim.do("set_honor", honor=30)
    sim.run(seconds=0.2)
    assert experience_of(sim.world, "player") == 2
    assert vw.Simulation.restore(sim.snapshot()).unfired_cues() == {
        1: "its only_if did not hold: the band of player was high",
        3: "its only_if did not hold: the compass of player was 0.05",
        4: "its only_if did not hold: the band of ann was neutral",
    }


def test_a_gated_cue_waits_for_the_first_event_at_which_it_holds():
    sim, seen = sketch(cue=[gated({"band": "high"}, when="honor.changed")]), []
    for _ in range(3):
        do(sim, "deed", deed="mercy")
        sim.step()
        seen.append(experience_of(sim.world, "player"))
    assert seen == [0, 1, 1]


@pytest.mark.parametrize(
    ("gate", "words"),
    [({}, "give a band"), ({"band": "hihg"}, "high"), ({"band": ["hihg"]}, "high")],
)
def test_a_gate_that_means_nothing_is_refused(gate, words):
    with pytest.raises(InputError, match=words):
        sketch(cue=[gated(gate, time=1)])
