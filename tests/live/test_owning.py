"""The owning client against a game, and the frames that pass between them."""

import math
import re
import runpy
import struct

import numpy as np
import pytest

import vw
from tests.conftest import ROOT
from tests.live.lines import Table
from tests.live.peer import Peer, play
from tests.live.serving import serving
from tests.scenes import actor, box, place, sketch
from vw.live import intents
from vw.live.protocol import Binary, ProtocolError, decode_poses
from vw_runtime.entities.people import Activity
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.leases import Ending

PAGE = (ROOT / "docs" / "ownership.md").read_text(encoding="utf-8")


def frames_of(peer, kind):
    return [each for each in peer.heard if isinstance(each, bytes) and each[0] == kind]


def joined(sim, lag=0):
    game = Table(sim)
    peer = Peer(game, lag)
    play(game, [peer], 13 + 2 * lag)
    return game, peer


def test_the_bytes_are_as_the_page_says():
    walker, stander = (7, 200, 4, 3, 101.5, -52.25, 1.5, 0), (9, 1, 24, 0, 99, -50, 0, 90)
    rows = np.array([walker, stander], intents.INTENT)
    data = intents.encode_intents(intents.Intents(600, (100, -50), rows))
    assert struct.unpack("<BBHIii" + "BBhhBB" * 2, data) == (
        *(2, 0, 2, 600, 100, -50),
        *(7, 200, 96, -144, 4 + (3 << 6), 24),
        *(9, 1, -64, 0, 24, 128 + 32),
    )
    assert intents.decode_intents(data).rows.tolist() == rows.tolist()
    rows = np.array([(7, -1, 101.5, -52.25, 1.5, -0.25)], intents.WALKED)
    data = intents.encode_report(600, (100, -50), rows)
    assert data == struct.pack("<BBHIiiBbhhbb", 3, 0, 1, 600, 100, -50, 7, -1, 96, -144, 18, -3)
    assert max(Activity) < 64


def test_the_page_names_every_ending_and_only_real_tuning():
    rows = re.findall(r"^\| `(\w+)` \|", PAGE, re.MULTILINE)
    assert {each.name.lower() for each in Ending if each} <= set(rows)
    with sketch() as sim:
        named = set(re.findall(r"`(ownership\.\w+)`", PAGE))
        assert named - set(sim.tuning) == {"ownership.refused"}


def test_any_bytes_are_a_report_or_a_protocol_error():
    random = np.random.default_rng(1)
    good = intents.encode_report(
        0, (0, 0), np.array([(n, 0, 0, 0, 0, 0) for n in (0, 1)], intents.WALKED)
    )
    read = 0
    for _ in range(2000):
        data = bytearray(good[: random.choice([len(good), random.integers(1, len(good))])])
        data[random.integers(len(data))] = random.integers(256)
        try:
            read += len(intents.decode_report(bytes(data)).packed) == 16
        except ProtocolError as error:
            read -= error.code != "bad_frame"
    assert 300 < read < 1000


@pytest.mark.rule("OW3")
def test_a_flood_of_wild_reports_is_thinned_and_the_peer_is_told_why_it_lost_someone():
    with sketch(actor("ann", 0, 5)) as sim:
        game = Table(sim)
        owner, thin = game.join(mode="owner"), game.join()
        nobody = np.zeros(0, intents.WALKED)
        assert thin.send(intents.encode_report(0, (0, 0), nobody))["code"] == "not_allowed"
        assert owner.send(intents.encode_report(99, (0, 0), nobody))["code"] == "bad_frame"
        assert owner.do("report_poses", heard=0) == "not_allowed"
        wild = np.array([(slot, 0, 400, -400, 9, 9) for slot in range(256)], intents.WALKED)
        sim.journal.tracing = True
        for _ in range(30):
            for _ in range(5):
                owner.send(intents.encode_report(sim.frame, (0, 0), wild))
            game.tick()
        assert len(sim.journal.find("command.received", command="report_poses")) == 15
        changes = [m for m in owner.heard if isinstance(m, dict) and m["type"] == "ownership"]
        assert [m["revoked"] for m in changes] == [[], [{"slot": 0, "reason": "too_fast"}]]
        assert place(sim, "ann") == (0, 5)


