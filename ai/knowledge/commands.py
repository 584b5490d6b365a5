"""Commands that tell a faction things, and make it forget them."""

from typing import Annotated

import attrs
from attrs import validators

from ai.knowledge.channels import send, silence
from ai.knowledge.description import Description, Trait, notice
from ai.knowledge.factions import POLICE, Factions, Tip
from ai.knowledge.signature import look_quality, observability_of, signature_of
from vw_runtime import Command, RefusalError, Where, Who, World
from vw_runtime.core.records import Named
from vw_runtime.entities.cameras import target_row
from vw_runtime.entities.harm import check_up
from vw_runtime.entities.people import row_named
from vw_runtime.entities.places import locate
from vw_runtime.motion.bodies import Bodies

_SHARE = [validators.ge(0.0), validators.le(1.0)]
REFUSALS = ("nothing_in_flight", "nothing_known")


@attrs.frozen
class SendWord(Command):
    """Have someone tell a faction of a person, whether or not they can see them. They describe
    what they would notice from where they stand; with `traits`, they say that instead."""

    by: Who
    target: Who | None = None
    faction: Annotated[str, Named("faction")] = POLICE
    channel: Annotated[str, Named("channel")] = "radio"
    at: Where | None = None  # By default, where the target is.
    traits: dict[str, str] | None = None
    named: bool = False  # Whether they give the target's name.
    confidence: float = attrs.field(default=1.0, validator=_SHARE)

    def __attrs_post_init__(self) -> None:
        if "" in (self.traits or {}):
            raise ValueError("a key of 'traits' is empty")

    def apply(self, world: World, cause: int | None) -> None:
        bodies, sender = world.get(Bodies), row_named(world, self.by)
        check_up(world, sender)
        row = target_row(world, self.target)
        if self.traits is None:
            said = notice(signature_of(world, row), look_quality(world, sender, row))
        else:
            traits = self.traits.items()
            said = Description(Trait(k, value, observability_of(world, k)) for k, value in traits)
        at = bodies.position(row) if self.at is None else locate(world, self.at)
        tip = Tip(bodies.names[row] if self.named else None, said, at, self.confidence, kind="word")
        send(world, self.by, self.faction, self.channel, tip, cause)


@attrs.frozen
class Silence(Command):
    """Cancel all the word that someone has in flight, and leave them unharmed."""

    target: Who

    def apply(self, world: World, cause: int | None) -> None:
        if not silence(world, self.target, "command", cause):
            raise RefusalError("nothing_in_flight", f"{self.target} has no word on its way")


@attrs.frozen
class Forget(Command):
    """Have a faction drop the entry with that number, or that names `subject`; or else all."""

    faction: Annotated[str, Named("faction")] = POLICE
    entry: int | None = attrs.field(default=None, validator=validators.optional(validators.ge(1)))
    subject: Who | None = None

    def __attrs_post_init__(self) -> None:
        if self.entry is not None and self.subject is not None:
            raise ValueError("give 'entry' or 'subject', not both")

    def apply(self, world: World, cause: int | None) -> None:
        factions, entry_id = world.get(Factions), self.entry
        if self.subject is not None:
            ids = {entry.subject: entry.id for entry in factions.entries(self.faction)}
            if (entry_id := ids.get(self.subject)) is None:
                problem = f"no entry of the {self.faction} names {self.subject}"
                raise RefusalError("nothing_known", problem)
        if not factions.forget(world, self.faction, entry_id, cause) and entry_id is not None:
            raise RefusalError("nothing_known", f"the {self.faction} have no entry {entry_id}")


@attrs.frozen
class SetFactionAlert(Command):
    """Set a faction's alert, from 0 to 1. It decays from there."""

    level: float = attrs.field(validator=_SHARE)
    faction: Annotated[str, Named("faction")] = POLICE

    def apply(self, world: World, cause: int | None) -> None:
        world.get(Factions).set_alert(world, self.faction, self.level, cause)


KNOWLEDGE_COMMANDS = (SendWord, Silence, Forget, SetFactionAlert)
