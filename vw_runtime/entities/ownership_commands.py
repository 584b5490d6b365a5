"""How a peer takes on near walking, reports it, and gives it back."""

import base64
import binascii
from typing import ClassVar

import attrs
import numpy as np

from vw_runtime.core.commands import Command, RefusalError, Who
from vw_runtime.core.jit import Table
from vw_runtime.core.registry import Registry
from vw_runtime.core.world import World
from vw_runtime.entities.cameras import target_row
from vw_runtime.motion.bodies import PLAYER, Bodies
from vw_runtime.motion.leases import REPORTED, OwnershipSettings
from vw_runtime.motion.ownership import OWNERSHIP_EVENTS, Ownership, Peer


def _player(world: World, target: str | None) -> str:
    bodies, row = world.get(Bodies), target_row(world, target)
    if bodies.cells.kind[row] != PLAYER:
        raise RefusalError("not_a_player", f"{bodies.names[row]} is no player, so has no peer")
    return bodies.names[row]


def _peer(world: World, target: str | None) -> str:
    if (name := _player(world, target)) not in world.get(Ownership).peers:
        raise RefusalError("not_a_peer", f"{name} has not given claim_near")
    return name


@attrs.frozen
class ClaimNear(Command):
    """Offer to walk the near people round a player. They are given once reports come."""

    target: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        name, ownership = _player(world, self.target), world.get(Ownership)
        if name in ownership.peers:
            ownership.release(world, name, cause)
        ownership.claim(name, cause)


@attrs.frozen
class ReleaseNear(Command):
    """Hand back everyone whom a player's peer walks, and take no more."""

    target: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        world.get(Ownership).release(world, _peer(world, self.target), cause)


@attrs.frozen
class ReportPoses(Command):
    """Say where a peer has walked its people. `poses` is a report's rows, in base64."""

    is_streamed: ClassVar[bool] = True

    heard: int  # The frame of the latest intents that it had.
    centre: tuple[float, float] = (0.0, 0.0)
    poses: str = ""
    target: Who | None = None

    def __attrs_post_init__(self) -> None:
        slots = self._rows()["slot"].tolist()
        if len(set(slots)) < len(slots):
            raise ValueError("'poses' has a slot twice")

    def _rows(self) -> Table:
        try:
            return np.frombuffer(base64.b64decode(self.poses, validate=True), REPORTED)
        except (binascii.Error, ValueError):
            size = REPORTED.itemsize
            raise ValueError(f"'poses' must be base64, of {size} bytes a person") from None

    def apply(self, world: World, cause: int | None) -> None:
        name, (x, y) = _peer(world, self.target), self.centre
        world.get(Ownership).report(world, name, self.heard, (float(x), float(y)), self._rows())


def register(registry: Registry) -> None:
    registry.add(ClaimNear, ReleaseNear, ReportPoses, OwnershipSettings, Peer, *OWNERSHIP_EVENTS)
