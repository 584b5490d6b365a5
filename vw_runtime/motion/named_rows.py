"""A table with a row for each of many moving things, which kernels take whole.

Rows are reused, so a row number is only good while its owner lives; names and ids are for ever.
"""

import heapq
from types import SimpleNamespace
from typing import Any

import attrs
import numpy as np

from vw_runtime.core.clock import Clock
from vw_runtime.core.codec import derived
from vw_runtime.core.draws import key_of
from vw_runtime.core.entity import System
from vw_runtime.core.jit import Table
from vw_runtime.core.records import placed
from vw_runtime.core.world import World
from vw_runtime.motion.table_print import table_print


@attrs.define(eq=False)
class NamedRows(System):
    """A subclass gives `table` its first rows, with the columns `id`, `key`, `x` and `y`."""

    table: Table
    names: list[str] = attrs.Factory(list)  # By row; empty where free.
    free_rows: list[int] = attrs.Factory(list)  # A heap, so the table stays dense.
    last_id: int = 0

    rows: Table = derived()  # The part of the table that has ever been used; kernels take this.
    cells: SimpleNamespace = derived()  # `cells.x[row]`: Python's quickest way to one value.
    row_of: dict[str, int] = derived(dict)
    clock: Clock = derived()

    def attach(self, world: World) -> None:
        self.clock = world.clock
        self.row_of = {name: row for row, name in enumerate(self.names) if name}
        self._view_table()

    def fingerprint(self) -> object:
        return table_print(self.rows, self.clock.frame)

    def placed(self, row: int) -> dict[str, Any]:
        """A row's `x` and `y`, as the fields of a record."""
        return placed(self.cells.x[row], self.cells.y[row])

    def release(self, row: int) -> None:
        del self.row_of[self.names[row]]
        self.names[row] = ""
        self.table[row] = 0
        heapq.heappush(self.free_rows, row)

    def _claim(self, name: str) -> int:
        """A row that is zero but for its id and key."""
        row = heapq.heappop(self.free_rows) if self.free_rows else self._append_row()
        self.names[row], self.row_of[name] = name, row
        self.last_id += 1
        self.cells.id[row], self.cells.key[row] = self.last_id, key_of(name)
        return row

    def _append_row(self) -> int:
        self.names.append("")
        if len(self.names) > len(self.table):
            self.table = np.concatenate([self.table, np.zeros_like(self.table)])
            self._view_table()
        self.rows = self.table[: len(self.names)]
        return len(self.names) - 1

    def _view_table(self) -> None:
        self.rows = self.table[: len(self.names)]
        columns = self.table.dtype.names or ()
        self.cells = SimpleNamespace(**{name: self.table[name].data for name in columns})
