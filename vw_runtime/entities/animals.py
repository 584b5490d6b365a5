"""Users' entities that are drawn: their class sets `drawn_as = "animal"`, and has `x` and `y`."""

from typing import Any

from vw_runtime.core.entity import Entity
from vw_runtime.core.world import World

FIRST_ANIMAL_ID = 1 << 29  # Above people's ids, and below props'.


def animals(world: World) -> list[Any]:
    classes = world.registry.all(Entity.category).values()
    drawn = tuple(cls for cls in classes if getattr(cls, "drawn_as", None) == "animal")
    return [entity for entity in world.entities() if isinstance(entity, drawn)] if drawn else []
