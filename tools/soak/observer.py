"""Counts pops from what a renderer gets. It shares no code with the keyhole or the sight grid."""

import math

import numpy as np
import shapely

import vw
from population.wildlife.settings import (
    FIRST_GULL_ID,
    FIRST_KITTIWAKE_ID,
    FIRST_PIGEON_ID,
    WildlifeSettings,
)
from vw_runtime import Record
from vw_runtime.core.jit import Table
from vw_runtime.entities.views import ACTIVITIES, KINDS, Camera, nameless_poses, names_of

_AT_A_DOOR_M = 2.0
_WAY_THROUGH_DOOR = {"appeared": "out", "vanished": "in"}
_BY_VEHICLE = {"appeared": "vehicle.left", "vanished": "vehicle.entered"}
_AT_A_VEHICLE_M = 5.0  # Beyond half its length.
_ROUNDING = 1.01  # Birds fly at exactly their limit.
_PLAYER, _VEHICLE, _ANIMAL = KINDS.index("player"), KINDS.index("vehicle"), KINDS.index("animal")
_DRIVE, _RIDE = ACTIVITIES.index("drive"), ACTIVITIES.index("ride")


class PopObserver:
    """Call `look` after every frame. `pops` lists whoever appeared, vanished or jumped in sight,
    and `jumps` whoever jumped anywhere. Going through a real door is no pop."""

    def __init__(
        self, sim: vw.Simulation, within_m: float = 80.0, fastest_mps: float = 6.0
    ) -> None:
        self.sim = sim
        self.pops: list[tuple[int, str, str]] = []
        self.jumps: list[tuple[int, str]] = []
        self.changes = 0  # Seen or not.
        self.doors_seen = 0
        self._within_m = within_m
        self._fastest_mps = fastest_mps  # For a vehicle, beyond its own speed. Not for fliers.
        self._walls = shapely.STRtree(sim.city.footprints())
        self._used_doors: list[Record] = []  # Vehicles' too.
        self.poses = _outdoors(sim)
        self.names = np.array(names_of(sim.world, self.poses), object)
        sim.journal.subscribe(self._hear)

    def look(self) -> None:
        before, names_before = self.poses, self.names
        self.poses = now = _outdoors(self.sim)
        if len(before) == len(now) and np.array_equal(before["id"], now["id"]):
            every = slice(None)
            self._note_all("jumped", now, self.names, self._jumped(before, every, every))
        else:
            _, old, new = np.intersect1d(before["id"], now["id"], True, True)
            came, went = _others(len(now), new), _others(len(before), old)
            self.names = np.empty(len(now), object)  # Looking all up would cost most of a frame.
            self.names[new] = names_before[old]
            self.names[came] = names_of(self.sim.world, now[came])
            self._note_all("appeared", now, self.names, came)
            self._note_all("vanished", before, names_before, went)
            self._note_all("jumped", now, self.names, new[self._jumped(before, old, new)])
        self._used_doors.clear()

    def _jumped(self, before: Table, old: Table | slice, new: Table | slice) -> Table:
        now = self.poses
        east, north = now["x"][new] - before["x"][old], now["y"][new] - before["y"][old]
        own_mps = np.maximum(now["speed"][new], before["speed"][old])
        allowed_mps = own_mps * (now["kind"][new] == _VEHICLE) + self._fastest_mps
        flight_mps = self.sim.world.get(WildlifeSettings).flight_speed
        allowed_mps = np.where(_flies(now)[new], flight_mps * _ROUNDING, allowed_mps)
        return np.flatnonzero(east**2 + north**2 > (allowed_mps * self.sim.world.dt) ** 2)

    def _note_all(self, what: str, poses: Table, names: Table, changed: Table) -> None:
        for index in changed.tolist():
            if poses["kind"][index] != _PLAYER:
                self._note(what, names[index], float(poses["x"][index]), float(poses["y"][index]))

    def _hear(self, record: Record) -> None:
        if record.event in ("door.used", *_BY_VEHICLE.values()):
            self._used_doors.append(record)

    def _note(self, what: str, name: str, x: float, y: float) -> None:
        self.changes += 1
        if what == "jumped":
            self.jumps.append((self.sim.frame, name))
        if not any(self._sees(camera, x, y) for camera in self.sim.cameras):
            return
        if self._used_door(what, name, x, y) or self._used_vehicle(what, name, x, y):
            self.doors_seen += 1
        else:
            self.pops.append((self.sim.frame, what, name))

    def _used_door(self, what: str, name: str, x: float, y: float) -> bool:
        """In this very frame, in the right direction, and standing at that door of the city."""
        doors = self.sim.city.doors[["x", "y"]]
        return any(
            (record.entity, record.reason) == (name, _WAY_THROUGH_DOOR.get(what))
            and record.fields["door"] in range(len(doors))
            and math.dist((x, y), doors[record.fields["door"]].item()) <= _AT_A_DOOR_M
            for record in self._used_doors
        )

    def _used_vehicle(self, what: str, name: str, x: float, y: float) -> bool:
        """Likewise, and standing by that vehicle."""
        for record in self._used_doors:
            told = (record.entity, record.event) == (name, _BY_VEHICLE.get(what))
            if told and record.fields["vehicle"] in self.names:
                pose = self.poses[self.names.tolist().index(record.fields["vehicle"])]
                return bool(
                    math.dist((x, y), (pose["x"], pose["y"]))
                    <= pose["length"] / 2 + _AT_A_VEHICLE_M
                )
        return False

    def _sees(self, camera: Camera, x: float, y: float) -> bool:
        if camera.faded or math.hypot(x - camera.x, y - camera.y) >= self._within_m:
            return False
        bearing = math.degrees(math.atan2(y - camera.y, x - camera.x))
        if abs((bearing - camera.facing + 180) % 360 - 180) > camera.fov / 2:
            return False
        ray = shapely.LineString([(camera.x, camera.y), (x, y)])
        return not len(self._walls.query(ray, predicate="intersects"))


def _outdoors(sim: vw.Simulation) -> Table:
    """The poses of all but riders, who are judged as they get in and out."""
    poses = nameless_poses(sim.world, with_far=True)
    is_riding = (poses["activity"] == _DRIVE) | (poses["activity"] == _RIDE)
    return poses.take(np.flatnonzero(~is_riding)) if is_riding.any() else poses


def _flies(poses: Table) -> Table:
    """Gulls and kittiwakes. The other animals walk."""
    ids = poses["id"]
    is_kittiwake = (ids >= FIRST_KITTIWAKE_ID) & (ids < FIRST_PIGEON_ID)
    return np.asarray((poses["kind"] == _ANIMAL) & (is_kittiwake | (ids >= FIRST_GULL_ID)))


def _others(count: int, these: Table) -> Table:
    is_other = np.ones(count, bool)
    is_other[these] = False
    return np.flatnonzero(is_other)
