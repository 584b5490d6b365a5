"""A host's own game loop, in the same process as the city."""

import itertools
import re
import runpy
import types

import numpy as np
import pytest

import vw
from tests.conftest import ROOT
from tests.manual import examples
from tests.scenes import actor, sketch

EMBED = runpy.run_path(str(ROOT / "examples" / "embed.py"))
EmbeddedCity = EMBED["EmbeddedCity"]


def square():
    return sketch(actor("ann", 5, 5), actor("bob", -6, 4), actor("cy", 3, 9))


def player_of(poses):
    (found,) = poses[poses["name"] == "player"]
    return found


@pytest.mark.rule("X2")
def test_a_host_drives_player_and_camera_and_reads_poses_barks_and_events_in_process():
    def control(sim):
        sim.do("place", at=[0, -0.05 * (sim.frame + 1)], look=45)
        if sim.frame == 5:
            sim.do("gunshot", by="player")

    with square() as sim:
        city, heard = EmbeddedCity(sim), []
        while sim.frame < 60:
            poses, records = city.tick(1 / 50, control)
            heard += records
        assert (sim.camera.y, sim.camera.facing) == (pytest.approx(-3), 45)
        assert -3 <= player_of(poses)["y"] <= -2.95
        assert "flee" in poses["activity"]
        assert heard == sim.journal.find()[-len(heard) :]
        bark = next(record for record in heard if record.event == "bark.spoken")
        assert sim.bark_text(bark) not in ("", bark.fields["line"])
        with pytest.raises(vw.InputError, match=r"takes a bark\.spoken record"):
            sim.bark_text(sim.journal.find("stimulus.raised")[0])


@pytest.mark.rule("XC1")
def test_the_run_is_the_same_at_any_rate_of_the_host():
    digests = set()
    for ticks_s in ([1 / 144], [1 / 30], [0.001, 0.1, 0.02, 0.004]):
        with square() as sim:
            city, ticks = EmbeddedCity(sim), itertools.cycle(ticks_s)
            while sim.frame < 40:
                city.tick(next(ticks), EMBED["control"])
            while sim.frame < 45:
                city.tick(0.01, EMBED["control"])
            digests.add(sim.digest())
    assert len(digests) == 1


@pytest.mark.rule("XC1")
def test_a_fast_display_sees_an_even_walk_and_a_teleport_at_once():
    def control(sim):
        if sim.frame == 20:
            sim.do("teleport", to=[0, -30])
        elif sim.frame < 20:
            sim.do("place", at=[0, -0.05 * (sim.frame + 1)])

    with square() as sim:
        city = EmbeddedCity(sim)
        ys = np.array([player_of(city.tick(1 / 144, control)[0])["y"] for _ in range(110)])
    assert np.diff(ys[10:90]) == pytest.approx(-1.5 / 144)
    assert ys[-1] < -29
    assert not ((ys < -1.01) & (ys > -29)).any()


def test_after_a_hitch_the_city_does_not_try_to_catch_up():
    with square() as sim:
        EmbeddedCity(sim).tick(10.0, lambda sim: None)
        assert sim.frame == 7


def test_the_embedding_example_runs(capsys, monkeypatch):
    clock = types.SimpleNamespace(perf_counter=itertools.count(0, 0.02).__next__, sleep=float)
    monkeypatch.setitem(EMBED["main"].__globals__, "time", clock)
    EMBED["main"](2.0)
    *barks, last = capsys.readouterr().out.splitlines()
    assert re.fullmatch(r"drew \d{3,} poses 10[01] times in 60 frames of the city", last)
    assert barks


def test_the_loop_on_the_embedding_page_runs():
    example = examples("embedding.md", "python")[0]
    exec(example, names := {})
    assert len(names["poses"]) > 100
