"""numba's compiler, spared work that makes no difference to what a kernel computes."""

from typing import Any

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.targetconfig import ConfigStack

from vw_runtime.core.garbage import collection_paused

_KNOWN_NUMBA = "0.68."  # `_LinkedOnly` leans on its insides. Any other compiles as it usually does.


class KernelCompiler(Compiler):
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


class HelperCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        if numba.__version__.startswith(_KNOWN_NUMBA):
            self.state.library = _LinkedOnly(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)  # type: ignore[no-untyped-call]


_Library: Any = JITCodeLibrary


class _LinkedOnly(_Library):  # type: ignore[misc]
    """A helper's code. Each kernel that calls it optimises and assembles a copy of its own, so
    doing either here would be wasted."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, _name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        return self  # Only `set_env` is asked of it.

    def set_env(self, _name: str, _environment: object) -> None:
        """There is no machine code to point at it."""
