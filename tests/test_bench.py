"""How the benchmarks report. Their timings are never asserted on."""

import json

import pytest

from bench.__main__ import BENCHMARKS, main
from bench.figures import Figure


@pytest.mark.parametrize(
    ("target", "verdict", "exit_code"),
    [
        ({"at_least": 2.5}, "holds", 0),
        ({"at_least": 2.6}, "short", 1),
        ({"at_most": 2.5}, "holds", 0),
        ({"at_most": 2.4}, "short", 1),
    ],
)
def test_a_figure_is_judged_against_its_target(monkeypatch, capsys, target, verdict, exit_code):
    monkeypatch.setitem(BENCHMARKS, "fixed", lambda _: [Figure("speed", 2.5, "x", {}, **target)])
    assert main(["fixed"]) == exit_code
    assert capsys.readouterr().out.split()[-1] == verdict
    assert main(["fixed", "--json"]) == exit_code
    assert json.loads(capsys.readouterr().out)["verdict"] == verdict


def test_a_benchmark_that_lacks_its_map_says_so(capsys):
    assert main(["walkers"]) == 2
    assert "walkers did not run: it needs a real map" in capsys.readouterr().err


def test_a_misspelt_benchmark_is_answered_with_the_nearest(capsys):
    with pytest.raises(SystemExit):
        main(["walker"])
    assert "did you mean 'walkers'" in capsys.readouterr().err
