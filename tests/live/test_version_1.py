"""An exchange of protocol version 1, as it was first spoken. Never make `protocol-1.jsonl` again:
clients in the wild do not change with the server."""

import contextlib
import json
import threading
from pathlib import Path

import pytest
from websockets.sync.client import connect
from websockets.sync.server import serve

import vw
from tests.live.serving import serving
from tests.scenes import actor, sketch
from vw.live import client as client_module
from vw.live import protocol

pytestmark = pytest.mark.rule("XC3")
LINES = list(map(json.loads, Path(__file__).with_name("protocol-1.jsonl").read_text().splitlines()))
TEXTS = {line["server"]["type"]: line["server"] for line in reversed(LINES) if "server" in line}
POSES = [bytes.fromhex(line["server_hex"]) for line in LINES if "server_hex" in line]


def has_shape_of(new, old):
    """It has every key that the old one had, with a value of the same JSON type."""
    if isinstance(old, dict):
        return all(key in new and has_shape_of(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return isinstance(new, list) and (not old or has_shape_of(new[0], old[0]))
    return type(new) is type(old) or {type(new), type(old)} == {int, float}


def test_the_server_answers_an_old_client_with_all_that_it_used_to():
    cast = actor("ann", 3, 4, facing=180), actor("bob", -20.25, -7.5, facing=315)
    with sketch(*cast) as sim, serving(sim) as served, connect(served.url, proxy=None) as socket:
        for line in LINES:
            if "client" in line:
                socket.send(json.dumps(line["client"]))
            elif "step" in line:
                served.step(line["step"])
            elif old := line.get("server"):
                new = {}
                while (new.get("type"), new.get("id")) != (old["type"], old.get("id")):
                    data = socket.recv(60)
                    new = json.loads(data) if isinstance(data, str) else {}
                    assert new.get("type") != "error" or old["type"] == "error", new
                assert has_shape_of(new, old), new
                assert set(new.get("commands", ())) >= set(old.get("commands", ()))
                assert new.get("code") == old.get("code")


def test_poses_are_packed_into_the_same_bytes():
    read = map(protocol.decode_poses, POSES)
    assert [protocol.encode_poses(poses, poses.rows["slot"]) for poses in read] == POSES


@contextlib.contextmanager
def hearing(*messages):
    """A client of a mock server, which welcomes it and then says these things."""

    def attend(socket):
        hello = json.loads(socket.recv())
        for message in ({**TEXTS["welcome"], "id": hello["id"]}, *messages):
            socket.send(json.dumps(message) if isinstance(message, dict) else message)
        for _ in socket:
            pass

    with serve(attend, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with vw.connect(f"ws://127.0.0.1:{server.socket.getsockname()[1]}/ws?token=t") as city:
            yield city


def test_the_client_reads_an_old_server_and_ignores_what_a_newer_one_adds():
    (record,) = TEXTS["events"]["records"]
    events = {**TEXTS["events"], "records": [{**record, "smell": "cordite"}]}
    newer = {"type": "tides", "height": 3}, b"\x63 a new kind"
    with hearing(TEXTS["status"], TEXTS["roster"], POSES[0], *newer, events, POSES[1]) as city:
        city.until_frame(30)
        assert city.poses()[["name", "kind", "activity", "x", "y", "speed"]].tolist() == [
            ("player", "player", "walk_to", -2.07, -0.75, 3.0),
            ("ann", "ped", "flee", 3.02, 4.04, 0.6),
            ("bob", "ped", "stand", -20.25, -7.5, 0.0),
        ]
        assert city.poses()["heading"] == pytest.approx([200, 56.31, 315], abs=0.003)
        assert (city.camera.facing, city.camera.fov) == pytest.approx((174, 70), abs=0.003)
        assert city.until("stimulus.raised", stimulus="gunshot", entity="player").frame == 2
        assert city.status["standing"]["stars"] == 0


@pytest.mark.parametrize("nonsense", ["[", "[]", b"", POSES[0], POSES[0][:-1], {"type": "roster"}])
def test_a_server_that_makes_no_sense_ends_the_wait_with_one_error(nonsense):
    with hearing(nonsense) as city, pytest.raises(vw.DisconnectedError, match="unreadable"):
        city.poses()


def test_events_that_nobody_reads_are_bounded_and_counted(monkeypatch):
    monkeypatch.setattr(client_module, "_MOST_UNREAD", 4)
    events = {**TEXTS["events"], "records": TEXTS["events"]["records"] * 3, "dropped": 10}
    with hearing(events, events, TEXTS["roster"], POSES[0]) as city:
        city.poses()
        assert (len(city.events()), city.dropped) == (4, 22)
