"""Proves, all along a run, that a restored snapshot continues exactly as the unbroken world."""

from collections.abc import Sequence

from vw.difference import first_difference
from vw.errors import DivergenceError
from vw_runtime import Order, World

_FRAMES_PER_SNAPSHOT = 7  # Prime, so that snapshots fall on every step of periodic work.


class Synctest:
    """Steps a twin beside the world, and replaces it from a new snapshot every few frames."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._renew(world.digest())

    def after_frame(self, orders: Sequence[Order]) -> None:
        self._twin.step(orders)
        digest = self._world.digest()
        self._compare(digest)
        if self._world.frame - self._restored_at >= _FRAMES_PER_SNAPSHOT:
            self._renew(digest)

    def _renew(self, digest: str) -> None:
        self._twin = self._world.fork()
        self._restored_at = self._world.frame
        self._compare(digest)

    def _compare(self, ours: str) -> None:
        if ours == self._twin.digest():
            return
        found = first_difference(self._world, self._twin)
        what = "the state is in another order"
        if found:
            what = f"{found.place} is {found.left}, but {found.right}"
        raise DivergenceError(
            self._world.frame,
            found.subsystem if found else "order",
            f"{what} after restoring frame {self._restored_at}; keep all state in declared "
            "fields, and use world.draws and world.time",
            found,
            "not_reproducible",
        )
