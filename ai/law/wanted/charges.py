"""What a report that has landed does: heat and bounty for the culprit, and a manhunt."""

from ai.knowledge.factions import POLICE, Entry, Factions
from ai.law.crimes.kinds import Crime, CrimeKind
from ai.law.manhunts import Manhunt, Manhunts
from ai.law.wanted.ledger import Ledger, Spell, raise_to, wanted_of
from ai.law.wanted.settings import WantedSettings
from ai.places import gap_between
from vw_runtime import World


def charge(world: World, crime: Crime, entry: Entry, cause: int | None) -> Manhunt | None:
    """Charge a crime, once, and open or feed the one manhunt for its culprit.

    A later report of the same crime gives that manhunt, or None if it is over.
    """
    ledger, settings = world.get(Ledger), world.get(WantedSettings)
    if crime.id in ledger.charged:
        manhunt = world.get(Manhunts).live(ledger.charged[crime.id])
        if manhunt is None and ledger.account(crime.by).entry is None:  # Settled: stop nobody.
            world.get(Factions).forget(world, POLICE, entry.id, cause)
        return manhunt
    kind, name = world.tuning.all(CrimeKind)[crime.kind], crime.by
    before, factor = wanted_of(world, name), ledger.factor_at(world, crime.at)
    heat = kind.heat * (settings.violent_factor if kind.violent else 1.0)
    ledger.account(name).bounty += kind.bounty * factor
    if heat:
        spell = ledger.spells.setdefault(name, Spell(entry.at))
        spell.heat += heat
        if entry.frame >= spell.known_frame:
            spell.last_known, spell.known_frame = entry.at, entry.frame
        ledger.stop_cooling(world, name, "charged", cause)
    record = ledger.tell(world, name, before, "charged", cause, crime=kind.name, factor=factor)
    manhunt = hunt(world, name, entry, record)
    manhunt.severity = max(manhunt.severity, kind.severity)
    raise_to(world, manhunt, manhunt.heat + heat, record)
    ledger.charged[crime.id] = manhunt.id
    return manhunt


def note_disturbance(world: World, entry: Entry, cause: int | None) -> Manhunt:
    """Open a manhunt with no suspect and no stars, unless the police know of that trouble."""
    known = _near(world, entry)
    return known[0] if known else world.get(Manhunts).start(entry.id, entry.at, cause)


def hunt(world: World, name: str, entry: Entry, record: int) -> Manhunt:
    """The manhunt for someone: the one that is open, a disturbance there, or a new one."""
    manhunts, account = world.get(Manhunts), world.get(Ledger).account(name)
    factions = world.get(Factions)
    if account.entry is not None and (earlier := factions.entry(account.entry)) is not None:
        entry = factions.join(POLICE, earlier, entry)
    manhunt = (
        manhunts.live(account.manhunt)
        or next((each for each in _near(world, entry) if not each.has_suspect), None)
        or manhunts.start(entry.id, entry.at, record)
    )
    manhunt.entry_id, manhunt.at, manhunt.record = entry.id, entry.at, record
    manhunt.has_suspect = True
    account.manhunt, account.entry = manhunt.id, entry.id
    return manhunt


def _near(world: World, entry: Entry) -> list[Manhunt]:
    within_m = world.get(WantedSettings).same_trouble_m
    return [
        each
        for each in world.get(Manhunts).open.values()
        if not each.called_off
        and (each.entry_id == entry.id or gap_between(each.at, entry.at) <= within_m)
    ]
