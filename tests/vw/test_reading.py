"""`vw log`, `vw export` and the structlog listener."""

import csv
import json
import re
import shlex
import subprocess
import sys

import pytest
import structlog

import vw
from tests.formats.make import HERE
from tests.manual import examples
from tests.vw.scenes import SHOT, YARD, ring

ON_EARTH = HERE / "recording-1.vwr"
RISKY = ["=1+1", "+x", "-x", "@x", "\tx", "\rx", " =x"]
ODD = 'é,"[1]\n\x1b[2J'


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reading")
    actors = [
        f'[[actor]]\nname = {json.dumps(name)}\npersonality = "stoic"\nat = [-20, {2 * row}]\n'
        for row, name in enumerate([*RISKY, ODD])
    ]
    (folder / "yard.toml").write_text(YARD + "".join(actors) + SHOT, encoding="utf-8")
    with vw.Simulation(vw.load_slice(folder / "yard.toml"), record=folder / "run.vwr") as sim:
        sim.run(12)  # Two blocks of the track.
    return folder / "run.vwr"


def parsed(result):
    assert result.code == 0, result.err
    return [json.loads(line) for line in result.out.splitlines()]


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.rule("J1")
@pytest.mark.parametrize(
    ("flags", "wanted"),
    [
        ("--event task.*", lambda r: r["event"].startswith("task.")),
        (
            "--event stimulus.raised --event entity.spawned",
            lambda r: r["event"] in ("stimulus.raised", "entity.spawned"),
        ),
        ("--entity ann --entity play?r", lambda r: r["entity"] in ("ann", "player")),
        ("--entity *[1]*", lambda r: r["entity"] == ODD),
        ("--reason by_*", lambda r: r["reason"] == "by_choice"),
        ("--where task=flee", lambda r: r["fields"].get("task") == "flee"),
        ("--where task!=fl*", lambda r: r["fields"].get("task", "fl")[:2] != "fl"),
        ("--where x=-20", lambda r: r["fields"].get("x") == -20),
        ("--where y>2 --where y<=6", lambda r: r["fields"].get("y") in (4, 6)),
        ("--id 2 --id 5", lambda r: r["id"] in (2, 5)),
        ("--cause 1", lambda r: r["cause"] == 1),
        ("--from 0:01 --to 0:00:01.5", lambda r: 1 <= r["time"] <= 1.5),
        ("--limit 3", lambda r: r["id"] <= 3),
    ],
)
def test_log_and_export_take_the_same_filters(cli, run, flags, wanted):
    everything = parsed(cli("log", run, "--json"))
    found = parsed(cli("log", run, "--json", *flags.split()))
    assert [] != found == list(filter(wanted, everything)) != everything
    exported = cli("export", run, "-o", "-", "--format", "jsonl", "--journal", *flags.split())
    assert parsed(exported) == found


@pytest.mark.rule("J1")
@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("log --event tsak.*", "unknown event"),
        ("log --where tsak=flee", "did you mean 'task'"),
        ("log --where flee", "write task=flee"),
        ("log --where x<far", "compares numbers"),
        ("log --where entity=ann", "use --entity"),
        ("log --from 1:75", "m:ss"),
        ("log --from nan", "0 or more"),
        ("log --from 1:00 --to 59", "swap them"),
        ("export -o out.xlsx", "give --format"),
        ("export -o - --kind pde", "'ped'"),
        ("export -o - --entity anne", "'ann'"),
        ("export -o - --poses --event task.*", "for the journal"),
        ("export -o - --journal --every 1", "for poses"),
        ("export -o run.vwr --format csv", "is an input"),
    ],
)
def test_a_filter_that_cannot_work_is_refused(cli, run, monkeypatch, words, hint):
    monkeypatch.chdir(run.parent)
    result = cli(*words.split(), run)
    assert (result.code, result.out) == (2, "")
    assert hint in result.err


@pytest.mark.rule("J2")
def test_colour_is_for_terminals_unless_asked_for_or_refused(cli, run, monkeypatch):
    plain, coloured = cli("log", run).out, cli("log", run, "--color", "always").out
    assert "\x1b" not in plain
    assert coloured != plain == re.sub("\x1b\\[[0-9]+m", "", coloured)
    assert len({line.index(" ann ") for line in plain.splitlines() if " ann " in line}) == 1
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert cli("log", run).out == coloured
    assert "\x1b" not in cli("export", run, "-o", "-").out
    monkeypatch.setenv("NO_COLOR", "1")
    assert cli("log", run).out == plain


def test_log_loads_neither_the_city_nor_the_simulation(run):
    code = "import sys, vw.cli; assert vw.cli.main(sys.argv[1:]) == 0\n"
    code += "assert not {'shapely', 'numba', 'numpy', 'structlog'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code, "log", run], check=True, capture_output=True)


