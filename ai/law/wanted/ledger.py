"""Each person's heat and bounty. This is the game's bookkeeping, so it reads the truth.

The police never read it. Their `Manhunt` has a heat of its own, which rises with reports and
contact and knows nothing of cooling.
"""

from functools import partial
from typing import Any

import attrs

from ai.allegiance import is_officer
from ai.knowledge.channels import Message, Recipient
from ai.knowledge.factions import POLICE, Entry, Factions
from ai.law.manhunts import Manhunt, Manhunts
from ai.law.wanted.places import BountyRegion, Hideout
from ai.law.wanted.settings import WantedSettings
from ai.places import gap_between
from vw_runtime import Record, System, World
from vw_runtime.core.decisions import compared
from vw_runtime.motion.bodies import Bodies
from vw_runtime.navigation.answers import Position

_NOISES_KEPT = 8  # Sounds are heard within moments, so only the latest matter.


@attrs.frozen
class Wanted:
    """How badly the law wants someone."""

    heat: float = 0.0
    stars: int = 0
    bounty: float = 0.0
    fine: float = 0.0  # What `pay_off` would cost.
    clears_in_s: float | None = None  # While they lie low, at the present rate.


@attrs.define(eq=False)
class Spell:
    """A time of having heat, from the first charge until it clears."""

    last_known: Position
    known_frame: int = 0  # When they were there.
    heat: float = 0.0
    contact_until: int = 0  # A frame.
    contact_record: int | None = None  # Of the sighting.
    quiet_frames: float = 0.0  # Of lying low. A safehouse counts each several times.
    rate: float = 1.0
    cooling_record: int | None = None
    got_away: bool = False  # By vehicle.
    noises: list[int] = attrs.Factory(list)  # The records of their latest stimuli.
    heard: int | None = None  # The record of an officer hearing one, until the next frame.


@attrs.define(eq=False)
class Account:
    bounty: float = 0.0
    manhunt: int | None = None  # The latest that was opened for them.
    entry: int | None = None  # What the police believe of them.
    record: int | None = None  # Their latest `wanted.changed`.
    questioned: int | None = None  # The record of being found wanted, until the arrest.
    may_pay_from: int = 0  # A frame.


@attrs.define(eq=False)
class Ledger(System):
    registered_as = "wanted_ledger"

    accounts: dict[str, Account] = attrs.Factory(dict)  # By name.
    spells: dict[str, Spell] = attrs.Factory(dict)  # Likewise; only those who have heat.
    charged: dict[int, int] = attrs.Factory(dict)  # By the id of a crime: its manhunt's.
    regions: list[BountyRegion] = attrs.Factory(list)
    hideouts: list[Hideout] = attrs.Factory(list)

    def attach(self, world: World) -> None:
        world.journal.subscribe(partial(self._overhear, world))

    def fingerprint(self) -> object:
        return len(self.accounts), len(self.spells)  # The rest is in the story.

    def control(self, world: World) -> None:
        if not self.spells:
            return
        bodies, settings = world.get(Bodies), world.get(WantedSettings)
        for name, spell in list(self.spells.items()):
            row = bodies.row_of.get(name)
            if row is not None and bodies.cells.riding[row] and not spell.got_away:
                self._notice_getaway(world, name, spell, bodies.cells.speed[row])
            if world.frame < spell.contact_until:
                self._climb(world, name, spell, settings)
                _trace_hot(world, name, "seen", spell.contact_record)
            else:
                self._cool(world, name, spell, None if row is None else bodies.position(row))
            spell.heard = None

    def account(self, name: str) -> Account:
        return self.accounts.get(name) or self.accounts.setdefault(name, Account())

    def factor_at(self, world: World, at: Position) -> float:
        """The regional factor. Of regions that overlap, the last one made holds."""
        inside = (region.factor for region in reversed(self.regions) if region.holds(at))
        return next(inside, world.get(WantedSettings).regional_factor)

    def tell(
        self, world: World, name: str, before: Wanted, reason: str, cause: int | None, **more: Any
    ) -> int:
        now = wanted_of(world, name)
        fields = {"heat": round(now.heat, 2), "stars": now.stars, "bounty": round(now.bounty, 2)}
        record = self.account(name).record = world.journal.story(
            "wanted.changed", name, reason, cause, **fields, stars_before=before.stars, **more
        )
        return record

    def clear(self, world: World, name: str, reason: str, cause: int | None) -> int:
        """Settle both heat and bounty."""
        before = wanted_of(world, name)
        self.spells.pop(name, None)
        self.account(name).bounty = 0.0
        return self.tell(world, name, before, reason, cause)

    def stop_cooling(
        self, world: World, name: str, reason: str, cause: int | None, **numbers: Any
    ) -> None:
        spell = self.spells[name]
        if spell.cooling_record is not None:
            after_s = round(spell.quiet_frames / world.clock.hz, 2)
            cause = cause or spell.cooling_record
            world.journal.story(
                "wanted.cooling_stopped", name, reason, cause, after_s=after_s, **numbers
            )
        spell.quiet_frames, spell.cooling_record = 0.0, None

    def _notice_getaway(self, world: World, name: str, spell: Spell, speed: float) -> None:
        settings = world.get(WantedSettings)
        if abs(speed) >= settings.vehicle_speed:
            before = wanted_of(world, name)
            spell.got_away, spell.heat = True, spell.heat + settings.vehicle_heat
            numbers = compared(abs(speed), settings.vehicle_speed, "wanted.vehicle_speed", "m/s")
            self.tell(world, name, before, "vehicle", self.account(name).record, **numbers)

    def _climb(self, world: World, name: str, spell: Spell, settings: WantedSettings) -> None:
        stars, account = settings.stars_at(spell.heat), self.account(name)
        if spell.heat < settings.star_5:
            rate = settings.contact_heat + settings.contact_heat_per_star * stars
            spell.heat += rate / world.clock.hz
        if (now := settings.stars_at(spell.heat)) > stars:
            numbers = compared(spell.heat, settings.thresholds[now - 1], f"wanted.star_{now}")
            cause = spell.contact_record or account.record
            self.tell(world, name, Wanted(stars=stars), "contact", cause, **numbers)
        if (manhunt := world.get(Manhunts).live(account.manhunt)) is not None:
            raise_to(world, manhunt, spell.heat, account.record)

    def _cool(self, world: World, name: str, spell: Spell, at: Position | None) -> None:
        """Someone who has left the streets, and so has no place, is away."""
        settings, known = world.get(WantedSettings), spell.last_known
        if spell.heard is not None:
            self.stop_cooling(world, name, "heard", spell.heard)
            return
        away_m = None if at is None else gap_between(at, known)
        if away_m is not None and away_m < settings.clear_beyond_m:
            if spell.cooling_record is not None or world.journal.tracing:
                numbers = _away(settings, away_m)
                self.stop_cooling(world, name, "too_near", None, **numbers)
                _trace_hot(world, name, "too_near", self.account(name).record, **numbers)
            return
        if spell.cooling_record is None:
            spell.cooling_record = world.journal.story(
                "wanted.cooling", name, "away", self.account(name).record, **_away(settings, away_m)
            )
        is_safe = at is not None and any(each.shelters(name, at) for each in self.hideouts)
        spell.rate = settings.safehouse_factor if is_safe else 1.0
        if spell.quiet_frames < world.clock.frames_in(settings.clear_s):
            spell.quiet_frames += spell.rate
            return
        before, reason = wanted_of(world, name), "safehouse" if is_safe else "lay_low"
        del self.spells[name]
        numbers = compared(spell.quiet_frames / world.clock.hz, settings.clear_s, "wanted.clear_s")
        self.tell(world, name, before, reason, spell.cooling_record, **numbers)

    def _overhear(self, world: World, record: Record) -> None:
        """Notes when an officer hears something that someone with heat did."""
        if not self.spells or record.id is None or record.entity is None:
            return
        if record.event == "stimulus.raised" and record.entity in self.spells:
            spell = self.spells[record.entity]
            spell.noises = [*spell.noises, record.id][-_NOISES_KEPT:]
        elif record.event == "event.perceived" and record.reason == "in_range":
            hearer = world.get(Bodies).row_of.get(record.entity)
            for spell in self.spells.values():
                if record.cause in spell.noises and is_officer(world, hearer):
                    spell.heard = record.id


