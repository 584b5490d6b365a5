"""Real sockets, to a server that the test started on loopback."""

import contextlib
import http.client
import json
import math
import socket

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.live.serving import TIMEOUT_S, serving
from tests.scenes import actor, sketch
from vw.live import sockets
from vw.live.codes import Close
from vw.live.limits import Limits, Rate
from vw.live.protocol import decode_poses

HELLO = json.dumps({"type": "hello", "protocol": 1, "pose_hz": 60})
PING = b"\x89\x80\0\0\0\0"


@pytest.fixture(autouse=True)
def _brief_goodbyes(monkeypatch):
    monkeypatch.setattr(sockets, "CLOSING_S", 0.3)  # Some of these clients never answer.


@pytest.fixture(scope="module")
def served():
    with sketch() as sim, serving(sim, origins=["https://Game.example:443/"]) as served:
        yield served


def get(served, path, **headers):
    link = http.client.HTTPConnection("127.0.0.1", served.port, timeout=TIMEOUT_S)
    with contextlib.closing(link):
        link.request("GET", path, headers=headers)
        answer = link.getresponse()
        return answer.status, answer.headers, answer.read()


def dial(url, **options):
    return connect(url, proxy=None, open_timeout=TIMEOUT_S, max_queue=None, **options)


def hear(client, type):
    while True:
        message = client.recv(TIMEOUT_S)
        if isinstance(message, str) and json.loads(message)["type"] == type:
            return json.loads(message)


def close_code(client):
    with pytest.raises(ConnectionClosed) as closed:
        hear(client, "nothing")
    return closed.value.rcvd.code


def text_frame(text):
    return bytes([0x81, 0x80 | len(text), 0, 0, 0, 0]) + text.encode()


def deaf_client(served):
    """Says hello, and never reads. Gives its socket and the server's end."""
    line, before = socket.socket(), served.call(lambda _: len(served.game.visits))
    line.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    line.settimeout(TIMEOUT_S)
    line.connect(("127.0.0.1", served.port))
    line.sendall(
        f"GET /ws?token={served.token} HTTP/1.1\r\nHost: 127.0.0.1\r\nUpgrade: websocket\r\n"
        f"Connection: Upgrade\r\nSec-WebSocket-Key: {'A' * 22}==\r\n"
        "Sec-WebSocket-Version: 13\r\n\r\n".encode()
    )
    assert line.recv(12) == b"HTTP/1.1 101"
    line.sendall(text_frame(HELLO))
    return line, served.wait(lambda _: served.game.visits[before:])[0].line


@pytest.mark.rule("X6")
def test_the_page_needs_the_token_and_nothing_else_is_served(served):
    status, headers, page = get(served, f"/?token={served.token}")
    assert (status, page[:9].lower()) == (200, b"<!doctype")
    assert served.token.encode() not in page
    assert headers["Content-Security-Policy"] == "frame-ancestors 'none'"
    for path in ("/", "/?token=", f"/?token={served.token[:-1]}", "/?token=%ff%00", "/ws"):
        assert get(served, path)[0] == 401
    for path in ("/README.md", "/../pyproject.toml", "/index.html", "/ws/", "/%2e%2e/"):
        assert get(served, f"{path}?token={served.token}")[0] == 404


@pytest.mark.rule("X6")
@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:9", 200), ("[::1]:9", 200), ("game.example", 200), ("other.example", 403)],
)
def test_a_strangers_name_for_this_machine_is_refused(served, host, status):
    assert get(served, f"/?token={served.token}", Host=host)[0] == status


@pytest.mark.rule("X6")
def test_only_its_own_page_and_allowed_origins_may_connect(served):
    for origin in (None, f"http://127.0.0.1:{served.port}", "127.0.0.1", "https://game.example"):
        with dial(served.url, origin=origin) as client:
            assert "Sec-WebSocket-Extensions" not in client.response.headers  # No compression.
    neighbours = "http://127.0.0.1:1", "http://127.0.0.1", "game.example", "http://game.example"
    for origin in ("null", *neighbours, "https://other.example"):
        with pytest.raises(InvalidStatus, match="403"), dial(served.url, origin=origin):
            pass


@pytest.mark.rule("X6")
def test_the_token_may_be_a_header(served):
    bare, bearer = served.url.partition("?")[0], {"Authorization": f"Bearer {served.token}"}
    with dial(bare, additional_headers=bearer) as client:
        client.send(HELLO)
        assert hear(client, "welcome")["player"] == "player"
    served.wait(lambda _: not served.game.seats)  # A proper close frees the seat at once.


