"""How the benchmarks report. Their timings are never asserted on."""

import json

import pytest

import vw
from bench import load, wire
from bench.__main__ import BENCHMARKS, main
from bench.figures import Figure
from tests.manual import examples
from tests.scenes import actor, sketch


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


def test_the_load_that_is_measured_is_the_one_that_the_manual_gives(tmp_path):
    (given,) = (part for part in examples("population.md", "toml") if "far_budget" in part)
    (path := tmp_path / "load.toml").write_text(f"duration = 1\n{given}")
    assert vw.load_slice(path).tuning == load.TENFOLD


def test_a_misspelt_benchmark_is_answered_with_the_nearest(capsys):
    with pytest.raises(SystemExit):
        main(["walker"])
    assert "did you mean 'walkers'" in capsys.readouterr().err


def test_the_wire_counts_the_bytes_each_way():
    with sketch(actor("ann", 3, 4, tier="far")) as sim:
        down, up = wire.traffic(sim, "thin", 1, 1)
    poses = 20 * (2 + 20 + 2 * 12)
    assert poses + 30 * 200 < down.value * 1e3 < poses + 30 * 350  # Each look is also an event.
    look = '{"type":"do","command":"look","arguments":{"facing":null}}'
    assert up.value * 1e3 == pytest.approx(30 * (6 + len(look)))


@pytest.mark.rule("X5")
def test_bad_clients_do_misbehave_and_cost_a_bystander_nothing_and_the_server_little_memory():
    with sketch() as sim:
        *costs, missed, held, memory = wire.misconduct(sim, 0.2, 0.8)
    connections = {cost.title.split()[-2]: cost.measured["connections"] for cost in costs}
    assert connections.pop("stalled") == 1
    assert min(connections.values()) > 1
    assert held.measured["flooding"] > 100
    assert [figure.verdict for figure in (missed, held, memory)] == ["holds"] * 3
