"""Which peer walks which near people. The rest about them is still decided here.

A peer is a player whose host has offered to run near locomotion. Someone has at most one owner,
on a lease that only good reports keep alive. With no peer, this does nothing.
"""

import attrs
import numpy as np

from vw_runtime.core.decisions import compared
from vw_runtime.core.entity import System
from vw_runtime.core.jit import Floats, Ints, Table
from vw_runtime.core.records import Link, StoryEvent
from vw_runtime.core.world import World
from vw_runtime.motion.bodies import NEAR, PED, Bodies
from vw_runtime.motion.leases import (
    LEASE,
    SLOTS,
    Ending,
    OwnershipSettings,
    follow_reports,
    take_report,
)
from vw_runtime.motion.steering import Steering
from vw_runtime.motion.walkers import WALKER
from vw_runtime.navigation.ground import Ground

_KEYS = {
    Ending.LAPSED: "ownership.lease_s",
    Ending.TOO_FAST: "ownership.pace_share ownership.spare_speed",
    Ending.TOO_FAR: "ownership.lag_s ownership.slack_m",
    Ending.THROUGH_WALL: "ownership.wall_slack_m",
    Ending.WRONG_LEVEL: "",
    Ending.OFF_INTENT: "ownership.most_behind_m ownership.stray_m",
}
_FAULTS = tuple(each.name.lower() for each in Ending if each >= Ending.TOO_FAST)
_PARTINGS = tuple(each.name.lower() for each in Ending if Ending.GONE < each < Ending.TOO_FAST)

OWNERSHIP_EVENTS = (
    StoryEvent(
        "ownership.granted",
        "A peer was given someone to walk.",
        ("peer",),
        reasons=("nearest",),
        says="{entity} is now walked by the peer of {peer}",
        follows=(Link("command.received", {"command": ("claim_near",)}, anyone=True),),
    ),
    StoryEvent(
        "ownership.refused",
        "What a peer reported was not believed.",
        ("peer",),
        reasons=(*_FAULTS, "not_owned"),
        says="a report from the peer of {peer} was refused",
    ),
    StoryEvent(
        "ownership.revoked",
        "Someone was taken back from a peer.",
        ("peer",),
        reasons=(*_PARTINGS, "refused"),
        says="{entity} is no longer walked by the peer of {peer}",
        follows=(Link("ownership.refused"),),
    ),
)


@attrs.define(eq=False)
class Peer:
    name: str  # Its player's.
    number: int
    cause: int | None  # The record of its claim.
    row_of_slot: Ints = attrs.Factory(lambda: np.full(SLOTS, -1, np.int64))
    next_slot: int = 0  # Slots go round, so that a late report finds its own still empty.
    reported: int = 0  # Frames, as are the rest.
    revoked: int = 0
    rebuked_until: int = 0

    def rows(self) -> list[int]:
        rows: list[int] = self.row_of_slot[self.row_of_slot >= 0].tolist()
        return rows


