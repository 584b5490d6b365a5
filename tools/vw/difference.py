"""The first value that differs between two worlds, with the path that leads to it."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
import orjson

from vw_runtime import World
from vw_runtime.core.codec import TAG, Buffer

_MOST_QUOTED = 80


@attrs.frozen
class Difference:
    path: str  # Such as `systems.bodies.rows[12].x`.
    left: str
    right: str

    @property
    def subsystem(self) -> str:
        first, _, rest = self.path.partition(".")
        return (rest.partition(".")[0] if first == "systems" else first).partition("[")[0]


def first_difference(left: World, right: World) -> Difference | None:
    (ours, our_buffers), (theirs, their_buffers) = left.encode_state(), right.encode_state()
    walker = _Walker(our_buffers, their_buffers)
    # The story's digest comes last: it would only say that something differs.
    for key in sorted(ours, key=lambda key: key == "story"):
        if found := walker.compare(ours[key], theirs[key], key):
            return found
    return None


@attrs.frozen
class _Walker:
    left_buffers: Sequence[Buffer]
    right_buffers: Sequence[Buffer]

    def compare(self, left: Any, right: Any, path: str) -> Difference | None:
        if isinstance(left, dict) and isinstance(right, dict) and left.get(TAG) == right.get(TAG):
            return self._tables(left, right, path)
        if isinstance(left, list) and isinstance(right, list):
            for index, pair in enumerate(zip(left, right, strict=False)):
                if found := self.compare(pair[0], pair[1], f"{path}[{index}]"):
                    return found
            return _unless_same(f"{path}.length", len(left), len(right))
        return _unless_same(path, left, right)

    def _tables(self, left: dict[str, Any], right: dict[str, Any], path: str) -> Difference | None:
        match left.get(TAG):
            case "array":
                return self._arrays(left, right, path)
            case "dict" if left["k"] == right["k"]:
                pairs = zip(left["k"], left["v"], right["v"], strict=True)
                parts = [(ours, theirs, f"{path}[{key!r}]") for key, ours, theirs in pairs]
            case _:
                names = {"v": "", "k": ".keys"}
                parts = [
                    (left.get(key), right.get(key), path + names.get(key, f".{key}"))
                    for key in left | right
                ]
        return next(filter(None, (self.compare(*part) for part in parts)), None)

    def _arrays(self, left: dict[str, Any], right: dict[str, Any], path: str) -> Difference | None:
        for key in ("dtype", "shape"):
            if found := _unless_same(f"{path}.{key}", left[key], right[key]):
                return found
        buffers = self.left_buffers[left["v"]], self.right_buffers[right["v"]]
        unequal = np.flatnonzero(np.not_equal(*(np.frombuffer(b, np.uint8) for b in buffers)))
        if not len(unequal):
            return None
        dtype = np.lib.format.descr_to_dtype(left["dtype"])
        index = int(unequal[0]) // dtype.itemsize
        ours, theirs = (np.frombuffer(buffer, dtype)[index] for buffer in buffers)
        path += f"[{', '.join(map(str, np.unravel_index(index, left['shape'])))}]"
        for name in dtype.names or ():
            if ours[name].tobytes() != theirs[name].tobytes():
                return Difference(f"{path}.{name}", str(ours[name]), str(theirs[name]))
        return Difference(path, str(ours), str(theirs))


def _unless_same(path: str, left: Any, right: Any) -> Difference | None:
    """Compared as text, since `1 == 1.0` and `0.0 == -0.0` but their digests differ."""
    ours, theirs = orjson.dumps(left).decode(), orjson.dumps(right).decode()
    return None if ours == theirs else Difference(path, ours[:_MOST_QUOTED], theirs[:_MOST_QUOTED])
