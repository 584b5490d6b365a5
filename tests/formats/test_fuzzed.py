"""Whatever is done to a stored file, its reader gives what was stored or one `InputError`."""

import contextlib
import random
import shutil
import sqlite3

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import vw
from tests.formats.make import HERE, RECORDING_VERSION, SNAPSHOT_VERSION
from tests.vw.scenes import damage, tamper
from vw.recording.reader import Recording
from vw.recording.schema import TABLES
from vw_runtime.core.packing import pack, unpack
from vw_runtime.core.records import Query

pytestmark = pytest.mark.rule("J5")

RECORDING = HERE / f"recording-{RECORDING_VERSION}.vwr"
SNAPSHOT = HERE / f"snapshot-{SNAPSHOT_VERSION}.bin"
ODD_VALUES = st.sampled_from([None, -1, 1e300, "", [], {}, {"$": "tuple"}, [[[]]], True])


def seeded(examples):
    return settings(derandomize=True, deadline=None, database=None, max_examples=examples)


@st.composite
def spoilt(draw, path):
    data, chance = bytearray(path.read_bytes()), draw(st.randoms(use_true_random=False))
    at = chance.randrange(len(data))
    match draw(st.sampled_from(["flip", "zero", "copy", "cut", "drop"])):
        case "flip":
            data[at] ^= 1 << chance.randrange(8)
        case "zero":
            data[at : at + 64] = bytes(len(data[at : at + 64]))
        case "copy":
            page = chance.randrange(len(data)) & ~511
            data[at & ~511 : (at & ~511) + 512] = data[page : page + 512]
        case "cut":
            del data[at & ~511 :]
        case "drop":
            del data[at]
    return bytes(data)


def contents(path):
    with Recording(path) as recording:
        recording.check_integrity()
        last = recording.frames
        recording.costs(0, last)
        return (
            recording.meta,
            recording.commands(0, last),
            list(recording.story(Query())),
            list(recording.digests(0)),
            [block.rows.tolist() for block in recording.track(0, last)],
            recording.city().graph.nodes.tolist(),
        )


def test_a_spoilt_recording_reads_as_it_was_or_is_refused(tmp_path):
    path, whole = tmp_path / "bad.vwr", contents(RECORDING)

    @seeded(120)
    @given(spoilt(RECORDING))
    def check(data):
        path.write_bytes(data)
        with contextlib.suppress(vw.InputError):
            assert contents(path) == whole

    check()


def wrong_values():
    """SQL that gives a key of `meta`, or a column of another table, a value of the wrong kind."""
    with contextlib.closing(sqlite3.connect(f"{RECORDING.as_uri()}?mode=ro", uri=True)) as file:
        for (key,) in file.execute("SELECT key FROM meta"):
            for value in ("7", "[7]", '{"a":7}'):
                yield f"UPDATE meta SET value = '{value}' WHERE key = '{key}'"
        for table in (name for name in TABLES if name != "meta"):
            for _, column, _, _, _, is_key in file.execute(f"PRAGMA table_info({table})"):
                for value in () if is_key else ("-1", "'{}'"):
                    yield f"UPDATE {table} SET {column} = {value}"


def test_a_wrong_value_under_a_sound_checksum_crashes_no_command(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = ["log", "why player", "export -o out.csv --journal", "diff good.vwr"]
    shutil.copy(RECORDING, "good.vwr")
    chance = random.Random(1)
    for sql in wrong_values():
        tamper(shutil.copy(RECORDING, "bad.vwr"), sql)
        command, *more = chance.choice(commands).split()
        done = cli(command, "bad.vwr", *more)
        assert "Traceback" not in done.err, (sql, command)


@seeded(40)
@given(spoilt(SNAPSHOT))
def test_a_spoilt_snapshot_is_refused(data):
    with contextlib.suppress(vw.InputError):
        restored = vw.Simulation.restore(data)
        assert restored.digest() == vw.Simulation.restore(SNAPSHOT.read_bytes()).digest()


def with_odd_value(data, kind, choices):
    """A sound envelope, with one value somewhere in its tree replaced."""
    tree, buffers = unpack(data, kind, 1, "")
    node = tree
    while True:
        key = choices.draw(st.sampled_from(list(node if type(node) is dict else range(len(node)))))
        if not (type(node[key]) in (dict, list) and node[key] and choices.draw(st.integers(0, 3))):
            node[key] = choices.draw(ODD_VALUES)
            return pack(kind, 1, tree, buffers)
        node = node[key]


@seeded(25)
@given(st.data(), st.booleans())
def test_a_snapshot_with_an_odd_value_restores_or_is_refused(choices, is_in_world):
    data = SNAPSHOT.read_bytes()
    if is_in_world:
        tree, buffers = unpack(data, "snapshot", 1, "")
        buffers[1] = with_odd_value(bytes(buffers[1]), "world snapshot", choices)
        data = pack("snapshot", 1, tree, buffers)
    else:
        data = with_odd_value(data, "snapshot", choices)
    with contextlib.suppress(vw.InputError):
        assert isinstance(vw.Simulation.restore(data), vw.Simulation)


def test_state_that_is_nested_without_end_is_refused():
    tree, buffers = unpack(SNAPSHOT.read_bytes(), "snapshot", 1, "")
    world, arrays = unpack(bytes(buffers[1]), "world snapshot", 1, "")
    for depth in (900, 100_000):
        world["retired"] = orjson.Fragment("[" * depth + "]" * depth)
        buffers[1] = pack("world snapshot", 1, world, arrays)
        with pytest.raises(vw.InputError, match=r"do not fit|damaged"):
            vw.Simulation.restore(pack("snapshot", 1, tree, buffers))


def test_a_query_without_end_in_a_tables_place_is_refused(tmp_path):
    path = shutil.copy(RECORDING, tmp_path / "bad.vwr")
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i, i FROM n"
    damage(path, "DROP TABLE costs")
    damage(path, f"CREATE VIEW costs(frame, phases) AS {endless}")
    with pytest.raises(vw.InputError, match="it has no table costs"):
        Recording(path)
