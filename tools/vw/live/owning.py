"""The server's side of owning peers: their reports become commands, and they are told intents."""

import base64
from typing import Any

import attrs
import numpy as np

from ai.mood import Mood, mood_of
from vw.live.intents import INTENT, Intents, Report, decode_report, encode_intents
from vw.live.protocol import ProtocolError, encode
from vw.simulation import Simulation
from vw_runtime import World
from vw_runtime.core.jit import Table
from vw_runtime.core.maths import heading
from vw_runtime.entities.appearance_overlays import items_in_hand, overlays_of
from vw_runtime.motion.bodies import ERRAND, PATH, STILL, Bodies
from vw_runtime.motion.leases import Ending
from vw_runtime.motion.ownership import Ownership
from vw_runtime.motion.route_steps import LAST_LEG
from vw_runtime.motion.walking import WalkingSettings
from vw_runtime.navigation.ground import Ground

REPORT_HZ = 10  # What peers are asked for.
_LEAST_REPORT_GAP_S = 0.05  # Of those that come faster, only the newest is recorded.
_INTENT_GAP_S = 0.2
_MOST_UNCHANGED_ROUNDS = 2
_BEYOND_S = 0.6  # How much of a walk a goal lies past a waypoint, so that nobody halts at one.
_FARTHEST_GOAL_M = 40.0
_PEERS_TUNING = ("steering.", "walking.", "crossing", "appearance.", "ownership.")


@attrs.frozen
class _Told:
    """A lease, as its peer knows it."""

    row: int
    id: int
    granted: int


@attrs.define(eq=False)
class _Owner:
    claimed_frame: int | None = None
    report: Report | None = None
    reported_frame: int = 0
    told: dict[int, _Told] = attrs.Factory(dict)  # By slot.
    overlays: dict[int, int] = attrs.Factory(dict)
    ground_version: int | None = None
    round: int = -1  # Of intents: the last looked at, and the last sent.
    sent_round: int = -1
    intents: bytes = b""


class Owning:
    """All the owners of one simulation, by player."""

    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._owners: dict[str, _Owner] = {}

    def join(self, player: str) -> None:
        self._owners[player] = _Owner()

    def leave(self, player: str) -> None:
        if self._owners.pop(player, None) and player in self._sim.world.get(Ownership).peers:
            self._sim.do("release_near", target=player)

    def receive(self, player: str | None, data: bytes) -> None:
        if player not in self._owners:
            raise ProtocolError("not_allowed", "only an owner sends binary; JSON goes as text")
        report = decode_report(data)
        if report.heard > self._sim.frame:
            raise ProtocolError("bad_frame", f"there has been no frame {report.heard} yet")
        self._owners[player].report = report

    def before_step(self) -> None:
        sim, world = self._sim, self._sim.world
        for player, owner in self._owners.items():
            if player not in world.get(Bodies).row_of:
                continue
            if owner.claimed_frame is None or player not in world.get(Ownership).peers:
                sim.do("claim_near", target=player)
                owner.claimed_frame = sim.frame + 1
            gap = world.clock.frames_in(_LEAST_REPORT_GAP_S)
            if owner.report is not None and sim.frame + 1 >= owner.reported_frame + gap:
                report, owner.report, owner.reported_frame = owner.report, None, sim.frame + 1
                poses = base64.b64encode(report.packed).decode()
                given = {"heard": report.heard, "centre": report.centre, "poses": poses}
                sim.do("report_poses", target=player, **given)

    def ids(self, player: str | None) -> frozenset[int]:
        """Of those whom the peer has been told to walk, and whose poses it therefore has."""
        owner = self._owners.get(player or "")
        return frozenset(told.id for told in owner.told.values()) if owner else frozenset()

    def news(self, player: str | None) -> list[str | bytes]:
        """What has changed since it was last asked, however long ago that was."""
        owner, world = self._owners.get(player or ""), self._sim.world
        if owner is None or player is None:
            return []
        news: list[str | bytes] = []
        if owner.ground_version is None:
            news.append(_terms(world))
        if owner.ground_version != (ground := world.get(Ground)).version:
            owner.ground_version = ground.version
            news.append(encode("ground", frame=world.frame, **attrs.asdict(ground.overlay)))
        leases = _leases_of(world, player) if owner.claimed_frame is not None else {}
        revoked = _revoke(world, owner, leases)
        this_round = world.frame // world.clock.frames_in(_INTENT_GAP_S)
        is_due = this_round > owner.round and player in world.get(Bodies).row_of
        granted, overlays = _grant(world, owner, leases) if is_due else ([], [])
        if revoked or granted or overlays:
            changes = {"revoked": revoked, "granted": granted, "overlays": overlays}
            news.append(encode("ownership", frame=world.frame, **changes))
        if is_due:
            owner.round, rows = this_round, _intents(world, owner.told)
            is_stale = this_round - owner.sent_round >= _MOST_UNCHANGED_ROUNDS
            if is_stale or granted or rows.tobytes() != owner.intents:
                at = world.get(Bodies).position(world.get(Bodies).row_of[player])
                news.append(encode_intents(Intents(world.frame, (round(at.x), round(at.y)), rows)))
                owner.sent_round, owner.intents = this_round, rows.tobytes()
        return news


