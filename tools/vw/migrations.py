"""Bringing a stored snapshot up to date with this code, before it is restored.

The codec already gives new fields their defaults and starts new systems fresh. Here tables gain
their new columns, and tuning keys that have gone are dropped. Anything else, such as a renamed
field, needs an entry in `MIGRATIONS`.
"""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import attrs
import numpy as np

from vw.version import SIMULATION_VERSION
from vw_runtime import InputError, Registry
from vw_runtime.city.model import Table
from vw_runtime.core.codec import TAG, Buffer
from vw_runtime.core.packing import pack, unpack
from vw_runtime.core.state import SNAPSHOT_KIND, SNAPSHOT_VERSION
from vw_runtime.core.tuning import Tuning


@attrs.frozen
class Stored:
    """A snapshot's parts as JSON trees, to be changed in place.

    A `tag` is a type's category and registered name, such as `system.bodies`. A new name of
    `None` drops the thing.
    """

    run: dict[str, Any]  # The slice, its progress and the newest story.
    world: dict[str, Any]  # As `World.encode_state` gave it, with the tuning.
    buffers: list[Buffer]  # The world's arrays.

    def rename_key(self, old: str, new: str | None) -> None:
        for table in self.tuning_tables():
            _rename(table, old, new)

    def rename_type(self, old: str, new: str) -> None:
        for node in self.instances(old):
            node[TAG] = new
        if old.startswith("system."):
            _rename(self.world["systems"], old.partition(".")[2], new.partition(".")[2])

    def drop_system(self, name: str) -> None:
        _rename(self.world["systems"], name, None)

    def rename_field(self, tag: str, old: str, new: str | None) -> None:
        for node in self.instances(tag):
            _rename(node, old, new)

    def rename_column(self, tag: str, field: str, old: str, new: str | None) -> None:
        from numpy.lib.recfunctions import drop_fields, rename_fields  # Slow, and rarely needed.

        for node in self.instances(tag):
            table = self.table(node[field])
            kept = drop_fields(table, old, usemask=False) if new is None else table
            self.replace_table(node[field], rename_fields(kept, {old: new or old}))

    def tuning_tables(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The world's values, and the slice's overrides."""
        return self.world["tuning"], self.run["slice"].get("tuning", {})

    def instances(self, tag: str) -> list[dict[str, Any]]:
        return [node for node in _typed_nodes(self.world) if node[TAG] == tag]

    def table(self, array: dict[str, Any]) -> Table:
        return np.frombuffer(self.buffers[array["v"]], np.lib.format.descr_to_dtype(array["dtype"]))

    def replace_table(self, array: dict[str, Any], table: Table) -> None:
        array["dtype"] = np.lib.format.dtype_to_descr(table.dtype)
        self.buffers[array["v"]] = table.tobytes()


def _rename(named: dict[str, Any], old: str, new: str | None) -> None:
    if old in named:
        value = named.pop(old)
        if new is not None:
            named[new] = value


MIGRATIONS: dict[int, Callable[[Stored], None]] = {}
"""For a simulation version, what turns its state into that of the next."""


def migrate(run: dict[str, Any], world_bytes: bytes, registry: Registry) -> bytes:
    """The world snapshot as this code would have stored it. `run` is changed in place."""
    version = run["simulation"]
    if version > SIMULATION_VERSION:
        raise InputError(
            f"restore: this snapshot is of simulation version {version}, and this vw-runtime "
            f"runs version {SIMULATION_VERSION}; upgrade vw-runtime"
        )
    stored = Stored(run, *unpack(world_bytes, SNAPSHOT_KIND, SNAPSHOT_VERSION, "restore"))
    for step in range(version, SIMULATION_VERSION):
        if step in MIGRATIONS:
            MIGRATIONS[step](stored)
    if version < SIMULATION_VERSION:  # Within a version, an unknown key means a missing plugin.
        _drop_unknown_tuning(stored, Tuning(registry))
    for node in _typed_nodes(stored.world):
        _widen_tables(node, stored, registry)
    return pack(SNAPSHOT_KIND, SNAPSHOT_VERSION, stored.world, stored.buffers)


def _drop_unknown_tuning(stored: Stored, known: Tuning) -> None:
    tables = stored.tuning_tables()
    unknown = sorted({key for table in tables for key in table} - set(known))
    for key in unknown:
        stored.rename_key(key, None)
    if unknown:
        warnings.warn(
            f"this snapshot of simulation version {stored.run['simulation']} has tuning keys that "
            f"no longer exist, which were dropped: {', '.join(unknown)}",
            stacklevel=4,
        )


def _typed_nodes(tree: Any) -> Iterator[dict[str, Any]]:
    """Every stored instance of a registered class."""
    waiting = [tree]
    while waiting:
        node = waiting.pop()
        if isinstance(node, dict):
            if isinstance(node.get(TAG), str) and "." in node[TAG]:
                yield node
            waiting.extend(node.values())
        elif isinstance(node, list):
            waiting.extend(node)


def _widen_tables(node: dict[str, Any], stored: Stored, registry: Registry) -> None:
    """A field's default shows its table's columns today, and its first row their defaults."""
    category, _, name = node[TAG].partition(".")
    cls = registry.all(category).get(name)
    if not (isinstance(cls, type) and attrs.has(cls)):
        return
    for field in attrs.fields(cls):
        array: Any = node.get(field.name)
        is_array = isinstance(array, dict) and array[TAG] == "array"
        if not is_array or getattr(field.default, "takes_self", True):
            continue
        fresh, dtype = field.default.factory(), np.lib.format.descr_to_dtype(array["dtype"])
        columns = fresh.dtype.names if isinstance(fresh, np.ndarray) else None
        if not (columns and dtype.names) or dtype == fresh.dtype:
            continue
        old = stored.table(array)
        table = np.full(len(old), fresh.flat[0]) if fresh.size else np.zeros(len(old), fresh.dtype)
        for column in dtype.names:
            if column not in columns or not np.can_cast(dtype[column], fresh.dtype[column]):
                raise InputError(
                    f"restore: the column {column!r} of {cls.__name__}.{field.name} has gone or "
                    "changed its type since this snapshot was made; run the slice again"
                )
            table[column] = old[column]
        stored.replace_table(array, table)
