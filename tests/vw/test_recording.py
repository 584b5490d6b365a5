import contextlib
import itertools
import math
import signal
import sqlite3
import subprocess
import sys
import threading
import warnings

import pytest

import vw
from tests.vw.scenes import SHOT, bells, damage, leaky, ring, tamper
from vw.recording import recorder
from vw.recording.file import RecordingFile
from vw.recording.moments import moment_at
from vw.recording.reader import Recording
from vw.recording.track_writer import TrackWriter
from vw_runtime import HookError
from vw_runtime.core.state import Capture

CRACK = '[[cue]]\ntime = 2.5\ndo = "crack"\n'


@pytest.fixture
def path(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out" / "run.vwr"


@pytest.fixture
def recorded(simulate, path):
    with simulate(SHOT, record=path) as sim:
        sim.run()
    return path


def files_beside(path):
    return sorted(file.name for file in path.parent.iterdir())


def assert_commands_read(cli, path):
    assert "stimulus.raised" in cli("log", path).out
    assert "gunshot" in cli("why", path, "ann").out
    assert cli("view", path, "--no-open", "-o", path.with_suffix(".html")).code == 0


@pytest.mark.rule("D4")
def test_cued_and_live_commands_replay_from_the_recording_alone(simulate, path, tmp_path):
    answer = '[[cue]]\nwhen = "stimulus.raised"\ndo = "ring"\n'
    with simulate(SHOT + answer, record=path) as sim:
        sim.run(2)
        sim.do("walk_to", to=(0.1 + 0.2, -9))
        sim.do("add_actor", name="cy", at="ann", traits={"hat": "red", "coat": "blue"})
        sim.run()
    (tmp_path / "yard.toml").unlink()
    result = vw.verify(path, registry=bells())
    assert (result.frames, result.digest, result.finished) == (120, sim.digest(), True)
    assert files_beside(path) == ["run.vwr"]


@pytest.mark.rule("D4")
def test_a_change_that_bypassed_the_commands_does_not_verify(simulate, path):
    with simulate(record=path) as sim:
        sim.run(1)
        sim.world.remove(sim.world.named("ann"))
        sim.run()
    with pytest.raises(vw.DivergenceError) as raised:
        vw.verify(path)
    assert raised.value.frame == 31


def test_recording_changes_nothing(simulate, recorded):
    sim = simulate(SHOT)
    sim.run()
    assert vw.verify(recorded).digest == sim.digest()


def test_verify_names_the_first_frame_and_subsystem_that_differ(simulate, path):
    registry = leaky(from_frame=50)
    with simulate(record=path, registry=registry) as sim:
        sim.run()
    with pytest.raises(vw.DivergenceError, match="frame 50, in leak"):
        vw.verify(path, registry=registry)
    with pytest.raises(vw.InputError, match="needs the system 'leak'"):
        vw.verify(path)


def test_an_edited_story_does_not_verify(recorded):
    tamper(recorded, "UPDATE story SET entity = 'bob' WHERE event = 'stimulus.raised'")
    with pytest.raises(vw.DivergenceError, match="frame 30, in story"):
        vw.verify(recorded)


def test_a_divergence_says_when_the_code_differs(recorded):
    tamper(recorded, "UPDATE meta SET value = '0' WHERE key = 'simulation'")
    tamper(recorded, "DELETE FROM commands")
    with pytest.raises(vw.DivergenceError, match=r"frame 30.*the code differs"):
        vw.verify(recorded)


@pytest.mark.parametrize("trace", [False, True])
def test_the_journal_sees_the_whole_run_while_recording_and_after(simulate, path, trace):
    cues = ring(1, more='strokes = 2500\ntarget = "ann"') + ring(2.2, "high")
    sim = simulate(cues + "[tuning]\njournal.keep_records = 50", record=path, trace=trace)
    unrecorded = simulate(cues, trace=trace)
    sim.run(2.5)
    unrecorded.run(2.5)
    queries = [{}, {"entity": "ann"}, {"from_time": 1, "to_time": 1}, {"bell": "high"}, {"id": 9}]
    with warnings.catch_warnings(action="error"):
        for _ in ("open", "closed"):
            for query in queries:
                assert sim.journal.find(**query) == unrecorded.journal.find(**query) != []
            sim.close()


def test_the_pose_track_follows_near_and_far_people(simulate, path):
    far = 'goal = [50, 0]\n[[actor]]\nname = "bob"\nat = [-9, 9]\ntier = "far"\ngoal = [-9, 50]\n'
    with simulate(far, record=path) as sim:
        sim.run(11)
        truth = sim.poses()
        sim.run(2)
    with Recording(path) as recording:
        moment = moment_at(recording, 11, trail_s=2)
    assert [pose.name for pose in moment.poses] == list(truth["name"]) == ["player", "ann", "bob"]
    for pose, true, slack_m in zip(moment.poses, truth, (0.02, 0.02, 0.5), strict=True):
        assert (pose.x, pose.y) == pytest.approx((true["x"], true["y"]), abs=slack_m)
        assert pose.words["tier"] == true["tier"]
    assert moment.cameras[0]["name"] == "player"


@pytest.mark.rule("W10")
def test_an_exception_in_a_frame_keeps_the_recording_so_far(simulate, path):
    with pytest.raises(HookError, match=r"frame 75.*cracked"), simulate(CRACK, record=path) as sim:
        sim.run()
    result = vw.verify(path, registry=bells())
    assert (result.frames, result.finished, files_beside(path)) == (74, False, ["run.vwr"])
    assert sim.journal.find("command.received", command="crack")


@pytest.mark.rule("W10")
def test_a_failed_run_leaves_an_existing_file_alone(simulate, path):
    path.write_bytes(b"precious")
    for _ in range(2):
        with pytest.raises(HookError, match="is unchanged"), simulate(CRACK, record=path) as sim:
            sim.run()
    assert path.read_bytes() == b"precious"
    assert files_beside(path) == ["run.partial-2.vwr", "run.partial.vwr", "run.vwr"]
    assert vw.verify(sim.recording, registry=bells()).frames == 74


def test_a_finished_run_replaces_an_existing_file(simulate, recorded):
    recorded.with_name("run.vwr-journal").write_bytes(b"left by a killed run")
    with simulate(record=recorded) as sim:
        sim.run(1)
    assert (files_beside(recorded), vw.verify(recorded).frames) == (["run.vwr"], 30)


def test_a_slice_that_cannot_start_writes_nothing(simulate, path):
    with pytest.raises(vw.InputError):
        simulate('[[actor]]\nname = "bob"\nat = "bob"', record=path)
    assert files_beside(path) == []


def test_a_simulation_that_is_dropped_unclosed_keeps_its_recording(simulate, path):
    simulate(record=path).run(1.5)
    assert vw.verify(path).frames == 45
    with pytest.warns(UserWarning, match=r"not closed.*run.partial.vwr"):
        simulate(record=path).run(1)


@pytest.mark.parametrize(("how", "code"), [("SIGKILL", -9), ("SIGTERM", 130), ("SIGINT", 130)])
def test_a_killed_run_leaves_one_file_that_verifies(cli, write_slice, path, how, code):
    if sys.platform == "win32":
        pytest.skip("needs POSIX signals")
    more = '[[cue]]\ntime = 20.5\ndo = "look"\n'
    command = [sys.executable, "-m", "vw", "run", write_slice(SHOT + more), "--record", path]
    command += ["--seconds", "100000", "--log-level", "story"]

    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background jobs inherit an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        next(line for line in process.stderr if "command=look" in line)
        process.send_signal(getattr(signal, how))
        said = process.stderr.read()
    assert "Traceback" not in said
    assert said.count("vw: interrupted; the run so far is recorded in") == (how != "SIGKILL")
    result = vw.verify(path)
    assert (process.returncode, result.finished) == (code, False)
    assert result.frames >= 600
    assert files_beside(path) == ["run.vwr"]
    assert_commands_read(cli, path)


def interrupt_at_line(number, call):
    """Ctrl-C, at the recorder's `number`th line within `call`."""
    lines = itertools.count(1)

    def trace(frame, event, _):
        if event == "line" and next(lines) == number:
            raise KeyboardInterrupt
        return trace if frame.f_code.co_qualname.startswith(("Recorder.", "TrackWriter.")) else None

    sys.settrace(trace)
    try:
        call()
    finally:
        sys.settrace(None)


@pytest.mark.rule("W10")
def test_ctrl_c_anywhere_in_the_recorder_leaves_a_recording_that_reads(simulate, path, monkeypatch):
    monkeypatch.setattr(recorder, "_KEYFRAME_S", 1)
    monkeypatch.setattr(recorder, "_TRACK_BLOCK_S", 1)
    for line in itertools.count(1, 7):
        path.unlink(missing_ok=True)
        sim = simulate(SHOT + "[tuning]\nworld.hz = 15", record=path)
        sim.run(14 / 15)
        try:
            interrupt_at_line(line, lambda sim=sim: sim.run(4 / 15))
            break
        except KeyboardInterrupt:
            with Recording(path) as recording:
                recording.check_integrity()
                assert recording.frames >= 14
                assert len(moment_at(recording, 1, trail_s=1).poses) == 2
    assert line > 60


@pytest.mark.rule("J8")
def test_each_heavy_chore_of_recording_has_a_frame_to_itself(simulate, path, monkeypatch):
    monkeypatch.setenv("VW_THREADS", "1")
    sim, done = simulate(record=path), []

    def note(owner, name):
        chore = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a: done.append((sim.frame, name)) or chore(*a))

    monkeypatch.setattr(recorder, "_KEYFRAME_S", 10)
    monkeypatch.setattr(recorder, "_MOST_WALL_S", math.inf)
    note(Capture, "detached")
    note(TrackWriter, "rows")
    note(Capture, "snapshot")
    note(RecordingFile, "write")
    sim.run(10)
    digest = sim.digest()
    sim.run(1)
    assert done == [(300, "detached"), (301, "rows"), (302, "snapshot"), (303, "write")]
    with Recording(path) as recording:
        assert recording.keyframe_digests()[300] == digest


