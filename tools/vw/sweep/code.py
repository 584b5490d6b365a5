"""Fingerprints of installed code. Runs are pooled only if the same code made them."""

import functools
import importlib.util
from pathlib import Path

import xxhash

_PACKAGES = ("vw_runtime", "population", "ai", "vw")
_SUFFIXES = (".py", ".csv")  # The built-in barks are a spreadsheet.


@functools.cache
def own_fingerprint() -> str:
    """A version number would miss the edits that are made between releases."""
    return xxhash.xxh3_64_hexdigest("".join(map(fingerprint, _PACKAGES)).encode())


def fingerprint(module: str) -> str:
    """Of a module's file or a package's files, wherever they lie and however their lines end."""
    spec = importlib.util.find_spec(module)
    if spec is None or spec.origin is None:
        return ""
    origin = Path(spec.origin)
    files = [origin]
    if spec.submodule_search_locations:
        files = [path for path in origin.parent.rglob("*") if path.suffix in _SUFFIXES]
    digest = xxhash.xxh3_64()
    for name in sorted(path.relative_to(origin.parent).as_posix() for path in files):
        if (path := origin.parent / name).is_file():
            digest.update(name.encode() + path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()
