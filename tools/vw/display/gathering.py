"""From a recording to its display."""

from collections.abc import Collection

from vw.display.model import Display
from vw.recording.reader import Recording
from vw_runtime import Registry
from vw_runtime.core.progress import Progress, silently


def gather(
    recording: Recording,
    registry: Registry | None = None,
    *,
    frames: range | None = None,
    overlays: Collection[str] | None = None,
    progress: Progress = silently,
) -> Display:
    """By default all of the run. With `overlays`, only those layers, and no rows or plots."""
    return Display()
