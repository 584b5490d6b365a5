"""Commands that act on bodies, cameras and the scene, with no decision by anyone."""

from typing import Annotated, Any, ClassVar, Literal

import attrs
from attrs import validators

from vw_runtime.core.commands import Command, RefusalError, Where, Who
from vw_runtime.core.maths import direction, length
from vw_runtime.core.records import Named
from vw_runtime.core.world import World
from vw_runtime.entities.cameras import Cameras, CameraSettings, target_row
from vw_runtime.entities.harm import check_up
from vw_runtime.entities.moves import note_move
from vw_runtime.entities.occupants import alight, cabin_of
from vw_runtime.entities.people import remove_person, take_over
from vw_runtime.entities.places import is_known, locate
from vw_runtime.entities.props import Props
from vw_runtime.entities.stimuli import raise_stimulus
from vw_runtime.entities.vehicle_places import teleport_vehicle
from vw_runtime.entities.vehicles import remove_vehicle
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.motion.walking import Walking


def up_to(most: float) -> Any:
    """A validator for a command field that, if given, is above 0 and at most `most`."""
    return validators.optional([validators.gt(0.0), validators.le(most)])


FIELD_OF_VIEW = up_to(360.0)
SPEED = up_to(100.0)


def turn_body(world: World, row: int, facing: float) -> None:
    at, (east, north) = world.get(Bodies).position(row), direction(facing)
    world.get(Walking).face(row, at.x + east, at.y + north)


@attrs.frozen
class Teleport(Command):
    """Move someone, or a vehicle with its riders, at once. For a player, a long jump fades the
    camera while the street fills."""

    to: Where
    target: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        if (vehicle := world.get(Fleet).row_of.get(self.target or "")) is not None:
            teleport_vehicle(world, vehicle, locate(world, self.to), cause)
            for name in cabin_of(world, vehicle).riders:
                _note_jump(world, name, cause)
            return
        row, to = target_row(world, self.target), locate(world, self.to)
        ped = take_over(world, row)
        if world.get(Bodies).cells.riding[row]:
            alight(world, row, to, "teleported", cause)
        else:
            world.get(Walking).teleport(world, row, to)
        ped.wake_frame = 0
        _note_jump(world, ped.name, cause)


def _note_jump(world: World, name: str, cause: int | None) -> None:
    note_move(world, name, cause)
    if (rig := world.get(Cameras).of(name)) is not None:
        to = locate(world, name)
        if length(to.x - rig.x, to.y - rig.y) > world.get(CameraSettings).cut_beyond_m:
            rig.cut(world, world.frame)
        rig.x, rig.y = to.x, to.y


@attrs.frozen
class Look(Command):
    """Turn someone. A player's camera keeps this facing; with none, it follows the walk again."""

    facing: float | None = None
    target: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        row = target_row(world, self.target)
        check_up(world, row)
        if self.facing is not None:
            turn_body(world, row, self.facing)
        if (rig := world.get(Cameras).of(world.get(Bodies).names[row])) is not None:
            rig.follows_heading = self.facing is None
            rig.facing = rig.facing if self.facing is None else self.facing % 360.0


@attrs.frozen
class SetCamera(Command):
    """Tell the population what only the host knows about a player's view."""

    fov: float | None = attrs.field(default=None, validator=FIELD_OF_VIEW)
    faded: bool | None = None
    vehicle: Literal["none", "car", "aircraft"] | None = None
    target: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        name = world.get(Bodies).names[target_row(world, self.target)]
        rig = world.get(Cameras).of(name)
        if rig is None:
            raise RefusalError("not_a_player", f"{name} has no camera")
        rig.fov = rig.fov if self.fov is None else self.fov
        rig.held_faded = rig.held_faded if self.faded is None else self.faded
        rig.vehicle = self.vehicle or rig.vehicle


@attrs.frozen
class Remove(Command):
    """Take someone, a vehicle, a prop, or any named entity, out of the world."""

    target: Who

    def apply(self, world: World, cause: int | None) -> None:
        handle, prop = world.named(self.target), world.get(Props).site_named(self.target)
        if (vehicle := world.get(Fleet).row_of.get(self.target)) is not None:
            remove_vehicle(world, vehicle, "command", cause)
        elif prop is not None and not is_known(world, self.target):
            world.get(Props).remove(world, prop, cause)
        elif handle is None or is_known(world, self.target):
            remove_person(world, target_row(world, self.target), "command", cause)
        else:
            world.remove(handle, reason="command", cause=cause)


@attrs.frozen
class SetTrait(Command):
    """Change something that can be seen of a person. With no value, the trait is removed."""

    key: str = attrs.field(validator=validators.min_len(1))
    value: str | None = None
    target: Who | None = None
    observability: float | None = attrs.field(  # By default, what is usual for the key.
        default=None, validator=validators.optional([validators.ge(0.0), validators.le(1.0)])
    )

    def __attrs_post_init__(self) -> None:
        if self.value is None and self.observability is not None:
            raise ValueError("'observability' needs a 'value'")

    def apply(self, world: World, cause: int | None) -> None:
        ped = take_over(world, target_row(world, self.target))
        ped.traits[self.key] = self.value
        if self.observability is None:
            ped.observability.pop(self.key, None)
        else:
            ped.observability[self.key] = self.observability


@attrs.frozen
class _StimulusCommand(Command):
    at: Where | None = None  # By default, where its maker (or else the player) stands.
    by: Who | None = None

    def _raise(self, world: World, kind: str, cause: int | None) -> None:
        if (maker := world.get(Bodies).row_of.get(self.by or "")) is not None:
            check_up(world, maker)
        at = self.at or world.get(Bodies).position(target_row(world, self.by))
        raise_stimulus(world, kind, at, source=self.by, cause=cause)


@attrs.frozen
class Gunshot(_StimulusCommand):
    """Fire a shot."""

    def apply(self, world: World, cause: int | None) -> None:
        self._raise(world, "gunshot", cause)


@attrs.frozen
class Explosion(_StimulusCommand):
    """Set off a blast."""

    def apply(self, world: World, cause: int | None) -> None:
        self._raise(world, "explosion", cause)


@attrs.frozen
class RaiseStimulus(_StimulusCommand):
    """Raise any registered stimulus, such as an alarm."""

    registered_as: ClassVar[str] = "stimulus"

    kind: Annotated[str, Named("stimulus")] = attrs.field(kw_only=True)

    def apply(self, world: World, cause: int | None) -> None:
        self._raise(world, self.kind, cause)


COMMANDS = (Teleport, Look, SetCamera, Remove, SetTrait, Gunshot, Explosion, RaiseStimulus)
