"""Sweeps in real local processes."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

from vw.cli import main

_TIMEOUT_S = 600
_ORPHAN_TIMEOUT_S = 60


@pytest.mark.rule("Z4", "Z6")
def test_processes_give_serial_digests_and_one_that_dies_costs_only_its_own_run(
    game, capfd, request, tmp_path, monkeypatch
):
    serial = [game.serial_digest(seed, exits_at=0) if seed else "" for seed in range(6)]
    monkeypatch.setenv("DICE_KILL_MARKERS", str(tmp_path))
    (killed_once := tmp_path / "3").touch()
    words = game.words("--seeds", "0..5", "--set", "dice.exits_at=0", "--jobs", 2, "--json")
    assert main([str(word) for word in words]) == 3
    summary = json.loads(capfd.readouterr().out)  # The plugin printed, too.
    assert summary["counts"] == {"passed": 2, "failed": 3, "crashed": 0, "died": 1}
    assert "exit code 7" in summary["failures"][0]["problems"][0]
    assert (game.digests(), killed_once.exists()) == (serial, False)

    ran = request.getfixturevalue("ran")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "_exit", lambda code: None)
        assert main([str(word) for word in words]) == 1
    assert [run.seed for run in ran] == [0]


@pytest.mark.rule("Z5")
def test_ctrl_c_keeps_every_counted_run_and_leaves_no_process(game, cli, ran, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    words = game.words("--seeds", "0..99999", "--keep", 0, "--jobs", 1)
    with subprocess.Popen(
        [sys.executable, "-m", "vw", *map(str, words)],
        env=os.environ | {"TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as sweep:
        try:
            progress = (line.split() for line in sweep.stderr if line.startswith("runs: "))
            counted = next(int(line[1]) for line in progress if line[1] != "0")
            children = psutil.Process(sweep.pid).children()
            workers = [child for child in children if "--multiprocessing-fork" in child.cmdline()]
            os.killpg(sweep.pid, signal.SIGINT)
            said = sweep.communicate(timeout=_TIMEOUT_S)[1]
        finally:
            sweep.kill()
    kept = game.digests()
    assert (sweep.returncode, "Traceback" in said, list(scratch.iterdir())) == (130, False, [])
    assert f"{len(kept)} of 100000 runs are kept" in said
    assert len(kept) >= counted
    assert [worker.is_running() for worker in workers] == [False]

    cli(*game.words("--seeds", f"0..{len(kept)}", "--keep", 0))
    assert [run.seed for run in ran] == [len(kept)]
    assert game.digests() == [*kept, game.serial_digest(len(kept))]


@pytest.mark.rule("Z5")
def test_a_killed_sweep_takes_its_processes_with_it_and_resumes(game, cli, ran, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    words = game.words("--set", "dice.hangs_at=4", "--jobs", 1, "--seeds")
    with subprocess.Popen(
        [sys.executable, "-m", "vw", *map(str, words), "0,2,4"],
        env=os.environ | {"TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as sweep:
        try:
            assert "hanging\n" in sweep.stderr
            sweep.kill()
            sweep.communicate(timeout=_ORPHAN_TIMEOUT_S)  # Its processes hold the pipe open.
        except BaseException:
            os.killpg(sweep.pid, signal.SIGKILL)
            raise
    assert list(scratch.iterdir()) == []
    assert (cli(*words, 0).code, ran) == (0, [])
    assert game.digests() == [game.serial_digest(0, hangs_at=4)]
