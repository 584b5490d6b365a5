import subprocess
import sys

import numpy as np
import pytest

import vw
from tests.vw.scenes import SHOT, Ring, leaky, ring
from vw_runtime import WorldError
from vw_runtime.core.records import DroppedRecordsWarning


def python(code, folder):
    return subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)


def test_run_goes_on_for_some_seconds_or_to_the_end(simulate):
    sim = simulate()
    sim.step()
    sim.run(seconds=1)
    assert sim.frame == 31
    sim.run()
    assert (sim.frame, sim.time) == (120, 4.0)


@pytest.mark.rule("D4")
def test_a_command_changes_nothing_until_the_next_frame(simulate):
    sim = simulate()
    before = sim.digest()
    sim.do("teleport", to=np.array([4.0, 5.0]))
    sim.do(Ring(bell="high"))
    assert sim.digest() == before
    sim.step()
    assert (sim.camera.x, sim.camera.y) == (4, 5)
    received = sim.journal.find("command.received")
    assert [(r.frame, r.fields["command"]) for r in received] == [(1, "teleport"), (1, "ring")]


@pytest.mark.parametrize(
    ("command", "arguments", "expected"),
    [
        ("gunshoot", {}, "did you mean 'gunshot'"),
        ("gunshot", {"att": "ann"}, "did you mean 'at'"),
        ("gunshot", {"at": "anne"}, "did you mean 'ann'"),
        ("teleport", {}, "'to' is missing"),
        ("teleport", {"to": (0, float("nan"))}, "finite"),
        ("ring", {"strokes": "2"}, "whole number"),
    ],
)
def test_a_bad_command_is_refused_at_once(simulate, command, arguments, expected):
    sim = simulate()
    with pytest.raises(vw.InputError, match=expected):
        sim.do(command, **arguments)
    sim.step()
    assert not sim.journal.find("command.received")


def test_until_returns_the_record_and_stops_in_its_frame(simulate):
    sim = simulate()
    sim.do("gunshot", at="player")
    record = sim.until("task.started", task="flee", within=5)
    assert (record.entity, record.frame) == ("ann", sim.frame)


def test_until_goes_on_from_the_record_that_it_last_returned(simulate):
    sim = simulate(ring(1, more="strokes = 2"))
    first, second = sim.until("bell.rung"), sim.until("bell.rung")
    assert (second.cause, sim.frame) == (first.id, 30)
    with pytest.raises(vw.ExpectationError, match=r"from 1.00 s to 1.50 s.*before the wait"):
        sim.until("bell.rung", within=0.5)


def test_until_says_what_it_saw_instead(simulate):
    with pytest.raises(vw.ExpectationError, match=r"seen instead: bell.rung \(bell=low\)"):
        simulate(ring(1)).until("bell.rung", bell="high")


def test_until_refuses_a_misspelt_event_before_stepping(simulate):
    sim = simulate()
    with pytest.raises(vw.InputError, match=r"did you mean 'walk.arrived'"):
        sim.until("walk.arived")
    assert sim.frame == 0


def test_a_path_goes_round_a_building_or_fails_with_a_reason(simulate):
    sim = simulate()
    path = sim.find_path((0, -20), (12, -20))
    assert (path[0], path[-1]) == ((0, -20), (12, -20))
    assert len(path) > 2
    with pytest.raises(vw.NoPathError) as raised:
        sim.find_path("ann", (5000, 0))
    assert raised.value.reason


def test_a_fork_shares_the_city_and_nothing_else(simulate):
    sim, control = simulate(), simulate()
    twin = sim.fork()
    twin.do("gunshot")
    for each in (twin, sim, control):
        each.run()
    assert twin.city is sim.city
    assert sim.digest() == control.digest() != twin.digest()
    assert not sim.journal.find("stimulus.raised")


def test_a_fork_says_when_its_journal_lacks_the_start(simulate):
    sim = simulate("[tuning]\njournal.keep_records = 5\n" + ring(1, more="strokes = 9"))
    sim.run()
    with pytest.warns(DroppedRecordsWarning):
        assert len(sim.fork().journal.find()) == 5


@pytest.mark.rule("D3")
def test_a_snapshot_continues_in_a_new_process_with_no_other_file(write_slice, tmp_path):
    path = write_slice(SHOT + SHOT.replace("time = 1", "time = 3"))
    sim = vw.Simulation(vw.load_slice(path))
    sim.run(2)
    (tmp_path / "saved").write_bytes(sim.snapshot())
    path.unlink()
    sim.run()
    code = "import vw; s = vw.Simulation.restore(open('saved', 'rb').read())\n"
    code += "s.run(); print(s.digest())"
    assert python(code, tmp_path).stdout.strip() == sim.digest()


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [
        (lambda data: data[:-9], "damaged"),
        (lambda data: b"hello", "not a vw-runtime snapshot"),
        (lambda data: data.replace(b"snapshot 1", b"snapshot 9", 1), "upgrade"),
        (lambda data: "saved.bin", "takes a snapshot's bytes"),
    ],
)
def test_a_bad_snapshot_is_explained(simulate, spoil, expected):
    with pytest.raises(vw.InputError, match=expected):
        vw.Simulation.restore(spoil(simulate().snapshot()))


def test_a_closed_simulation_keeps_its_results_and_refuses_to_step(simulate):
    with simulate('[[expect]]\nactor = "ann"\nat = [10, 0]') as sim:
        sim.run(1)
        digest = sim.digest()
    sim.close()
    sim.check()
    assert sim.digest() == digest
    with pytest.raises(WorldError, match="closed"):
        sim.step()


@pytest.mark.rule("D3")
def test_a_synctest_passes_a_sound_run_and_changes_nothing(simulate):
    tested, plain = simulate(SHOT, synctest=True), simulate(SHOT)
    tested.run()
    plain.run()
    assert tested.digest() == plain.digest()


@pytest.mark.rule("D3")
def test_a_synctest_names_the_first_frame_and_value_that_differ(simulate):
    with pytest.raises(vw.DivergenceError) as raised:
        simulate(synctest=True, registry=leaky(from_frame=40)).run()
    assert (raised.value.frame, raised.value.subsystem) == (40, "leak")
    assert "leak.readings['last'] is 0, but 1" in str(raised.value)


def test_importing_vw_and_asking_for_help_load_nothing_heavy(tmp_path):
    code = "import sys, vw.cli; vw.cli.main(['--help'])\n"
    code += "print({'numpy', 'vw_runtime'} & {*sys.modules})"
    printed = python(code, tmp_path).stdout
    assert "verify" in printed
    assert printed.endswith("set()\n")


def test_a_users_own_ai_package_is_named_as_the_trouble(tmp_path):
    (tmp_path / "ai").mkdir()
    (tmp_path / "ai" / "__init__.py").touch()
    assert "ai shadows vw-runtime's own 'ai'" in python("import vw; vw.Simulation", tmp_path).stderr


def test_every_exported_name_loads():
    assert [getattr(vw, name).__name__ for name in vw.__all__] == vw.__all__
