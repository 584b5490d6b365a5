"""Commands that add, damage, carry and convert props, and tell conversion what the host knows."""

from typing import Literal

import attrs
from attrs import validators

from population.conversion.converter import Converter, set_timeslice
from vw_runtime import Command, Phase, RefusalError, StoryEvent, Where, Who, World
from vw_runtime.core.maths import direction
from vw_runtime.entities.cameras import Cameras, target_row
from vw_runtime.entities.commands import up_to
from vw_runtime.entities.places import locate
from vw_runtime.entities.props import DRAWN, Props, Representation
from vw_runtime.motion.bodies import Bodies

PropArchetype = Literal["bench", "bin", "lamp", "railing"]
Flag = Literal[
    "changes_lifetime",
    "unsafe_as_real",
    "no_dummy",
    "invalid_group",
    "invalid_interior",
    "pinned_real",
    "needed_by_script",
    "script_owned",
    "procedural",
    "in_cutscene",
    "network_denied",
    "held_by_replay",
    "temporary",
    "fragment",
]

PROP_DAMAGED = StoryEvent("prop.damaged", "A prop took a blow.", ("damage",), reasons=())


def _player(world: World, who: str | None) -> str:
    name = world.get(Bodies).names[target_row(world, who)]
    if world.get(Cameras).of(name) is None:
        raise RefusalError("not_a_player", f"{name} is not a player")
    return name


@attrs.frozen
class AddProp(Command):
    """Add a dummy prop. The first is called `prop-1`."""

    at: Where
    archetype: PropArchetype = "bench"
    facing: float = 0.0

    def apply(self, world: World, cause: int | None) -> None:
        props, at = world.get(Props), locate(world, self.at)
        name = props.names[props.add(self.archetype, at, direction(self.facing))]
        world.journal.story("entity.spawned", name, "script", cause, kind="prop", x=at.x, y=at.y)


@attrs.frozen
class ConvertProp(Command):
    """Ask for `to_real` or `to_dummy`. By default it expects the prop to be as it is now."""

    target: Who
    action: str
    expect: Literal["real", "dummy"] | None = None

    def apply(self, world: World, cause: int | None) -> None:
        props, converter = world.get(Props), world.get(Converter)
        site = props.require(self.target)
        start = Representation[self.expect.upper()] if self.expect else props.representation(site)
        request = converter.request(world, site, self.action, start, "script")
        converter.submit(world, request, "requested", cause)


@attrs.frozen
class CancelConversion(Command):
    """Withdraw a prop's pending request."""

    target: Who

    def apply(self, world: World, cause: int | None) -> None:
        world.get(Converter).cancel(world, world.get(Props).require(self.target))


@attrs.frozen
class FlagProp(Command):
    """Set or clear something about a prop that only the host or a script knows."""

    target: Who
    flag: Flag
    on: bool = True

    def apply(self, world: World, cause: int | None) -> None:
        props = world.get(Props)
        site, was = props.require(self.target), props.condition(self.target)
        flags = was.flags | {self.flag} if self.on else was.flags - {self.flag}
        props.set_condition(site, attrs.evolve(was, flags=flags))


@attrs.frozen
class DrawDummy(Command):
    """Put an awake prop's dummy in pre-render or take it out, which leaves it out of the poses."""

    target: Who
    on: bool = True

    def apply(self, world: World, cause: int | None) -> None:
        props = world.get(Props)
        row = props.row_of[props.require(self.target)]
        if row < 0:
            raise RefusalError("no_representation", f"{self.target} is too far away to be awake")
        props.rows["phases"][row] = DRAWN if self.on else Phase.NONE.value


@attrs.frozen
class DamageProp(Command):
    """Add to a prop's damage, which stops at 1."""

    target: Who
    amount: float = attrs.field(default=0.25, validator=up_to(1.0))

    def apply(self, world: World, cause: int | None) -> None:
        props = world.get(Props)
        site, was = props.require(self.target), props.condition(self.target)
        damage = min(was.damage + self.amount, 1.0)
        props.set_condition(site, attrs.evolve(was, damage=damage))
        world.journal.story("prop.damaged", self.target, cause=cause, damage=damage)
        if (entity := props.entity(world, site)) is not None:
            set_timeslice(world, entity)
            entity.strike(world)


@attrs.frozen
class CarryProp(Command):
    """A player picks a prop up, or with `on = false` puts it down. It follows once it is real."""

    target: Who
    by: Who | None = None
    on: bool = True

    def apply(self, world: World, cause: int | None) -> None:
        props = world.get(Props)
        site, carrier = props.require(self.target), _player(world, self.by) if self.on else None
        props.set_condition(site, attrs.evolve(props.condition(self.target), carrier=carrier))
        if self.on and (entity := props.entity(world, site)) is not None:
            world.enable(entity.handle, Phase.POST_PHYSICS)


@attrs.frozen
class SetAssets(Command):
    """Say how far the host has got with loading an archetype's data, a model's, or both."""

    state: Literal["missing", "on_disk", "loading", "loaded"]
    archetype: PropArchetype | None = None
    model: int | None = None

    def apply(self, world: World, cause: int | None) -> None:
        assets = world.get(Converter).said.assets
        named = [asset for asset in (self.archetype, self.model) if asset is not None]
        if not named:
            raise RefusalError("nothing_named", "give an archetype or a model")
        for asset in named:
            assets[asset] = self.state
            if self.state == "loaded":
                del assets[asset]


@attrs.frozen
class SetView(Command):
    """Say how a player is looking. A scope or a first-person view keeps distant props real."""

    view: Literal["third_person", "first_person", "scope"]
    target: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        views, name = world.get(Converter).said.views, _player(world, self.target)
        views[name] = self.view
        if self.view == "third_person":
            del views[name]


@attrs.frozen
class SetConversion(Command):
    """Put off every conversion, or let them go on."""

    put_off: bool

    def apply(self, world: World, cause: int | None) -> None:
        world.get(Converter).said.put_off = self.put_off


@attrs.frozen
class AddSphere(Command):
    """Add or move a population sphere, which forces the props inside it to be real."""

    at: Where
    radius_m: float = attrs.field(validator=up_to(500.0))
    name: str = attrs.field(default="sphere", validator=validators.min_len(1))

    def apply(self, world: World, cause: int | None) -> None:
        at = locate(world, self.at)
        world.get(Converter).said.spheres[self.name] = (at.x, at.y, self.radius_m)


@attrs.frozen
class RemoveSphere(Command):
    """Take a population sphere away."""

    name: str = "sphere"

    def apply(self, world: World, cause: int | None) -> None:
        if world.get(Converter).said.spheres.pop(self.name, None) is None:
            raise RefusalError("unknown_sphere", f"there is no sphere called {self.name!r}")


PROP_COMMANDS = (
    AddProp,
    ConvertProp,
    CancelConversion,
    FlagProp,
    DrawDummy,
    DamageProp,
    CarryProp,
    SetAssets,
    SetView,
    SetConversion,
    AddSphere,
    RemoveSphere,
)
