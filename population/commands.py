"""Commands that add script-owned people, and that direct the ambient population."""

from typing import Annotated, Literal

import attrs
from attrs import validators

from population.lod.manager import LodManager
from population.lod.ranking import Role
from population.manager import Gate, Population
from population.names import is_taken
from vw_runtime import Command, RefusalError, Where, World
from vw_runtime.city.model import City
from vw_runtime.core.records import Named
from vw_runtime.entities import people
from vw_runtime.entities.cameras import Cameras, Rig
from vw_runtime.entities.commands import FIELD_OF_VIEW, SPEED, turn_body, up_to
from vw_runtime.entities.identity import Archetype, Identity, identity_of
from vw_runtime.entities.places import locate
from vw_runtime.motion.bodies import Bodies, Kind, Tier
from vw_runtime.navigation.answers import Position

_SCALE = up_to(10.0)


def _add_scripted(
    world: World,
    who: Identity,
    kind: Kind,
    at: Position,
    facing: float,
    traits: dict[str, str],
    cause: int | None,
) -> int:
    if is_taken(world, who.name):
        raise RefusalError("name_taken", f"someone is already called {who.name!r}")
    row, spawned = people.create_person(world, who, kind, at, "script", cause)
    turn_body(world, row, facing)
    people.start_routine(world, row, people.Activity.STAND, "spawned", spawned)
    people.take_over(world, row).traits.update(traits)
    world.get(LodManager).fit(world, row)
    return row


@attrs.frozen
class AddPlayer(Command):
    """Add a player, with a camera and a population of their own."""

    name: str = attrs.field(default="player", validator=validators.min_len(1))
    at: Where | None = None
    facing: float = 90.0
    fov: float = attrs.field(default=70.0, validator=FIELD_OF_VIEW)
    traits: dict[str, str] = attrs.Factory(dict)

    def apply(self, world: World, cause: int | None) -> None:
        at = locate(world, world.get(City).start if self.at is None else self.at)
        speed = world.tuning.all(Archetype)["civilian"].walk_speed
        who = Identity(self.name, "civilian", "ordinary", speed)
        row = _add_scripted(world, who, Kind.PLAYER, at, self.facing, self.traits, cause)
        world.get(LodManager).force(world, row, Tier.NEAR, cause)
        rig, cameras = Rig(self.name, at.x, at.y, self.facing % 360.0, self.fov), world.get(Cameras)
        rig.cut(world, max(world.frame, 1))
        cameras.rigs = [*(other for other in cameras.rigs if other.name != self.name), rig]


@attrs.frozen
class AddActor(Command):
    """Add someone script-owned, who is never culled. They stand until told otherwise."""

    name: str = attrs.field(validator=validators.min_len(1))
    at: Where
    facing: float = 0.0
    kind: Literal["ped"] = "ped"
    archetype: Annotated[str, Named("archetype")] = "civilian"
    personality: Annotated[str, Named("personality")] = "ordinary"
    tier: Literal["near", "mid", "far"] | None = None
    role: Literal["ambient", "generic", "named", "critical"] = "ambient"
    speed: float | None = attrs.field(default=None, validator=SPEED)
    traits: dict[str, str] = attrs.Factory(dict)

    def apply(self, world: World, cause: int | None) -> None:
        speed = self.speed or identity_of(world, self.name, self.archetype).walk_speed
        who = Identity(self.name, self.archetype, self.personality, speed)
        at = locate(world, self.at)
        row = _add_scripted(world, who, Kind.PED, at, self.facing, self.traits, cause)
        world.get(Bodies).cells.role[row] = Role[self.role.upper()]
        if self.tier is not None:
            world.get(LodManager).force(world, row, Tier[self.tier.upper()], cause)


@attrs.frozen
class SetPopulation(Command):
    """Stop or restart ambient spawning and culling."""

    mode: Literal["open", "paused", "disabled", "playback"]

    def apply(self, world: World, cause: int | None) -> None:
        population = world.get(Population)
        population.requested_gate, population.gated_by = Gate(self.mode), cause


@attrs.frozen
class SetScene(Command):
    """Set a scene's ranges until the next `set_scene`; with no arguments, go back to normal."""

    range_scale: float = attrs.field(default=1.0, validator=_SCALE)
    cutscene_cap_m: float | None = attrs.field(
        default=None, validator=validators.optional(validators.gt(0.0))
    )
    conversion_centre: Where | None = None

    def apply(self, world: World, cause: int | None) -> None:
        population = world.get(Population)
        population.note_direction(world, cause)
        centre = None if self.conversion_centre is None else locate(world, self.conversion_centre)
        population.direction = attrs.evolve(
            population.direction,
            scene_scale=self.range_scale,
            cutscene_cap_m=self.cutscene_cap_m,
            conversion_centre=None if centre is None else (centre.x, centre.y),
        )


@attrs.frozen
class ScaleRanges(Command):
    """Scale the population's ranges and cull rate for one frame."""

    spawn_range: float = attrs.field(default=1.0, validator=_SCALE)
    cull_range: float = attrs.field(default=1.0, validator=_SCALE)
    cull_rate: float = attrs.field(default=1.0, validator=_SCALE)

    def apply(self, world: World, cause: int | None) -> None:
        population = world.get(Population)
        population.note_direction(world, cause)
        population.direction = attrs.evolve(
            population.direction,
            spawn_range_scale=self.spawn_range,
            cull_range_scale=self.cull_range,
            cull_rate_scale=self.cull_rate,
        )


COMMANDS = (AddPlayer, AddActor, SetPopulation, SetScene, ScaleRanges)
