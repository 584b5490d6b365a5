"""Dropped food. Anyone drops it; the gulls take it."""

import attrs

from vw_runtime.core.commands import Command, Where
from vw_runtime.core.entity import System
from vw_runtime.core.records import Link, StoryEvent, placed
from vw_runtime.core.world import World
from vw_runtime.entities.places import check_on_map, locate
from vw_runtime.navigation.answers import Position

FOOD_DROPPED = StoryEvent(
    "food.dropped",
    "Food fell to the ground.",
    ("x", "y"),
    reasons=(),
    says="food was dropped at [{x}, {y}]",
    follows=(Link("command.received", {"command": ("drop_food",)}, anyone=True),),
)


@attrs.frozen
class Scrap:
    at: Position
    frame: int
    record: int  # Its `food.dropped`.


@attrs.define(eq=False)
class Scraps(System):
    fresh: list[Scrap] = attrs.Factory(list)  # For the gulls to collect.

    def fingerprint(self) -> object:
        return len(self.fresh)  # Each is in the story already.


def drop_food(world: World, at: Where | Position, cause: int | None) -> int:
    """Returns the id of its story record."""
    at = locate(world, at)
    place = placed(at.x, at.y)
    record = world.journal.story("food.dropped", None, None, cause, **place)
    world.get(Scraps).fresh.append(Scrap(at, world.frame, record))
    return record


@attrs.frozen
class DropFood(Command):
    """Drop something that gulls will come for."""

    at: Where

    def apply(self, world: World, cause: int | None) -> None:
        at = locate(world, self.at)
        check_on_map(world, at.x, at.y)
        drop_food(world, at, cause)
