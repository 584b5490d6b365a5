"""Which client has which player. A seat outlasts a dropped connection for a while.

Guests come and go by ordinary commands, so a recording holds them like anything else.
"""

import hmac
import itertools
import re
import secrets
from collections.abc import Mapping
from typing import Any

import attrs

from vw.live.allowed import LONGEST_FADE_S, RATIONS, SHARED_RATIONS, ration_of, require_on_map
from vw.live.limits import Bucket, Limits
from vw.live.protocol import Hello, ProtocolError
from vw.simulation import Simulation
from vw_runtime import InputError, RefusalError
from vw_runtime.core.vocabulary import may_be_generated, name_stems
from vw_runtime.entities import harm, places
from vw_runtime.entities.cameras import Cameras
from vw_runtime.motion.bodies import Bodies

_GUEST_NAME = re.compile(r"\w[\w .'-]{0,31}")
_LETTING_GO = {"move": {"speed": 0.0}, "steer": {"throttle": 0.0, "brake": 1.0, "steering": 0.0}}


@attrs.define(eq=False)
class Seat:
    player: str
    key: str = attrs.field(factory=lambda: secrets.token_hex(16), repr=False)
    vacant_until_s: float | None = None  # While its client is away.
    waiting: int = 0  # Commands for the next frame.
    held: set[str] = attrs.Factory(set)  # Commands that last until the client lets go.
    faded_until_s: float | None = None

    def note(self, command: str, arguments: Mapping[str, Any], now_s: float) -> None:
        self.waiting += 1
        if command == "set_camera" and arguments.get("faded") is not None:
            self.faded_until_s = now_s + LONGEST_FADE_S if arguments["faded"] else None
        if command in _LETTING_GO:
            self.held.add(command)
        elif command in ("leave_vehicle", "drive_to", "cruise"):
            self.held.discard("steer")


class Seats:
    def __init__(self, sim: Simulation, limits: Limits) -> None:
        self._sim, self._limits = sim, limits
        self._seats: dict[str, Seat] = {}
        self._guests: set[str] = set()  # Every name that one has had.
        self._leaving: list[str] = []  # Guests whom the next frame removes.
        self._joins = Bucket(limits.joins, sim.time)
        self._shared = {name: Bucket(rate, sim.time) for name, rate in SHARED_RATIONS.items()}
        self._rations: dict[tuple[str, str], Bucket] = {}  # By player, so rejoining refills none.

    def __len__(self) -> int:
        return len(self._seats)

    def find(self, key: str) -> Seat | None:
        for seat in self._seats.values():
            if hmac.compare_digest(seat.key.encode(), key.encode()):
                return seat
        return None

    def take(self, hello: Hello) -> Seat:
        if hello.player in self._seats:
            raise ProtocolError("name_taken", f"{hello.player} has a client; resume, or rename")
        if len(self._seats) >= self._limits.players:
            raise ProtocolError("full", f"all {self._limits.players} seats are taken")
        seat = Seat(self._free_player(hello.player) or self._add_guest(hello))
        self._seats[seat.player] = seat
        return seat

    def _free_player(self, wanted: str | None) -> str | None:
        if wanted is not None and wanted in self._leaving:
            self._leaving.remove(wanted)  # The name is not free until a frame has passed.
            return wanted
        world = self._sim.world
        for name in (rig.name for rig in world.get(Cameras).rigs):
            row = world.get(Bodies).row_of.get(name)
            if row is None or name in self._seats or name in self._guests:
                continue
            if name == wanted or (wanted is None and not harm.is_dead(world, row)):
                return name
        return None

    def _add_guest(self, hello: Hello) -> str:
        numbered = (f"guest{number}" for number in itertools.count(1))
        name = hello.player or next(filter(self._is_unused, numbered))
        if not _GUEST_NAME.fullmatch(name):
            raise ProtocolError("bad_field", "player must be up to 32 letters, digits and _ . ' -")
        if not self._is_unused(name):
            raise ProtocolError("name_taken", f"the city already has a use for {name!r}")
        if name not in self._guests and len(self._guests) >= self._limits.names:
            raise ProtocolError("full", "the run has had too many names; join with none, or an old")
        require_on_map(hello.at, self._sim.city.bounds)
        try:
            if hello.at is not None:
                places.locate(self._sim.world, hello.at)
            if not self._joins.take(self._sim.time):
                raise ProtocolError("full", "too many players have just joined; try again soon")
            self._sim.do("add_player", name=name, at=hello.at)
        except RefusalError as refusal:
            raise ProtocolError("bad_field", f"at: {refusal.detail}") from None
        except InputError as error:
            raise ProtocolError("bad_field", str(error)) from None
        self._guests.add(name)
        return name

    def _is_unused(self, name: str) -> bool:
        world = self._sim.world
        stems = name_stems(world.registry)
        if name in self._guests:
            return name not in self._seats and name not in self._leaving
        return not (
            name in self._sim.cast
            or places.is_known(world, name)
            or world.named(name) is not None
            or may_be_generated(re.sub(r"-(driver|passenger-\d)$", "", name), stems)
        )

    def do(self, seat: Seat, command: str, arguments: Mapping[str, Any]) -> None:
        """Give a permitted command, if the seat can afford it. One that is refused is free."""
        if seat.waiting >= self._limits.commands_a_frame:
            raise ProtocolError("rationed", f"{seat.waiting} commands already wait for a frame")
        rations = self._rations_of(seat, ration_of(command, arguments))
        if any(ration.left(self._sim.time) < 1.0 for ration in rations):
            raise ProtocolError("rationed", f"{command} is rationed; try again later")
        try:
            self._sim.do(command, **arguments)
        except InputError as error:
            raise ProtocolError("bad_arguments", str(error)) from None
        for ration in rations:
            ration.spend()
        seat.note(command, arguments, self._sim.time)

    def _rations_of(self, seat: Seat, name: str) -> list[Bucket]:
        if (seat.player, name) not in self._rations:
            self._rations[seat.player, name] = Bucket(RATIONS[name], self._sim.time)
        own = self._rations[seat.player, name]
        return [own, self._shared[name]] if name in self._shared else [own]

    def _lift_fade(self, seat: Seat) -> None:
        if seat.faded_until_s is not None:
            self._sim.do("set_camera", faded=False, target=seat.player)
            seat.faded_until_s = None

    def vacate(self, seat: Seat, for_good: bool) -> None:
        self._lift_fade(seat)
        for command in sorted(seat.held):
            self._sim.do(command, target=seat.player, **_LETTING_GO[command])
        seat.held, seat.vacant_until_s = set(), self._sim.time + self._limits.grace_s
        if for_good:
            self._free(seat)

    def before_step(self) -> None:
        for seat in list(self._seats.values()):
            seat.waiting = 0
            if seat.faded_until_s is not None and self._sim.time >= seat.faded_until_s:
                self._lift_fade(seat)
            if seat.vacant_until_s is not None and self._sim.time >= seat.vacant_until_s:
                self._free(seat)
        while self._leaving:
            self._sim.do("remove", target=self._leaving.pop(0))

    def _free(self, seat: Seat) -> None:
        del self._seats[seat.player]
        if seat.player in self._guests:
            self._leaving.append(seat.player)
