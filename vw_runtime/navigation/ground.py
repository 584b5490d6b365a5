"""The city as it is now: the bake, plus this world's changes. Every query goes through it."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from vw_runtime.city.model import City
from vw_runtime.city.sight import SightGrid, inside_building
from vw_runtime.city.tiles.format import PERSON, Profile, name_of
from vw_runtime.core.codec import derived
from vw_runtime.core.entity import System
from vw_runtime.core.jit import Table
from vw_runtime.core.records import StoryEvent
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


@attrs.define(eq=False)
class Ground(System):
    """Its arrays are never written: a change replaces them."""

    version: int = 0  # Counts changes. Cell numbers and paths from an earlier version are void.
    overlay: Overlay = Overlay()
    closures: dict[str, list[tuple[float, float, float]]] = attrs.Factory(dict)  # By owner.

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

    def demolish_building(self, world: World, building: int, cause: int | None) -> None:
        told = world.journal.story("building.demolished", None, "command", cause, building=building)
        demolished = _with(self.overlay.demolished, building)
        interiors = _without(self.overlay.interiors, building)
        self._rebuild(world, "demolition", told, demolished=demolished, interiors=interiors)

    def demolish_barrier(self, world: World, line: int, cause: int | None) -> None:
        told = world.journal.story("barrier.demolished", None, "command", cause, line=line)
        self._rebuild(world, "demolition", told, breached=_with(self.overlay.breached, line))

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
        before = mesher.dirty_tiles(self.overlay)
        self._change(**fields)
        for key, changes in sorted(mesher.dirty_tiles(self.overlay).items()):
            if changes != before.get(key):
                was, tile = (name_of(mesher.tile(key, each)) for each in (before.get(key), changes))
                world.journal.story(
                    "tile.rebuilt",
                    None,
                    reason,
                    cause,
                    row=key[0],
                    column=key[1],
                    was=was,
                    tile=tile,
                )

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
