"""The walking that an owning peer does, with no socket in sight: news in, steps, a report out.

It is the simulation's own steering kernel, on the peer's own copy of the navmesh. Its rows are
the peer's slots, and after them the other people in view, who are only avoided.
"""

import itertools
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from vw.live.intents import WALKED, Intents, encode_report
from vw.live.reflexes import (
    FALLING,
    FLINCH,
    LYING,
    PERSON,
    RISING,
    VEHICLE,
    react,
)
from vw_runtime import Registry
from vw_runtime.city.model import City
from vw_runtime.city.tiles import format as tiles
from vw_runtime.core.jit import Table
from vw_runtime.core.tuning import Settings, Tuning
from vw_runtime.entities.appearance_overlays import AppearanceSettings
from vw_runtime.entities.people import Activity
from vw_runtime.motion.bodies import BODY, FLOW, MID, NEAR, PED, STILL
from vw_runtime.motion.driving.crossings_state import CrossingSettings
from vw_runtime.motion.leases import SLOTS
from vw_runtime.motion.legs import Legs
from vw_runtime.motion.routes import Routes
from vw_runtime.motion.steer import steer
from vw_runtime.motion.steering import ALONE, NO_LEADS, scratch_for
from vw_runtime.motion.walkers import NO_CELL, WALKER, SteeringSettings
from vw_runtime.motion.walking import NO_ALLURE, WalkingSettings
from vw_runtime.navigation.overlay import Mesher, Obstacle, Overlay

STEP_HZ = 60
_ROWS = 2 * SLOTS
_DOWN = (Activity.FALLEN, Activity.UNCONSCIOUS, Activity.DEAD)
_RISING_S = 0.8
# How far from their body someone who is rising is still drawn, and for how much longer.
_SLID = np.dtype([("x", "f8"), ("y", "f8"), ("left_s", "f8")])
_FLINCH_S = (0.25, 0.5)  # By seed, so that a crowd does not move as one.
_MINDED_M = 10.0  # Others who are this near to anyone that it walks are avoided.


