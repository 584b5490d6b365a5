"""Commands that change the ground: demolition, obstacles and locks."""

import attrs
import numpy as np

from vw_runtime.city.model import City, Surface
from vw_runtime.city.sight import inside_building
from vw_runtime.core.commands import Command, RefusalError, Where
from vw_runtime.core.jit import Floats, Ints
from vw_runtime.core.world import World
from vw_runtime.entities.commands import up_to
from vw_runtime.entities.places import check_on_map, locate
from vw_runtime.navigation.answers import Position
from vw_runtime.navigation.ground import Demolition, Ground
from vw_runtime.navigation.overlay import Obstacle, gaps_m

_REACH_M = 3.0  # A named place is a doorstep, a little way out from its wall.


def _nearest(segments: Floats, owners: Ints, at: Position) -> tuple[float, int]:
    """How far away the nearest segment is, and its owner."""
    if not len(owners):
        return np.inf, -1
    gaps = gaps_m(segments, at.x, at.y)
    return float(gaps.min()), int(owners[gaps.argmin()])


def _barriers(city: City) -> tuple[Floats, Ints]:
    lines = city.lines
    owners = np.repeat(np.arange(len(lines)), np.diff(lines.ring_starts))
    is_barrier = lines.rows["surface"][owners[1:]] == Surface.BARRIER
    first = np.flatnonzero(is_barrier & (owners[1:] == owners[:-1]))
    return np.hstack([lines.points[first], lines.points[first + 1]]).T, owners[first]


@attrs.frozen
class Demolish(Command):
    """Clear away the building at a place, or else the nearest wall or fence within 3 m."""

    at: Where

    def apply(self, world: World, cause: int | None) -> None:
        ground, city, at = world.get(Ground), world.get(City), locate(world, self.at)
        sight, building = ground.sight, inside_building(ground.sight, at.x, at.y)
        if building >= 0:
            ground.demolish(world, Demolition(True, building, cause))
            return
        standing = ~np.isin(sight.owners, ground.overlay.demolished)
        wall_m, building = _nearest(sight.walls[standing].T, sight.owners[standing], at)
        segments, lines = city.derived(_barriers)
        standing = ~np.isin(lines, ground.overlay.breached)
        standing &= city.lines.rows["level"][lines] == at.level
        barrier_m, line = _nearest(segments[:, standing], lines[standing], at)
        if min(wall_m, barrier_m) > _REACH_M:
            raise RefusalError(
                "nothing_to_demolish",
                f"no building or barrier stands within {_REACH_M:g} m of [{at.x:g}, {at.y:g}]",
            )
        if wall_m <= barrier_m:
            ground.demolish(world, Demolition(True, building, cause))
        else:
            ground.demolish(world, Demolition(False, line, cause))


@attrs.frozen
class PlaceObstacle(Command):
    """Set down a wreck or a prop, which blocks a disc of ground for a while."""

    at: Where
    radius_m: float = attrs.field(default=1.0, validator=up_to(50.0))
    seconds: float = attrs.field(default=60.0, validator=up_to(1e9))

    def apply(self, world: World, cause: int | None) -> None:
        at = locate(world, self.at)
        check_on_map(world, at.x, at.y)
        until_frame = world.frame + max(1, round(self.seconds * world.clock.hz))
        obstacle = Obstacle(at.x, at.y, at.level, float(self.radius_m), until_frame, cause)
        world.get(Ground).place_obstacle(world, obstacle)


def _set_locked(world: World, where: Where, locked: bool, cause: int | None) -> None:
    ground, doors, at = world.get(Ground), world.get(City).doors, locate(world, where)
    standing = np.flatnonzero(~np.isin(doors["building"], ground.overlay.demolished))
    gap_m, door = _nearest(np.array([doors[axis][standing] for axis in "xyxy"]), standing, at)
    if gap_m > _REACH_M:
        raise RefusalError("no_door", f"no door is within {_REACH_M:g} m of [{at.x:g}, {at.y:g}]")
    if (door in ground.overlay.locked) == locked:
        state = "locked" if locked else "unlocked"
        raise RefusalError(f"already_{state}", f"door {door} is already {state}")
    ground.set_locked(world, door, locked, cause)


@attrs.frozen
class LockDoor(Command):
    """Lock the nearest door within 3 m of a place."""

    at: Where

    def apply(self, world: World, cause: int | None) -> None:
        _set_locked(world, self.at, True, cause)


@attrs.frozen
class UnlockDoor(Command):
    """Unlock the nearest door within 3 m of a place."""

    at: Where

    def apply(self, world: World, cause: int | None) -> None:
        _set_locked(world, self.at, False, cause)


GROUND_COMMANDS = (Demolish, PlaceObstacle, LockDoor, UnlockDoor)
