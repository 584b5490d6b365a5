"""What a simulation shows in a notebook. test_browser.py opens it."""

import base64
import io
import re

import pytest
from PIL import Image

from tests.vw.scenes import SHOT, ring
from vw import notebook

pytestmark = pytest.mark.rule("B3")


def picture_in(sim):
    source, words, why = re.fullmatch(
        r'<figure><img src="data:image/png;base64,(.*)" alt="(.*)"><figcaption>(.*?)<.*',
        sim._repr_html_(),
    ).groups()
    assert Image.open(io.BytesIO(base64.b64decode(source))).size == (700, 700)
    return f"{words}. {why}"


def test_showing_a_simulation_changes_nothing(simulate, tmp_path):
    shown, unshown = simulate(SHOT + ring(3), record=tmp_path / "run.vwr"), simulate(SHOT + ring(3))
    for sim in (shown, unshown):
        sim.run(seconds=2)
        sim.do("ring", bell="high")
    assert shown._repr_html_().startswith('<iframe sandbox="allow-scripts" ')
    for sim in (shown, unshown):
        sim.run()
        sim.close()
    assert shown.digest() == unshown.digest()
    assert shown.journal.find() == unshown.journal.find()
    assert {file.name for file in tmp_path.iterdir()} == {"run.vwr", "yard.toml"}


def test_a_new_simulation_and_a_closed_one_show_the_viewer(simulate):
    with simulate() as sim:
        assert sim._repr_html_().startswith("<iframe")
        sim.do("ring")
        sim.step()
    assert sim._repr_html_().startswith("<iframe")


def test_a_run_that_cannot_be_repeated_shows_its_present_and_says_why(simulate, monkeypatch):
    sim = simulate(SHOT)
    sim.run(seconds=3)
    with sim.fork() as fork:
        pass
    assert re.match(r"yard at 3.0 s: 2 people, 1 fleeing\. .* fork", picture_in(fork))
    sim.world.journal.story("bell.rung", None, None, None, bell="low")
    assert "other than by commands" in picture_in(sim)
    monkeypatch.setattr(notebook, "_LONGEST_S", 1)
    assert "vw view" in picture_in(sim)


def test_a_simulation_that_an_exception_stopped_shows_no_page(simulate):
    sim = simulate()
    sim.do("crack")
    with pytest.raises(Exception, match="cracked"):
        sim.step()
    assert sim._repr_html_() is None
