"""Whom an observer has in view: ordinary sight on foot, all round in a vehicle, and from above."""

import numpy as np

from ai.perception.senses import Faculties, keenness_of
from ai.perception.sight import SEEN, Air, SightSettings, air_of, hidden, in_view
from vw_runtime import World
from vw_runtime.city.sight import SightGrid
from vw_runtime.core.jit import Ints, Row, Table, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.entities.call_outs import AIR_LEVEL
from vw_runtime.motion.bodies import FREE, Bodies
from vw_runtime.navigation.ground import Ground

# What an observer makes of a row before looking.
PASSED_OVER, GLANCED_AT, FOLLOWED = range(3)


def is_aloft(world: World, row: int) -> bool:
    return bool(world.get(Bodies).cells.level[row] == AIR_LEVEL)


def gap_m(world: World, row: int, other: int) -> float:
    """Along the ground."""
    cells = world.get(Bodies).cells
    return length(cells.x[row] - cells.x[other], cells.y[row] - cells.y[other])


def in_sight(world: World, row: int, heed: Ints, air_range_m: float) -> list[int]:
    """The rows that someone sees now, of those that they `heed`: the nearest first.

    They turn their head after whomever they follow. From the air, nothing hides anyone who is
    above ground, and a searchlight makes up for the dark.
    """
    bodies = world.get(Bodies)
    found = np.empty(len(heed), np.int64)
    count = _in_sight(
        bodies.rows,
        row,
        bodies.rows[row : row + 1].copy(),
        heed,
        world.get(Faculties).table,
        world.get(Ground).sight,
        air_of(world),
        world.tuning.row(world.get(SightSettings)),
        air_range_m if is_aloft(world, row) else -1.0,
        found,
    )
    seen: list[int] = found[:count].tolist()
    return sorted(seen, key=lambda other: gap_m(world, row, other))


@lean_kernel
def _in_sight(
    rows: Table,
    row: int,
    scratch: Table,
    heed: Ints,
    faculties: Table,
    grid: SightGrid,
    air: Air,
    settings: Row,
    air_range_m: float,
    found: Ints,
) -> int:
    eye, turning, count = rows[row], scratch[0], 0
    turning["facing_x"], turning["facing_y"] = 0.0, 0.0  # An eye that faces no way has no cone.
    keenness = keenness_of(faculties, eye)
    range_m = air_range_m if air_range_m >= 0.0 else keenness["sight_m"]
    for index in range(len(heed)):
        if heed[index] == PASSED_OVER or index == row:
            continue
        other = rows[index]
        if other["kind"] == FREE or length(other["x"] - eye["x"], other["y"] - eye["y"]) > range_m:
            continue
        if air_range_m >= 0.0:
            seen = other["level"] >= 0
        else:
            looking = turning if heed[index] == FOLLOWED or eye["riding"] else eye
            verdict, _ = in_view(looking, keenness, air, settings, other)
            seen = verdict == SEEN and not hidden(grid, eye, other)
        if seen:
            found[count] = index
            count += 1
    return count
