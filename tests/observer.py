"""Counts pops from what a renderer gets. It shares no code with the keyhole or the sight grid."""

import math

import numpy as np
import shapely

AT_DOOR_M = 2.0
WAY_THROUGH_DOOR = {"appeared": "out", "vanished": "in"}


class PopObserver:
    """Call `look` after every frame. `pops` lists whoever appeared, vanished or jumped in sight."""

    def __init__(self, sim, within_m=80.0, fastest_mps=12.0):
        self.sim = sim
        self.pops = []
        self.changes = 0  # Seen or not.
        self.doors_seen = 0
        self._within_m = within_m
        self._longest_step_m = fastest_mps * sim.world.dt
        self._walls = shapely.STRtree(sim.city.footprints())
        self._before = self._ambient()

    def look(self):
        before, now = self._before, self._ambient()
        _, old, new = np.intersect1d(before["id"], now["id"], True, True)
        steps = np.hypot(now["x"][new] - before["x"][old], now["y"][new] - before["y"][old])
        for what, people in (
            ("appeared", np.delete(now, new)),
            ("vanished", np.delete(before, old)),
            ("jumped", now[new[steps > self._longest_step_m]]),
        ):
            self.changes += len(people)
            for name, x, y in people[["name", "x", "y"]].tolist():
                seen = any(self._sees(camera, x, y) for camera in self.sim.cameras)
                if seen and self._used_door(what, name, x, y):
                    self.doors_seen += 1
                elif seen:
                    self.pops.append((self.sim.frame, what, name))
        self._before = now

    def _used_door(self, what, name, x, y):
        """In this very frame, in the right direction, and standing at that door of the city."""
        doors = self.sim.city.doors
        return any(
            record.frame == self.sim.frame
            and record.reason == WAY_THROUGH_DOOR.get(what)
            and 0 <= record.fields["door"] < len(doors)
            and math.dist((x, y), doors[["x", "y"]][record.fields["door"]].item()) <= AT_DOOR_M
            for record in self.sim.journal.find("door.used", entity=name)
        )

    def _ambient(self):
        poses = self.sim.poses()
        return poses[poses["kind"] != "player"]

    def _sees(self, camera, x, y):
        bearing = math.degrees(math.atan2(y - camera.y, x - camera.x))
        if camera.faded or math.hypot(x - camera.x, y - camera.y) >= self._within_m:
            return False
        if abs((bearing - camera.facing + 180) % 360 - 180) > camera.fov / 2:
            return False
        ray = shapely.LineString([(camera.x, camera.y), (x, y)])
        return not len(self._walls.query(ray, predicate="intersects"))