def test_tracing_takes_the_plugin_that_the_run_had(cli, simulate, tmp_path):
    with simulate(ring(0.1), record=tmp_path / "run.vwr") as sim:
        sim.run(0.2)
    (plugin := tmp_path / "belfry.py").write_text(
        "from tests.vw.scenes import Crack, Ring, StoryEvent\n"
        "def register(registry):\n"
        "    registry.add(Ring, Crack, StoryEvent('bell.rung', 'A bell rang.', ('bell',)))\n"
    )
    words = ["log", tmp_path / "run.vwr", "--trace", "--json", "--event", "bell.*"]
    assert cli(*words).code == 2
    assert [r["reason"] for r in parsed(cli(*words, "--plugin", plugin))] == ["swung", None]


@pytest.mark.rule("J3")
def test_exported_poses_are_those_of_the_run(cli, run):
    words = ["export", run, "-o", "-", "--format", "JSONL", "--kind", "ped", "--entity", "a*"]
    poses = parsed(cli(*words, "--from", 1, "--to", "0:11", "--every", 2.5))
    assert [(pose["name"], pose["time"]) for pose in poses] == [
        ("ann", time) for time in (2.6, 5, 7.6, 10)
    ]
    sim = vw.Simulation(vw.load_slice(run.with_name("yard.toml")))
    sim.run(2.6)
    (live,) = sim.poses()[sim.poses()["name"] == "ann"]
    assert (poses[0]["x"], poses[0]["y"]) == pytest.approx((live["x"], live["y"]), abs=1 / 64)
    assert [pose["frame"] for pose in parsed(cli(*words))] == list(range(0, 361, 6))


@pytest.mark.rule("J3")
def test_text_stays_text_in_a_spreadsheet_and_numbers_stay_numbers(cli, run, tmp_path):
    assert "10 poses" in cli("export", run, "-o", tmp_path / "poses.CSV", "--to", 0).out
    assert (tmp_path / "poses.CSV").read_bytes().startswith(b"\xef\xbb\xbfframe,")
    rows = rows_of(tmp_path / "poses.CSV")[2:]
    assert [row["name"] for row in rows] == [*(f"'{name}" for name in RISKY), ODD]
    assert {row["x"] for row in rows} == {"-20.0"}
    assert "lat" not in rows[0]
    cli("export", run, "-o", tmp_path / "journal.csv", "--event", "entity.spawned")
    spawned = rows_of(tmp_path / "journal.csv")[2]
    assert (spawned["entity"], float(spawned["x"])) == ("'=1+1", -20)


@pytest.mark.rule("J3")
def test_a_real_city_is_exported_in_degrees_with_its_credit(cli, tmp_path):
    for name in ("ann.geojson", "ann.csv"):
        cli("export", ON_EARTH, "-o", tmp_path / name, "--entity", "ann", "--limit", 1)
    collection = json.loads((tmp_path / "ann.geojson").read_bytes())
    assert "OpenStreetMap" in collection["attribution"]
    four_metres_east = pytest.approx([-0.1 + 4 / 69_440, 51.5], abs=2e-7)
    assert collection["features"][0]["geometry"]["coordinates"] == four_metres_east
    (row,) = rows_of(tmp_path / "ann.csv")
    assert [float(row["lon"]), float(row["lat"])] == four_metres_east


@pytest.mark.rule("J3")
def test_geojson_of_a_sketch_says_that_it_is_nowhere_on_earth(cli, run):
    result = cli("export", run, "-o", "-", "--format", "geojson", "--journal")
    collection = json.loads(result.out)
    assert "nowhere on Earth" in collection["note"] in result.err
    placed = {(f["properties"]["event"], bool(f["geometry"])) for f in collection["features"]}
    assert {("entity.spawned", True), ("task.started", False)} <= placed
    empty = cli("export", run, "-o", "-", "--format", "geojson", "--from", 99)
    assert json.loads(empty.out)["features"] == []


@pytest.mark.rule("J4")
def test_the_journal_feeds_a_structlog_pipeline_without_configuring_it(simulate):
    def spoil(_logger, _level, entry):
        entry["fields"].clear()
        return entry

    own = structlog.wrap_logger(structlog.testing.ReturnLogger(), processors=[spoil])
    with structlog.testing.capture_logs() as captured:
        sim = simulate(ring(0), trace=True, listeners=[vw.to_structlog(own), vw.to_structlog()])
        sim.step()
    rung = [(e["log_level"], e["fields"]) for e in captured if e["event"] == "bell.rung"]
    assert rung == [("debug", {"bell": "low"}), ("info", {"bell": "low"})]
    assert [entry["id"] for entry in captured] == [record.id for record in sim.journal.find()]


def test_the_examples_on_the_export_page_run(cli, run, monkeypatch):
    monkeypatch.chdir(run.parent)
    for line in "".join(examples("export.md", "sh")).splitlines():
        assert cli(*shlex.split(line)[1:]).code == 0, line
    (example,) = examples("export.md", "python")
    with structlog.testing.capture_logs() as captured:
        exec(example.replace('"street"', '"yard.toml"'), {})
    assert captured[0]["run"] == "trial-7"
