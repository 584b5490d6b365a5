"""A minute of each soak. The hour-long ones are run by hand."""

import pytest

import vw
from soak.__main__ import Plan, main, soak
from soak.invariants import Invariants
from tests.scenes import actor, sketch


@pytest.mark.rule("P5", "P13", "L2", "L5")
@pytest.mark.parametrize("city", ["town", "maps/helsinki.osm.pbf"])
def test_a_minute_of_walking_spinning_driving_and_teleports_breaks_nothing(city, real_data):
    scene = vw.load_slice("rush-hour", map=city if city == "town" else real_data(city))
    with vw.Simulation(scene) as sim:
        assert soak(sim, Plan(minutes=1)) == []
        assert len(sim.journal.find("entity.removed")) > 500
        assert sim.journal.find("vehicle.entered", entity="player", vehicle="tourer")


def test_a_resumed_soak_ends_as_an_unbroken_one_does(tmp_path, capsys):
    (tmp_path / "quiet.toml").write_text('duration = 1\n[population]\nprofile = "frontier"')
    words = [str(tmp_path / "quiet.toml"), "--minutes"]
    saved = ["--checkpoint", str(tmp_path / "saved")]
    assert [main([*words, "1", *saved]), main([*words, "2", *saved]), main([*words, "2"])] == [
        0
    ] * 3
    halfway, resumed, unbroken = capsys.readouterr().out.splitlines()
    assert halfway != resumed == unbroken


@pytest.mark.parametrize(("keep_going", "minutes"), [(False, 1), (True, 2)])
def test_a_bad_minute_is_not_saved_and_ends_a_soak_unless_it_is_to_keep_going(
    keep_going, minutes, tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr(Invariants, "check", lambda self: setattr(self, "broken", ["broken"]))
    monkeypatch.setattr("soak.tour.direct", lambda sim: None)
    with sketch() as sim:
        assert soak(sim, Plan(2), tmp_path / "saved", keep_going) == ["broken"]
        assert sim.time == 60 * minutes
    assert "0 leaps; 0 vehicles lifted" in capsys.readouterr().err
    assert not (tmp_path / "saved").exists()


def test_the_invariants_can_fail():
    sim = sketch(actor("ann", 0, 10), actor("bob", 0, 20), tuning={"lod.near_budget": 1})
    sim.step()
    invariants = Invariants(sim)
    sim.do("teleport", target="ann", to=(0, 30))
    sim.do("set_tier", target="bob", tier="near")
    sim.step()
    invariants.check()
    sim.do("set_tier", target="bob", tier="mid")
    sim.step()
    found = {line.split(": ")[1] for line in invariants.broken}
    assert found == {"over budget", "jumped", "jumped in view", "flip-flop"}
