"""Commands that set and settle heat and bounty, and mark the places that bear on them."""

import attrs
from attrs import validators

from ai.knowledge.factions import POLICE, Factions, Tip
from ai.knowledge.signature import signature_of
from ai.law.wanted import custody
from ai.law.wanted.charges import hunt
from ai.law.wanted.ledger import Ledger, Spell, call_off, wanted_of
from ai.law.wanted.places import BountyRegion, Hideout
from ai.law.wanted.settings import MOST_STARS, WantedSettings
from vw_runtime import Command, RefusalError, Where, Who, World
from vw_runtime.entities.cameras import target_row
from vw_runtime.entities.places import locate
from vw_runtime.motion.bodies import Bodies

_NOT_NEGATIVE = validators.ge(0.0)
_DISPATCHER = "dispatcher"  # Who the police are told by, when it is a command that tells them.


def _name_of(world: World, target: str | None) -> str:
    return world.get(Bodies).names[target_row(world, target)]


def _set_heat(world: World, target: str | None, heat: float, cause: int | None) -> None:
    ledger, bodies, row = world.get(Ledger), world.get(Bodies), target_row(world, target)
    name, at = bodies.names[row], bodies.position(row)
    before = wanted_of(world, name)
    if not heat:
        ledger.spells.pop(name, None)
        call_off(world, name, "command", ledger.tell(world, name, before, "command", cause))
        return
    tip = Tip(name, signature_of(world, row), at, 1.0, f"wanted:{name}", kind="bulletin")
    entry, told = world.get(Factions).learn(world, POLICE, tip, _DISPATCHER, cause, "direct")
    spell = ledger.spells.setdefault(name, Spell(at))
    spell.heat, spell.last_known, spell.known_frame = heat, at, world.frame
    ledger.stop_cooling(world, name, "charged", told)
    manhunt = hunt(world, name, entry, ledger.tell(world, name, before, "command", told))
    manhunt.heat, manhunt.stars = heat, wanted_of(world, name).stars
    manhunt.severity = max(manhunt.severity, manhunt.stars / MOST_STARS)


@attrs.frozen
class SetWanted(Command):
    """Give someone stars, and tell the police who and where they are. 0 calls the police off."""

    stars: int = attrs.field(validator=[validators.ge(0), validators.le(MOST_STARS)])
    target: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        heat = (0.0, *world.get(WantedSettings).thresholds)[self.stars]
        _set_heat(world, self.target, heat, cause)


@attrs.frozen
class SetHeat(Command):
    """As `set_wanted`, but by heat."""

    heat: float = attrs.field(validator=_NOT_NEGATIVE)
    target: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        _set_heat(world, self.target, self.heat, cause)


@attrs.frozen
class SetBounty(Command):
    """Put a price on someone's head. It brings bounty hunters, and not the police."""

    bounty: float = attrs.field(validator=_NOT_NEGATIVE)
    target: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        ledger, name = world.get(Ledger), _name_of(world, self.target)
        before = wanted_of(world, name)
        ledger.account(name).bounty = self.bounty
        ledger.tell(world, name, before, "command", cause)


@attrs.frozen
class PayOff(Command):
    """Pay the fine that clears heat and bounty. With `funds`, it is refused if it costs more."""

    target: Who | None = None
    funds: float | None = attrs.field(default=None, validator=validators.optional(_NOT_NEGATIVE))

    def apply(self, world: World, cause: int | None) -> None:
        ledger, name = world.get(Ledger), _name_of(world, self.target)
        wanted = wanted_of(world, name)
        if not (wanted.heat or wanted.bounty):
            raise RefusalError("not_wanted", f"{name} has no heat and no bounty")
        account = ledger.account(name)
        if world.frame < account.may_pay_from:
            left_s = (account.may_pay_from - world.frame) / world.clock.hz
            problem = f"{name} can pay again in {left_s:.1f} s (wanted.pay_cooldown_s)"
            raise RefusalError("paid_recently", problem)
        if self.funds is not None and self.funds < wanted.fine:
            problem = f"the fine is {wanted.fine:g}, and {name} has {self.funds:g}"
            raise RefusalError("cannot_afford", problem)
        cooldown_s = world.get(WantedSettings).pay_cooldown_s
        account.may_pay_from = world.frame + world.clock.frames_in(cooldown_s)
        owed = {"stars": wanted.stars, "bounty": round(wanted.bounty, 2)}
        paid = world.journal.story(
            "fine.paid", name, None, cause, cost=round(wanted.fine, 2), **owed
        )
        call_off(world, name, "paid", ledger.clear(world, name, "paid", paid))


@attrs.frozen
class Safehouse(Command):
    """Make heat clear faster in a circle: for `owner`, or else for anyone. With `on = false`,
    close every safehouse that covers the place."""

    at: Where
    radius_m: float = attrs.field(default=10.0, validator=validators.gt(0.0))
    owner: Who | None = None
    on: bool = True

    def apply(self, world: World, cause: int | None) -> None:
        ledger, at = world.get(Ledger), locate(world, self.at)
        if self.on:
            ledger.hideouts.append(Hideout(at, self.radius_m, self.owner))
            return
        others = [each for each in ledger.hideouts if not each.holds(at)]
        if len(others) == len(ledger.hideouts):
            raise RefusalError("no_safehouse", f"no safehouse covers [{at.x:g}, {at.y:g}]")
        ledger.hideouts = others


@attrs.frozen
class MarkRegion(Command):
    """Scale the bounty of crimes in a circle. Where regions overlap, the last one made holds."""

    registered_as = "bounty_region"

    at: Where
    radius_m: float = attrs.field(validator=validators.gt(0.0))
    factor: float = attrs.field(validator=_NOT_NEGATIVE)

    def apply(self, world: World, cause: int | None) -> None:
        region = BountyRegion(locate(world, self.at), self.radius_m, self.factor)
        world.get(Ledger).regions.append(region)


@attrs.frozen
class LetGo(Command):
    """Release someone from custody early."""

    target: Who | None = None

    def apply(self, world: World, cause: int | None) -> None:
        if not custody.release(world, target_row(world, self.target)):
            name = _name_of(world, self.target)
            raise RefusalError("not_in_custody", f"{name} is not in custody")


WANTED_COMMANDS = (SetWanted, SetHeat, SetBounty, PayOff, Safehouse, MarkRegion, LetGo)
