"""Whose side someone is on: the group of their archetype."""

from ai.knowledge.factions import POLICE
from vw_runtime import World
from vw_runtime.entities.people import archetype_of


def are_allies(world: World, row: int, other: int | None) -> bool:
    if other is None or not (group := archetype_of(world, row).group):
        return False
    return archetype_of(world, other).group == group


def is_officer(world: World, row: int | None) -> bool:
    return row is not None and archetype_of(world, row).group == POLICE
