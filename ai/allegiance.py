"""Whose side someone is on, and whether they are armed, an officer or one of the cast."""

import numpy as np

from ai.knowledge.factions import POLICE, TOWNSFOLK, Factions
from ai.perception.senses import senses_of
from vw_runtime import World
from vw_runtime.entities.people import archetype_of
from vw_runtime.motion.bodies import PED, PLAYER, SCRIPT, Bodies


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


def is_guard(world: World, row: int) -> bool:
    """Any armed NPC, an officer too."""
    return bool(world.get(Bodies).cells.kind[row] == PED and senses_of(world, row).armed)


def rows_of_the_cast(world: World) -> list[int]:
    """Players and actors."""
    rows = world.get(Bodies).rows
    cast: list[int] = np.flatnonzero((rows["kind"] == PLAYER) | (rows["owner"] == SCRIPT)).tolist()
    return cast
