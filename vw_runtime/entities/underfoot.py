"""What the fields do to walkers of every tier: water slows and stops them, ice fells them, and
wanderers drift toward the places where people want to be."""

import math

import attrs
import numpy as np
import xxhash

from vw_runtime.city.model import City
from vw_runtime.core.decisions import compared
from vw_runtime.core.entity import System
from vw_runtime.core.records import Link, StoryEvent
from vw_runtime.core.tuning import Settings, setting
from vw_runtime.core.world import World
from vw_runtime.entities.harm import fall
from vw_runtime.fields.discs import discs_above
from vw_runtime.fields.kinds import WATER_DEPTH, Field
from vw_runtime.fields.system import Fields
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.footing_sweep import BALKS, feel_ground, rate_nodes
from vw_runtime.motion.walking import NO_ALLURE, Walking
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.overlay import Obstacle

WALKER_STOPPED = StoryEvent(
    "walker.stopped",
    "Someone came to water that is too deep to enter.",
    ("x", "y", "value", "limit", "key"),
    reasons=("deep_water",),
    says="{entity} stopped at the water's edge",
    follows=(Link("command.received", {"command": ("flood", "set_field")}, anyone=True),),
)
_TOLD_EVERY_S = 10.0  # Of one person's stopping.
_SURVEY_EVERY_S = 1.0


@attrs.frozen
class UnderfootSettings(Settings):
    registered_as = "underfoot"

    every_s: float = setting(0.2, "How often the ground is felt.", low=0.01, high=1)
    deep_m: float = setting(0.5, "Nobody walks into deeper water than this.", low=0.01)
    puddle_m: float = setting(0.1, "No slot is offered in deeper water than this.")
    deep_drag: float = setting(0.7, "The share of pace that water so deep takes.", high=0.9)
    ice_drag: float = setting(0.2, "The share of pace that sheet ice takes.", high=0.9)
    slips_per_min: float = setting(0.02, "Falls on sheet ice at 1 m/s; it goes as speed squared.")
    shuns_water: float = setting(5.0, "How strongly wanderers avoid a metre of water.", high=100)


@attrs.define(eq=False)
class Underfoot(System):
    dragging: bool = False  # Whether anyone's drag may be above 0.
    told_until: dict[str, int] = attrs.Factory(dict)  # By name.
    surveyed: str = ""  # A digest of the fields behind `Walking.allure`.
    fields_changes: int = 0

    def fingerprint(self) -> object:
        return self.surveyed

    def control(self, world: World) -> None:
        fields, settings, clock = world.get(Fields), world.get(UnderfootSettings), world.clock
        if self.fields_changes != fields.changes:
            self.fields_changes = fields.changes
            deep = (each.circle for each in discs_above(world, WATER_DEPTH.name, settings.deep_m))
            world.get(Ground).set_floods(tuple(Obstacle(x, y, 0, r, 0) for x, y, r in deep))
        if clock.frame % clock.frames_in(settings.every_s) == 0:
            self._feel(world, fields, settings)
        if clock.frame % clock.frames_in(_SURVEY_EVERY_S) == 0:
            self._survey(world, fields, settings)

    def _feel(self, world: World, fields: Fields, settings: UnderfootSettings) -> None:
        water, ice = fields.field(world, WATER_DEPTH.name), fields.field(world, "ice")
        if not (len(water.patches) or len(ice.patches) or ice.usual):
            if self.dragging:
                world.get(Bodies).rows["drag"] = 0.0
                self.dragging, self.told_until = False, {}
            return
        bodies, self.dragging = world.get(Bodies), True
        news = np.empty((len(bodies.rows), 2), np.int64)
        draw = world.draws.stream("slip"), world.frame // world.clock.frames_in(settings.every_s)
        count = feel_ground(bodies.rows, water, ice, world.tuning.row(settings), draw, news)
        for row, what in news[:count].tolist():
            if what == BALKS:
                self._balk(world, row, water, settings.deep_m)
            else:
                at = bodies.position(row)
                fall(world, row, cause=fields.cause_at(world, "ice", at.x, at.y))

    def _balk(self, world: World, row: int, water: Field, deep_m: float) -> None:
        bodies = world.get(Bodies)
        name, at, deep = bodies.names[row], bodies.position(row), water.patches
        deep = deep[deep["value"] > deep_m]
        east, north = deep["x"] - at.x, deep["y"] - at.y
        nearest = deep[np.argmin(np.sqrt(east * east + north * north) - deep["radius_m"])]
        if self.told_until.get(name, 0) <= world.frame:
            self.told_until = {n: f for n, f in self.told_until.items() if f > world.frame}
            self.told_until[name] = world.frame + world.clock.frames_in(_TOLD_EVERY_S)
            told = compared(float(nearest["value"]), deep_m, "underfoot.deep_m")
            told |= bodies.placed(row)
            cause = int(nearest["cause"]) or None
            world.journal.story(WALKER_STOPPED.name, name, "deep_water", cause, **told)
        world.get(Walking).balk(world, row, float(nearest["x"]), float(nearest["y"]))

    def _survey(self, world: World, fields: Fields, settings: UnderfootSettings) -> None:
        people, water = fields.field(world, "population"), fields.field(world, WATER_DEPTH.name)
        if (digest := _digest(people, water)) == self.surveyed:
            return
        self.surveyed, allure = digest, NO_ALLURE
        if digest:
            graph = world.get(City).graph
            allure, row = np.empty(len(graph.nodes)), world.tuning.row(settings)
            rate_nodes((graph.nodes, graph.links), people, water, row, allure)
        world.get(Walking).allure = allure


def _digest(people: Field, water: Field) -> str:
    """Empty where all places are alike. It ignores small changes, such as a second of dusk."""
    if not (len(people.fixtures) or len(people.patches) or len(water.patches)):
        return ""
    step = max(people.usual, 1e-3) / 20.0
    levels = [math.floor(v / step) for v in (people.fixture_value, *people.patches["value"])]
    parts = (levels, people.patches[["x", "y", "radius_m"]].tolist())
    return xxhash.xxh3_64_hexdigest(repr(parts).encode() + water.patches.tobytes())
