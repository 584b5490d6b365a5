"""What a sweep runs, reports and keeps. Its runs are carried out in the test's own process."""

import json
import re
import shlex
import sqlite3
import sys
import weakref
from contextlib import closing

import pytest

from tests.conftest import ROOT
from tests.vw.scenes import tamper
from vw import InputError
from vw.cli import sweeping
from vw.sweep import parcel
from vw.sweep.plan import read_seeds
from vw.sweep.rates import wilson

pytestmark = pytest.mark.usefixtures("ran")


@pytest.mark.rule("Z1")
def test_seed_ranges_include_both_ends_and_count_each_seed_once():
    assert read_seeds("0..999") == list(range(1000))
    assert read_seeds("9, 2 .. 4,3") == [2, 3, 4, 9]


@pytest.mark.rule("Z1", "Z2")
def test_every_combination_runs_and_each_setting_has_its_rates(cli, game):
    swept = ("--seeds", "0..2", "--set", "dice.sides=1..2", "--set", 'dice.label="a,b",=1+1')
    done = cli(*game.words(*swept, "--keep", 0, "--json"))
    summary, rows = json.loads(done.out), game.rows()
    assert (done.code, summary["counts"]["passed"], summary["counts"]["failed"]) == (1, 10, 2)
    assert [(row["seed"], row["dice.sides"], row["dice.label"]) for row in rows] == [
        (seed, sides, label) for seed in "012" for sides in "12" for label in ("a,b", "'=1+1")
    ]
    assert rows[6]["digest"] == game.serial_digest(1, sides=2, label="a,b")
    assert [rows[6][key] for key in ("1: it is rolled", "2: =no one")] == ["1", "0"]
    assert [rate["passed"] for rate in summary["rates"]] == [3, 3, 3] * 2 + [3, 2, 2] * 2
    rate = game.rows("rates.csv")[7]
    assert (rate["expectation"], rate["low"][:5], rate["high"][:5]) == (
        "'=no one",
        "0.207",
        "0.938",
    )
    assert not list(game.out.rglob("*.vwr"))
    assert (game.out / "runs.csv").read_text("utf-8").startswith("\ufeffseed,")


@pytest.mark.rule("Z2")
@pytest.mark.parametrize(
    ("passed", "runs", "published"),  # Newcombe, Statistics in Medicine 17 (1998), table II.
    [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611))],
)
def test_intervals_are_wilsons(passed, runs, published):
    assert wilson(passed, runs) == pytest.approx(published, abs=5e-5)
    low, high = wilson(runs - passed, runs)
    assert (1 - high, 1 - low) == pytest.approx(published, abs=5e-5)


@pytest.mark.rule("Z3")
def test_a_failure_is_recorded_and_its_command_repeats_it_anywhere(cli, game, monkeypatch):
    monkeypatch.chdir(game.slice.parent)
    swept = ("--seeds", "0..1", "--seconds", 0.2, "--set", "world.hz=20", "--set", "dice.label=a b")
    done = cli("sweep", "game.toml", "--plugin", "dice.py", *swept, "-o", game.out)
    monkeypatch.chdir(game.out)
    passed, failed = game.rows()
    assert (passed["command"], passed["recording"]) == ("", "")
    assert failed["command"] in done.out
    assert re.search(r"1/2 +50.0% +9.5% - 90.5% +=no one", done.out)
    again = cli(*shlex.split(failed["command"])[1:], "--json", "--record", "again.vwr")
    assert (again.code, json.loads(again.out)["digest"]) == (1, failed["digest"])
    assert cli("diff", failed["recording"], "again.vwr", "--plugin", game.plugin).code == 0
    assert cli("verify", failed["recording"], "--plugin", game.plugin, "--hash-seeds", 0).code == 0


@pytest.mark.rule("Z3")
def test_a_failure_that_does_not_repeat_says_so(cli, game):
    cli(*game.words("--seeds", 1, "--set", "dice.leaks=true"))
    assert "it did not repeat" in game.rows()[0]["problem"]


def test_only_so_many_failures_are_recorded_even_across_a_resume(cli, game):
    for seeds in ("1,3", "1,3,5"):
        cli(*game.words("--seeds", seeds, "--keep", 1))
    assert [row["recording"] for row in game.rows()] == ["failures/seed-1.vwr", "", ""]
    assert all(row["command"] for row in game.rows())


@pytest.mark.rule("Z4")
def test_a_run_that_raises_is_a_row_with_its_traceback_and_recording(cli, game):
    done = cli(*game.words("--seeds", "0,2,4", "--set", "dice.raises_at=2", "--json"))
    summary = json.loads(done.out)
    assert (done.code, [row["status"] for row in game.rows()]) == (
        3,
        ["passed", "crashed", "passed"],
    )
    assert [(rate["passed"], rate["runs"]) for rate in summary["rates"]] == [(2, 3)] * 3
    (failure,) = summary["failures"]
    assert "raise ZeroDivisionError" in (game.out / failure["report"]).read_text()
    assert cli("log", failure["recording"]).code == 0
    assert "fell off the table" in cli(*shlex.split(failure["command"])[1:]).err


@pytest.mark.rule("Z5")
def test_only_runs_that_the_ledger_lacks_are_run(cli, game, ran):
    cli(*game.words("--seeds", "0,2"))
    game.slice.write_text(f"# A remark changes no run.\n{game.slice.read_text()}")
    done = cli(*game.words("--seeds", "0,2,4"))
    assert (done.code, [run.seed for run in ran]) == (0, [0, 2, 4])
    assert "resuming: 2 of 3 runs" in done.err
    cli(*game.words("--seeds", "2", "--set", "dice.sides=3"))
    assert (len(ran), game.digests()) == (4, [game.serial_digest(2, sides=3)])


