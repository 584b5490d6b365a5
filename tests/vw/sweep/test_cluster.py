"""Sweeps on a real Dask scheduler with two worker processes, all started here on loopback."""

import json
import shutil
import signal
import socket

import dask
import distributed
import pytest

from bench.dask_cluster import loopback_cluster
from tests.feeds import street, write_feed
from tests.roads import CENTRE
from tests.vw.sweep.conftest import ROLL
from vw.sweep import cluster as on_dask
from vw.sweep import sweeping

BUS_STREET = f"""
duration = 0.3
start = 2026-06-10T12:00:15
[city]
map = "street.osm"
centre = {{ lat = {CENTRE[0]}, lon = {CENTRE[1]} }}
gtfs = "feed"
[population]
ambient = false
[player]
at = [-118, 56]
"""


@pytest.fixture(scope="module")
def markers(tmp_path_factory):
    return tmp_path_factory.mktemp("markers")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, markers):
    variables = {"DICE_KILL_MARKERS": str(markers)}
    with loopback_cluster(tmp_path_factory.mktemp("dask"), 2, variables) as started:
        yield started


def plugins_left(cluster):
    with distributed.Client(cluster.address, set_as_default=False) as client:
        names = client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.worker_plugins))
    return [name for name in names if name.startswith("vw-")]


@pytest.mark.rule("Z6", "Z7")
def test_workers_give_serial_digests_with_none_of_the_callers_files(
    cli, game, cluster, monkeypatch
):
    folder = game.slice.parent
    street().write(folder / "street.osm")
    write_feed(folder / "feed")
    game.slice.write_text(BUS_STREET + ROLL)
    serial = [game.serial_digest(seed, sides=sides) for seed in range(4) for sides in (2, 3)]
    plugin, finish = game.plugin.read_text(), sweeping.Sweep.finish

    def finish_without_files(*arguments):
        shutil.rmtree(folder)
        finish(*arguments)

    monkeypatch.setattr(sweeping.Sweep, "finish", finish_without_files)
    swept = ("--seeds", "0..3", "--set", "dice.sides=2,3", "--scheduler", cluster.address)
    done = cli(*game.words(*swept, "--json"))
    assert (done.code, game.digests()) == (1, serial)
    assert len(set(serial[3:])) == 5  # From seed 2 on, the setting changes the roll too.
    assert "workers: 2" in done.err
    for home in cluster.homes:  # Nothing was baked there.
        assert [path.name for path in (home / "cache").iterdir()] == ["kernels"]
    assert plugins_left(cluster) == []

    folder.mkdir()
    game.plugin.write_text(plugin)
    recording = json.loads(done.out)["failures"][0]["recording"]
    assert cli("verify", recording, "--plugin", game.plugin, "--hash-seeds", 0).code == 0


@pytest.mark.rule("Z7")
@pytest.mark.parametrize("joins_late", [False, True])
def test_a_worker_of_another_version_is_refused(cli, game, cluster, monkeypatch, joins_late):
    check, depot = on_dask._require_same_code, on_dask._Depot.__init__
    if joins_late:  # It missed the roll call, so only its own check is left.
        monkeypatch.setattr(
            on_dask._Depot, "__init__", lambda me, data, _: depot(me, data, "other")
        )
    else:
        monkeypatch.setattr(on_dask, "_require_same_code", lambda *seen: check(*seen[:2], "other"))
    done = cli(*game.words("--scheduler", cluster.address))
    assert (done.code, (game.out / "runs.csv").exists()) == (2, False)
    assert "has another version of vw-runtime" in done.err


def test_a_sweep_clears_the_parcels_of_killed_sweeps_but_not_of_running_ones(cli, game, cluster):
    def stocked():
        client = distributed.Client(cluster.address, set_as_default=False)
        on_dask._Cluster(client, cluster.address, print).stock(b"")
        return client

    with stocked() as running:
        stocked().close()
        assert len(plugins_left(cluster)) == 2
        assert cli(*game.words("--scheduler", cluster.address)).code == 0
        (left,) = plugins_left(cluster)
        assert left.endswith(running.id)


@pytest.mark.parametrize("scheme", ["tcp", "http"])
def test_a_scheduler_that_does_not_answer_is_one_message(cli, game, scheme):
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "0.1s"}):
        deaf.bind(("127.0.0.1", 0))
        done = cli(*game.words("--scheduler", f"{scheme}://127.0.0.1:{deaf.getsockname()[1]}"))
    assert done.code == 2
    assert "no Dask scheduler answers" in done.err


@pytest.mark.rule("Z6")
def test_a_worker_killed_half_way_changes_no_digest(cli, game, cluster, markers):
    """Last, as it leaves the cluster a worker short."""
    (markers / "6").touch()
    done = cli(*game.words("--seeds", "0..11", "--keep", 0, "--scheduler", cluster.address))
    assert {worker.poll() for worker in cluster.workers} == {None, -signal.SIGKILL}
    serial = [game.serial_digest(seed) for seed in range(12)]
    assert (done.code, game.digests(), len(set(serial))) == (1, serial, 12)
