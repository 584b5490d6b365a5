"""`vw serve`."""

import json
import re
import signal
import socket
import subprocess
import sys

import pytest

import vw
from tests.live.serving import TIMEOUT_S
from tests.live.test_server import HELLO, dial, hear
from tests.scenes import box
from tests.vw.conftest import cli as cli

YARD = f'duration = 1\n[city]\nwalkable = "{box(-50, -50, 50, 50)}"\n'
BRIEFLY = "--speed=max", "--seconds=1.5"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("VW_TOKEN", raising=False)
    (tmp_path / "yard.toml").write_text(YARD)
    (tmp_path / "yard-1.vwr").write_text("an earlier game")
    return tmp_path


@pytest.mark.rule("X3", "X6")
def test_a_game_that_is_terminated_leaves_a_whole_recording_that_verifies(folder, cli):
    command = [sys.executable, "-m", "vw", "serve", "yard.toml", "--port=0", "--no-open", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as server:
        try:
            began = json.loads(server.stdout.readline())
            assert began["url"] == f"ws://127.0.0.1:{began['port']}/ws?token={began['token']}"
            with dial(began["url"]) as first:
                first.send(HELLO)
                hear(first, "welcome")
                with dial(began["url"]) as guest:
                    guest.send(HELLO)
                    guest.send('{"type": "do", "command": "gunshot", "id": 1}')
                    hear(guest, "done")
                removed = set()
                while "guest1" not in removed:
                    records = hear(first, "events")["records"]
                    removed = {r["entity"] for r in records if r["event"] == "entity.removed"}
                server.send_signal(signal.SIGTERM)
                assert hear(first, "bye")["reason"] == "ended"
            out, err = server.communicate(timeout=TIMEOUT_S)
        finally:
            server.kill()
    assert server.returncode == 0
    assert err.decode().endswith("vw: player joined\nvw: guest1 joined\nvw: guest1 left\n")
    assert json.loads(out)["recording"] == began["recording"] == str(folder / "yard-2.vwr")
    assert (folder / "yard-1.vwr").read_text() == "an earlier game"
    assert began["token"].encode() not in (folder / "yard-2.vwr").read_bytes()
    verified = cli("verify", "yard-2.vwr", "--json")
    assert verified.code == 0
    assert json.loads(out)["digest"] in verified.out
    log = cli("log", "yard-2.vwr", "--event", "command.received").out
    assert all(f"command={name}" in log for name in ("add_player", "gunshot", "remove"))


def test_with_no_client_it_is_the_run_that_vw_run_makes(folder, cli):
    served = cli("serve", "yard.toml", "--port=0", "--no-open", "--no-record", *BRIEFLY)
    with vw.Simulation(vw.load_slice("yard.toml")) as sim:
        sim.run(seconds=1.5)
        assert f"digest     {sim.digest()}" in served.out
    assert sorted(path.name for path in folder.iterdir()) == ["yard-1.vwr", "yard.toml"]


@pytest.mark.rule("X6")
def test_it_binds_to_loopback_and_prints_a_new_token_each_time(folder, cli, monkeypatch):
    bound, create = [], socket.create_server

    def noting(address, **options):
        bound.append(address[0])
        return create(("127.0.0.1", 0))

    monkeypatch.setattr(socket, "create_server", noting)
    usual, other = (
        cli("serve", "yard.toml", "--no-open", "--no-record", *BRIEFLY, *flags)
        for flags in ([], ["--host=0.0.0.0"])
    )
    assert bound == ["127.0.0.1", "0.0.0.0"]
    assert ["others can reach" in run.err for run in (usual, other)] == [False, True]
    tokens = {re.search(r"^token +(\S{16,})$", run.out, re.MULTILINE)[1] for run in (usual, other)}
    assert len(tokens) == 2


@pytest.mark.parametrize(
    ("flag", "complaint"),
    [
        ("--token=short", "16 to 128"),
        ("--allow-origin=*", "is no origin"),
        ("--speed=0", "--speed"),
        ("--speed=nan", "--speed"),
        ("--record=yard-1.vwr", "this exists"),
        ("--record=nowhere/a.vwr", "there is no folder"),
        ("--host=", "cannot listen"),
        ("--port={taken}", "already in use"),
    ],
)
def test_bad_flags_get_one_line_at_once_and_leave_no_file(
    folder, cli, monkeypatch, flag, complaint
):
    monkeypatch.setattr("vw.cli.serving.warm_up", lambda *_: pytest.fail("it made them wait"))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        flag = flag.format(taken=taken.getsockname()[1])
        refused = cli("serve", "yard.toml", "--port=0", "--no-open", *BRIEFLY, flag)
    assert (refused.code, refused.err.count("\n")) == (2, 1)
    assert complaint in refused.err
    assert len(list(folder.iterdir())) == 2


def test_without_the_extra_it_says_what_to_install(folder, cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "websockets", None)
    refused = cli("serve", "yard.toml", "--port=0", "--no-open", *BRIEFLY)
    assert (refused.code, 'pip install ".[serve]"' in refused.err) == (2, True)
