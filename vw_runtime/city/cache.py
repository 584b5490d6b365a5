"""Keeps what is slow to build on disk, under a key that says all that it was built from."""

import contextlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

import xxhash

from vw_runtime.core.errors import InputError
from vw_runtime.core.files import cache_folder, replacing

T = TypeVar("T")


def cached(
    purpose: str,
    key: str,
    build: Callable[[], T],
    to_bytes: Callable[[T], bytes],
    from_bytes: Callable[[bytes, str], T],
) -> T:
    """A damaged entry is built again, and a cache that cannot be written is done without."""
    folder = cache_folder(purpose)
    if folder is None:
        return build()
    entry = folder / xxhash.xxh3_128_hexdigest(key.encode())
    with contextlib.suppress(OSError, InputError):
        return from_bytes(entry.read_bytes(), str(entry))
    built = build()
    with contextlib.suppress(OSError), replacing(entry) as scratch:
        scratch.write_bytes(to_bytes(built))
    return built


def digest_of(files: Iterable[Path]) -> str:
    return xxhash.xxh3_128_hexdigest(b"".join(file.read_bytes() for file in files))
