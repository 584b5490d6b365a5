"""`vw.diff`: all that differs between two recordings."""

import os

import attrs

from vw.difference import Difference
from vw.diffing.inputs import InputChange, input_changes
from vw.diffing.states import find_parting
from vw.diffing.stories import StoryChanges, story_changes
from vw.recording.reader import Recording
from vw_runtime import Registry
from vw_runtime.core.progress import Progress, silently


@attrs.frozen
class Comparison:
    frames: tuple[int, int]  # The length of each run.
    inputs: tuple[InputChange, ...]
    frame: int | None  # The first that differs, among those that both runs have.
    time: float | None
    subsystem: str | None
    difference: Difference | None
    difference_frame: int | None  # `frame`, or a later keyframe if they could not be run again.
    note: str | None  # Why the answer is less exact than it could be.
    story: StoryChanges

    @property
    def same(self) -> bool:
        is_alike = self.frame is None and self.frames[0] == self.frames[1]
        return is_alike and not self.inputs and not self.story.first


def diff(
    left: str | os.PathLike[str],
    right: str | os.PathLike[str],
    *,
    registry: Registry | None = None,
    progress: Progress = silently,
) -> Comparison:
    """Compare two recordings. `registry` lets runs with your own types be re-simulated."""
    with Recording(left) as ours, Recording(right) as theirs:
        parting = find_parting(ours, theirs, registry, progress)
        return Comparison(
            frames=(ours.frames, theirs.frames),
            inputs=tuple(input_changes(ours, theirs)),
            time=None if parting.frame is None else parting.frame / ours.hz,
            story=story_changes(ours, theirs),
            **attrs.asdict(parting, recurse=False),
        )
