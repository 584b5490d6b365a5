"""`vw.connect`, against a real server on loopback that the test steps."""

import math
import re
import runpy
import socket
import sys
import threading

import numpy as np
import pytest

import vw
from tests.conftest import ROOT
from tests.live.serving import serving
from tests.manual import examples
from tests.scenes import actor, pose, sketch
from vw.live.client_checks import checked_text


def square():
    return sketch(actor("ann", 3, 4), actor("bob", -6, 4), actor("cy", 3, 9), actor("di", 0, 70))


@pytest.fixture
def served():
    with square() as sim, serving(sim) as served:
        yield served


@pytest.fixture
def city(served):
    with vw.connect(served.page_url, pose_hz=30, timeout_s=120) as city:
        yield city


def advance(served, city, frames=1):
    city.view()  # Its answer follows all that was posted.
    city.until_frame(served.step(frames))


def row(poses, name):
    (found,) = poses[poses["name"] == name]
    return found


@pytest.mark.rule("X2")
def test_a_client_drives_player_and_camera_and_reads_poses_barks_and_events(served, city):
    city.move(heading=270, speed=3)
    city.look(facing=45)
    assert city.do("gunshot") == 1
    advance(served, city, 60)
    truth, poses = served.call(lambda sim: sim.poses()), city.poses()
    assert poses.dtype.names == truth.dtype.names
    for name in ("name", "kind", "tier", "representation", "activity", "overlay", "level"):
        assert poses[name].tolist() == truth[name].tolist()
    for name, within in {"x": 0.006, "y": 0.006, "heading": 0.003, "speed": 0.11}.items():
        assert poses[name] == pytest.approx(truth[name], abs=within)
    assert (city.player, city.frame, city.time) == ("player", 60, 2.0)
    assert city.camera.y == row(poses, "player")["y"] < -4
    assert city.camera.facing == 45

    fled = city.until("task.started", task="flee")
    assert fled.entity in fled.says
    assert fled in city.inspect(fled.entity)["story"]
    assert all(isinstance(rows, dict) for rows in city.inspect("ann")["rows"].values())
    events = city.events()
    assert fled not in events
    assert "stimulus.raised" in [event.event for event in events]
    spoken = served.call(lambda sim: list(map(sim.bark_text, sim.journal.find("bark.spoken"))))
    assert [bark.fields["text"] for bark in city.barks()] == spoken != []
    assert city.events() == city.barks() == city.refusals() == []


def test_a_refusal_is_raised_by_do_and_kept_for_post(served, city):
    with pytest.raises(vw.RefusedError, match="may not give 'remove'") as refused:
        city.do("remove", target="ann")
    assert refused.value.code == "not_allowed"
    city.post("move", hedding=3)
    advance(served, city)
    (late,) = city.refusals()
    assert (late.code, "heading" in late.message) == ("bad_arguments", True)


@pytest.mark.parametrize(
    "heading", [math.nan, np.float32("inf"), np.array([0, math.inf]), object(), "x" * 5000]
)
def test_what_cannot_be_sent_is_refused_without_being_sent(heading):
    message = {"type": "do", "command": "move", "arguments": {"heading": heading}}
    with pytest.raises(vw.RefusedError):
        checked_text(message)


def test_numbers_from_numpy_are_sent_as_numbers(served, city):
    city.do("place", at=np.array([0.5, 0.25]), look=np.float64(90))
    advance(served, city)
    city.do("teleport", to=row(city.poses(), "di")["name"])
    assert (city.camera.x, city.camera.y, city.camera.facing) == (0.5, 0.25, 90)


def test_a_wait_that_runs_out_says_that_the_city_is_paused(served, city):
    advance(served, city)
    city.pause()
    assert served.step(3) == 1
    city.view()
    with pytest.raises(TimeoutError, match="poses of frame 2, to frame 1; the city is paused"):
        city.until_frame(2, timeout_s=0)
    city.pause(False)
    advance(served, city)
    assert (city.frame, city.status["paused"]) == (2, False)


def test_ordinary_slips_are_forgiven_or_explained(served, city):
    city.view(events=["bark"])
    advance(served, city)
    assert len(city.interpolated(np.float32(0.01))) == 5
    with pytest.raises(TimeoutError, match=r"task.started \(with events=\['bark'\]\)"):
        city.until("task.started", timeout_s=0)
    for call in (city.owned, lambda: city.advance(0.01)):
        with pytest.raises(vw.InputError, match='connect with mode="owner"'):
            call()


@pytest.mark.parametrize(
    ("example", "sign"),
    [("thin_client.py", "bark.spoken"), ("owning_client.py", "ownership.granted")],
)
def test_an_example_ends_when_the_server_does(example, sign):
    main = runpy.run_path(str(ROOT / "examples" / example))["main"]
    ended = threading.Event()
    with square() as sim, serving(sim, speed=8.0) as served:
        threading.Thread(target=lambda: (main(served.url, 1e6), ended.set()), daemon=True).start()
        served.wait(lambda sim: sim.journal.find(sign))
    assert ended.wait(30)


