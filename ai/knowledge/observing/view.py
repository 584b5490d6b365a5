"""Whom an observer has in view: ordinary sight on foot, all round in a vehicle, and from above."""

import math
from collections.abc import Collection

import numpy as np

from ai.knowledge.observing.sightings import ObserverSettings
from ai.perception.senses import Faculties, keenness_of
from ai.perception.sight import SEEN, Air, SightSettings, air_of, hidden, in_view
from vw_runtime import World
from vw_runtime.city.sight import SightGrid
from vw_runtime.core.jit import Ints, Row, Table, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.entities.call_outs import AIR_LEVEL
from vw_runtime.motion.bodies import AMBIENT, FREE, PLAYER, SCRIPT, Bodies
from vw_runtime.navigation.ground import Ground

_NOBODY = np.zeros(0, np.int64)
_SEEN = np.dtype([("distance_m", "f8"), ("row", "i8")])


def is_aloft(world: World, row: int) -> bool:
    return bool(world.get(Bodies).cells.level[row] == AIR_LEVEL)


def is_passing_by(world: World, row: int) -> bool:
    cells = world.get(Bodies).cells
    return bool(cells.owner[row] == AMBIENT and cells.kind[row] != PLAYER)


def sees(world: World, row: int, other: int, *, turning: bool = False) -> bool:
    """With `turning`, they turn their head to look."""
    followed = [world.get(Bodies).cells.id[other]] if turning else []
    return bool(_sweep(world, row, range(other, other + 1), math.inf, _NOBODY, followed))


def in_sight(
    world: World, row: int, within_m: float, dull: Ints, followed: Collection[int]
) -> list[int]:
    """The rows that someone sees now, the nearest first. They turn their head after the ids that
    they have `followed`, and pass over a passer-by whose id is at their row of `dull`."""
    everyone = range(len(world.get(Bodies).rows))
    return [other for _, other in sorted(_sweep(world, row, everyone, within_m, dull, followed))]


def _sweep(
    world: World, row: int, among: range, within_m: float, dull: Ints, followed: Collection[int]
) -> list[tuple[float, int]]:
    """The distance and row of each who is seen."""
    found = np.empty(len(among), _SEEN)
    count = _in_sight(
        world.get(Bodies).rows,
        row,
        among.start,
        float(within_m),
        dull,
        np.array([*followed], np.int64) if followed else _NOBODY,
        world.get(Faculties).table,
        world.get(Ground).sight,
        air_of(world),
        world.tuning.row(world.get(SightSettings)),
        float(world.get(ObserverSettings).air_sight_m),
        found,
    )
    seen: list[tuple[float, int]] = found[:count].tolist()
    return seen


@lean_kernel
def _in_sight(
    rows: Table,
    row: int,
    first: int,
    within_m: float,
    dull: Ints,
    followed: Ints,
    faculties: Table,
    grid: SightGrid,
    air: Air,
    settings: Row,
    air_range_m: float,
    found: Table,
) -> int:
    """From the air nothing hides anyone above ground, and a searchlight makes up for the dark."""
    eye, count = rows[row], 0
    keenness, aloft = keenness_of(faculties, eye), eye["level"] == AIR_LEVEL
    range_m = min(air_range_m if aloft else keenness["sight_m"], within_m)
    for index in range(first, first + len(found)):
        other = rows[index]
        east, north = other["x"] - eye["x"], other["y"] - eye["y"]
        if abs(east) > range_m or abs(north) > range_m or other["kind"] == FREE or index == row:
            continue
        is_followed = False
        for each in range(len(followed)):
            is_followed |= followed[each] == other["id"]
        is_cast = other["owner"] == SCRIPT or other["kind"] == PLAYER
        if not (is_followed or is_cast) and index < len(dull) and dull[index] == other["id"]:
            continue
        distance_m = length(east, north)
        if distance_m > range_m:
            continue
        if aloft:
            seen = other["level"] >= 0
        else:
            all_round = is_followed or eye["riding"] != 0
            verdict, _ = in_view(eye, keenness, air, settings, other, all_round)
            seen = verdict == SEEN and not hidden(grid, eye, other)
        if seen:
            found[count]["distance_m"], found[count]["row"] = distance_m, index
            count += 1
    return count
