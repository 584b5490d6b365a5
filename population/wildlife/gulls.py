"""Gulls: one comes for each scrap of food, waits until nobody is near it, takes it and goes."""

import attrs
import numpy as np

from population.settings import PopulationSettings
from population.wildlife.settings import FIRST_GULL_ID, WildlifeSettings
from vw_runtime import NameStem, StoryEvent, World
from vw_runtime.city.sight import building_at
from vw_runtime.core.decisions import compared
from vw_runtime.core.maths import direction, length
from vw_runtime.entities.animals import Animal, Fauna
from vw_runtime.entities.cameras import Cameras
from vw_runtime.entities.food import Scrap, Scraps
from vw_runtime.motion.bodies import FREE, Bodies
from vw_runtime.navigation.ground import Ground

GULL = NameStem("gull")
GULL_EVENTS = (
    StoryEvent(
        "gull.came",
        "A gull set off for some food, from out of sight.",
        ("x", "y"),
        reasons=(),
        says="{entity} came for the food",
        follows=("food.dropped",),
    ),
    StoryEvent(
        "food.taken",
        "A gull took some food.",
        ("x", "y"),
        reasons=(),
        says="{entity} took the food at [{x}, {y}]",
        follows=("gull.came",),
    ),
    StoryEvent(
        "food.left",
        "No gull took some food.",
        ("x", "y", "value", "limit", "key"),
        reasons=("indoors", "no_gull", "guarded"),
        says="the food at [{x}, {y}] was left",
        instead_of=("food.taken",),
    ),
)
_LOOK_EVERY_S = 0.5
_STAND_OFF_M = 1.0  # Beyond `gull_wary_m`, where it waits.


@attrs.define(eq=False)
class Gull:
    """It keeps to one line out from its food, so its place is a distance along that."""

    number: int
    scrap: Scrap
    outward: float  # Degrees.
    out_m: float
    record: int = 0  # Its `gull.came`.
    wanted_m: float = 0.0
    leaving: bool = False
    speed: float = 0.0

    @property
    def name(self) -> str:
        return f"{GULL.name}-{self.number}"

    @property
    def place(self) -> tuple[float, float]:
        east, north = direction(self.outward)
        return self.scrap.at.x + east * self.out_m, self.scrap.at.y + north * self.out_m


@attrs.define(eq=False)
class Gulls(Fauna):
    about: list[Gull] = attrs.Factory(list)
    last_number: int = 0

    def fingerprint(self) -> object:
        return [gull.out_m for gull in self.about]

    def post_physics(self, world: World) -> None:
        if fresh := world.get(Scraps).fresh:
            for scrap in fresh:
                self._send_for(world, scrap)
            fresh.clear()
        if not self.about:
            return
        stride_m = world.get(WildlifeSettings).flight_speed * world.dt
        for gull in self.about:
            wanted_m = gull.out_m + stride_m if gull.leaving else gull.wanted_m
            out_m = min(max(wanted_m, gull.out_m - stride_m), gull.out_m + stride_m)
            gull.out_m, gull.speed = out_m, abs(out_m - gull.out_m) / world.dt
        if world.frame % world.clock.frames_in(_LOOK_EVERY_S) == 0:
            self.about = [g for g in self.about if not (g.leaving and _unseen(world, *g.place))]
            for gull in self.about:
                if not gull.leaving:
                    _eye_food(world, gull)

    def animals(self, world: World) -> list[Animal]:
        return [
            Animal(FIRST_GULL_ID + each.number, each.name, *each.place, _facing(each), each.speed)
            for each in self.about
        ]

    def _send_for(self, world: World, scrap: Scrap) -> None:
        settings, at = world.get(WildlifeSettings), scrap.at
        if at.level < 0 or building_at(world.get(Ground).sight, at.x, at.y) >= 0:
            world.journal.story("food.left", None, "indoors", scrap.record, **_told(at.x, at.y))
        elif len(self.about) >= settings.gulls:
            numbers = _told(at.x, at.y) | compared(
                len(self.about), settings.gulls, "wildlife.gulls"
            )
            world.journal.story("food.left", None, "no_gull", scrap.record, **numbers)
        else:
            self.last_number += 1
            outward = world.draws.between(0.0, 360.0, "gull", f"{scrap.frame}/{at.x}/{at.y}")
            gull = Gull(self.last_number, scrap, outward, settings.gull_range_m)
            while not _unseen(world, *gull.place):
                gull.out_m += settings.flight_speed
            told = _told(*gull.place)
            gull.record = world.journal.story("gull.came", gull.name, None, scrap.record, **told)
            self.about.append(gull)


def _eye_food(world: World, gull: Gull) -> None:
    settings, at, rows = world.get(WildlifeSettings), gull.scrap.at, world.get(Bodies).rows
    waiting_m = settings.gull_wary_m + _STAND_OFF_M
    if gull.out_m > waiting_m + settings.flight_speed * _LOOK_EVERY_S:
        return
    east, north = rows["x"] - at.x, rows["y"] - at.y
    squared = (east * east + north * north)[(rows["kind"] != FREE) & (rows["level"] == at.level)]
    nearest_m, told = float(np.sqrt(squared.min(initial=np.inf))), _told(at.x, at.y)
    if nearest_m >= settings.gull_wary_m:
        gull.wanted_m, gull.leaving = 0.0, gull.out_m == 0.0
        if gull.leaving:
            world.journal.story("food.taken", gull.name, None, gull.record, **told)
    elif (world.frame - gull.scrap.frame) * world.dt < settings.food_lasts_s:
        gull.wanted_m = waiting_m
    else:
        gull.leaving = True
        told |= compared(nearest_m, settings.gull_wary_m, "wildlife.gull_wary_m")
        world.journal.story("food.left", gull.name, "guarded", gull.record, **told)


def _unseen(world: World, x: float, y: float) -> bool:
    """A bird is seen over the roofs, so only distance hides it."""
    range_m = world.get(WildlifeSettings).gull_range_m
    range_m = max(range_m, world.get(PopulationSettings).spawn_in_view_m)
    return all(length(x - rig.x, y - rig.y) >= range_m for rig in world.get(Cameras).rigs)


def _facing(gull: Gull) -> float:
    return gull.outward if gull.leaving else (gull.outward + 180.0) % 360.0


def _told(x: float, y: float) -> dict[str, float]:
    return {"x": round(x, 2), "y": round(y, 2)}