@pytest.mark.rule("X6")
def test_a_message_that_is_too_large_closes_its_connection(served):
    with dial(served.url) as client:
        client.send(b"x" * (served.game.limits.message_bytes + 1))
        assert close_code(client) == 1009


@pytest.mark.rule("X6")
def test_idle_strangers_make_way_and_the_silent_are_sent_off():
    limits = Limits(sockets=3, requests=Rate(0, 2))
    with sketch() as sim, serving(sim, limits=limits) as served, dial(served.url) as first:
        idle = [socket.create_connection(("127.0.0.1", served.port), TIMEOUT_S) for _ in range(9)]
        assert [line.recv(1) for line in idle[:7]] == [b""] * 7
        assert [get(served, f"/?token={served.token}")[0] for _ in range(2)] == [200, 429]
        first.send(HELLO)
        assert hear(first, "welcome")
        for line in idle:
            line.close()
    with sketch() as sim, serving(sim) as served:
        served.game.limits = Limits(hello_s=0.01)
        with dial(served.url) as silent:
            assert close_code(silent) == Close.BAD_HELLO


@pytest.mark.rule("X5")
@pytest.mark.parametrize("frame", [PING, text_frame('{"type":"do","command":"look"}')])
def test_a_flood_is_parsed_only_as_far_as_its_ration_and_then_closed(frame, monkeypatch):
    parsed, process = [], sockets.MeteredConnection.process_event
    monkeypatch.setattr(
        sockets.MeteredConnection,
        "process_event",
        lambda self, event: (parsed.append(event), process(self, event)),
    )
    with sketch() as sim, serving(sim, limits=Limits(frames_in=Rate(0, 240))) as served:
        line, end = deaf_client(served)
        with line, contextlib.suppress(ConnectionError):
            line.sendall(frame * (600_000 // len(frame)))
            served.wait(lambda _: not served.game.visits)
        served.wait(lambda _: not served.game.visits)
        assert end.protocol.close_sent.code == Close.FLOODING
        assert 32 <= len(parsed) < 82  # A new connection has not earned the whole burst.
        assert served.step(3) == 3


@pytest.mark.rule("X5")
def test_a_burst_over_the_rate_is_delayed_and_not_lost():
    limits = Limits(frames_in=Rate(2000, 5))
    with sketch() as sim, serving(sim, limits=limits) as served, dial(served.url) as client:
        client.send(HELLO)
        for id in range(40):
            client.send(json.dumps({"type": "pause", "paused": False, "id": id}))
        assert [hear(client, "done")["id"] for _ in range(40)] == list(range(40))


@pytest.mark.rule("X5")
def test_a_client_that_stops_reading_costs_bounded_memory_and_others_miss_no_frame():
    crowd = [actor(f"a{n}", n % 10 * 3 + 3, n // 10 * 3, tier="far") for n in range(80)]
    with sketch(*crowd) as sim, serving(sim) as served, dial(served.url) as reader:
        line, end = deaf_client(served)
        reader.send(HELLO)
        hear(reader, "welcome")
        frames, unsent = [], []
        with line:
            while (frame := served.step(10)) < 400:
                while frame not in frames:
                    if isinstance(message := reader.recv(TIMEOUT_S), bytes):
                        frames.append(decode_poses(message).frame)
                unsent.append(served.call(lambda _: end.unsent_bytes))
        assert frames == list(range(1, 391))
        assert 0 < max(unsent) - served.game.limits.behind_bytes < 4096


@pytest.mark.rule("X5")
def test_a_client_that_answers_no_ping_is_dropped_and_its_seat_kept():
    with sketch() as sim, serving(sim, limits=Limits(silence_s=0.3)) as served:
        with deaf_client(served)[0]:
            served.wait(lambda _: not served.game.visits)
        assert len(served.game.seats) == 1


@pytest.mark.rule("X3")
def test_the_ticker_runs_pauses_and_says_goodbye():
    with sketch() as sim, contextlib.ExitStack() as clients:
        with serving(sim, speed=math.inf, paused=True) as served:
            client = clients.enter_context(dial(served.url))
            client.send(HELLO)
            assert hear(client, "status")["paused"]
            assert served.call(lambda sim: sim.frame) == 0
            client.send('{"type": "pause", "paused": false}')
            served.wait(lambda sim: sim.frame > 20)
        assert hear(client, "bye")["reason"] == "ended"
        assert close_code(client) == Close.ENDED
