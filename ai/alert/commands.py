"""Commands that post guards, tell them whom to look for, and give them cause."""

import attrs
from attrs import validators

from ai.alert.ladder import SuspicionSettings
from ai.alert.lookout import Lookouts, RestrictedArea
from ai.alert.noticing import hostile_act, make_noise
from ai.alert.wariness import Evidence, Suspicions
from ai.alert.word import shout
from ai.commands import check_on_foot, set_routine
from ai.tasks import guarding
from vw_runtime import Command, RefusalError, Where, Who, World
from vw_runtime.entities.cameras import target_row
from vw_runtime.entities.commands import SPEED, up_to
from vw_runtime.entities.harm import check_up, hurt, is_dead
from vw_runtime.entities.people import row_named
from vw_runtime.entities.places import locate
from vw_runtime.motion.bodies import PED, Bodies

_SHARE = [validators.ge(0.0), validators.le(1.0)]


@attrs.frozen
class Patrol(Command):
    """Walk a round of places from now on, pausing at each."""

    route: tuple[Where, ...] = attrs.field(validator=validators.min_len(2))
    target: Who | None = None
    pause_s: float = attrs.field(default=2.0, validator=validators.ge(0.0))
    speed: float | None = attrs.field(default=None, validator=SPEED)

    def apply(self, world: World, cause: int | None) -> None:
        check_on_foot(world, self.target)
        bodies, row = world.get(Bodies), target_row(world, self.target)
        stops = [locate(world, stop) for stop in self.route]
        set_routine(world, self.target, guarding.Patrol(), cause)
        rounds = world.get(guarding.Rounds)
        rounds.of = {name: each for name, each in rounds.of.items() if name in bodies.row_of}
        rounds.of[bodies.names[row]] = guarding.Round(
            bodies.cells.id[row], stops, self.pause_s, self.speed
        )


@attrs.frozen
class MarkSuspect(Command):
    """Make someone a known suspect to every guard; with `on = false`, clear their name."""

    target: Who | None = None
    on: bool = True

    def apply(self, world: World, cause: int | None) -> None:
        name = world.get(Bodies).names[target_row(world, self.target)]
        if self.on:
            world.get(Lookouts).suspects[name] = cause
        elif name in world.get(Lookouts).suspects:
            del world.get(Lookouts).suspects[name]
        else:
            raise RefusalError("not_a_suspect", f"{name} is not a suspect")


@attrs.frozen
class RestrictArea(Command):
    """Make players and actors whom a guard sees in a circle trespassers."""

    at: Where
    radius_m: float = attrs.field(validator=validators.gt(0.0))

    def apply(self, world: World, cause: int | None) -> None:
        area = RestrictedArea(locate(world, self.at), self.radius_m, cause)
        world.get(Lookouts).areas.append(area)


@attrs.frozen
class OpenArea(Command):
    """Lift every restriction that covers a place."""

    at: Where

    def apply(self, world: World, cause: int | None) -> None:
        lookouts, at = world.get(Lookouts), locate(world, self.at)
        others = [area for area in lookouts.areas if not area.holds(at)]
        if len(others) == len(lookouts.areas):
            raise RefusalError("not_restricted", f"no restricted area covers [{at.x:g}, {at.y:g}]")
        lookouts.areas = others


@attrs.frozen
class Noise(Command):
    """Make a small sound, such as a thrown bottle. `loudness` scales how far it carries."""

    at: Where | None = None  # By default, where its maker (or else the player) stands.
    by: Who | None = None
    loudness: float = attrs.field(default=1.0, validator=up_to(10.0))

    def apply(self, world: World, cause: int | None) -> None:
        at = self.at or world.get(Bodies).position(target_row(world, self.by))
        make_noise(world, locate(world, at), self.loudness, self.by, cause)


@attrs.frozen
class Shout(Command):
    """Shout a warning about a place; by default, about where the shouter stands."""

    by: Who | None = None
    urgency: float = attrs.field(default=1.0, validator=_SHARE)
    about: Where | None = None

    def apply(self, world: World, cause: int | None) -> None:
        row = target_row(world, self.by)
        check_up(world, row)
        about = locate(world, self.about or world.get(Bodies).position(row))
        shout(world, row, self.urgency, about, cause)


@attrs.frozen
class TipOff(Command):
    """Give someone a witness's report of trouble at a place."""

    target: Who
    about: Where
    by: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        bodies, row, about = (
            world.get(Bodies),
            row_named(world, self.target),
            locate(world, self.about),
        )
        check_up(world, row)
        if bodies.cells.kind[row] != PED:
            raise RefusalError("is_a_player", f"{self.target} is a player, and suspects nothing")
        by = self.by or "a witness"
        told = world.journal.story("word.received", self.target, "report", cause, by=by)
        evidence = Evidence(world.get(SuspicionSettings).report, "ally", about, told)
        world.get(Suspicions).add(bodies, row, evidence, world.frame)


@attrs.frozen
class Attack(Command):
    """Commit a hostile act, from any distance. With no damage it is a threat, or a miss."""

    victim: Who
    by: Who | None = None
    damage: float = attrs.field(default=0.2, validator=_SHARE)

    def apply(self, world: World, cause: int | None) -> None:
        attacker, victim = target_row(world, self.by), row_named(world, self.victim)
        if attacker == victim:
            raise RefusalError("same_person", f"{self.victim} cannot attack themselves; set `by`")
        check_up(world, attacker)
        if is_dead(world, victim):
            check_up(world, victim)
        attacked = hostile_act(world, attacker, victim, cause)
        hurt(world, victim, self.damage, world.get(Bodies).names[attacker], attacked)


ALERT_COMMANDS = (Patrol, MarkSuspect, RestrictArea, OpenArea, Noise, Shout, TipOff, Attack)
