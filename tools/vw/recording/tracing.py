"""Recovering a recording's trace records, by simulating again from the nearest keyframe."""

from collections.abc import Iterator

from vw.recording.reader import Recording
from vw.recording.replay import Replay
from vw_runtime import Record, Registry
from vw_runtime.core.progress import Progress, silently
from vw_runtime.core.records import Query


def traced(
    recording: Recording, query: Query, registry: Registry | None, progress: Progress = silently
) -> Iterator[Record]:
    """The matching story and trace records. The query's entity, if it has one, is watched."""
    from_time, hz = query.from_time or 0.0, recording.hz
    to_time = recording.seconds if query.to_time is None else min(query.to_time, recording.seconds)
    start = max((f for f in recording.keyframe_digests() if f / hz < from_time), default=0)
    total = max(1, round(to_time * hz) - start)
    replay = Replay(recording, registry, keyframe=start, trace=from_time <= 0)
    world = replay.world
    world.journal.watched = query.entity
    for records in replay.frames():
        yield from filter(query.matches, records)
        progress("tracing", min(world.frame - start, total), total)
        if world.time >= to_time:
            return
        world.journal.tracing = (world.frame + 1) / hz >= from_time
