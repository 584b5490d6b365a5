"""The world and the ground that it stands on.

Importing this package gives a complete, general scheduler, and loads neither numba nor shapely.
"""

from vw_runtime.core import maths
from vw_runtime.core.codec import derived
from vw_runtime.core.commands import Command, Order, RefusalError, Where, Who
from vw_runtime.core.decisions import compared, weighed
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
    "Command",
    "Contact",
    "Entity",
    "Handle",
    "HookError",
    "InputError",
    "Link",
    "NameStem",
    "Named",
    "Order",
    "Phase",
    "Physics",
    "Reason",
    "Record",
    "RefusalError",
    "Registry",
    "Settings",
    "StateError",
    "StoryEvent",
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
