import json
import re
import subprocess
import sys

import pytest
from PIL import Image

import vw
from tests.conftest import ROOT
from tests.vw.scenes import REMOVE_ANN, SHOT, YARD, leaky, tamper
from vw.cli import reporting, running

FLEES = '[[expect]]\nsequence = ["stimulus.raised", { event = "task.started", task = "flee" }]\n'


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """Long enough to have a keyframe in the middle, with a shot before it and one after."""
    folder = tmp_path_factory.mktemp("recording")
    stoic = '[[actor]]\nname = "bob"\npersonality = "stoic"\nat = [-50, -50]\n'
    (folder / "yard.toml").write_text(YARD + stoic + SHOT + SHOT.replace("= 1", "= 61"))
    with vw.Simulation(vw.load_slice(folder / "yard.toml"), folder / "run.vwr") as sim:
        sim.run(66)
    return folder / "run.vwr"


def json_lines(result):
    assert result.code == 0
    return [json.loads(line) for line in result.out.splitlines()]


def test_run_prints_a_summary_and_exits_0(cli, write_slice):
    result = cli("run", write_slice(SHOT + FLEES))
    assert result.code == 0
    assert re.search(r"120 frames.*digest +[0-9a-f]{32}\nok +stimulus.raised", result.out, re.S)


def test_run_exits_1_and_explains_a_failed_expectation(cli, write_slice):
    result = cli("run", write_slice(FLEES))
    assert result.code == 1
    assert "link 1 of 2, stimulus.raised, never happened" in result.out
    assert json.loads(cli("run", write_slice(FLEES), "--json").out)["passed"] is False


def test_run_takes_overrides_and_its_recording_verifies(cli, write_slice, tmp_path):
    path, record = write_slice(SHOT), tmp_path / "run.vwr"
    flags = ["--seed", 5, "--seconds", 2, "--set", "world.hz=60", "--synctest"]
    (summary,) = json_lines(cli("run", path, *flags, "--record", record, "--json"))
    sim = vw.Simulation(vw.load_slice(path, seed=5, duration=2, tuning={"world.hz": 60}))
    sim.run()
    assert (summary["digest"], summary["frames"], summary["passed"]) == (sim.digest(), 120, True)
    assert json_lines(cli("verify", record, "--json"))[0]["digest"] == sim.digest()


def test_run_streams_records_to_standard_error_and_ends_the_same(cli, write_slice):
    loud = cli("run", write_slice(SHOT), "--json", "--log-level", "trace")
    quiet = cli("run", write_slice(SHOT), "--json")
    assert "stimulus.raised" in loud.err
    assert "stimulus.raised" not in quiet.err
    assert json_lines(loud)[0]["digest"] == json_lines(quiet)[0]["digest"]


def test_run_warns_of_a_refused_command(cli, write_slice):
    again = REMOVE_ANN.replace("= 1", "= 2")
    assert "remove was refused at 2.00 s" in cli("run", write_slice(REMOVE_ANN + again)).err