@pytest.mark.rule("Z5")
@pytest.mark.parametrize("part", ["slice", "plugins", "version of vw-runtime"])
def test_a_changed_sweep_is_refused_until_it_is_restarted(cli, game, ran, monkeypatch, part):
    cli(*game.words("--seeds", 1))
    (notes := game.out / "failures" / "seed-notes.txt").write_text("mine")
    before = game.rows()
    if part == "slice":
        game.slice.write_text(game.slice.read_text().replace("[10, 0]", "[11, 0]"))
    elif part == "plugins":
        game.plugin.write_text(game.plugin.read_text().replace("seed % dice.sides", "0"))
    else:
        monkeypatch.setattr(parcel, "own_fingerprint", lambda: "another")
    refused = cli(*game.words("--seeds", 0))
    assert (refused.code, len(ran), game.rows()) == (2, 1, before)
    assert f"in the {part};" in refused.err
    assert cli(*game.words("--seeds", 0, "--restart")).code == 0
    assert list(notes.parent.iterdir()) == [notes]


@pytest.mark.rule("Z5")
def test_a_restart_that_cannot_begin_discards_nothing(cli, game, ran, monkeypatch):
    def refuse(*_):
        raise InputError("no one answers")

    cli(*game.words("--seeds", 1))
    before = game.rows()
    with monkeypatch.context() as patch:
        patch.setattr(sweeping, "run_locally", refuse)
        assert cli(*game.words("--seconds", 0.2, "--restart")).code == 2
    cli(*game.words("--seeds", 1))
    assert (len(ran), game.rows()) == (1, before)


@pytest.mark.rule("Z7")
def test_a_plugin_that_misses_its_neighbour_on_a_worker_is_named(cli, game):
    game.plugin.with_name("odds.txt").touch()
    game.plugin.write_text(f"{game.plugin.read_text()}Path(__file__).with_name('odds.txt').stat()")
    done = cli(*game.words())
    assert (done.code, done.err.count("\n")) == (2, 1)
    assert "plugin dice.py: a worker cannot load it" in done.err


def test_a_finished_run_leaves_no_world_in_memory(cli, game, monkeypatch):
    worlds, start = [], parcel.Unwrapped.start

    def watched(*arguments):
        simulation = start(*arguments)
        worlds.append(weakref.ref(simulation.world))
        return simulation

    monkeypatch.setattr(parcel.Unwrapped, "start", watched)
    cli(*game.words("--seeds", "0..1"))
    assert [world() for world in worlds] == [None] * 3


@pytest.mark.rule("Z5")
def test_a_folder_that_is_busy_newer_damaged_or_a_strangers_is_left_alone(cli, game):
    def refusal():
        before = {path: path.read_bytes() for path in game.out.glob("*.csv")}
        done = cli(*game.words("--restart"))
        assert (done.code, before) == (2, {path: path.read_bytes() for path in before})
        return done.err

    cli(*game.words())
    ledger = game.out / "ledger.sqlite"
    with closing(sqlite3.connect(ledger)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert "another sweep is using it" in refusal()
    tamper(ledger, "PRAGMA user_version = 2")
    assert "version 2" in refusal()
    ledger.write_bytes(b"not a database" * 99)
    assert "damaged" in refusal()
    ledger.unlink()
    assert "has runs.csv but no ledger" in refusal()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--seeds", "0-9"], "as in 0..999"),
        (["--seeds", "9..0"], "write 0..9"),
        (["--seeds", "0..99999999999999"], "give fewer seeds"),
        (["--seeds", "1..600000", "--set", "dice.sides=1,2"], "1,200,000 runs"),
        (["--set", "dice.side=1,2"], "did you mean 'dice.sides'"),
        (["--set", "dice.sides"], "write KEY=A,B,C"),
        (["--set", "dice.sides=1,,2"], "dice.sides"),
        (["--set", "dice.sides=1,0"], "dice.sides"),
        (["--set", "dice.sides=1.5..3"], "a range counts in whole numbers"),
        (["--set", "dice.sides=3..1"], "write 1..3"),
        (["--set", "dice.sides=1..9999999"], "give fewer values"),
        (["--set", "dice.sides=2,2"], "lists 2 twice"),
        (["--set", "dice.sides=1", "--set", "dice.sides=2"], "given twice"),
        (["--set", 'dice.label="a,b'], "quote whole values"),
        (["--jobs", "2", "--scheduler", "unused"], "give only one"),
        (["--scheduler", "unused"], 'pip install ".[cluster]"'),
    ],
)
def test_bad_input_gets_one_message_and_makes_nothing(cli, game, monkeypatch, words, message):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "vw.sweep.cluster", raising=False)
    done = cli(*game.words(*words))
    assert (done.code, done.err.count("\n"), game.out.exists()) == (2, 1, False)
    assert message in done.err


def test_the_manuals_example_runs_and_has_the_rows_that_it_shows(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "sweeps.md").read_text(encoding="utf-8")
    command, shown = re.search(r"```sh\nvw (.*?)\n```\s+```text\n(.*?)```", page, re.S).groups()
    printed = cli(*shlex.split(command), "--seeds", 0, "--seconds", 0, "--keep", 0).out
    rows = re.compile(r"^report.*|(?<=%  )[a-zA-Z].*", re.MULTILINE)
    assert rows.findall(printed) == rows.findall(shown) != []
