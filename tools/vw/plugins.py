"""Loading the files in which users register their own types. Only the user ever names one."""

import functools
import importlib
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import ClassVar

import attrs
import xxhash

from vw_runtime import InputError, Registry
from vw_runtime.core.errors import unknown_name

HOW_TO_LOAD = "for a plugin's, pass --plugin FILE"


@attrs.frozen
class Plugin:
    """Kept in the registry that it filled, so that it goes wherever its types go."""

    category: ClassVar[str] = "plugin"

    name: str  # Its identity: a file may be moved, or be imported as a module.
    location: str  # Good from any folder.


def load_plugins(*names: str | os.PathLike[str]) -> Registry:
    """A registry filled by the `register(registry)` function of each Python file or module."""
    registry = Registry()
    for given in (os.fspath(name) for name in names):
        location = str(Path(given).expanduser().resolve()) if _is_file(given) else given
        plugin = Plugin(_plugin_name(given), location)
        if (other := registry.all(Plugin.category).get(plugin.name, plugin)) != plugin:
            raise InputError(f"plugin {given}: {other.location} has the same name; rename one")
        try:
            own = _registered_by(_from_file(Path(location)) if _is_file(given) else _module(given))
            for category in own.categories():
                registry.add(*own.all(category).values())
        except SyntaxError as error:
            place = f"{error.filename or location}, line {error.lineno or 1}"
            raise InputError(f"plugin {given}: {place}: {error.msg}") from None
        except InputError as error:
            raise InputError(f"plugin {given}: {error}") from error
        registry.add(plugin)
    return registry


def plugins_of(registry: Registry) -> list[str]:
    """The names of the plugins that were loaded into the registry: the same on any machine."""
    return list(registry.all(Plugin.category))


def _plugin_name(given: str) -> str:
    """`pets/dog.py` and `pets.dog` are both `dog`."""
    return Path(given).stem if _is_file(given) else given.rpartition(".")[2]


def reloadable(registry: Registry | None) -> list[Plugin]:
    """The registry's plugins, if it holds nothing else, so that they could make it again."""
    if registry is None:
        return []
    plugins = list(registry.all(Plugin.category).values())
    again = load_plugins(*(plugin.location for plugin in plugins))
    is_whole = all(registry.all(kind) == again.all(kind) for kind in registry.categories())
    return plugins if is_whole else []


def require_plugins(needed: Iterable[str], registry: Registry, what: str) -> None:
    """Refuse `what`, a stored run, unless the user has loaded each plugin that it was made with."""
    if missing := [name for name in needed if name not in registry.all(Plugin.category)]:
        files = [f"{name}.py" for name in missing]
        raise InputError(
            f"{what} needs the plugin {' and '.join(missing)}; give the path of its file, as in "
            f"--plugin {' --plugin '.join(files)}, or in Python "
            f"registry=vw.load_plugins({', '.join(map(repr, files))})"
        )


def _is_file(given: str) -> bool:
    return given.endswith(".py") or not all(part.isidentifier() for part in given.split("."))


def _from_file(path: Path) -> ModuleType:
    if not path.is_file():
        nearby = [file.name for file in path.parent.glob("*.py")]
        raise InputError(f"no such file: {unknown_name('Python file', path.name, nearby)}")
    if path.suffix != ".py":
        raise InputError("this is not a Python file; give a .py file, or a module's name")
    source = path.read_bytes()
    # One module for each text: loading twice gives the same classes, and an edit is noticed.
    name = f"vw_plugin_{xxhash.xxh3_64_hexdigest(os.fsencode(path) + source)}"
    if name not in sys.modules:
        code = compile(source, path, "exec")
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(code, vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _module(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise  # The plugin is there, and one of its own imports failed.
        raise InputError(
            f"no such module; install it, or give a file, such as {name.replace('.', '/')}.py"
        ) from None


@functools.cache
def _registered_by(module: ModuleType) -> Registry:
    register = getattr(module, "register", None)
    if not callable(register):
        raise InputError("it has no `def register(registry):`; add one that calls registry.add")
    registry = Registry()
    register(registry)
    return registry
