"""Loads cached kernels ahead of the first frame. Each would otherwise stall its first caller."""

import sys
from collections.abc import Iterator
from typing import Any

from numba.core.dispatcher import Dispatcher

_OUR_PACKAGES = ("vw_runtime", "population", "ai", "vw")


def is_our_module(name: str) -> bool:
    return name.partition(".")[0] in _OUR_PACKAGES


def load_cached_kernels() -> int:
    """Those of the modules imported so far; returns how many. It compiles nothing."""
    loaded = 0
    for kernel in _kernels():
        for signature in _cached_signatures(kernel):
            if signature not in kernel.overloads:
                kernel.compile(signature)
                loaded += 1
    return loaded


def _kernels() -> Iterator[Any]:
    for name, module in list(sys.modules.items()):
        if is_our_module(name):
            for value in list(vars(module).values()):
                if isinstance(value, Dispatcher) and value.py_func.__module__ == name:
                    yield value


def _cached_signatures(kernel: Any) -> list[Any]:
    """numba has no public way to list them. Entries for another processor are left out."""
    cache, codegen = kernel._cache, kernel.targetctx.codegen()
    index = cache._cache_file._load_index() if hasattr(cache, "_cache_file") else {}
    return [key[0] for key in index if key == cache._index_key(key[0], codegen)]