def _terms(world: World) -> str:
    tuning = {key: value for key, value in world.tuning.items() if key.startswith(_PEERS_TUNING)}
    moods = [mood.name.lower() for mood in Mood]
    return encode("terms", report_hz=REPORT_HZ, moods=moods, tuning=tuning)


def _leases_of(world: World, player: str) -> dict[int, _Told]:
    ownership, bodies = world.get(Ownership), world.get(Bodies)
    if player not in ownership.peers:
        return {}
    rows = ownership.peers[player].rows()
    leases = ownership.leases[["slot", "id", "granted"]][rows].tolist()
    return {
        slot: _Told(row, id, granted)
        for row, (slot, id, granted) in zip(rows, leases, strict=True)
        if bodies.cells.id[row] == id
    }


def _revoke(world: World, owner: _Owner, leases: dict[int, _Told]) -> list[dict[str, Any]]:
    revoked = []
    for slot, told in list(owner.told.items()):
        if leases.get(slot) != told:
            del owner.told[slot], owner.overlays[slot]
            lease = world.get(Ownership).leases[told.row]
            is_there = world.get(Bodies).cells.id[told.row] == told.id
            ending = Ending(lease["ending"]) if is_there else Ending.GONE
            revoked.append({"slot": slot, "reason": ending.name.lower()})
    return revoked


def _grant(
    world: World, owner: _Owner, leases: dict[int, _Told]
) -> tuple[list[dict[str, Any]], list[tuple[int, int]]]:
    """Those who are new to the peer, and the upper-body overlays that have changed."""
    if not leases:
        return [], []
    bodies, granted, overlays = world.get(Bodies), [], []
    cells, shown = bodies.cells, overlays_of(world, items_in_hand(world))
    for slot, lease in leases.items():
        row = lease.row
        if slot not in owner.told:
            owner.told[slot], owner.overlays[slot] = lease, 0
            facing = heading(cells.facing_x[row], cells.facing_y[row]) % 360.0
            granted.append(
                {"slot": slot, "name": bodies.names[row], "level": cells.level[row]}
                | {"x": round(cells.x[row], 3), "y": round(cells.y[row], 3)}
                | {"heading": round(facing, 1), "speed": round(cells.speed[row], 2)}
            )
        if owner.overlays[slot] != shown[row]:
            owner.overlays[slot] = int(shown[row])
            overlays.append((slot, owner.overlays[slot]))
    return granted, overlays


def _intents(world: World, told: dict[int, _Told]) -> Table:
    rows = [each.row for each in told.values()]
    bodies, intents = world.get(Bodies).rows[rows], np.zeros(len(rows), INTENT)
    intents["slot"], intents["seed"] = list(told), bodies["key"] & 255
    intents["activity"], intents["mood"] = bodies["activity"], [mood_of(world, r) for r in rows]
    stands = (bodies["mode"] == STILL) | (bodies["held"] != 0) | (bodies["pace"] == 0.0)
    intents["pace"] = pace = bodies["pace"] * (1.0 - bodies["drag"]) * ~stands
    to_x, to_y = bodies["target_x"] - bodies["x"], bodies["target_y"] - bodies["y"]
    gap_m = np.maximum(np.hypot(to_x, to_y), 1e-9)
    ends = (bodies["mode"] == PATH) | ((bodies["mode"] == ERRAND) & (bodies["leg"] == LAST_LEG))
    ends &= bodies["route_at"] + 1 >= bodies["route_end"]
    share = np.minimum(gap_m + pace * _BEYOND_S * ~ends, _FARTHEST_GOAL_M) / gap_m
    # Someone who is halting is to stand where they will have come to rest.
    rest_s = bodies["speed"] * world.get(WalkingSettings).reach_pace_s / 2.0
    intents["x"] = bodies["x"] + np.where(stands, bodies["facing_x"] * rest_s, to_x * share)
    intents["y"] = bodies["y"] + np.where(stands, bodies["facing_y"] * rest_s, to_y * share)
    facings = bodies[["facing_x", "facing_y"]].tolist()
    intents["facing"] = [heading(east, north) for east, north in facings]
    return intents
