"""The city as it is now: the bake, plus this world's changes. Every query goes through it."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from vw_runtime.city.model import City
from vw_runtime.city.sight import SightGrid, inside_building
from vw_runtime.city.tiles.changes import Changes
from vw_runtime.city.tiles.format import PERSON, Key, Profile
from vw_runtime.core.codec import derived
from vw_runtime.core.commands import RefusalError
from vw_runtime.core.entity import System
from vw_runtime.core.jit import Table
from vw_runtime.core.records import StoryEvent
from vw_runtime.core.tuning import Settings, setting
from vw_runtime.core.world import World
from vw_runtime.navigation.mesh import Mesh
from vw_runtime.navigation.overlay import (
    Mesher,
    Obstacle,
    Overlay,
    closed_inward,
    links_of,
    sight_of,
)

GROUND_EVENTS = (
    StoryEvent("building.demolished", "A building is gone.", ("building",), reasons=("command",)),
    StoryEvent("barrier.demolished", "A fence or a wall is gone.", ("line",), reasons=("command",)),
    StoryEvent(
        "interior.opened",
        "A building's inside became walkable.",
        ("building",),
        reasons=("needed",),
    ),
    StoryEvent(
        "tile.rebuilt",
        "A navmesh tile was built again.",
        ("row", "column", "was", "tile"),
        reasons=("interior", "demolition"),
    ),
    StoryEvent("door.locked", "A door was locked.", ("door",), reasons=("command", "no_power")),
    StoryEvent(
        "door.unlocked", "A door was unlocked.", ("door",), reasons=("command", "power_back")
    ),
    StoryEvent(
        "obstacle.placed",
        "Something blocks the way for a while.",
        ("x", "y", "level", "radius_m", "until_frame"),
        reasons=("command",),
    ),
    StoryEvent("obstacle.cleared", "An obstacle's time is up.", ("x", "y"), reasons=("expired",)),
)


@attrs.frozen
class GroundSettings(Settings):
    registered_as = "ground"

    tiles_a_frame: int = setting(1, "Tiles built in a frame, ahead of a demolition.", low=1)


@attrs.frozen
class Demolition:
    """It waits until its tiles are built."""

    is_building: bool  # Or else a barrier.
    number: int
    cause: int | None
    tiles_built: int = 0

    def changes(self, overlay: Overlay) -> dict[str, Any]:
        if not self.is_building:
            return {"breached": _with(overlay.breached, self.number)}
        return {
            "demolished": _with(overlay.demolished, self.number),
            "interiors": _without(overlay.interiors, self.number),
        }


@attrs.define(eq=False)
class Ground(System):
    """Its arrays are never written: a change replaces them."""

    version: int = 0  # Counts changes. Cell numbers and paths from an earlier version are void.
    overlay: Overlay = Overlay()
    closures: dict[str, list[tuple[float, float, float]]] = attrs.Factory(dict)  # By owner.
    demolitions: list[Demolition] = attrs.Factory(list)  # In the order in which they will happen.

    mesh: Mesh = derived()  # A person's.
    sight: SightGrid = derived()
    links: Table = derived()  # The pavement graph's, with surface BARRIER under an obstacle.
    built: dict[str, bytes] = derived(dict)  # The tiles that it uses and the bake lacks, by recipe.
    _city: City = derived()
    _meshers: dict[Profile, Mesher] = derived(dict)
    _meshes: dict[Profile, Mesh] = derived(dict)
    _unobstructed: Mesh | None = derived()

    def attach(self, world: World) -> None:
        self._city = world.get(City)
        self.mesh = self.mesh_for(PERSON)
        self.sight = sight_of(self._city, self.overlay.demolished)
        self._lay_links()

    def fingerprint(self) -> object:
        return self.version

    def control(self, world: World) -> None:
        if self.demolitions:
            self._work_on_demolition(world)
        obstacles = self.overlay.obstacles
        if over := [each for each in obstacles if each.until_frame <= world.frame]:
            for each in over:
                world.journal.story(
                    "obstacle.cleared", None, "expired", each.cause, x=each.x, y=each.y
                )
            self._change(obstacles=tuple(each for each in obstacles if each not in over))

    def mesh_for(self, profile: Profile) -> Mesh:
        """Any profile but a person's is built, for the whole city, the first time."""
        if profile not in self._meshers:
            self._meshers[profile] = Mesher(self._city, profile, self.built)
        if profile not in self._meshes:
            self._meshes[profile] = self._meshers[profile].mesh(self.overlay)
        return self._meshes[profile]

    def mesh_without_obstacles(self) -> Mesh:
        """A person's, as it will be when the obstacles have gone."""
        if self._unobstructed is None:
            overlay = attrs.evolve(self.overlay, obstacles=())
            self._unobstructed = self._meshers[PERSON].mesh(overlay)
        return self._unobstructed

    def swap_obstacles(self, old: Sequence[Obstacle], new: Sequence[Obstacle]) -> None:
        """For what its owner sets down and takes up again, and tells of itself."""
        self._change(
            obstacles=(*(each for each in self.overlay.obstacles if each not in old), *new)
        )

    def close_ways(self, owner: str, circles: list[tuple[float, float, float]]) -> None:
        """Close the pavement links that lead into these circles (x, y, radius), in place of the
        owner's earlier ones. The ways out stay open, and so does the mesh."""
        if circles != self.closures.get(owner, []):
            self.closures[owner] = circles
            self._lay_links()

    def _lay_links(self) -> None:
        circles = [circle for each in self.closures.values() for circle in each]
        self.links = closed_inward(self._city, links_of(self._city, self.overlay), circles)

    def set_floods(self, floods: tuple[Obstacle, ...]) -> None:
        if floods != self.overlay.floods:
            self._change(floods=floods)

    def open_interior(self, world: World, x: float, y: float, cause: int | None = None) -> bool:
        """Whether the point is in a building that has a door, and so now has an interior."""
        building = inside_building(self.sight, x, y)
        if building < 0 or not np.any(self._city.doors["building"] == building):
            return False
        if building not in self.overlay.interiors:
            told = world.journal.story("interior.opened", None, "needed", cause, building=building)
            self._rebuild(
                world, "interior", told, interiors=_with(self.overlay.interiors, building)
            )
        return True

    def prepare_for_changes(self) -> None:
        """Do now what the first obstacle, flood or new tile would otherwise wait for."""
        # Imported late: few runs build a tile.
        from vw_runtime.city.tiles import building, mapped  # noqa: F401

        if not self._city.sketched:
            self._city.derived(mapped.plan_of)
        self._meshers[PERSON].prepare_for_patches()

    def demolish(self, world: World, wanted: Demolition) -> None:
        """A sketch's tiles are quick to build, so there it happens at once."""
        for each in self.demolitions:
            if (each.is_building, each.number) == (wanted.is_building, wanted.number):
                raise RefusalError("nothing_to_demolish", "it is coming down already")
        if self._city.sketched:
            self._clear_away(world, wanted)
        else:
            self.demolitions.append(wanted)

    def _work_on_demolition(self, world: World) -> None:
        first = self.demolitions[0]
        tiles = self._tiles_changed_by(first.changes(self.overlay))
        built = first.tiles_built + world.get(GroundSettings).tiles_a_frame
        for key, *before_and_after in tiles[first.tiles_built : built]:
            for changes in before_and_after:
                self._meshers[PERSON].prepare(key, changes)
        self.demolitions[0] = attrs.evolve(first, tiles_built=built)
        if built > len(tiles):
            self._clear_away(world, self.demolitions.pop(0))

    def _clear_away(self, world: World, done: Demolition) -> None:
        tell = functools.partial(world.journal.story, reason="command", cause=done.cause)
        if done.is_building:
            told = tell("building.demolished", building=done.number)
        else:
            told = tell("barrier.demolished", line=done.number)
        self._rebuild(world, "demolition", told, **done.changes(self.overlay))

    def set_locked(self, world: World, door: int, locked: bool, cause: int | None) -> None:
        self.set_locks(world, {door: cause}, locked, "command")

    def set_locks(
        self, world: World, causes: Mapping[int, int | None], locked: bool, reason: str
    ) -> None:
        """Several doors, each with its cause, as one change."""
        event, was = "door.locked" if locked else "door.unlocked", set(self.overlay.locked)
        for door, cause in causes.items():
            world.journal.story(event, None, reason, cause, door=door)
        if causes:
            self._change(locked=tuple(sorted(was | set(causes) if locked else was - set(causes))))

    def place_obstacle(self, world: World, obstacle: Obstacle) -> None:
        fields = attrs.asdict(obstacle)
        told = world.journal.story("obstacle.placed", None, "command", **fields)
        self._change(obstacles=(*self.overlay.obstacles, attrs.evolve(obstacle, cause=told)))

    def _rebuild(self, world: World, reason: str, cause: int, **fields: Any) -> None:
        mesher = self._meshers[PERSON]
        tiles = self._tiles_changed_by(fields)
        self._change(**fields)
        for key, before, after in tiles:
            names = {"was": mesher.prepare(key, before), "tile": mesher.prepare(key, after)}
            row, column = key
            world.journal.story(
                "tile.rebuilt", None, reason, cause, row=row, column=column, **names
            )

    def _tiles_changed_by(
        self, fields: dict[str, Any]
    ) -> list[tuple[Key, Changes | None, Changes]]:
        """With each one's changes, before and after."""
        mesher = self._meshers[PERSON]
        before = mesher.dirty_tiles(self.overlay)
        after = mesher.dirty_tiles(attrs.evolve(self.overlay, **fields))
        return [
            (key, before.get(key), after[key])
            for key in sorted(after)
            if after[key] != before.get(key)
        ]

    def _change(self, **fields: Any) -> None:
        self.overlay = attrs.evolve(self.overlay, **fields)
        self.version += 1
        self._meshes.clear()
        self._unobstructed = None
        self.mesh = self.mesh_for(PERSON)
        if "demolished" in fields:
            self.sight = sight_of(self._city, self.overlay.demolished)
        if "obstacles" in fields or "floods" in fields:
            self._lay_links()


def _with(numbers: tuple[int, ...], number: int) -> tuple[int, ...]:
    return tuple(sorted({*numbers, number}))


def _without(numbers: tuple[int, ...], number: int) -> tuple[int, ...]:
    return tuple(each for each in numbers if each != number)