def test_a_failed_synctest_exits_1_and_says_where_its_recording_went(
    cli, write_slice, tmp_path, monkeypatch
):
    scene = vw.load_slice(write_slice(), registry=leaky(from_frame=9))
    monkeypatch.setattr(running, "load", lambda *arguments: scene)
    (tmp_path / "run.vwr").write_bytes(b"precious")
    result = cli("run", "yard.toml", "--synctest", "--record", tmp_path / "run.vwr")
    assert result.code == 1
    assert re.search(r"frame 9, in leak.*run.vwr is unchanged.*run.partial.vwr", result.err)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("run stret", "did you mean 'street'"),
        ("run yrad.toml", "did you mean 'yard.toml'"),
        ("run .", "folder"),
        ("run REC", "not a slice"),
        ("run yard.toml --map cut.osm.pfb", "did you mean 'cut.osm'"),
        ("run yard.toml --map cut.osm --record old.vwr", "cut.osm: "),
        ("run yard.toml --set world.hzz=30", "--set: .*'world.hz'"),
        ("run yard.toml --set world.hz=fast", "must be a whole number"),
        ("run yard.toml --set world.hz", "KEY=VALUE"),
        ("run yard.toml --seconds nan", "--seconds"),
        ("run yard.toml --seconds inf", "--seconds: must be from 0 to"),
        ("run yard.toml --seed 99999999999999999999", "63 bits"),
        ("run yard.toml --record yard.toml", "is an input"),
        ("run yard.toml --map cut.osm --record ./cut.osm", "is an input"),
        ("run yard.toml --record nowhere/run.vwr", "no folder"),
        ("run yard.toml --record .", "folder"),
        ("verify old.vwr", "old.vwr: this is not a recording"),
        ("log REC --event task.startd", "did you mean 'task.started'"),
        ("log REC --entity anne", "did you mean 'ann'"),
        ("log REC --from 3 --to 2", "later than"),
        ("picture REC -o REC", "is an input"),
        ("picture REC -o old.vwr", r"\.png"),
        ("picture REC -o new.png --at 99", "from 0 to 66"),
        ("picture REC -o new.png --radius 0", "radius"),
        ("bake cut.osm -o old.vwr", "cut.osm: "),
        ("bake cut.osm -o cut.osm", "is an input"),
        ("bake cut.osm --centre 60", "LAT,LON"),
        ("tuning zzz", "unknown tuning key"),
    ],
)
def test_bad_input_exits_2_with_one_message_and_touches_no_file(
    cli, write_slice, recording, tmp_path, monkeypatch, arguments, expected
):
    monkeypatch.chdir(write_slice().parent)
    (tmp_path / "cut.osm").write_text('<?xml version="1.0"?><osm version="0.6"><node id="1" la')
    (tmp_path / "old.vwr").write_text("precious")
    before = {file: file.read_bytes() for file in [recording, *tmp_path.iterdir()]}
    result = cli(*(recording if word == "REC" else word for word in arguments.split()))
    assert (result.code, result.out) == (2, "")
    assert re.fullmatch(f"vw: .*{expected}.*\n", result.err)
    assert {file: file.read_bytes() for file in [recording, *tmp_path.iterdir()]} == before


def test_a_misspelt_flag_exits_2_with_the_nearest(cli):
    result = cli("run", "street", "--secnds", "3")
    assert result.code == 2
    assert "--seconds" in result.err


def test_verify_exits_1_and_names_the_frame(cli, recording, tmp_path):
    (copy := tmp_path / "copy.vwr").write_bytes(recording.read_bytes())
    tamper(copy, "DELETE FROM commands")
    result = cli("verify", copy)
    assert result.code == 1
    assert "diverged at frame 30, in " in result.out


def test_log_filters_by_event_entity_and_time(cli, recording):
    everything = json_lines(cli("log", recording, "--json"))
    assert [record["id"] for record in everything] == list(range(1, len(everything) + 1))
    for flags, wanted in [
        (["--event", "task.started"], lambda record: record["event"] == "task.started"),
        (["--entity", "ann"], lambda record: record["entity"] == "ann"),
        (["--from", 1, "--to", 61], lambda record: 1 <= record["time"] <= 61),
    ]:
        found = json_lines(cli("log", recording, "--json", *flags))
        assert [] != found == list(filter(wanted, everything)) != everything


@pytest.mark.parametrize("from_s", [0, 60.5])
def test_log_recovers_trace_records_by_simulating_again(cli, recording, from_s):
    live = vw.Simulation(vw.load_slice(recording.with_name("yard.toml")), trace=True)
    live.run(63)
    expected = [(r.id, r.frame, r.event, r.entity) for r in live.journal.find(from_time=from_s)]
    found = json_lines(cli("log", recording, "--trace", "--json", "--from", from_s, "--to", 63))
    assert [(r["id"], r["frame"], r["event"], r["entity"]) for r in found] == expected
    assert any(record["id"] is None for record in found)


def test_a_name_cannot_steer_the_terminal(cli, write_slice, tmp_path):
    path = write_slice(text=YARD.replace('"ann"', r'"\u001b[2J[red]\u009b\U0001F600"'))
    cli("run", path, "--record", tmp_path / "run.vwr")
    assert r"\x1b[2J[red]\x9b" in cli("log", tmp_path / "run.vwr").out
    result = cli("log", tmp_path / "run.vwr", "--json")
    assert result.out.isascii()
    assert "\x1b[2J[red]\x9b\U0001f600" in [record["entity"] for record in json_lines(result)]


