"""The pose track, as blocks that the page can unpack one at a time.

A block is the length of its JSON header in four bytes, that header, and then each column as
zigzagged 32-bit differences, a byte plane at a time. Rows are sorted by entity, then by frame.
"""

from collections.abc import Iterator

import attrs
import numpy as np
import orjson

from vw.recording.reader import Recording
from vw.recording.track import ROW, STEPS, Block

_COLUMNS = {name: STEPS.get(name, 1) for name in ROW.names or () if name != "id"}


def joined_blocks(recording: Recording, frames: range) -> Iterator[Block]:
    """Each begins with the end of the one before, so that it alone places everyone in its time."""
    before = next(recording.track(frames[0] - recording.hz, frames[0]), None)
    for block in recording.track(frames[0], frames[-1]):
        yield _joined(before, block) if before and before.frames[0] < block.frames[0] else block
        before = block


def _joined(before: Block, block: Block) -> Block:
    since = max(before.full_frames, default=before.frames[0])
    rows = np.concatenate([before.rows[before.rows["frame"] >= since], block.rows])
    return attrs.evolve(
        block,
        frames=[before.frames[-1], *block.frames],
        cameras=[before.cameras[-1], *block.cameras],
        names={**before.names, **block.names},
        rows=rows[np.lexsort((rows["frame"], rows["id"]))],
    )


def first_frames(block: Block) -> dict[str, int]:
    ids, starts = np.unique(block.rows["id"], return_index=True)
    names = (block.names[key] for key in ids.tolist())
    return dict(zip(names, block.rows["frame"][starts].tolist(), strict=True))


def pose_part(block: Block) -> bytes:
    ids, counts = np.unique(block.rows["id"], return_counts=True)
    header = orjson.dumps(
        {
            "names": [block.names[key] for key in ids.tolist()],
            "counts": counts.tolist(),
            "frames": block.frames,
            "cameras": block.cameras,
            "columns": _COLUMNS,
        }
    )
    pieces = [len(header).to_bytes(4, "little"), header]
    for name, step in _COLUMNS.items():
        changes = np.diff(np.rint(block.rows[name] / step).astype(np.int64), prepend=0)
        zigzag = ((changes << 1) ^ (changes >> 63)).astype("<u4")
        pieces.append(zigzag.view(np.uint8).reshape(-1, 4).T.tobytes())
    return b"".join(pieces)
