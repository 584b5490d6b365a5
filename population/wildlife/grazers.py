"""Cows and pigeons. Each potters about a patch of its own, as a function of seed and time."""

from collections.abc import Iterator

import numpy as np

from population.wildlife import haunts
from population.wildlife.settings import FIRST_COW_ID, FIRST_PIGEON_ID, WildlifeSettings
from vw_runtime import World
from vw_runtime.city.model import City
from vw_runtime.core.draws import unit
from vw_runtime.core.maths import clamp, heading, length, turn_between
from vw_runtime.entities.animals import Animal
from vw_runtime.fields.weather import weather_of
from vw_runtime.motion.bodies import FREE, Bodies

_COW_TURN_S, _COW_STEP_S = 3.0, 5.0
_PECK_S, _PIGEON_STEP_S = 4.0, 2.0
_HALF_DIAGONAL = 0.7  # Of the square that fits in a circle of radius 1.


def cows(world: World) -> Iterator[Animal]:
    """A cow turns, takes a few steps, and turns its tail to the wind again."""
    settings, stream = world.get(WildlifeSettings), world.draws.stream("cows")
    downwind = weather_of(world).wind_from + 180.0
    for cow, home in enumerate(world.get(City).derived(haunts.pasture)[: settings.cows].tolist()):
        into_s, x, y, east, north = _stroll(world, stream, cow, settings.graze_s, haunts.COW_ROAM_M)
        done = clamp((into_s - _COW_TURN_S) / _COW_STEP_S, 0.0, 1.0)
        turned = clamp(min(into_s, 2 * _COW_TURN_S + _COW_STEP_S - into_s) / _COW_TURN_S, 0.0, 1.0)
        rest = downwind + settings.cow_spread_degrees * (2.0 * unit(stream, cow, 1) - 1.0)
        facing = (rest + turned * turn_between(rest, heading(east, north))) % 360.0
        x, y = home[0] + x + east * done, home[1] + y + north * done
        speed = length(east, north) / _COW_STEP_S * (0.0 < done < 1.0)
        yield Animal(FIRST_COW_ID + cow, f"cow-{cow + 1}", x, y, facing, speed)


def pigeons(world: World) -> Iterator[Animal]:
    """They edge away from people's feet, but nothing in the world knows of them."""
    settings, stream = world.get(WildlifeSettings), world.draws.stream("pigeons")
    homes = world.get(City).derived(haunts.paving)[: settings.pigeons]
    if not len(homes):
        return
    rows, shy_m, half_m = world.get(Bodies).rows, settings.pigeon_shy_m, haunts.PIGEON_ROAM_M / 2.0
    (west, south), (east, north) = homes.min(axis=0), homes.max(axis=0)
    xs, ys, reach_m = rows["x"], rows["y"], shy_m + half_m
    near = (xs > west - reach_m) & (xs < east + reach_m) & (rows["kind"] != FREE)
    near = np.flatnonzero(near & (ys > south - reach_m) & (ys < north + reach_m))
    feet = list(zip(xs[near].tolist(), ys[near].tolist(), strict=True))
    for bird, home in enumerate(homes.tolist()):
        into_s, x, y, east, north = _stroll(world, stream, bird, _PECK_S, half_m)
        done = min(into_s / _PIGEON_STEP_S, 1.0)
        x, y = home[0] + x + east * done, home[1] + y + north * done
        away_x, away_y = _edge_away(x, y, feet, shy_m)
        x, y, facing = x + away_x * half_m, y + away_y * half_m, heading(east, north)
        speed = length(east, north) / _PIGEON_STEP_S * (done < 1.0)
        yield Animal(FIRST_PIGEON_ID + bird, f"pigeon-{bird + 1}", x, y, facing, speed)


def _stroll(
    world: World, stream: int, animal: int, every_s: float, roam_m: float
) -> tuple[float, float, float, float, float]:
    """How long ago its latest move began, where from within its patch, and how far it goes."""
    move, share = divmod(world.time / every_s + unit(stream, animal, 0), 1.0)
    x, y, to_x, to_y = (
        (2.0 * unit(stream, animal, 2 * int(move) + draw) - 1.0) * roam_m * _HALF_DIAGONAL
        for draw in range(2, 6)
    )
    return share * every_s, x, y, to_x - x, to_y - y


def _edge_away(
    x: float, y: float, feet: list[tuple[float, float]], shy_m: float
) -> tuple[float, float]:
    """A vector no longer than 1, which changes smoothly as people pass."""
    east = north = 0.0
    for foot_x, foot_y in feet:
        if abs(x - foot_x) < shy_m and (gap_m := length(x - foot_x, y - foot_y)) < shy_m:
            push = 2.0 * (1.0 - gap_m / shy_m) / max(gap_m, 1.0)
            east, north = east + (x - foot_x) * push, north + (y - foot_y) * push
    scale = 1.0 / max(length(east, north), 1.0)
    return east * scale, north * scale
