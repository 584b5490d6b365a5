import pytest

from ai.alert import ladder
from ai.alert.ladder import AlertSettings, Level, SuspicionSettings, Threat
from ai.perception.senses import CLASSES

SUSPICION, ALERT = SuspicionSettings(), AlertSettings()
ALERT_AT = {senses.name: senses.alert_at for senses in CLASSES}


def rung(suspicion, now=Level.IDLE, who="guard"):
    return ladder.level_for(suspicion, now, ALERT_AT[who], ALERT)


@pytest.mark.rule("V5")
def test_each_kind_of_evidence_has_its_worth():
    assert ladder.sight_rate(1.0, SUSPICION, known=False) == 34
    assert ladder.sight_rate(0.5, SUSPICION, known=True) == 26
    assert ladder.sight_rate(0.0, SUSPICION, known=True) == 0
    once = SUSPICION.sound, SUSPICION.report, SUSPICION.damage, SUSPICION.hostile_act
    assert once == (24, 48, 65, 100)
    assert ladder.raised(76, SUSPICION.damage) == 100


@pytest.mark.rule("V5")
def test_suspicion_decays_only_while_nothing_is_added():
    assert ladder.after(50, 0.0, 2.0, SUSPICION) == 42
    assert ladder.after(50, 1.0, 2.0, SUSPICION) == 52
    assert ladder.after(3, 0.0, 2.0, SUSPICION) == 0


@pytest.mark.rule("V5")
@pytest.mark.parametrize("steps", [1, 5, 30, 60])
def test_it_does_not_matter_how_a_second_is_cut_up(steps):
    suspicion = 0.0
    for _ in range(steps):
        suspicion = ladder.after(suspicion, 34.0, 1 / steps, SUSPICION)
    assert suspicion == pytest.approx(34)


@pytest.mark.rule("V6")
def test_a_sound_then_a_known_suspect_then_a_hostile_act_climb_the_ladder():
    heard = ladder.raised(0, SUSPICION.sound)
    seen = ladder.after(heard, ladder.sight_rate(1.0, SUSPICION, known=True), 1.0, SUSPICION)
    assert (heard, rung(heard)) == (24, Level.CURIOUS)
    assert (seen, rung(seen, Level.CURIOUS)) == (76, Level.ALERT)
    assert rung(ladder.raised(0, SUSPICION.hostile_act)) is Level.HOSTILE


@pytest.mark.rule("V6")
def test_a_rung_is_reached_at_its_threshold_and_left_a_margin_below():
    assert [rung(49), rung(50)] == [Level.CURIOUS, Level.ALERT]
    assert [rung(41, Level.ALERT), rung(40, Level.ALERT)] == [Level.ALERT, Level.CURIOUS]
    assert [rung(45, who="elite_guard"), rung(55, who="civilian")] == [Level.ALERT, Level.CURIOUS]


@pytest.mark.rule("V6")
def test_threat_is_weighted_by_kind_intensity_and_distance():
    shot = Threat("shot", 4.0)
    assert ladder.strength_of(shot, 1.0, 10, close_m=30) == 4
    assert ladder.strength_of(shot, 0.5, 10, close_m=30) == 2
    assert ladder.strength_of(shot, 1.0, 60, close_m=30) == 2
    assert ladder.strength_of(shot, 0.1, 60, close_m=30) == 1
    assert ladder.strength_of(Threat("rustle", 0.5, least=0.0), 1.0, 10, close_m=30) == 0.5


@pytest.mark.rule("V9")
def test_a_warning_carries_its_urgency_and_alerts_above_fifty():
    assert ladder.warning(1.0, SUSPICION, ALERT) == (65, Level.ALERT)
    assert ladder.warning(0.8, SUSPICION, ALERT) == (52, Level.ALERT)
    assert ladder.warning(0.5, SUSPICION, ALERT) == (32.5, Level.IDLE)
