"""Tables as bytes that compress well, and are the same on every machine.

A table is stored column by column, little-endian: every number's first byte, then every second
byte, and so on.
"""

from collections.abc import Iterable

import numpy as np

from vw_runtime.city.model import Table, read_only
from vw_runtime.core.codec import Buffer


def pack_tables(tables: Iterable[Table]) -> list[bytes]:
    little = (np.ascontiguousarray(table, table.dtype.newbyteorder("<")) for table in tables)
    return [table.view(np.uint8).reshape(-1, table.itemsize).T.tobytes() for table in little]


def unpack_table(data: Buffer, dtype: np.dtype[np.void]) -> Table:
    planes = np.frombuffer(data, np.uint8).reshape(dtype.itemsize, -1)
    little = np.ascontiguousarray(planes.T).reshape(-1).view(dtype.newbyteorder("<"))
    return read_only(little.astype(dtype, copy=False).view(dtype))  # numba knows it by identity.
