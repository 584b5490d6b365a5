"""The six phases of a frame, and the small vocabularies that go with them."""

import enum

from vw_runtime.core.errors import InputError


class Phase(enum.Flag):
    """The phases in the order they run. Combine them with `|` to name an entity's buckets."""

    NONE = 0
    CONTROL = 1
    PRE_PHYSICS = 2
    PHYSICS = 4
    POST_PHYSICS = 8
    PRE_RENDER = 16
    POST_PRE_RENDER = 32
    ALL = 63


HOOK_NAMES = {phase: str(phase.name).lower() for phase in Phase}


class Physics(enum.Enum):
    """A physics hook's answer. `None` means done."""

    DONE = "done"
    NEEDS_ANOTHER_STEP = "needs_another_step"
    SKIPPED = "skipped"


class Contact(enum.Flag):
    """What an entity has touched in this frame."""

    NONE = 0
    GROUND = 1
    WALL = 2
    BODY = 4


class Answer(enum.Enum):
    """The world's reply to a request about an entity. Compare it with `is`."""

    ACCEPTED = "accepted"
    STALE_HANDLE = "stale_handle"
    MARKED_FOR_REMOVAL = "marked_for_removal"


def phase_bits(phases: object) -> int:
    """Validate flags at the place that asks for them."""
    if isinstance(phases, Phase):
        return phases.value
    if type(phases) is int and 0 <= phases <= Phase.ALL.value:
        return phases
    names = ", ".join(f"Phase.{phase.name}" for phase in Phase)
    raise InputError(f"{phases!r} is no set of phases; combine {names} with |")
