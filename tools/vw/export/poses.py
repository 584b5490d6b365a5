"""The pose track as rows, in order of time and then of id. Nothing is interpolated."""

import itertools
import math
from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from vw.export.formats import Row, Sheet
from vw.recording.filters import Filters, fits, is_pattern
from vw.recording.reader import Recording
from vw.recording.track import Block
from vw_runtime import InputError
from vw_runtime.core.errors import unknown_name
from vw_runtime.core.progress import Progress
from vw_runtime.core.vocabulary import may_be_generated

_WORDS = ("kind", "tier", "representation", "activity")
_NUMBERS = ("x", "y", "level", "heading", "speed")
_COLUMNS = ("frame", "time", "id", "name", *_WORDS, *_NUMBERS)
_ROUNDING = 1e-9


@attrs.frozen
class Sampling:
    kinds: Sequence[str] = ()
    tiers: Sequence[str] = ()
    every_s: float | None = None


def pose_sheet(
    recording: Recording, filters: Filters, sampling: Sampling, progress: Progress
) -> Sheet:
    codes = {
        column: [_code(recording, column, word) for word in words]
        for column, words in (("kind", sampling.kinds), ("tier", sampling.tiers))
        if words
    }
    for entity in filters.entities:
        _check_entity(recording, entity)
    rows = (
        row
        for block, frames in _samples(recording, filters, sampling.every_s, progress)
        for row in _rows(recording, block, frames, filters.entities, codes)
    )
    return Sheet(_COLUMNS, itertools.islice(rows, filters.limit))


def _code(recording: Recording, column: str, word: str) -> int:
    words = recording.codes[column]
    if word not in words:
        raise InputError(f"{recording.path}: --{column}: {unknown_name(column, word, words)}")
    return words.index(word)


def _check_entity(recording: Recording, entity: str) -> None:
    """The story is the quick place to look, but a prop may be in the track alone."""
    if is_pattern(entity) or may_be_generated(entity, recording.name_stems):
        return
    if recording.mentions(entity):
        return
    known: set[str] = set()
    for block in recording.track(0, recording.frames):
        known.update(block.names.values())
        if entity in known:
            return
    raise InputError(f"{recording.path}: --entity: {unknown_name('entity', entity, known)}")


def _samples(
    recording: Recording, filters: Filters, every_s: float | None, progress: Progress
) -> Iterator[tuple[Block, list[int]]]:
    """With `every_s`, the first sample at or after each multiple of it, counted from time 0."""
    hz, end_s = recording.hz, recording.seconds
    from_s = filters.from_s or 0.0
    to_s = end_s if filters.to_s is None else min(filters.to_s, end_s)
    if from_s > to_s:
        return
    first, last = math.floor(from_s * hz), math.ceil(to_s * hz)
    step_s = max(every_s or 0.0, 1 / hz)
    taken = math.ceil(from_s / step_s - _ROUNDING) - 1
    for block in recording.track(first, last):
        frames = []
        for frame in block.frames:
            steps = math.floor(frame / hz / step_s + _ROUNDING)
            if from_s <= frame / hz <= to_s and steps > taken:
                frames.append(frame)
                taken = steps
        yield block, frames
        progress("exporting", min(block.frames[-1], last) - first, last - first)


def _rows(
    recording: Recording,
    block: Block,
    frames: Sequence[int],
    entities: Sequence[str],
    codes: dict[str, list[int]],
) -> Iterator[Row]:
    table = block.rows
    for column, wanted in codes.items():
        table = table[np.isin(table[column], wanted)]
    if entities:
        ids = [key for key, name in block.names.items() if fits(name, entities)]
        table = table[np.isin(table["id"], ids)]
    for frame in frames:
        sample = table[table["frame"] == frame]
        ids = sample["id"].tolist()
        words = [[recording.codes[c][code] for code in sample[c].tolist()] for c in _WORDS]
        numbers = [sample[column].tolist() for column in _NUMBERS]
        when = (frame, frame / recording.hz)
        for values in zip(ids, [block.names[key] for key in ids], *words, *numbers, strict=True):
            yield dict(zip(_COLUMNS, when + values, strict=True))
