"""Files that are damaged, of another kind or too new get one message from every command."""

import json
import shutil

import pytest

import vw
from tests.formats.make import CITY_VERSION, HERE, RECORDING_VERSION, SNAPSHOT_VERSION
from tests.vw.scenes import tamper

pytestmark = pytest.mark.rule("J5")

RECORDING = HERE / f"recording-{RECORDING_VERSION}.vwr"
SNAPSHOT = HERE / f"snapshot-{SNAPSHOT_VERSION}.bin"
BAKE = HERE / f"city-{CITY_VERSION}.vwcity"
READERS = [
    "log REC",
    "verify REC",
    "picture REC -o out.png",
    "export REC -o out.csv",
    "why REC player",
    "why-not REC player flee",
    "diff REC GOOD",
    "diff GOOD REC",
]


@pytest.fixture
def bad(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "bad"


def refuses(result, expected):
    assert (result.code, result.err.count("vw: ")) == (2, 1), result.err
    assert "bad: " in result.err
    assert expected in result.err


def spoilt(path):
    data = path.read_bytes()
    middle = len(data) // 2
    return [
        (data[:middle], "damaged or cut short"),
        (data[:middle] + bytes([data[middle] ^ 0xFF]) + data[middle + 1 :], "damaged or cut short"),
        (data.split(b"\n")[0].rsplit(b" ", 1)[0] + b" 99\n", "upgrade vw-runtime"),
    ]


@pytest.mark.parametrize("command", READERS)
def test_a_bad_recording_gets_one_message_and_nothing_is_written(cli, bad, command):
    words = [{"REC": bad, "GOOD": RECORDING}.get(word, word) for word in command.split()]
    whole = RECORDING.read_bytes()
    for data, expected in [
        (b"", "empty, not a recording"),
        (whole[:50], "damaged"),
        (whole[:-9], "damaged"),
        (whole[:4096], "damaged"),
        (BAKE.read_bytes(), "a baked city, not a recording"),
        (SNAPSHOT.read_bytes(), "a snapshot, not a recording"),
    ]:
        bad.write_bytes(data)
        refuses(cli(*words), expected)
    for sql, expected in [
        ("PRAGMA user_version = 99", "upgrade vw-runtime"),
        ("PRAGMA application_id = 7", "not a recording"),
        ("UPDATE meta SET value = '[]' WHERE key = 'codes'", "damaged"),
        ("UPDATE meta SET value = '0' WHERE key = 'hz'", "damaged"),
    ]:
        shutil.copy(RECORDING, bad)
        tamper(bad, sql)
        refuses(cli(*words), expected)
    assert list(bad.parent.iterdir()) == [bad]


def test_damage_met_half_way_leaves_an_earlier_export_as_it_was(cli, bad):
    shutil.copy(RECORDING, bad)
    tamper(bad, "UPDATE story SET fields = '7' WHERE id = 4")
    (out := bad.with_name("out.csv")).write_text("earlier")
    refuses(cli("export", bad, "-o", out, "--journal"), "record 4 is malformed")
    assert (out.read_text(), len(list(bad.parent.iterdir()))) == ("earlier", 2)


@pytest.mark.parametrize("command", [["bake"], ["run", "street", "--map"]], ids=["bake", "run"])
def test_a_bad_bake_gets_one_message(cli, bad, command):
    others = [(b"", "empty"), (RECORDING.read_bytes(), "not a map")]
    for data, expected in [*spoilt(BAKE), *others, (SNAPSHOT.read_bytes(), "not a map")]:
        bad.write_bytes(data)
        refuses(cli(*command, bad), expected)


def test_a_bad_snapshot_gets_one_message():
    others = [(b"", "not a vw-runtime snapshot"), (BAKE.read_bytes(), "a baked city, not a snap")]
    for data, expected in [*spoilt(SNAPSHOT), *others]:
        with pytest.raises(vw.InputError, match=expected):
            vw.Simulation.restore(data)


def test_a_recording_of_an_older_simulation_can_be_read_but_not_traced(cli, bad):
    old = shutil.copy(RECORDING, bad.with_name("old.vwr"))
    for sql in [
        "UPDATE meta SET value = '0' WHERE key = 'simulation'",
        """UPDATE meta SET value = '{"gone.key": 1}' WHERE key = 'tuning'""",
        "UPDATE meta SET value = replace(value, 'steering', 'gone') WHERE key = 'subsystems'",
        "UPDATE meta SET value = replace(value, 'task.started', 'job.begun')",
        "UPDATE meta SET value = replace(value, 'flee', 'bolt') WHERE key = 'codes'",
        "UPDATE story SET event = 'job.begun' WHERE event = 'task.started'",
        "UPDATE story SET event = 'building.demolished' WHERE id = 1",
        "UPDATE story SET event = 'obstacle.placed' WHERE id = 2",
        "UPDATE commands SET command = 'bang'",
    ]:
        tamper(old, sql)
    assert "job.begun" in cli("log", old, "--event", "job.*").out
    assert "2 people" in cli("picture", old, "-o", "out.png").out
    poses = cli("export", old, "-o", "-", "--format", "jsonl").out.splitlines()
    assert json.loads(poses[-1])["activity"].startswith("bolt")
    assert "job.begun" in cli("why", old, "player", "--event", "job.begun").out
    traced = cli("log", old, "--trace")
    assert (traced.code, "recorded with simulation version 0" in traced.err) == (2, True)
