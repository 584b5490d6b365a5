"""The one codec behind snapshots, forks and digests.

State becomes a JSON tree and a list of raw array buffers. Encoding follows each value's own type,
never an annotation, so a subclass stays a subclass and `1` never comes back as `1.0`. Whatever
could not come back exactly is refused: unregistered types, undeclared attributes, and mutable
objects that are held twice. Decoding builds registered types only, and runs none of their code.
"""

import enum
import functools
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

import attrs
import numpy as np
import numpy.typing as npt
import orjson
import xxhash

from vw_runtime.core.errors import InputError, StateError
from vw_runtime.core.handles import Handle
from vw_runtime.core.registry import Registry

TAG = "$"
DERIVED = "derived"  # The metadata key of a field that is not stored.
# JSON writers spell larger numbers in different ways, or cannot hold them at all.
_PLAIN_FLOAT_LIMIT = 1e15
_PLAIN_INT_LIMIT = 1 << 63

Buffer = bytes | memoryview


def derived(factory: Callable[[], Any] = lambda: None) -> Any:
    """A field that is no state: a cache that snapshots skip and its owner rebuilds."""
    return attrs.field(factory=factory, init=False, repr=False, metadata={DERIVED: True})


@functools.cache
def stored_fields(cls: type) -> tuple[str, ...]:
    return tuple(field.name for field in attrs.fields(cls) if DERIVED not in field.metadata)


class _UnstorableError(Exception):
    """Collects the path to the offending value as it unwinds."""

    def __init__(self, problem: str) -> None:
        self.problem = problem
        self.path = ""