class NearWalking:
    """`tuning` is that of the server's `terms`."""

    def __init__(self, city: City, tuning: Mapping[str, Any]) -> None:
        registry = Registry()
        registry.add(SteeringSettings, WalkingSettings, CrossingSettings, AppearanceSettings)
        self._tuning = Tuning(registry, {k: tuning[k] for k in Tuning(registry) if k in tuning})
        settings = self._tuning.all(Settings)
        self._steering, walking = (self._tuning.row(settings[n]) for n in ("steering", "walking"))
        # Steering takes these, though nobody here has a route or is on the pavement graph.
        self._graph = city.graph.nodes, city.graph.links, walking, 0, Legs().links, NO_ALLURE
        self._routes = Routes().points
        self._mesher = Mesher(city, tiles.PERSON, {})
        self._mesh = self._mesher.mesh(Overlay())

        self.names: dict[int, str] = {}  # By slot.
        self.bodies, self.people = np.zeros(_ROWS, BODY), np.zeros(SLOTS, PERSON)
        self._walkers, self._scratch = np.zeros(_ROWS, WALKER), scratch_for(_ROWS)
        self._slid = np.zeros(SLOTS, _SLID)
        self._vehicles = np.zeros(0, VEHICLE)
        self._row_of_other: dict[int, int] = {}
        self._ids, self._steps = itertools.count(1), 0
        self._heard, self._centre = 0, (0, 0)

    def note_ground(self, message: Mapping[str, Any]) -> None:
        numbers = (tuple(message[n]) for n in ("demolished", "breached", "interiors", "locked"))
        obstacles, floods = (
            tuple(Obstacle(d["x"], d["y"], d["level"], d["radius_m"], 0) for d in message[name])
            for name in ("obstacles", "floods")
        )
        demolished, breached, interiors, locked = numbers
        overlay = Overlay(demolished, breached, interiors, locked, obstacles, floods)
        self._mesh, self._walkers["cell"] = self._mesher.mesh(overlay), NO_CELL

    def note_ownership(self, message: Mapping[str, Any]) -> None:
        for each in message["revoked"]:
            self._forget(each["slot"])
        for each in message["granted"]:
            self._forget(slot := each["slot"])
            self.names[slot], body = each["name"], self.bodies[slot]
            body["id"], body["kind"], body["tier"], body["link"] = next(self._ids), PED, NEAR, -1
            body["x"] = body["target_x"] = each["x"]
            body["y"] = body["target_y"] = each["y"]
            body["level"], body["speed"] = each["level"], each["speed"]
            angle = math.radians(each["heading"])
            body["facing_x"], body["facing_y"] = math.cos(angle), math.sin(angle)
            self.people["mood"][slot] = -1  # Its first intent is no change.
        for slot, overlay in message["overlays"]:
            self.people["overlay"][slot] = overlay

    def release_all(self) -> None:
        for slot in list(self.names):
            self._forget(slot)
        self._heard = 0

    def _forget(self, slot: int) -> None:
        self.names.pop(slot, None)
        self.bodies[slot] = self.people[slot] = self._slid[slot] = 0

    def note_intents(self, intents: Intents) -> None:
        self._heard, self._centre = intents.frame, intents.centre
        rows = intents.rows[np.isin(intents.rows["slot"], list(self.names))]
        bodies, people, slots = self.bodies, self.people, rows["slot"]
        is_down = np.isin(rows["activity"], _DOWN)
        was_down = np.isin(people["ragdoll"][slots], (FALLING, LYING))
        for slot in slots[is_down & ~was_down].tolist():
            self._go_down(slot)
        self._rise(slots[was_down & ~is_down])
        startled = (people["mood"][slots] == 0) & (rows["mood"] > 0) & ~is_down
        people["reflex"][slots[startled]] = FLINCH
        people["reflex_s"][slots[startled]] = np.interp(rows["seed"][startled], (0, 255), _FLINCH_S)
        for column in ("activity", "mood", "seed"):
            people[column][slots] = rows[column]

        stands = rows["pace"] == 0.0
        bodies["mode"][slots] = np.where(stands, STILL, FLOW)  # A flow's target is given too.
        bodies["pace"][slots], bodies["key"][slots] = rows["pace"], rows["seed"] << 8
        bodies["target_x"][slots], bodies["target_y"][slots] = rows["x"], rows["y"]
        facing, standing = np.radians(rows["facing"][stands]), slots[stands]
        bodies["facing_x"][standing], bodies["facing_y"][standing] = np.cos(facing), np.sin(facing)

    def _go_down(self, slot: int) -> None:
        """Beyond the budget of ragdolls, and if they were down when given, people just lie."""
        body, person = self.bodies[slot], self.people[slot]
        falling = np.count_nonzero(self.people["ragdoll"] == FALLING)
        falls = person["mood"] >= 0 and falling < float(self._tuning["appearance.most_ragdolls"])
        person["ragdoll"] = FALLING if falls else LYING
        person["ragdoll_s"] = self._tuning["appearance.ragdoll_s"]
        speed = body["speed"] * falls
        person["slide_x"], person["slide_y"] = body["facing_x"] * speed, body["facing_y"] * speed

    def _rise(self, slots: Table) -> None:
        """The server knows of no slide, so they walk on from where it had them lie."""
        self.people["ragdoll"][slots], self.people["ragdoll_s"][slots] = RISING, _RISING_S
        self._slid["left_s"][slots], self._walkers["cell"][slots] = _RISING_S, NO_CELL
        for axis in "xy":
            lay_at = self.bodies[f"target_{axis}"][slots]
            self._slid[axis][slots] += self.bodies[axis][slots] - lay_at
            self.bodies[axis][slots] = lay_at

    def drawn(self) -> Table:
        """The bodies of `names`. Those who are rising ease back from where they slid to."""
        slots = list(self.names)
        bodies = self.bodies[slots]
        for axis in "xy":
            bodies[axis] += self._slid[axis][slots]
        return bodies

    def note_others(self, poses: Table) -> None:
        """From a table such as `Simulation.poses` gives."""
        own = self.bodies[list(self.names)]
        gaps_m = np.hypot(poses["x"][:, None] - own["x"], poses["y"][:, None] - own["y"])
        reach_m = _MINDED_M + poses["length"] + poses["speed"]
        poses = poses[gaps_m.min(axis=1, initial=np.inf) < reach_m]
        vehicles = poses[poses["kind"] == "vehicle"]
        self._vehicles = np.zeros(len(vehicles), VEHICLE)
        _copy_motion(vehicles, self._vehicles, np.arange(len(vehicles)))
        self._vehicles["length"], self._vehicles["width"] = vehicles["length"], vehicles["width"]

        on_foot = np.isin(poses["kind"], ("ped", "player"))
        on_foot &= ~np.isin(poses["activity"], ("drive", "ride"))
        others = poses[on_foot & ~np.isin(poses["name"], list(self.names.values()))][:SLOTS]
        # Each keeps its row, since walkers remember their neighbours by it.
        ids = others["id"].tolist()
        kept = {id: self._row_of_other[id] for id in ids if id in self._row_of_other}
        taken = set(kept.values())
        free = (row for row in range(SLOTS, _ROWS) if row not in taken)
        self._row_of_other = {id: kept[id] if id in kept else next(free) for id in ids}
        rows = np.array(list(self._row_of_other.values()), np.int64)
        self.bodies["kind"][SLOTS:] = self.bodies["speed"][SLOTS:] = 0
        self.bodies["kind"][rows], self.bodies["tier"][rows] = PED, MID
        _copy_motion(others, self.bodies, rows)

    def step(self) -> None:
        """Walk everyone on by one sixtieth of a second."""
        self._steps += 1
        bodies, walkers, mesh, dt = self.bodies, self._walkers, self._mesh, 1.0 / STEP_HZ
        scene = bodies, walkers, mesh[:], self._routes, self._graph, self._steering
        steer(*scene, self._scratch[:], NO_LEADS, self._steps, dt, *ALONE)
        berth_m = float(self._tuning["crossings.berth_m"])
        react(bodies, walkers, self.people, self._vehicles, mesh, berth_m, dt)
        if (left_s := self._slid["left_s"]).any():
            kept = 1.0 - dt / np.maximum(left_s, dt)
            for column in ("x", "y", "left_s"):
                self._slid[column] *= kept

    def report(self) -> bytes:
        slots = list(self.names)
        bodies, rows = self.bodies[slots], np.zeros(len(slots), WALKED)
        # How a body falls and lies is cosmetic: it is reported where the server has it.
        is_up = ~np.isin(self.people["ragdoll"][slots], (FALLING, LYING))
        rows["slot"], rows["level"] = slots, bodies["level"]
        for axis in "xy":
            rows[axis] = np.where(is_up, bodies[axis], bodies[f"target_{axis}"])
            rows[f"v{axis}"] = self._walkers[f"v{axis}"][slots] * is_up * bodies["steered"]
        return encode_report(self._heard, self._centre, rows)


def _copy_motion(poses: Table, table: Table, rows: Table) -> None:
    for column in ("x", "y", "level", "speed"):
        table[column][rows] = poses[column]
    angles = np.radians(poses["heading"])
    table["facing_x"][rows], table["facing_y"][rows] = np.cos(angles), np.sin(angles)
