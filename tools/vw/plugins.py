"""Loading the files in which users register their own types. Only the user ever names one."""

import importlib
import os
import runpy

from vw_runtime import Registry


def load_plugins(*names: str | os.PathLike[str]) -> Registry:
    """A registry filled by the `register(registry)` function of each Python file or module."""
    registry = Registry()
    for name in map(os.fspath, names):
        is_file = name.endswith(".py")
        found = runpy.run_path(name) if is_file else vars(importlib.import_module(name))
        found["register"](registry)
    return registry
