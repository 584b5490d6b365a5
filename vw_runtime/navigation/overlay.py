"""A world's changes to its city, and the mesh, sight lines and links that follow from them.

Each is a pure function of the bake and the `Overlay`, whatever the order in which that came about.
"""

import attrs
import numpy as np

from vw_runtime.city.model import City, Surface, Tiles, read_only
from vw_runtime.city.sight import SightGrid, sight_grid
from vw_runtime.city.tiles.changes import Changes, changes_by_tile, tiles_near
from vw_runtime.city.tiles.format import PERSON, Key, Profile, name_of, take
from vw_runtime.city.tiles.store import changed_tile, whole_city
from vw_runtime.core.jit import Floats, Table
from vw_runtime.navigation.clipping import without_disc, without_doorways
from vw_runtime.navigation.mesh import Mesh
from vw_runtime.navigation.stitching import (
    Patch,
    Stitched,
    patch_of,
    patches_of,
    stitch,
    with_patches,
)

_OCTAGON_REACH = 1.09  # Its corners, in radii of the disc that it holds.
_WIDEST_CUT_M = 150.0  # A flood of greater radius would take seconds to cut from the mesh.


@attrs.frozen
class Obstacle:
    x: float
    y: float
    level: int
    radius_m: float
    until_frame: int
    cause: int | None = None  # The record of its placing.


@attrs.frozen
class Overlay:
    """The numbers are sorted rows of the city's `buildings`, `lines` and `doors`."""

    demolished: tuple[int, ...] = ()
    breached: tuple[int, ...] = ()
    interiors: tuple[int, ...] = ()
    locked: tuple[int, ...] = ()
    obstacles: tuple[Obstacle, ...] = ()
    floods: tuple[Obstacle, ...] = ()  # Deep water, which can be left but not entered.

    def cut_out(self) -> tuple[Obstacle, ...]:
        """The discs that the mesh lacks."""
        return (*self.obstacles, *(each for each in self.floods if each.radius_m <= _WIDEST_CUT_M))


@attrs.frozen
class _Recipe:
    changes: Changes | None
    locked: tuple[int, ...]
    obstacles: tuple[Obstacle, ...]


class Mesher:
    """Makes one profile's mesh for any overlay. It redoes only the tiles whose recipe is new."""

    def __init__(self, city: City, profile: Profile, used: dict[str, bytes]) -> None:
        self._city, self._profile, self._used = city, profile, used
        self._tiles = whole_city(city, profile, used)
        shared = city.derived(_stitched)
        if profile not in shared:
            shared[profile] = stitch(city, self._tiles)
        self._baked = shared[profile]
        self._patches: dict[tuple[Key, _Recipe], Patch] = {}
        self._uncut: dict[tuple[Key, Changes | None], Patch] = {}
        self._names: dict[tuple[Key, Changes | None], str] = {}

    def mesh(self, overlay: Overlay) -> Mesh:
        recipes = self._recipes(overlay)
        self._unpack_baked([key for key, recipe in recipes.items() if recipe.changes is None])
        self._patches = {
            wanted: self._patches.get(wanted) or self._patch(*wanted) for wanted in recipes.items()
        }
        return with_patches(self._baked, {key: patch for (key, _), patch in self._patches.items()})

    def prepare_for_patches(self) -> None:
        _ = self._baked.parts

    def dirty_tiles(self, overlay: Overlay) -> dict[Key, Changes]:
        interiors = overlay.interiors if self._profile.goes_indoors else ()
        changes = Changes(overlay.demolished, overlay.breached, interiors)
        return changes_by_tile(self._city, changes)

    def prepare(self, key: Key, changes: Changes | None) -> str:
        """Build a tile, ready for any mesh that needs it. Returns its name."""
        if (key, changes) not in self._names:
            tile = self.tile(key, changes)
            self._uncut[key, changes], self._names[key, changes] = patch_of(tile), name_of(tile)
        return self._names[key, changes]

    def _unpack_baked(self, keys: list[Key]) -> None:
        if new := [key for key in keys if (key, None) not in self._uncut]:
            rows, (north, east) = self._tiles.rows, np.array(new).T
            among = np.isin(rows["row"], north) & np.isin(rows["column"], east)
            for key, patch in patches_of(take(self._tiles, np.flatnonzero(among))).items():
                self._uncut[key, None] = patch

    def tile(self, key: Key, changes: Changes | None) -> Tiles:
        if changes is not None:
            return changed_tile(self._city, self._profile, key, changes, self._used)
        rows = self._tiles.rows
        here = (rows["row"] == key[0]) & (rows["column"] == key[1])
        return take(self._tiles, np.flatnonzero(here))

    def _recipes(self, overlay: Overlay) -> dict[Key, _Recipe]:
        dirty, doors = self.dirty_tiles(overlay), self._city.doors
        blocked: dict[Key, list[Obstacle]] = {}
        for each in overlay.cut_out():
            reach_m = (each.radius_m + self._profile.radius_m) * _OCTAGON_REACH
            for key in tiles_near(np.array([[each.x, each.y]]), reach_m):
                blocked.setdefault(key, []).append(each)
        recipes = {}
        for key in sorted({*dirty, *blocked}):
            interiors = dirty.get(key, Changes()).interiors
            locked = tuple(door for door in overlay.locked if doors["building"][door] in interiors)
            recipes[key] = _Recipe(dirty.get(key), locked, tuple(blocked.get(key, ())))
        return recipes

    def _patch(self, key: Key, recipe: _Recipe) -> Patch:
        """Discs are cut in order, so the last patch serves if the recipe only adds to them."""
        for (last_key, last), patch in self._patches.items():
            done = len(last.obstacles)
            if last_key == key and last == attrs.evolve(recipe, obstacles=recipe.obstacles[:done]):
                return self._without_discs(patch, recipe.obstacles[done:])
        if (key, recipe.changes) not in self._uncut:
            self.prepare(key, recipe.changes)
        patch = self._uncut[key, recipe.changes]
        if recipe.locked:
            patch = without_doorways(patch, recipe.locked)
        return self._without_discs(patch, recipe.obstacles)

    def _without_discs(self, patch: Patch, discs: tuple[Obstacle, ...]) -> Patch:
        for each in discs:
            radius_m = each.radius_m + self._profile.radius_m
            patch = without_disc(patch, each.x, each.y, each.level, radius_m)
        return patch


