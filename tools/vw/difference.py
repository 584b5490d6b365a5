"""The first value that differs between two states, and whose it is.

States are compared as the codec's trees, so none of their types need be registered.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs
import numpy as np
import orjson

from vw_runtime import World
from vw_runtime.core.codec import TAG, Buffer
from vw_runtime.core.packing import unpack
from vw_runtime.core.state import SNAPSHOT_KIND, SNAPSHOT_VERSION

Encoded = tuple[dict[str, Any], Sequence[Buffer]]

_MOST_QUOTED = 80
_ABSENT = "absent"
# These follow from the rest, and would only say that something differs.
_BOOKKEEPING = ("retired", "buckets", "name_counts", "last_serial", "story")


@attrs.frozen
class Difference:
    subsystem: str  # A system's name, `entities`, or a part of the world's bookkeeping.
    entity: str | None  # Whose value it is, if anyone's.
    type: str | None  # The registered name of the innermost class that holds it.
    field: str  # The way to it from the entity, or else from the subsystem.
    left: str
    right: str

    @property
    def place(self) -> str:
        """Such as `rex.barks (type dog)`."""
        path = ".".join(filter(None, (self.entity or self.subsystem, self.field)))
        return path.replace(".[", "[") + (f" (type {self.type})" if self.type else "")


def stored_state(snapshot: bytes, source: str) -> Encoded:
    return unpack(snapshot, SNAPSHOT_KIND, SNAPSHOT_VERSION, source)


def first_difference(
    left: World | Encoded, right: World | Encoded, suspect: str | None = None
) -> Difference | None:
    """Looks in the `suspect` subsystem first. Inputs (seed, tuning, which systems) are left out."""
    (ours, our_buffers), (theirs, their_buffers) = (
        side.encode_state() if isinstance(side, World) else side for side in (left, right)
    )
    bodies = ours["systems"].get("bodies", {}).get("names", [])
    props = _prop_names(left) or _prop_names(right)
    row_names = {"bodies.table": bodies, "steering.walkers": bodies, "props.rows": props}
    row_names["ownership.leases"] = bodies
    names = frozenset(filter(None, [*bodies, *props, *ours["entities"]]))
    walker = _Walker(our_buffers, their_buffers, row_names, names)
    systems = [name for name in ours["systems"] if name in theirs["systems"]]
    parts = {
        "entities": walker.entities(ours["entities"], theirs["entities"]),
        **{n: walker.system(ours["systems"][n], theirs["systems"][n], n) for n in systems},
        **{key: walker.values(ours.get(key), theirs.get(key), _At(key)) for key in _BOOKKEEPING},
    }
    if suspect in _BOOKKEEPING:
        suspect = None
    in_order = sorted(parts, key=lambda name: name != suspect)
    return next((found for name in in_order for found in parts[name]), None)


def _prop_names(side: World | Encoded) -> list[str]:
    """By row. They come from the city, so a stored state has none."""
    if not isinstance(side, World) or "props" not in side.registry.all("system"):
        return []
    from vw_runtime.entities.props import Props  # It loads numba, which reading a file need not.

    props = side.get(Props)
    return [props.names[site] for site in props.rows["site"][: props.count]]


@attrs.frozen
class _At:
    subsystem: str
    entity: str | None = None
    type: str | None = None
    field: str = ""

    def then(self, step: str) -> "_At":
        return _At(self.subsystem, self.entity, self.type, self.field + step)

    def differs(self, left: object, right: object) -> Difference:
        values = str(left)[:_MOST_QUOTED], str(right)[:_MOST_QUOTED]
        return Difference(self.subsystem, self.entity, self.type, self.field.lstrip("."), *values)

    def only_one(self, is_left: bool) -> Difference:
        return self.differs(*(("present", _ABSENT) if is_left else (_ABSENT, "present")))


@attrs.frozen
class _Walker:
    left_buffers: Sequence[Buffer]
    right_buffers: Sequence[Buffer]
    row_names: Mapping[str, Sequence[str]]  # Whose each row is, by the table's path.
    names: frozenset[str]

    def entities(self, left: dict[str, Any], right: dict[str, Any]) -> Iterator[Difference]:
        for name in left | right:
            if name in left and name in right:
                yield from self.values(left[name], right[name], _At("entities", name))
            else:
                yield _At("entities", name).only_one(name in left)

    def system(self, left: Any, right: Any, name: str) -> Iterator[Difference]:
        if name == "bodies":  # Rows are comparable only while the same people have them.
            ours, theirs = dict.fromkeys(left["names"]), dict.fromkeys(right["names"])
            for person in ours | theirs:
                if person and (person in ours) != (person in theirs):
                    yield _At(name, person).only_one(person in ours)
            yield from self.values(left["names"], right["names"], _At(name, field="names"))
        yield from self.values(left, right, _At(name))

    def values(self, left: Any, right: Any, at: _At) -> Iterator[Difference]:
        if isinstance(left, dict) and isinstance(right, dict) and left.get(TAG) == right.get(TAG):
            yield from self._tables(left, right, at)
        elif isinstance(left, list) and isinstance(right, list):
            for index, (ours, theirs) in enumerate(zip(left, right, strict=False)):
                yield from self.values(ours, theirs, at.then(f"[{index}]"))
            yield from self.values(len(left), len(right), at.then(".length"))
        # Compared as text, since `1 == 1.0` and `0.0 == -0.0` but their digests differ.
        elif _text(left) != _text(right):
            yield at.differs(_text(left), _text(right))

    def _tables(self, left: dict[str, Any], right: dict[str, Any], at: _At) -> Iterator[Difference]:
        tag = left.get(TAG, "")
        if tag == "array":
            yield from self._arrays(left, right, at)
            return
        if tag == "dict":
            yield from self._dicts(left, right, at)
            return
        category, _, name = tag.partition(".")
        if name and category != "system":
            at = attrs.evolve(at, type=name)
        for key in left | right:
            inner = at if key == "v" else at.then(f".{key}")
            if key in left and key in right:
                yield from self.values(left[key], right[key], inner)
            else:
                yield inner.only_one(key in left)

    def _dicts(self, left: dict[str, Any], right: dict[str, Any], at: _At) -> Iterator[Difference]:
        ours, theirs = (dict(zip(map(_key, t["k"]), t["v"], strict=True)) for t in (left, right))
        for key, plain in zip([*ours, *theirs], left["k"] + right["k"], strict=True):
            is_name = at.entity is None and isinstance(plain, str) and plain in self.names
            inner = attrs.evolve(at, entity=plain) if is_name else at.then(f"[{key}]")
            if key in ours and key in theirs:
                yield from self.values(ours[key], theirs[key], inner)
            else:
                yield inner.only_one(key in ours)
        yield from self.values(left["k"], right["k"], at.then(".keys"))

    def _arrays(self, left: dict[str, Any], right: dict[str, Any], at: _At) -> Iterator[Difference]:
        for key in ("dtype", "shape"):
            if _text(left[key]) != _text(right[key]):
                yield at.then(f".{key}").differs(_text(left[key]), _text(right[key]))
                return
        buffers = self.left_buffers[left["v"]], self.right_buffers[right["v"]]
        unequal = np.flatnonzero(np.not_equal(*(np.frombuffer(b, np.uint8) for b in buffers)))
        if not len(unequal):
            return
        dtype = np.lib.format.descr_to_dtype(left["dtype"])
        index = int(unequal[0]) // dtype.itemsize
        ours, theirs = (np.frombuffer(buffer, dtype)[index] for buffer in buffers)
        owners = self.row_names.get(at.subsystem + at.field, ())
        is_other_prop = "site" in (dtype.names or ()) and ours["site"] != theirs["site"]
        if index < len(owners) and owners[index] and not is_other_prop:
            at = _At(at.subsystem, owners[index])
        else:
            at = at.then(f"[{', '.join(map(str, np.unravel_index(index, left['shape'])))}]")
        for name in dtype.names or ():
            if ours[name].tobytes() != theirs[name].tobytes():
                yield at.then(f".{name}").differs(ours[name], theirs[name])
        yield at.differs(ours, theirs)


def _text(value: Any) -> str:
    return orjson.dumps(value).decode()


def _key(key: Any) -> str:
    return repr(key) if isinstance(key, str) else _text(key)
