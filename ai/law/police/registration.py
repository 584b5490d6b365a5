"""Registers the types and data of the police."""

from ai.law.police.cases import Case, Squad
from ai.law.police.checkpoints import KeepCheckpoint
from ai.law.police.events import POLICE_EVENTS
from ai.law.police.hunt import Hunt
from ai.law.police.settings import DEPUTIES, FORCES, PoliceSettings
from vw_runtime import Reason, Registry


def register(registry: Registry) -> None:
    registry.add(Case, Squad, Hunt, KeepCheckpoint, PoliceSettings, DEPUTIES)
    registry.add(*FORCES, *POLICE_EVENTS)
    registry.add(*map(Reason, ("dispatched", "stood_down", "recalled")))