def _stitched(city: City) -> dict[Profile, Stitched]:
    return {}


def sight_of(city: City, demolished: tuple[int, ...]) -> SightGrid:
    """A wall that is gone shrinks to a point, which no line crosses."""
    grid = city.derived(sight_grid)
    if not demolished:
        return grid
    walls, gone = grid.walls.copy(), np.isin(grid.owners, demolished)
    walls[gone, 2:] = walls[gone, :2]
    return grid._replace(walls=walls)


def cut_reach_m(disc: Obstacle) -> float:
    """How far from its centre a disc takes away a person's mesh."""
    return (disc.radius_m + PERSON.radius_m) * _OCTAGON_REACH


def links_of(city: City, overlay: Overlay) -> Table:
    if not overlay.obstacles and not overlay.floods:
        return city.graph.links
    links, ends = city.graph.links.copy(), city.derived(_link_ends)
    for each in overlay.obstacles:
        covered = gaps_m(ends, each.x, each.y) < each.radius_m + PERSON.radius_m
        covered &= links["level"] == each.level
        links["surface"][covered | covered[links["back"]]] = Surface.BARRIER
    for each in overlay.floods:
        gap_m, start_m = (gaps_m(part, each.x, each.y) for part in (ends, ends[[0, 1, 0, 1]]))
        for radius_m in (each.radius_m, cut_reach_m(each)):
            enters = (gap_m < radius_m) & (start_m >= radius_m) & (links["level"] == each.level)
            links["surface"][enters] = Surface.BARRIER
    return read_only(links)


def closed_inward(city: City, links: Table, circles: list[tuple[float, float, float]]) -> Table:
    """`links`, less those on the ground that touch a circle and set off toward its centre."""
    if not circles:
        return links
    links, ends = links.copy(), city.derived(_link_ends)
    x0, y0, x1, y1 = ends
    for x, y, radius_m in circles:
        inward = (x1 - x0) * (x - x0) + (y1 - y0) * (y - y0) > 0.0
        touching = (gaps_m(ends, x, y) < radius_m) & (links["level"] == 0)
        links["surface"][touching & inward] = Surface.BARRIER
    return read_only(links)


def _link_ends(city: City) -> Floats:
    nodes, links = city.graph.nodes, city.graph.links
    return np.array([nodes[axis][links[end]] for end in ("start", "end") for axis in "xy"])


def gaps_m(segments: Floats, x: float, y: float) -> Floats:
    """From a point to each segment. The rows of `segments` are x0, y0, x1 and y1."""
    x0, y0, x1, y1 = segments
    along_x, along_y, off_x, off_y = x1 - x0, y1 - y0, x - x0, y - y0
    squared = np.maximum(along_x * along_x + along_y * along_y, 1e-18)
    share = np.clip((off_x * along_x + off_y * along_y) / squared, 0.0, 1.0)
    off_x, off_y = off_x - along_x * share, off_y - along_y * share
    return np.asarray(np.sqrt(off_x * off_x + off_y * off_y))
