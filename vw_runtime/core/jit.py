"""Compiled kernels: plain functions over arrays, compiled on first use and cached on disk.

`NUMBA_DISABLE_JIT=1` runs the same code as Python.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
import numpy.typing as npt
from numba.extending import register_jitable

from vw_runtime.core import draws, maths
from vw_runtime.core.compilers import HelperCompiler, KernelCompiler
from vw_runtime.core.kernel_cache import keep_on_disk

Function = TypeVar("Function", bound=Callable[..., Any])
Table = npt.NDArray[Any]
"""A structured array. Kernels read cells as `table[row]["column"]`, which also works uncompiled."""
Row = Any
"""One row of a `Table`."""
Floats = npt.NDArray[np.float64]
Ints = npt.NDArray[np.int64]

_AS_HELPER = {"no_cfunc_wrapper": True, "pipeline_class": HelperCompiler}


def kernel(function: Function) -> Function:
    """An entry point that Python calls. Always pass it the same types: each set compiles anew.

    Other threads run meanwhile.
    """
    return _compiled(function)


def lean_kernel(function: Function) -> Function:
    """A kernel that makes no arrays, and so need not count references to those it hands on."""
    return _compiled(function, _nrt=False)


def _compiled(function: Function, **options: Any) -> Function:
    options |= {"nogil": True, "no_cfunc_wrapper": True, "pipeline_class": KernelCompiler}
    compiled = numba.njit(**options)(function)
    keep_on_disk(compiled)
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """A function that is compiled into the kernels that call it, and stays Python otherwise."""
    registered: Function = register_jitable(**_AS_HELPER)(function)
    return registered


def inlined(function: Function) -> Function:
    """A helper on a hot path, where handing over its arrays would cost more than its work."""
    registered: Function = register_jitable(**_AS_HELPER, forceinline=True)(function)
    return registered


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
