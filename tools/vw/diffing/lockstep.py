"""Two replays side by side, compared whole after every frame."""

from typing import TYPE_CHECKING

from vw.difference import Difference, first_difference
from vw_runtime import World
from vw_runtime.core.codec import digest_of
from vw_runtime.core.progress import Progress

if TYPE_CHECKING:
    from vw.recording.replay import Replay


def first_parting(
    left: "Replay", right: "Replay", last_frame: int, progress: Progress
) -> tuple[int, Difference] | None:
    """The first frame at which the states differ. Frame digests cover only part of the state."""
    first = left.world.frame
    for frame, _ in zip(left.steps(last_frame), right.steps(last_frame), strict=True):
        if found := _difference(left.world, right.world):
            return frame, found
        progress("comparing", frame - first, max(1, last_frame - first))
    return None


def _difference(left: World, right: World) -> Difference | None:
    states = left.encode_state(), right.encode_state()
    ours, theirs = (digest_of(tree | {"seed": 0}, buffers).digest() for tree, buffers in states)
    if ours == theirs:  # Far quicker than walking the trees.
        return None
    return first_difference(*states)
