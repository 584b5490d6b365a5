"""Compiled kernels: plain functions over arrays, compiled on first use and cached on disk.

numba's own cache misses changes to callees and constants in other files, and ignores the
bounds-check flag. So each module's kernels are cached in a folder named after every project
source that the module imports, and the flags. `NUMBA_DISABLE_JIT=1` runs the same code as Python.
"""

import functools
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import numpy.typing as npt
import xxhash
from numba.core.compiler import Compiler
from numba.core.targetconfig import ConfigStack
from numba.extending import register_jitable

from vw_runtime.core import draws, maths
from vw_runtime.core.files import cache_folder
from vw_runtime.core.garbage import collection_paused

Function = TypeVar("Function", bound=Callable[..., Any])
Table = npt.NDArray[Any]
"""A structured array. Kernels read cells as `table[row]["column"]`, which also works uncompiled."""
Row = Any
"""One row of a `Table`."""
Floats = npt.NDArray[np.float64]
Ints = npt.NDArray[np.int64]

_CONFIG: Any = numba.config  # Its settings are made at run time.
_FROM_IMPORT = re.compile(r"^from ([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)
_OUR_PACKAGES = ("vw_runtime", "population", "ai")


def kernel(function: Function) -> Function:
    """An entry point that Python calls. Always pass it the same types: each set compiles anew.

    Other threads run meanwhile.
    """
    return _compiled(function)


def lean_kernel(function: Function) -> Function:
    """A kernel that makes no arrays, and so need not count references to those it hands on."""
    return _compiled(function, _nrt=False)


class _KernelCompiler(Compiler):
    """numba's compiler, spared work that makes no difference to the machine code."""

    def compile_extra(self, function: Any) -> Any:
        # The compiler makes millions of objects, and each full collection walks them all.
        with collection_paused():
            return super().compile_extra(function)  # type: ignore[no-untyped-call]

    def define_pipelines(self) -> Any:
        # numba compiles a helper anew for each set of flags among its callers, which it reads from
        # this copy. These two concern only the way in from Python, so show it a helper's.
        seen_by_helpers: Any = ConfigStack().top()  # type: ignore[no-untyped-call]
        seen_by_helpers.no_cpython_wrapper = True
        seen_by_helpers.discard("release_gil")
        return super().define_pipelines()  # type: ignore[no-untyped-call]


def _compiled(function: Function, **options: Any) -> Function:
    options |= {"nogil": True, "no_cfunc_wrapper": True, "pipeline_class": _KernelCompiler}
    folder = None if _CONFIG.DISABLE_JIT else _cache_for(function.__module__)
    if folder is None:
        return cast(Function, numba.njit(**options)(function))
    # numba reads its cache folder from this setting, once, as it wraps the function.
    previous, _CONFIG.CACHE_DIR = _CONFIG.CACHE_DIR, str(folder)
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    finally:
        _CONFIG.CACHE_DIR = previous


def helper(function: Function) -> Function:
    """A function that is compiled into the kernels that call it, and stays Python otherwise."""
    registered: Function = register_jitable(no_cfunc_wrapper=True)(function)
    return registered


def inlined(function: Function) -> Function:
    """A helper on a hot path, where handing over its arrays would cost more than its work."""
    registered: Function = register_jitable(no_cfunc_wrapper=True, forceinline=True)(function)
    return registered


@functools.cache
def _cache_for(module: str) -> Path | None:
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
        if parent.partition(".")[0] in (*_OUR_PACKAGES, module.partition(".")[0]):
            candidates += [parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))]
    return tuple(name for name in candidates if name in sys.modules)


@functools.cache
def _source(module: str) -> str:
    path = getattr(sys.modules.get(module), "__file__", None)
    return Path(path).read_text(encoding="utf-8") if path else ""


# These modules serve the bare scheduler too, so they cannot import numba themselves.
for _shared in (
    maths.length,
    maths.clamp,
    maths.direction,
    maths.heading,
    maths.turn_between,
    maths.exp,
    maths.log,
    draws.scramble,
    draws.mix,
    draws.unit,
    draws.bell,
):
    helper(_shared)