@pytest.mark.rule("X2")
def test_a_client_that_drops_resumes_its_seat_and_its_view(served):
    with vw.connect(served.url, player="eve", at=(0, 60), pose_hz=30) as city:
        city.view(radius_m=20)
        advance(served, city)
        before = city.poses()
        city._socket.socket.shutdown(socket.SHUT_RDWR)
        with pytest.raises(vw.DisconnectedError) as lost:
            city.until("bark.spoken")
        assert (lost.value.reason, city.is_connected) == ("dropped", False)
        assert city.poses().tolist() == before.tolist()
        assert city.resume()
        advance(served, city)
        assert set(city.poses()["name"]) == set(before["name"]) == {"eve", "di"}
        assert not set(city.poses()["id"]) & set(before["id"])

        city.close()
        served.wait(lambda _: not served.game.visits)
        assert not city.resume()
        assert city.player == "eve"


def test_a_client_learns_why_it_was_sent_away():
    with square() as sim:
        with serving(sim) as served:
            first = vw.connect(served.url)
            second = vw.connect(served.url, resume=first.welcome["resume"])
            with pytest.raises(vw.RefusedError, match=r"player has a client.*\(name_taken\)"):
                vw.connect(served.url, player="player")
        for city, reason in ((first, "replaced"), (second, "ended")):
            with city, pytest.raises(vw.DisconnectedError, match=rf"\({reason}\)"):
                city.until("bark.spoken")


def test_a_watcher_looks_where_it_likes_and_gives_no_commands(served):
    with vw.connect(served.url, mode="watch", radius_m=10, pose_hz=30) as city:
        city.view(centre=(0, 65))
        advance(served, city)
        assert (city.player, city.poses()["name"].tolist()) == (None, ["di"])
        with pytest.raises(vw.RefusedError, match="a watcher gives no commands"):
            city.do("gunshot")


def test_interpolated_poses_follow_the_path_that_the_server_took(served, city):
    city.move(heading=270, speed=2)
    ys = []
    for _ in range(30):
        advance(served, city)
        ys += [row(city.interpolated(1 / 120), "player")["y"] for _ in range(4)]
    assert (np.diff(ys[40:]) < 0).all()
    assert 0 < ys[-1] - served.call(lambda sim: pose(sim, "player")["y"]) < 0.2


def test_a_wrong_token_or_no_server_gives_one_error_that_keeps_the_token_secret(served):
    with pytest.raises(vw.DisconnectedError, match=r"401: The token.*not_admitted") as refused:
        vw.connect(served.url + "0")
    with socket.socket() as deaf:  # Bound, so that the port is ours, and not listening.
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(vw.DisconnectedError, match="is vw serve running") as absent:
            vw.connect(f"http://127.0.0.1:{deaf.getsockname()[1]}/?token={served.token}")
    assert served.token not in f"{refused.value} {absent.value}"


@pytest.mark.parametrize(
    ("url", "problem"),
    [
        ("127.0.0.1:1/?token=t", "no server's address"),
        ("http://127.0.0.1:port/?token=t", "no server's address"),
        (None, "no server's address"),
        ("http://127.0.0.1:1/", "has no token"),
    ],
)
def test_a_malformed_address_is_bad_input(url, problem):
    with pytest.raises(vw.InputError, match=problem):
        vw.connect(url)


def test_a_bad_keyword_or_a_missing_extra_is_bad_input(served, monkeypatch):
    with pytest.raises(vw.InputError, match="mode must be one of thin, owner, watch"):
        vw.connect(served.url, mode="fat")
    with pytest.raises(vw.InputError, match="timeout_s must be a number of seconds"):
        vw.connect(served.url, timeout_s=-1)
    monkeypatch.setitem(sys.modules, "websockets.sync.client", None)
    with pytest.raises(vw.InputError, match=r'pip install "\.\[serve\]"'):
        vw.connect(served.url)


def test_the_client_loads_nothing_of_the_simulation(run_python):
    script = "import sys, vw; vw.connect; print({'numba', 'shapely', 'ai'} & set(sys.modules))"
    assert run_python(script) == "set()"


def test_the_thin_client_example_and_those_on_its_page_run(capsys):
    main = runpy.run_path(str(ROOT / "examples" / "thin_client.py"))["main"]
    with square() as sim, serving(sim, speed=8.0) as served:
        main(served.page_url, 3)
    first, *barks, last = capsys.readouterr().out.splitlines()
    assert first == "playing player, with 5 poses near"
    assert barks
    assert all(re.match(r"(ann|bob|cy|di): \S", line) for line in barks)
    assert re.fullmatch(r"[1-4] are fleeing at frame \d+", last)
    with square() as sim, serving(sim, speed=8.0) as served:
        exec("\n".join(examples("client.md", "python")), {"address": served.page_url})
    assert "5 poses at frame" in capsys.readouterr().out