@pytest.mark.rule("J8")
def test_frames_go_on_while_a_second_thread_packs(simulate, path, monkeypatch):
    monkeypatch.setattr(recorder, "_KEYFRAME_S", 10)
    monkeypatch.setattr(recorder, "_MOST_WALL_S", 0.0)
    monkeypatch.setenv("VW_THREADS", "1")
    with simulate(record=(alone := path.with_stem("alone"))) as sim:
        sim.run(12)
    monkeypatch.setenv("VW_THREADS", "2")
    sim, may_pack, rows = simulate(record=path), threading.Event(), TrackWriter.rows
    monkeypatch.setattr(TrackWriter, "rows", lambda track: may_pack.wait(60) and rows(track))
    sim.run(12)
    with Recording(path) as recording:
        assert list(recording.keyframe_digests()) == [0]
    may_pack.set()
    sim.close()
    for query in ("SELECT * FROM track", "SELECT * FROM keyframes"):
        ours, theirs = (_rows_of(each, query) for each in (path, alone))
        assert ours == theirs
        assert len(ours) > 1


def test_a_game_thread_goes_on_recording_after_the_main_thread_has_returned(
    run_python, write_slice, path
):
    script = """
        import sys, threading, vw
        sim = vw.Simulation(vw.load_slice(sys.argv[1]), record=sys.argv[2])
        def game():
            threading.main_thread().join()
            with sim:
                sim.run(11)
            print("done")
        threading.Thread(target=game).start()
    """
    assert run_python(script, write_slice(), path, VW_THREADS="2") == "done"
    assert vw.verify(path).frames == 330


