"""What the population remembers of a unit on its way, and of one that is going home."""

from typing import Literal

import attrs

from vw_runtime import World
from vw_runtime.entities.call_outs import Unit, tell
from vw_runtime.motion.bodies import Bodies
from vw_runtime.navigation.answers import Position

NO_DOOR = -1
Stage = Literal["asked", "walking_in", "boarding", "driving", "stopping", "flying", "delivered"]


@attrs.frozen
class Entrance:
    """Where a unit came in, and so where it goes out."""

    at: Position
    reason: str
    door: int = NO_DOOR
    beyond: Position | None = None  # Off a sketch's ground: it walks to `at` from there.


@attrs.define(eq=False)
class Journey:
    since_frame: int  # Of this stage, or of the latest change of route.
    stage: Stage = "asked"
    on_foot: bool = False  # Whatever its kind says.
    tried: int = 0
    entrance: Entrance | None = None
    routed_to: Position | None = None
    moved_frame: int = 0  # When its car last moved.
    stops_for: str = ""
    numbers: dict[str, float | str] = attrs.Factory(dict)  # What decided that.
    left_aboard: list[str] = attrs.Factory(list)  # They were down when the rest got out.
    velocity: tuple[float, float] = (0.0, 0.0)  # Of an aircraft.

    def begin(self, world: World, stage: Stage) -> None:
        self.stage, self.since_frame, self.moved_frame = stage, world.frame, world.frame
        self.tried, self.routed_to = 0, None

    def lasted_s(self, world: World) -> float:
        return (world.frame - self.since_frame) * world.dt


@attrs.define(eq=False)
class Departure:
    """Those who are no longer wanted: a released unit, or a crew that was stranded."""

    unit: int | None
    members: list[str]
    vehicle: str | None
    entrance: Entrance
    record: int
    since_frame: int
    stage: Literal["boarding", "driving", "walking", "walking_out", "flying"]
    velocity: tuple[float, float] = (0.0, 0.0)


def rows_of(world: World, names: list[str]) -> list[int]:
    row_of = world.get(Bodies).row_of
    return [row_of[name] for name in names if name in row_of]


def deliver(world: World, unit: Unit, journey: Journey, reason: str, **numbers: object) -> None:
    bodies = world.get(Bodies)
    at = bodies.position(rows_of(world, unit.members)[0])
    place = {"x": round(at.x, 2), "y": round(at.y, 2)}
    tell(world, unit, "unit.delivered", reason, None, **place, **numbers)
    unit.state = "arrived"
    journey.begin(world, "flying" if unit.airborne else "delivered")


def fail(world: World, unit: Unit, reason: str) -> None:
    tell(world, unit, "unit.failed", reason)
    unit.state = "failed"
