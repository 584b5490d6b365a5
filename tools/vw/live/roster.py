"""Who is near one client, and the slot by which the wire knows each of them."""

from typing import Any

import numpy as np

from vw.live.chronicle import Point
from vw_runtime import World
from vw_runtime.core.jit import Table
from vw_runtime.entities.views import KINDS, nameless_poses, names_of

LEAVE_MARGIN_M = 10.0  # So that someone who paces along the radius does not come and go.
MOST_POSES = 4096
# Naming newcomers is the dear part, so a client that swings its view about gets them at this rate.
ENTRIES_EARNED = 64
_SLOTS = 1 << 16


class Scene:
    """One frame's poses, shared by every client."""

    def __init__(self, world: World) -> None:
        self.frame, self.world = world.frame, world
        self.table = nameless_poses(world, with_far=True)
        self.x, self.y = self.table["x"].copy(), self.table["y"].copy()  # Packed, to scan fast.


class Roster:
    def __init__(self) -> None:
        self._in_use: set[int] = set()
        self._ids = np.array([np.iinfo(np.int64).max])  # Sorted, and ended so that no search fails.
        self._slots = np.zeros(1, np.int64)  # Beside them.
        self._next_slot = 0
        self._credit = MOST_POSES

    def update(
        self, scene: Scene, centre: Point, radius_m: float
    ) -> tuple[Table, Table, dict[str, list[Any]] | None]:
        """The poses to send, their slots, and who entered and left, if anyone did."""
        east, north = scene.x - centre[0], scene.y - centre[1]
        squares = east * east + north * north
        rows = np.flatnonzero(squares <= (radius_m + LEAVE_MARGIN_M) ** 2)
        ids = scene.table["id"][rows]
        places = np.searchsorted(self._ids, ids)
        is_held = self._ids[places] == ids
        kept = self._chosen(np.sqrt(squares[rows]), is_held, radius_m)
        poses, is_held, places = scene.table.take(rows[kept]), is_held[kept], places[kept]
        slots = self._slots[places]
        if len(poses) == len(self._in_use) and is_held.all():
            return poses, slots, None
        leave = self._let_go(places[is_held])
        enter = self._admit(scene.world, poses[~is_held])
        slots[~is_held] = [each["slot"] for each in enter]
        order = np.argsort(poses["id"], kind="stable")
        self._ids = np.concatenate([poses["id"][order], self._ids[-1:]])
        self._slots = np.concatenate([slots[order], self._slots[-1:]])
        return poses, slots, {"leave": leave, "enter": enter}

    def _chosen(self, distances_m: Table, is_held: Table, radius_m: float) -> Table:
        """Indices. Where there are too many, the nearest win."""
        self._credit = min(MOST_POSES, self._credit + ENTRIES_EARNED)
        ranks_m = distances_m - LEAVE_MARGIN_M * is_held
        is_kept = is_held | (distances_m <= radius_m)
        for among, most in ((~is_held, self._credit), (True, MOST_POSES)):
            if len(rivals := np.flatnonzero(is_kept & among)) > most:
                is_kept[rivals[np.argsort(ranks_m[rivals], kind="stable")[most:]]] = False
        return np.flatnonzero(is_kept)

    def _let_go(self, staying: Table) -> list[int]:
        leave: list[int] = np.delete(self._slots[:-1], staying).tolist()
        self._in_use.difference_update(leave)
        return leave

    def _admit(self, world: World, poses: Table) -> list[dict[str, Any]]:
        self._credit -= len(poses)
        names = names_of(world, poses) if len(poses) else []
        looks = poses[["kind", "length", "width"]].tolist()
        return [
            {"slot": self._new_slot(), "name": name, "kind": KINDS[kind]}
            | {"length": round(length, 2), "width": round(width, 2)}
            for name, (kind, length, width) in zip(names, looks, strict=True)
        ]

    def _new_slot(self) -> int:
        """In rotation, so that a slot rests long before it means someone else."""
        while self._next_slot in self._in_use:
            self._next_slot = (self._next_slot + 1) % _SLOTS
        slot, self._next_slot = self._next_slot, (self._next_slot + 1) % _SLOTS
        self._in_use.add(slot)
        return slot
