"""Commands that ask the population and the LOD manager for something: they decide, and say why."""

from typing import Annotated, Literal

import attrs
from attrs import validators

from population.lod.manager import LodManager
from population.manager import Population
from population.requests import SpawnRequests, Ticket
from population.survey import LET_GO
from population.zones import Zone, Zones
from vw_runtime import Command, Named, RefusalError, Where, Who, World
from vw_runtime.entities import people
from vw_runtime.entities.commands import up_to
from vw_runtime.entities.moves import note_move
from vw_runtime.entities.places import locate
from vw_runtime.motion.bodies import Bodies, Kind, Owner, Tier
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.motion.errands import Errands

_SHARE = [validators.ge(0.0), validators.le(10.0)]
_LONGEST_S = 1e6


def _pedestrian(world: World, name: str) -> int:
    row = people.row_named(world, name)
    if world.get(Bodies).cells.kind[row] == Kind.PLAYER:
        raise RefusalError("is_a_player", f"{name} is a player")
    return row


@attrs.frozen
class SetMemory(Command):
    """Scale every head count, as a host that is short of memory would."""

    multiplier: float = attrs.field(validator=_SHARE)

    def apply(self, world: World, cause: int | None) -> None:
        world.get(Population).memory_scale = self.multiplier
        world.get(Population).note_direction(world, cause)


@attrs.frozen
class SetZone(Command):
    """Make a circle, or with no `at` drop one. Its density applies to a player inside it."""

    label: str
    at: Where | None = None
    radius_m: float = attrs.field(default=100.0, validator=up_to(1e5))
    profile: Annotated[str, Named("profile")] | None = None
    density: float = attrs.field(default=1.0, validator=_SHARE)
    no_delete: bool = False

    def apply(self, world: World, cause: int | None) -> None:
        zones = world.get(Zones).by_name
        world.get(Population).note_direction(world, cause)
        if self.at is None:
            zones.pop(self.label, None)
            return
        at = locate(world, self.at)
        zones[self.label] = Zone(
            at.x, at.y, self.radius_m, self.profile, self.density, self.no_delete
        )


@attrs.frozen
class RequestSpawn(Command):
    """Ask for people near a place. They come when they can do so unseen: see `spawn.answered`."""

    near: Where
    count: int = attrs.field(default=1, validator=up_to(500))
    radius_m: float = attrs.field(default=50.0, validator=up_to(1000.0))
    archetype: Annotated[str, Named("archetype")] = "civilian"
    queue: Literal["ambient", "scenario"] = "ambient"
    bodyguards: bool = False
    within_s: float = attrs.field(default=30.0, validator=up_to(_LONGEST_S))

    def apply(self, world: World, cause: int | None) -> None:
        at, expires = locate(world, self.near), world.frame + world.clock.frames_in(self.within_s)
        who = self.count, self.archetype, self.bodyguards
        ticket = Ticket(at.x, at.y, self.radius_m, *who, expires, cause)
        world.get(SpawnRequests).queues[self.queue].append(ticket)


@attrs.frozen
class Keep(Command):
    """Hold someone ambient awake for a while, wherever the camera goes."""

    target: Who
    seconds: float = attrs.field(default=60.0, validator=up_to(_LONGEST_S))

    def apply(self, world: World, cause: int | None) -> None:
        row = people.row_named(world, self.target)
        world.get(Bodies).cells.kept_until[row] = world.frame + world.clock.frames_in(self.seconds)


@attrs.frozen
class Release(Command):
    """Give someone back to the crowd. If `deletable`, they go as soon as nobody would see it."""

    target: Who
    deletable: bool = False

    def apply(self, world: World, cause: int | None) -> None:
        row, cells = _pedestrian(world, self.target), world.get(Bodies).cells
        cells.kept_until[row] = LET_GO if self.deletable else 0
        note_move(world, self.target, cause)
        if cells.owner[row] == Owner.SCRIPT:
            if not cells.riding[row]:  # A rider's routine changes when they get out.
                has_errand = row in world.get(Errands).destinations
                routine = people.Activity.ERRAND if has_errand else people.Activity.WANDER
                people.change_routine(world, row, routine, cause, reason="released")
            cells.owner[row] = Owner.AMBIENT
            world.get(LodManager).force(world, row, None, cause)


@attrs.frozen
class SetTier(Command):
    """Force someone's tier, beyond its budget; `blocked` keeps the one they have; `auto` ranks."""

    target: Who
    tier: Literal["near", "mid", "far", "blocked", "auto"]

    def apply(self, world: World, cause: int | None) -> None:
        manager, tier = world.get(LodManager), Tier.__members__.get(self.tier.upper())
        if (row := world.get(Fleet).row_of.get(self.target)) is not None:
            kept = Tier(world.get(Fleet).cells.tier[row])
            manager.force_vehicle(world, row, kept if self.tier == "blocked" else tier, cause)
            return
        row = _pedestrian(world, self.target)
        manager.block(world, row, self.tier == "blocked")
        manager.force(world, row, tier, cause)


ECONOMY_COMMANDS = (SetMemory, SetZone, RequestSpawn, Keep, Release, SetTier)
