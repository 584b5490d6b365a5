"""Commands that furnish a scene, and let its cast make use of it."""

from typing import Annotated

import attrs

from ai.commands import agent_for, check_on_foot, set_routine
from ai.tasks.routine import Wander
from vw_runtime import Command, Named, RefusalError, Where, Who, World
from vw_runtime.core.maths import direction
from vw_runtime.entities.offers import Offers
from vw_runtime.entities.places import locate
from vw_runtime.entities.props import Props
from vw_runtime.entities.smart_objects import BENCH, ObjectKind, SmartObject


@attrs.frozen
class LiveFreely(Command):
    """Let someone follow their urges, as citizens do. With `roam` they wander in between."""

    target: Who | None = None
    on: bool = True
    roam: bool = True

    def apply(self, world: World, cause: int | None) -> None:
        if self.on and self.roam:
            check_on_foot(world, self.target)
            set_routine(world, self.target, Wander(), cause)
        agent_for(world, self.target).mind.appetite.free = self.on


@attrs.frozen
class AddObject(Command):
    """Add a smart object, such as a `counter` or a `shelter`. Its line runs toward `facing`."""

    kind: Annotated[str, Named(ObjectKind.category)]
    at: Where
    facing: float = 0.0

    def apply(self, world: World, cause: int | None) -> None:
        offers, at, along = world.get(Offers), locate(world, self.at), direction(self.facing)
        thing = SmartObject(f"added-{self.kind}-{len(offers.added) + 1}", self.kind, at, along)
        if not offers.slots(world, thing):
            raise RefusalError("no_room", f"nobody could use a {self.kind} at [{at.x:g}, {at.y:g}]")
        if self.kind == BENCH:
            props = world.get(Props)
            name = props.names[props.add(BENCH, at, along)]
            world.journal.story(
                "entity.spawned", name, "script", cause, kind="prop", x=at.x, y=at.y
            )
        else:
            offers.added[thing.name] = thing
