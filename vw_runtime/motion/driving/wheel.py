"""The owner of steered bodies: those of real vehicles on lanes, and of any that is off them."""

import attrs
import numpy as np

from vw_runtime.core.codec import derived
from vw_runtime.core.entity import System
from vw_runtime.core.jit import Table
from vw_runtime.core.maths import heading
from vw_runtime.core.world import World
from vw_runtime.motion.bodies import Status
from vw_runtime.motion.driving.fleet import PARKED, WHEEL, Fleet
from vw_runtime.motion.driving.wheel_bodies import (
    NO_CELL,
    STEERED,
    WheelSettings,
    stray_m,
    track_lanes,
)
from vw_runtime.motion.driving.wheel_controls import ARRIVED, CLEAR, drive
from vw_runtime.navigation.answers import Position
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.mesh_queries import ANY_LEVEL, snap

_POSE = ("x", "y", "facing_x", "facing_y")
_ON_GROUND_M = 1.0


@attrs.frozen
class Impact:
    row: int
    other: int  # The row of the vehicle that it hit; negative for anything else.
    speed: float
    at: Position  # The middle of its leading bumper.


@attrs.define(eq=False)
class Wheel(System):
    """It runs once `Driving` has moved the vehicles on lanes."""

    steered: Table = attrs.Factory(lambda: np.zeros(0, STEERED))
    off_lane: dict[int, None] = attrs.Factory(dict)  # The rows that their own controls guide.
    ground_version: int = 0

    impacts: list[Impact] = derived(list)  # In this frame.

    def fingerprint(self) -> object:
        return len(self.off_lane)  # The rest shows in the fleet within a frame.

    def post_physics(self, world: World) -> None:
        if not len(self.steered):
            return
        settings = world.tuning.row(world.get(WheelSettings))
        track_lanes(world.get(Fleet).rows, self.steered, settings, world.dt)
        self.impacts = []
        if self.off_lane and self.ground_version != world.get(Ground).version:
            self.ground_version, self.steered["cell"] = world.get(Ground).version, NO_CELL
        for row in self.off_lane:
            self._drive(world, row, settings)

    def fit(self, world: World, row: int, wheelbase_m: float, full_throttle: float) -> None:
        """Give a vehicle a steered body, unless it has one."""
        fleet = world.get(Fleet)
        if len(self.steered) <= row:
            more = np.zeros(len(fleet.table) - len(self.steered), STEERED)
            self.steered = np.concatenate([self.steered, more])
        if self.steered["id"][row] != fleet.cells.id[row]:
            self.steered[row] = 0
            body = self.steered[row]
            body["id"], body["wheelbase_m"] = fleet.cells.id[row], wheelbase_m
            body["full_throttle"] = full_throttle

    def take(self, world: World, row: int) -> None:
        """Have its own controls guide a vehicle that is on no lane, from its pose and speed."""
        vehicle, body = world.get(Fleet).rows[row], self.steered[row]
        if row not in self.off_lane:
            body["velocity"] = vehicle["speed"]
            self.set_controls(row, 0.0, 0.0, 0.0)
        for column in _POSE:
            body[column] = vehicle[column]
        vehicle["guide"], body["cell"], self.off_lane[row] = WHEEL, NO_CELL, None

    def let_go(self, row: int) -> None:
        self.off_lane.pop(row, None)
        if row < len(self.steered):
            self.steered["slack_m"][row] = 0.0

    def park(self, world: World, row: int) -> None:
        cells = world.get(Fleet).cells
        self.let_go(row)
        cells.guide[row], cells.speed[row], cells.acceleration[row] = PARKED, 0.0, 0.0

    def merge(self, world: World, row: int, was: np.void) -> None:
        """For a vehicle just put on a lane: it pulls in from the pose of `was`, its earlier row."""
        vehicle, body = world.get(Fleet).rows[row], self.steered[row]
        self.let_go(row)
        for column in _POSE:
            body[column] = was[column]
        body["slack_m"] = stray_m(body, vehicle)
        for column in _POSE:
            vehicle[column] = was[column]

    def set_controls(
        self, row: int, throttle: float | None, brake: float | None, steering: float | None
    ) -> None:
        """Each stays as it is until it is given again."""
        body = self.steered[row]
        body["aim_speed"] = 0.0
        for column, value in (("throttle", throttle), ("brake", brake), ("steering", steering)):
            body[column] = body[column] if value is None else value

    def aim(self, world: World, row: int, goal: Position, speed: float) -> None:
        """Drive straight for a place, whatever is in the way, and stop there."""
        body = self.steered[row]
        body["aim_x"], body["aim_y"], body["aim_speed"] = goal.x, goal.y, speed
        world.get(Fleet).cells.status[row] = Status.MOVING

    def steering_degrees(self, row: int) -> float:
        return (heading(1.0, float(self.steered["turn"][row])) + 180.0) % 360.0 - 180.0

    def _drive(self, world: World, row: int, settings: np.void) -> None:
        fleet, body = world.get(Fleet), self.steered[row]
        if body["cell"] == NO_CELL:
            at = Position(fleet.cells.x[row], fleet.cells.y[row], fleet.cells.level[row])
            body["cell"] = cell_under(world, at)
        if body["cell"] == NO_CELL:  # Something has been set down on top of it.
            body["velocity"] = fleet.cells.speed[row] = 0.0
            return
        mesh, is_reversing = world.get(Ground).mesh, body["velocity"] < 0.0
        ending, speed = drive(fleet.rows, self.steered, row, mesh, settings, world.dt)
        if ending == ARRIVED:
            self.set_controls(row, 0.0, 0.0, 0.0)
            fleet.cells.status[row] = Status.ARRIVED
        elif ending != CLEAR:
            cells = fleet.cells
            ahead_m = cells.length_m[row] * (-0.5 if is_reversing else 0.5)
            x = cells.x[row] + cells.facing_x[row] * ahead_m
            y = cells.y[row] + cells.facing_y[row] * ahead_m
            at = Position(x, y, cells.level[row])
            self.impacts.append(Impact(row, int(ending), float(speed), at))


def cell_under(world: World, at: Position) -> int:
    """Of the navmesh, on that level if there is one there; or `NO_CELL`."""
    mesh = world.get(Ground).mesh
    cell = snap(mesh, at.x, at.y, at.level, _ON_GROUND_M)[0]
    return int(cell if cell >= 0 else snap(mesh, at.x, at.y, ANY_LEVEL, _ON_GROUND_M)[0])
