"""Proves, all along a run, that a restored snapshot continues exactly as the unbroken world."""

from collections.abc import Sequence

from vw.difference import Difference, first_difference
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
        theirs = self._twin.digest()
        if ours != theirs:
            found = first_difference(self._world, self._twin) or Difference("order", ours, theirs)
            raise DivergenceError(
                self._world.frame,
                found.subsystem,
                f"{found.path} is {found.left}, but {found.right} after restoring frame "
                f"{self._restored_at}; keep all state in declared fields, and use world.draws",
            )
