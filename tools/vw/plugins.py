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


def plugins_of(registry: Registry) -> list[str]:
    """The modules that define the registry's classes, other than the built-in ones."""
    things = [thing for kind in registry.categories() for thing in registry.all(kind).values()]
    modules = {thing.__module__ for thing in things if isinstance(thing, type)}
    built_in = ("vw_runtime", "population", "ai", "vw")
    return sorted(name for name in modules if name.partition(".")[0] not in built_in)
