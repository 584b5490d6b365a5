"""Commands that post an observer, and ask one for a report."""

from typing import Annotated

import attrs

from ai.knowledge.channels import send
from ai.knowledge.factions import POLICE
from ai.knowledge.observing.looking import glimpse
from ai.knowledge.observing.reporting import tip_of
from ai.knowledge.observing.sightings import Sighting
from ai.knowledge.observing.system import Observers
from ai.knowledge.observing.view import sees
from ai.knowledge.signature import signature_of
from vw_runtime import Command, RefusalError, Who, World
from vw_runtime.core.records import Named
from vw_runtime.entities.cameras import target_row
from vw_runtime.entities.harm import check_up
from vw_runtime.entities.people import row_named, take_over
from vw_runtime.motion.bodies import PED, Bodies


@attrs.frozen
class Observe(Command):
    """Make someone an observer: they report whoever fits what their faction believes, `subject`
    whatever they look like, and bodies. With `on = false` they stop, even if they are police."""

    by: Who
    subject: Who | None = None
    faction: Annotated[str, Named("faction")] = POLICE
    channel: Annotated[str, Named("channel")] = "radio"
    reports: bool = True  # Unasked.
    finds_evidence: bool = True
    files_evidence: bool = True
    on: bool = True

    def apply(self, world: World, cause: int | None) -> None:
        row, observers = row_named(world, self.by), world.get(Observers)
        if self.subject is not None:
            _check_another(world, row, row_named(world, self.subject))
        if self.on and world.get(Bodies).cells.kind[row] == PED:
            take_over(world, row)
        observer = observers.watch(world, self.by, self.faction, self.channel)
        observer.subject, observer.last_of_subject, observer.record = self.subject, None, cause
        observer.reports = self.reports
        observer.finds_evidence, observer.files_evidence = self.finds_evidence, self.files_evidence
        if not self.on:
            observers.unwatch(self.by)


@attrs.frozen
class ReportSighting(Command):
    """Have someone look at a person and report at once, however poor the look. An observer who has
    lost sight of their subject reports where they last saw them."""

    by: Who
    subject: Who | None = None  # These three are by default the observer's own;
    faction: Annotated[str, Named("faction")] | None = None  # else the player, the police
    channel: Annotated[str, Named("channel")] | None = None  # and the radio.

    def apply(self, world: World, cause: int | None) -> None:
        row, post = row_named(world, self.by), world.get(Observers).posts.get(self.by)
        check_up(world, row)
        other = target_row(world, self.subject or (post.subject if post else None))
        _check_another(world, row, other)
        sighting = _turn_and_look(world, row, other) or (post.last_of_subject if post else None)
        if sighting is None or sighting.person != world.get(Bodies).cells.id[other]:
            name = world.get(Bodies).names[other]
            raise RefusalError("not_seen", f"{self.by} cannot see {name}, and has not watched them")
        faction = self.faction or (post.faction if post else POLICE)
        channel = self.channel or (post.channel if post else "radio")
        send(world, self.by, faction, channel, tip_of(sighting), cause)


def _check_another(world: World, row: int, other: int) -> None:
    if row == other:
        name = world.get(Bodies).names[row]
        raise RefusalError("same_person", f"{name} cannot observe themselves; set `subject`")


def _turn_and_look(world: World, row: int, other: int) -> Sighting | None:
    if not sees(world, row, other, turning=True):
        return None
    return glimpse(world, row, other, signature_of(world, other))
