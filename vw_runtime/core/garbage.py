"""Keeps the collector out of work that makes many objects and little garbage."""

import contextlib
import gc
from collections.abc import Iterator


@contextlib.contextmanager
def collection_paused() -> Iterator[None]:
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


@contextlib.contextmanager
def making_lasting_objects() -> Iterator[None]:
    """Afterwards they count as old, so that no young collection walks them."""
    with collection_paused():
        yield
        if not gc.get_freeze_count():  # Or this would thaw what someone else has frozen.
            gc.freeze()
            gc.unfreeze()
