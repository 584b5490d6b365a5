"""Where caches live, and how a file is written without endangering the one that it replaces."""

import contextlib
import os
import uuid
from collections.abc import Iterator
from pathlib import Path

import platformdirs


def cache_folder(purpose: str) -> Path | None:
    """A writable folder for one kind of cached thing, or None where there can be none."""
    root = os.environ.get("VW_CACHE_DIR") or platformdirs.user_cache_dir("vw-runtime")
    folder = Path(root, purpose)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes `path`'s place only if the block succeeds."""
    scratch = path.with_name(f".{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        with contextlib.suppress(OSError):
            scratch.unlink()
