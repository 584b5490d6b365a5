"""Emergency vehicles on request. They set out unseen, drive to the place, and stop."""

from typing import Literal, get_args

import attrs
import numpy as np

from population.names import unused_name
from population.traffic.keyhole import Sight
from population.traffic.places import place_on, road_near
from population.traffic.settings import TrafficSettings
from vw_runtime import NameStem, StoryEvent, System, World
from vw_runtime.city.model import City
from vw_runtime.core.jit import Ints
from vw_runtime.core.records import Link
from vw_runtime.entities.vehicle_models import VehicleModel
from vw_runtime.entities.vehicles import create_vehicle, fit_vehicle
from vw_runtime.motion.bodies import Owner, Status
from vw_runtime.motion.driving.fleet import LANE, Fleet
from vw_runtime.motion.driving.system import Driving
from vw_runtime.navigation.answers import Position

Service = Literal["police", "ambulance", "fire_engine"]
EMERGENCY_NAMES = tuple(NameStem(service) for service in get_args(Service))
EMERGENCY_EVENTS = (
    StoryEvent(
        "dispatch.answered",
        "A request for an emergency vehicle was met, or given up.",
        ("service",),
        reasons=("met", "expired"),
        choices={"service": get_args(Service)},
        says="a call for {service} was answered",
        follows=(Link("command.received", {"command": ("request_vehicle",)}, anyone=True),),
    ),
    StoryEvent(
        "dispatch.ended",
        "An emergency vehicle stopped at the place that it was sent to, or gave up.",
        ("x", "y"),
        reasons=("arrived", "no_route", "interrupted"),
        says="the call of {entity} ended",
        follows=(Link("dispatch.answered", {"reason": ("met",)}),),
    ),
)
_SHARES_OF_A_ROAD = (0.1, 0.4, 0.7)


@attrs.define(eq=False)
class Call:
    service: str
    x: float
    y: float
    road: int
    at_m: float
    expires_frame: int
    cause: int | None
    tried: int = 0


def request_vehicle(
    world: World, service: Service, to: Position, cause: int | None, within_s: float = 30.0
) -> None:
    """`dispatch.answered` follows with this cause, and names the vehicle, which is script-owned."""
    road, at_m = road_near(world, to)
    expires = world.frame + world.clock.frames_in(within_s)
    world.get(Dispatch).calls.append(Call(service, to.x, to.y, road, at_m, expires, cause))


def roads_about(world: World, x: float, y: float, from_m: float, length_m: float) -> Ints:
    """The roads that a vehicle fits on, by how nearly they start `from_m` from a place."""
    graph = world.get(City).roads
    roads = np.flatnonzero((graph.roads["main"] != 0) & (graph.roads["length_m"] > length_m))
    starts = graph.junctions[graph.roads["start"][roads]]
    east, north = starts["x"] - x, starts["y"] - y
    off_m = np.sqrt(east * east + north * north) - from_m
    return roads[np.argsort(np.abs(off_m), kind="stable")]


def unseen_room_on(
    world: World, road: int, length_m: float, last_m: float | None = None
) -> tuple[int, float, Position] | None:
    """A lane, a place on it for a new vehicle's front short of `last_m`, and its middle."""
    graph, driving, sight = world.get(City).roads, world.get(Driving), Sight.now(world)
    lane = int(graph.roads["first_lane"][road])
    last_m = float(graph.roads["length_m"][road]) if last_m is None else last_m
    for share in _SHARES_OF_A_ROAD:
        at_m = length_m + (last_m - length_m) * share
        at = place_on(graph, lane, at_m - length_m / 2.0)
        if not sight.would_notice(at.x, at.y) and driving.fits(world, lane, at_m, 0.0, length_m):
            return lane, at_m, at
    return None


@attrs.define(eq=False)
class Dispatch(System):
    calls: list[Call] = attrs.Factory(list)
    on_their_way: dict[str, Call] = attrs.Factory(dict)  # Whose `cause` is then their answer.
    last_number: int = 0

    def fingerprint(self) -> object:
        return len(self.calls), len(self.on_their_way), self.last_number

    def control(self, world: World) -> None:
        if self.calls:
            call = self.calls.pop(0)
            if world.frame > call.expires_frame:
                told = {"service": call.service}
                world.journal.story("dispatch.answered", None, "expired", call.cause, **told)
            elif not self._set_out(world, call):
                self.calls.append(call)
        if self.on_their_way:
            self._hear_from_them(world)

    def _set_out(self, world: World, call: Call) -> bool:
        """Tries one road a frame, beginning with those at about the usual distance."""
        driving = world.get(Driving)
        length_m = world.tuning.all(VehicleModel)[call.service].length_m
        from_m = world.get(TrafficSettings).dispatch_from_m
        roads = roads_about(world, call.x, call.y, from_m, length_m)
        if not len(roads):
            return False
        road = int(roads[call.tried % len(roads)])
        call.tried += 1
        if driving.route(world, road, call.road) is None:
            return False
        room = unseen_room_on(world, road, length_m, call.at_m if road == call.road else None)
        if room is None:
            return False
        lane, at_m, at = room
        name, self.last_number = unused_name(world, call.service, self.last_number)
        row = create_vehicle(world, name, call.service, Owner.SCRIPT, at, "requested", call.cause)
        driving.place(world, row, lane, at_m, 0.0)
        told = {"service": call.service}
        call.cause = world.journal.story("dispatch.answered", name, "met", call.cause, **told)
        fit_vehicle(world, row, call.cause)
        driving.drive_to(world, row, call.road, call.at_m, call.cause)
        self.on_their_way[name] = call
        return True

    def _hear_from_them(self, world: World) -> None:
        fleet = world.get(Fleet)
        own = fleet.cells
        for name, call in list(self.on_their_way.items()):
            row = fleet.row_of.get(name)
            if row is None or own.guide[row] != LANE:
                reason = "interrupted"
            elif own.status[row] == Status.FAILED:
                reason = "no_route"
            elif own.status[row] == Status.ARRIVED:
                reason = "arrived"
            elif own.status[row] == Status.MOVING and own.goal_road[row] == call.road:
                continue
            else:
                reason = "interrupted"
            del self.on_their_way[name]
            place = {"x": round(call.x, 2), "y": round(call.y, 2)}
            world.journal.story("dispatch.ended", name, reason, call.cause, **place)
