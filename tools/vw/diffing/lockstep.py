"""Two replays side by side, to find the frame at which they part."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from vw.difference import Difference, first_difference
from vw_runtime import World
from vw_runtime.core.codec import digest_of
from vw_runtime.core.progress import Progress

if TYPE_CHECKING:
    from vw.recording.replay import Replay

_STRIDE_FRAMES = 30  # Encoding a whole state costs many frames of simulation.


class Lockstep:
    """`start` makes the two replays, and is called again if they must be rewound."""

    def __init__(self, start: Callable[[], Sequence["Replay"]], progress: Progress) -> None:
        self._start = start
        self._progress = progress
        self.replays = start()

    def first_parting(self, suspect_frame: int, last_frame: int) -> tuple[int, Difference] | None:
        """The first frame at which the whole states differ, of which frame digests cover part."""
        parted = self._scan(suspect_frame, last_frame)
        if parted is None or 0 <= suspect_frame - parted[0] < _STRIDE_FRAMES:
            return parted
        self.replays = self._start()
        return self._scan(parted[0], parted[0]) or parted

    def _scan(self, suspect_frame: int, last_frame: int) -> tuple[int, Difference] | None:
        """Compares once a stride, and every frame of the stride that ends at the suspect."""
        left, right = self.replays
        first = left.world.frame
        for frame, _ in zip(left.steps(last_frame), right.steps(last_frame), strict=True):
            is_due = frame % _STRIDE_FRAMES == 0 or 0 <= suspect_frame - frame <= _STRIDE_FRAMES
            if is_due and (found := _difference(left.world, right.world)):
                return frame, found
            self._progress("comparing", frame - first, max(1, last_frame - first))
        return None


def _difference(left: World, right: World) -> Difference | None:
    states = left.encode_state(), right.encode_state()
    ours, theirs = (digest_of(tree | {"seed": 0}, buffers).digest() for tree, buffers in states)
    if ours == theirs:  # Far quicker than walking the trees.
        return None
    return first_difference(left, right)