def test_log_ends_quietly_when_its_reader_does(recording):
    command = [sys.executable, "-m", "vw", "log", recording]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0


def test_picture_shows_the_moment_after_the_last_stimulus_unless_told(cli, recording, tmp_path):
    late, early = tmp_path / "late.png", tmp_path / "early.png"
    assert "at 63.8 s: 3 people" in cli("picture", recording, "-o", late).out
    assert "1 fleeing" in cli("picture", recording, "-o", early, "--at", 3, "--radius", 30).out
    with Image.open(early) as image:
        assert image.format == "PNG"
        assert (0xD5, 0x5E, 0x00) in [colour for _, colour in image.getcolors(1 << 20)]


def test_a_baked_town_runs_as_the_town_does(cli, write_slice, tmp_path):
    baked, picture = tmp_path / "town.vwcity", tmp_path / "town.png"
    (report,) = json_lines(cli("bake", "town", "-o", baked, "--picture", picture, "--json"))
    assert report["connected_share"] > 0.9
    assert picture.read_bytes().startswith(b"\x89PNG")
    summary = r"% connected\n.* in one piece\n.* km to drive, .*\nfound\n"
    assert re.search(summary, cli("bake", baked).out)
    runs = [cli("run", write_slice(SHOT), "--map", name, "--json") for name in ("town", baked)]
    assert json_lines(runs[0])[0]["digest"] == json_lines(runs[1])[0]["digest"]


def test_compiling_is_reported_in_plain_lines_when_there_is_no_terminal(capsys):
    numba = pytest.importorskip("numba")
    if numba.config.DISABLE_JIT:
        pytest.skip("nothing compiles with the JIT off")
    with reporting.reporting():
        numba.njit(lambda: 1)()
    assert capsys.readouterr() == ("", "compiling kernels: 1\n")


def test_a_terminal_gets_a_bar(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with reporting.reporting() as progress:
        progress("baking", 3, 10)
    assert re.search(r"baking.*3/10", capsys.readouterr().err)


def test_tuning_lists_defaults_and_meanings(cli):
    (keys,) = json_lines(cli("tuning", "world.", "--json"))
    assert (keys["world.hz"]["default"], keys["world.hz"]["accepts"]) == (30, "10 to 240")
    assert "Frames in a simulated second" in cli("tuning").out


@pytest.mark.parametrize(("command", "page"), [("tuning", "tuning.md"), ("events", "journal.md")])
def test_the_generated_pages_are_current(cli, command, page):
    written = (ROOT / "docs" / page).read_text(encoding="utf-8")
    assert written == cli(command, "--markdown").out, f"run: vw {command} --markdown > docs/{page}"


def test_a_summary_holds_the_census_and_what_each_phase_and_system_cost(cli, write_slice):
    (summary,) = json_lines(cli("run", write_slice(SHOT), "--json"))
    statistics = summary["statistics"]
    assert statistics["frames"] == summary["frames"]
    assert statistics["systems"]["walking"]["calls"] >= summary["frames"]
    assert set(statistics["physics"]) == {"done", "needs_another_step", "skipped"}
    assert summary["population"]["over_cap"] is False


@pytest.mark.parametrize(
    ("cache", "promise"), [("cache", "later runs load them from"), ("file", "every run will")]
)
def test_a_cold_cache_is_explained_once(run_python, tmp_path, cache, promise):
    script = """
        import sys, numba, vw.first_run
        sys.stderr = sys.stdout
        vw.first_run.explain_compiling()
        for module in ("users_own", "ai.one", "population.another"):
            function = lambda: 1
            function.__module__ = module
            sys.modules[module] = sys.modules["__main__"]
            numba.njit(function)()
            print(module)
    """
    (tmp_path / "file").touch()
    said = run_python(script, VW_CACHE_DIR=str(tmp_path / cache), NUMBA_DISABLE_JIT="0")
    first, notice, *rest = said.splitlines()
    assert (first, promise in notice, rest) == ("users_own", True, ["ai.one", "population.another"])
