"""Hearing: how far a sound carries to one listener, through whatever stands between."""

from typing import Any

import attrs

from ai.perception.senses import senses_of
from ai.perception.walls import Screen, SoundSettings, Walls, left_through
from vw_runtime import World
from vw_runtime.core.decisions import compared
from vw_runtime.core.jit import Row, helper, inlined, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.motion.bodies import Bodies
from vw_runtime.navigation.answers import Position

Spot = tuple[float, float, int]  # x, y and level.
WALL_KEY = "sound.untagged_material"


@attrs.frozen
class Hearing:
    heard: bool
    reason: str  # in_range, too_far, muffled or is_down.
    left: float  # The share of the sound that the walls let through.
    distance_m: float
    numbers: dict[str, Any]  # What decided it, as a record's fields.


@inlined
def carries_m(radius_m: float, left: float, gain: float, least_heard: float) -> float:
    """How far away a sound is heard, given the share that the walls leave; -1 if nowhere."""
    return radius_m * left * gain if left >= least_heard else -1.0


@helper
def left_between(buildings: Screen, barriers: Screen, sound: Row, at: Spot, ear: Spot) -> float:
    if at[2] < 0 or ear[2] < 0:  # The street's walls do not go underground.
        return 1.0 if at[2] < 0 and ear[2] < 0 else float(sound["ground_leaves"])
    left = left_through(buildings, at[0], at[1], ear[0], ear[1])
    return left * left_through(barriers, at[0], at[1], ear[0], ear[1])


@lean_kernel
def _left_between(buildings: Screen, barriers: Screen, sound: Row, at: Spot, ear: Spot) -> float:
    return left_between(buildings, barriers, sound, at, ear)


def sound_left(world: World, at: Position, ear: Position) -> float:
    here, there = ((float(each.x), float(each.y), each.level) for each in (at, ear))
    sound = world.tuning.row(world.get(SoundSettings))
    return _left_between(*world.get(Walls).screens(world), sound, here, there)


def silenced(world: World, left: float) -> dict[str, Any]:
    """The fields that say that the walls left too little of a sound."""
    return compared(left, world.get(SoundSettings).least_heard, f"sound.least_heard {WALL_KEY}")


def hear(world: World, row: int, at: Position, radius_m: float) -> Hearing:
    """Whether someone hears a sound that carries `radius_m` to a civilian in the open."""
    bodies, senses = world.get(Bodies), senses_of(world, row)
    ear, key = bodies.position(row), f"senses.{senses.name}.hearing_gain"
    distance_m, open_m = length(ear.x - at.x, ear.y - at.y), radius_m * senses.hearing_gain
    if bodies.cells.condition[row]:
        return Hearing(False, "is_down", 0.0, distance_m, {})
    if distance_m > open_m:
        return Hearing(False, "too_far", 1.0, distance_m, compared(distance_m, open_m, key, "m"))
    left, least = sound_left(world, at, ear), world.get(SoundSettings).least_heard
    reach_m = carries_m(radius_m, left, senses.hearing_gain, least)
    keys = f"{key} {WALL_KEY}" if left < 1.0 else key
    numbers = silenced(world, left) if reach_m < 0.0 else compared(distance_m, reach_m, keys, "m")
    heard = distance_m <= reach_m
    return Hearing(heard, "in_range" if heard else "muffled", left, distance_m, numbers)
