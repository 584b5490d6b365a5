"""The cheap digests that every recorded frame gets."""

import functools
import operator
from collections import deque
from collections.abc import Callable, Iterable
from itertools import repeat
from typing import Any

import attrs
import numpy as np
import numpy.typing as npt
import orjson
import xxhash

from vw_runtime.core.codec import stored_fields
from vw_runtime.core.entity import System
from vw_runtime.core.handles import Handle


def quick_digests(values: Iterable[object]) -> list[int]:
    """Raises `TypeError` if a value holds something that only the codec can judge."""
    texts = map(orjson.dumps, values, repeat(_plainer), repeat(orjson.OPT_NON_STR_KEYS))
    try:
        return list(map(xxhash.xxh3_64_intdigest, texts))
    except TypeError as error:
        if error.__cause__ is not None and not isinstance(error.__cause__, Exception):
            raise error.__cause__ from None  # orjson wraps even a Ctrl-C in `_plainer`.
        raise


class SystemDigests:
    """`quick_digests` of each system's fingerprint, with no work for those that hold nothing."""

    def __init__(self, systems: Iterable[System]) -> None:
        self._row: list[int] = []
        self._places: list[int] = []
        self._readers: list[Callable[[], object]] = []
        for place, system in enumerate(systems):
            cls: Any = type(system)
            if cls.fingerprint is not System.fingerprint:
                self._readers.append(system.fingerprint)
            elif stored_fields(cls):
                self._readers.append(functools.partial(_simplifier(cls), system))
            else:
                self._row += quick_digests([system])
                continue
            self._row.append(0)
            self._places.append(place)

    def now(self) -> list[int]:
        row = self._row.copy()
        digests = quick_digests([read() for read in self._readers])
        for place, digest in zip(self._places, digests, strict=True):
            row[place] = digest
        return row


def _plainer(value: Any) -> Any:
    cls: Any = type(value)
    return _simplifier(cls)(value)


@functools.cache
def _simplifier(cls: Any) -> Callable[[Any], Any]:
    if cls is np.ndarray:
        return _of_array
    if cls is Handle:
        return operator.attrgetter("serial")
    if cls is deque:
        return list
    if cls in (np.float64, np.int64, np.bool_):
        return operator.methodcaller("item")
    if attrs.has(cls):
        fields = stored_fields(cls)
        return operator.attrgetter(*fields) if fields else bool
    raise TypeError(cls)


def _of_array(array: npt.NDArray[Any]) -> int:
    if array.dtype.hasobject:
        raise TypeError(array.dtype)
    return xxhash.xxh3_64_intdigest(array.tobytes())