def test_a_run_can_be_abandoned_from_its_own_packing_thread(simulate, path, monkeypatch):
    monkeypatch.setenv("VW_THREADS", "2")
    sim, rows = simulate(record=path), TrackWriter.rows
    may_pack, abandoned = threading.Event(), threading.Event()

    def collecting(track):
        if threading.current_thread().name.startswith("vw-packer") and may_pack.wait(60):
            sim._recorder.abandon()
            abandoned.set()
        return rows(track)

    monkeypatch.setattr(TrackWriter, "rows", collecting)
    sim.run(11)
    may_pack.set()
    assert abandoned.wait(60)
    assert [row[:2] for row in _rows_of(path, "SELECT * FROM track")] == [(0, 300), (306, 330)]


def test_the_opening_is_sampled_whole(path):
    with vw.Simulation(vw.load_slice("street"), record=path) as sim:
        sim.run(1)
        people = int((sim.poses()["kind"] == "ped").sum())
        sim.run(2)
    with Recording(path) as recording:
        poses = moment_at(recording, 1.0, trail_s=0).poses
    assert sum(pose.words["kind"] == "ped" for pose in poses) == people > 500


def _rows_of(path, query):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        return sorted(connection.execute(query))


def test_a_full_disk_stops_the_run_and_keeps_what_fitted(cli, write_slice, path):
    resource = pytest.importorskip("resource")
    scene = vw.load_slice(write_slice(SHOT), duration=10_000)
    sim, limits = vw.Simulation(scene, record=path), resource.getrlimit(resource.RLIMIT_FSIZE)
    sim.run(3)
    resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 20_000, limits[1]))
    try:
        with pytest.raises(OSError, match=r"run.vwr: cannot write the recording"), sim:
            sim.run()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert vw.verify(path).frames >= 90
    assert files_beside(path) == ["run.vwr"]
    assert_commands_read(cli, path)


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "damaged or cut short"),
        (lambda path: path.write_bytes(b""), "empty, not a recording"),
        (lambda path: path.write_text("duration = 3"), "not a recording"),
        (lambda path: path.rename(path.with_stem("ran")), "no such file.*'ran.vwr'"),
        (lambda path: tamper(path, "PRAGMA application_id = 0"), "SQLite file, but not"),
        (lambda path: tamper(path, "PRAGMA user_version = 99"), "format 99.*upgrade"),
        (lambda path: tamper(path, "DROP TABLE story"), "no table story"),
        (lambda path: damage(path, "UPDATE story SET frame = 9 WHERE id = 2"), "2 fails its check"),
        (lambda path: damage(path, "UPDATE meta SET value = '31' WHERE key = 'hz'"), "checksum"),
        (lambda path: damage(path, "UPDATE commands SET frame = 31"), "checksum"),
        (lambda path: damage(path, "UPDATE digests SET last_frame = 1 << 40"), "wrong size"),
        (lambda path: tamper(path, "UPDATE commands SET arguments = '7'"), "frame 30 is malformed"),
        (lambda path: tamper(path, "UPDATE meta SET value = 7 WHERE key = 'name'"), "malformed"),
        (lambda path: tamper(path, "DELETE FROM digests WHERE first_frame = 1"), "damaged"),
        (lambda path: tamper(path, "UPDATE track SET block = substr(block, 1, 60)"), "damaged"),
        (lambda path: tamper(path, "UPDATE keyframes SET world = substr(world, 1, 60)"), "damaged"),
        (lambda path: tamper(path, "UPDATE city SET bake = substr(bake, 1, 60)"), "damaged"),
    ],
)
def test_a_bad_recording_is_explained(recorded, spoil, expected):
    spoil(recorded)
    with pytest.raises(vw.InputError, match=f"run.vwr: .*{expected}"):
        vw.verify(recorded)
