"""Registers the types and data of heat, bounty and manhunts."""

from ai.law.manhunts import Manhunt
from ai.law.wanted.commands import WANTED_COMMANDS
from ai.law.wanted.custody import InCustody
from ai.law.wanted.events import WANTED_EVENTS
from ai.law.wanted.ledger import WORD_OF_THE_WANTED, Account, Spell
from ai.law.wanted.places import BountyRegion, Hideout
from ai.law.wanted.settings import WantedSettings
from vw_runtime import Reason, Registry

_REFUSALS = ("not_wanted", "paid_recently", "cannot_afford", "no_safehouse", "not_in_custody")


def register(registry: Registry) -> None:
    registry.add(Manhunt, Account, Spell, BountyRegion, Hideout, WantedSettings, InCustody)
    registry.add(*WANTED_EVENTS, *WANTED_COMMANDS, WORD_OF_THE_WANTED)
    registry.add(*map(Reason, (*_REFUSALS, "arrested")))
