"""A client that walks the people near its player itself. The server says what they intend."""

import contextlib
import math
from typing import Any

import numpy as np

from vw.interpolation import Poses
from vw.live.client import Client
from vw.live.client_checks import checked_seconds
from vw.live.client_errors import DisconnectedError
from vw.live.conversation import Message
from vw.live.intents import decode_intents
from vw.live.near_walking import STEP_HZ, NearWalking
from vw.live.playback import Sample, table_of, worded
from vw.live.protocol import Binary
from vw.live.reflexes import RAGDOLL_STATES, REFLEXES
from vw_runtime.city.storage import city_from_bytes

# Its clock is held to the server's, which may be paused, or slower than it means to be.
_MOST_AHEAD_S = 0.3
_MOST_BEHIND_S = 0.5
_ROUNDING_S = 1e-9


class OwningClient(Client):
    """Made by `connect(mode="owner")`. It is given people while `advance` is being called."""

    def __init__(self, url: str, *, timeout_s: float = 30.0, **hello: Any) -> None:
        self._walking: NearWalking | None = None
        self._terms: Message = {}
        self._ground: Message | None = None  # The newest, until it has been built.
        self._seen: Sample | None = None
        self._shown: dict[str, Poses] = {}  # Those handed back, until the server's pose comes.
        self._clock_s = self._owed_s = self._reported_s = -math.inf
        super().__init__(url, timeout_s=timeout_s, **hello)
        try:
            self._city = city_from_bytes(self._ask_for_city(), "the server's city")
            NearWalking(self._city, {}).step()  # Kernels load now, and not while a lease runs.
        except BaseException:
            self.close()
            raise

    def advance(self, elapsed_s: float) -> None:
        """Walk everyone on by this much of the host's time, and report if that is due."""
        elapsed_s = checked_seconds(elapsed_s, "elapsed_s")
        with self._changed:
            report = self._walk(elapsed_s * (self.welcome.get("speed") or 1.0))
        if report is not None:
            with contextlib.suppress(DisconnectedError):  # Drawing goes on, as a thin client's.
                self._send(report)

    def owned(self) -> Poses:
        """Those whom it walks: their poses, intents, reflexes and ragdoll states."""
        with self._changed:
            walking = self._walking or NearWalking(self._city, {})
            slots, words = list(walking.names), self.welcome["words"]
            bodies, people = walking.drawn(), walking.people[slots]
            columns = {
                "name": np.array(list(walking.names.values()), np.str_),
                **{name: bodies[name] for name in ("x", "y", "level", "speed", "pace")},
                "heading": np.degrees(np.arctan2(bodies["facing_y"], bodies["facing_x"])) % 360.0,
                "goal_x": bodies["target_x"],
                "goal_y": bodies["target_y"],
                "activity": worded(people["activity"], words["activity"]),
                "overlay": worded(people["overlay"], words["overlay"]),
                "mood": worded(np.maximum(people["mood"], 0), self._terms.get("moods", ())),
                "seed": people["seed"],
                "reflex": worded(people["reflex"], REFLEXES),
                "ragdoll": worded(people["ragdoll"], RAGDOLL_STATES),
            }
        return table_of(columns)

    def poses(self) -> Poses:
        """As a thin client's, with its own people where it has walked them."""
        with self._changed:
            return self._with_own(super().poses())

    def interpolated(self, elapsed_s: float) -> Poses:
        """`advance`, and then the poses to draw. Its own people are not delayed."""
        self.advance(elapsed_s)
        with self._changed:
            return self._with_own(super().interpolated(elapsed_s))

    def _walk(self, elapsed_s: float) -> bytes | None:
        if not self._terms or self.status.get("paused"):
            return None
        if self._walking is None:
            self._walking = NearWalking(self._city, self._terms["tuning"])
        walking, now_s = self._walking, self.time
        if self._ground is not None:
            walking.note_ground(self._ground)
            self._ground = None
        if self._playback.samples and self._playback.samples[-1] is not self._seen:
            self._seen = self._playback.samples[-1]
            walking.note_others(self._seen.table)
        if self._clock_s < now_s - _MOST_BEHIND_S:
            self._clock_s, self._owed_s = now_s - min(elapsed_s, _MOST_BEHIND_S), 0.0
        self._owed_s = min(self._owed_s + elapsed_s, now_s + _MOST_AHEAD_S - self._clock_s)
        steps = max(int((self._owed_s + _ROUNDING_S) * STEP_HZ), 0)
        for _ in range(steps):
            walking.step()
        self._owed_s -= steps / STEP_HZ
        self._clock_s += steps / STEP_HZ
        if self._clock_s + _ROUNDING_S < self._reported_s + 1.0 / self._terms["report_hz"]:
            return None
        self._reported_s = self._clock_s
        return walking.report()

    def _with_own(self, sent: Poses) -> Poses:
        """Its own keep the ids of the roster, so a hand-over either way shows as nobody new."""
        own, roster = self.owned(), {e.name: e for e in self._newest().roster.values()}
        own = own[[name in roster for name in own["name"].tolist()]] if len(own) else own
        ids = np.array([roster[name].id for name in own["name"].tolist()], np.int64)
        same = {
            "kind": "ped",
            "tier": "near",
            "representation": "real",
            "length": 0.0,
            "width": 0.0,
        }
        columns = {name: np.full(len(own), value) for name, value in same.items()} | {"id": ids}
        order = sent.dtype.names or ()
        mine = table_of({name: columns[name] if name in columns else own[name] for name in order})
        there = {*sent["name"].tolist(), *mine["name"].tolist()}
        parting = {n: pose for n, pose in self._shown.items() if n in roster and n not in there}
        self._shown = parting | {name: mine[i : i + 1] for i, name in enumerate(mine["name"])}
        parts = [sent[~np.isin(sent["id"], ids)], mine, *parting.values()]
        return table_of({name: np.concatenate([part[name] for part in parts]) for name in order})

    def _hear(self, message: Message | bytes) -> None:
        super()._hear(message)
        walking = self._walking
        if isinstance(message, bytes):
            if message[0] == Binary.INTENTS and walking:
                intents = decode_intents(message)
                walking.note_intents(intents)
                self.frame = max(self.frame, intents.frame)
        elif message["type"] == "welcome" and walking:
            walking.release_all()
        elif message["type"] == "terms":
            self._terms = message
        elif message["type"] == "ground":
            self._ground = message
        elif message["type"] == "ownership" and walking:
            walking.note_ownership(message)
