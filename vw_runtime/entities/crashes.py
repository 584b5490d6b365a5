"""What follows when a vehicle off the lanes runs into something or someone."""

import attrs
import numpy as np

from vw_runtime.city.model import City, Surface
from vw_runtime.core.decisions import compared
from vw_runtime.core.entity import System
from vw_runtime.core.jit import Floats, Table, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.core.phases import Contact
from vw_runtime.core.records import Link, StoryEvent, placed
from vw_runtime.core.world import World
from vw_runtime.entities.harm import HarmSettings, condition_of, fall, hurt
from vw_runtime.entities.occupants import cabin_of
from vw_runtime.entities.parking import Parking
from vw_runtime.entities.stimuli import raise_stimulus
from vw_runtime.entities.vehicle_settings import CrashSettings
from vw_runtime.entities.wrecks import wreck
from vw_runtime.motion.bodies import FREE, Bodies
from vw_runtime.motion.driving.fleet import TRACK, Fleet
from vw_runtime.motion.driving.wheel import Impact, Wheel
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.overlay import gaps_m

_THINGS = ("vehicle", "building", "water", "obstacle", "edge")
_DRIVING = Link("command.received", {"command": ("steer", "drive", "drive_to")}, anyone=True)
_TOUCHING_M = 1.0  # Beyond the half width, from the middle of the bumper.
_PERSON_M = 0.2
CRASH_EVENTS = (
    StoryEvent(
        "vehicle.crashed",
        "A vehicle hit something hard enough to be a wreck, or was hit.",
        ("other", "x", "y"),
        reasons=(*_THINGS, "was_hit"),
        says="{entity} crashed at [{x}, {y}]",
        follows=(_DRIVING,),
    ),
    StoryEvent(
        "vehicle.bumped",
        "A vehicle was stopped by something, too gently for a crash.",
        ("other", "x", "y"),
        reasons=_THINGS,
        says="{entity} bumped into something at [{x}, {y}]",
        instead_of=(Link("vehicle.crashed"),),
    ),
    StoryEvent(
        "vehicle.hit_person",
        "A vehicle ran into someone.",
        ("person", "x", "y"),
        reasons=(),
        says="{entity} hit {person}",
        follows=(_DRIVING,),
    ),
)


@attrs.define(eq=False)
class Crashes(System):
    touching: list[tuple[int, int]] = attrs.Factory(list)  # The ids of a vehicle and a person.

    def fingerprint(self) -> object:
        return len(self.touching)

    def post_physics(self, world: World) -> None:
        wheel = world.get(Wheel)
        if not wheel.off_lane:
            return
        least, fleet = world.get(CrashSettings).bump_from_speed, world.get(Fleet)
        before, self.touching = self.touching, []
        for row in wheel.off_lane:
            if fleet.cells.speed[row] >= least:
                self._find_people(world, row, before)
        for impact in wheel.impacts:
            is_body = impact.other >= 0
            _touch(world, fleet.names[impact.row], Contact.BODY if is_body else Contact.WALL)
            if is_body:
                _touch(world, fleet.names[impact.other], Contact.BODY)
            if impact.speed >= least and not cabin_of(world, impact.row).wrecked:
                _collide(world, impact)

    def _find_people(self, world: World, row: int, before: list[tuple[int, int]]) -> None:
        bodies, fleet, person = world.get(Bodies), world.get(Fleet), -1
        while (person := _next_under(bodies.rows, fleet.rows, row, person + 1)) >= 0:
            self.touching.append((fleet.cells.id[row], bodies.cells.id[person]))
            for name in (fleet.names[row], bodies.names[person]):
                _touch(world, name, Contact.BODY)
            if self.touching[-1] not in before:
                at, cause = bodies.position(person), cabin_of(world, row).moved_by
                least = world.get(CrashSettings).bump_from_speed
                fields = compared(fleet.cells.speed[row], least, "crash.bump_from_speed", "m/s")
                fields |= {"person": bodies.names[person], **bodies.placed(person)}
                told = world.journal.story(
                    "vehicle.hit_person", fleet.names[row], None, cause, **fields
                )
                raise_stimulus(world, "crash", at, cause=told)
                _run_over(world, row, person, told)


