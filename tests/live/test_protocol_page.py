"""docs/protocol.md tells the truth, and is enough to write a client from."""

import json
import re

import attrs
import pytest
from websockets.sync.client import connect

import vw
from tests.conftest import ROOT
from tests.live.reference_client import ReferenceClient
from tests.live.serving import serving
from tests.manual import examples
from tests.scenes import actor, sketch
from vw.live import protocol
from vw.live.allowed import ALLOWED, RATIONS
from vw.live.codes import Close
from vw.live.limits import Limits

pytestmark = pytest.mark.rule("XC2")
PAGE = (ROOT / "docs" / "protocol.md").read_text(encoding="utf-8")


def section(heading):
    return re.search(rf"^#+ {heading}\n(.*?)(?=^#|\Z)", PAGE, re.DOTALL | re.MULTILINE)[1]


def rows(heading):
    """Those of the last table in a section."""
    lines = section(heading).rpartition("---|\n")[2].partition("\n\n")[0].splitlines()
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]


def quoted(text):
    return re.findall(r"`([^`]+)`", text)


def is_part_of(shown, sent):
    if isinstance(shown, dict) and isinstance(sent, dict):
        return all(key in sent and is_part_of(value, sent[key]) for key, value in shown.items())
    if isinstance(shown, list) and isinstance(sent, list):
        return len(shown) == len(sent) and all(map(is_part_of, shown, sent))
    return shown == sent


def test_the_exchange_happens_as_it_is_printed():
    (exchange,) = examples("protocol.md", "exchange")
    with (
        sketch(actor("ann", 3, 4, facing=180)) as sim,
        serving(sim) as served,
        connect(served.url, proxy=None) as socket,
    ):
        for line in exchange.splitlines():
            if line[0] == ">":
                socket.send(line[2:])
            elif line[2] != "{":
                assert socket.recv(60).hex() == line[2:].replace(" ", "")
            else:
                shown = json.loads(line[2:])
                if shown["type"] in ("roster", "events"):
                    served.step()
                while (sent := json.loads(socket.recv(60)))["type"] == "status":
                    pass
                assert is_part_of(shown, sent), sent


@pytest.mark.rule("X2")
def test_a_client_written_from_the_page_plays_and_sees_what_the_city_holds():
    with (
        vw.Simulation(vw.load_slice("playground")) as sim,
        serving(sim) as served,
        connect(served.url, proxy=None) as socket,
    ):
        client = ReferenceClient(socket, pose_hz=30, radius_m=100)
        client.ask("view", overlays=["barks"])
        client.do("move", heading=270, speed=4)
        client.do("set_weather", rain=1)
        acts = client.do("gunshot")["frame"]
        for _ in range(9):
            client.read_to(served.step(5))
        client.ask("inspect", name="ann")
        client.do("remove", target="ann")
        truth, camera = served.call(lambda sim: (sim.poses(), sim.camera))

    assert client.camera == pytest.approx(attrs.astuple(camera)[1:], abs=0.006)
    distances = (truth["x"] - camera.x) ** 2 + (truth["y"] - camera.y) ** 2
    assert set(truth["name"][distances < 100**2]) <= client.poses.keys()
    assert client.poses.keys() <= set(truth["name"][distances < 110**2])
    assert {pose["kind"] for pose in client.poses.values()} >= {"ped", "prop", "vehicle"}
    for real in truth:
        if pose := client.poses.get(real["name"]):
            for word in ("kind", "tier", "representation", "activity", "overlay", "level"):
                assert pose[word] == real[word]
            for number in ("x", "y", "length", "width"):
                assert pose[number] == pytest.approx(real[number], abs=0.0051)
            assert abs((pose["heading"] - real["heading"] + 180) % 360 - 180) < 0.003
            assert pose["speed"] == pytest.approx(abs(real["speed"]), abs=0.101)
    heard = {record["event"]: record for record in reversed(client.records)}
    assert heard["stimulus.raised"]["frame"] == acts
    assert heard["bark.spoken"]["fields"]["text"]

    keys = {quoted(kind)[0]: set(quoted(keys)) for kind, keys in rows("From the server")}
    assert keys.keys() - client.latest.keys() == {"bye"}
    for kind, message in client.latest.items():
        assert message.keys() - {"type", "id"} == keys[kind]
    for heading, sent in (
        ("events", heard["bark.spoken"]),
        ("status", client.latest["status"]["weather"] | client.latest["status"]["standing"]),
        ("welcome", client.welcome["words"] | client.welcome["overlays"][0]),
    ):
        assert sent.keys() <= set(quoted(section(heading)))
    limits = {quoted(name)[0]: value for name, value, _ in rows("Limits") if name[0] == "`"}
    assert limits == {name: f"{value:,.0f}" for name, value in client.welcome["limits"].items()}


def test_the_page_lists_every_message_and_key_that_a_client_may_send():
    listed = {quoted(kind)[0]: keys for kind, keys, _ in rows("From the client")}
    assert listed.keys() == protocol.MESSAGES.keys()
    for kind, message in protocol.MESSAGES.items():
        keys = "".join(row[0] for row in rows(kind)) if "Below" in listed[kind] else listed[kind]
        assert set(quoted(keys)) == attrs.fields_dict(message).keys() - {"id"}
    assert {int(row[0]) for row in rows("Connecting")} == set(protocol.Binary)


def test_the_page_has_the_codes_rations_and_limits_of_the_server():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "tools/vw/live").glob("*.py"))
    raised = set(re.findall(r'ProtocolError\(\s*"(\w+)"', source))
    assert {quoted(code)[0] for code, _ in rows("Errors")} == raised
    closes = {int(row[0]): quoted(row[1])[0] for row in rows("Close codes")}
    assert closes == {code: code.name.lower() for code in Close}
    rations = {
        command: (float(per_s), float(burst))
        for commands, per_s, burst in rows("do")
        for command in quoted(commands)
    }
    assert rations == {name: attrs.astuple(RATIONS[each.ration]) for name, each in ALLOWED.items()}
    limits = Limits()
    unnamed = [float(value) for name, value, _ in rows("Limits") if name[0] != "`"]
    rates = limits.questions.per_s, limits.mistakes.per_s
    assert unnamed == [*rates, limits.hello_s, limits.silence_s]
