"""The ground that a pair of eyes or a sound reaches, traced round the walls for the overlays."""

import functools
from collections.abc import Callable, Iterator

import numpy as np

from ai.perception.hearing import carries_m, sound_left
from ai.perception.panic import PanicSettings, panic_radius_m
from ai.perception.senses import Faculties, senses_of
from ai.perception.sight import SightSettings, air_factor, light_factor
from ai.perception.walls import SoundSettings
from vw_runtime import World
from vw_runtime.city.sight import is_clear
from vw_runtime.core.display import Shape
from vw_runtime.core.maths import direction, heading, length
from vw_runtime.entities.backdrop import backdrop_of
from vw_runtime.entities.stimuli import Stimuli, Stimulus, StimulusKind
from vw_runtime.fields.system import Fields
from vw_runtime.motion.bodies import FAR, PED, SCRIPT, Bodies
from vw_runtime.navigation.answers import Position
from vw_runtime.navigation.ground import Ground

STAYS_S = 5.0  # Long enough to see the reactions too.
_PRECISION_M = 0.4
_SOUND_STEP, _CONE_RAYS = 3, 24  # Degrees, and a count.
_MOST_SOUNDS, _MOST_TRACED_CONES = 4, 24

Point = tuple[float, float]


def _farthest(reaches: Callable[[float, float], bool], degrees: float, most_m: float) -> Point:
    """The offset of the last point along a bearing that `reaches` accepts."""
    east, north = direction(degrees)
    low = most_m if reaches(east * most_m, north * most_m) else 0.0
    high = most_m
    while high - low > _PRECISION_M:
        middle = (low + high) / 2.0
        low, high = (middle, high) if reaches(east * middle, north * middle) else (low, middle)
    return east * low, north * low


def cones(world: World) -> Iterator[Shape]:
    bodies = world.get(Bodies)
    rows, cells = bodies.rows, bodies.cells
    awake = (rows["kind"] == PED) & (rows["condition"] == 0) & (rows["riding"] == 0)
    on_guard = np.isin(rows["archetype"], world.get(Faculties).armed) & (rows["tier"] != FAR)
    cast = awake & ((rows["owner"] == SCRIPT) | on_guard)
    for count, row in enumerate(np.flatnonzero(cast).tolist()):
        senses, x, y, name = senses_of(world, row), cells.x[row], cells.y[row], bodies.names[row]
        facing = heading(cells.facing_x[row], cells.facing_y[row])
        range_m = senses.sight_m * _sight_scale(world, x, y)
        style = "armed" if senses.armed else "civilian"
        if count < _MOST_TRACED_CONES:
            clear = functools.partial(_is_clear, world, x, y)
            turns = [senses.cone * (ray / _CONE_RAYS - 0.5) for ray in range(_CONE_RAYS + 1)]
            edge = [_farthest(clear, facing + turn, range_m) for turn in turns]
            yield Shape("area", style, [(0.0, 0.0), *edge], follows=name)
        else:
            yield Shape(
                "sector",
                style,
                [(0.0, 0.0)],
                range_m,
                facing=facing,
                spread=senses.cone,
                strength=0.3,
                follows=name,
            )


def _is_clear(world: World, x: float, y: float, east: float, north: float) -> bool:
    return is_clear(world.get(Ground).sight, x, y, x + east, y + north)


def _sight_scale(world: World, x: float, y: float) -> float:
    settings, fields = world.tuning.row(world.get(SightSettings)), world.get(Fields)
    light, *air = (fields.at(world, name, x, y) for name in ("light", "visibility", "smoke"))
    return light_factor(settings, light) * air_factor(settings, *air)


def fresh_sounds(world: World) -> list[Stimulus]:
    since = world.frame - world.clock.frames_in(STAYS_S)
    return [each for each in world.get(Stimuli).active if each.frame >= since][-_MOST_SOUNDS:]


def earshots(world: World) -> Iterator[Shape]:
    for stimulus in fresh_sounds(world):
        at, factor = stimulus.at, world.tuning.all(StimulusKind)[stimulus.kind].radius_factor
        factor *= backdrop_of(world).hearing_factor
        open_m = world.get(PanicSettings).base_radius_m * factor
        reaches = functools.partial(_is_reached, world, at, factor)
        edge = [_farthest(reaches, turn, open_m) for turn in range(0, 360, _SOUND_STEP)]
        yield Shape("area", "reached", [(at.x + east, at.y + north) for east, north in edge])


def _is_reached(world: World, at: Position, factor: float, east: float, north: float) -> bool:
    settings = world.get(PanicSettings)
    covered = not _is_clear(world, float(at.x), float(at.y), east, north)
    left = sound_left(world, at, Position(at.x + east, at.y + north, at.level))
    heard_m = carries_m(settings.base_radius_m, left, factor, world.get(SoundSettings).least_heard)
    radius_m = panic_radius_m(world.tuning.row(settings), factor, 0.0, covered, False)
    return length(east, north) <= min(radius_m, heard_m) + _PRECISION_M / 100.0
