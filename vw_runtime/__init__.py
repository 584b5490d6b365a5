"""The world and the ground that it stands on.

Importing this package gives a complete, general scheduler, and loads neither numba nor shapely.
Names load on first use, so that reading a recording waits for neither numpy nor structlog.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vw_runtime.core import maths
    from vw_runtime.core.codec import derived
    from vw_runtime.core.commands import Command, Order, RefusalError, Where, Who
    from vw_runtime.core.decisions import compared, weighed
    from vw_runtime.core.display import Chart, Inspector, Mark, Overlay, Shape, StoryRow
    from vw_runtime.core.entity import Entity, System
    from vw_runtime.core.errors import HookError, InputError, StateError, WorldError
    from vw_runtime.core.handles import Handle
    from vw_runtime.core.phases import Answer, Contact, Phase, Physics
    from vw_runtime.core.records import Link, Named, NameStem, Reason, Record, StoryEvent
    from vw_runtime.core.registry import Registry
    from vw_runtime.core.tuning import Settings, setting
    from vw_runtime.core.world import World

__all__ = [
    "Answer",
    "Chart",
    "Command",
    "Contact",
    "Entity",
    "Handle",
    "HookError",
    "InputError",
    "Inspector",
    "Link",
    "Mark",
    "NameStem",
    "Named",
    "Order",
    "Overlay",
    "Phase",
    "Physics",
    "Reason",
    "Record",
    "RefusalError",
    "Registry",
    "Settings",
    "Shape",
    "StateError",
    "StoryEvent",
    "StoryRow",
    "System",
    "Where",
    "Who",
    "World",
    "WorldError",
    "compared",
    "derived",
    "maths",
    "setting",
    "weighed",
]

_NAMES_BY_MODULE = {
    "codec": ("derived",),
    "commands": ("Command", "Order", "RefusalError", "Where", "Who"),
    "decisions": ("compared", "weighed"),
    "display": ("Chart", "Inspector", "Mark", "Overlay", "Shape", "StoryRow"),
    "entity": ("Entity", "System"),
    "errors": ("HookError", "InputError", "StateError", "WorldError"),
    "handles": ("Handle",),
    "phases": ("Answer", "Contact", "Phase", "Physics"),
    "records": ("Link", "Named", "NameStem", "Reason", "Record", "StoryEvent"),
    "registry": ("Registry",),
    "tuning": ("Settings", "setting"),
    "world": ("World",),
}

if not TYPE_CHECKING:  # Type checkers should still refuse a misspelt name.

    def __getattr__(name: str) -> object:
        if name == "maths":
            return importlib.import_module("vw_runtime.core.maths")
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                home = importlib.import_module(f"vw_runtime.core.{module}")
                globals()[name] = getattr(home, name)
                return globals()[name]
        raise AttributeError(f"module 'vw_runtime' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
