"""Whose side someone is on: the group of their archetype."""

from ai.knowledge.factions import POLICE, TOWNSFOLK, Factions
from vw_runtime import World
from vw_runtime.entities.people import archetype_of


def are_allies(world: World, row: int, other: int | None) -> bool:
    if other is None or not (group := archetype_of(world, row).group):
        return False
    return archetype_of(world, other).group == group


def faction_alert_of(world: World, row: int) -> float:
    """That of the faction that is named as their group. Those of no group are townsfolk."""
    alerts = world.get(Factions).alerts
    return alerts.get(archetype_of(world, row).group or TOWNSFOLK, 0.0) if alerts else 0.0


def is_officer(world: World, row: int | None) -> bool:
    return row is not None and archetype_of(world, row).group == POLICE
