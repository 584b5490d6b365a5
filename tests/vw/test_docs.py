"""The examples in the pages on slices and Python run as they are written."""

import re

import vw
from tests.conftest import ROOT


def examples(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_slice_examples_together_make_a_slice_that_passes(write_slice):
    sim = vw.Simulation(vw.load_slice(write_slice(text="\n".join(examples("slices.md", "toml")))))
    sim.run()
    sim.check()
    assert len(sim.outcomes()) == 6


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in examples("python.md", "python"):
        exec(example, names)
    assert names["rung"].fields == {"strokes": 3}
