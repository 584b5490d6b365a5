"""The stored files open whole. Only what they hold is asserted, never how today's code runs on."""

import json
import warnings

import pytest

import vw
from tests.formats.make import CITY_VERSION, HERE, RECORDING_VERSION, SNAPSHOT_VERSION
from vw.recording.reader import Recording
from vw_runtime.city.loading import load_map

pytestmark = pytest.mark.rule("J6")


@pytest.mark.parametrize("version", range(1, RECORDING_VERSION + 1))
def test_a_recording_of_each_format_opens_whole(cli, tmp_path, version):
    path = HERE / f"recording-{version}.vwr"
    with Recording(path) as recording:
        recording.check_integrity()
        assert recording.seconds == 2
        assert recording.city().origin == (51.5, -0.1)
        assert [name for _, name, _, _ in recording.commands(0, 60)] == ["gunshot"]
        assert sum(len(block) for _, block in recording.digests(0)) == 61
        assert [bool(recording.keyframe(f)) for f in recording.keyframe_digests()] == [True, True]
    assert "ann" in cli("log", path, "--where", "task=flee").out
    assert "2 people, 1 fleeing" in cli("picture", path, "-o", tmp_path / "still.png").out
    poses = cli("export", path, "-o", "-", "--format", "jsonl", "--entity", "ann").out.splitlines()
    assert (len(poses), json.loads(poses[0])["x"]) == (11, 4)


@pytest.mark.parametrize("version", range(1, SNAPSHOT_VERSION + 1))
def test_a_snapshot_of_each_format_restores_and_runs_on(version):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*tuning keys that no longer exist")
        sim = vw.Simulation.restore((HERE / f"snapshot-{version}.bin").read_bytes())
    assert (sim.time, sim.poses()["name"].tolist()) == (2, ["player", "ann"])
    assert sim.journal.find("task.started", entity="ann", task="flee")
    sim.run()
    sim.check()


@pytest.mark.parametrize("version", range(1, CITY_VERSION + 1))
def test_a_bake_of_each_format_opens_whole(version):
    city = load_map(HERE / f"city-{version}.vwcity")
    assert (city.origin, len(city.footprints())) == ((51.5, -0.1), 1)
    assert len(city.graph.links) > 0
    assert len(city.tiles.cells) > 0
