"""The fingerprint of a table of moving things that is too large to digest whole in every frame."""

import numpy as np
import xxhash

from vw_runtime.core.jit import Table, lean_kernel

_FRAMES_A_ROUND = 30


def table_print(rows: Table, frame: int) -> tuple[int, int, int]:
    """Covers every bit of each row's `x` and `y`, and all of this frame's share of the rows."""
    share = len(rows) // _FRAMES_A_ROUND + 1
    first = frame % _FRAMES_A_ROUND * share
    turn = np.frombuffer(rows[first : first + share], np.uint8).data
    return *_fold_places(rows), xxhash.xxh3_64_intdigest(turn)


@lean_kernel
def _fold_places(rows: Table) -> tuple[int, int]:
    east = north = np.int64(0)
    for row in range(len(rows)):
        east ^= np.float64(rows[row]["x"]).view(np.int64)
        north ^= np.float64(rows[row]["y"]).view(np.int64)
    return int(east), int(north)
