"""Tells whoever waits for kernels to compile why they are waiting, once in a process."""

import logging
from typing import Any

from numba.core import event

from vw_runtime.core.files import cache_folder
from vw_runtime.core.kernel_cache import is_our_module


class _Notice(event.Listener):
    _is_given = False

    def on_start(self, compiling: Any) -> None:
        module = str(compiling.data["dispatcher"].py_func.__module__)
        if is_our_module(module) and not self._is_given:
            self._is_given = True
            logging.getLogger("vw").warning(_explanation())

    def on_end(self, _compiling: object) -> None:
        """There is nothing to add."""


def _explanation() -> str:
    waiting = "vw: compiling kernels for this machine, which takes up to a minute or two"
    if folder := cache_folder("kernels"):
        return f"{waiting}; later runs load them from {folder}"
    return f"{waiting}; every run will, until VW_CACHE_DIR names a folder that can be written"


def explain_compiling() -> None:
    """From now on. With no logging set up, Python prints the warning on standard error."""
    register: Any = event.register
    register("numba:compile", _Notice())
