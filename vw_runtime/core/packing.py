"""The envelope of stored bytes: what they are, their format version, and a checksummed body.

vw-runtime KIND VERSION \\n  zstd( header length, JSON header, buffers )
"""

import re
from collections.abc import Sequence
from typing import Any

import orjson
import zstandard

from vw_runtime.core.codec import Buffer
from vw_runtime.core.errors import InputError

_FIRST_LINE = re.compile(rb"vw-runtime ([a-z ]{1,30}) (\d{1,6})\n")
_LENGTH_BYTES = 8
MOST_UNPACKED_BYTES = 1 << 30


def pack(kind: str, version: int, tree: Any, buffers: Sequence[Buffer], *, level: int = 1) -> bytes:
    header = orjson.dumps({"tree": tree, "sizes": [len(buffer) for buffer in buffers]})
    body = b"".join([len(header).to_bytes(_LENGTH_BYTES, "little"), header, *buffers])
    compressor = zstandard.ZstdCompressor(level=level, write_checksum=True)
    return f"vw-runtime {kind} {version}\n".encode() + compressor.compress(body)


def kind_of(data: bytes) -> str | None:
    """What `data` says that it is, judged by its first bytes."""
    first_line = _FIRST_LINE.match(data)
    return first_line[1].decode() if first_line else None


def unpack(data: bytes, kind: str, newest_version: int, source: str) -> tuple[Any, list[Buffer]]:
    """The tree and the buffers. `source` names the data in errors."""
    first_line = _FIRST_LINE.match(data)
    if first_line is None:
        raise InputError(f"{source}: this is not a vw-runtime {kind}")
    if first_line[1].decode() != kind:
        raise InputError(f"{source}: this is a {first_line[1].decode()}, not a {kind}")
    if int(first_line[2]) > newest_version:
        raise InputError(
            f"{source}: this {kind} has format {int(first_line[2])}, and this vw-runtime reads "
            f"up to {newest_version}; upgrade vw-runtime"
        )
    compressed = memoryview(data)[first_line.end() :]
    try:
        if (size := zstandard.frame_content_size(compressed)) <= MOST_UNPACKED_BYTES:
            return _split(memoryview(zstandard.ZstdDecompressor().decompress(compressed)))
    except (zstandard.ZstdError, ValueError, KeyError, TypeError):
        raise InputError(f"{source}: this {kind} is damaged or cut short; make it again") from None
    raise InputError(
        f"{source}: this {kind} is damaged or too large: it would unpack to {size >> 20:,} MiB, "
        f"and the limit is {MOST_UNPACKED_BYTES >> 20:,}"
    )


def _split(body: memoryview) -> tuple[Any, list[Buffer]]:
    offset = _LENGTH_BYTES + int.from_bytes(body[:_LENGTH_BYTES], "little")
    header = orjson.loads(body[_LENGTH_BYTES:offset])
    buffers: list[Buffer] = []
    for size in header["sizes"]:
        buffers.append(body[offset : offset + size])
        offset += size
    if offset != len(body):
        raise ValueError("the sizes do not add up")
    return header["tree"], buffers
