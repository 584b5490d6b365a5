"""Owning peers, as the simulation sees them: commands alone."""

import base64

import numpy as np
import pytest

import vw
from tests.scenes import actor, box, place, pose, sketch
from vw.live.intents import WALKED, decode_report, encode_report
from vw_runtime.motion import ownership
from vw_runtime.motion.bodies import STILL, Bodies
from vw_runtime.motion.ownership import Ownership


def slots(sim, peer="player"):
    rows, names = sim.world.get(Ownership).peers[peer].row_of_slot, sim.world.get(Bodies).names
    return {names[row]: slot for slot, row in enumerate(rows.tolist()) if row >= 0}


def report(sim, *rows, peer="player", heard=None):
    """Each row is a slot, a level, x, y, vx and vy."""
    packed = decode_report(encode_report(0, (0, 0), np.array(list(rows), WALKED))).packed
    heard = sim.frame if heard is None else heard
    sim.do("report_poses", target=peer, heard=heard, poses=base64.b64encode(packed).decode())


def walk(sim, frames, vx=0.0, vy=0.0, peers=("player",)):
    """Report those who walk a frame further on at this velocity, and the rest where they stand."""
    bodies = sim.world.get(Bodies)

    def said(name):
        velocity = np.array([vx, vy]) * (bodies.cells.mode[bodies.row_of[name]] != STILL)
        return *(place(sim, name) + velocity * sim.world.dt), *velocity

    for _ in range(frames):
        for peer in peers:
            own = slots(sim, peer).items()
            report(sim, *((slot, 0, *said(name)) for name, slot in own), peer=peer)
        sim.step()


def owning(*actors, goal=(40, 5), **tables):
    """Ann, who is walking east, is the player's peer's."""
    sim = sketch(actor("ann", 0, 5), *actors, **tables)
    sim.do("walk_to", target="ann", to=goal)
    sim.do("claim_near")
    sim.step()
    walk(sim, 30, vx=1.3)
    assert "ann" in slots(sim)
    return sim


def endings(sim, name="ann"):
    records = sim.journal.find(entity=name)
    kept = ("ownership.refused", "ownership.revoked")
    return [(r.event.partition(".")[2], r.reason) for r in records if r.event in kept]


@pytest.mark.rule("X1")
def test_the_peer_says_how_someone_walks_and_the_server_still_says_when_they_are_there():
    with owning(goal=(6, 5)) as sim:
        walk(sim, 45, vx=1.0, vy=1.0)
        assert place(sim, "ann")[1] == pytest.approx(6.5, abs=0.1)  # Steering would keep to 5.
        while not sim.journal.find("walk.arrived") and sim.time < 10:
            way = np.subtract((6, 5), place(sim, "ann"))
            walk(sim, 1, *way / max(np.hypot(*way), 0.1))
        assert sim.journal.find("walk.arrived", entity="ann")
        assert not endings(sim)


@pytest.mark.rule("X1")
def test_the_server_still_decides_what_the_owned_perceive_and_do():
    with owning() as sim:
        sim.do("gunshot", at=[-4, 5])
        walk(sim, 30, vx=1.3)
        assert pose(sim, "ann")["activity"] == "flee"
        assert "ann" in slots(sim)


@pytest.mark.rule("OW1")
def test_only_near_people_on_foot_are_given_the_nearest_first_and_once_reports_come():
    people = [actor(f"p{x}", x, 3) for x in (30, 10, 20, 58)]
    with sketch(*people, tuning={"ownership.most_each": 2}) as sim:
        sim.do("claim_near")
        sim.run(1)
        assert not slots(sim)
        walk(sim, 7)
        assert set(slots(sim)) == {"p10", "p20"}
        sim.do("remove", target="p10")
        sim.do("remove", target="p20")
        walk(sim, 13)
        assert set(slots(sim)) == {"p30"}


@pytest.mark.rule("OW1")
def test_someone_changes_hands_once_and_only_when_another_peer_is_clearly_nearer():
    with owning() as sim:
        sim.do("add_player", name="two", at=[8, 0])
        sim.do("claim_near", target="two")
        sim.step()
        while "ann" in slots(sim) and sim.time < 20:
            walk(sim, 1, vx=1.3, peers=("player", "two"))
        x, y = place(sim, "ann")
        assert 5.0 < np.hypot(x, y) - np.hypot(x - 8, y) < 5.3
        walk(sim, 30, vx=1.3, peers=("player", "two"))
        assert (list(slots(sim)), list(slots(sim, "two"))) == ([], ["ann"])
        assert endings(sim) == [("revoked", "nearer_peer")]


@pytest.mark.rule("OW2")
def test_someone_whose_peer_falls_silent_never_stops_and_is_taken_back():
    with owning() as sim:
        walk(sim, 10, vx=1.3)
        speeds = []
        for _ in range(40):
            sim.step()
            speeds.append(pose(sim, "ann")["speed"])
        assert min(speeds) > 1.0
        assert endings(sim) == [("revoked", "lapsed")]


