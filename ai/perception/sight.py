"""Sight: range, a cone and a clear line, with the range scaled by the light and the air."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import attrs

from ai.perception.senses import Faculties, keenness_of, senses_of
from vw_runtime import Settings, System, World, setting
from vw_runtime.city.sight import SightGrid, first_blocker
from vw_runtime.core.decisions import compared
from vw_runtime.core.jit import Row, Table, helper, inlined, lean_kernel
from vw_runtime.core.maths import clamp, heading, length, turn_between
from vw_runtime.fields.kinds import Field, sample
from vw_runtime.fields.system import Fields
from vw_runtime.motion.bodies import Bodies
from vw_runtime.navigation.ground import Ground

T = TypeVar("T")

VERDICTS = ("seen", "is_down", "too_far", "outside_cone", "too_dark", "obscured", "occluded")
SEEN, IS_DOWN, TOO_FAR, OUTSIDE_CONE, TOO_DARK, OBSCURED, OCCLUDED = range(len(VERDICTS))
_ROUNDING = 1e-9  # Keeps the edge of the cone inside it.


@attrs.frozen
class SightSettings(Settings):
    registered_as = "sight"

    dark_factor: float = setting(0.2, "Scales the range to someone with no light on them.", high=1)
    smoke_factor: float = setting(0.1, "Scales it in the thickest smoke.", high=1)
    edge_strength: float = setting(0.4, "The strength of a sight at the end of the range.", high=1)
    clear_within: float = setting(
        0.5, "The share of the range within which the strength is 1.", high=0.99
    )
    rays: int = setting(256, "The most sight lines that one sweep tests.", low=1)


class Air(NamedTuple):
    """The fields that scale sight."""

    light: Field
    visibility: Field
    smoke: Field


@attrs.frozen
class Sight:
    strength: float  # 0 unless seen.
    reason: str  # One of `VERDICTS`.
    numbers: dict[str, Any]  # What decided it, as a record's fields.


def air_of(world: World) -> Air:
    field = world.get(Fields).field
    return Air(field(world, "light"), field(world, "visibility"), field(world, "smoke"))


@helper
def _value(field: Field, x: float, y: float) -> float:
    """Compiled once, where `sample` is compiled at each use."""
    return sample(field, x, y)


@inlined
def light_factor(settings: Row, light: float) -> float:
    return float(1.0 - (1.0 - settings["dark_factor"]) * (1.0 - clamp(light, 0.0, 1.0)))


@inlined
def air_factor(settings: Row, visibility: float, smoke: float) -> float:
    clear = 1.0 - (1.0 - settings["smoke_factor"]) * clamp(smoke, 0.0, 1.0)
    return float(clamp(visibility, 0.0, 1.0) * clear)


@inlined
def strength_at(settings: Row, distance_m: float, range_m: float) -> float:
    if distance_m <= range_m * settings["clear_within"]:
        return 1.0
    beyond = (distance_m / range_m - settings["clear_within"]) / (1.0 - settings["clear_within"])
    return float(1.0 - (1.0 - settings["edge_strength"]) * beyond)


@helper
def in_view(
    eye: Row, keenness: Row, air: Air, settings: Row, other: Row, all_round: bool
) -> tuple[int, float]:
    """The verdict but for walls, and the range that held. The light is that on `other`, and the
    air is the worst of both ends and the middle."""
    east, north = other["x"] - eye["x"], other["y"] - eye["y"]
    distance_m, range_m = length(east, north), float(keenness["sight_m"])
    if eye["condition"]:
        return IS_DOWN, 0.0
    if distance_m > range_m:
        return TOO_FAR, range_m
    ahead_m = east * eye["facing_x"] + north * eye["facing_y"]
    facing = length(eye["facing_x"], eye["facing_y"])
    if not all_round and ahead_m < keenness["cone_cosine"] * distance_m * facing - _ROUNDING:
        return OUTSIDE_CONE, range_m
    lit, clear = light_factor(settings, _value(air.light, other["x"], other["y"])), 1.0
    for step in range(3):
        x, y = eye["x"] + east * step / 2.0, eye["y"] + north * step / 2.0
        here = air_factor(settings, _value(air.visibility, x, y), _value(air.smoke, x, y))
        clear = min(clear, here)
    range_m *= lit * clear
    if distance_m > range_m:
        return (TOO_DARK if lit < clear else OBSCURED), range_m
    return SEEN, range_m


@inlined
def hidden(grid: SightGrid, eye: Row, other: Row) -> bool:
    """One ray. The ground hides those under it from those on it."""
    if (eye["level"] < 0) != (other["level"] < 0):
        return True
    return first_blocker(grid, eye["x"], eye["y"], other["x"], other["y"]) >= 0


@lean_kernel
def _look(
    rows: Table, row: int, other: int, faculties: Table, grid: SightGrid, air: Air, settings: Row
) -> tuple[int, float, float, float]:
    eye, target = rows[row], rows[other]
    verdict, range_m = in_view(eye, keenness_of(faculties, eye), air, settings, target, False)
    if verdict == SEEN and hidden(grid, eye, target):
        verdict = OCCLUDED
    distance_m = length(target["x"] - eye["x"], target["y"] - eye["y"])
    strength = strength_at(settings, distance_m, range_m) if verdict == SEEN else 0.0
    return verdict, strength, distance_m, range_m


def look(world: World, row: int, other: int) -> Sight:
    """Whether one person sees another now. It costs at most one ray."""
    bodies, senses = world.get(Bodies), senses_of(world, row)
    verdict, strength, distance_m, range_m = _look(
        bodies.rows,
        row,
        other,
        world.get(Faculties).table,
        world.get(Ground).sight,
        air_of(world),
        world.tuning.row(world.get(SightSettings)),
    )
    numbers: dict[str, Any] = {}
    if verdict == OUTSIDE_CONE:
        cells = bodies.cells
        towards = heading(cells.x[other] - cells.x[row], cells.y[other] - cells.y[row])
        aside = abs(turn_between(heading(cells.facing_x[row], cells.facing_y[row]), towards))
        numbers = compared(aside, senses.cone / 2.0, f"senses.{senses.name}.cone", "degrees")
    elif verdict not in (IS_DOWN, OCCLUDED):
        dimmed = " sight.dark_factor" if verdict == TOO_DARK else ""
        numbers = compared(distance_m, range_m, f"senses.{senses.name}.sight_m{dimmed}")
    return Sight(strength, VERDICTS[verdict], numbers)


@attrs.define(eq=False)
class Eyes(System):
    """Shares out the rays, so that when there are too few everybody waits alike."""

    next_turn: dict[str, int] = attrs.Factory(dict)  # By queue.

    def turns(self, world: World, wanted: Sequence[T], queue: str = "") -> list[T]:
        """Those of `wanted` whose turn it is: all of them, if the budget allows."""
        rays = world.get(SightSettings).rays
        if len(wanted) <= rays:
            return list(wanted)
        first = self.next_turn.get(queue, 0)
        self.next_turn[queue] = (first + rays) % len(wanted)
        return [wanted[(first + turn) % len(wanted)] for turn in range(rays)]
