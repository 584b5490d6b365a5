"""Commands that set a crowd moving."""

import attrs
import numpy as np
from attrs import validators

from population.crowds.gates import gates_at, hold_back
from population.crowds.manager import Crowds
from vw_runtime import Command, Where, World
from vw_runtime.entities.commands import up_to
from vw_runtime.entities.harm import Health
from vw_runtime.entities.places import locate
from vw_runtime.motion.bodies import PED, Bodies

MOST_GOALS = 16  # Each has a field of its own.


@attrs.frozen
class ReleaseCrowd(Command):
    """Let people out of a building's doors, each to walk to one of the places and go in."""

    at: Where
    count: int = attrs.field(validator=validators.gt(0))
    to: tuple[Where, ...] = attrs.field(
        validator=[validators.min_len(1), validators.max_len(MOST_GOALS)]
    )
    per_second: float | None = attrs.field(default=None, validator=up_to(1e6))  # Stewards' limit.

    def apply(self, world: World, cause: int | None) -> None:
        goals = [gates_at(world, place) for place in self.to]
        gates = gates_at(world, self.at)
        if self.per_second is not None:
            hold_back(gates, self.per_second)
        world.get(Crowds).release(world, gates, self.count, goals, cause)


@attrs.frozen
class Evacuate(Command):
    """All on foot within the radius, players aside, run to the nearest exit and leave by it."""

    at: Where
    radius_m: float = attrs.field(validator=validators.gt(0.0))
    exits: tuple[Where, ...] = attrs.field(validator=validators.min_len(1))

    def apply(self, world: World, cause: int | None) -> None:
        exits = [gate for place in self.exits for gate in gates_at(world, place)]
        at, rows = locate(world, self.at), world.get(Bodies).rows
        east, north = rows["x"] - at.x, rows["y"] - at.y
        within = east * east + north * north <= self.radius_m * self.radius_m
        able = (rows["kind"] == PED) & (rows["riding"] == 0) & (rows["condition"] != Health.DEAD)
        chosen = np.flatnonzero(within & able).tolist()
        world.get(Crowds).evacuate(world, chosen, exits, cause)


CROWD_COMMANDS = (ReleaseCrowd, Evacuate)
