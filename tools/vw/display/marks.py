"""Shapes from records."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from vw.display.gaps import filled
from vw.display.model import Shown
from vw.recording.reader import Recording
from vw.recording.track import Block
from vw.story import place_of
from vw_runtime import InputError, Record, Shape
from vw_runtime.core.display import Mark
from vw_runtime.core.errors import unknown_name
from vw_runtime.core.records import Query

_Point = tuple[float, float]
_SEARCH_S = 3  # More than the time between samples of the far tier.


class Marker:
    def __init__(self, recording: Recording, frames: range) -> None:
        self._recording, self._frames = recording, frames
        self._causes: dict[int, _Point | None] = {}
        self._tracks: dict[str, list[np.ndarray]] = {}
        self._tracked = range(0)

    def shapes(self, mark: Mark, traces: Iterable[Record]) -> Iterator[Shown]:
        recording, first, last = self._recording, self._frames[0], self._frames[-1]
        if mark.event not in recording.events:
            raise InputError(unknown_name("event", mark.event, recording.events))
        stays = max(1, round(mark.stays_s * recording.hz))
        since_s, until_s = (first - stays) / recording.hz, last / recording.hz
        query = Query(mark.event, from_time=since_s, to_time=until_s)
        is_traced = mark.event in recording.trace_only
        for record in filter(query.matches, traces) if is_traced else recording.story(query):
            ends = record.frame + stays - 1
            if ends >= first and record.fits(mark.where) and (shape := self._of(mark, record)):
                yield Shown(max(record.frame, first), min(ends, last), shape)

    def _of(self, mark: Mark, record: Record) -> Shape | None:
        if mark.form != "line":
            return spot_of(mark, record, self._recording.tuning)
        end = place_of(record) or self._place_of_entity(record)
        return line_of(mark, record, self._place_of_cause(record), end)

    def _place_of_cause(self, record: Record) -> _Point | None:
        if record.cause is None:
            return None
        if record.cause not in self._causes:
            cause = next(self._recording.story(Query(id=record.cause)), None)
            self._causes[record.cause] = place_of(cause) if cause else None
        return self._causes[record.cause]

    def _place_of_entity(self, record: Record) -> _Point | None:
        if record.frame not in self._tracked:
            reach = _SEARCH_S * self._recording.hz
            self._tracked, self._tracks = range(record.frame, record.frame + 4 * reach), {}
            for block in self._recording.track(record.frame - reach, self._tracked.stop + reach):
                self._take_in(block)
        if not (pieces := self._tracks.get(record.entity or "")):
            return None
        rows = np.concatenate(pieces)
        x, y = (float(np.interp(record.frame, rows["frame"], rows[axis])) for axis in "xy")
        return round(x, 2), round(y, 2)

    def _take_in(self, block: Block) -> None:
        for rows in np.split(block.rows, np.flatnonzero(np.diff(block.rows["id"])) + 1):
            if len(rows):
                self._tracks.setdefault(block.names[int(rows["id"][0])], []).append(rows)


def line_of(mark: Mark, record: Record, start: _Point | None, end: _Point | None) -> Shape | None:
    style, label = mark.by_reason.get(record.reason or "", mark.style), filled(mark.label, record)
    return Shape("line", style, (start, end), label=label) if start and end else None


def spot_of(mark: Mark, record: Record, tuning: Mapping[str, Any]) -> Shape | None:
    """For a mark of any form but a line."""
    style, label = mark.by_reason.get(record.reason or "", mark.style), filled(mark.label, record)
    if (place := place_of(record)) is None and record.entity is None:
        return None
    factors = [_factor(factor, record, tuning) for factor in mark.radius]
    radius_m = round(math.prod(factors), 2) if factors else 0.0
    follows = None if place else record.entity
    return Shape(mark.form, style, (place or (0.0, 0.0),), radius_m, label=label, follows=follows)


def _factor(factor: float | str, record: Record, tuning: Mapping[str, Any]) -> float:
    if not isinstance(factor, str):
        return factor
    name = filled(factor, record)
    if name not in record.fields and name not in tuning:
        raise InputError(unknown_name("field or tuning key", name, [*record.fields, *tuning]))
    return float(record.fields.get(name, tuning.get(name)))
