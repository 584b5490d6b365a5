"""Where compiled kernels are kept between runs. All use of numba's private cache is here.

numba's own cache misses changes to callees and constants in other files, and ignores the
bounds-check flag. So each module's kernels are cached in a folder named after every project
source that the module imports, and the flags.
"""

import functools
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numba
import xxhash
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher
from numba.core.runtime.nrt import rtsys

from vw_runtime.core.files import cache_folder

_CONFIG: Any = numba.config  # Its settings are made at run time.
_FROM_IMPORT = re.compile(r"^from ([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)
_OUR_PACKAGES = ("vw_runtime", "population", "ai", "vw")
_FunctionCache: Any = FunctionCache
_Dispatcher: Any = Dispatcher


class _Cache(_FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], folder: Path) -> None:
        # numba reads its cache folder from this setting, once.
        previous, _CONFIG.CACHE_DIR = _CONFIG.CACHE_DIR, str(folder)
        try:
            super().__init__(function)
        finally:
            _CONFIG.CACHE_DIR = previous

    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba would first load its whole compiler, though machine code needs only its runtime."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def signatures(self, codegen: Any) -> list[Any]:
        """Those that are stored for this processor."""
        index = self._cache_file._load_index()
        return [key[0] for key in index if key == self._index_key(key[0], codegen)]


def keep_on_disk(kernel: Any) -> None:
    """Unless the JIT is off, or no cache folder can be written."""
    if isinstance(kernel, _Dispatcher) and (folder := _folder_for(kernel.py_func.__module__)):
        kernel._cache = _Cache(kernel.py_func, folder)


def is_our_module(name: str) -> bool:
    return name.partition(".")[0] in _OUR_PACKAGES


def load_cached_kernels() -> int:
    """Those of the modules imported so far; returns how many. It compiles nothing."""
    loaded = 0
    for kernel in _cached_kernels():
        for signature in kernel._cache.signatures(kernel.targetctx.codegen()):
            if signature not in kernel.overloads:
                kernel.compile(signature)
                loaded += 1
    return loaded


def _cached_kernels() -> Iterator[Any]:
    for name, module in list(sys.modules.items()):
        if is_our_module(name):
            for value in list(vars(module).values()):
                if isinstance(value, _Dispatcher) and isinstance(value._cache, _Cache):
                    yield value


@functools.cache
def _folder_for(module: str) -> Path | None:
    digest = xxhash.xxh3_64(f"{numba.__version__}/{_CONFIG.BOUNDSCHECK}".encode())
    for name in sorted(_imported_by(module)):
        digest.update(_source(name).encode())
    return cache_folder(f"kernels/{module}-{digest.hexdigest()}")


def _imported_by(module: str) -> set[str]:
    found, waiting = {module}, [module]
    while waiting:
        for name in _direct_imports(waiting.pop()):
            if name not in found:
                found.add(name)
                waiting.append(name)
    return found


@functools.cache
def _direct_imports(module: str) -> tuple[str, ...]:
    candidates = []
    for parent, names in _FROM_IMPORT.findall(_source(module)):
        if is_our_module(parent) or parent.partition(".")[0] == module.partition(".")[0]:
            candidates += [parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))]
    return tuple(name for name in candidates if name in sys.modules)


@functools.cache
def _source(module: str) -> str:
    path = getattr(sys.modules.get(module), "__file__", None)
    return Path(path).read_text(encoding="utf-8") if path else ""