@attrs.define(eq=False)
class Ownership(System):
    peers: dict[str, Peer] = attrs.Factory(dict)
    leases: Table = attrs.Factory(lambda: np.zeros(0, LEASE))  # Row for row with the bodies.
    last_number: int = 0

    def fingerprint(self) -> object:
        return len(self.peers)  # The rest shows in the story and the bodies.

    def claim(self, name: str, cause: int | None) -> None:
        self.last_number += 1
        self.peers[name] = Peer(name, self.last_number, cause)

    def release(self, world: World, name: str, cause: int | None) -> None:
        for row in self.peers[name].rows():
            self._revoke(world, row, Ending.RELEASED, cause)
        del self.peers[name]

    def owner_of(self, row: int) -> Peer | None:
        number = self.leases["peer"][row] if row < len(self.leases) else 0
        return next((peer for peer in self.peers.values() if peer.number == number), None)

    def report(
        self, world: World, name: str, heard: int, centre: tuple[float, float], report: Table
    ) -> None:
        """`heard` is the frame of the latest news that the peer had. No slot may come twice."""
        peer, settings = self.peers[name], world.get(OwnershipSettings)
        steering, ground = world.get(Steering), world.get(Ground)
        peer.reported = world.frame
        names_strangers = (peer.row_of_slot[report["slot"]] < 0).any()
        if names_strangers and heard >= peer.revoked and world.frame >= peer.rebuked_until:
            peer.rebuked_until = world.frame + world.clock.frames_in(settings.retry_s)
            world.journal.story("ownership.refused", name, "not_owned", peer=name)
        if steering.ground_version != ground.version:
            return  # Nobody knows their cell until steering has run.
        faults = np.empty((len(report), 4))
        count = take_report(
            world.get(Bodies).rows,
            steering.walkers,
            self.leases,
            ground.mesh,
            report,
            peer.row_of_slot,
            *centre,
            heard,
            world.frame,
            world.tuning.row(settings),
            np.zeros(1, WALKER)[0],
            faults,
        )
        self._end_all(world, faults[:count])

    def physics(self, world: World) -> None:
        if not self.peers:
            return
        bodies, steering = world.get(Bodies), world.get(Steering)
        settings = world.get(OwnershipSettings)
        if missing := len(steering.walkers) - len(self.leases):
            self.leases = np.concatenate([self.leases, np.zeros(missing, LEASE)])
        for name in [name for name in self.peers if name not in bodies.row_of]:
            self.release(world, name, None)
        leads, faults = np.empty((len(self.leases), 3)), np.empty((len(self.leases), 4))
        count = follow_reports(
            *(bodies.rows, steering.walkers, self.leases, world.tuning.row(settings)),
            *(world.frame, world.dt, leads, faults),
        )
        self._end_all(world, faults[:count])
        if world.frame % world.clock.frames_in(settings.assign_every_s) == 0:
            self._assign(world, settings)
        steering.leads = leads

    def _assign(self, world: World, settings: OwnershipSettings) -> None:
        """Each goes to the nearest peer that is reporting and has room; the nearest go first."""
        bodies, since = world.get(Bodies), world.frame - world.clock.frames_in(settings.lease_s)
        peers = [peer for peer in self.peers.values() if peer.reported >= max(since, 1)]
        if not peers:
            return
        rows = self._ownable(world)
        x, y, owners = bodies.rows["x"][rows], bodies.rows["y"][rows], self.leases["peer"][rows]
        gaps_m = np.empty((len(rows), len(peers)))
        for column, peer in enumerate(peers):
            at = bodies.position(bodies.row_of[peer.name])
            gap_m = np.sqrt((x - at.x) * (x - at.x) + (y - at.y) * (y - at.y))
            gaps_m[:, column] = gap_m - settings.hysteresis_m * (owners == peer.number)
        chosen: dict[int, Peer] = {}
        room = [settings.most_each] * len(peers)
        order = np.argsort(gaps_m, axis=None, kind="stable")
        for pair in order[: np.count_nonzero(gaps_m <= settings.radius_m)].tolist():
            index, column = divmod(pair, len(peers))
            if room[column] and index not in chosen:
                chosen[index] = peers[column]
                room[column] -= 1
        changes = [
            (row, owner, chosen.get(index))
            for index, (row, owner) in enumerate(zip(rows.tolist(), owners.tolist(), strict=True))
            if owner != (chosen[index].number if index in chosen else 0)
        ]
        for row, owner, heir in changes:
            if owner:
                self._revoke(world, row, Ending.NEARER_PEER if heir else Ending.OUT_OF_REACH)
        for row, _, heir in changes:
            if heir:
                self._grant(world, row, heir)

    def _ownable(self, world: World) -> Ints:
        bodies = world.get(Bodies).rows[: len(self.leases)]
        rows = np.flatnonzero(bodies["steered"])
        bodies, leases = bodies[rows], self.leases[rows]
        walks = (bodies["kind"] == PED) & (bodies["tier"] == NEAR) & (bodies["riding"] == 0)
        walks &= world.get(Steering).walkers["exact_m"][rows] == 0.0
        is_barred = (leases["id"] == bodies["id"]) & (leases["barred_until"] > world.frame)
        ownable: Ints = rows[walks & ~is_barred]
        return ownable

    def _grant(self, world: World, row: int, peer: Peer) -> None:
        while peer.row_of_slot[peer.next_slot] >= 0:
            peer.next_slot = (peer.next_slot + 1) % SLOTS
        slot, peer.next_slot = peer.next_slot, (peer.next_slot + 1) % SLOTS
        ending = self.leases["ending"][row]  # The last owner may have yet to hear it.
        peer.row_of_slot[slot], self.leases[row] = row, 0
        bodies = world.get(Bodies)
        body, lease = bodies.rows[row], self.leases[row]
        lease["id"], lease["peer"], lease["slot"] = body["id"], peer.number, slot
        lease["granted"] = lease["pace_frame"] = world.frame
        lease["body_x"] = lease["from_x"] = body["x"]
        lease["body_y"] = lease["from_y"] = body["y"]
        lease["pace"], lease["ending"] = body["speed"], ending
        name = bodies.names[row]
        world.journal.story("ownership.granted", name, "nearest", peer.cause, peer=peer.name)

    def _end_all(self, world: World, faults: Floats) -> None:
        for row, code, value, limit in faults.tolist():
            ending = Ending(int(code))
            decided = compared(value, limit, _KEYS[ending]) if ending in _KEYS else {}
            self._revoke(world, int(row), ending, None, **decided)

    def _revoke(
        self, world: World, row: int, ending: Ending, cause: int | None = None, **decided: object
    ) -> None:
        bodies, lease, peer = world.get(Bodies), self.leases[row], self.owner_of(row)
        assert peer is not None
        peer.row_of_slot[lease["slot"]], peer.revoked = -1, world.frame
        lease["peer"], lease["ending"] = 0, ending
        if lease["id"] != bodies.cells.id[row]:
            return  # Their going is in the story already.
        name, reason = bodies.names[row], ending.name.lower()
        if ending >= Ending.LAPSED:
            retry_s = world.get(OwnershipSettings).retry_s
            lease["barred_until"] = world.frame + world.clock.frames_in(retry_s)
        if ending >= Ending.TOO_FAST:
            told = {"peer": peer.name, **decided}
            cause = world.journal.story("ownership.refused", name, reason, cause, **told)
            reason, decided = "refused", {}
        world.journal.story("ownership.revoked", name, reason, cause, peer=peer.name, **decided)