@pytest.mark.rule("X1")
def test_the_peer_walks_people_round_each_other_a_car_and_a_corner_to_where_they_mean_to_go():
    goals = {"ann": (8, 3), "bob": (0, 3), "cy": (9, -6), "di": (7, 13)}
    people = actor("ann", 0, 3), actor("bob", 8, 3), actor("cy", 0, -6), actor("di", -1, 9)
    car = actor("car", 4.5, -6.2, kind="vehicle", facing=90)
    with sketch(*people, car, buildings=[box(2, 7, 5, 12)]) as sim:
        game, peer = joined(sim, lag=2)
        for name, goal in goals.items():
            sim.do("walk_to", target=name, to=goal)
        apart_m, reflexes = [], set()
        while len(sim.journal.find("walk.arrived")) < 4 and sim.time < 15:
            play(game, [peer], 3)
            own = {each["name"]: each for each in peer.owned()}
            apart_m.append(math.dist(*(own[name][["x", "y"]].tolist() for name in ("ann", "bob"))))
            reflexes.add(own["cy"]["reflex"])
        play(game, [peer], 20)
        for name, goal in goals.items():
            assert math.dist(peer.person(name)[["x", "y"]].tolist(), goal) < 0.25
        assert 0.35 < min(apart_m) < 1.0
        assert reflexes == {"none", "dodge"}
        assert not sim.journal.find("ownership.revoked")

        sent = frames_of(peer, Binary.INTENTS)
        assert len(sent[-1]) == 16 + 4 * 8
        gaps = np.diff([intents.decode_intents(each).frame for each in sent[1:]])
        assert set(gaps.tolist()) == {6, 12}
        assert len(decode_poses(frames_of(peer, Binary.POSES)[-1]).rows) == 2  # Player and car.


@pytest.mark.rule("X1")
def test_flinching_and_falling_run_on_the_peer_and_change_nothing_on_the_server():
    people = actor("ann", 0, 5), actor("bob", 0, 8), actor("cy", 9, 0)
    with sketch(*people, tuning={"appearance.most_ragdolls": 1}) as sim:
        game, peer = joined(sim)
        sim.do("walk_to", target="ann", to=(30, 5), speed=4.0)
        play(game, [peer], 36)
        sim.do("knock_out", target="ann", seconds=3)
        sim.do("kill", target="bob")
        sim.do("gunshot", at=(12, 0))
        play(game, [peer], 1)
        fell_at, seen, slid_m = place(sim, "ann"), {"ann": [], "bob": [], "cy": []}, 0.0
        for _ in range(44):
            play(game, [peer], 3)
            for each in peer.owned():
                state = each["reflex" if each["name"] == "cy" else "ragdoll"]
                seen[each["name"]] += [state] * (seen[each["name"]][-1:] != [state])
                if each["name"] == "ann" and state == "lying":
                    slid_m = each["x"] - fell_at[0]
                    assert place(sim, "ann") == fell_at
        assert seen["ann"][-4:] == ["falling", "lying", "rising", "upright"]
        assert "falling" not in seen["bob"]
        assert seen["bob"][-1] == "lying"
        assert "flinch" in seen["cy"]
        assert slid_m > 1.0
        assert not sim.journal.find("ownership.refused")


def test_someone_who_slid_as_they_fell_can_run_as_soon_as_they_are_up_and_is_never_drawn_to_jump():
    with sketch(actor("ann", 0, 5)) as sim:
        game, peer = joined(sim)
        sim.do("walk_to", target="ann", to=(30, 5), speed=4.0)
        play(game, [peer], 36)
        sim.do("knock_out", target="ann", seconds=1)
        play(game, [peer], 32)
        sim.do("walk_to", target="ann", to=(-30, 5), speed=4.0)
        drawn = []
        for _ in range(60):
            play(game, [peer], 1)
            drawn.append(peer.person("ann")["x"])
        assert not sim.journal.find("ownership.refused")
        assert drawn[0] - drawn[-1] > 5
        assert np.abs(np.diff(drawn)).max() < 0.3