@pytest.mark.rule("OW2")
@pytest.mark.parametrize(
    ("command", "arguments", "reason"),
    [
        ("release_near", {}, "released"),
        ("claim_near", {}, "released"),
        ("remove", {"target": "player"}, "released"),
        ("teleport", {"target": "ann", "to": [9, 9]}, "moved"),
    ],
)
def test_a_lease_ends_with_a_reason(command, arguments, reason):
    with owning() as sim:
        sim.do(command, **arguments)
        sim.step()
        assert endings(sim) == [("revoked", reason)]


@pytest.mark.rule("OW3")
@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"vx": 6.0}, "too_fast"),
        ({"east": 3.0}, "too_far"),
        ({"north": 1.4}, "through_wall"),
        ({"level": 1}, "wrong_level"),
    ],
)
def test_a_report_that_cannot_be_true_is_refused_moves_nobody_and_is_forgiven(change, reason):
    said = {"level": 0, "east": 0.0, "north": 0.0, "vx": 1.3} | change
    with owning(buildings=[box(-10, 5.6, 30, 5.8)]) as sim:
        x, y = place(sim, "ann")
        at = x + said["east"], y + said["north"]
        report(sim, (slots(sim)["ann"], said["level"], *at, said["vx"], 0.0))
        sim.step()
        assert endings(sim) == [("refused", reason), ("revoked", "refused")]
        refusal, revocation = sim.journal.find(entity="ann")[-2:]
        assert revocation.cause == refusal.id
        assert refusal.fields["value"] > refusal.fields["limit"]
        assert place(sim, "ann") == pytest.approx((x, y), abs=0.06)
        walk(sim, 55, vx=1.3)
        assert not slots(sim)
        walk(sim, 12, vx=1.3)
        assert "ann" in slots(sim)


@pytest.mark.rule("OW3")
@pytest.mark.parametrize("velocity", [(0.0, 0.0), (-1.3, 0.0), (1.1, 1.1)])
def test_a_peer_cannot_hold_someone_up_turn_them_back_or_lead_them_astray(velocity):
    with owning() as sim:
        walk(sim, 135, *velocity)
        assert endings(sim)[:2] == [("refused", "off_intent"), ("revoked", "refused")]


@pytest.mark.rule("OW3")
def test_small_lies_neither_hurry_someone_much_nor_move_someone_who_stands():
    with owning(actor("bob", 0, -5)) as sim:
        (start, _), own = place(sim, "ann"), slots(sim)
        for _ in range(60):
            x, y = place(sim, "ann")
            report(sim, (own["ann"], 0, x + 1.2, y, 2.0, 0), (own["bob"], 0, 0.8, -5, 0.5, 0))
            sim.step()
        pace = sim.world.get(Bodies).cells.pace[sim.world.get(Bodies).row_of["ann"]]
        assert 1.4 * pace < (place(sim, "ann")[0] - start) / 2 < 1.501 * pace
        assert place(sim, "bob") == (0, -5)


@pytest.mark.rule("OW3")
def test_reports_about_strangers_are_refused_sparingly_and_late_ones_are_no_fault():
    with owning() as sim:
        report(sim, (slots(sim)["ann"], 0, 90, 90, 0, 0), heard=0)
        sim.step()
        assert not endings(sim)
        for _ in range(20):
            report(sim, (200, 0, 0, 0, 0, 0))
            sim.step()
        assert endings(sim, "player") == [("refused", "not_owned")]


def test_the_commands_refuse_what_makes_no_sense():
    with sketch(actor("ann", 0, 5)) as sim:
        twice = base64.b64encode(bytes(16)).decode()
        for poses, problem in (
            ("?", "base64"),
            ("AAAA", "8 bytes"),
            ("é", "base64"),
            (twice, "twice"),
        ):
            with pytest.raises(vw.InputError, match=problem):
                sim.do("report_poses", heard=0, poses=poses)
        sim.do("claim_near", target="ann")
        sim.do("release_near")
        sim.do("report_poses", heard=0)
        sim.step()
        reasons = [record.reason for record in sim.journal.find("command.refused")]
        assert reasons == ["not_a_player", "not_a_peer", "not_a_peer"]


@pytest.mark.rule("OW4")
def test_leases_survive_a_snapshot_and_reports_stay_out_of_the_story():
    with owning(synctest=True) as sim:
        walk(sim, 5, vx=1.0, vy=0.8)
        with vw.Simulation.restore(sim.snapshot()) as twin:
            for each in (sim, twin):
                each.run(1.5)  # The last report is followed, then dropped, and the lease lapses.
            assert twin.digest() == sim.digest()
            assert endings(twin) == [("revoked", "lapsed")]
        assert not sim.journal.find("command.received", command="report_poses")


@pytest.mark.rule("OW4")
def test_with_no_peer_nothing_is_worked_out(monkeypatch):
    monkeypatch.setattr(ownership, "follow_reports", None)
    with sketch(actor("ann", 0, 5)) as sim:
        sim.run(0.5)
        assert len(sim.world.get(Ownership).leases) == 0