class Encoder:
    """Encodes the parts of one state. `buffers` are views: use them before the state changes."""

    def __init__(self, registry: Registry, token: object) -> None:
        self.buffers: list[Buffer] = []
        self._registry = registry
        self._token = token
        self._mutables_seen: dict[int, object] = {}
        self._views_seen: dict[int, list[npt.NDArray[Any]]] = {}

    def encode(self, value: object, owner: str) -> Any:
        try:
            return self._any(value)
        except _UnstorableError as error:
            raise StateError(f"cannot store {owner}{error.path}: {error.problem}") from None
        except RecursionError:
            raise StateError(f"cannot store {owner}: it is nested too deeply") from None

    def _any(self, value: Any) -> Any:
        cls = type(value)
        if cls is float:
            return value if abs(value) < _PLAIN_FLOAT_LIMIT else {TAG: "float", "v": value.hex()}
        if cls is int:
            return value if abs(value) < _PLAIN_INT_LIMIT else {TAG: "int", "v": hex(value)}
        if cls is str or cls is bool or value is None:
            return value
        if cls is Handle:
            return {TAG: "handle" if value.token is self._token else "stale", "v": value.serial}
        tag = self._registry.tag_of(cls)
        if tag is None:
            return self._builtin(value)
        if isinstance(value, enum.Flag):
            return {TAG: tag, "v": [member.name for member in value]}
        if isinstance(value, enum.Enum):
            return {TAG: tag, "v": value.name}
        return self._fields(value, tag)

    def _builtin(self, value: Any) -> Any:
        cls = type(value)
        if cls is tuple:
            return {TAG: "tuple", "v": self._items(value)}
        if cls is bytes:
            # Inline, because buffers are numbered as they are met, and a set has no order.
            return {TAG: "bytes", "v": value.hex()}
        if cls is frozenset:
            return {TAG: "frozenset", "v": sorted(self._items(value), key=orjson.dumps)}
        if cls in (np.float64, np.int64, np.bool_):
            return self._any(value.item())
        self._claim(value)
        if cls is list:
            return self._items(value)
        if cls is dict:
            return {TAG: "dict", "k": self._items(value), "v": self._items(value.values())}
        if cls is deque:
            return {TAG: "deque", "v": self._items(value), "limit": value.maxlen}
        if cls is set:
            return {TAG: "set", "v": sorted(self._items(value), key=orjson.dumps)}
        if cls is np.ndarray and not value.dtype.hasobject:
            return self._array(value)
        if attrs.has(cls) or isinstance(value, enum.Enum):
            raise _UnstorableError(
                f"{cls.__name__} is not registered; call registry.add({cls.__name__})"
            )
        raise _UnstorableError(
            f"a {cls.__name__} is no state; use numbers, text, handles, lists, dicts, arrays "
            "and registered attrs classes or enums"
        )

    def _array(self, array: npt.NDArray[Any]) -> dict[str, Any]:
        owner = array.base if isinstance(array.base, np.ndarray) else array
        views = self._views_seen.setdefault(id(owner), [])
        if views and any(np.shares_memory(array, view) for view in views):
            raise _UnstorableError(
                "this array shares memory with another, and would be restored apart from it; "
                "copy it, or make it a `derived` field"
            )
        views.append(array)
        layout = _describe(_shared(array.dtype))
        self.buffers.append(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
        return {TAG: "array", "dtype": layout, "shape": array.shape, "v": len(self.buffers) - 1}

    def _fields(self, value: Any, tag: str) -> dict[str, Any]:
        cls: Any = type(value)
        # Only what is hashable by value is frozen, and so safe to share.
        if cls.__hash__ is None or cls.__eq__ is object.__eq__:
            self._claim(value)
        for name in getattr(value, "__dict__", ()):
            if name not in attrs.fields_dict(cls):
                raise _UnstorableError(f"{cls.__name__}.{name} is not declared as an attrs field")
        tree: dict[str, Any] = {TAG: tag}
        for name in stored_fields(cls):
            try:
                tree[name] = self._any(getattr(value, name))
            except _UnstorableError as error:
                error.path = f".{name}{error.path}"
                raise
            except AttributeError:
                raise _UnstorableError(f"{cls.__name__}.{name} was never given a value") from None
        return tree

    def _items(self, values: Any) -> list[Any]:
        tree: list[Any] = []
        try:
            for value in values:
                tree.append(value if type(value) is str else self._any(value))
        except _UnstorableError as error:
            error.path = f"[{len(tree)}]{error.path}"
            raise
        return tree

    def _claim(self, value: object) -> None:
        if id(value) in self._mutables_seen:
            raise _UnstorableError(
                f"this {type(value).__name__} is held in two places, and would be restored as two; "
                "copy it, or hold a handle to its owner"
            )
        self._mutables_seen[id(value)] = value


@functools.cache
def _shared(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """One for all worlds: given a dtype that is merely equal, a kernel compares every field."""
    return dtype


@functools.cache
def _describe(dtype: np.dtype[Any]) -> Any:
    if dtype.names and any(not field[0] for field in dtype.descr):
        raise _UnstorableError(
            "this array has gaps between its fields, whose bytes are arbitrary; "
            "leave `align` off, and select fields one at a time"
        )
    return np.lib.format.dtype_to_descr(dtype)


class Decoder:
    def __init__(self, registry: Registry, token: object, buffers: Sequence[Buffer]) -> None:
        self._registry = registry
        self._token = token
        self._buffers = buffers

    def decode(self, tree: Any) -> Any:
        if type(tree) is list:
            return [self.decode(item) for item in tree]
        if type(tree) is not dict:
            return tree
        tag = tree[TAG]
        return self._registered(tag, tree) if "." in tag else self._builtin(tag, tree)

    def _builtin(self, tag: str, tree: dict[str, Any]) -> Any:
        value = self.decode(tree["v"])
        match tag:
            case "handle":
                return Handle(value, self._token)
            case "stale":
                return Handle(value)
            case "tuple":
                return tuple(value)
            case "dict":
                return dict(zip(self.decode(tree["k"]), value, strict=True))
            case "float":
                return float.fromhex(value)
            case "int":
                return int(value, 16)
            case "bytes":
                return bytes.fromhex(value)
            case "deque":
                return deque(value, tree["limit"])
            case "set":
                return set(value)
            case "frozenset":
                return frozenset(value)
            case "array":
                dtype = _shared(np.lib.format.descr_to_dtype(tree["dtype"]))
                return np.frombuffer(self._buffers[value], dtype).reshape(tree["shape"]).copy()
        raise InputError(f"it holds a value of the unknown form {tag!r}")

    def _registered(self, tag: str, tree: dict[str, Any]) -> Any:
        category, _, name = tag.partition(".")
        cls = self._registry.all(category).get(name)
        if not isinstance(cls, type):
            raise InputError(f"it needs the {category} {name!r}; register that type first")
        if issubclass(cls, enum.Flag):
            return functools.reduce(lambda flags, member: flags | cls[member], tree["v"], cls(0))
        if issubclass(cls, enum.Enum):
            return cls[tree["v"]]
        return self._instance(cls, tree)

    def _instance(self, cls: type, tree: dict[str, Any]) -> Any:
        instance: Any = object.__new__(cls)
        fields = attrs.fields_dict(cls)
        for name in tree:
            if name != TAG and name not in fields:
                raise InputError(f"it holds {cls.__name__}.{name}, a field that the class lacks")
        for name, field in fields.items():
            value = self.decode(tree[name]) if name in tree else _default(cls, field, instance)
            object.__setattr__(instance, name, value)
        return instance


def _default(cls: type, field: "attrs.Attribute[Any]", instance: object) -> Any:
    """Derived fields, and fields added since the state was stored, start from their defaults."""
    default: Any = field.default
    if default is attrs.NOTHING:
        raise InputError(f"it lacks {cls.__name__}.{field.name}; give that field a default")
    if not hasattr(default, "takes_self"):
        return default
    return default.factory(instance) if default.takes_self else default.factory()


def digest_of(tree: Any, buffers: Sequence[Buffer]) -> xxhash.xxh3_128:
    digest = xxhash.xxh3_128(orjson.dumps(tree))
    for buffer in buffers:
        digest.update(buffer)
    return digest
