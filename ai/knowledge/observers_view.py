"""Whom an observer has in view: ordinary sight on foot, all round in a vehicle, and from above."""

from collections.abc import Collection

import numpy as np

from ai.knowledge.sightings import ObserverSettings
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


def is_aloft(world: World, row: int) -> bool:
    return bool(world.get(Bodies).cells.level[row] == AIR_LEVEL)


def is_passing_by(world: World, row: int) -> bool:
    cells = world.get(Bodies).cells
    return bool(cells.owner[row] == AMBIENT and cells.kind[row] != PLAYER)


def gap_m(world: World, row: int, other: int) -> float:
    """Along the ground."""
    cells = world.get(Bodies).cells
    return length(cells.x[row] - cells.x[other], cells.y[row] - cells.y[other])


def sees(world: World, row: int, other: int, *, turning: bool = False) -> bool:
    """With `turning`, they turn their head to look."""
    followed = [world.get(Bodies).cells.id[other]] if turning else []
    return bool(_sweep(world, row, range(other, other + 1), _NOBODY, followed))


def in_sight(world: World, row: int, dull: Ints, followed: Collection[int]) -> list[int]:
    """The rows that someone sees now, the nearest first. They turn their head after the ids that
    they have `followed`, and pass over a passer-by whose id is at their row of `dull`."""
    seen = _sweep(world, row, range(len(world.get(Bodies).rows)), dull, followed)
    cells = world.get(Bodies).cells
    xs, ys, x, y = cells.x, cells.y, cells.x[row], cells.y[row]
    return sorted(seen, key=lambda other: length(x - xs[other], y - ys[other]))


def _sweep(
    world: World, row: int, among: range, dull: Ints, followed: Collection[int]
) -> list[int]:
    rows, found = world.get(Bodies).rows, np.empty(len(among), np.int64)
    count = _in_sight(
        rows,
        row,
        np.empty(1, rows.dtype),
        among.start,
        dull,
        np.fromiter(followed, np.int64),
        world.get(Faculties).table,
        world.get(Ground).sight,
        air_of(world),
        world.tuning.row(world.get(SightSettings)),
        float(world.get(ObserverSettings).air_sight_m),
        found,
    )
    seen: list[int] = found[:count].tolist()
    return seen


@lean_kernel
def _in_sight(
    rows: Table,
    row: int,
    scratch: Table,
    first: int,
    dull: Ints,
    followed: Ints,
    faculties: Table,
    grid: SightGrid,
    air: Air,
    settings: Row,
    air_range_m: float,
    found: Ints,
) -> int:
    """From the air nothing hides anyone above ground, and a searchlight makes up for the dark."""
    scratch[0] = rows[row]
    eye, turning, count = rows[row], scratch[0], 0
    turning["facing_x"], turning["facing_y"] = 0.0, 0.0  # An eye that faces no way has no cone.
    keenness, aloft = keenness_of(faculties, eye), eye["level"] == AIR_LEVEL
    range_m = air_range_m if aloft else keenness["sight_m"]
    for index in range(first, first + len(found)):
        other = rows[index]
        if abs(other["x"] - eye["x"]) > range_m or other["kind"] == FREE or index == row:
            continue
        is_followed = False
        for each in range(len(followed)):
            is_followed |= followed[each] == other["id"]
        is_cast = other["owner"] == SCRIPT or other["kind"] == PLAYER
        if not (is_followed or is_cast) and index < len(dull) and dull[index] == other["id"]:
            continue
        if aloft:
            away_m = length(other["x"] - eye["x"], other["y"] - eye["y"])
            seen = away_m <= range_m and other["level"] >= 0
        else:
            looking = turning if is_followed or eye["riding"] else eye
            verdict, _ = in_view(looking, keenness, air, settings, other)
            seen = verdict == SEEN and not hidden(grid, eye, other)
        if seen:
            found[count] = index
            count += 1
    return count
