"""The poses that a client has lately been sent, and a playhead that runs smoothly behind them."""

import bisect
import collections
import functools
import itertools
import statistics
from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from vw.interpolation import Poses, interpolate
from vw.live import protocol

_KEPT_SAMPLES = 64
_DELAY_IN_GAPS = 2.0  # So that one late sample is not seen.
_CATCH_UP_PER_S = 2.0  # The share of its error that the playhead makes up in a second.
_SKIP_BEYOND_S = 1.0
_COLUMNS = (
    *("id", "name", "kind", "tier", "representation", "activity", "overlay"),
    *("x", "y", "level", "heading", "speed", "length", "width"),
)


@attrs.frozen
class Entry:
    id: int  # Slots are used again, and this is not: nobody glides into a stranger's place.
    name: str
    kind: str
    length: float
    width: float


@attrs.frozen(eq=False)
class Sample:
    sent: protocol.Poses
    roster: Mapping[int, Entry]
    words: Mapping[str, Sequence[str]]

    @functools.cached_property
    def table(self) -> Poses:
        """With the columns of `Simulation.poses`."""
        rows = self.sent.rows
        entries = [self.roster[slot] for slot in rows["slot"].tolist()]
        columns: dict[str, Poses] = {}
        for name in _COLUMNS:
            if field := attrs.fields_dict(Entry).get(name):
                columns[name] = np.array([getattr(entry, name) for entry in entries], field.type)
            elif name in self.words:
                columns[name] = worded(rows[name], self.words[name])
            else:
                columns[name] = rows[name]
        return table_of(columns)


def worded(codes: Poses, words: Sequence[str]) -> Poses:
    found: Poses = np.array([*words, "unknown"])[np.minimum(codes, len(words))]
    return found


def table_of(columns: Mapping[str, Poses]) -> Poses:
    table = np.empty(len(columns["name"]), [(n, values.dtype) for n, values in columns.items()])
    for name, values in columns.items():
        table[name] = values
    return table


class Playback:
    """`speed` is how many simulated seconds the server runs in a real one."""

    def __init__(
        self, words: Mapping[str, Sequence[str]], frame_rate: float, speed: float, first_id: int = 1
    ) -> None:
        self._words, self._frame_rate, self._speed = words, frame_rate, speed
        self.next_id = first_id
        self._roster: dict[int, Entry] = {}
        self.samples = collections.deque[Sample](maxlen=_KEPT_SAMPLES)
        self.playhead: float | None = None  # In frames.

    def note_roster(self, message: Mapping[str, Any]) -> None:
        roster = dict(self._roster)  # Older samples keep the one that they were sent under.
        for slot in message["leave"]:
            roster.pop(slot, None)
        for new in message["enter"]:
            size = new.get("length", 0.0), new.get("width", 0.0)
            roster[new["slot"]] = Entry(self.next_id, new["name"], new["kind"], *size)
            self.next_id += 1
        self._roster = roster

    def note_poses(self, sent: protocol.Poses) -> None:
        if not self._roster.keys() >= set(sent.rows["slot"].tolist()):
            raise protocol.ProtocolError("bad_frame", "a pose has a slot that no roster gave")
        if self.samples and self.samples[-1].sent.frame == sent.frame:
            self.samples.pop()  # The view changed during a pause.
        self.samples.append(Sample(sent, self._roster, self._words))

    def advance(self, elapsed_s: float) -> Poses:
        """Move the playhead, never backward or past the newest sample; give the poses there."""
        frames = [sample.sent.frame for sample in self.samples]
        gap = statistics.median([b - a for a, b in itertools.pairwise(frames[-9:])] or [0])
        wanted, frames_per_s = frames[-1] - _DELAY_IN_GAPS * gap, self._frame_rate * self._speed
        was = frames[0] if self.playhead is None else self.playhead
        head = was + elapsed_s * frames_per_s
        if self.playhead is None or wanted - head > _SKIP_BEYOND_S * frames_per_s:
            head = wanted
        head += (wanted - head) * min(1.0, _CATCH_UP_PER_S * elapsed_s)
        self.playhead = head = min(max(head, was, frames[0]), frames[-1])
        index = bisect.bisect_left(frames, head)
        if index == 0:
            return self.samples[0].table.copy()
        span = frames[index] - frames[index - 1]
        before, after = self.samples[index - 1].table, self.samples[index].table
        fraction = (head - frames[index - 1]) / span
        return interpolate(before, after, fraction, span / self._frame_rate)
