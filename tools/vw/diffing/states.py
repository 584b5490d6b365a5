"""Where the states of two recordings first differ."""

from collections.abc import Iterator

import attrs

from vw.difference import Difference, first_difference
from vw.diffing.lockstep import Lockstep
from vw.errors import DivergenceError
from vw.plugins import load_plugins, reloadable
from vw.recording.reader import Recording
from vw.recording.replay import Replay, first_to_blame, keyframe_state
from vw_runtime import HookError, InputError, Registry
from vw_runtime.core.progress import Progress


@attrs.frozen
class Parting:
    frame: int | None = None
    subsystem: str | None = None
    difference: Difference | None = None
    difference_frame: int | None = None
    note: str | None = None


def find_parting(
    left: Recording, right: Recording, registry: Registry | None, progress: Progress
) -> Parting:
    if left.hz != right.hz:
        return Parting(note="the runs have different world.hz, so their frames cannot be compared")
    frame, subsystem = _first_unlike_digests(left, right)
    last = min(left.frames, right.frames) if frame is None else frame
    start, stored = None, Parting(frame, subsystem)
    for keyframe in sorted(left.keyframe_digests().keys() & right.keyframe_digests().keys()):
        states = keyframe_state(left, keyframe), keyframe_state(right, keyframe)
        if found := first_difference(*states, subsystem):
            is_news = frame is None or keyframe < frame
            where = (keyframe, found.subsystem) if is_news else (frame, subsystem)
            stored, last = Parting(*where, found, keyframe), min(last, keyframe)
            break
        if frame is not None and keyframe >= frame:
            break
        start = keyframe
    if start is None or start == last:
        return stored
    try:
        return _resimulated(left, right, registry, range(start, last), progress) or stored
    except (InputError, HookError) as error:
        obstacle = str(error)
    except DivergenceError as error:
        obstacle = f"this code does not repeat one of the runs, from frame {error.frame} on"
    note = f"only stored digests and keyframes were compared, since {obstacle}"
    return attrs.evolve(stored, note=note)


def _resimulated(
    left: Recording, right: Recording, registry: Registry | None, span: range, progress: Progress
) -> Parting | None:
    def start() -> list[Replay]:
        return [Replay(side, _as_recorded(side, registry), span.start) for side in (left, right)]

    pair = Lockstep(start, progress)
    parted = pair.first_parting(span.stop, span.stop)
    # The values count only if these are the recorded runs, which the next keyframe settles.
    for replay in pair.replays:
        replay.check_to_keyframe(progress)
    if parted is None:
        return None
    frame, found = parted
    return Parting(frame, found.subsystem, found, frame)


def _as_recorded(recording: Recording, registry: Registry | None) -> Registry | None:
    """Of the plugins that the user loaded, only those that this run had."""
    if not (plugins := reloadable(registry)):
        return registry
    return load_plugins(*(each.location for each in plugins if each.name in recording.plugins))


def _first_unlike_digests(left: Recording, right: Recording) -> tuple[int | None, str | None]:
    for frame, (ours, theirs) in enumerate(zip(_digests(left), _digests(right), strict=False)):
        if unlike := [name for name, digest in ours.items() if theirs.get(name, digest) != digest]:
            return frame, first_to_blame(unlike)
    return None, None


def _digests(recording: Recording) -> Iterator[dict[str, int]]:
    for _, block in recording.digests(0):
        for row in block:
            yield dict(zip(recording.subsystems, row, strict=True))