def _touch(world: World, name: str, contact: Contact) -> None:
    if (handle := world.named(name)) is not None:
        world.touch(handle, contact)


def _run_over(world: World, vehicle: int, person: int, cause: int) -> None:
    """Damage goes with the energy, and so with the square of the speed."""
    speed, deadly = world.get(Fleet).cells.speed[vehicle], world.get(HarmSettings).deadly_speed
    by = cabin_of(world, vehicle).driver or world.get(Fleet).names[vehicle]
    numbers = compared(speed, deadly, "harm.deadly_speed", "m/s")
    told = hurt(world, person, speed * speed / (deadly * deadly), by, cause, "vehicle", **numbers)
    if not condition_of(world, person):  # Nobody keeps their feet against a vehicle.
        fall(world, person, cause=told, reason="damage")


@lean_kernel
def _next_under(bodies: Table, vehicles: Table, row: int, first: int) -> int:
    """The first person on foot, from that row on, whom the vehicle touches; or -1."""
    vehicle = vehicles[row]
    east, north = vehicle["facing_x"], vehicle["facing_y"]
    for index in range(first, len(bodies)):
        body = bodies[index]
        to_x, to_y = body["x"] - vehicle["x"], body["y"] - vehicle["y"]
        if (
            abs(to_y * east - to_x * north) < vehicle["width_m"] / 2.0 + _PERSON_M
            and abs(to_x * east + to_y * north) < vehicle["length_m"] / 2.0 + _PERSON_M
            and body["kind"] != FREE
            and body["level"] == vehicle["level"]
            and not body["riding"]
        ):
            return index
    return -1


def _collide(world: World, impact: Impact) -> None:
    fleet, limit, row = world.get(Fleet), world.get(CrashSettings).from_speed, impact.row
    thing, other = ("vehicle", impact.other) if impact.other >= 0 else _thing_at(world, impact)
    numbers = compared(impact.speed, limit, "crash.from_speed", "m/s")
    fields = placed(impact.at.x, impact.at.y)
    if other >= 0:
        fields["other"] = fleet.names[other]
    event = "vehicle.crashed" if impact.speed >= limit else "vehicle.bumped"
    cause = cabin_of(world, row).moved_by
    told = world.journal.story(event, fleet.names[row], thing, cause, **fields, **numbers)
    if impact.speed < limit:
        return
    raise_stimulus(world, "crash", impact.at, cause=told)
    wreck(world, row, told)
    if other >= 0 and fleet.cells.guide[other] != TRACK and not cabin_of(world, other).wrecked:
        fields = {**fleet.placed(other), "other": fleet.names[row], **numbers}
        hit = world.journal.story("vehicle.crashed", fleet.names[other], "was_hit", told, **fields)
        wreck(world, other, hit)


def _thing_at(world: World, impact: Impact) -> tuple[str, int]:
    """The navmesh says only that the ground ends here. Whatever is nearest is what ends it."""
    ground, at = world.get(Ground), impact.at
    parked = {disc: row for row, discs in world.get(Parking).discs.items() for disc in discs}
    near = [(world.get(Fleet).cells.width_m[impact.row] / 2.0 + _TOUCHING_M, "edge", -1)]
    for disc in ground.overlay.obstacles:
        if disc.level == at.level:
            gap_m = length(disc.x - at.x, disc.y - at.y) - disc.radius_m
            near.append((gap_m, "vehicle" if disc in parked else "obstacle", parked.get(disc, -1)))
    outlines = {"building": ground.sight.walls.T, "water": world.get(City).derived(_banks)}
    for thing, segments in outlines.items():
        if segments.size and at.level == 0:
            near.append((float(gaps_m(segments, at.x, at.y).min()), thing, -1))
    return min(near)[1:]


def _banks(city: City) -> Floats:
    water = np.flatnonzero(city.areas.rows["surface"] == Surface.WATER).tolist()
    rings = [ring for index in water for ring in city.areas.rings(index)]
    return np.vstack([np.zeros((0, 4)), *(np.hstack([ring[:-1], ring[1:]]) for ring in rings)]).T