def test_the_peer_hears_of_new_ground_and_walks_through_it():
    with sketch(actor("ann", 0, 5), buildings=[box(2, -20, 4, 20)]) as sim:
        game, peer = joined(sim)
        sim.do("demolish", at=(3, 5))
        sim.do("walk_to", target="ann", to=(3, 5))
        play(game, [peer], 110)
        assert peer.person("ann")["x"] == pytest.approx(3, abs=0.2)
        assert not sim.journal.find("ownership.refused")


@pytest.mark.rule("OW2")
def test_a_peer_waits_out_a_pause_and_one_that_drops_and_returns_is_given_people_afresh():
    with sketch(actor("ann", 0, 5)) as sim:
        game, peer = joined(sim)
        sim.do("walk_to", target="ann", to=(30, 5))
        play(game, [peer], 20)
        peer._send({"type": "pause", "paused": True})
        play(game, [peer], 2)
        before = peer.person("ann")
        play(game, [peer], 30)
        assert peer.person("ann") == before
        assert peer.resume()
        assert not len(peer.owned())
        play(game, [peer], 30)
        assert peer.person("ann")["x"] == pytest.approx(place(sim, "ann")[0], abs=0.3)
        assert [r.reason for r in sim.journal.find("ownership.revoked")] == ["released"]
        with pytest.raises(vw.InputError, match="seconds"):
            peer.advance(math.nan)


@pytest.mark.rule("OW4")
@pytest.mark.rule("OW5")
def test_two_lagging_peers_share_a_street_through_a_panic_and_the_recording_verifies(tmp_path):
    path = tmp_path / "owned.vwr"
    with vw.Simulation(vw.load_slice("street"), path) as sim:
        game, (x, y) = Table(sim), place(sim, "player")
        peers = [Peer(game, lag=3), Peer(game, lag=3, at=[x, y + 15])]
        play(game, peers, 30)
        gaps_m, before = [], {}
        for turn in range(70):
            if turn == 25:
                sim.do("gunshot")
            play(game, peers, 3)
            gaps_m += [
                math.dist(p[["x", "y"]].tolist(), place(sim, p["name"])) for p in peers[0].owned()
            ]
            poses = peers[0].poses()
            drawn = dict(zip(poses["name"].tolist(), poses[["id", "x", "y"]].tolist(), strict=True))
            assert len(drawn) == len(poses)
            for name, (id, *at) in before.items():
                if name in sim.world.get(Bodies).row_of and math.dist(at, (x, y)) < 70:
                    assert drawn[name][0] == id
                    assert math.dist(drawn[name][1:], at) < 2.5
            before = drawn
        granted = sim.journal.find("ownership.granted")
        assert all(len(peer.owned()) >= 5 for peer in peers)
        assert sim.journal.find("ownership.revoked", reason="nearer_peer")
        assert len(sim.journal.find("ownership.refused")) <= len(granted) / 20
        assert np.median(gaps_m) < 0.5
    assert vw.verify(path, hash_seeds=0).digest == sim.digest()


def test_the_example_and_the_one_on_the_page_run(capsys):
    main = runpy.run_path(str(ROOT / "examples" / "owning_client.py"))["main"]
    with sketch(actor("ann", 0, 5), actor("bob", 5, 0)) as sim, serving(sim, speed=2.0) as served:
        (example,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
        exec(example, {"address": served.page_url})
        main(served.page_url, 3)
        assert served.call(lambda sim: sim.journal.find("ownership.granted"))
    assert re.match(r"walking \d of the 3 in view", capsys.readouterr().out)
