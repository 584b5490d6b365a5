"""What the map's walls are made of, and how much of a sound they let through."""

from collections.abc import Mapping
from typing import ClassVar, NamedTuple

import attrs
import numpy as np

from vw_runtime import InputError, Settings, System, World, setting
from vw_runtime.city.model import City, Surface
from vw_runtime.city.shapes import Shape, make_shapes
from vw_runtime.city.sight import SightGrid, sight_grid
from vw_runtime.core.codec import derived
from vw_runtime.core.errors import unknown_name
from vw_runtime.core.jit import Floats, Ints, helper, inlined
from vw_runtime.navigation.ground import Ground

_SOLID_BARRIERS = ("wall", "city_wall", "hedge")
_MARGIN_M = 1e-5


@attrs.frozen
class Material:
    category: ClassVar[str] = "material"

    name: str
    absorbs_per_m: float = setting(0.58, "The share of a sound that a metre of it absorbs.")
    thickness_m: float = setting(0.4, "How thick a wall of it is.")
    tagged: tuple[str, ...] = ()  # Other values of a map's material tag that mean it.


MATERIALS = (
    Material("bulkhead", 0.82, 1.0, ("metal", "steel", "metal_plates", "reinforced_concrete")),
    Material("stone", 0.72, 0.6, ("concrete", "granite", "limestone", "sandstone", "marble")),
    Material("brick", 0.58, 0.4),
    Material("drywall", 0.35, 0.15, ("wood", "timber_framing", "glass", "plastic")),
    Material("foliage", 0.18, 1.0, ("hedge",)),
)


@attrs.frozen
class SoundSettings(Settings):
    registered_as = "sound"

    untagged_material: str = setting("brick", "What a wall is made of unless the map says.")
    most_absorbed: float = setting(0.95, "The most of a sound that one wall absorbs.", high=1)
    least_heard: float = setting(0.12, "The least share of a sound that is still heard.", high=1)
    ground_leaves: float = setting(0.55, "The share that gets into or out of a tunnel.", high=1)


class Screen(NamedTuple):
    """Walls, and for each of their owners the share of a sound that one wall lets through."""

    grid: SightGrid
    leaves: Floats


def left_by(absorbs_per_m: float, thickness_m: float, most_absorbed: float) -> float:
    return 1.0 - min(absorbs_per_m * thickness_m, most_absorbed)


@attrs.define(eq=False)
class Walls(System):
    _leaves: Floats = derived()  # By building.
    _barrier_leaves: Floats = derived()

    def attach(self, world: World) -> None:
        settings, materials = world.get(SoundSettings), world.tuning.all(Material)
        if settings.untagged_material not in materials:
            problem = unknown_name("material", settings.untagged_material, materials)
            raise InputError(f"sound.untagged_material: {problem}")
        leaves = {
            word: left_by(each.absorbs_per_m, each.thickness_m, settings.most_absorbed)
            for each in materials.values()
            for word in (each.name, *each.tagged)
        }
        usual = leaves[settings.untagged_material]
        self._leaves, self._barrier_leaves = (
            np.array([leaves.get(word, usual) for word in words], np.float64)
            for words in world.get(City).derived(_material_words)
        )

    def screens(self, world: World) -> tuple[Screen, Screen]:
        """The buildings, and the free-standing walls and hedges, that still stand."""
        ground, (lines, grid) = world.get(Ground), world.get(City).derived(_barriers)
        leaves = self._barrier_leaves
        if ground.overlay.breached:
            leaves = np.where(np.isin(lines, ground.overlay.breached), 1.0, leaves)
        return Screen(ground.sight, self._leaves), Screen(grid, leaves)


def _barriers(city: City) -> tuple[Ints, SightGrid]:
    lines = [
        line
        for line in np.flatnonzero(city.lines.rows["surface"] == Surface.BARRIER).tolist()
        if city.lines.tags[line].get("barrier") in _SOLID_BARRIERS
    ]
    shapes = make_shapes(Shape(city.lines.rings(line), Surface.BARRIER) for line in lines)
    return np.array(lines, np.int64), sight_grid(attrs.evolve(city, buildings=shapes))


def _material_words(city: City) -> tuple[list[str], list[str]]:
    barriers = [city.lines.tags[line] for line in city.derived(_barriers)[0].tolist()]
    return [_word(tags) for tags in city.buildings.tags], [_word(tags) for tags in barriers]


def _word(tags: Mapping[str, str]) -> str:
    word = tags.get("building:material") or tags.get("material") or tags.get("barrier", "")
    return word.partition(";")[0].strip().lower()


@inlined
def _crossing(walls: Floats, wall: int, x0: float, y0: float, x1: float, y1: float) -> float:
    """How far along the line it crosses the wall, or -1. Of two walls that meet at a corner
    through which it passes, it crosses one."""
    ax, ay, bx, by = walls[wall, 0], walls[wall, 1], walls[wall, 2], walls[wall, 3]
    left_a = (x1 - x0) * (ay - y0) - (y1 - y0) * (ax - x0) > 0.0
    left_b = (x1 - x0) * (by - y0) - (y1 - y0) * (bx - x0) > 0.0
    if left_a == left_b:
        return -1.0
    before = (bx - ax) * (y0 - ay) - (by - ay) * (x0 - ax)
    after = (bx - ax) * (y1 - ay) - (by - ay) * (x1 - ax)
    return float(before / (before - after)) if before * after < 0.0 else -1.0


@inlined
def _place(metres: float, cell_m: float, count: int) -> int:
    return int(min(max(metres / cell_m, 0.0), count - 1.0))


@helper
def left_through(screen: Screen, x0: float, y0: float, x1: float, y1: float) -> float:
    """The share of a sound that is left after every wall on a straight line."""
    grid, left = screen.grid, 1.0
    index, walls, cell_m = grid.walls_by_cell, grid.walls, grid.cell_m
    u, v, du, dv = x0 - grid.west, y0 - grid.south, x1 - x0, y1 - y0
    low, high = min(v, v + dv) - _MARGIN_M, max(v, v + dv) + _MARGIN_M
    for row in range(_place(low, cell_m, grid.rows), _place(high, cell_m, grid.rows) + 1):
        enters, exits = 0.0, 1.0
        if abs(dv) > cell_m:
            enters = min(max((row * cell_m - v) / dv, 0.0), 1.0)
            exits = min(max(((row + 1) * cell_m - v) / dv, 0.0), 1.0)
        west = u + min(du * enters, du * exits) - _MARGIN_M
        east = u + max(du * enters, du * exits) + _MARGIN_M
        for column in range(
            _place(west, cell_m, grid.columns), _place(east, cell_m, grid.columns) + 1
        ):
            cell = row * grid.columns + column
            for entry in range(index[cell], index[cell + 1]):
                along = _crossing(walls, index[entry], x0, y0, x1, y1)
                # A long wall is in many cells: it counts in the one where the line meets it.
                if (
                    along >= 0.0
                    and _place(u + du * along, cell_m, grid.columns) == column
                    and _place(v + dv * along, cell_m, grid.rows) == row
                ):
                    left *= screen.leaves[grid.owners[index[entry]]]
    return left
