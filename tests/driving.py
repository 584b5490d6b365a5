"""A world in which only signals and driving run, judged by the soak's warden."""

import datetime
import random

import numpy as np

from soak.traffic import TrafficWarden
from vw.frame import standard_registry
from vw_runtime import Registry, System, World
from vw_runtime.city.roads.model import PORTAL
from vw_runtime.core.clock import Calendar
from vw_runtime.entities.views import raw_poses
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.motion.driving.scene import LEAVE
from vw_runtime.motion.driving.system import Driving

_SYSTEMS = ("bodies", "fleet", "props", "ground", "sky", "fields", "signals", "driving")
_NOON = Calendar(datetime.datetime(2026, 6, 10, 12))
CAR, BUS = (4.5, 1.8), (12.0, 2.5)


def _registry():
    everything, registry = standard_registry(), Registry()
    for category in everything.categories():
        for name, thing in everything.all(category).items():
            if category != System.category or name in _SYSTEMS:
                registry.add(thing)
    return registry


class Street:
    """Keywords are `driving` settings."""

    def __init__(self, city, hz=10, judged=True, seed=1, **settings):
        tuning = {f"driving.{key}": value for key, value in settings.items()} | {"world.hz": hz}
        self.city, self.graph = city, city.roads
        self.world = World(seed, registry=_registry(), tuning=tuning, shared=[city, _NOON])
        self.fleet, self.driving = self.world.get(Fleet), self.world.get(Driving)
        self.warden = TrafficWarden(self) if judged else None
        self.chance, self.left = random.Random(seed), 0
        roads, is_portal = self.graph.roads, self.graph.junctions["control"] == PORTAL
        usable = (roads["main"] != 0) & (roads["buses_only"] == 0)
        self.entries = np.flatnonzero(is_portal[roads["start"]] & usable).tolist()
        self.exits = np.flatnonzero(is_portal[roads["end"]] & usable).tolist()

    frame = property(lambda self: self.world.frame)
    time = property(lambda self: self.world.time)
    cars = property(lambda self: self.fleet.rows)

    def lane(self, x, y, facing=None):
        return self.driving.lane_near(self.world, x, y, facing=facing)[:2]

    def road(self, x, y, facing=None):
        return int(self.graph.lanes["road"][self.lane(x, y, facing)[0]])

    def add(self, lane, at_m, speed=0.0, goal=None, size=CAR, **columns):
        row = self.fleet.claim(f"car-{self.fleet.last_id + 1}", *size)
        for column, value in columns.items():
            self.cars[column][row] = value
        self.driving.place(self.world, row, lane, at_m, speed)
        if goal is not None:
            self.driving.drive_to(self.world, row, goal)
        return row

    def park(self, x, y):
        row = self.fleet.claim(f"wreck-{self.fleet.last_id + 1}", *CAR)
        self.cars["x"][row], self.cars["y"][row] = x, y
        return row

    def feed(self, bus_share=0.1):
        """A vehicle, bound for another arm, on each entry that has room for one."""
        for entry in self.entries:
            road = self.graph.roads[entry]
            lane = int(road["first_lane"]) + self.chance.randrange(road["lane_count"])
            size = BUS if self.chance.random() < bus_share else CAR
            if self.driving.fits(self.world, lane, size[0], 5.0, size[0]):
                goal = self.chance.choice([each for each in self.exits if each != road["back"]])
                self.add(lane, size[0], 5.0, goal, size, pace=self.chance.uniform(0.8, 1.2))

    def run(self, seconds, each_frame=lambda: None, each_second=lambda: None):
        """Those who reach a portal are taken away."""
        for _ in range(self.world.clock.frames_in(seconds)):
            if self.frame % self.world.clock.hz == 0:
                each_second()
            self.world.step()
            for row in self.driving.finished:
                if self.fleet.cells.intent[row] == LEAVE:
                    self.driving.lift(row)
                    self.fleet.release(row)
                    self.left += 1
            if self.warden:
                self.warden.look(*raw_poses(self.world))
            each_frame()

    def told(self, event):
        return self.world.journal.find(event)
