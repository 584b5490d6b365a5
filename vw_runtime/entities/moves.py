"""Remembers which command is moving someone, as the cause of whatever distance then decides."""

from collections.abc import Iterable

import attrs

from vw_runtime.core.clock import FOR_EVER
from vw_runtime.core.tuning import Settings, setting
from vw_runtime.core.world import World
from vw_runtime.entities.ped import Ped


@attrs.frozen
class MoveSettings(Settings):
    registered_as = "moves"

    cause_for_s: float = setting(3.0, "How long after a command it causes culls and tier changes.")


def note_move(world: World, name: str, cause: int | None, *, going_on: bool = False) -> None:
    """A move that is not `going_on` is still the cause for a moment, while the rest catch up."""
    if isinstance(ped := world.find(world.named(name)), Ped):
        after = world.clock.frames_in(world.get(MoveSettings).cause_for_s)
        ped.moved_by, ped.moved_until = cause, FOR_EVER if going_on else world.frame + after


def latest_move(world: World, names: Iterable[str]) -> int | None:
    """The record of the newest move that any of these people is making, or has just made."""
    newest = 0
    for name in names:
        ped = world.find(world.named(name))
        if isinstance(ped, Ped) and ped.moved_by and world.frame <= ped.moved_until:
            newest = max(newest, ped.moved_by)
    return newest or None
