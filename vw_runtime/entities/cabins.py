"""Who is in which vehicle. Only vehicles with real people in them, or a history, have a cabin."""

import attrs
import numpy as np

from vw_runtime.core.codec import derived
from vw_runtime.core.entity import System
from vw_runtime.core.jit import Ints, Table, lean_kernel
from vw_runtime.core.world import World
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.driving.fleet import Fleet


@attrs.define(eq=False)
class Cabin:
    riders: list[str] = attrs.Factory(list)  # The real ones, the driver among them.
    driver: str | None = None  # If real.
    pretend: list[str] = attrs.Factory(list)  # Its own people, while they are not real.
    own: list[str] = attrs.Factory(list)  # Those who came with it and are still aboard.
    unattended: bool = False  # Nobody is driving, so it is held.
    moved_by: int | None = None  # The record of what last set it going, or wrecked it.
    wrecked: bool = False
    deserted_frame: int | None = None  # Since when it has waited to be cleared away.


@attrs.define(eq=False)
class Cabins(System):
    """Carries riders along, after vehicles have moved and before cameras follow."""

    by_row: dict[int, Cabin] = attrs.Factory(dict)  # Rows of the fleet.
    vehicle_of: dict[int, int] = attrs.Factory(dict)  # By a rider's row of the bodies.

    _pairs: Ints | None = derived()

    def fingerprint(self) -> object:
        return len(self.by_row), len(self.vehicle_of)  # Riders show in the bodies.

    def post_physics(self, world: World) -> None:
        if self.vehicle_of:
            self.carry(world)

    def carry(self, world: World) -> None:
        if self._pairs is None:
            self._pairs = np.array(list(self.vehicle_of.items()), np.int64).reshape(-1, 2)
        _carry(world.get(Bodies).rows, world.get(Fleet).rows, self._pairs)

    def seat(self, world: World, person: int, vehicle: int, *, driving: bool) -> None:
        bodies, cabin = world.get(Bodies), self.by_row[vehicle]
        cabin.riders.append(bodies.names[person])
        cabin.driver = bodies.names[person] if driving else cabin.driver
        self.vehicle_of[person], self._pairs = vehicle, None
        bodies.cells.riding[person] = world.get(Fleet).cells.id[vehicle]
        self.carry(world)

    def vacate(self, world: World, person: int) -> None:
        """For whatever reason they go: a vehicle that loses its driver brakes to a stand."""
        bodies, vehicle = world.get(Bodies), self.vehicle_of.pop(person)
        name, cabin = bodies.names[person], self.by_row[vehicle]
        bodies.cells.riding[person], bodies.cells.speed[person], self._pairs = 0, 0.0, None
        cabin.riders.remove(name)
        is_pretend = name in cabin.pretend
        if name in cabin.own and not is_pretend:
            cabin.own.remove(name)
        if name == cabin.driver:
            cabin.driver = None
            self.attend(world, vehicle, attended=is_pretend)

    def attend(self, world: World, vehicle: int, *, attended: bool) -> None:
        """Say whether anyone is driving. A hold that somebody else made is left alone."""
        cabin = self.by_row[vehicle]
        if cabin.unattended == attended:
            cabin.unattended = not attended
            world.get(Fleet).cells.held[vehicle] = int(not attended)

    def driven_by(self, world: World, person: int) -> int | None:
        """The vehicle of which someone is the driver."""
        vehicle = self.vehicle_of.get(person)
        if vehicle is None or self.by_row[vehicle].driver != world.get(Bodies).names[person]:
            return None
        return vehicle


@lean_kernel
def _carry(bodies: Table, vehicles: Table, pairs: Ints) -> None:
    for index in range(len(pairs)):
        body, vehicle = bodies[pairs[index, 0]], vehicles[pairs[index, 1]]
        body["x"], body["y"], body["level"] = vehicle["x"], vehicle["y"], vehicle["level"]
        body["facing_x"], body["facing_y"] = vehicle["facing_x"], vehicle["facing_y"]
        body["speed"] = vehicle["speed"]
