"""One person's use of a trip: to the stop, in by a door, about the cabin, and out again."""

import enum

import attrs

from population.transit.doors import landings, mesh_of, open_doors, to_cabin, to_world
from population.transit.run import Run
from vw_runtime import World
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.navigation.answers import NoPathError, Position
from vw_runtime.navigation.cabin_mesh import Point, gap_m


class Stage(enum.Enum):
    WAITING = "waiting"  # At the stop, or on the way there.
    BOARDING = "boarding"  # On the ground, making for a door.
    RIDING = "riding"
    ALIGHTING = "alighting"


@attrs.define(eq=False)
class Passenger:
    name: str
    vehicle: str
    number: int  # Of the trip.
    call: int  # At which they board.
    goal: Position  # On the ground, while they are.
    cause: int | None
    since_frame: int
    to: str | None = None  # The stop at which they get off; else they ride to the end.
    sits: bool = True
    stage: Stage = Stage.WAITING
    why_off: str = ""
    at: Point = (0.0, 0.0)  # In the cabin.
    path: list[Point] = attrs.Factory(list)

    @property
    def is_aboard(self) -> bool:
        return self.stage in (Stage.RIDING, Stage.ALIGHTING)

    @property
    def place(self) -> Point:
        """Where in the cabin they are, or will be."""
        return self.path[-1] if self.path else self.at

    def is_down(self, world: World) -> bool:
        bodies = world.get(Bodies)
        return bool(bodies.cells.condition[bodies.row_of[self.name]])

    def walk_inside(self, world: World, run: Run, goal: Point) -> None:
        self.path = mesh_of(world, run).route(self.at, goal, open_doors(world, run))

    def make_for_ground(self, world: World, run: Run, reason: str) -> None:
        """Raises `NoPathError` if the cabin is not linked to the ground."""
        outside = (0.0, run.model(world).width_m)
        if run.open_side:
            outside = to_cabin(world, run, nearest_landing(world, run, self.at))
        self.walk_inside(world, run, outside)
        self.stage, self.why_off = Stage.ALIGHTING, reason

    def step(self, world: World, run: Run) -> None:
        """Walk on for a frame, and put the body at its place in the vehicle."""
        cells, row = world.get(Bodies).cells, world.get(Bodies).row_of[self.name]
        if self.stage is Stage.RIDING and self.is_down(world):
            self.path.clear()
        left_m, was = cells.walk_speed[row] * world.dt, self.at
        while self.path and (leg_m := gap_m(self.at, self.path[0])) <= left_m:
            self.at, left_m = self.path.pop(0), left_m - leg_m
        if self.path:
            (ahead_m, aside_m), (to_ahead_m, to_aside_m) = self.at, self.path[0]
            share = left_m / leg_m
            self.at = (
                ahead_m + (to_ahead_m - ahead_m) * share,
                aside_m + (to_aside_m - aside_m) * share,
            )
        here = to_world(world, run, self.at)
        cells.x[row], cells.y[row] = here.x, here.y
        if (step_m := gap_m(was, self.at)) and not world.get(Fleet).cells.speed[run.row]:
            before = to_world(world, run, was)
            cells.facing_x[row] = (here.x - before.x) / step_m
            cells.facing_y[row] = (here.y - before.y) / step_m
            cells.speed[row] = step_m / world.dt


def nearest_landing(world: World, run: Run, point: Point) -> Position:
    found = landings(world, run, run.open_side)
    if not found:
        raise NoPathError("no_platform", "there is nowhere to stand outside its doors")
    return min(found, key=lambda landing: gap_m(to_cabin(world, run, landing), point))
