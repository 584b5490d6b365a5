"""Places that the police pick from the map: where to stand, to search, and to hold a way out."""

import numpy as np

from ai.law.police.settings import PoliceSettings
from ai.places import gap_between
from vw_runtime import World
from vw_runtime.city.model import City
from vw_runtime.core.maths import direction
from vw_runtime.navigation.answers import Position
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.mesh_queries import snap
from vw_runtime.navigation.navigator import spot_near
from vw_runtime.navigation.spots import spot_grid

_BEARINGS = range(0, 360, 45)


def open_ground(world: World, at: Position) -> Position:
    """Word of a place can be a few metres out, and so put it inside a wall."""
    mesh, within_m = world.get(Ground).mesh, world.get(PoliceSettings).snap_m
    cell, x, y = snap(mesh, float(at.x), float(at.y), int(at.level), within_m)
    return at if cell < 0 else Position(float(x), float(y), int(mesh.cells["level"][cell]))


def pavement_toward(world: World, start: Position, x: float, y: float) -> Position:
    """The nearest to an aim that can be walked to from `start`; failing that, `start`."""
    index = spot_near(world, start, float(x), float(y))
    if index < 0:
        return start
    spot = world.get(City).derived(spot_grid).spots[index]
    return Position(float(spot["x"]), float(spot["y"]), int(spot["level"]))


def search_place(
    world: World, officer: str, at: Position, lead: Position, age_s: float, leg: int
) -> Position:
    """The older the belief, the wider the search."""
    settings, draws = world.get(PoliceSettings), world.draws
    radius_m = min(settings.search_from_m + settings.search_mps * age_s, settings.search_to_m)
    away_m = radius_m * draws.between(0.5, 1.0, "search distance", officer, leg)
    east, north = direction(draws.between(0.0, 360.0, "search bearing", officer, leg))
    return pavement_toward(world, at, lead.x + east * away_m, lead.y + north * away_m)


def ways_out(world: World, centre: Position, count: int) -> list[Position]:
    """Posts beside the roads that leave the cordon: the biggest, then each furthest from those
    taken. Where there are no roads, they are spread round it."""
    radius_m = world.get(PoliceSettings).cordon_m
    aims = _roads_leaving(world.get(City), centre, radius_m) or [
        Position(centre.x + east * radius_m, centre.y + north * radius_m)
        for east, north in map(direction, _BEARINGS)
    ]
    taken = [aims[0]]
    while len(taken) < count:
        taken.append(max(aims, key=lambda aim: min(gap_between(aim, each) for each in taken)))
    return [pavement_toward(world, centre, aim.x, aim.y) for aim in taken]


def _roads_leaving(city: City, centre: Position, radius_m: float) -> list[Position]:
    """Where each crosses the cordon, the biggest first."""
    roads, junctions = city.roads.roads, city.roads.junctions
    east, north = junctions["x"] - centre.x, junctions["y"] - centre.y
    away_m = np.sqrt(east * east + north * north)
    leaving = roads[(away_m[roads["start"]] < radius_m) & (away_m[roads["end"]] >= radius_m)]
    leaving = leaving[np.argsort(-leaving["rank"], kind="stable")]
    inner, outer = leaving["start"], leaving["end"]
    share = (radius_m - away_m[inner]) / (away_m[outer] - away_m[inner])
    xs, ys = (junctions[c][inner] * (1.0 - share) + junctions[c][outer] * share for c in "xy")
    return [Position(x, y) for x, y in zip(xs.tolist(), ys.tolist(), strict=True)]