def wanted_of(world: World, name: str) -> Wanted:
    """Someone's heat, stars and bounty: all 0 for anyone whom the law has nothing against."""
    ledger, settings = world.get(Ledger), world.get(WantedSettings)
    account, spell = ledger.accounts.get(name), ledger.spells.get(name)
    bounty, heat = account.bounty if account else 0.0, spell.heat if spell else 0.0
    stars, left_s = settings.stars_at(heat), None
    if spell is not None and spell.cooling_record is not None:
        left_s = max(settings.clear_s - spell.quiet_frames / world.clock.hz, 0.0) / spell.rate
    return Wanted(heat, stars, bounty, settings.fine(stars, bounty), left_s)


def raise_to(world: World, manhunt: Manhunt, heat: float, record: int | None) -> None:
    """Tell the police of heat. `record` becomes the cause of their response to a new star."""
    if heat > manhunt.heat:
        manhunt.heat, stars = heat, world.get(WantedSettings).stars_at(heat)
        if stars > manhunt.stars:
            manhunt.stars, manhunt.record = stars, record


def call_off(world: World, name: str, reason: str, cause: int | None) -> None:
    """Tell the police that the manhunt for someone is over, if there is one, and to forget them."""
    account = world.get(Ledger).account(name)
    if (manhunt := world.get(Manhunts).live(account.manhunt)) is not None:
        manhunt.called_off = True
        cause = manhunt.ended_by = world.journal.story(
            "manhunt.called_off", name, reason, cause, manhunt=manhunt.id
        )
    if account.entry is not None:
        world.get(Factions).forget(world, POLICE, account.entry, cause)
        account.entry = None


def _follow_word(world: World, _message: Message, entry: Entry, _record: int) -> None:
    """The last known place moves with any word of the suspect, a checkpoint's or a witness's."""
    ledger = world.get(Ledger)
    for name, spell in ledger.spells.items():
        is_theirs = ledger.account(name).entry in (entry.id, *entry.absorbed)
        if is_theirs and entry.frame > spell.known_frame:
            spell.last_known, spell.known_frame = entry.at, entry.frame


WORD_OF_THE_WANTED = Recipient("last_known_place", _follow_word)


def _trace_hot(world: World, name: str, reason: str, cause: int | None, **numbers: Any) -> None:
    if world.journal.tracing and world.frame % world.clock.hz == 0:
        world.journal.trace("wanted.still_hot", name, reason, cause, **numbers)


def _away(settings: WantedSettings, away_m: float | None) -> dict[str, Any]:
    if away_m is None:
        return {}
    return compared(away_m, settings.clear_beyond_m, "wanted.clear_beyond_m")
