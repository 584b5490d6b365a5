"""What is drawn as an animal: the wildlife, and users' entities that set `drawn_as = "animal"`."""

from typing import Any, NamedTuple

import attrs

from vw_runtime.core.entity import Entity, System
from vw_runtime.core.world import World

FIRST_ANIMAL_ID = 1 << 29  # Above people's ids, and below props'.
FIRST_WILD_ID = FIRST_ANIMAL_ID + (1 << 28)  # Above those of users' animals.


class Animal(NamedTuple):
    """One animal's pose in this frame."""

    id: int
    name: str
    x: float
    y: float
    heading: float
    speed: float = 0.0


@attrs.define(eq=False)
class Fauna(System):
    """A system whose animals are neither rows nor entities."""

    def animals(self, world: World) -> list[Animal]:
        """Only looks at the world."""
        raise NotImplementedError


def animals(world: World) -> list[Animal]:
    classes = world.registry.all(Entity.category).values()
    drawn = tuple(cls for cls in classes if getattr(cls, "drawn_as", None) == "animal")
    found = [_pose(each) for each in world.entities() if isinstance(each, drawn)] if drawn else []
    for cls in world.registry.all(System.category).values():
        if issubclass(cls, Fauna):
            found += world.get(cls).animals(world)
    return found


def _pose(entity: Any) -> Animal:
    x, y, heading = (getattr(entity, column, 0.0) for column in ("x", "y", "heading"))
    return Animal(FIRST_ANIMAL_ID + entity.handle.serial, entity.name, x, y, heading)
